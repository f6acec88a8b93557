"""Work that several runs or jobs need, done once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any


class LruCache[Value]:
    """Keeps the last few values. A thread that wants one in the making waits for it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._slots: dict[Hashable, tuple[threading.Lock, list[Value]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return LruCache, (self._size,)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            making, made = self._slots[key] = self._slots.pop(key, (threading.Lock(), []))
            if len(self._slots) > self._size:
                del self._slots[next(iter(self._slots))]
        with making:
            if not made:
                made.append(make())
        return made[0]

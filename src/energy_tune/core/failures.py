"""Why candidates failed, and which ones take far too long."""

import re
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from energy_tune.core.errors import UserError
from energy_tune.core.progress import logger

NO_SCORE = "the fit did not converge, or gave no finite score"
# A candidate is named once it has taken this many seconds, and this many times the median of the others.
SLOW_SECONDS, SLOW_FACTOR = 20, 10

type Point = tuple[float, ...]
_causes: ContextVar[dict[Point, str]] = ContextVar("causes")


class FitError(UserError):
    """A model cannot be fitted with some values. `cause` says why without naming them."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause or message


@contextmanager
def collecting_causes() -> Iterator[dict[Point, str]]:
    causes: dict[Point, str] = {}
    token = _causes.set(causes)
    try:
        yield causes
    finally:
        _causes.reset(token)


def note_failure(point: Iterable[float], error: UserError) -> None:
    _causes.get({})[tuple(point)] = getattr(error, "cause", str(error)).strip().partition("\n")[0]


def by_cause(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The commonest first. Causes that differ only in their numbers are one, told as the first of them."""
    examples: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for cause, count in (pair for each in counts for pair in each.items()):
        totals[examples.setdefault(re.sub(r"\d[\d.e+-]*", "", cause), cause)] += count
    return dict(totals.most_common())


@contextmanager
def watched(name: Callable[[], str], durations: list[float]) -> Iterator[None]:
    """Warn while a fit still runs, since one that hangs never ends to say so. Adds to `durations`."""
    usual = statistics.median(durations[-99:] or [0])
    limit, start = max(SLOW_SECONDS, SLOW_FACTOR * usual), time.monotonic()

    def warn() -> None:
        others = f", where others took {usual:.2g} s" if durations else ""
        logger.warning(
            f"Still fitting {name()} after {limit:.0f} s{others}. If it hangs, narrow model.space."
        )

    timer = threading.Timer(limit, warn)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    durations.append(time.monotonic() - start)

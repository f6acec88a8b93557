"""Work that a study will need later, begun while its compiled fits leave Python idle."""

import threading
from collections.abc import Callable
from contextlib import suppress

from energy_tune.core.workers import start_resource_tracker


def begin_early(*tasks: Callable[[], object]) -> None:
    """Each task must keep its own result. Whoever needs that calls it again, and so also meets its errors."""

    def work() -> None:
        for task in tasks:
            with suppress(Exception):
                task()

    start_resource_tracker()
    threading.Thread(target=work).start()

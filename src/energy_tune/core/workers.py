"""Sharing work among cores or a cluster, through joblib, with results that do not depend on how."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any, Literal

from joblib import Parallel, delayed, effective_n_jobs, parallel_config


@dataclass(frozen=True)
class Workers:
    n_jobs: int = 1
    backend: Literal["local", "dask"] = "local"  # dask uses the current distributed.Client

    @property
    def count(self) -> int:
        return effective_n_jobs(self.n_jobs)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Sequence[Item], *, threads: bool = False
    ) -> Iterator[Result]:
        """Results in order, as they finish. Threads suit compiled work; the rest needs processes."""
        options: dict[str, Any]
        if self.backend == "dask" and items:
            from energy_tune.core.cluster import ClusterBackend

            options = {"backend": ClusterBackend()}
        elif self.count == 1 or len(items) <= 1:
            return map(work, items)
        elif threads:
            options = {"backend": "threading"}
        else:
            options = {
                "backend": "loky",
                "max_nbytes": None,
                "inner_max_num_threads": 1,
                "initializer": _follow,
                "initargs": (os.getpid(),),
            }
        with parallel_config(**options):
            parallel = Parallel(self.n_jobs, return_as="generator", batch_size=1, pre_dispatch="all")
        return parallel(delayed(work)(item) for item in items)


ALONE = Workers(1)


@contextmanager
def one_thread_a_fit() -> Iterator[None]:
    """The cores run fits side by side, and so neither their number nor the caller can change the rounding."""
    import scipy.linalg  # noqa: F401  # the limit holds only for the libraries that are loaded
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


def start_resource_tracker() -> None:
    """Start the process that joblib's pools need, before any other thread runs.

    It fails to start, with a broken pipe, if a thread sets an environment variable at that moment, as
    importing scikit-learn does.
    """
    if os.name == "posix":
        resource_tracker.ensure_running()


def stop_processes() -> None:
    for child in multiprocessing.active_children():
        child.terminate()


def _follow(parent: int) -> None:
    """End this worker when its parent ends, even by kill -9."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()

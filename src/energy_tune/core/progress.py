"""How a study tells what it is doing."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

logger = logging.getLogger("energy_tune")


class Progress:
    """Ignores everything. The command line has a subclass that draws bars."""

    def stage(self, description: str) -> None:
        """A new stage begins, with none of it done."""

    def done(self, share: float) -> None:
        """This share of the stage is done."""

    def fitted(self) -> None:
        """One more point of the surface is fitted."""

    @contextmanager
    def job(self, label: str) -> Iterator[Progress]:
        """The progress of one job of a sweep."""
        yield Progress()

    def counter(self, total: int) -> Callable[[int], None]:
        """A function to call with each further count of work done."""
        so_far = 0

        def add(count: int) -> None:
            nonlocal so_far
            so_far += count
            self.done(min(so_far / total, 1))

        return add

    def counted[Item](self, items: Iterable[Item], total: int) -> Iterator[Item]:
        for count, item in enumerate(items, 1):
            self.done(count / total)
            yield item

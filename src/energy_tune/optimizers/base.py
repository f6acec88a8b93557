"""What optimizers are written with.

An optimizer is a generator `search(box, plan, rng, **parameters)`. It yields points of the box, a row each,
and is sent their losses, in which a failed candidate is +inf. The driver owns the budget, the best point
and the log, and may stop the generator at any yield.
"""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from energy_tune.core.arrays import Array, Indices

type Search = Generator[Array, Array]

# Parameters are checked against their annotations.
type Share = Annotated[float, Field(ge=0, le=1)]
type Positive = Annotated[float, Field(gt=0, le=1e6)]
type NonNegative = Annotated[float, Field(ge=0, le=1e6)]
type Count = Annotated[int, Field(ge=1, le=1_000_000)]

EPSILON = 2.2e-16


@dataclass(frozen=True)
class Traits:
    """What has to be known of an algorithm before it runs."""

    cost: int = 1  # populations evaluated in one iteration; it sets the length of the schedules
    least_population: int = 5
    deterministic: bool = False
    trains_weights: bool = True  # whether it can search the hundreds of dimensions of a network
    stops_early: bool = True  # whether a stretch without improvement says anything of what is to come
    # How many evaluations it will spend, from (box, those allowed, its parameters), if that may be fewer.
    spends: Callable[..., int] | None = None
    # Raises ValueError, from (frame, population, its parameters), if these cannot work together.
    check: Callable[..., None] | None = None


def traits[Algorithm: Callable[..., Any]](**values: Any) -> Callable[[Algorithm], Algorithm]:
    """Declare the `Traits` in which an algorithm differs from the usual."""

    def declare(algorithm: Any) -> Any:
        algorithm.traits = Traits(**values)
        return algorithm

    return declare


class Schedule:
    """An optimizer's view of its run. The driver keeps `best`, `best_loss` and `evaluations` current."""

    best: Array  # replaced on improvement, never changed in place: naming it freezes it

    def __init__(self, population: int, iterations: int, budget: int, native: bool, cost: int, batch: bool):
        self.population, self.budget, self.batch = population, budget, batch
        self.best_loss = math.inf
        self.evaluations = 0
        self.iteration = 0
        self.last = iterations  # the papers' T
        self._native, self._cost = native, cost
        # Who moves together: each individual by itself, or in the batch form all at once.
        self.turns = [slice(0, population)] if batch else [slice(i, i + 1) for i in range(population)]

    def iterations(self) -> Iterator[int]:
        """The papers' t = 1 ... T. If an equal budget outlasts them, T repeats until it is spent."""
        if not self._native:
            self.last = math.ceil((self.budget - self.evaluations) / (self._cost * self.population))
        spent_before = -1
        while self.iteration < self.last or (not self._native and self.evaluations > spent_before):
            spent_before = self.evaluations
            self.iteration += 1
            yield min(self.iteration, self.last)

    @property
    def progress(self) -> float:
        """(t - 1) / T: 0 in the first iteration, and nearly 1 in the last."""
        return (min(self.iteration, self.last) - 1) / self.last

    @property
    def spent(self) -> float:
        """The share of the budget that is gone, for algorithms whose iterations vary in cost."""
        return self.progress if self._native else self.evaluations / self.budget


def keep_better(points: Array, losses: Array, moved: Array, moved_losses: Array) -> tuple[Array, Array]:
    """Greedy selection, in place: each point gives way to its move only if that is strictly better."""
    if len(losses) > 1:
        np.copyto(points, moved, where=(moved_losses < losses)[:, None])
        np.minimum(losses, moved_losses, out=losses)
    elif moved_losses[0] < losses[0]:  # sequential algorithms come here for every evaluation
        points[...], losses[0] = moved, moved_losses[0]
    return points, losses


def integers(rng: np.random.Generator, least: int, most: int, shape: int | tuple[int, ...]) -> Indices:
    """Uniform whole numbers, both ends included. `rng.integers` takes longer to start than this to finish."""
    return (rng.random(shape) * (most - least + 1)).astype(np.intp) + least


def signed(rng: np.random.Generator, shape: int | tuple[int, ...]) -> Array:
    """Uniform numbers between -1 and 1."""
    return 2 * rng.random(shape) - 1


def others(rng: np.random.Generator, population: int) -> Indices:
    """For each individual, another one at random."""
    return (np.arange(population) + integers(rng, 1, population - 1, population)) % population


def finite(losses: Array) -> Array:
    """Losses fit for arithmetic: a failure counts as the worst real loss, and none exceeds 1 in size."""
    size = np.abs(losses).max()
    if size == math.inf:
        real = losses[losses < math.inf]
        return finite(np.minimum(losses, real.max())) if len(real) else np.zeros_like(losses)
    return losses / (size or 1)


def min_max(values: Array) -> Array:
    """Values scaled to [0, 1]; zeros if all are equal."""
    above_least = values - values.min()
    return above_least / (above_least.max() or 1)

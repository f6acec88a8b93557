"""The box that an optimizer searches: a space's parameters, laid out in a frame."""

from typing import Literal

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.space import Space

# The interval that every parameter's range is mapped to, or "raw" for the parameters' own linear units.
# Most metaheuristics are not indifferent to where zero lies, so the frame is part of an experiment.
type Frame = tuple[float, float] | Literal["raw"]


class Box:
    def __init__(self, space: Space, frame: Frame) -> None:
        self.space, self.dimensions = space, len(space)
        self._raw = frame == "raw"
        if frame == "raw":
            self.low, self.high = space.low - space.discrete / 2, space.high + space.discrete / 2
        else:
            self.low, self.high = (np.full(len(space), float(end)) for end in frame)
        self.width = self.high - self.low
        # Plain numbers where they will do: NumPy is several times slower at broadcasting a row.
        self._low, self._high, self._width = (
            np.array(ends[0]) if len(set(ends)) == 1 else ends for ends in (self.low, self.high, self.width)
        )

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Uniform points. Drawn first, they give every optimizer the same first population from a seed."""
        return self._low + rng.random((count, self.dimensions)) * self._width

    def clip(self, points: Array) -> Array:
        return np.minimum(np.maximum(points, self._low), self._high)

    def outside(self, points: Array) -> Array:
        """Which coordinates lie beyond their bounds."""
        return (points < self._low) | (points > self._high)

    def to_unit(self, points: Array) -> Array:
        if self._raw:
            return self.space.encode(points).clip(0, 1)
        return (points - self._low) / self._width

    @property
    def levels(self) -> Array:
        """How many values each axis can take: infinitely many, unless it is discrete."""
        return np.where(self.space.discrete, self.space.high - self.space.low + 1, np.inf)

    def ticks(self, axis: int, count: int) -> Array:
        """Evenly spread coordinates from end to end of an axis; on a discrete one, of distinct values."""
        space = self.space
        if not space.discrete[axis]:
            return np.linspace(self.low[axis], self.high[axis], count)
        spread = np.geomspace if space.log[axis] and not self._raw else np.linspace
        values = np.floor(spread(space.low[axis], space.high[axis], count) + 0.5)
        values = np.maximum(values, space.low[axis] + np.arange(count))  # a log scale crowds the small ones
        if self._raw:
            return values
        points = np.tile(space.low, (count, 1))
        points[:, axis] = values
        return self.low[axis] + space.encode(points)[:, axis] * self.width[axis]

"""Search spaces. Each maps the unit cube to the values of its parameters."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from energy_tune.core.arrays import Array
from energy_tune.core.settings import Settings

type Value = bool | int | float | str | None


class Range(Settings):
    """One tuned parameter: numbers from `low` to `high`, or one of `choices`."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False
    choices: tuple[Any, ...] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.choices is not None:
            if not self.choices:
                raise ValueError("choices is empty")
        elif self.low is None or self.high is None:
            raise ValueError("give both low and high, or choices")
        elif self.low >= self.high:
            raise ValueError("low must be below high; to fix the parameter, give it a single value")
        elif self.log and self.low <= 0:
            raise ValueError("low must be above 0 on a log scale")
        elif self.integer and (self.low % 1 or self.high % 1):
            raise ValueError("an integer range needs whole low and high")
        return self

    @property
    def discrete(self) -> bool:
        return self.integer or self.choices is not None

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value; a choice is held as its position."""
        if self.choices is not None:
            return 0, len(self.choices) - 1
        assert self.low is not None and self.high is not None
        return self.low, self.high


class Space:
    """Named parameters. A point is an array of their values, in order; a plain value is fixed."""

    is_weights = False

    def __init__(self, parameters: Mapping[str, Range | Value]) -> None:
        self.ranges = {name: given for name, given in parameters.items() if isinstance(given, Range)}
        self.fixed = {name: given for name, given in parameters.items() if not isinstance(given, Range)}
        ranges = self.ranges.values()
        self.low, self.high = np.array([r.limits for r in ranges], float).reshape(-1, 2).T
        self.discrete = np.array([r.discrete for r in ranges], bool)
        self.log = np.array([r.log and r.choices is None for r in ranges], bool)
        # Half a step beyond each end gives the end values of a discrete range their fair share.
        self._start = self._scaled(self.low - self.discrete / 2)
        self._width = self._scaled(self.high + self.discrete / 2) - self._start

    def __len__(self) -> int:
        return len(self.low)

    @property
    def names(self) -> list[str]:
        """The parameters that result files show."""
        return list(self.ranges)

    def decode(self, unit: Array) -> Array:
        """Points of the unit cube -> points of the space."""
        points = self._start + unit * self._width
        np.exp(points, out=points, where=self.log)
        np.floor(points + 0.5, out=points, where=self.discrete)
        return np.clip(points, self.low, self.high, out=points)

    def encode(self, points: Array) -> Array:
        return (self._scaled(points) - self._start) / self._width

    def named(self, point: Array) -> dict[str, Any]:
        """A point's parameters by name, the fixed ones included."""
        values = dict(self.fixed)
        for (name, given), value in zip(self.ranges.items(), point.tolist(), strict=True):
            if given.choices is not None:
                values[name] = given.choices[int(value)]
            else:
                values[name] = int(value) if given.integer else value
        return values

    def penalty(self, point: Array) -> float:
        """The factor by which a point's loss grows for its complexity."""
        return 1.0

    def tuned(self, unit: Array) -> list[dict[str, Any]]:
        """The parameters that result files show, at some points of the unit cube."""
        if not self.names:
            return [{}] * len(unit)
        return [{name: named[name] for name in self.names} for named in map(self.named, self.decode(unit))]

    def _scaled(self, points: Array) -> Array:
        return np.log(points, out=np.array(points, float), where=self.log)


class Weights(Space):
    """A vector of network weights within +-bound: too many to name in a table."""

    is_weights = True

    def __init__(self, count: int, bound: float) -> None:
        super().__init__(dict.fromkeys(map(str, range(count)), Range(low=-bound, high=bound)))

    @property
    def names(self) -> list[str]:
        return []

    def decode(self, unit: Array) -> Array:
        return self._start + unit * self._width

    def named(self, point: Array) -> dict[str, Any]:
        return {}

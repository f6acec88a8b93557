"""What a model sees of the data: numbers, and what each column stands for."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from energy_tune.core.arrays import Array, Indices

# For each fold, the positions among the training rows to fit on and to score on.
type Folds = list[tuple[Indices, Indices]]
# The fields of Rows that have a value for each row.
ROW_ARRAYS = ("x", "y", "row", "local_time", "moment", "days", "daily_temperature")


@dataclass(frozen=True)
class CrossValidation:
    kind: Literal["shuffled", "blocked"]  # a blocked fold is one stretch of neighbouring rows
    folds: Folds


@dataclass(frozen=True)
class Feature:
    name: str
    # What the user would call it. The sine and cosine of the hour share the source "hour",
    # and the levels of a category share its column's name.
    source: str
    # "history" is past consumption, and "window" an earlier step for a model that reads sequences.
    role: Literal["input", "temperature", "time", "history", "window"] = "input"
    lag: int = 0  # steps back in time


@dataclass(frozen=True)
class Rows:
    """Rows in time order, if they have times. `x` may hold NaN: each model imputes inside its folds."""

    x: Array
    y: Array
    features: tuple[Feature, ...]
    row: Indices  # 0-based among the source's data rows
    local_time: Array | None = None  # datetime64, as on the building's wall clock
    moment: Array | None = None  # seconds on a clock that never changes, for finding earlier rows
    # With `issued`, the whole series that these rows are part of. A forecast reads its known part.
    series: Rows | None = None
    days: Array | None = None  # the length of each row, where they differ as bills do; `y` is its total
    # For rows of a day or more: the mean outdoor temperature of each of their days in °C, padded with NaN.
    daily_temperature: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def fingerprint(self) -> Hashable:
        """Equal for rows of equal content, so that work on them can be looked up. It ignores `series`."""
        digest = hashlib.sha256()
        for name in ROW_ARRAYS:
            if (array := getattr(self, name)) is not None:
                digest.update(name.encode())
                digest.update(np.ascontiguousarray(array).view(np.uint8).data)
        return self.features, digest.digest()

    def take(self, positions: Indices) -> Self:
        arrays = {name: getattr(self, name) for name in ROW_ARRAYS}
        return replace(
            self, **{name: array[positions] for name, array in arrays.items() if array is not None}
        )

    def columns(self, keep: Indices) -> Self:
        return replace(self, x=self.x[:, keep], features=tuple(self.features[k] for k in keep))

    def without_window(self) -> Self:
        return self.columns(np.flatnonzero([feature.role != "window" for feature in self.features]))

    def sources(self) -> dict[str, Indices]:
        """The columns of `x` that belong to each of the user's inputs."""
        names = np.array([feature.source for feature in self.features])
        return {str(name): np.flatnonzero(names == name) for name in dict.fromkeys(names)}

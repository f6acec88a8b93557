"""Convergence curves: the best value so far, known at some counts of evaluations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array

type Curve = tuple[Array, Array]  # evaluations, ascending, and the best value at each
MAX_POINTS = 200


def thinned(values: Array) -> Array:
    """At most MAX_POINTS of some values: evenly spread, and closer at the start, where curves are steep."""
    if len(values) <= MAX_POINTS:
        return values
    even = np.linspace(0, len(values) - 1, 3 * MAX_POINTS // 4)
    early = np.geomspace(1, len(values) - 1, MAX_POINTS // 4)
    return values[np.unique(np.r_[even, early].round().astype(int))]


def shared_axis(curves: Sequence[Curve]) -> Array:
    """Counts of evaluations from where every curve has begun to where the last one ends."""
    counts = np.unique(np.concatenate([evaluations for evaluations, _ in curves]))
    return thinned(counts[counts >= max(evaluations[0] for evaluations, _ in curves)])


def values_at(curves: Sequence[Curve], axis: Array) -> Array:
    """A row a curve. One that has ended keeps its last value."""
    return np.array([values[evaluations.searchsorted(axis, "right") - 1] for evaluations, values in curves])


def quartiles(curves: Sequence[Curve]) -> pd.DataFrame:
    axis = shared_axis(curves)
    low, median, high = np.quantile(values_at(curves, axis), [0.25, 0.5, 0.75], axis=0)
    return pd.DataFrame({"evaluations": axis, "median": median, "low": low, "high": high})


def evaluations_to(evaluations: Array, losses: Array, target: float) -> float:
    """The first count of evaluations at which the loss was down to a target; inf if it never was."""
    return float(np.min(evaluations.astype(float), where=losses <= target, initial=np.inf))

"""How far to trust a prediction and a test score."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.metrics import METRICS, rmse

COVERAGE = 0.9  # of the intervals of predictions and savings
CONFIDENCE = 0.95  # of the intervals of test scores
RESAMPLES = 1000
BLOCK_SECONDS = 14 * 24 * 3600  # a building's errors persist for weeks
MIN_BLOCKS = 8
MAX_LEVELS = 4
STRETCHES, HARDEST = 8, 0.25  # of a time series, and the share of them that set its band
ERRORS_A_PART = 150  # enough to tell one level or stretch from another


@dataclass(frozen=True)
class Interval:
    value: float
    lower: float
    upper: float

    @classmethod
    def around(cls, value: float, half_width: float) -> Interval:
        return cls(value, value - half_width, value + half_width)

    @property
    def includes_zero(self) -> bool:
        return self.lower <= 0 <= self.upper


def conformal_half_width(errors: Array) -> float:
    """The size that a new error stays within, from held-out ones. Infinite if they are too few to tell."""
    rank = math.ceil(round(COVERAGE * (len(errors) + 1), 9))
    return float(np.sort(np.abs(errors))[rank - 1]) if rank <= len(errors) else math.inf


@dataclass(frozen=True)
class ConformalInterval:
    """Normalised conformal intervals: errors are larger at some loads, and so is the band."""

    levels: Array  # of the prediction
    widths: Array

    @classmethod
    def of(cls, predicted: Array, errors: Array, *, in_time: bool) -> ConformalInterval:
        """From held-out predictions and their errors, in the order of the rows."""
        parts = max(1, len(errors) // ERRORS_A_PART)
        by_level = np.array_split(np.argsort(predicted), min(parts, MAX_LEVELS))
        levels = np.array([np.median(predicted[rows]) for rows in by_level])
        sizes = np.array([np.abs(errors[rows]).mean() for rows in by_level]).clip(1e-100)
        scaled = errors / np.interp(predicted, levels, sizes)
        # A new period is not a random draw from the old ones, so the hardest stretches set the band.
        stretches = np.array_split(scaled, min(parts, STRETCHES) if in_time else 1)
        widths = sorted(map(conformal_half_width, stretches))
        return cls(levels, sizes * np.mean(widths[-max(1, round(HARDEST * len(widths))) :]))

    def as_lists(self) -> dict[str, list[float]]:
        return {name: array.tolist() for name, array in asdict(self).items()}

    @classmethod
    def from_lists(cls, lists: Mapping[str, list[float]]) -> ConformalInterval:
        return cls(**{name: np.array(values) for name, values in lists.items()})

    def half_width(self, predicted: Array | float) -> Array:
        return np.asarray(np.interp(predicted, self.levels, self.widths))


def block_length(count: int, step_seconds: float | None) -> int:
    """How many neighbouring rows a bootstrap keeps together."""
    if not step_seconds:
        return 1
    wanted = max(BLOCK_SECONDS / step_seconds, count ** (1 / 3))
    return max(1, min(round(wanted), count // MIN_BLOCKS))


def score_intervals(actual: Array, predicted: Array, block: int, seed: int) -> dict[str, Interval]:
    """Each metric that the data defines, with its bootstrap interval."""
    metrics = [metric for metric in METRICS.values() if not metric.why_undefined(actual)]
    scores: dict[str, list[Array]] = {metric.name: [] for metric in metrics}
    with np.errstate(divide="ignore", invalid="ignore"):  # a resample of a few rows may be constant
        for rows in _resamples(len(actual), block, seed):
            pair = actual[rows], predicted[rows]
            for metric in metrics:
                scores[metric.name].append(metric.score(*pair))
    return {
        m.name: _percentiles(m.score(actual, predicted), scores[m.name], len(actual) / block) for m in metrics
    }


def gain_intervals(
    actual: Array, predicted: Array, rivals: Mapping[str, Array], block: int, seed: int
) -> dict[str, Interval]:
    """Each rival's RMSE less the model's, resampled in pairs: positive where the model is better."""
    errors = np.array([predicted, *rivals.values()]) - actual

    def gains(errors: Array) -> Array:
        sizes = rmse(errors, np.zeros(1))
        return sizes[1:] - sizes[0]

    resampled = [gains(errors.take(rows, axis=1)) for rows in _resamples(len(actual), block, seed)]
    return {
        name: _percentiles(gain, [batch[k] for batch in resampled], len(actual) / block)
        for k, (name, gain) in enumerate(zip(rivals, gains(errors), strict=True))
    }


def _resamples(count: int, block: int, seed: int) -> Iterator[Indices]:
    """Circular block bootstrap (Politis and Romano), in batches small enough to stay in the cache."""
    rng = np.random.default_rng(seed)
    batch = max(1, 16_000 // count)
    for done in range(0, RESAMPLES, batch):
        starts = rng.integers(count, size=(min(batch, RESAMPLES - done), math.ceil(count / block), 1))
        yield (starts + np.arange(block)).reshape(len(starts), -1)[:, :count] % count


def _percentiles(value: Array, batches: list[Array], blocks: float) -> Interval:
    """Hesterberg's expanded percentile interval: the plain one is too narrow when blocks are few."""
    from scipy.special import ndtr, stdtrit

    scores = np.concatenate(batches)
    freedom = max(blocks - 1, 1)
    tail = ndtr(math.sqrt(blocks / freedom) * stdtrit(freedom, (1 - CONFIDENCE) / 2))
    lower, upper = np.quantile(scores[np.isfinite(scores)], [tail, 1 - tail])
    return Interval(float(value), float(lower), float(upper))

"""How far a baseline's total over a later period may be off, if nothing was done to the building."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from energy_tune.analysis.savings.ledger import ONE_DAY
from energy_tune.core.arrays import Array
from energy_tune.core.guideline import FitStatistics, GuidelineTerms, compute_guideline_terms

YEAR_DAYS = 365.25
MIN_WINDOWS = 4
# The standard deviation of a building's level from one year to the next, as a share of its load, beyond what
# its errors within a year explain. Measured on meters with no known retrofit.
WANDER = 0.045
# A meter that held its level through the baseline period is allowed at most this multiple of its own drift.
WANDER_OVER_DRIFT = 5


class IntervalMethod(ABC):
    confidence: float

    def half_width(self, ledger: pd.DataFrame) -> float:
        """Return the half-width for the total of these rows."""
        return float(self.running(ledger, np.array([-1]))[0]) if len(ledger) else math.nan

    @abstractmethod
    def running(self, ledger: pd.DataFrame, keep: Array) -> Array:
        """Return the half-width for the total up to and including each of the rows that `keep` picks."""


@dataclass(frozen=True)
class GuidelineUncertainty(IntervalMethod):
    """ASHRAE Guideline 14's formula, from the residuals of the fit."""

    statistics: FitStatistics
    step_seconds: int
    confidence: float

    def running(self, ledger: pd.DataFrame, keep: Array) -> Array:
        return np.array([terms.half_width for terms in self._compute_terms(ledger, keep)])

    def describe_terms(self, ledger: pd.DataFrame) -> GuidelineTerms:
        return self._compute_terms(ledger, np.array([-1]))[0]

    def _compute_terms(self, ledger: pd.DataFrame, keep: Array) -> list[GuidelineTerms]:
        columns = ledger["baseline"].abs(), ledger["row_count"], ~ledger["start"].dt.month.duplicated()
        return [
            compute_guideline_terms(
                self.statistics, load, row_count, months, self.step_seconds, self.confidence
            )
            for load, row_count, months in zip(
                *(each.cumsum().to_numpy()[keep].tolist() for each in columns), strict=True
            )
        ]


@dataclass(frozen=True)
class Uncertainty(IntervalMethod):
    """Two independent parts: the errors that the baseline period shows, and the wander of the level since."""

    before: pd.DataFrame  # the baseline period's ledger
    confidence: float

    def running(self, ledger: pd.DataFrame, keep: Array) -> Array:
        days, load = (ledger[name].abs().cumsum().to_numpy()[keep] for name in ("days", "baseline"))
        start = ((ledger["start"] - self.before["start"].iloc[0]) / ONE_DAY).to_numpy()
        end = (start + np.ceil(ledger["days"].to_numpy()))[keep]
        # Errors grow with the load, as a gas meter's do in winter.
        usual_days = load / (self.before["actual"].abs().sum() / self.before["days"].sum() or 1)
        errors = np.maximum(days, usual_days) * [self._error_a_day(length) for length in days]
        wander = ndtri((1 + self.confidence) / 2) * self._wander(start[0], end) * load
        return np.hypot(errors, wander)

    @cached_property
    def _sums(self) -> Array:
        """The running sums of the errors and of the days, in two rows."""
        errors = self.before["actual"] - self.before["baseline"]
        return np.pad(np.cumsum([errors, self.before["days"]], axis=1), ((0, 0), (1, 0)))

    @cached_property
    def _row_days(self) -> float:
        return float(self.before["days"].mean())

    @cached_property
    def _span(self) -> float:
        start = self.before["start"]
        return float((start.iloc[-1] - start.iloc[0]) / ONE_DAY + self.before["days"].iloc[-1])

    def _drift(self, window: int) -> float:
        """The size of the mean error over so many rows: overlapping batch means (Meketon and Schmeiser)."""
        errors, days = self._sums[:, window:] - self._sums[:, :-window]
        return math.sqrt(errors @ (errors / days) / days.sum())  # a short bill counts for little

    def _error_a_day(self, days: float) -> float:
        """Errors persist for weeks, so they are measured over stretches as long as the period."""
        known, rows = len(self.before), max(1, round(days / self._row_days))
        window = max(1, min(rows, known // MIN_WINDOWS))
        # A longer period averages several stretches, but the error of the baseline's own level remains.
        averaging = math.sqrt(max(window / rows, 1 / 2))
        t = stdtrit(max(1.5 * (known / window - 1), 1), (1 + self.confidence) / 2)
        return float(t * averaging * self._drift(window))

    def _wander(self, start: float, end: Array) -> Array:
        """The level is a random walk. This is the spread of its mean from `start` to `end` about its mean
        over the baseline period, with times in days from that period's first.
        """
        drift = self._drift(max(1, len(self.before) // MIN_WINDOWS)) * math.sqrt(YEAR_DAYS / self._span)
        load = (self.before["actual"].abs() / self.before["days"]).mean() or 1
        yearly = min(WANDER, WANDER_OVER_DRIFT * drift / load)
        gap = np.maximum(0, np.maximum(start - self._span, -end))
        return yearly * np.sqrt((gap + (self._span + end - start) / 3) / (2 / 3 * YEAR_DAYS))


def table_half_width(errors: Array, count: int, confidence: float) -> float:
    """For the total of `count` rows that have no times, and so independent errors."""
    # The model's own level is uncertain too, and that error is shared by all new rows.
    variance = errors.mean() ** 2 + errors.var() * (1 / count + 1 / len(errors))
    return float(count * stdtrit(max(len(errors) - 1, 1), (1 + confidence) / 2) * math.sqrt(variance))

"""What ASHRAE Guideline 14 asks of a regression baseline, and its uncertainty of a saving.

The better-known 30% and ±10% hourly, or 15% and ±5% monthly, are its limits for a calibrated simulation.
They do not apply to a model that was fitted to the meter.
"""

import math
from dataclasses import dataclass

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.intervals import COVERAGE
from energy_tune.core.metrics import all_scores

# The whole-building prescriptive path limits CV(RMSE), in percent, by the length of the reporting period.
LIMITS = {"under 12 months": 20, "12 to 60 months": 25, "over 60 months": 30}
YEAR_DAYS = 360  # twelve bills can fall a few days short of a year
FIVE_YEARS_DAYS = 1830
MIN_COVERAGE = 0.9  # of the baseline period's days, as OpenDSM asks
MAX_FRACTIONAL_UNCERTAINTY = 0.5
# The empirical factor of the uncertainty, as a polynomial in the months of reporting, by the least step in
# days: Sun and Baltazar's for bills and for days, and the guideline's own constant.
FACTORS = {7: (-0.00022, 0.03306, 0.94054), 1: (-0.00024, 0.03535, 1.00286), 0: (0, 0, 1.26)}


@dataclass(frozen=True)
class BaselineFit:
    """How well a baseline predicts rows of its own period that it was not fitted on."""

    cv_rmse: float | None  # in percent, and None where the mean load is near zero
    nmbe: float | None
    judged_on: str  # such as "the test rows"
    reporting_days: float = YEAR_DAYS
    covered_days: float | None = None  # dates of the year that have readings; None in format version 2
    period_days: int = 1  # the length of the baseline period, up to a year
    min_coverage: float = MIN_COVERAGE
    detectable_share: float | None = None  # the half-width of a year's saving, over the baseline

    @property
    def reporting(self) -> str:
        short, usual, long = LIMITS
        if self.reporting_days < YEAR_DAYS:
            return short
        return usual if self.reporting_days <= FIVE_YEARS_DAYS else long

    @property
    def limit(self) -> int:
        return LIMITS[self.reporting]

    @property
    def is_accurate(self) -> bool | None:
        """Whether CV(RMSE) is within the limit, or None if it is undefined."""
        return None if self.cv_rmse is None else self.cv_rmse <= self.limit

    @property
    def coverage(self) -> float:
        return 1.0 if self.covered_days is None else self.covered_days / self.period_days

    @property
    def has_coverage(self) -> bool:
        return round(self.coverage, 9) >= self.min_coverage

    @property
    def coverage_text(self) -> str:
        return (
            f"{self.coverage * self.period_days:.0f} of {self.period_days} days "
            f"({int(100 * self.coverage + 1e-6)}%)"
        )

    @property
    def is_fit(self) -> bool | None:
        """None if the criterion cannot be applied."""
        return self.has_coverage and self.is_accurate

    @property
    def criterion(self) -> str:
        return f"whole-building prescriptive path, {self.reporting} of reporting"

    @property
    def sentence(self) -> str:
        if not self.has_coverage:
            return (
                "As a baseline for savings, the model fails the check of data sufficiency: its period has "
                f"readings for {self.coverage_text}, where {self.min_coverage:.0%} is required."
            )
        if self.cv_rmse is None:
            return (
                "ASHRAE Guideline 14 cannot be applied: its CV(RMSE) needs a mean load well away from zero."
            )
        return (
            f"As a baseline for savings, the model {'meets' if self.is_fit else 'fails'} ASHRAE Guideline "
            f"14's limit on CV(RMSE): {self.cv_rmse:.1f}% on {self.judged_on}, where {self.limit}% is "
            f"allowed ({self.criterion})."
        ) + self._describe_period()

    def _describe_period(self) -> str:
        if self.covered_days is None or self.covered_days >= YEAR_DAYS:
            return ""
        shortfall = ", and the guideline asks for a year" * (self.period_days < YEAR_DAYS)
        return f" Its period has readings for {self.coverage_text}{shortfall}."

    @property
    def detection_sentences(self) -> list[str]:
        if self.detectable_share is None or self.cv_rmse is None:
            return []
        return [
            f"The smallest saving that this baseline could detect in a year is {self.detectable_share:.1%} "
            f"of the use, at {COVERAGE:.0%} confidence."
        ]


@dataclass(frozen=True)
class FitStatistics:
    """The statistics of a baseline's residuals. A score that the data leaves undefined is None."""

    row_count: int  # n
    parameter_count: int  # p; 0 for held-out residuals
    rmse: float  # on n - p degrees of freedom
    mean_load: float  # the mean absolute reading
    r2: float | None
    cv_rmse: float | None  # in percent, on n - p degrees of freedom
    nmbe: float | None  # in percent, over n
    autocorrelation: float  # of each residual with the next
    effective_row_count: float  # n'


def compute_fit_statistics(actual: Array, predicted: Array, parameter_count: int) -> FitStatistics:
    """Return the statistics of rows in time order, by the definitions of OpenDSM's `BaselineMetrics`."""
    residuals, n = actual - predicted, len(actual)
    inflation = math.sqrt(n / max(n - parameter_count, 1))
    scores = {
        name: None if math.isnan(score) else score for name, score in all_scores(actual, predicted).items()
    }
    varies = n > 3 and np.ptp(residuals[1:]) and np.ptp(residuals[:-1])
    rho = float(np.corrcoef(residuals[1:], residuals[:-1])[0, 1]) if varies else 0.0
    return FitStatistics(
        row_count=n,
        parameter_count=parameter_count,
        rmse=(scores["rmse"] or 0) * inflation,
        mean_load=float(np.abs(actual).mean()),
        r2=scores["r2"],
        cv_rmse=scores["cv_rmse"] and scores["cv_rmse"] * inflation,
        nmbe=scores["nmbe"],
        autocorrelation=rho,
        effective_row_count=max(n * (1 - rho) / max(1 + rho, 1e-3), 1),
    )


@dataclass(frozen=True)
class GuidelineTerms:
    """The terms of the guideline's uncertainty that depend on the reporting period, and its value."""

    row_count: float  # m
    month_count: int  # M
    factor: float
    t_statistic: float
    half_width: float  # over the saving, it is the fractional savings uncertainty


def compute_guideline_terms(
    fit: FitStatistics, load: float, row_count: float, month_count: int, step_seconds: int, confidence: float
) -> GuidelineTerms:
    """Return the uncertainty for `row_count` rows whose baseline is `load`, as OpenDSM computes it."""
    from scipy.special import stdtrit

    a, b, c = next(FACTORS[days] for days in FACTORS if step_seconds >= 86_400 * days)
    factor, effective = a * month_count**2 + b * month_count + c, fit.effective_row_count
    t = float(stdtrit(max(fit.row_count - fit.parameter_count - 1, 1), (1 + confidence) / 2))
    averaging = math.sqrt(fit.row_count / effective * (1 + 2 / effective) / row_count)
    half_width = factor * t * fit.rmse / fit.mean_load * averaging * load
    return GuidelineTerms(row_count, month_count, factor, t, half_width)


def independent_rows(errors: Array) -> float:
    """How many independent errors these are worth, by the correlation of each with the next."""
    centred = errors - errors.mean()
    rho = max(0, float(centred[1:] @ centred[:-1] / (centred @ centred))) if centred.any() else 0
    return float(max(2, len(errors) * (1 - rho) / (1 + rho)))

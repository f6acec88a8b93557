"""The figures of a saving, as plain data."""

from dataclasses import dataclass
from typing import Any

from energy_tune.analysis.savings.equation import Equation
from energy_tune.analysis.savings.events import BaselineStep, Event
from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.core.guideline import BaselineFit, FitStatistics, GuidelineTerms
from energy_tune.core.metrics import NEAR_ZERO_MEAN
from energy_tune.data.io.files import SourceFile
from energy_tune.study.provenance import RemovedRows
from energy_tune.study.result import Record

SAVINGS_COLUMNS = ["period", "baseline", "actual", "saving", "lower", "upper", "coverage"]


@dataclass(frozen=True)
class Total:
    """A saving over some rows, as energy. It is positive where less was used than the baseline."""

    baseline: float
    actual: float
    half_width: float
    coverage: float = 1.0  # the share of the period that these rows cover
    gross: float = 0.0  # the sum of the baseline's sizes, which a net meter's exports do not cancel

    @property
    def saving(self) -> float:
        return self.baseline - self.actual

    @property
    def lower(self) -> float:
        return self.saving - self.half_width

    @property
    def upper(self) -> float:
        return self.saving + self.half_width

    @property
    def sign(self) -> int:
        """1 for a saving beyond chance, -1 for a rise beyond chance, and otherwise 0."""
        return (self.lower > 0) - (self.upper < 0)

    @property
    def share(self) -> float | None:
        """The saving over the baseline, unless imports and exports leave that near zero."""
        return self.saving / abs(self.baseline) if abs(self.baseline) > NEAR_ZERO_MEAN * self.gross else None

    def row(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in SAVINGS_COLUMNS[1:]}


@dataclass(frozen=True)
class Doubt:
    """An uncertain case that changes the saving."""

    cause: str  # a clause that follows "since"
    remedy: str  # the key that settles it
    case: str = ""  # the other way to compute it, as named in `Summary.cases`


class Audit(Record):
    """What a reviewer needs to recompute a saving. None stands for what an older model did not record."""

    model_name: str | None
    parameters: dict[str, Any]
    inputs: list[str]  # those that change the model's predictions
    ignored_inputs: list[str]
    baseline_files: list[SourceFile] | None
    reporting_files: list[SourceFile]
    equations: list[Equation]  # of a linear model
    in_sample: FitStatistics
    held_out: FitStatistics
    baseline_removed_rows: list[RemovedRows] | None
    reporting_removed_rows: list[RemovedRows]


class Summary(Record):
    """All of a saving that is no table."""

    target: str
    inputs: list[str]  # that the baseline model uses
    unit: str  # of energy, even if the meter reads power
    temperature_unit: str
    step_seconds: int
    options: SavingsOptions
    baseline_period: tuple[str, str]
    reporting_period: tuple[str, str]
    fit: BaselineFit
    total: Total
    cases: dict[str, Total]  # the total with and without events, exclusions and adjustments
    events: list[Event]
    adjustments: dict[str, float]  # the energy that each adds to the baseline of the counted rows
    exclusions: list[str]  # the periods that the user's keys left out
    left_out: dict[str, float]  # days, by reason
    pooled_rows: list[RemovedRows] = []  # noqa: RUF012 (gaps and estimates, with their corrections)
    doubts: list[Doubt] = []  # noqa: RUF012
    drift_half_width: float  # by the method "drift", whichever the total has
    guideline_half_width: float | None  # by Guideline 14's formula, at the chosen confidence
    guideline_terms: GuidelineTerms | None = None
    baseline_step: BaselineStep | None = None
    typical_year: Total | None = None
    audit: Audit | None = None
    cautions: list[str]

"""One rule for uncertain cases: compute the saving both ways, and doubt it if the two differ too much."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from energy_tune.analysis.savings.events import DEEP, BaselineStep, Event, during
from energy_tune.analysis.savings.period import Period
from energy_tune.analysis.savings.summary import Doubt, Total
from energy_tune.core.arrays import Array
from energy_tune.core.guideline import YEAR_DAYS, BaselineFit
from energy_tune.core.words import count

# A finding that holds one way only is doubtful if this share of it goes. Less is a figure at its threshold.
MAX_LOST_SHARE = 0.25
MIN_LENGTH_SHARE = (
    0.5  # of the reporting period, up to a year: half a year spans the cold and the warm weather
)
COUNT_EVENTS = "If they are the retrofit's doing, add events=include. If not, add events=exclude."


@dataclass(frozen=True)
class Alternative:
    """Another way to compute the saving, in a case that the data leaves uncertain."""

    doubt: Doubt
    total: Total | None  # None if that way gives no figure
    is_invalid: bool = False  # whether the reported way fails, whatever the other gives
    is_within_interval: bool = (
        False  # whether the interval allows for such cases, as it does for passing events
    )

    def compute_difference(self, reported: Total) -> float:
        """Return the reported saving less this one. They may count different rows, so this one is scaled."""
        if self.total is None or not self.total.gross:
            return math.inf
        return reported.saving - self.total.saving * reported.gross / self.total.gross

    def raises_doubt(self, reported: Total, half_width: float) -> bool:
        difference = self.compute_difference(reported)
        if self.is_invalid or abs(difference) > half_width:
            return True
        loses_finding = reported.sign * (reported.saving - difference) < reported.half_width
        is_large = reported.sign * difference > MAX_LOST_SHARE * abs(reported.saving)
        return loses_finding and is_large and not self.is_within_interval


def compute_without(period: Period, counted: pd.Series, rows: Array, doubt: Doubt) -> Iterator[Alternative]:
    """Yield the alternative that leaves out `rows`, if any of them is counted."""
    if (counted & rows).any():
        yield Alternative(doubt, period.total(counted & ~rows) if (counted & ~rows).any() else None)


def check_coverage(fit: BaselineFit) -> Iterator[Alternative]:
    """Yield a doubt for a baseline period with too many gaps, or too short for the reporting period."""
    length_share = fit.period_days / min(fit.reporting_days, YEAR_DAYS)
    if not fit.has_coverage:
        cause = f"the baseline period has readings for only {fit.coverage_text}"
    elif length_share < min(fit.min_coverage, MIN_LENGTH_SHARE):
        cause = (
            f"a baseline period of {count(fit.period_days, 'day')} has not seen the reporting period's "
            "seasons"
        )
    else:
        return
    accepted = int(100 * min(fit.coverage, length_share)) / 100
    yield Alternative(
        Doubt(cause, f"Tune with more days, or accept these with min_coverage={accepted}."), None
    )


def check_events(period: Period, counted: pd.Series, events: list[Event]) -> Iterator[Alternative]:
    ledger, total = period.ledger, period.total(counted)
    deep_falls = during([event for event in events if event.suspect], ledger)
    doubt = Doubt(f"use fell by over {1 - DEEP:.0%} at times", COUNT_EVENTS, "without those falls")
    yield from compute_without(period, counted, deep_falls, doubt)
    uncertain = during([event for event in events if event.is_uncertain], ledger)
    doubt = Doubt("it depends on passing events", COUNT_EVENTS, "without passing steps and unusual days")
    if (uncertain != deep_falls).any():
        for alternative in compute_without(period, counted, uncertain, doubt):
            yield replace(alternative, is_within_interval=True)
    if total.saving > (1 - DEEP) * total.gross:
        cause = (
            f"a fall of over {1 - DEEP:.0%} is more often a faulty meter, another unit or an empty building"
        )
        yield Alternative(Doubt(cause, "If it is the retrofit's doing, add events=include."), None)


def check_zeros(period: Period, counted: pd.Series, is_uncertain: Array) -> Iterator[Alternative]:
    """`is_uncertain` marks the zeros that may be an outage or a load that was switched off."""
    cause = "its zeros may be an outage or a load that is switched off"
    yield from compute_without(
        period, counted, is_uncertain, Doubt(cause, COUNT_EVENTS, "without those zeros")
    )
    if (is_uncertain & ~counted).any():
        yield Alternative(
            Doubt(cause, COUNT_EVENTS, "with those zeros"), period.total(counted | is_uncertain)
        )


def check_baseline_step(step: BaselineStep | None, total: Total, load: float) -> Iterator[Alternative]:
    """`load` is the baseline of the counted rows that no adjustment covers."""
    if step and load:
        doubt = Doubt(
            f"use changed by about {step.size:+.0%} on {step.start}, within the baseline period",
            f"If that was the retrofit, tune again with split.test_from={step.start}. "
            "If the whole baseline period is the reference, add events=include.",
            "against the level after that step",
        )
        yield Alternative(doubt, replace(total, baseline=total.baseline - step.false_share * load))

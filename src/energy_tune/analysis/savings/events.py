"""Outages, steps and unusual days of a reporting period."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.ledger import EXCLUDED, NO_READING, NO_WEATHER, by_day, dates_of
from energy_tune.analysis.savings.steps import MIN_STEP, find_steps, local_level, ratios, spread
from energy_tune.core.arrays import Array
from energy_tune.study.model import TunedModel

DEEP = 0.4  # use below this share of the expected is more often a fault or an empty building than a retrofit
MIN_EXPORTING = 0.02  # of a meter's readings, from which negative ones are exports
LASTING_DAYS = 28
LASTING_ROW_COUNT = 1.5  # one bill alone may be an estimate that is not corrected yet
MIN_RESOLUTION_STEPS = 4  # in a day's baseline; with fewer, rounding alone moves it by as much as a step
UNUSUAL_DEVIATIONS = 5
UNUSUAL_SHARE = 0.25


@dataclass(frozen=True)
class Event:
    start: str  # both dates belong to it
    end: str
    kind: Literal["outage", "step", "unusual_day"]
    size: float | None  # the change in use, as a share of what was expected; None without readings
    lasting: bool = False  # a step after which the level does not come back, as a retrofit's
    suspect: bool = False  # a fall so deep that it is more often a fault than a retrofit
    counted: bool = False  # whether the reported saving includes it

    @property
    def is_uncertain(self) -> bool:
        """Whether it may be a fault or a change of use rather than the retrofit's doing."""
        return self.kind != "outage" and (self.suspect or not self.lasting)

    def covers(self, ledger: pd.DataFrame) -> Array:
        start = ledger["start"].to_numpy()
        return (start >= np.datetime64(self.start)) & (
            start < np.datetime64(self.end) + np.timedelta64(1, "D")
        )


@dataclass(frozen=True)
class BaselineStep:
    """A lasting step within the baseline period, whose model then lies between the two levels."""

    start: str
    size: float
    false_share: float  # of the baseline: the saving that the later level would show with no retrofit


def during(events: Iterable[Event], ledger: pd.DataFrame) -> Array:
    """Which rows lie in these steps and unusual days. An outage's rows are left out one by one instead."""
    inside = np.zeros(len(ledger), bool)
    for event in events:
        if event.kind != "outage":
            inside |= event.covers(ledger)
    return inside


def find_events(after: pd.DataFrame, before: pd.DataFrame) -> list[Event]:
    """Return the events, from the ledgers of both periods. `after` also has the column `left_out`."""
    days, earlier = (_prepare_days(rows, before) for rows in (after[after["left_out"] == ""], before))
    changes = [*_steps(days, earlier), *_unusual_days(days, earlier)]
    marked = [replace(event, suspect=_level(days[event.covers(days)]) < DEEP) for event in changes]
    return sorted([*_outages(after), *marked], key=lambda event: event.start)


def find_baseline_step(model: TunedModel, before: pd.DataFrame) -> BaselineStep | None:
    """Return the step to the level on which the baseline period ends, as its held-out errors show it."""
    days = _prepare_days(before, before)
    lasting = [step for step in _steps(days, days) if step.lasting]
    if not lasting or abs(size := lasting[-1].size or 0) < MIN_STEP:
        return None
    # A model that follows the recent level carries a part of the step into the next year already.
    rows = model.fitted_rows
    next_year = replace(rows, local_time=np.asarray(rows.local_time) + np.timedelta64(52, "W"))
    shift = (model.predictor.predict(next_year) - model.predictor.predict(rows)).sum() / np.abs(rows.y).sum()
    later_level = _level(days[lasting[-1].covers(days)]) / _level(days)
    return BaselineStep(lasting[-1].start, size, float(1 - later_level / (1 + shift)))


def _prepare_days(ledger: pd.DataFrame, before: pd.DataFrame) -> pd.DataFrame:
    """Return the daily ledger in which ratios of actual use to baseline are meaningful.

    A net meter's use passes through zero, so a constant load is added. A coarse meter loses its low days.
    """
    days = by_day(ledger)
    rate = before["actual"] / before["days"]
    if (rate < 0).mean() < MIN_EXPORTING:
        return days[
            days["baseline"] >= MIN_RESOLUTION_STEPS * _estimate_resolution(before["actual"].to_numpy())
        ]
    lift = (rate.abs().mean() - rate.quantile(MIN_EXPORTING)) * days["days"]
    return days.assign(baseline=days["baseline"] + lift, actual=days["actual"] + lift)


def _estimate_resolution(readings: Array) -> float:
    """Return the step to which the readings are rounded, or 0 if they have none."""
    values = np.unique(np.r_[0, readings.round(9)])
    step = np.diff(values).min(initial=np.inf)
    is_multiple = np.abs(values / step - np.round(values / step)) < 0.1
    return float(step) if len(values) > 2 and is_multiple.all() else 0.0


def _level(rows: pd.DataFrame) -> float:
    return float(rows["actual"].sum() / rows["baseline"].sum())


def _outages(after: pd.DataFrame) -> Iterator[Event]:
    """Each stretch of faulty readings, and each gap of a day or more."""
    lost = ~after["left_out"].isin(["", EXCLUDED, NO_WEATHER])
    runs = (~lost).cumsum()[lost]
    notable = (after["left_out"][lost] != NO_READING).groupby(runs).transform("any")
    notable |= after["days"][lost].groupby(runs).transform("sum") > 0.99
    for _, rows in after[lost][notable].groupby(runs):
        read = rows.dropna(subset="actual")
        yield Event(*dates_of(rows), "outage", _level(read) - 1 if read["baseline"].sum() > 0 else None)


def _steps(days: pd.DataFrame, earlier: pd.DataFrame) -> list[Event]:
    """Each stretch that departs from the period's usual level."""
    ratio = ratios(days)
    if ratio.empty:
        return []
    edges = [0, *find_steps(ratio, ratios(earlier), 7 if days["days"].max() < 2 else 1), len(ratio)]
    stretches = [days.loc[ratio.index[low:high]] for low, high in pairwise(edges)]
    levels = np.log([max(_level(rows), 1e-6) for rows in stretches])
    lengths = np.array([rows["days"].sum() for rows in stretches])
    usual = levels[_usual(levels, lengths)]
    lasting_days = max(LASTING_DAYS, LASTING_ROW_COUNT * days["days"].median())
    final = levels[np.flatnonzero(lengths >= min(lasting_days, lengths.max()))[-1]]
    low, high = min(usual, final) - MIN_STEP / 2, max(usual, final) + MIN_STEP / 2
    return [
        Event(*dates_of(rows), "step", round(float(np.expm1(level - usual)), 5), bool(low <= level <= high))
        for rows, level in zip(stretches, levels, strict=True)
        if abs(level - usual) > MIN_STEP / 2
    ]


def _usual(levels: Array, lengths: Array) -> int:
    """The stretch against which the others are steps: the first, unless it is itself the odd one."""
    is_plausible = levels > np.log(DEEP)
    weights = lengths * (is_plausible if is_plausible.any() else 1)
    order = np.argsort(levels)
    median = int(order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])
    first = int(np.argmax(weights >= min(LASTING_DAYS / 2, weights.max())))
    return first if abs(levels[first]) <= abs(levels[median]) + MIN_STEP else median


def _departures(days: pd.DataFrame) -> pd.DataFrame:
    """Each day's departure from the level of the days around it: as a share, `size`, and as `energy`."""
    ratio = ratios(days)
    rows, level = days.loc[ratio.index], local_level(ratio)
    size = np.expm1(ratio - level)
    return rows.assign(size=size, energy=size * np.exp(level) * rows["baseline"])


def _unusual_days(days: pd.DataFrame, earlier: pd.DataFrame) -> Iterator[Event]:
    if days.empty or days["days"].max() >= 2:
        return
    rows, known = _departures(days), _departures(earlier)
    unusual = rows[rows["size"].abs() > UNUSUAL_SHARE]
    for name in ("size", "energy"):  # some meters' noise grows with the load, and some meters' does not
        unusual = unusual[unusual[name].abs() > UNUSUAL_DEVIATIONS * spread(np.r_[rows[name], known[name]])]
    for date, size in zip(unusual["start"].dt.strftime("%Y-%m-%d"), unusual["size"], strict=True):
        yield Event(date, date, "unusual_day", size)

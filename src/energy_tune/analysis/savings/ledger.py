"""Baseline and metered use side by side, as energy: by row, by day and by month.

A ledger is a DataFrame in time order with the columns `start`, `days` (the row's length), `baseline`,
`actual`, `temperature`, `row` (its number in the source) and `row_count` (less than 1 for a part of a bill).
"""

import re

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.rows import Rows
from energy_tune.data.features.spec import FeatureSpec
from energy_tune.data.io.units import dimension, spelt
from energy_tune.data.meter.faults import LABELS, Reason
from energy_tune.data.time.clock import DAY, MONTH
from energy_tune.study.model import TunedModel, joined_rows

ONE_DAY = pd.Timedelta(days=1)
MOST_OF_A_DAY = 0.75
NO_WEATHER, NO_READING, CATCH_UP, OUTAGE, EXCLUDED = LABELS[
    [Reason.NO_WEATHER, Reason.NO_READING, Reason.CATCH_UP, Reason.OUTAGE, Reason.EXCLUDED]
].tolist()
METER_FAULTS = LABELS[Reason.NO_READING : Reason.EXCLUDED].tolist()


def is_power(spec: FeatureSpec) -> bool:
    return spec.meter.quantity == "power" or (spec.meter.quantity is None and dimension(spec.unit) == "power")


def energy_unit(spec: FeatureSpec) -> str:
    if not is_power(spec) or not spec.unit:
        return spec.unit
    unit = spelt(spec.unit) or spec.unit
    return spelt(f"{unit}h") or re.sub(r"/hr?·h$", "", f"{unit}·h")


def as_energy(values: Array, rows: Rows, spec: FeatureSpec) -> Array:
    """Readings of power add up to energy only once multiplied by their hours."""
    return values * 24 * _lengths(rows, spec) if is_power(spec) else values


def ledger_of(rows: Rows, predicted: Array, spec: FeatureSpec) -> pd.DataFrame:
    outdoor = [k for k, feature in enumerate(rows.features) if feature.role == "temperature"]
    return pd.DataFrame(
        {
            "start": rows.local_time,
            "days": _lengths(rows, spec),
            "baseline": as_energy(predicted, rows, spec),
            "actual": as_energy(rows.y, rows, spec),
            "temperature": rows.x[:, outdoor[0]] if outdoor else np.nan,
            "row": rows.row,
            "row_count": 1.0,
        }
    )


def get_held_out_rows(model: TunedModel) -> tuple[Rows, Array]:
    """Return the baseline period's rows in time order, and their held-out predictions.

    Test rows belong to it only if the model was refitted on them. Otherwise they may lie after a retrofit.
    """
    rows, predicted = model.train.take(model.held), model.out_of_fold
    if model.refitted:
        rows, predicted = joined_rows(rows, model.test), np.r_[predicted, model.test.y - model.test_errors]
    order = np.argsort(np.asarray(rows.local_time), kind="stable")
    order = order[(~np.isnan(predicted) & np.isin(rows.row, model.fitted_rows.row))[order]]
    return rows.take(order), predicted[order]


def baseline_ledger(model: TunedModel) -> pd.DataFrame:
    """Return the ledger of the baseline period's held-out predictions."""
    return ledger_of(*get_held_out_rows(model), model.pipeline.spec)


def _lengths(rows: Rows, spec: FeatureSpec) -> Array:
    assert spec.step and rows.local_time is not None
    if rows.days is not None:
        return rows.days
    if spec.step < MONTH:
        return np.full(len(rows), spec.step / DAY)
    start = pd.DatetimeIndex(rows.local_time)
    return np.asarray((start + pd.DateOffset(months=round(spec.step / MONTH)) - start) / ONE_DAY)


def last_days(ledger: pd.DataFrame) -> pd.Series:
    """The date on which each row ends."""
    return ledger["start"].dt.normalize() + (ledger["days"].round().clip(lower=1) - 1) * ONE_DAY


def dates_of(ledger: pd.DataFrame) -> tuple[str, str]:
    """The first and the last date."""
    return f"{ledger['start'].iloc[0]:%Y-%m-%d}", f"{last_days(ledger.tail(1)).iloc[0]:%Y-%m-%d}"


def by_day(ledger: pd.DataFrame) -> pd.DataFrame:
    """Rows within a day are added up, and `days` is then the part of it that they cover. Longer rows stay."""
    groups = ledger.groupby(ledger["start"].dt.normalize())
    sums = groups[["days", "baseline", "actual"]].sum()
    return sums.assign(temperature=groups["temperature"].mean()).reset_index()


def whole_days(days: pd.DataFrame) -> pd.DataFrame:
    """Of a daily ledger. A night alone says little about its day."""
    return days[days["days"] >= min(MOST_OF_A_DAY, days["days"].max())]


def spread_over_days(ledger: pd.DataFrame) -> pd.DataFrame:
    """A bill is shared evenly among its days, so that it can be split between calendar months.

    Each day keeps the index of its row.
    """
    parts = ledger["days"].round().clip(lower=1).astype(int)
    shared = {
        name: ledger[name] / parts for name in ledger.filter(["days", "baseline", "actual", "row_count"])
    }
    spread = ledger.assign(**shared).loc[ledger.index.repeat(parts)]
    later = spread.groupby(level=0).cumcount().to_numpy() * np.timedelta64(1, "D")
    return spread.assign(start=spread["start"].to_numpy() + later)

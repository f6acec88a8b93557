"""The rows after the last reading, predicted with what is known of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.rows import Rows
from energy_tune.core.words import count
from energy_tune.data.features.issued import LEAD_FEATURES, PAST, leads_of
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.time.clock import DAY, HOUR, duration
from energy_tune.study.model import TunedModel


@dataclass(frozen=True)
class Forecast:
    table: pd.DataFrame  # timestamp, predicted, lower, upper
    cautions: list[str]


def forecast_of(model: TunedModel, new: NewRows) -> Forecast:
    spec = model.pipeline.spec
    if new.timestamps is None or spec.step is None:
        raise UserError("This model was not tuned on a time series, so it has no future. Use predict.")
    # Exports often fill the hours that have not come yet with zeros, which then look like an outage.
    read = np.flatnonzero(~np.isnan(new.as_read) & (new.left_out != "outage"))
    future = np.arange(read[-1] + 1 if len(read) else 0, len(new.rows))
    if not len(future):
        raise UserError(
            f"There is no row after the last reading ({new.timestamps[-1]}). Add rows with the forecast "
            "weather and no reading, or give dataset.weather a file that reaches further."
        )
    rows, cautions = new.rows.take(future), []
    kept = np.ones(len(rows), bool)
    for lacks, reason, remedy in _limits(model, rows):
        if not (kept & ~lacks).any():
            raise UserError(f"No row after the last reading can be forecast: they {reason}. {remedy}")
        if (kept & lacks).any():
            cautions.append(f"Coming rows that {reason} are left out: {(kept & lacks).sum():,} in all.")
        kept &= ~lacks
    if spec.issued is not None:
        rows = _from_the_next_issue(rows, model)
        cautions += _on_stale_readings(rows.take(np.flatnonzero(kept)), spec.step)
    elif not spec.horizon:
        cautions.append(
            "This model does not use recent readings. To make one that does, tune with issued and horizon."
        )
    table = model.with_intervals(rows.take(np.flatnonzero(kept)))
    table.insert(0, "timestamp", new.timestamps[future[kept]])
    told = [f.message for f in new.findings if (f.warning or f.changed) and f.kind != "imputed"]
    return Forecast(table, [*cautions, *told])


def _limits(model: TunedModel, rows: Rows) -> list[tuple[Array, str, str]]:
    """Marks on the rows for which a stand-in would pass for a forecast, with the reason and the remedy."""
    spec = model.pipeline.spec
    required = (spec.temperature,) if spec.temperature else spec.measured  # the rest has substitutes
    weather = [feature.source in required and feature.role != "window" for feature in rows.features]
    limits: list[tuple[Any, str, str]] = [
        (np.isnan(rows.x[:, weather]).any(1), "have no weather", "Give the forecast weather for them.")
    ]
    if spec.horizon and spec.issued is None:
        newest = next(k for k, feature in enumerate(rows.features) if feature.source == PAST)
        reason = f"have no reading {count(spec.horizon, 'step')} before them"
        limits.append((np.isnan(rows.x[:, newest]), reason, "Give the latest readings, or tune with issued."))
    return limits


def _from_the_next_issue(rows: Rows, model: TunedModel) -> Rows:
    """Scores took each row's earliest forecast. Now each gets the latest that the readings allow."""
    day, step, _ = leads_of(rows)
    issue, x = day[0] + (step[0] > 0), rows.x.copy()
    x[:, rows.features.index(LEAD_FEATURES[-1])] = (day - issue).clip(
        0, leads_of(model.train).days_ahead.max()
    )
    return replace(rows, x=x)


def _on_stale_readings(rows: Rows, step: int) -> list[str]:
    assert rows.series is not None and rows.series.moment is not None and rows.moment is not None
    _, within, ahead = leads_of(rows)
    issues = rows.moment - step * within - DAY * ahead
    known = rows.series.moment[~np.isnan(rows.series.y) & (rows.series.moment < rows.moment[0])]
    if not len(known) or not (stale := issues - known[-1] > step + HOUR).any():  # an hour for a clock change
        return []
    age = duration(int(issues[stale][0] - known[-1] - step))
    return [
        f"For {count(stale.sum(), 'row')}, the last reading is {age} or more before the time of issue, "
        "so their intervals are wider."
    ]

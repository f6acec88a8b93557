"""What a saved baseline records of its own period, so that a saving can be audited without the study."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.settings import Settings
from energy_tune.data import grid
from energy_tune.data.features.pipeline import FeaturePipeline, find_rows_without_temperature
from energy_tune.data.io.files import SourceFile, describe_files
from energy_tune.data.meter.faults import LABELS, Reason
from energy_tune.data.settings import Dataset
from energy_tune.data.table import Table
from energy_tune.data.time.clock import DAY, stamp
from energy_tune.data.time.periods import span


@dataclass(frozen=True)
class RemovedRows:
    """Consecutive rows that are left out for one reason."""

    # As in dataset.exclude, both belong to it: dates, or the starts of the first and last rows within a day.
    start: str
    end: str
    reason: str
    row_count: int
    days: float


class Provenance(Settings):
    model_name: str
    parameters: dict[str, Any]
    files: list[SourceFile]
    reporting_start: str  # the default start of the reporting period, on the wall clock
    removed_rows: list[RemovedRows]  # every step before it that the model was not fitted on


def group_removed_rows(start: Array, days: Array, reasons: Array) -> list[RemovedRows]:
    """Group consecutive rows by their reason, which is "" for a row in use. `start` is in seconds."""
    is_daily = days.min(initial=1) >= 1
    last = start + is_daily * DAY * (days.round() - 1)
    rows = pd.DataFrame({"start": start, "end": last, "reason": reasons, "days": days})
    runs = rows[reasons != ""].groupby((rows["reason"] != rows["reason"].shift()).cumsum())
    summary = runs.agg({"start": "first", "end": "last", "reason": "first", "days": ["size", "sum"]})
    width = len("2024-01-31") if is_daily else None
    return [
        RemovedRows(stamp(first)[:width], stamp(last)[:width], reason, row_count, total_days)
        for first, last, reason, row_count, total_days in summary.itertuples(index=False)
    ]


def build_provenance(
    model_name: str,
    parameters: dict[str, Any],
    dataset: Dataset,
    table: Table,
    pipeline: FeaturePipeline,
    fitted_rows: Indices,
    test_from: str | None,
) -> Provenance:
    """Describe the baseline period of `table`. `fitted_rows` are numbers of the source's rows."""
    clock = table.clock
    assert clock is not None
    is_fitted = np.isin(table.row, fitted_rows)
    end = span(test_from, "split.test_from")[0] if test_from else clock.local_end[~table.in_test_file].max()
    end = max(end, clock.local_end[is_fitted].max())  # with refit=true, the test rows are fitted too
    reasons = np.select(
        [~table.usable, is_fitted, clock.local_end > end],
        [LABELS[table.meter.left_out], "", "spans split.test_from"],
        "outlier or test row",
    )
    if (is_unexplained := reasons == "outlier or test row").any():
        lacks_weather = find_rows_without_temperature(pipeline.rows_of(table), pipeline.spec)
        reasons[is_unexplained & lacks_weather] = LABELS[Reason.NO_WEATHER]
    skipped = grid.skipped(clock, dataset.timezone)
    steps = grid.joined(clock, skipped)
    reasons = np.r_[reasons, np.full(len(skipped.local), LABELS[Reason.NO_READING])]
    order = np.argsort(steps.moment, kind="stable")
    order = order[steps.local[order] < end]
    return Provenance(
        model_name=model_name,
        parameters=parameters,
        files=describe_files(dataset),
        reporting_start=stamp(end),
        removed_rows=group_removed_rows(steps.local[order], steps.lengths[order] / DAY, reasons[order]),
    )

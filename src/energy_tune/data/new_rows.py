"""A file of new rows for a tuned model, read as its training data was."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted, some
from energy_tune.data import grid
from energy_tune.data.features.spec import FeatureSpec
from energy_tune.data.findings import Log
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.records import Records, read_sheet
from energy_tune.data.meter import quality
from energy_tune.data.meter.faults import Reason
from energy_tune.data.meter.readings import check_target, for_cells
from energy_tune.data.meter.rows import Meter
from energy_tune.data.names import find_column, match_column
from energy_tune.data.new_keys import keys_for
from energy_tune.data.new_weather import joined_weather, rows_of_weather, weather_for
from energy_tune.data.second_file import Expected, in_known_spelling, later_meter, read_alike
from energy_tune.data.settings import Dataset
from energy_tune.data.sources import MergedSources, add_calendars, within_the_weather
from energy_tune.data.table import Table
from energy_tune.data.time.clock import DAY, WEEK, Clock, duration, is_even
from energy_tune.data.weather_fields import meaning

ADDED = -1  # the number of a row that the file does not have


@dataclass(frozen=True)
class NewTable:
    table: Table  # its target may be missing
    cells: pd.DataFrame  # the file's own, for each row
    sources: Dataset  # its keys name the files that were read
    is_typical_year: bool = False


def load_new(
    spec: FeatureSpec, expected: Expected, path: Any, given: Mapping[str, Any], every_step: bool, ahead: bool
) -> NewTable:
    dataset = keys_for(spec, path, given)
    options = ReadOptions(dataset, "input", spec.dialects["dataset.path"])
    reading = for_cells(options)
    sheet = read_sheet(reading)
    chosen = (
        {find_column(dataset.target or "", sheet.cells, "dataset.target"): spec.target}
        if "target" in given
        else {}
    )
    matches = expected.matches(list(sheet.cells), chosen)
    # Only weather services and simulators say in a header which clock they keep.
    if spec.step and spec.target not in matches.values() and sheet.utc_offset is not None:
        return load_weather(spec, expected, path, given)
    if dataset.temperature and spec.temperature:
        if own := match_column(dataset.temperature, sheet.cells):
            chosen[own] = spec.temperature
        elif not dataset.weather:
            find_column(dataset.temperature, sheet.cells, "dataset.temperature")
    records, log = read_alike(sheet, reading, expected, chosen), sheet.log
    if "target" in given:
        check_target(records, spec.target, options)
    for key in ("unit", "quantity", "genuine"):
        if key in given and spec.target not in records.values:
            raise UserError(
                f"dataset.{key} has no effect here: {options.file} has no {quoted(spec.target)}. "
                "Name it in dataset.target."
            )
    weather = weather_for(spec, records, dataset, is_given="weather" in given) if records.clock else None
    meter = _at_step(later_meter(records, options, expected, weather), spec, options)
    cells = _own_cells(records) if len(meter.y) == len(records.values) else None
    if meter.clock:
        zone, own_rows = dataset.timezone or records.dialect.clock_rule, len(meter.y)
        if every_step:
            meter = _with_rows(meter, grid.skipped(meter.clock, zone))
        known_rows = len(meter.y)
        if ahead and weather and weather.records.clock and meter.clock:
            meter = _with_rows(
                meter, grid.following(meter.clock, weather.records.clock.local_end[-1] + DAY, zone)
            )
        if weather:
            meter, covered = joined_weather(meter, records, weather, expected, dataset, "weather" in given)
            meter = within_the_weather(meter, covered, log)
            meter = meter.take(np.flatnonzero(covered | (np.arange(len(covered)) < known_rows)))
        if cells is not None and len(meter.y) > own_rows:
            cells = cells.reindex(meter.inputs.index, fill_value="")
        if "exclude" in given and not (meter.left_out == Reason.EXCLUDED).any():
            log.warn("exclude", "dataset.exclude names no time at which there is a row.")
    y = pd.Series(meter.y, name=spec.target)
    if y.notna().any():  # a few rows at scattered times are no fault in new rows
        doubts = quality.doubts(y, meter.inputs, meter.clock, sheet.lines[meter.inputs.index])
        log.findings += [doubt for doubt in doubts if doubt.kind != "uneven"]
    if ahead and spec.temperature in meter.inputs:  # a forecast has substitutes for the other weather
        absent = [name for name in spec.measured if name not in meter.inputs and meaning(name)]
        meter = replace(meter, inputs=meter.inputs.assign(**dict.fromkeys(absent, np.nan)))
    table = _table(spec, meter, dataset, options.file, log)
    sources = dataset if weather else dataset.model_copy(update={"weather": None})
    return NewTable(table, table.frame() if cells is None else cells, sources, sheet.any_year)


def load_weather(spec: FeatureSpec, expected: Expected, path: Any, given: Mapping[str, Any]) -> NewTable:
    """Rows at the model's step for the whole period of a weather file."""
    if spec.step is None:
        raise UserError("This model was tuned on a table without times, so a weather file gives it no rows.")
    for key in given.keys() & {"target", "unit", "quantity", "genuine", "exclude", "weather"}:
        raise UserError(f"dataset.{key} has no effect here: the input is a weather file. Leave it out.")
    dataset, log = keys_for(spec, path, given, is_weather=True), Log()
    meter, is_typical_year, file = rows_of_weather(spec, expected, dataset, log)
    table = _table(spec, meter, dataset, file, log)
    return NewTable(table, table.frame().drop(columns=spec.target), dataset, is_typical_year)


def _at_step(meter: Meter, spec: FeatureSpec, options: ReadOptions) -> Meter:
    """A few rows at scattered times are fine, but a day's consumption is no hour's."""
    clock, step = meter.clock, spec.step
    if clock is None or step is None:
        return meter
    if spec.per_day and clock.step > WEEK:
        return replace(meter, clock=replace(clock, step=step, length=clock.lengths))
    is_longer = clock.step > step and len(meter.y) > 2 and is_even(clock)
    if is_longer and (not np.isnan(meter.y).all() or not (clock.local % DAY).any()):
        raise UserError(
            f"The model was tuned on steps of {duration(step)}, and {options.file} has steps of "
            f"{duration(clock.step)}. Give rows at the model's step, or tune with dataset.resample."
        )
    return replace(
        meter, clock=replace(clock, step=step, length=clock.length if clock.step == step else None)
    )


def _with_rows(meter: Meter, added: Clock) -> Meter:
    assert meter.clock is not None
    clock, blank = grid.joined(meter.clock, added), np.full(len(added.moment), np.nan)
    inputs = meter.inputs.reset_index(drop=True).reindex(range(len(clock.moment)))
    longer = replace(
        meter,
        as_read=np.append(meter.as_read, blank),
        left_out=np.append(meter.left_out, np.full(len(blank), Reason.NO_READING, dtype=np.int8)),
        y=np.append(meter.y, blank),
        inputs=inputs.set_axis(np.append(meter.inputs.index, np.full(len(blank), ADDED))),
        clock=clock,
    )
    return longer.take(np.argsort(clock.moment, kind="stable"))


def _table(spec: FeatureSpec, meter: Meter, dataset: Dataset, file: str, log: Log) -> Table:
    inputs, row = meter.inputs.reset_index(drop=True), meter.inputs.index.to_numpy()
    lacking = [name for name in spec.columns if name not in inputs]
    if meter.clock and (lacking or dataset.calendar != spec.dataset.calendar):
        merged = MergedSources(log)
        dataset = add_calendars(
            merged, dataset.model_copy(update={"categories": tuple(spec.levels)}), meter.clock
        )
        for name in lacking:
            if own := match_column(name.removesuffix(" (calendar)"), merged.inputs):
                inputs[name] = merged.inputs[own]
        inputs = in_known_spelling(inputs, spec.levels)
    if lacking := [name for name in spec.columns if name not in inputs]:
        remedy = "Add what is missing" + (", or join a file with dataset.weather." if meter.clock else ".")
        raise UserError(f"{file} lacks {some(map(quoted, lacking), 10)}, which the model needs. {remedy}")
    everywhere: Array = np.ones(len(row), dtype=bool)
    return Table(
        dataset=dataset,
        meter=meter,
        inputs=inputs[[*spec.columns, *(name for name in spec.constants if name in inputs)]],
        usable=everywhere,
        in_test_file=~everywhere,
        roles={},
        rows_read=len(row),
        rows_dropped=log.dropped,
        findings=tuple(log.findings),
    )


def _own_cells(records: Records) -> pd.DataFrame:
    cells = records.sheet.cells.loc[records.values.index]
    is_padding = [name.startswith("Unnamed") and not (cells[name] != "").any() for name in cells]
    return cells.loc[:, np.logical_not(is_padding)]

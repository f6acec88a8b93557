"""From a data set's config to its table: the meter's file, a test file, weather and calendars."""

from importlib.resources import files

import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted, some
from energy_tune.data import roles
from energy_tune.data.findings import Log
from energy_tune.data.held_out_file import with_test_file
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.records import read_records, read_sheet
from energy_tune.data.meter import quality
from energy_tune.data.meter.faults import Reason
from energy_tune.data.meter.readings import check_target, for_cells, meter_of
from energy_tune.data.meter.rows import Meter
from energy_tune.data.names import find_column
from energy_tune.data.settings import Dataset, listed
from energy_tune.data.sources import MergedSources, absolute, add_calendars, add_weather, other_roles
from energy_tune.data.table import Table
from energy_tune.data.time.clock import Clock
from energy_tune.data.weather import read_weather, temperature_column, temperature_from, weather_options

NEED_TIME = ("weather", "calendar", "holidays", "exclude", "genuine", "resample")
DROPPED = {
    Reason.EXCLUDED: "in dataset.exclude",
    Reason.OUTAGE: "outage",
    Reason.STUCK: "stuck meter",
    Reason.SPIKE: "spike",
    Reason.CATCH_UP: "catch-up reading after a gap",
    Reason.CODE: "code for missing",
    Reason.NO_READING: "no value for the target",
    Reason.NO_WEATHER: "outside the weather file's period",
}


def load_table(dataset: Dataset, other_targets: tuple[str, ...] = ()) -> Table:
    """`other_targets` are those of the other jobs in a sweep, which are never inputs."""
    options = for_cells(ReadOptions(dataset.model_copy(update={"path": _path(dataset)})))
    sheet = read_sheet(options)
    names = list(sheet.cells)
    if dataset.target is None:
        raise UserError(
            f"dataset.target is not set. Name the column to predict, one of: {some(map(quoted, names), 40)}."
        )
    target = find_column(dataset.target, names, "dataset.target")
    unwanted = roles.unwanted(names, dataset, other_targets)
    records = read_records(sheet, options, skip=unwanted, numbers=[target])
    check_target(records, target, options)
    if records.clock is None and (keys := [key for key in NEED_TIME if getattr(dataset, key)]):
        raise UserError(
            f"dataset.{keys[0]} needs time stamps, and {options.file} has none. Name their column in "
            "dataset.timestamp, or give the first of its hourly rows in dataset.start."
        )
    weather = read_weather(weather_options(dataset, records), dataset) if dataset.weather else None

    def temperature(inputs: pd.DataFrame, clock: Clock) -> Array:
        return temperature_from(
            inputs, temperature_column(inputs, dataset) or dataset.temperature, weather, records, clock
        )

    meter, log, lines = meter_of(records, target, dataset, temperature), sheet.log, sheet.lines
    if dataset.test_path:
        meter, lines = with_test_file(meter, records, dataset, weather)

    merged, dialects = MergedSources(log), {"dataset.path": records.dialect}
    merged.add(
        meter.inputs, "input", dataset, other_roles(records, unwanted) | {target: "target"}, records.units
    )
    if weather:
        meter = add_weather(merged, weather, dataset, records, meter)
        dialects["dataset.weather"] = weather.records.dialect
    if meter.clock:
        dataset = add_calendars(merged, dataset, meter.clock)
    roles.check_names([*dict.fromkeys([*names, *merged.roles])], dataset)
    if dataset.exclude and not (meter.left_out == Reason.EXCLUDED).any():
        log.warn("exclude", "dataset.exclude names no time at which there is a row.")
    usable = _usable(meter, log)

    inputs, row = pd.DataFrame(merged.inputs, index=range(len(meter.y))), meter.inputs.index.to_numpy()
    log.findings += quality.doubts(pd.Series(meter.y, name=target), inputs, meter.clock, lines[row])
    in_order = {name: merged.roles[name] for name in names if name in merged.roles} | merged.roles
    weather_paths = tuple(map(absolute, listed(dataset.weather)))
    return Table(
        dataset=Dataset.model_validate(dataset.model_dump() | {"weather": weather_paths}),
        meter=meter,
        inputs=inputs,
        usable=usable,
        in_test_file=row >= len(sheet.lines),
        roles=in_order,
        rows_read=len(lines),
        rows_dropped=log.dropped,
        findings=tuple(log.findings),
        dialects=dialects,
        units=merged.units,
    )


def _path(dataset: Dataset) -> str | tuple[str, ...]:
    if not (dataset.path or dataset.shipped):
        raise UserError(dataset.how_to_get or "dataset.path is not set. Add dataset.path=FILE.")
    return dataset.path or str(files("energy_tune.tables") / str(dataset.shipped))


def _usable(meter: Meter, log: Log) -> Array:
    for reason, words in DROPPED.items():
        log.drop(words, (meter.left_out == reason).sum())
    usable = meter.left_out == Reason.NONE
    if not usable.any():
        reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in log.dropped.items())
        raise UserError(
            f"No rows are left ({reasons}). Check the file, dataset.exclude and dataset.resample."
        )
    return usable

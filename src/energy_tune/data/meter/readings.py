"""The file that holds the target, as one row for each step. Training, test and new rows all come this way."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted
from energy_tune.data.findings import Log
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.records import Records
from energy_tune.data.io.units import dimension
from energy_tune.data.meter import codes, register, scale
from energy_tune.data.meter.faults import Reason, find_faults, tell_faults
from energy_tune.data.meter.kind import KnownMeter, MeterKind, Readings
from energy_tune.data.meter.rows import Meter
from energy_tune.data.meter.steps import at_step, at_the_targets_step, wanted_step
from energy_tune.data.names import is_thermal, quantity_of
from energy_tune.data.settings import Dataset
from energy_tune.data.time import days
from energy_tune.data.time.clock import Clock, is_even
from energy_tune.data.time.periods import overlapping

type Convert = Callable[[pd.DataFrame], pd.DataFrame]
type Temperature = Callable[[pd.DataFrame, Clock], Array]  # from the meter's own inputs or the weather


def meter_of(
    records: Records,
    target: str,
    dataset: Dataset,
    temperature: Temperature,
    known: KnownMeter | None = None,
    convert: Convert | None = None,
) -> Meter:
    """`known` describes the meter of the training rows, to whose unit and step a later file is brought.

    `convert` does the same for the inputs.
    """
    meter, log = _as_written(records, target, dataset, known), records.sheet.log
    if convert:
        meter = replace(meter, inputs=convert(meter.inputs))
    if meter.clock is None:
        return _in_known_unit(meter, known, None, log)
    meter = at_the_targets_step(meter, log)
    assert meter.clock is not None
    clock, rises = meter.clock, None
    excluded = overlapping(dataset.exclude, clock, "dataset.exclude")
    if records.sheet.any_year:  # a simulation has no faulty meter
        dataset = dataset.model_copy(update={"genuine": ("all",)})
    sign = 1 if (meter.y > 0).any() else -1  # a register of exports may count down from zero
    if _is_register(replace(meter, y=sign * meter.y), clock, dataset, known):
        rises = register.rises_of(target, sign * meter.y, clock, records.dialect.stamps_end, log)
        rises = replace(rises, used=sign * rises.used + 0.0)
        kind = MeterKind(quantity="energy", is_register=True)
        left_out = np.where(rises.dropped_out, Reason.OUTAGE, np.where(np.isnan(meter.y), meter.left_out, 0))
        meter = replace(meter, kind=kind, as_read=rises.used, y=rises.used, left_out=left_out.astype(np.int8))
    elif not dataset.quantity and dimension(meter.unit) != "temperature":
        register.check_one_kind(target, np.where(excluded, np.nan, meter.y), clock)
    lengths = clock.lengths if rises is None else rises.end - rises.start
    meter = _in_known_unit(meter, known, lengths, log)
    meter = meter.without(excluded, Reason.EXCLUDED)
    meter = _without_faults(meter, lengths, dataset, temperature(meter.inputs, clock), known, log)
    meter = at_step(meter, rises, wanted_step(clock, dataset, known), log)
    return meter.without(np.isnan(meter.y), Reason.NO_READING)


def for_cells(options: ReadOptions) -> ReadOptions:
    """Without the numbers in dataset.missing: the meter's code, such as 0, is a fine temperature."""
    spellings = codes.split_missing(options.dataset.missing)[0]
    return replace(options, dataset=options.dataset.model_copy(update={"missing": spellings}))


def _as_written(records: Records, target: str, dataset: Dataset, known: KnownMeter | None) -> Meter:
    values, log = records.values, records.sheet.log
    y = values[target].to_numpy(float) if target in values else np.full(len(values), np.nan)
    unit = dataset.unit or records.units.get(target, "")
    quantity = dataset.quantity or quantity_of(target, unit)
    if known and not (dataset.quantity or dimension(unit)):
        quantity = known.kind.quantity or quantity_of(target, known.unit)
    named = codes.split_missing(dataset.missing)[1]
    inputs = values.drop(columns=target, errors="ignore")
    inputs = codes.without_codes(inputs, named, log, records.clock)
    is_code = codes.find_codes(y, is_meter=records.clock is not None)
    if records.clock:
        is_code &= ~find_genuine_rows(dataset, records.clock)
    if (is_code := is_code | np.isin(y, named)).any():
        codes.tell_codes(target, y[is_code], log)
    kind = MeterKind.model_validate({"quantity": "energy" if quantity == "cumulative" else quantity})
    meter = Meter(target, unit, kind, y, np.zeros(len(y), dtype=np.int8), y, inputs, records.clock)
    meter = meter.without(is_code, Reason.CODE)
    return meter if meter.clock else meter.without(np.isnan(y), Reason.NO_READING)


def find_genuine_rows(dataset: Dataset, clock: Clock) -> Array:
    if "all" in dataset.genuine:
        return np.ones(len(clock.local), dtype=bool)
    return overlapping(dataset.genuine, clock, "dataset.genuine")


def _is_register(meter: Meter, clock: Clock, dataset: Dataset, known: KnownMeter | None) -> bool:
    if np.isnan(meter.y).all() or dimension(meter.unit) == "temperature":
        return False
    if dataset.quantity:
        return dataset.quantity == "cumulative"
    if known and (readings := _rescaled(known, clock.step)) and readings.y.any():
        y = scale.converted(meter.y, meter.unit, known.unit, clock.step)
        level = float(np.median(np.abs(readings.y[readings.y != 0])))
        return register.is_later_register(meter.y if y is None else y, level, known.kind.is_register)
    if known and known.kind.is_register:
        return True
    return register.is_register(meter.target, meter.y, clock.step)


def _rescaled(known: KnownMeter, step: int) -> Readings | None:
    """The known readings, as large as they would be at another step."""
    if known.readings is None or not len(known.readings.y):
        return None
    factor = step / known.readings.step if known.kind.quantity == "energy" else 1
    return replace(known.readings, y=known.readings.y * factor)


def _in_known_unit(meter: Meter, known: KnownMeter | None, lengths: Array | None, log: Log) -> Meter:
    if known is None or np.isnan(meter.as_read).all():
        return meter if known is None else replace(meter, unit=known.unit, kind=known.kind)
    as_read = scale.in_unit(meter.target, meter.as_read, meter.unit, known.unit, lengths, log)
    kind = meter.kind
    if meter.unit and known.unit:
        kind = kind.model_copy(update={"quantity": known.kind.quantity or kind.quantity})
    y = np.where(np.isnan(meter.y), np.nan, as_read)
    return replace(meter, unit=known.unit, kind=kind, as_read=as_read, y=y)


def _without_faults(
    meter: Meter, lengths: Array, dataset: Dataset, temperature: Array, known: KnownMeter | None, log: Log
) -> Meter:
    assert meter.clock is not None
    clock, rows = meter.clock, np.flatnonzero(~np.isnan(meter.y))
    per_step = meter.y * (clock.step / lengths) if meter.kind.quantity == "energy" else meter.y
    readings = Readings(clock.local, per_step, temperature, clock.step, is_thermal(meter.target)).take(rows)
    earlier, genuine = (
        _rescaled(known, clock.step) if known else None,
        find_genuine_rows(dataset, clock)[rows],
    )
    factors = np.ones(len(meter.y))
    if not genuine.all():
        factors[rows] = scale.unit_changes(meter.target, readings, log)
    if earlier and not dataset.unit and not genuine.all():
        in_one_unit = replace(readings, y=readings.y * factors[rows])
        factors *= scale.factor_to_known(meter.target, in_one_unit, earlier, meter.unit, log)
    readings = replace(readings, y=readings.y * factors[rows])
    gap_steps = np.zeros(len(rows))
    gap_steps[1:] = ((clock.moment[rows[1:]] - clock.end[rows[:-1]]) / clock.step).round().clip(0)
    closed = days.closed(readings.local, dataset)
    found = find_faults(readings, earlier, closed, gap_steps * is_even(clock), meter.kind.is_register)
    found[genuine] = Reason.NONE
    tell_faults(meter.target, readings, found, log)
    reasons = np.zeros(len(meter.y), dtype=np.int8)
    reasons[rows] = found
    kind = meter.kind.model_copy(update={"step": clock.step})
    meter = replace(meter, kind=kind, as_read=meter.as_read * factors, y=meter.y * factors)
    return replace(meter, readings=readings.take(found == 0)).without(reasons > 0, reasons)


def check_target(records: Records, target: str, options: ReadOptions) -> None:
    if target not in records.values:
        raise UserError(
            f"dataset.target: {quoted(target)} is the time in {options.file}. Name the column to predict."
        )
    if records.values[target].isna().all():
        cells = records.sheet.cells[target]
        held = (
            f"only cells such as {quoted(cells[cells != ''].iloc[0])}"
            if (cells != "").any()
            else "only empty cells"
        )
        raise UserError(f"{quoted(target)} in {options.file} has no numbers, {held}. Check dataset.target.")

"""Deciding, from the training rows alone, which features a model is given."""

import numpy as np

from energy_tune.core.arrays import Indices
from energy_tune.core.errors import UserError
from energy_tune.core.settings import Settings
from energy_tune.data.features.choice import covers_a_year, usable_columns
from energy_tune.data.features.issued import seconds_of
from energy_tune.data.features.leaks import CARBON, MONEY, RATES
from energy_tune.data.findings import Finding
from energy_tune.data.grid import are_periods
from energy_tune.data.io import limits
from energy_tune.data.io.options import FileDialect
from energy_tune.data.meter.kind import MeterKind
from energy_tune.data.names import (
    find_column,
    has_word,
    is_counter_name,
    is_day_off,
    is_year_name,
    outdoor_temperature,
)
from energy_tune.data.protocol import DataConfig, Features
from energy_tune.data.settings import Dataset
from energy_tune.data.table import Table
from energy_tune.data.time.clock import DAY, HOUR, MONTH, WEEK, Clock
from energy_tune.data.time.periods import is_period
from energy_tune.data.weather_fields import is_total, temperature_unit

# Smoothed temperatures stand for the heat stored in a building's air, its walls and its core.
HALF_LIVES = {
    "smoothed_temperature_3h": 3 * HOUR,
    "smoothed_temperature": DAY,
    "smoothed_temperature_96h": 4 * DAY,
}


class FeatureSpec(Settings):
    dataset: Dataset
    dialects: dict[str, FileDialect]
    target: str
    unit: str
    meter: MeterKind = MeterKind()
    units: dict[str, str] = {}  # noqa: RUF012 (of the target and the columns, as they were written)
    columns: tuple[str, ...]  # the table's own columns that are used
    levels: dict[str, tuple[str, ...]]  # for those that are categories
    measured: tuple[str, ...]  # those that vary smoothly in time, such as weather
    # The columns that are no inputs for being constant, with their value. A saving checks that they stay so.
    constants: dict[str, float | str] = {}  # noqa: RUF012
    calendar_columns: tuple[str, ...] = ()
    temperature: str | None = None
    temperature_unit: str = "°C"
    holiday_columns: tuple[str, ...] = ()
    derived: tuple[str, ...] = ()
    step: int | None = None
    zoned: bool = False
    totals: tuple[str, ...] = ()  # degree days that the file gives for each whole period
    per_day: bool = False  # whether the rows are totals over periods of unequal length
    nearby_days: bool = False
    test_start: int | None = None  # the moment at which a test period begins
    horizon: int | None = None
    issued: int | None = None  # the time of day at which forecasts are made, in seconds
    window: int = 0
    earlier: bool = False  # whether rows carry their inputs as they stood at each history lag
    wall_clock_lags: bool = False  # whether lags of a day or more follow clock changes, as from format 3 on


def choose_features(
    table: Table, config: DataConfig, train: Indices, test: Indices, window: int, earlier: bool
) -> tuple[FeatureSpec, list[Finding]]:
    clock = None if table.clock is None else table.clock.take(train)
    inputs = table.inputs.iloc[train]
    names = [name for name in inputs if _in_scenario(table.roles[name], config.features)]
    columns, findings = usable_columns(table, names, train)
    levels = {
        name: tuple(sorted(inputs[name].dropna().unique())) for name in columns if inputs[name].dtype != float
    }
    limits.check_features(len(columns) + sum(len(labels) - 1 for labels in levels.values()), len(table.y))
    numbers = [name for name in columns if name not in levels]
    spec = FeatureSpec(
        dataset=table.dataset,
        dialects=table.dialects,
        target=table.target_name,
        unit=table.unit,
        meter=table.meter.kind,
        units={name: table.units.get(name, "") for name in (table.target_name, *numbers)},
        columns=tuple(columns),
        levels=levels,
        measured=tuple(name for name in numbers if table.roles[name] != "calendar"),
        calendar_columns=tuple(name for name in columns if table.roles[name] == "calendar"),
        temperature=_temperature(table, numbers),
    )
    if name := spec.temperature:
        unit = temperature_unit(inputs[name].to_numpy(), spec.units[name])
        spec = spec.model_copy(update={"temperature_unit": unit})
    if table.clock is not None and clock is not None:
        first_test = int(table.clock.moment[test[0]])
        spec = spec.model_copy(
            update={
                "constants": _get_constants(table, train, findings),
                "holiday_columns": tuple(filter(is_day_off, columns)),
                "derived": _derived(config.features, clock, spec, findings),
                "step": clock.step,
                "zoned": clock.zoned,
                "totals": tuple(name for name in numbers if table.roles[name] == "input" and is_total(name)),
                "per_day": are_periods(clock) and table.meter.kind.quantity != "power",
                "nearby_days": config.preprocess.nearby_days and clock.step <= DAY,
                "test_start": first_test if first_test > clock.moment[-1] else None,
                "horizon": config.horizon,
                "issued": seconds_of(config.issued, config.horizon or 0, clock.step)
                if config.issued
                else None,
                "window": window,
                "wall_clock_lags": True,
                "earlier": earlier and bool(config.horizon) and not (window or config.issued),
            }
        )
    if not (spec.columns or spec.derived or spec.horizon):
        remedy = (
            "Add input columns, or name the time column in dataset.timestamp."
            if config.features.scenario == "all"
            else f"features={config.features.scenario} finds no columns of its kind here; use features=all."
        )
        raise UserError(
            " ".join(["No inputs are left to predict from.", *(f.message for f in findings[:3]), remedy])
        )
    return spec, findings


def _get_constants(table: Table, train: Indices, findings: list[Finding]) -> dict[str, float | str]:
    """Return the value of each constant column that may drive the load. An empty one counts as 0."""
    names = [finding.column for finding in findings if finding.kind == "constant" and finding.column]
    return {
        name: next(iter(table.inputs[name].iloc[train].dropna()), 0.0)
        for name in names
        if table.roles[name] == "input"
        and not (has_word(name, f"{MONEY}|{CARBON}|{RATES}") or is_year_name(name) or is_counter_name(name))
    }


def _in_scenario(role: str, features: Features) -> bool:
    return features.scenario == "all" or (role == "calendar") == (features.scenario == "temporal")


def _temperature(table: Table, numbers: list[str]) -> str | None:
    if table.dataset.temperature is None:
        return outdoor_temperature(numbers)
    name = find_column(table.dataset.temperature, table.inputs, "dataset.temperature")
    return name if name in numbers else None


def _derived(features: Features, clock: Clock, spec: FeatureSpec, findings: list[Finding]) -> tuple[str, ...]:
    temporal, weather = features.scenario != "weather", features.scenario != "temporal"
    has_weeks = clock.step < WEEK and np.ptp(clock.local) + clock.step >= WEEK
    season = temporal and features.season and clock.step <= 3 * MONTH
    if season and not covers_a_year(clock):
        season = False
        findings.append(
            Finding("season", "The season is left out: the training rows cover less than a year.")
        )
    working_day = temporal and features.working_day
    wanted = {
        "hour": temporal and features.hour and clock.step < DAY,
        "weekday": temporal and features.weekday and has_weeks,
        "working_day": working_day and (has_weeks or clock.step >= WEEK),
        "closure": working_day and any(map(is_period, spec.dataset.calendar)),
        "season": season,
    }
    if weather and features.smoothed_temperature and spec.temperature and clock.step <= DAY:
        wanted |= {name: clock.step < half_life or half_life == DAY for name, half_life in HALF_LIVES.items()}
    if clock.step == WEEK and not (spec.dataset.holidays or wanted["closure"]):
        wanted["working_day"] = False  # every week would have five
    return tuple(name for name, is_wanted in wanted.items() if is_wanted)

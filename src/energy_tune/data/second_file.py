"""Later files with the columns of the first: a test file, or new rows for a tuned model."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted
from energy_tune.data import roles
from energy_tune.data.findings import Log
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.records import Records, read_records
from energy_tune.data.io.sheet import Sheet
from energy_tune.data.io.units import dimension, spelt, unit_in
from energy_tune.data.meter.kind import KnownMeter
from energy_tune.data.meter.readings import meter_of
from energy_tune.data.meter.rows import Meter
from energy_tune.data.meter.scale import in_unit
from energy_tune.data.names import match_column, outdoor_temperature, plain, without_unit
from energy_tune.data.time.clock import DAY, YEAR, Clock
from energy_tune.data.weather import Weather, temperature_from
from energy_tune.data.weather_fields import counterpart, labelled_unit, meaning, weather_in_unit


@dataclass(frozen=True)
class Expected:
    """What the training rows were like, and so what a later file is converted to."""

    target: str
    meter: KnownMeter
    columns: tuple[str, ...]
    levels: Mapping[str, Collection[str]]  # of the categories
    units: Mapping[str, str]  # as they were written
    temperature: str | None
    measured: pd.DataFrame  # the numbers of a time series, indexed by the wall clock
    optional_columns: Collection[str] = ()  # read as they are, if the file has them

    def matches(self, names: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
        """For each of a file's names, the column that it stands for: by name, or else by meaning."""
        wanted = [self.target, *self.columns]
        theirs = {name: name for name in wanted if name in names and name not in chosen.values()} | dict(
            chosen
        )
        for find in (_by_name, self._by_meaning):
            for name in wanted:
                free = [other for other in names if other not in theirs]
                if name not in theirs.values() and (own := find(name, free)):
                    theirs[own] = name
        return theirs

    def _by_meaning(self, name: str, names: list[str]) -> str | None:
        return counterpart(name, names, name == self.temperature) if name in self.measured else None

    def converted(
        self, values: pd.DataFrame, units: Mapping[str, str], clock: Clock | None, log: Log
    ) -> pd.DataFrame:
        """Inputs that already have the training rows' names, in their units and spelling too."""
        values = in_known_spelling(values.copy(deep=False), self.levels)
        for name in (name for name in self.columns if name in values and values[name].dtype == float):
            column, unit = values[name].to_numpy(), units.get(name, "")
            to = labelled_unit(name, self.units.get(name, unit_in(name)))
            if clock and name in self.measured and (name == self.temperature or meaning(name)):
                usual = self.measured[name].to_numpy()
                own = "temperature" if name == self.temperature and not meaning(name) else name
                in_season = usual[_in_season(self.measured.index.to_numpy(), clock.local)]
                result = weather_in_unit(own, column, unit, to, usual, in_season, clock.lengths, log)
                if result is not None:
                    values[name] = result
                    continue
            values[name] = in_unit(name, column, unit, to, clock.lengths if clock else None, log)
        return values


def _by_name(wanted: str, names: list[str]) -> str | None:
    """Also in another unit: load_mwh stands for load_kwh."""

    def stem(name: str) -> str:
        spaced = re.sub(r"(?<=[a-z]{2})(?=[KMG]Wh?\b)", " ", without_unit(name))
        return " ".join(word for word in plain(spaced).split() if not spelt(word))

    def measures(name: str) -> str | None:
        return (dimension(unit_in(name)) or "").replace("power", "energy") or None

    alike = [
        name
        for name in names
        if stem(name) == stem(wanted) and (stem(name) or measures(name) == measures(wanted) is not None)
    ]
    return match_column(wanted, names) or (alike[0] if len(alike) == 1 else None)


def _in_season(known: Array, local: Array) -> Array:
    """Which known times lie in the same weeks of the year as others, if they cover most of those."""
    weeks, wanted = known % YEAR // (14 * DAY), np.unique(local % YEAR // (14 * DAY))
    return np.isin(weeks, wanted) & (np.isin(wanted, weeks).mean() >= 0.5)


def read_alike(sheet: Sheet, options: ReadOptions, expected: Expected, chosen: Mapping[str, str]) -> Records:
    """The expected columns that a file has. `chosen` gives the file's names that the user has matched."""
    theirs = expected.matches(list(sheet.cells), chosen)
    categories = tuple(own for own, name in theirs.items() if name in expected.levels)
    target = next((own for own, name in theirs.items() if name == expected.target), expected.target)
    dataset = options.dataset.model_copy(update={"categories": categories, "target": target})
    skip, numbers = set(sheet.cells) - set(theirs), set(theirs) - set(categories)
    optional = {column: name for name in expected.optional_columns if (column := match_column(name, skip))}
    records = read_records(sheet, replace(options, dataset=dataset), skip - set(optional), numbers)
    tell_matches(theirs, sheet.log)
    units = {theirs[own]: labelled_unit(own, unit) for own, unit in records.units.items() if own in theirs}
    if units.get(expected.target) == expected.units.get(expected.target, unit_in(expected.target)):
        units[expected.target] = ""  # the same label means the same, even where dataset.unit overruled it
    return replace(records, values=records.values.rename(columns=theirs | optional), units=units)


def tell_matches(theirs: Mapping[str, str], log: Log) -> None:
    for own, name in theirs.items():
        if not match_column(name, [own]):
            log.change("matched", f"{quoted(own)} stands for {quoted(name)}.")


def later_meter(records: Records, options: ReadOptions, expected: Expected, weather: Weather | None) -> Meter:
    """A later file's rows, after the same checks as the training rows, in their units and at their step."""
    log, dataset = records.sheet.log, options.dataset
    if expected.meter.step and records.clock is None:
        raise UserError(
            f"The training rows are a time series, and {options.file} has no time stamps. Name their "
            "column in dataset.timestamp, or give the first of its hourly rows in dataset.start."
        )

    def convert(inputs: pd.DataFrame) -> pd.DataFrame:
        return expected.converted(inputs, records.units, records.clock, log)

    def temperature(inputs: pd.DataFrame, clock: Clock) -> Array:
        name = expected.temperature or outdoor_temperature(inputs.select_dtypes(float))
        return temperature_from(inputs, name, weather, records, clock)

    return meter_of(records, expected.target, dataset, temperature, expected.meter, convert)


def in_known_spelling(values: pd.DataFrame, levels: Mapping[str, Collection[str]]) -> pd.DataFrame:
    for name in levels.keys() & set(values):
        labels = values[name].astype(str)
        known = labels.str.lower().map({level.lower(): level for level in levels[name]})
        spelling = known.astype(str).fillna(labels)
        values[name] = spelling.fillna(roles.BLANK) if roles.BLANK in levels[name] else spelling
    return values

"""From a table to the rows that a model sees, in the same way for training and for new data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError
from energy_tune.core.rows import Rows
from energy_tune.core.words import quoted, some
from energy_tune.data.features import columns
from energy_tune.data.features.ahead import fill_future_inputs, replace_last_outlier
from energy_tune.data.features.history import expected_of, history_of
from energy_tune.data.features.periods import with_periods
from energy_tune.data.features.spec import FeatureSpec
from energy_tune.data.findings import Finding, Log
from energy_tune.data.meter.faults import LABELS
from energy_tune.data.names import is_direction
from energy_tune.data.new_rows import NewTable, load_new, load_weather
from energy_tune.data.settings import Dataset
from energy_tune.data.table import Table
from energy_tune.data.time import days, series
from energy_tune.data.time.clock import DAY, HOUR, Clock

type Source = str | Path | tuple[str, ...] | list[str]


@dataclass(frozen=True)
class NewRows:
    """New data in time order. `source` has the input's own cells, one row for each of `rows`."""

    rows: Rows
    timestamps: Array | None
    source: pd.DataFrame
    findings: tuple[Finding, ...]
    left_out: Array  # why each row has no target, such as "outage" or "no reading"; "" if it has one
    as_read: Array  # the target before faults and exclusions were taken out
    constants: pd.DataFrame  # those columns of `spec.constants` that the file has
    sources: Dataset  # its keys name the files that were read


@dataclass(frozen=True)
class FeaturePipeline:
    """All that was decided on the training rows, and the history with which new rows continue the series."""

    spec: FeatureSpec
    history: dict[str, Array]

    @classmethod
    def of(cls, spec: FeatureSpec, table: Table) -> Self:
        return cls(spec, history_of(spec, table))

    @property
    def target_name(self) -> str:
        return self.spec.target

    @property
    def unit(self) -> str:
        return self.spec.unit

    @property
    def step(self) -> pd.Timedelta | None:
        return None if self.spec.step is None else pd.Timedelta(seconds=self.spec.step)

    @property
    def has_time(self) -> bool:
        return self.spec.step is not None

    def rows_of(self, table: Table) -> Rows:
        """The features of every row of a table."""
        rows = self._build(table.inputs, np.where(table.usable, table.y, np.nan), table.row, table.clock)
        return with_periods(rows, self.spec, table)

    def rows_from(self, frame: pd.DataFrame) -> Rows:
        """Rows for made-up values of the inputs, in the terms of `source_values`."""
        if self.has_time:
            raise UserError("This model was tuned on a time series, so its rows need time stamps.")
        return self._build(frame, np.full(len(frame), np.nan), np.arange(len(frame)), None)

    def read_new(
        self, path: Source, /, every_step: bool = False, ahead: bool = False, **dataset: Any
    ) -> NewRows:
        """Read a file as the training data was read. It need not have the target.

        `every_step` adds the steps that the file skips, and `ahead` those after its end that dataset.weather
        reaches. Such rows have the number -1.
        """
        expected = expected_of(self.spec, self.history)
        return self._rows_of_new(
            load_new(self.spec, expected, _text(path), dataset, every_step, ahead), ahead
        )

    def read_weather(self, path: Source, /, **dataset: Any) -> NewRows:
        """Rows at the model's step from a weather file alone, such as a typical year."""
        return self._rows_of_new(
            load_weather(self.spec, expected_of(self.spec, self.history), _text(path), dataset)
        )

    def _rows_of_new(self, read: NewTable, ahead: bool = False) -> NewRows:
        table, log = read.table, Log()
        # The new rows may have holidays and closures of their own.
        own = replace(self, spec=self.spec.model_copy(update={"dataset": table.dataset}))
        if table.clock is None or read.is_typical_year:  # a typical year continues no real one
            rows, lacking = own.rows_of(table), own.lacking(table.inputs, table.clock)
        else:
            inputs, y, clock, new = own._after_history(
                table, own._on_the_known_clock(table.clock, table.dataset.timezone)
            )
            if ahead:
                inputs = fill_future_inputs(own.spec, inputs, clock, new, log)
                y = replace_last_outlier(own.spec, inputs, y, clock, new[~np.isnan(table.y)], log)
            rows = own._build(inputs, y, np.arange(len(y)), clock).take(new)
            rows = with_periods(replace(rows, y=table.y, row=table.row), self.spec, table)
            lacking = own.lacking(inputs, clock).iloc[new]
        findings = (*table.findings, *log.findings, *self._doubts(table, rows, lacking))
        timestamps = table.clock.iso() if table.clock else None
        left_out, constants = LABELS[table.meter.left_out], table.inputs.filter(self.spec.constants)
        return NewRows(
            rows, timestamps, read.cells, findings, left_out, table.meter.as_read, constants, read.sources
        )

    def source_values(self, rows: Rows) -> pd.DataFrame:
        """Each source's value as the user would give it: the hour as 0 to 23, a category's label."""
        rows = rows.without_window()
        values = {source: rows.x[:, positions[0]] for source, positions in rows.sources().items()}
        for name, levels in self.spec.levels.items():
            flags = rows.x[:, rows.sources()[name]]
            codes = flags[:, 0] > 0.5 if len(levels) == 2 else flags.argmax(axis=1)
            values[name] = np.array([*levels, None], dtype=object)[np.where(np.isnan(flags[:, 0]), -1, codes)]
        if rows.local_time is not None:
            local = rows.local_time.astype("datetime64[s]").astype(np.int64)
            day_of_year = pd.DatetimeIndex(rows.local_time).day_of_year.to_numpy()
            cyclic = {"hour": local % DAY / HOUR, "weekday": days.weekday(local), "season": day_of_year}
            for kind in cyclic.keys() & self.spec.derived:
                values[columns.derived_name(self.spec, kind)] = cyclic[kind]
        return pd.DataFrame(values)

    def lacking(self, inputs: pd.DataFrame, clock: Clock | None) -> pd.DataFrame:
        """Which inputs of each row have to be imputed, being missing for too long to be interpolated."""
        return (inputs if clock is None else self._bridged(inputs, clock))[list(self.spec.columns)].isna()

    def _bridged(self, inputs: pd.DataFrame, clock: Clock) -> pd.DataFrame:
        inputs, longest = inputs.copy(deep=False), series.SHORT_GAP + clock.step
        for name in self.spec.measured:
            inputs[name] = series.bridged(
                inputs[name].to_numpy(), clock.moment, longest, self.spec.test_start, _period(name)
            )
        return inputs

    def _build(self, inputs: pd.DataFrame, y: Array, row: Indices, clock: Clock | None) -> Rows:
        spec = self.spec
        if clock is None:
            built = list(columns.own_columns(spec, inputs))
        else:
            inputs = self._bridged(inputs, clock)
            for name in spec.measured if spec.nearby_days else ():
                inputs[name] = series.from_nearby_days(
                    inputs[name].to_numpy(), clock.moment, spec.test_start, _period(name)
                )
            present = [*columns.own_columns(spec, inputs), *columns.derived_columns(spec, inputs, clock)]
            built = [
                *present,
                *columns.history_columns(spec, y, clock),
                *columns.window_columns(spec, inputs, y, clock),
                *columns.earlier_columns(spec, present, clock),
            ]
        features, values = zip(*built, strict=True)
        rows = Rows(np.column_stack(values), y, features, row)
        if clock is not None:
            rows = replace(rows, local_time=clock.local_time, moment=clock.moment)
        return rows if spec.issued is None else replace(rows, series=rows)

    def _on_the_known_clock(self, clock: Clock, zone: str | None) -> Clock:
        """New rows may give a zone where the training rows gave none, or the reverse."""
        known = Clock(self.history["moment"], self.history["local"], clock.step, self.spec.zoned)
        if clock.is_bare_utc and not known.is_bare_utc and not zone:
            raise UserError(
                "The new stamps are in UTC, and the model was tuned on the building's own time. "
                "Name its zone in dataset.timezone."
            )
        if clock.zoned == known.zoned:
            return clock
        shift = np.min(clock.local - clock.moment) - np.min(known.local - known.moment)
        return replace(clock, moment=clock.moment + shift)

    def _after_history(self, table: Table, clock: Clock) -> tuple[pd.DataFrame, Array, Clock, Indices]:
        """The known series with the new rows in it, and where they are. New values replace known ones."""
        known = self.history["moment"]
        moment = np.union1d(known, clock.moment)
        old, new = np.searchsorted(moment, known), np.searchsorted(moment, clock.moment)
        local, y = np.empty_like(moment), np.full(len(moment), np.nan)
        local[old], local[new] = self.history["local"], clock.local
        y[old] = self.history["y"]
        y[new] = np.where(np.isnan(table.y), y[new], table.y)
        inputs = table.inputs.set_axis(new).reindex(range(len(moment)))
        for name, values in zip(self.spec.measured, self.history["measured"].T, strict=True):
            column = np.full(len(moment), np.nan)
            column[old] = values
            column[new] = table.inputs[name]
            inputs[name] = column
        return inputs, y, Clock(moment, local, clock.step, clock.zoned), new

    def _doubts(self, table: Table, rows: Rows, lacking: pd.DataFrame) -> list[Finding]:
        findings = []
        for name, levels in self.spec.levels.items():
            if unseen := sorted(set(table.inputs[name].dropna()) - set(levels)):
                message = f"{quoted(name)} has values that training never saw: {some(map(quoted, unseen))}."
                findings.append(Finding("new_category", f"{message} They count as missing.", warning=True))
        past = rows.x[:, [feature.role == "history" for feature in rows.features]]
        for source, unknown in {**lacking.sum(), columns.PAST: np.isnan(past).any(axis=1).sum()}.items():
            if unknown:
                message = f"{quoted(source)} is unknown in {unknown:,} of {len(rows):,} rows."
                findings.append(Finding("imputed", f"{message} A typical value stands in.", warning=True))
        return findings


def find_rows_without_temperature(rows: Rows, spec: FeatureSpec) -> Array:
    """Mark the rows that neither period of a saving may use, since their outdoor temperature is unknown."""
    is_baseline = bool(spec.step) and not spec.horizon
    return np.isnan(rows.x[:, [is_baseline and f.role == "temperature" for f in rows.features]]).any(axis=1)


def _text(path: Source) -> str | tuple[str, ...]:
    return tuple(map(str, path)) if isinstance(path, list | tuple) else str(path)


def _period(name: str) -> float | None:
    return 360 if is_direction(name) else None

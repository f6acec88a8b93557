"""A file's table as named columns of text."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from energy_tune.core.arrays import Array
from energy_tune.data.findings import Log
from energy_tune.data.io.kinds import Kind, usual_kind
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.titles import title_unit
from energy_tune.data.io.units import spelt, unit_in
from energy_tune.data.names import is_unit
from energy_tune.data.time.dates import COMPACT_DATE, Stamps


@dataclass
class Sheet:
    cells: pd.DataFrame  # trimmed text, "" where empty; indexed by the 0-based number of the data row
    lines: Array  # for each data row, its number as an editor or a spreadsheet shows it
    above: list[list[str]] = field(default_factory=list)  # the rows above the header
    units: dict[str, str] = field(default_factory=dict)  # from a row below the header
    separator: str | None = None
    has_header: bool = True
    log: Log = field(default_factory=Log)

    # What is known of each data row besides its cells. Like `lines`, these keep the rows that are dropped.
    labels: dict[str, Array] = field(default_factory=dict)  # its file, its block, what its titles say
    row_units: dict[str, Array] = field(default_factory=dict)  # for columns whose unit may change
    parts: list[tuple[Sheet, ReadOptions]] = field(default_factory=list)  # if it joins several files

    # What the file's format says, if it is a known one.
    stamps: Stamps | None = None
    utc_offset: int | None = None
    zone: str | None = None  # the building's
    standard_time: bool = False
    any_year: bool = False  # whether the year is only nominal
    missing: tuple[str, ...] = ()
    step_before: tuple[str, ...] = ()  # columns that describe the step before their stamp

    def line(self, position: int) -> int:
        return int(self.lines[self.cells.index[position]])

    def kinds(self) -> dict[str, Kind]:
        def kind(cells: list[str]) -> Kind:
            is_compact = cells and all(re.fullmatch(COMPACT_DATE, cell) for cell in cells)
            return Kind.DATE if is_compact else usual_kind(cells)

        return {name: kind(sample(self.cells[name], 20)) for name in self.cells}

    def column(self, name: str) -> pd.Series:
        """The cells or the labels of this name."""
        if name in self.cells:
            return self.cells[name]
        return pd.Series(self.labels[name][self.cells.index], self.cells.index, dtype=str, name=name)

    def unit_of(self, name: str) -> str:
        """A column's unit, from its name or from a row below the names."""
        below = self.units.get(name, "")
        return spelt(below) or unit_in(name) or (below if is_unit(below) or "/" in below else "")

    @property
    def title_unit(self) -> str:
        """The unit of the readings, from a line such as "UOM, kWh" above the names."""
        return title_unit(self.above)

    def drop(self, unwanted: Array, reason: str) -> None:
        if unwanted.any():
            self.log.drop(reason, unwanted.sum())
            self.cells = self.cells[~unwanted]

    def rearrange(self, cells: pd.DataFrame, rows: Array) -> None:
        """Take other cells, each row of which comes from the data row that `rows` names."""
        self.cells, self.lines = cells.reset_index(drop=True), self.lines[rows]
        self.labels = {name: labels[rows] for name, labels in self.labels.items()}
        self.row_units = {name: units[rows] for name, units in self.row_units.items() if name in cells}


def sample(column: pd.Series, size: int = 200) -> list[str]:
    """Filled cells from all along a column."""
    spread = (
        pa.array(column.array)
        .take(np.linspace(0, len(column) - 1, min(size, len(column))).astype(int))
        .to_pylist()
    )
    cells = [cell for cell in spread if cell]
    return cells if 4 * len(cells) >= len(spread) else sample(column[column != ""], size)


def words_matching(column: pd.Series, pattern: str) -> Array:
    """Which cells match a pattern that starts with a letter. Numbers and dates are passed over quickly."""
    matches = (column >= "A").to_numpy(copy=True)
    if matches.any():
        words = column[matches]
        matches[matches] = words.isin(
            [word for word in words.unique().tolist() if re.fullmatch(pattern, word[:300])]
        )
    return matches

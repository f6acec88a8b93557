"""Tables in workbooks. Their cells become text, so that all files share one reading."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.words import quoted, some
from energy_tune.data.io import limits
from energy_tune.data.io.layout import HEAD_ROWS, find_layout, make_sheet
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.sheet import Sheet
from energy_tune.data.io.typed import arrow_text
from energy_tune.data.names import match_column

DAY_ZERO = dt.datetime(1899, 12, 31)  # a spreadsheet shows the time 24:00 as the day after this


def read_workbook(data: bytes, options: ReadOptions) -> Sheet:
    try:
        _check_unpacked(io.BytesIO(data), options)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name, rows = _chosen_sheet(workbook, options)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{options.file} cannot be read as a workbook or a zip file ({error}). Save it again, or as CSV."
        ) from None
    limits.check_shape(options.file, len(rows), len(rows[0]) if rows else 0)
    layout = find_layout(_head(rows), options)
    columns = [_cells_text(column) for column in np.array(rows[layout.start :], dtype=object).T]
    cells = pd.DataFrame(dict(enumerate(columns)), columns=range(len(layout.names)))
    sheet = make_sheet(cells.set_axis(cells.index + layout.start + 1), layout, options)
    if len(workbook.sheet_names) > 1:
        sheet.log.note("format", f"The sheet {quoted(name)} was read.")
    return sheet


def _check_unpacked(file: io.BytesIO, options: ReadOptions) -> None:
    """A small workbook may unpack to a huge one, and one far-off cell makes every cell before it real."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        limits.check_size(
            options.file, sum(part.file_size for part in archive.infolist()), limits.UNPACKED_BYTES
        )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as sheet:
                    start = sheet.read(2000)
                    if not re.search(
                        rb'<dimension ref="[A-Z]\d+:[A-Z]\d+"', start
                    ):  # else 26 columns at most
                        limits.check_shape(options.file, *_extent(start + sheet.read()))


def _extent(xml: bytes) -> tuple[int, int]:
    """The last row and column with a value. A sheet's stated size counts formatted cells too."""
    far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
    widths = (sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters))) for letters in far)
    last_row = re.match(rb'<row r="(\d+)"', xml[xml.rfind(b"<row ", 0, xml.rfind(b"</c>")) :])
    return int(last_row[1]) if last_row else 1, max(widths, default=1)


def read_sheets_as_text(data: bytes) -> Iterator[list[list[str]]]:
    """Yield the cells of each worksheet, for a table whose layout the caller knows."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            yield [list(map(_cell_text, row)) for row in _read_rows(workbook, about.name)]


def _read_rows(workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    return workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)


def _chosen_sheet(workbook: CalamineWorkbook, options: ReadOptions) -> tuple[str, list[list[Any]]]:
    key, target = options.key("sheet"), options.dataset.target
    if wanted := options.dataset.sheet:
        if (name := match_column(wanted, workbook.sheet_names)) is None:
            raise UserError(
                f"{key}: {options.file} has no sheet {quoted(wanted)}. "
                f"{suggest(wanted, workbook.sheet_names)}"
            )
        return name, _read_rows(workbook, name)
    sheets = {
        about.name: content
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        if (content := _read_rows(workbook, about.name))
    }
    if len(sheets) > 1 and target:
        having = [name for name in sheets if any(match_column(target, row) for row in _head(sheets[name]))]
        sheets = {name: sheets[name] for name in having or sheets}
    if len(sheets) > 1:
        raise UserError(
            f"{options.file} has several sheets: {some(map(quoted, sheets), 10)}. Name one in {key}."
        )
    return next(iter(sheets.items()), ("", []))


def _head(rows: list[list[Any]]) -> list[list[str]]:
    return [[_cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]


def _cells_text(cells: Array) -> pd.Series:
    """Numbers and dates are turned into text all at once, and only the other cells one by one."""
    types = pd.Series(list(map(type, cells)), dtype=object)
    is_number, is_date = (types.isin(kinds).to_numpy() for kinds in ([float], [dt.date, dt.datetime]))
    dates = pd.DatetimeIndex(cells[is_date]).round("s").as_unit("s")
    if (dates.year <= 1900).any():  # times of day
        is_date, dates = np.zeros(len(cells), dtype=bool), dates[:0]
    is_other = ~is_number & ~is_date
    texts = [
        arrow_text(pa.array(cells[is_number].astype(float))),
        arrow_text(pa.array(dates.date if (dates == dates.normalize()).all() else dates)),
        pd.Series([_cell_text(cell) for cell in cells[is_other]], dtype=str),
    ]
    positions = np.concatenate([np.flatnonzero(part) for part in (is_number, is_date, is_other)])
    return pd.concat(texts).iloc[np.argsort(positions, kind="stable")].reset_index(drop=True)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, dt.date) and cell.year <= 1900:
        cell = pd.Timestamp(cell) - DAY_ZERO
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).strip()

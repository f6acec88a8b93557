"""The table of meters as rows of text.

A meter's file is searched for its data, and odd rows are skipped. Here every row is a meter, however blank.
"""

import csv
import io
import re

import pandas as pd

from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted
from energy_tune.data.io.files import ZIP, read_files
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.sheets import OLD_EXCEL, PARQUET
from energy_tune.data.io.text import decoded
from energy_tune.data.io.typed import read_frame, read_parquet
from energy_tune.data.settings import Dataset

MAX_METERS = 20_000
HEAD_ROWS = 50  # among which the column names are looked for
DATE_KEY = "split.test_from"
DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d-%b-%y")
HEADER = r"name|dataset\.\w+"


def read_table(path: str) -> list[dict[str, str]]:
    """Each meter's filled cells by their column. A column that is wholly blank has "" in the first row."""
    options = ReadOptions(Dataset(path=path), "portfolio")
    found = list(read_files(options))
    if len(found) > 1:
        raise UserError(
            f"{options.file} is several files. Give one table with a row for each meter, and the columns "
            "name and dataset.path."
        )
    rows = [[cell.strip() for cell in row] for row in _cells(found[0].content, options)]
    start = _header(rows)
    if start is None:
        raise UserError(
            f"{options.file} is no table of meters. It needs a row for each, under column names such as "
            "name, dataset.path and dataset.target."
        )
    # Keys are in lower case, but for the names of a model's own parameters.
    names = [name if name.startswith(("model.", "optimizer.")) else name.lower() for name in rows[start]]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise UserError(f"{options.file} has two columns called {quoted(twice)}. Remove one.")
    meters = []
    for line, row in enumerate(rows[start + 1 :], start + 2):
        cells = [(names[k] if k < len(names) else "", cell) for k, cell in enumerate(row) if cell]
        if stray := next((cell for name, cell in cells if not name), None):
            raise UserError(
                f"In row {line} of {options.file}, {quoted(stray)} stands under no column name. Name the "
                "column, or put quotes round a cell that holds the separator."
            )
        if cells and row != rows[start]:
            meters.append(dict(cells))
    if not 0 < len(meters) <= MAX_METERS:
        raise UserError(f"{options.file} lists {len(meters):,} meters. Give from 1 to {MAX_METERS:,}.")
    _dates_to_iso([meter for meter in meters if DATE_KEY in meter])
    meters[0] = dict.fromkeys(filter(None, names), "") | meters[0]
    return meters


def _dates_to_iso(meters: list[dict[str, str]]) -> None:
    """A spreadsheet saves dates in its own way. If they can be read in two, they stay, and are refused."""
    cells = pd.Series([meter[DATE_KEY] for meter in meters], dtype=str)
    readings = (pd.to_datetime(cells, format=form, errors="coerce") for form in DATE_FORMATS)
    found = {tuple(dates.dt.strftime("%Y-%m-%d")) for dates in readings if dates.notna().all()}
    for meter, date in zip(meters, found.pop() if len(found) == 1 else cells, strict=True):
        meter[DATE_KEY] = date


def _header(rows: list[list[str]]) -> int | None:
    """The row with the most column names. A title may stand above it."""
    counts = [
        sum(bool(re.fullmatch(HEADER, cell.strip().lower())) for cell in row) for row in rows[:HEAD_ROWS]
    ]
    return counts.index(max(counts)) if any(counts) else None


def _cells(content: bytes | pd.DataFrame, options: ReadOptions) -> list[list[str]]:
    if isinstance(content, pd.DataFrame) or content.startswith(PARQUET):
        is_frame = isinstance(content, pd.DataFrame)
        cells = (read_frame if is_frame else read_parquet)(content, options).cells
        return [list(cells), *cells.to_numpy().tolist()]
    try:
        if content.startswith((ZIP, OLD_EXCEL)):
            return _workbook_cells(content)
        return _text_cells(decoded(content) or "")
    except (csv.Error, ValueError) as error:
        raise UserError(
            f"{options.file} cannot be read as a table ({error}). Save it again as CSV."
        ) from None


def _workbook_cells(content: bytes) -> list[list[str]]:
    """Those of the first sheet that lists meters."""
    from python_calamine import CalamineError

    from energy_tune.data.io.workbooks import read_sheets_as_text

    try:
        rows = next((rows for rows in read_sheets_as_text(content) if _header(rows) is not None), [])
    except CalamineError as error:
        raise ValueError(error) from None
    return [[cell.removesuffix(" 00:00:00") for cell in row] for row in rows]


def _text_cells(text: str) -> list[list[str]]:
    """The separator is the one that parts the column names."""
    text = text.removeprefix("\ufeff")
    head = text.splitlines()[:HEAD_ROWS]

    def columns(separator: str) -> int:
        rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
        return 0 if (start := _header(rows)) is None else len(rows[start])

    separator = max(",;\t|", key=columns)
    return list(
        csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    )

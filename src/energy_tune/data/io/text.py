"""Tables in text files, with commas, semicolons, tabs, bars or spaces between the cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from energy_tune.core.errors import UserError
from energy_tune.core.words import count, some
from energy_tune.data.io import limits
from energy_tune.data.io.kinds import VALUES, Kind, kind_of
from energy_tune.data.io.layout import HEAD_ROWS, Layout, find_layout, make_sheet
from energy_tune.data.io.nem import is_nem, read_nem
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.sheet import Sheet
from energy_tune.data.io.typed import arrow_text
from energy_tune.data.io.weather_formats import epw_layout

SEPARATORS = "\t;|,"  # of two that fit alike, the first wins: a comma may be a decimal one
HEAD_SIZE = 1 << 21  # characters, which hold far more lines than it takes to tell the separator


def read_text(data: bytes, options: ReadOptions) -> Sheet:
    text = (
        _decode(data, options).replace("\0", "").replace("\ufeff", "")
    )  # padding, and the marks of joined files
    has_quotes = '"' in text  # one character is found many times faster than two
    if has_quotes and '="' in text:  # a portal's way to keep a spreadsheet from reformatting a cell
        text = re.sub(r'(?m)(^|[,;\t])=(?="[\d+-][^"\n]*"\s*(?:[,;\t]|$))', r"\1", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if re.match(r"\s*<", text) and re.search(r"naesb\.org/espi|IntervalBlock", text):
        from energy_tune.data.io.green_button import read_green_button

        return read_green_button(text, options)
    if is_nem(text):
        return read_nem(text, options)
    if re.match(r"\s*<(\?xml|!doctype|html|table|meta)|\s*\[?\s*\{", text, re.IGNORECASE):
        raise UserError(
            f"{options.file} holds HTML, XML or JSON, not a table. "
            "Open it in a spreadsheet and save it as CSV or xlsx."
        )
    try:
        separator = _separator(text[:HEAD_SIZE])
        if separator == " ":
            text = "\n".join(" ".join(line.removeprefix("#").split()) for line in text.split("\n"))
        text = text.replace(f'{separator} "', f'{separator}"') if has_quotes else text
        head = list(islice(_rows(text.split("\n", 2 * HEAD_ROWS)[: 2 * HEAD_ROWS], separator), HEAD_ROWS))
        limits.check_shape(options.file, 1, max(map(len, head), default=0))
        layout = epw_layout(head) or _with_missing_name(find_layout(head, options), head, separator)
        limits.check_shape(options.file, text.count("\n"), len(layout.names))
        cells, lengths = _body(text, separator, layout, head, options)
    except csv.Error, pa.ArrowInvalid:
        raise _open_quote(options, "A cell") from None
    sheet = make_sheet(cells, layout, options)
    sheet.separator = separator
    _check_lengths(sheet, lengths[lengths.index.isin(sheet.lines)], layout, text.endswith("\n"), options)
    return sheet


def _decode(data: bytes, options: ReadOptions) -> str:
    encoding = options.dataset.encoding
    try:
        if encoding:
            return data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise UserError(
            f"{options.key('encoding')}={encoding} does not fit {options.file}: {error}."
        ) from None
    text = decoded(data)
    if text is None or "\0" in text[:16]:
        raise UserError(
            f"{options.file} is not a table in UTF-8, UTF-16 or Windows text, a workbook or a Parquet file. "
            f"Save it as one of those, or name its encoding in {options.key('encoding')}."
        )
    return text


def decoded(data: bytes) -> str | None:
    # Judged on one byte, no encoding looks better than another, so the first that fits the whole file wins.
    match = from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    return None if match is None else str(match)


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """The one that cuts the most of the first lines into numbers and dates."""
    lines = [line[:400] for line in text.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    lines = lines[-40:]

    def score(rows: list[list[str]]) -> int:
        return sum(
            len(cell.strip()) for row in rows if len(row) > 1 for cell in row if kind_of(cell) in VALUES
        )

    scores = {separator: score(list(_rows(lines, separator))) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    # After a time of day, a comma starts the next cell far more often than a part of a second.
    if len(lines) > 1 and all(
        kind_of(line) == Kind.DATE and not re.search(r":\d\d,", line) for line in lines[1:]
    ):
        return "\t"  # a single column
    if score([line.split() for line in lines]) > 2 * scores[best]:
        return " "
    return best if scores[best] else max(reversed(SEPARATORS), key=lambda sign: "".join(lines).count(sign))


def _with_missing_name(layout: Layout, head: list[list[str]], separator: str) -> Layout:
    """Mend a header that has one name fewer than each row has cells, where the cause is plain."""
    rows = [row for row in head[layout.start :] if row][:10]
    names = [layout.names[0].removeprefix("# "), *layout.names[1:]]
    if rows and all(len(row) == len(names) + 1 and row[-1].strip() for row in rows):
        if separator == " " and Kind.DATE in layout.pattern and Kind.CLOCK in layout.pattern:
            names.insert(layout.pattern.index(Kind.CLOCK), "time of day")
        elif [row[0] for row in rows] in ([str(k + first) for k in range(len(rows))] for first in (0, 1)):
            names.insert(0, "")  # row numbers, as R saves them
    return replace(layout, names=names)


def _body(
    text: str, separator: str, layout: Layout, head: list[list[str]], options: ReadOptions
) -> tuple[pd.DataFrame, pd.Series]:
    """The cells below the header, and the lengths of the rows that are longer or shorter than it."""
    skipped = layout.start + sum(cell.count("\n") for row in head[: layout.start] for cell in row)
    body = "".join(text.split("\n", skipped)[skipped:]) or "\n"
    width = len(layout.names)
    usual = int(np.median([len(row) for row in head[layout.start :] if row] or [width]))
    odd: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = next(_rows([row.text], separator), [])
        return "skip"

    names = [str(column) for column in range(usual)]
    table = pyarrow.csv.read_csv(
        io.BytesIO(body.encode(errors="replace")),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    numbers = np.delete(np.arange(1, len(table) + len(odd) + 1), [number - 1 for number in odd])
    cells = pd.DataFrame({k: arrow_text(table[k]) for k in range(usual)}).set_axis(numbers)
    lengths = {
        number: len(row)
        for number, row in odd.items()
        if len(row) < min(usual, width) or any(map(str.strip, row[width:]))
    }
    lengths |= dict.fromkeys(numbers[(cells.iloc[:, width:] != "").any(axis=1)].tolist(), usual)
    if separator == " " and usual < width:
        lengths |= dict.fromkeys(numbers.tolist(), usual)
    cells = cells.reindex(columns=range(width), fill_value="")
    if odd:
        padded = [[cell.strip() for cell in row[:width]] + [""] * (width - len(row)) for row in odd.values()]
        cells = pd.concat([cells, pd.DataFrame(padded, index=list(odd), dtype=str)]).sort_index()
    if '"' in body and len(cells) < body.count("\n"):
        _refuse_swallowed_rows(cells, separator, layout.start, options)
    return cells.set_axis(cells.index + layout.start), pd.Series(lengths, dtype=int).rename(
        lambda n: n + layout.start
    ).sort_index()


def _refuse_swallowed_rows(cells: pd.DataFrame, separator: str, start: int, options: ReadOptions) -> None:
    """A cell may hold line breaks, but not whole rows."""
    whole_row = rf"\n(?:[^\n]*?{re.escape(separator)}){{{min(cells.shape[1] - 1, 20)}}}"
    for column in cells:
        if (swallowed := cells[column].str.contains(whole_row)).any():
            raise _open_quote(options, f"Row {swallowed.idxmax() + start}")


def _open_quote(options: ReadOptions, where: str) -> UserError:
    return UserError(
        f'{where} of {options.file} runs on and on: a quotation mark (") is not closed. Close or remove it.'
    )


def _check_lengths(
    sheet: Sheet, lengths: pd.Series, layout: Layout, is_whole: bool, options: ReadOptions
) -> None:
    """A cell too many or too few would put values under the wrong names."""
    width = len(layout.names)
    wrong = lengths if sheet.separator == " " else lengths[lengths > width]
    if len(wrong):
        remedy = (
            "Where spaces separate cells, none may be empty or hold a space; save the table as CSV."
            if sheet.separator == " "
            else (
                "Name every column, and put quotes around cells that hold the separator, "
                "such as decimal commas."
            )
        )
        raise UserError(
            f"Row {wrong.index[0]} of {options.file} has {wrong.iloc[0]} cells under {width} names. {remedy}"
        )
    if len(lengths) and lengths.index[-1] == sheet.lines[-1] and not is_whole and len(lengths) == 1:
        sheet.log.warn("short_rows", f"The file breaks off in row {sheet.lines[-1]}, which is dropped.")
        sheet.drop(sheet.lines == sheet.lines[-1], "cut off")
    elif len(lengths):
        message = f"Fewer cells than names in {count(len(lengths), 'row')} (row {some(lengths.index)})."
        sheet.log.warn("short_rows", f"{message} Their last columns count as missing.")

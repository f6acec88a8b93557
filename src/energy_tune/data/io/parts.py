"""Several files as the parts of one table. Each is read in its own dialect, and then they are joined."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from energy_tune.core.errors import UserError
from energy_tune.core.words import count, quoted, some
from energy_tune.data.findings import Log
from energy_tune.data.io import limits
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.sheet import Sheet
from energy_tune.data.io.units import convert, spelt, unit_in
from energy_tune.data.names import match_column, plain, without_unit

type Part = tuple[Sheet, ReadOptions]


def same_column(wanted: str, names: list[str]) -> str | None:
    """As `match_column`, but the name may also have another unit of the same kind."""

    def stem(name: str) -> str:
        return "".join(word for word in plain(without_unit(name)).split() if not spelt(word))

    def is_alike(name: str) -> bool:
        units = unit_in(wanted), unit_in(name)
        return stem(name) == stem(wanted) and (
            convert(np.empty(0), *units) is not None if all(units) else bool(stem(name))
        )

    alike = list(filter(is_alike, names))
    return match_column(wanted, names) or (alike[0] if len(alike) == 1 else None)


def join_sheets(parts: list[Part], options: ReadOptions) -> Sheet:
    """Columns take the name that they have in the first file, and rows are numbered through all files."""
    limits.check_shape(
        options.file, sum(len(part.lines) for part, _ in parts), max(part.cells.shape[1] for part, _ in parts)
    )
    wanted = options.dataset.target or ""
    target = next(filter(None, (match_column(wanted, part.cells) for part, _ in parts)), None)
    names = list(next(part.cells for part, _ in parts if target is None or target in part.cells))
    lines, first = np.concatenate([part.lines for part, _ in parts]), 0
    labels: dict[str, np.ndarray] = {}
    for part, own in parts:
        _rename(part, names)
        names += [name for name in part.cells if name not in names]
        if target and target not in part.cells and options.path_key != "input":
            raise UserError(
                f"{own.file} has no column {quoted(target)}, only {some(map(quoted, part.cells), 10)}. "
                f"Give {options.path_key} the files of one meter, with the same name for its readings."
            )
        rows = slice(first, first + len(part.lines))
        for name, values in part.labels.items():
            known = match_column(name, labels) or name
            if known not in labels:
                labels[known] = np.full(len(lines), "", dtype=object)
            labels[known][rows] = values
        first = rows.stop
    cells = pd.concat([part.cells for part, _ in parts], ignore_index=True).fillna("")[names]
    starts = np.cumsum([0, *(len(part.lines) for part, _ in parts)])
    cells.index = np.concatenate(
        [part.cells.index + start for (part, _), start in zip(parts, starts, strict=False)]
    )
    for name in set(labels) & set(cells):  # one file names its meter in a title, and another in a column
        cells[name] = cells[name].where(cells[name] != "", labels.pop(name)[cells.index])
    sheet = replace(
        parts[0][0],
        cells=cells,
        lines=lines,
        labels=labels,
        row_units={},
        stamps=None,
        parts=parts,
        log=Log(),
    )
    sheet.log.note(
        "files", f"{count(len(parts), 'file')} make one table: {some((own.file for _, own in parts), 6)}."
    )
    return sheet


def _rename(part: Sheet, names: list[str]) -> None:
    free = [name for name in part.cells if name not in names]
    renamed = {own: name for name in names if name not in part.cells and (own := same_column(name, free))}
    for own, name in renamed.items():
        part.units[name] = part.unit_of(own)
        if own in part.row_units:
            part.row_units[name] = part.row_units.pop(own)
        if re.search(r"utc|gmt|start|end", f"{own} {name}", re.IGNORECASE) and plain(own) != plain(name):
            renamed[own] = own  # these words change what a time means
    part.cells = part.cells.rename(columns=renamed)


def read_each[Result](
    parts: list[Part],
    read: Callable[[Sheet, ReadOptions], Result],
    shown: Callable[[Result], dict[str, str | None]],
) -> list[Result]:
    """A file that is too short to show its dialect is read as the others are, if they all agree."""
    if len(parts) == 1:
        return [read(*parts[0])]
    results: dict[int, Result] = {}
    for position, part in enumerate(parts):
        with suppress(UserError):
            results[position] = read(*part)
    for position, (sheet, options) in enumerate(parts):
        if position not in results:
            alike = [shown(results[k]) for k in results if parts[k][0].separator == sheet.separator]
            seen = {(key, value) for facts in alike for key, value in facts.items() if value}
            dialect = options.dialect.model_copy(update=dict(seen) if len(dict(seen)) == len(seen) else {})
            try:
                results[position] = read(sheet, replace(options, dialect=dialect))
            except UserError as error:
                raise UserError(
                    str(error) if options.file in str(error) else f"{options.file}: {error}"
                ) from None
    return [results[position] for position in range(len(parts))]


def gather_logs(sheet: Sheet) -> None:
    """What several files have in common is said once."""
    said: dict[str, list[str]] = {}
    for part, options in sheet.parts:
        for finding in part.log.findings:
            said.setdefault(finding.message, []).append(options.file)
        for reason, rows in part.log.dropped.items():
            sheet.log.drop(reason, rows)
    for finding in dict.fromkeys(finding for part, _ in sheet.parts for finding in part.log.findings):
        sheet.log.findings.append(
            replace(finding, message=f"{some(said[finding.message])}: {finding.message}")
        )

"""The folder of a comparison or a benchmark."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from energy_tune.analysis.compare.result import Comparison, Findings, Result, StudyFindings
from energy_tune.core import files
from energy_tune.core.paper_table import PaperTable
from energy_tune.core.tables import write_csv, write_table
from energy_tune.store.migrations import v2_comparison
from energy_tune.store.records import (
    COMPARISON,
    checksums,
    damaged,
    read_table,
    read_verified_record,
    write_record,
)

# What `write_result` replaces, besides the record.
RESULT_FILES = ("summary.csv", "runs.csv", "table.tex", "table.md", "*.csv", "*.md", "*.tex")
TEXT = (
    *("job", "job_a", "job_b", "dataset", "block", "method", "function", "parameter", "unit", "folder"),
    *("method_title", "dataset_title"),
)
# The tables that are also written as Markdown and LaTeX, with the number of columns that name a row.
FOR_READERS = {"friedman": 1, "ranks": 2, "nemenyi": 3, "wilcoxon": 3, "scoring": 1}
FOR_READERS |= {"centre_bias": 1, "main_effects": 1}


def write_result(result: Result[Any], paper_table: PaperTable, path: Path) -> None:
    """`path` is that of the record."""
    folder = path.parent
    for name, table in result.tables.items():
        if name == "summary":
            write_table(table, folder / name, result.overview)
        elif name in FOR_READERS:
            write_table(table, folder / name, labels=FOR_READERS[name])
        else:
            write_csv(table, folder / f"{name}.csv")
    files.write_text(folder / "table.tex", paper_table.latex())
    files.write_text(folder / "table.md", paper_table.markdown())
    known = checksums(folder, [folder / f"{name}.csv" for name in result.tables])
    write_record(path, result.findings.model_dump(mode="json") | {"checksums": known})


def read_result[Found: Findings](path: Path, schema: type[Found]) -> tuple[Found, Mapping[str, pd.DataFrame]]:
    folder, record = path.parent, read_verified_record(path)
    try:
        if "checksums" in record:
            tables = _read_tables(folder, dict.fromkeys(record["checksums"], ()))
        else:
            tables = _read_tables(folder, v2_comparison.files_of(path))
            record, tables = v2_comparison.upgraded(record, tables)
        return schema(**record), tables
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path, error) from None


def load_comparison(folder: Path) -> Comparison:
    return Comparison(*read_result(folder / COMPARISON, StudyFindings))


def _read_tables(folder: Path, numbers: Mapping[str, Collection[str]]) -> dict[str, pd.DataFrame]:
    """`numbers` has the columns that each file must hold."""
    tables = {name.removesuffix(".csv"): read_table(folder / name, numbers[name], TEXT) for name in numbers}
    overview = read_table(folder / "overview.csv", text=tables["overview"].columns.tolist())
    return tables | {"overview": overview.fillna("")}

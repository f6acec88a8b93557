"""A saving as files."""

from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.summary import SAVINGS_COLUMNS, Summary
from energy_tune.core.tables import write_csv
from energy_tune.store.records import (
    SAVINGS,
    checksums,
    damaged,
    read_table,
    read_verified_record,
    write_record,
)

# Those that every report has.
TABLES = ("savings", "events", "cases", "days", "left_out", "baseline_days")
AUDIT_TABLES = ("baseline_rows", "reporting_rows", "removed_rows")  # the page is drawn without them
# What `save_savings` replaces.
SAVINGS_FILES = (SAVINGS, *(f"{name}.csv" for name in (*TABLES, *AUDIT_TABLES)), "*.csv")
DAY_COLUMNS = ["days", "baseline", "actual", "temperature"]


def save_savings(savings: Savings, folder: Path) -> None:
    frames = [savings.table, savings.events, savings.cases, savings.days, savings.left_out, savings.before]
    for name, frame in zip(TABLES, frames, strict=True):
        write_csv(frame, folder / f"{name}.csv")
    for name in ("typical_year", *AUDIT_TABLES):
        if (frame := getattr(savings, name)) is not None:
            write_csv(frame, folder / f"{name}.csv")
    written = checksums(folder, folder.glob("*.csv"))
    write_record(folder / SAVINGS, savings.summary.model_dump(mode="json") | {"checksums": written})


def load_savings(folder: Path) -> Savings:
    def table(name: str) -> pd.DataFrame:
        return read_table(folder / f"{name}.csv", SAVINGS_COLUMNS[1:-1], text=["period"])

    def days(name: str, *more: str) -> pd.DataFrame:
        path = folder / f"{name}.csv"
        frame = read_table(path, () if name == "left_out" else DAY_COLUMNS)  # only that one may be empty
        try:
            frame = frame.astype(dict.fromkeys([*DAY_COLUMNS, *more], float))
            return frame.assign(start=pd.to_datetime(frame["start"], format="ISO8601"))
        except (KeyError, ValueError) as error:
            raise damaged(path, error) from None

    try:
        summary = Summary.model_validate(read_verified_record(folder / SAVINGS))
    except ValidationError as error:
        raise damaged(folder / SAVINGS, error) from None
    return Savings(
        summary,
        table("savings"),
        days("days", "cumulative", "lower", "upper"),
        days("left_out"),
        days("baseline_days"),
        table("typical_year") if summary.typical_year else None,
    )

"""The folder of one study."""

import json
import shutil
from collections import ChainMap, deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from energy_tune.core import files
from energy_tune.core.errors import UserError
from energy_tune.core.metrics import METRICS
from energy_tune.core.tables import write_csv, write_table
from energy_tune.store.migrations import v2_results
from energy_tune.store.model import load_model, save_model
from energy_tune.store.records import (
    MANIFEST,
    checksums,
    damaged,
    read_record,
    read_table,
    read_verified_record,
    verify_files,
    write_record,
)
from energy_tune.store.writer import Checksums, OutputDirectory
from energy_tune.study.result import Manifest, RunRecord, StudyResult, run_name
from energy_tune.study.tables import RunLog, interval_table

RUN_RECORD = "run.json"
# What `save_study` replaces. Those without a wildcard are checked for a user's file before a study starts.
STUDY_FILES = (
    *(
        MANIFEST,
        "summary.csv",
        "summary.md",
        "summary.tex",
        "metrics.csv",
        "best_params.csv",
        "baselines.csv",
    ),
    *("*.csv", "model/model.json", "model/**"),
)
# The tables that every study has, with the columns of numbers that each must hold.
NUMBERS = {
    "metrics": ("run", *METRICS),
    "baselines": ("run", *METRICS),
    "best_params": ("run", "cv_score", "evaluations", "seconds"),
    "baseline_predictions": ("row", "actual"),
    "convergence": ("evaluations", "best_score"),
    "predictions": ("row", "actual", "predicted"),
    "correlations": (),
}


class StoredTables(Mapping[str, pd.DataFrame]):
    """A study's CSV files, each read when it is asked for. `checksums` lists them."""

    def __init__(self, folder: Path, checksums: Checksums) -> None:
        self.folder, self.checksums = folder, checksums

    def __getitem__(self, name: str) -> pd.DataFrame:
        file = f"{name}.csv"
        if name not in self and name.rpartition("/")[2] not in NUMBERS:
            raise KeyError(name)
        if (checksum := self.checksums.get(file)) is not None:
            verify_files(self.folder, {file: checksum})
        return read_table(self.folder / file, NUMBERS.get(name.rpartition("/")[2], ()), text=["feature"])

    def __contains__(self, name: object) -> bool:
        return f"{name}.csv" in self.checksums

    def __iter__(self) -> Iterator[str]:
        return (file.removesuffix(".csv") for file in self.checksums if file.endswith(".csv"))

    def __len__(self) -> int:
        return len(list(iter(self)))


class StoredRuns(RunLog):
    """Each run is published as soon as it is finished, so that an interrupted study can be resumed."""

    def __init__(self, output: OutputDirectory) -> None:
        self.checksums: dict[str, int] = {}  # of the runs' tables, by their paths in the study's directory
        self.output, self.tables, self.records = output, StoredTables(output.path, self.checksums), {}
        self._written: deque[tuple[pd.DataFrame, Path]] = deque(maxlen=10)
        for name in output.read_checksums():
            if name.endswith(f"/{RUN_RECORD}") and (record := _if_whole(output.path / name)):
                self.records[record["run"]] = RunRecord(**record)
                self._add_checksums(record["run"], record["checksums"])

    def keep(self, record: RunRecord, tables: dict[str, pd.DataFrame]) -> None:
        with self.output.publish() as staging:
            (folder := staging.path / run_name(record.run)).mkdir(parents=True)
            for name, table in tables.items():
                # Runs that share a winner share its predictions, and copying is far quicker than formatting.
                if twin := next((path for earlier, path in self._written if earlier.equals(table)), None):
                    shutil.copyfile(twin, folder / f"{name}.csv")
                else:
                    write_csv(table, folder / f"{name}.csv")
            written = checksums(folder, folder.iterdir())
            write_record(folder / RUN_RECORD, record.model_dump() | {"checksums": written})
        self._add_checksums(record.run, written)
        self._written.append(
            (tables["predictions"], self.output.path / run_name(record.run) / "predictions.csv")
        )

    def _add_checksums(self, run: int, by_name: Mapping[str, int]) -> None:
        self.checksums |= {f"{run_name(run)}/{name}": checksum for name, checksum in by_name.items()}


def save_study(result: StudyResult, folder: Path, published: Mapping[str, int] | None = None) -> None:
    """Write a study's files into `folder`, less the tables whose checksums are in `published`."""
    published = dict(sorted((published or {}).items()))
    for path, text in result.config_files.items():
        files.write_text(folder / path, text)
    save_model(result.model(), folder / "model")
    for name in result.tables:
        if f"{name}.csv" not in published:
            write_csv(result.tables[name], folder / f"{name}.csv")
    write_table(result.tables["summary"], folder / "summary")
    written = checksums(folder, [*folder.rglob("*.csv"), *(folder / "model").rglob("*")]) | published
    # By way of text, to turn NaN into null: other programs refuse NaN in JSON.
    record = json.loads(result.manifest.model_dump_json())
    write_record(folder / MANIFEST, record | {"checksums": written})


def is_finished(folder: Path) -> bool:
    """Whether the folder holds a whole study, as it was written."""
    return _if_whole(folder / MANIFEST) is not None


def _if_whole(path: Path) -> dict[str, Any] | None:
    with suppress(UserError):
        record = read_verified_record(path)
        return record if "checksums" in record else None
    return None


def load_study(folder: Path, trust: Collection[str] = ()) -> StudyResult:
    if not (folder / MANIFEST).is_file():
        raise UserError(
            f"{folder} holds no finished experiment. If one was interrupted there, repeat its command "
            "with that output_dir to finish it."
        )
    record = read_record(folder / MANIFEST)
    try:
        manifest = Manifest(**record)
        if record["format_version"] == 1:
            tables = _open_format_1_tables(folder, manifest)
        else:
            tables = StoredTables(folder, record["checksums"])
    except (OSError, ValueError, KeyError, BadZipFile) as error:
        raise damaged(folder, error) from None
    return StudyResult(manifest, tables, cache(partial(load_model, folder, trust)), folder)


def _open_format_1_tables(folder: Path, manifest: Manifest) -> Mapping[str, pd.DataFrame]:
    stored = StoredTables(folder, v2_results.list_tables(folder))
    rows = stored[f"{run_name(manifest.saved_run)}/predictions"]
    added = {"prediction_intervals": v2_results.build_prediction_intervals(folder, rows)}
    if "intervals" not in stored:  # it was written with the page, so there may be no stored values to keep
        baselines = stored["baseline_predictions"].drop(
            columns=["row", "timestamp", "actual"], errors="ignore"
        )
        actual, predicted = rows.query("split == 'test'")[["actual", "predicted"]].to_numpy().T
        added["intervals"] = interval_table(
            actual, predicted, dict(baselines), manifest.data.step_seconds, manifest.config["seed"]
        )
    return ChainMap(added, stored)  # type: ignore[arg-type]

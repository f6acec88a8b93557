"""What a study gives: typed records, tables, and the tuned model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict

from energy_tune.data.findings import Finding
from energy_tune.study.model import TunedModel

type Scores = dict[str, float]  # by metric
GAIN = "rmse_gain_over_"  # with a baseline's name, a quantity of the intervals table


class Record(BaseModel):
    """Plain data that is stored as JSON. A field added later needs a default or a migration."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class RunRecord(Record):
    """All that the study's tables need of one run."""

    run: int
    seed: int
    cv_score: float
    cv_score_polished: float | None
    evaluations: int
    seconds: float
    parameters: dict[str, Any]
    point: list[float] | None  # None for the untuned model
    loss: float
    share_scored: float  # of the training rows; a network is validated on a fifth
    scores: dict[str, dict[str, Scores]]  # by table and split
    baselines: dict[str, Scores]
    undefined_metrics: dict[str, str]
    failed_candidates: int
    failures: dict[str, int]  # by cause
    on_edge: dict[str, str]
    resolution: float
    evaluation: str
    audit: list[dict[str, Any]]
    surface: list[dict[str, Any]]
    space: dict[str, dict[str, Any]]
    notes: dict[str, Any]


class DataSummary(Record):
    name: str
    target: str
    unit: str
    checksum: str
    step_seconds: int | None
    timezone: str | None
    period: list[str] | None
    rows_read: int
    rows_used: int
    rows_dropped: dict[str, int]
    columns: dict[str, str]
    findings: list[Finding]


class SplitSummary(Record):
    kind: str
    train_rows: int
    test_rows: int
    # Equal keys mean that two studies' test scores, or cross-validated scores, can be paired by run.
    key: str
    folds_key: str
    key_aliases: dict[str, str] = {}


class Manifest(Record):
    """What was run, on what, and what to be wary of."""

    saved_run: int
    label: str
    versions: dict[str, str]
    config: dict[str, Any]
    data: DataSummary
    split: SplitSummary
    fitness: str
    resolution: float
    deterministic: bool
    evaluation: str
    audit: dict[str, Any] | None
    space: dict[str, dict[str, Any]]
    notes: dict[str, Any]
    undefined_metrics: dict[str, str]
    failed_candidates: int
    warnings: list[str]
    refitted: bool = False  # whether the saved model was fitted on all rows once the scores were taken

    @property
    def split_per_run(self) -> bool:
        return self.config["split"]["per_run"] or self.config["split"]["kind"] == "kfold"


@dataclass(frozen=True)
class StudyResult:
    manifest: Manifest
    tables: Mapping[str, pd.DataFrame]  # by the name of each file, less ".csv"
    model: Callable[[], TunedModel]  # a stored one is opened only on request
    folder: Path | None = None
    config_files: Mapping[str, str] = field(default_factory=dict)  # until they are written, by path

    @property
    def metrics(self) -> pd.DataFrame:
        return self.tables["metrics"]

    @property
    def best_params(self) -> pd.DataFrame:
        return self.tables["best_params"]

    @property
    def baselines(self) -> pd.DataFrame:
        return self.tables["baselines"]

    def convergence(self, run: int) -> pd.DataFrame:
        return self.tables[f"{run_name(run)}/convergence"]

    def predictions(self, run: int) -> pd.DataFrame:
        return self.tables[f"{run_name(run)}/predictions"]


def run_name(run: int) -> str:
    return f"runs/{run:02d}"

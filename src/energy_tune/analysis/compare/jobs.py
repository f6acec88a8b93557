"""A finished study as one job of a comparison: what it shares with others, and how its runs did."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from energy_tune.analysis.compare.pair_tests import HeldOutError
from energy_tune.analysis.compare.statistics import distinct
from energy_tune.config.schema import Machine
from energy_tune.core.arrays import Array, Indices
from energy_tune.core.curves import Curve
from energy_tune.core.intervals import block_length
from energy_tune.core.metrics import METRICS
from energy_tune.optimizers.settings import Budget
from energy_tune.study.result import Manifest, StudyResult

RANDOM_SEARCH = "energy_tune.optimizers.random.random_search"
# Keys that change how a model's hyperparameters are searched for, and not what is being searched.
SEARCH_KEYS = {"optimizer", "runs", "seed", "evaluation", "resolution", "refit", *Budget.model_fields}
MAX_BLOCKS = 500  # of test rows; more would add nothing to an estimate of variance
TINY = 1e-100  # keeps the logarithm of a perfect fit finite


@dataclass(frozen=True)
class Predictions:
    """What a comparison keeps of a job's predictions. Each array has a row or a value for each run."""

    block_errors: list[Array]  # the sum of squared errors in each block of test rows
    block_rows: list[Array]
    covariances: Array  # of the actual and the predicted values
    train_rows: Array


@dataclass(eq=False)
class ComparedJob:
    study: StudyResult
    method: str = ""  # what sets it apart from the others on its data
    dataset: str = ""  # its data set and split
    name: str = ""  # unique among all
    method_title: str = ""  # for a paper
    dataset_title: str = ""

    @property
    def manifest(self) -> Manifest:
        return self.study.manifest

    @cached_property
    def config(self) -> dict[str, str]:
        """Each value that can change a result, as text under its dotted key."""
        config, machine = self.manifest.config, set(Machine.model_fields)
        values = dict(_flattened({key: config[key] for key in config if key not in machine}))
        return values | {"split": self.manifest.split.kind}  # under split=auto it can differ by model

    @cached_property
    def objective(self) -> Hashable:
        """Equal for jobs whose optimizers searched the same model, over the same ranges and folds."""
        return self.validation, frozenset(
            (key, value)
            for key, value in self.config.items()
            if key.partition(".")[0] not in SEARCH_KEYS and key != "dataset.path"
        )

    @property
    def validation(self) -> Hashable:
        """Equal for jobs whose cross-validated scores measure the same thing on the same rows."""
        manifest = self.manifest
        return manifest.split.folds_key, manifest.fitness, manifest.notes.get("search_rows")

    @property
    def is_random_search(self) -> bool:
        return self.manifest.config["optimizer"]["_target_"] == RANDOM_SEARCH

    @cached_property
    def runs(self) -> dict[str, Array]:
        """For each run: its cost, its cross-validated score, and every metric on both sets of rows."""
        best, metrics = self.best_params, self.study.metrics
        scores = {name: best[name] for name in ("run", "cv_score", "evaluations")}
        split, values = metrics["split"].to_numpy(), metrics[list(METRICS)].to_numpy(float)
        for rows in ("train", "test"):
            names = [f"{rows}_{name}" for name in METRICS]
            scores |= dict(zip(names, values[split == rows].T, strict=True))
        if "cv_score_polished" in best:
            polished = best["cv_score_polished"].astype(float)
            scores["cv_score_polished"] = np.where(np.isnan(polished), best["cv_score"], polished)
            before = self.study.tables["metrics_unpolished"].query("split == 'test'").set_index("run")
            scores["test_rmse_unpolished"] = before["rmse"].reindex(best["run"]).to_numpy()
        return {name: column[: len(best["run"])] for name, column in scores.items()}

    @cached_property
    def best_params(self) -> dict[str, Array]:
        """A job without randomness has one run, however many were asked for."""
        runs = slice(1 if self.manifest.deterministic else None)
        return {str(name): column.to_numpy()[runs] for name, column in self.study.best_params.items()}

    @cached_property
    def distinct_runs(self) -> Indices:
        """Identical results are one observation, whatever made them so."""
        return distinct(*(self.runs[name] for name in ("cv_score", "train_rmse", "test_rmse")))

    @property
    def curves(self) -> list[Curve]:
        """The best cross-validated score along each run."""
        return self._logs[0]

    @property
    def curves_are_estimates(self) -> bool:
        return self._logs[1]

    @cached_property
    def predictions(self) -> Predictions:
        """Of the runs with different results."""
        errors, sizes, covariances, train_rows = [], [], [], []
        for run in self.distinct_runs:
            actual, predicted, train = self.test_rows(run)
            blocks = self._blocks(len(actual))
            errors.append(np.bincount(blocks, np.square(actual - predicted)))
            sizes.append(np.bincount(blocks))
            covariances.append(np.cov(actual, predicted, ddof=0))
            train_rows.append(train)
        return Predictions(errors, sizes, np.array(covariances), np.array(train_rows))

    def test_rows(self, run: int) -> tuple[Array, Array, int]:
        """A run's actual and predicted values on its test rows, and its number of training rows."""
        rows = self.study.predictions(run)
        test = rows["split"].to_numpy() == "test"
        actual, predicted = (rows[name].to_numpy(float)[test] for name in ("actual", "predicted"))
        return actual, predicted, int((~test).sum())

    def held_out_error(self) -> HeldOutError:
        """For a job whose runs all have the same test rows."""
        errors, rows = np.array(self.predictions.block_errors), self.predictions.block_rows[0]
        left = (errors.sum(1, keepdims=True) - errors).clip(0) / (rows.sum() - rows)
        rmse = self.runs["test_rmse"] + TINY
        if len(rmse) > 1:
            variance = float((rmse / rmse.mean()).var(ddof=1)) / len(errors)
        else:
            variance = 0 if self.manifest.deterministic else np.nan
        return HeldOutError(rmse.mean(), np.log(np.sqrt(left).mean(0) + TINY), variance, len(errors))

    def _blocks(self, rows: int) -> Indices:
        """The block of each test row. Errors persist in time, so neighbours there stay together."""
        length = block_length(rows, self.manifest.data.step_seconds)
        if length == 1:
            return np.arange(rows) % MAX_BLOCKS
        return np.arange(rows) * min(rows // length, MAX_BLOCKS) // rows

    @cached_property
    def _logs(self) -> tuple[list[Curve], bool]:
        logs = [self.study.convergence(run) for run in self.best_params["run"]]
        curves = [(log["evaluations"].to_numpy(), log["best_score"].to_numpy(float)) for log in logs]
        return curves, any(log["estimated"].to_numpy().any() for log in logs)


def grouped[Item](items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

"""The jobs on one data set and split, side by side: what may be tested among them, and how they did."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.analysis.compare.jobs import ComparedJob, grouped
from energy_tune.analysis.compare.pair_tests import OverRows, OverRuns, OverSplits, PairTest
from energy_tune.analysis.compare.significance import Significance
from energy_tune.analysis.compare.statistics import rank_scores
from energy_tune.core.arrays import Array
from energy_tune.core.curves import evaluations_to, quartiles
from energy_tune.core.metrics import METRICS
from energy_tune.search.resolution import resolution_of

SCORED = {"train_r2": -1, "train_rmse": 1, "test_r2": -1, "test_rmse": 1}  # times this, lower is better
type Row = dict[str, Any]


class DatasetComparison:
    def __init__(self, jobs: list[ComparedJob], share: float) -> None:
        """`share` is this data set's part of the verdict's chance of a false difference."""
        self.jobs, self.name, self.share = jobs, jobs[0].dataset, share
        self.split_per_run = jobs[0].manifest.split_per_run
        by_objective = grouped(jobs, lambda job: job.objective)
        self.only_searches_differ = len(by_objective) == 1 < len(jobs)
        self.runs = {job: dict(job.runs) for job in jobs}
        for alike in by_objective:
            self._count_evaluations_to_best(alike)
        for runs in self.runs.values():
            # A search is judged on what it found itself, and a model on its finished form.
            if "cv_score_polished" in runs and not self.only_searches_differ:
                runs["cv_score"] = runs.pop("cv_score_polished")

    @cached_property
    def losses(self) -> dict[str, dict[str, Array]]:
        """For each quantity that can be tested, each method's runs. Lower is better.

        Two models' cross-validated scores differ by the luck of the rows, which runs cannot show.
        """
        if len(self.jobs) < 2:
            return {}
        if not self.only_searches_differ:
            return {"test_rmse": self._column("test_rmse")}
        never = 1.0 + max(values.max() for values in self._column("evaluations").values())
        counts = {job: np.fmin(values, never) for job, values in self._column("evaluations_to_best").items()}
        cv_losses = {job.method: self._cv_losses(job) for job in self.jobs}
        return {"cv_score": cv_losses, "test_rmse": self._column("test_rmse"), "evaluations_to_best": counts}

    @cached_property
    def tolerances(self) -> dict[str, float]:
        """The differences that are ties."""
        best = min(self.jobs, key=lambda job: job.runs["test_rmse"].mean())
        actual, predicted, _ = best.test_rows(best.manifest.saved_run)
        return {
            "cv_score": max(job.manifest.resolution for job in self.jobs),
            "test_rmse": resolution_of(
                METRICS["rmse"], actual, predicted, best.manifest.config["resolution"]
            ),
            "evaluations_to_best": 0.5,
        }

    @cached_property
    def tests(self) -> dict[str, Significance]:
        labels = {
            "cv_score": f"Cross-validated {METRICS[self.jobs[0].manifest.fitness].label}",
            "test_rmse": "Test RMSE",
            "evaluations_to_best": "Evaluations to come near the best",
        }
        controls = [job.method for job in self.jobs if job.is_random_search and self.only_searches_differ]
        return {
            name: Significance(
                name, labels[name], self._test(name), self.share / len(self.losses), controls, self.name
            )
            for name in self.losses
        }

    @cached_property
    def best_first(self) -> list[ComparedJob]:
        """By the cross-validated score where all jobs have the same kind: test rows should choose nothing."""
        if len({job.validation for job in self.jobs}) == 1:
            return sorted(self.jobs, key=lambda job: self._cv_losses(job).mean())
        return sorted(self.jobs, key=lambda job: job.runs["test_rmse"].mean())

    @property
    def test_to_train(self) -> float:
        predictions = self.jobs[0].predictions
        return sum(rows.sum() for rows in predictions.block_rows) / predictions.train_rows.sum()

    def summary(self) -> Iterator[Row]:
        test = self.tests.get("test_rmse")
        worse = set(test.beaten_by(test.order[0]) if test else ())
        for job, runs in self.runs.items():
            row: Row = {"job": job.name, "method": job.method, "dataset": self.name}
            row |= {"unit": job.manifest.data.unit, "folder": str(job.study.folder or "")}
            row |= {"runs": len(runs["run"]), "distinct_runs": len(job.distinct_runs)}
            row["evaluations"] = runs["evaluations"].mean()
            for name in (name for name in runs if name.startswith(("cv_", "train_", "test_"))):
                row[f"{name}_mean"], row[f"{name}_std"] = _mean_and_deviation(runs[name])
            needed = runs["evaluations_to_best"]
            yield row | {
                "reached_best": np.isfinite(needed).mean(),
                "evaluations_to_best": np.median(needed),
                "curves_estimated": job.curves_are_estimates,
                "worse_than_best": job.method in worse,
                "method_title": job.method_title,
                "dataset_title": job.dataset_title,
            }

    def each_run(self) -> Iterator[Row]:
        for job, runs in self.runs.items():
            for values in zip(*runs.values(), strict=True):
                yield {"job": job.name, "dataset": self.name} | dict(zip(runs, values, strict=True))

    def scoring(self) -> Iterator[Row]:
        """A job that is alone on its data set has no place to score."""
        if len(self.jobs) < 2:
            return
        means = np.array([[runs[name].mean() for name in SCORED] for runs in self.runs.values()])
        points, places = rank_scores(np.nan_to_num(means * list(SCORED.values())))
        columns = [*SCORED, *(f"{name}_score" for name in SCORED), "total_score", "rank"]
        for job, own, scores, place in zip(self.jobs, means, points, places, strict=True):
            values = [*own, *scores, scores.sum(), place]
            yield {"job": job.name, "dataset": self.name} | dict(zip(columns, values, strict=True))

    def convergence(self) -> dict[tuple[str, str, bool], pd.DataFrame]:
        return {(job.name, self.name, job.curves_are_estimates): quartiles(job.curves) for job in self.jobs}

    def parameters(self) -> Iterator[Row]:
        for job in self.jobs:
            for name in filter(job.best_params.__contains__, job.manifest.space):
                for run, value in enumerate(job.best_params[name].tolist()):
                    if not pd.isna(value):
                        yield {"job": job.name, "run": run, "parameter": name, "value": value}

    def taylor(self) -> Iterator[Row]:
        """Taylor's statistics of the test rows (J. Geophys. Res. 106:7183, 2001), in actual deviations."""
        for job in self.jobs if len(self.jobs) > 1 else ():
            (actual, shared), (_, predicted) = job.predictions.covariances.mean(0)
            if actual > 0:
                yield {
                    "job": job.name,
                    "dataset": self.name,
                    "std_ratio": np.sqrt(predicted / actual),
                    "correlation": shared / np.sqrt(actual * predicted) if predicted > 0 else 0.0,
                    "centred_rmse": np.sqrt(max(actual + predicted - 2 * shared, 0) / actual),
                }

    def _test(self, quantity: str) -> PairTest:
        losses, tolerance = self.losses[quantity], self.tolerances[quantity]
        if self.split_per_run:
            return OverSplits(losses, tolerance, self.test_to_train)
        if quantity != "test_rmse":
            deterministic = {job.method for job in self.jobs if job.manifest.deterministic}
            return OverRuns(losses, tolerance, deterministic, self.losses["cv_score"])
        errors, split = {job.method: job.held_out_error() for job in self.jobs}, self.jobs[0].manifest.split
        return OverRows(errors, tolerance, split.test_rows, split.train_rows)

    def _column(self, name: str) -> dict[str, Array]:
        return {job.method: runs[name].astype(float) for job, runs in self.runs.items()}

    def _cv_losses(self, job: ComparedJob) -> Array:
        return METRICS[job.manifest.fitness].to_loss(self.runs[job]["cv_score"])

    def _count_evaluations_to_best(self, jobs: list[ComparedJob]) -> None:
        """How soon each run came within the resolution of the best that any run found on the same rows."""
        to_loss = METRICS[jobs[0].manifest.fitness].to_loss
        finals = np.full((len(jobs), max(len(job.curves) for job in jobs)), np.inf)
        for row, job in zip(finals, jobs, strict=True):
            row[: len(job.curves)] = [np.fmin.reduce(to_loss(s), initial=np.inf) for _, s in job.curves]
        best = finals.min(0) if self.split_per_run else np.full(finals.shape[1], finals.min())
        targets = best + max(job.manifest.resolution for job in jobs)
        for job in jobs:
            reached = zip(job.curves, targets, strict=False)
            counts = [evaluations_to(spent, to_loss(scores), target) for (spent, scores), target in reached]
            self.runs[job]["evaluations_to_best"] = np.array(counts)


def _mean_and_deviation(values: Array) -> tuple[float, float]:
    """Of the runs in which a metric is defined."""
    values = values[~np.isnan(values)]
    return values.mean() if len(values) else np.nan, values.std(ddof=1) if len(values) > 1 else np.nan

"""What was run, on what, and what to be wary of."""

import platform
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np

from energy_tune import __version__
from energy_tune.config.schema import Experiment
from energy_tune.core.failures import by_cause
from energy_tune.core.hashing import EARLIER_PROTOCOL, PROTOCOL, compute_hash
from energy_tune.core.words import count
from energy_tune.data.prepare import Prepared
from energy_tune.data.table import Table
from energy_tune.search.runs import TOO_ROUGH
from energy_tune.study.result import DataSummary, Manifest, RunRecord, SplitSummary

MAX_CAUSES = 5
PACKAGES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "joblib", "hydra-core", "jax", "optuna")


def make_manifest(
    experiment: Experiment,
    label: str,
    records: list[RunRecord],
    saved: RunRecord,
    table: Table,
    first: Prepared,
    data: Prepared,
    refitted: bool,
) -> Manifest:
    """`first` is the first run's data, and `data` the saved run's."""
    config = experiment.config
    later_splits = (config.seed, config.split.test_size) if config.split.per_run else None
    if config.split.kind == "kfold":
        later_splits = (config.seed, config.total_runs)
    split = table.target_name, first.train.row, first.test.row, first.train.y, first.test.y, later_splits
    price = [config.features.price] if config.features.select else []  # which cv_score then includes

    def compute_keys(protocol: int) -> tuple[str, str]:
        key = compute_hash(split, protocol)
        return key, compute_hash((key, first.cv.folds, saved.share_scored, *price), protocol)

    key, folds_key = keys = compute_keys(PROTOCOL)
    audited = records if experiment.runs_apart else [saved]
    return Manifest(
        saved_run=saved.run,
        label=label,
        versions={"energy-tune": __version__, "python": platform.python_version()}
        | {package: version(package) for package in PACKAGES},
        config=experiment.resolved(),
        data=DataSummary(**table.describe(), findings=[*table.findings, *data.findings]),
        split=SplitSummary(
            kind=data.split_kind,
            train_rows=len(data.train),
            test_rows=len(data.test),
            key=key,
            folds_key=folds_key,
            key_aliases=dict(zip(compute_keys(EARLIER_PROTOCOL), keys, strict=True)),
        ),
        fitness=config.fitness,
        resolution=saved.resolution,
        deterministic=not experiment.runs_apart
        and (experiment.optimizer.deterministic or saved.evaluations == 0),
        evaluation=saved.evaluation,
        audit=_audit([record.audit for record in audited if record.audit]),
        space=saved.space,
        notes=saved.notes,
        undefined_metrics={name: why for r in records for name, why in r.undefined_metrics.items()},
        failed_candidates=sum(record.failed_candidates for record in records),
        warnings=list(_warnings(experiment, records, saved)),
        refitted=refitted,
    )


def _audit(by_surface: list[list[dict[str, Any]]]) -> dict[str, Any] | None:
    if not by_surface:
        return None
    attempts = [attempts[-1] for attempts in by_surface]
    accepted = [attempt for attempt in attempts if "reason" not in attempt]  # for not using the surface
    return {
        "passed": all(attempt["passed"] for attempt in attempts),
        "points_fitted": sum(attempt["points_fitted"] for attempt in accepted),
        "worst_winner_error": max((np.abs(a["winner_errors"]).max() for a in accepted), default=None),
        "attempts": attempts,
    }


def _warnings(experiment: Experiment, records: list[RunRecord], saved: RunRecord) -> Iterator[str]:
    for name, end in saved.on_edge.items():
        yield (
            f"The best {name} is at the {end} end of its range ({saved.space[name][end]:g}). "
            f"A better value may lie beyond: widen model.space.{name}.{end}."
        )
    for cause, failed in list(by_cause(record.failures for record in records).items())[:MAX_CAUSES]:
        yield f"{count(failed, 'candidate')} could not be fitted, and scored worst: {cause.rstrip('.')}."
    notes = saved.notes
    if rows := notes.get("search_rows"):
        final = (
            f"a sample of {notes['fit_rows']:,} (model.fit_rows)" if "fit_rows" in notes else "all of them"
        )
        yield (
            f"Candidates were scored by models fitted on {rows:,} training rows (model.search_rows). "
            f"The final model was fitted on {final}, and its train and test scores are real."
        )
    if rows := notes.get("inducing_rows"):
        yield f"The Gaussian process is an approximation through {rows:,} of the rows. Its scores are real."
    if experiment.config.evaluation == "surface" and saved.evaluation == "exact":
        why = (
            f"could not be used ({saved.audit[-1]['reason']})" if saved.audit else "does not suit this search"
        )
        yield f"The score surface {why}, so every candidate was fitted."
    if saved.evaluation == "surface" and saved.resolution > TOO_ROUGH * saved.audit[-1]["wanted_resolution"]:
        yield (
            f"The cross-validated score is too rough for the resolution asked for, so differences below "
            f"{saved.resolution:.2g} count as ties. evaluation=exact is finer, but far slower."
        )

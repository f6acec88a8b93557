"""The protocol of a study: split, prepare, seeded runs, score, refit."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from energy_tune.config.schema import Experiment
from energy_tune.core.progress import Progress
from energy_tune.core.workers import ALONE, Workers
from energy_tune.data.prepare import Prepared
from energy_tune.search.runs import search_runs
from energy_tune.study.cache import StudyCache
from energy_tune.study.context import SplitContext
from energy_tune.study.manifest import make_manifest
from energy_tune.study.meanwhile import begin_early
from energy_tune.study.refit import attach_provenance, refitted, scored_model
from energy_tune.study.result import RunRecord, StudyResult
from energy_tune.study.run import RunResult, score_run
from energy_tune.study.tables import RunLog, saved_run_tables, tables_over_runs


def run_study(
    experiment: Experiment,
    cache: StudyCache,
    log: RunLog,
    progress: Progress,
    label: str = "",
    meanwhile: Sequence[Callable[[], object]] = (),
) -> StudyResult:
    """Make the seeded runs that `log` lacks, and keep the model of the best in cross-validation.

    `meanwhile` is work that may be begun beside the search; see `begin_early`.
    """
    config, table = experiment.config, cache.table(experiment)

    # Each run searches on the training rows, fits its winner on them, and scores that on the test rows.
    missing = [run for run in range(config.total_runs) if run not in log.records]
    best: RunResult | None = None
    for result in _runs(experiment, missing, cache, progress, meanwhile):
        log.add(result, table)
        best = min(best or result, result, key=lambda each: _rank(each.record))

    records = [log.records[run] for run in range(config.total_runs)]
    saved = min(records, key=_rank)
    if best is not None and best.record.run == saved.run:
        outcome, baselines = best.outcome, best.baselines
    else:  # an earlier command finished the best run, so its model is fitted again
        context = cache.context(experiment, saved.run, config.workers)
        outcome = context.outcome(None if saved.point is None else np.array(saved.point))
        baselines = context.baselines(config.workers)

    data = cache.data(experiment, saved.run)
    model = scored_model(outcome, data)
    tables = tables_over_runs(records)
    tables |= saved_run_tables(saved, outcome, model, baselines, data, table, config.seed)
    if config.refits:
        progress.stage("Fitting the saved model on all rows")
        model, saved = refitted(model, experiment, saved, outcome, data, table)
    model = attach_provenance(model, experiment, saved, table)
    manifest = make_manifest(
        experiment, label, records, saved, table, cache.data(experiment), data, model.refitted
    )
    return StudyResult(manifest, ChainMap(tables, log.tables), lambda: model)  # type: ignore[arg-type]


def _runs(
    experiment: Experiment,
    missing: Sequence[int],
    cache: StudyCache,
    progress: Progress,
    meanwhile: Sequence[Callable[[], object]],
) -> Iterator[RunResult]:
    config, workers = experiment.config, experiment.config.workers
    if not missing:
        return iter(())
    experiment.model.compile()
    if experiment.runs_apart and len(missing) > 1:
        progress.stage("Tuning")
        splits = [(run, cache.data(experiment, run)) for run in missing]
        return progress.counted(workers.map(partial(_on_a_worker, experiment), splits), len(missing))
    progress.stage("Preparing the model")
    context = cache.context(experiment, missing[0], workers)
    if experiment.runs_apart:
        return iter([_run_apart(experiment, context, missing[0], workers, progress)])
    return _searches(experiment, context, range(config.runs), missing, workers, progress, meanwhile)


def _on_a_worker(experiment: Experiment, split: tuple[int, Prepared]) -> RunResult:
    run, data = split
    return _run_apart(experiment, SplitContext(experiment, data, ALONE, run), run, ALONE, Progress())


def _run_apart(
    experiment: Experiment, context: SplitContext, run: int, workers: Workers, progress: Progress
) -> RunResult:
    """An outer fold keeps the best of its searches, and any other run has just one."""
    count = experiment.config.runs if experiment.config.split.kind == "kfold" else 1
    searches = range(run * count, (run + 1) * count)
    best = min(
        _searches(experiment, context, searches, searches, workers, progress),
        key=lambda each: _rank(each.record),
    )
    return replace(best, record=best.record.model_copy(update={"run": run}))


def _searches(
    experiment: Experiment,
    context: SplitContext,
    runs: Sequence[int],
    wanted: Sequence[int],
    workers: Workers,
    progress: Progress,
    meanwhile: Sequence[Callable[[], object]] = (),
) -> Iterator[RunResult]:
    task, problem = context.search_task(experiment, runs), context.problem
    if problem.smooth and problem.releases_gil and workers.backend == "local" and workers.count > 1:
        begin_early(partial(context.baselines, ALONE), *meanwhile)  # these runs share this process
        return search_runs(
            task,
            wanted,
            lambda *run: score_run(experiment, context, context.baselines(ALONE), *run),
            workers,
            progress,
        )
    progress.stage("Fitting the baselines")
    score = partial(score_run, experiment, context, context.baselines(workers))
    return search_runs(task, wanted, score, workers, progress)


def _rank(record: RunRecord) -> tuple[float, int]:
    return record.loss, record.run

"""One job: an experiment, and the folder that it may leave."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from energy_tune import __version__
from energy_tune.config.schema import Config, Experiment, Machine
from energy_tune.config.stages import Variant
from energy_tune.core import files
from energy_tune.core.errors import UserError
from energy_tune.core.hashing import EARLIER_PROTOCOL, PROTOCOL, compute_hash
from energy_tune.core.metrics import METRICS
from energy_tune.core.progress import Progress, logger
from energy_tune.core.words import some
from energy_tune.data.findings import Finding, log_findings
from energy_tune.models.base import Training
from energy_tune.models.degree_days import DegreeDayModel
from energy_tune.models.prepare import seen_by
from energy_tune.report import pages
from energy_tune.store.results import STUDY_FILES, StoredRuns, is_finished, load_study, save_study
from energy_tune.store.writer import InputFiles, OutputDirectory, read_identity
from energy_tune.study.cache import StudyCache
from energy_tune.study.protocol import run_study
from energy_tune.study.result import StudyResult
from energy_tune.study.tables import RunLog


@dataclass(frozen=True)
class Job:
    variant: Variant
    folder: Path | None  # without one, nothing is written


def tune(job: Job, cache: StudyCache, progress: Progress, keep_model: bool = False) -> StudyResult:
    """Do whatever of the job its folder still lacks."""
    experiment, label, folder = job.variant.experiment, job.variant.label, job.folder
    if folder is None:
        study = run_study(experiment, cache, RunLog(), progress, label)
        return replace(study, config_files=job.variant.config_files())
    result, output = None, _open_output(folder, experiment, cache)
    with output.lock():
        if not is_finished(folder):
            with output.publish() as staging:
                for path, text in job.variant.config_files().items():
                    files.write_text(staging.path / path, text)
            load_page = partial(import_module, "energy_tune.report.experiment_page")  # Matplotlib is slow
            runs = StoredRuns(output)
            result = run_study(experiment, cache, runs, progress, label, [load_page])
            progress.stage("Writing the results")
            with output.publish(*STUDY_FILES, "report.html") as staging:
                save_study(result, staging.path, runs.checksums)
        if not (folder / "report.html").exists():
            progress.stage("Writing the report")
            with output.publish(*pages.PAGE_FILES) as staging:
                pages.write_experiment_page(staging)
    stored = load_study(folder)
    # A model that was just made is at hand, and needs nobody's trust.
    return replace(stored, model=result.model) if keep_model and result else stored


def checked(jobs: Sequence[Job]) -> StudyCache:
    """Raise UserError now for whatever would stop a job later, and warn of the data. It writes nothing."""
    datasets = {job.variant.experiment.config.dataset for job in jobs}
    swept = len({dataset.model_copy(update={"target": None}) for dataset in datasets}) < len(datasets)
    cache = StudyCache(sorted({dataset.target for dataset in datasets if dataset.target}) if swept else ())
    mistakes: dict[str, list[str]] = {}
    findings: dict[Finding, None] = {}
    for job in jobs:
        experiment, config = job.variant.experiment, job.variant.experiment.config
        try:
            splits = [
                cache.data(experiment, run).findings
                for run in range(config.total_runs if config.split.varies else 1)
            ]
            if job.folder:
                _check_output(_open_output(job.folder, experiment, cache))
            findings |= dict.fromkeys((*cache.table(experiment).findings, *splits[0]))
        except UserError as error:
            mistakes.setdefault(str(error), []).append(job.variant.label)
    if mistakes:
        told = (
            text if len(labels) == len(jobs) else f"{some(labels)}: {text}"
            for text, labels in mistakes.items()
        )
        raise UserError("\n".join(told))
    # In a sweep, a key may be meant for some of the jobs.
    first, *others = (_idle_overrides(job, cache) for job in jobs)
    for key, remedy in first.items():
        if all(key in idle for idle in others):
            raise UserError(f"{key} has no effect on this data. {remedy}")
    for line in dict.fromkeys(line for job in jobs for line in _announcement(job, alone=len(jobs) == 1)):
        logger.info(line)
    log_findings(findings)
    return cache


def _open_output(folder: Path, experiment: Experiment, cache: StudyCache) -> OutputDirectory:
    inputs = InputFiles(experiment.config.dataset.list_paths())
    return OutputDirectory(folder, "study", identity(experiment, cache, read_identity(folder) or {}), inputs)


def _check_output(output: OutputDirectory) -> None:
    """Raise UserError if a file is in the way of what the study still has to write."""
    if is_finished(output.path):
        output.check()
    else:
        output.check(*STUDY_FILES, *pages.PAGE_FILES, ".hydra/*", "runs/**")


def _idle_overrides(job: Job, cache: StudyCache) -> dict[str, str]:
    typed = [word.partition("=")[0] for word in job.variant.typed if word.startswith("model.")]
    if not typed:
        return {}
    experiment = job.variant.experiment
    config, data = experiment.config, cache.data(experiment)
    rows = seen_by(experiment.model, data.train)
    idle = experiment.model.idle_keys(
        Training(rows, data.cv, METRICS[config.fitness], features=config.features)
    )
    return {key: idle[start] for key in typed for start in idle if f"{key}.".startswith(f"model.{start}.")}


def identity(experiment: Experiment, cache: StudyCache, stored: Mapping[str, Any]) -> dict[str, Any]:
    """All that the results depend on. The data counts by its content, wherever its files now lie."""
    data, config = cache.data(experiment), experiment.resolved()
    arrays = cache.table(experiment).checksum, data.train.x, data.test.x, data.test.row
    content = compute_hash(arrays, PROTOCOL)
    if stored.get("the data", content) != content:  # an earlier Python may have hashed the same data
        content = compute_hash(arrays, EARLIER_PROTOCOL)
    kept = {key: value for key, value in config.items() if key not in {*Machine.model_fields, "dataset"}}
    code = {
        "the optimizer's code": experiment.optimizer.source_hash,
        "the version of energy-tune": __version__,
    }
    return kept | {"the data": content} | code


def _announcement(job: Job, alone: bool) -> Iterator[str]:
    experiment = job.variant.experiment
    config, model, optimizer = experiment.config, experiment.model, experiment.optimizer
    budget = f"runs={config.runs} iterations={config.iterations} population={config.population}"
    searches = optimizer.searches and not isinstance(model, DegreeDayModel)
    if alone and searches:
        yield f"Tuning {model.name} with {optimizer.name} on {config.dataset.name}: {budget}."
    elif alone:
        yield f"Fitting {model.name} on {config.dataset.name}, with nothing to search."
    if alone and config.split.kind == "kfold":
        yield f"That is done in each of {config.total_runs} outer folds."
    if model.costly and searches and config.iterations < Config.model_fields["iterations"].default:
        yield f"{model.name} is costly to fit, so its budget is small: {budget}. Raise these for more."
    if alone and job.folder:
        yield f"Results go to {job.folder}"

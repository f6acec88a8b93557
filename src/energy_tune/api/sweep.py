"""Many jobs, ending in one comparison."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from energy_tune.analysis.compare.comparison import compare_studies
from energy_tune.analysis.compare.result import Comparison
from energy_tune.analysis.portfolio.result import Portfolio
from energy_tune.api.comparison_output import JOBS_KEY, ComparisonOutput
from energy_tune.api.portfolio import portfolio_of_sweep, write_portfolio
from energy_tune.api.tune import Job, checked, tune
from energy_tune.config.stages import Variant, folder_name
from energy_tune.core.progress import Progress, logger
from energy_tune.core.workers import start_resource_tracker
from energy_tune.store.results import is_finished
from energy_tune.store.writer import InputFiles, OutputDirectory
from energy_tune.study.cache import StudyCache
from energy_tune.study.result import StudyResult


@dataclass(frozen=True)
class SweepResult:
    stage: str  # of a preset that has several sweeps
    studies: list[StudyResult]
    failures: dict[str, Exception]  # by each job's label
    comparison: Comparison | None  # if two or more jobs finished
    folder: Path | None
    portfolio: Portfolio | None = None  # if the jobs differ only in their meter


class SweepOutput(OutputDirectory):
    """The root of a sweep, which is checked on construction. Its only files are those of a portfolio."""

    def __init__(self, path: Path, jobs: Sequence[Job]) -> None:
        variants = [job.variant for job in jobs]
        inputs = InputFiles(path for each in variants for path in each.experiment.config.dataset.list_paths())
        super().__init__(path, "portfolio", {JOBS_KEY: [variant.label for variant in variants]}, inputs)
        self.check("**")
        # A finished sweep leaves its comparison alone, so that the user's edits there are in nobody's way.
        comparison = ComparisonOutput(path / "comparison", [job.folder for job in jobs])
        self.has_comparison = comparison.is_current() and all(
            j.folder and is_finished(j.folder) for j in jobs
        )
        if not self.has_comparison:
            comparison.check(*comparison.PATTERNS)


def run_stages(
    stages: Mapping[str, Sequence[Variant]], root: Path | None, progress: Progress
) -> Iterator[SweepResult]:
    """Every job's data and folder are checked before the first starts."""
    jobs = {
        stage: [
            Job(variant, root and root / stage / folder_name(k, variant.label))
            for k, variant in enumerate(variants)
        ]
        for stage, variants in stages.items()
    }
    outputs = {stage: SweepOutput(root / stage, jobs[stage]) for stage in stages} if root else {}
    cache = checked(every_job := [job for stage in jobs.values() for job in stage])
    logger.info(f"{len(every_job)} jobs.{f' Results go to {root}' if root else ''}")
    for stage in stages:
        output = outputs.get(stage)
        with output.lock() if output else nullcontext():
            outcomes = list(zip(stages[stage], _run_jobs(jobs[stage], cache, progress), strict=True))
            studies = [outcome for _, outcome in outcomes if isinstance(outcome, StudyResult)]
            comparison = compare_studies(studies) if len(studies) > 1 else None
            portfolio = portfolio_of_sweep(outcomes)
            if output and comparison and not output.has_comparison:
                ComparisonOutput(output.path / "comparison", [each.folder for each in studies]).write(
                    comparison
                )
            if output and portfolio:
                write_portfolio(portfolio, output)
        failures = {variant.label: error for variant, error in outcomes if isinstance(error, Exception)}
        yield SweepResult(stage, studies, failures, comparison, root and root / stage, portfolio)


def _run_jobs(jobs: Sequence[Job], cache: StudyCache, progress: Progress) -> list[StudyResult | Exception]:
    """Run them all, whichever fail."""
    progress.stage("Jobs")
    ended: list[Job] = []

    def attempt(job: Job) -> StudyResult | Exception:
        try:
            with progress.job(job.variant.label) as own:
                return tune(job, cache, own)
        except Exception as error:
            return error
        finally:
            ended.append(job)
            progress.done(len(ended) / len(jobs))
            logger.info(f"[{len(ended)}/{len(jobs)}] {job.variant.label}")

    # Each job spreads its own work over the cores. A second fills those that the first leaves idle
    # while it writes files, and more run at once if each has fewer runs than there are cores.
    config = jobs[0].variant.experiment.config
    cores = config.workers.count
    if cores > 1:
        start_resource_tracker()
    pool = ThreadPoolExecutor(1 if cores == 1 else max(2, math.ceil(cores / config.runs)))
    try:
        return list(pool.map(attempt, jobs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the jobs

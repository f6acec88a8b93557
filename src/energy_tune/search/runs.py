"""Seeded searches of one objective: on the score surface, or with every candidate fitted."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.failures import by_cause
from energy_tune.core.lru import LruCache
from energy_tune.core.progress import Progress
from energy_tune.core.space import Space
from energy_tune.core.workers import ALONE, Workers
from energy_tune.optimizers.settings import Budget, Optimizer
from energy_tune.search.audit import audit, side_by_side
from energy_tune.search.driver import Run, Trace, search
from energy_tune.search.evaluator import Evaluator
from energy_tune.search.resolution import RESOLUTION
from energy_tune.search.surface import Effort, NoSurface, Surface
from energy_tune.search.warp import Warp

SHOWN_POINTS = 300  # of an exact search, for the picture of the surface
# A surface pays from this many candidates, by dimensions. On fewer rows the score is too rough for one.
FEW_CANDIDATES = {1: 60, 2: 300, 3: 1500}
FEW_ROWS = 60
# Up to this many rows, every candidate is fitted if the surface misses its resolution by this factor.
CHEAP_ROWS, TOO_ROUGH = 250, 3
# From this many evaluations, the optimizers' own Python delays threads more than starting processes would.
LONG_SEARCH = 400_000


@dataclass(frozen=True)
class SearchTask:
    evaluator: Evaluator
    optimizer: Optimizer
    budget: Budget
    seeds: Mapping[int, int]  # by run
    rows: int
    evaluation: str
    resolution_at: Callable[[Array], float]  # of a point of the space
    resolution: float = RESOLUTION  # in R², as the user asked for it
    surface: LruCache[Surface] = field(default_factory=partial(LruCache, 1))  # jobs may share it

    @property
    def effort(self) -> Effort:
        return Effort.of(self.rows, self.resolution)

    def start(self, run: int) -> Run:
        return Run(self.optimizer, self.evaluator.problem.space, self.budget, self.seeds[run])

    def planned(self, runs: Sequence[int]) -> int:
        return len(runs) * self.start(runs[0]).planned_evaluations


@dataclass(frozen=True)
class SearchResult:
    trace: Trace
    seconds: float  # of work, with each fit at its recorded cost, whoever made it
    fitted: dict[tuple[float, ...], float]  # real losses at some points of the unit cube
    estimated: bool = False
    audit: list[dict[str, Any]] = field(default_factory=list)
    failures: Mapping[str, int] = field(default_factory=dict)  # by cause
    resolution: float = 0.0  # the surface's, if it is coarser than was asked for

    def convergence(self, space: Space, to_score: Callable[[Array], Array]) -> pd.DataFrame:
        """A row an iteration, from the first population on."""
        trace = self.trace
        best = np.where(np.isfinite(trace.iteration_best_loss), trace.iteration_best_loss, np.nan)
        log = {"iteration": np.arange(len(best)), "evaluations": trace.iteration_evaluations}
        log |= {"best_score": to_score(best), "mean_score": to_score(trace.iteration_mean_loss)}
        parameters = pd.DataFrame(space.tuned(trace.iteration_best))
        return pd.concat([pd.DataFrame(log).assign(estimated=self.estimated), parameters], axis=1)


def run_seed(seed: int, run: int) -> int:
    """Hashed, not added, so that no run of one seed repeats a run of another."""
    return int(np.random.SeedSequence([seed, run]).generate_state(1)[0])


def search_runs[Result](
    task: SearchTask,
    wanted: Sequence[int],
    then: Callable[[int, SearchResult], Result],
    workers: Workers,
    progress: Progress,
) -> Iterator[Result]:
    """`then(run, its search)` for each wanted run, as soon as it is ready. The workers call it."""
    problem = task.evaluator.problem
    # Without randomness every search would repeat the first.
    repeats = task.optimizer.deterministic or not len(problem.space)
    # The audit judges all runs on a surface together, so those that are not wanted are searched too.
    runs = list(task.seeds)[: 1 if repeats else None]
    found, checks = _on_surface(task, runs, workers, progress) if _suits_surface(task, runs) else ([], [])
    if not found:
        runs = runs if repeats else list(wanted)
        progress.stage("Searching")
        if len(runs) > 1:
            yield from _a_run_each(
                task, runs, lambda k, r: then(k, replace(r, audit=checks)), workers, progress
            )
            return
        on_scored = progress.counter(task.planned(runs))
        found = [replace(_exactly(task, runs[0], workers, on_scored), audit=checks)]
    progress.stage("Fitting the winners")
    by_run = dict.fromkeys(wanted, found[0]) if repeats else dict(zip(runs, found, strict=True))
    results = workers.map(lambda run: then(run, by_run[run]), wanted, threads=problem.releases_gil)
    yield from progress.counted(results, len(wanted))


def _a_run_each[Result](
    task: SearchTask,
    runs: Sequence[int],
    then: Callable[[int, SearchResult], Result],
    workers: Workers,
    progress: Progress,
) -> Iterator[Result]:
    problem, planned = task.evaluator.problem, task.planned(runs)
    threads = problem.releases_gil and (problem.remember or planned < LONG_SEARCH)
    # Another process cannot reach the progress bar.
    here = workers.backend == "local" and (threads or workers.count == 1)
    search_of = partial(
        _exactly, task, workers=ALONE, on_scored=(progress if here else Progress()).counter(planned)
    )
    results = workers.map(lambda run: then(run, search_of(run)), runs, threads=threads)
    return results if here else progress.counted(results, len(runs))


def _exactly(task: SearchTask, run: int, workers: Workers, on_scored: Callable[[int], None]) -> SearchResult:
    evaluator, problem = task.evaluator, task.evaluator.problem
    visited: list[Array] = []
    seconds = -time.perf_counter()
    fitted: dict[tuple[float, ...], float] = {}
    failures: Counter[str] = Counter()
    # Sharing out one population pays only where each fit takes a while.
    share_out = workers.count > 1 and task.rows > FEW_ROWS

    def losses_of(unit: Array) -> Array:
        nonlocal seconds
        start = time.perf_counter()
        losses = evaluator.shared_losses(unit, workers) if share_out else evaluator.losses(unit)
        if problem.remember:  # another run may have made these fits, so their recorded cost counts
            seconds -= time.perf_counter() - start
            visited.append(unit)
        if problem.smooth and len(fitted) < SHOWN_POINTS:
            fitted.update(zip(map(tuple, unit.tolist()), losses.tolist(), strict=True))
        if not np.isfinite(losses.sum()):
            failures.update(evaluator.causes(unit[~np.isfinite(losses)]))
        on_scored(len(unit))
        return losses

    trace = search(task.optimizer, problem.space, task.budget, task.seeds[run], losses_of)
    seconds += time.perf_counter() + evaluator.seconds(visited)
    return SearchResult(trace, seconds, fitted, failures=by_cause([failures]))


def _suits_surface(task: SearchTask, runs: Sequence[int]) -> bool:
    dimensions = len(task.evaluator.problem.space)
    if task.evaluation == "exact" or not task.evaluator.problem.smooth or dimensions not in FEW_CANDIDATES:
        return False
    if task.evaluation == "surface":
        return task.planned(runs) > 0
    return task.planned(runs) > FEW_CANDIDATES[dimensions] and task.rows > FEW_ROWS


def _on_surface(
    task: SearchTask, runs: Sequence[int], workers: Workers, progress: Progress
) -> tuple[list[SearchResult], list[dict[str, Any]]]:
    """What each run found, or nothing if the surface is of no use; and the audit."""
    evaluator, space = task.evaluator, task.evaluator.problem.space
    warp, most_fits, fits = Warp(space), task.effort.most_nodes(len(space)), count(1)

    def on_fit() -> None:
        progress.fitted()
        progress.done(min(next(fits) / most_fits, 1))

    def real_losses(points: Array, on_fit: Callable[[], None] = lambda: None) -> Array:
        return evaluator.shared_losses(warp.to_space(points), workers, on_fit)

    def resolution_at(point: Array) -> float:
        return task.resolution_at(space.decode(warp.to_space(point)))

    make_surface = partial(
        Surface, len(space), partial(real_losses, on_fit=on_fit), resolution_at, task.effort
    )
    progress.stage("Fitting the score surface")
    try:
        surface = task.surface.get(None, make_surface)
    except NoSurface:
        return [], [{"passed": False, "reason": "no node could be fitted"}]
    if task.rows <= CHEAP_ROWS and surface.resolution > TOO_ROUGH * surface.wanted_resolution:
        return [], [{"passed": False, "reason": "the score is too rough"}]

    progress.stage("Searching")
    start = time.perf_counter()
    traces = side_by_side(
        list(map(task.start, runs)), lambda unit: surface.estimate(warp.to_surface(unit)), progress.done
    )
    seconds = time.perf_counter() - start
    progress.stage("Checking the winners")
    audited = audit(surface, list(map(warp.trace_to_surface, traces)), real_losses)
    traces, nodes = list(map(warp.trace_to_space, audited.traces)), warp.to_space(surface.nodes)
    seconds = (seconds + evaluator.seconds([nodes, warp.to_space(audited.fitted)])) / len(runs)
    fitted = dict(zip(map(tuple, nodes.tolist()), surface.losses.tolist(), strict=True))
    coarser = audited.resolution if audited.resolution > surface.wanted_resolution else 0.0
    checks = [audited.record]
    return [SearchResult(each, seconds, fitted, True, checks, {}, coarser) for each in traces], checks

"""An optimizer's seeded runs on a test function, kept on disk so that a long benchmark can be resumed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from energy_tune.analysis.benchmark.functions import Function
from energy_tune.core.curves import Curve, thinned
from energy_tune.core.space import Weights
from energy_tune.core.workers import Workers
from energy_tune.optimizers.settings import Budget, Optimizer
from energy_tune.search.driver import Run
from energy_tune.store.writer import OutputDirectory


@dataclass(frozen=True)
class Trial:
    function: Function
    optimizer: Optimizer
    budget: Budget
    seeds: tuple[int, ...]

    def start(self, seed: int) -> Run:
        return Run(self.optimizer, Weights(self.function.dimensions, self.function.bound), self.budget, seed)

    def curves(self) -> list[Curve]:
        """For each seed, the least error so far along its run."""
        evaluate, curves = self.function.evaluator(), []
        for seed in self.seeds:
            run = self.start(seed)
            # Straight from the frame, since by way of the unit cube nothing comes nearer to zero than 1e-16.
            centre, scale = (
                float(run.box.high[0] + run.box.low[0]) / 2,
                2 * self.function.bound / run.box.width[0],
            )
            same_box = centre == 0 and scale == 1
            while (points := run.ask_in_frame()) is not None:
                run.tell(evaluate(points if same_box else (points - centre) * scale))
            trace = run.trace()
            rows = thinned(np.arange(len(trace.iteration_evaluations)))
            errors = np.maximum(trace.iteration_best_loss[rows] - self.function.least, 0)
            curves.append((trace.iteration_evaluations[rows], errors))
        return curves


def run_trials(
    trials: Sequence[Trial],
    output: OutputDirectory | None,
    workers: Workers,
    on_progress: Callable[[float], None],
) -> list[list[Curve]]:
    """The curves of each trial. Those that are whole in `output` are not run again."""
    names = [f"trials/{index:04d}.npz" for index in range(len(trials))]
    published = output.read_checksums() if output else {}
    curves = [_stored_curves(output.path / name) if output and name in published else [] for name in names]
    missing = [index for index, found in enumerate(curves) if not found]
    if output:
        output.check(*(names[index] for index in missing))
    results = workers.map(Trial.curves, [trials[index] for index in missing])
    for done, (index, found) in enumerate(zip(missing, results, strict=True), 1):
        curves[index] = found
        if output:
            with output.publish() as staging:
                (staging.path / "trials").mkdir()
                np.savez(staging.path / names[index], *map(np.array, found))
        on_progress(1 - (len(missing) - done) / len(trials))
    return curves


def _stored_curves(path: Path) -> list[Curve]:
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        return [(evaluations.astype(int), errors) for evaluations, errors in np.load(file).values()]
    return []

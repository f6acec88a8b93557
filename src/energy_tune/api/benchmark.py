"""`energy-tune benchmark`: optimizers on test functions, with an audit of their pull towards the centre."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path

from energy_tune.analysis.benchmark.plan import Benchmark, BenchmarkPlan
from energy_tune.analysis.benchmark.result import BenchmarkResult, benchmark_result, save_benchmark
from energy_tune.analysis.benchmark.trials import run_trials
from energy_tune.analysis.compare.stored import RESULT_FILES
from energy_tune.config.command import joined, overrides_of, part
from energy_tune.config.compose import composed, overridden
from energy_tune.config.overrides import read_override
from energy_tune.config.schema import Machine
from energy_tune.config.stages import label_of, sweep
from energy_tune.core.errors import UserError
from energy_tune.optimizers.settings import build_optimizer
from energy_tune.report import pages
from energy_tune.store.records import BENCHMARK
from energy_tune.store.writer import OutputDirectory


def benchmark(*overrides: str) -> BenchmarkResult:
    """Run optimizers on test functions. Nothing is written unless `output_dir` is given.

    Args:
        *overrides: Words as after `energy-tune benchmark`, such as "suite=classic" or "optimizer=hoa,pso".

    >>> found = benchmark("suite=classic", "optimizer=pso,random", "runs=2", "iterations=2", "n_jobs=1")
    >>> found.summary["job"].tolist()
    ['pso', 'random']
    """
    plan, machine = planned(overrides_of(overrides))
    return run_benchmark(plan, machine, Path(machine.output_dir).expanduser() if machine.output_dir else None)


def planned(typed: Mapping[str, str | None]) -> tuple[BenchmarkPlan, Machine]:
    schema = joined(Benchmark, Machine)
    overrides = [read_override(*word, schema, ("suite", "optimizer"), sweep=True) for word in typed.items()]
    if swept := [o.key for o in overrides if len(o.values) > 1 and o.path[0] != "optimizer"]:
        raise UserError(
            f"benchmark sweeps over optimizers and their parameters only. Give {swept[0]} one value."
        )
    optimizers = {}
    for choices in sweep(overrides):
        groups = {override.key: str(value) for override, value in choices if override.is_group}
        values = overridden(composed("benchmark", groups), choices)
        if "optimizer" in values:
            optimizer = build_optimizer(values["optimizer"])
            varied = label_of({o.key: value for o, value in choices if len(o.values) > 1 and not o.is_group})
            optimizers[f"{optimizer.name} {varied.replace('optimizer.', '')}".strip()] = optimizer
    return BenchmarkPlan(part(Benchmark, values), optimizers), part(Machine, values)


def run_benchmark(
    plan: BenchmarkPlan,
    machine: Machine,
    folder: Path | None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> BenchmarkResult:
    output = OutputDirectory(folder, "benchmark", plan.identity) if folder else None
    patterns = (BENCHMARK, *RESULT_FILES, *pages.PAGE_FILES)
    if output:
        output.check(*patterns, "trials/*")
    with machine.connected(), output.lock() if output else nullcontext():
        curves = run_trials(list(plan.trials.values()), output, machine.workers, on_progress)
        result = benchmark_result(plan, dict(zip(plan.trials, curves, strict=True)))
        if output:
            with output.publish(*patterns) as staging:
                save_benchmark(result, staging.path)
                pages.write_benchmark_page(staging)
    return result

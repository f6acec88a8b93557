"""From the curves of a benchmark's runs to its verdict and its tables."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from energy_tune.analysis.benchmark.plan import AUDIT, BenchmarkPlan, Suite
from energy_tune.analysis.benchmark.tables import BIASED_ORDERS, SOLVED, Outcomes, centre_bias
from energy_tune.analysis.compare.cautions import unequal_budgets
from energy_tune.analysis.compare.jobs import RANDOM_SEARCH
from energy_tune.analysis.compare.result import Findings, Result
from energy_tune.analysis.compare.significance import Significance, tables_of
from energy_tune.analysis.compare.stored import read_result, write_result
from energy_tune.analysis.compare.titles import title_of
from energy_tune.core.curves import Curve
from energy_tune.core.paper_table import Cell, PaperTable
from energy_tune.core.tables import write_table
from energy_tune.core.words import listed
from energy_tune.optimizers.ibka import SWITCHES
from energy_tune.store.records import BENCHMARK


class BenchmarkFindings(Findings):
    suite: str
    dimensions: int
    runs: int


class BenchmarkResult(Result[BenchmarkFindings]):
    """Optimizers on test functions. It has `sentences`, `warnings`, `summary` and `tables`."""

    def paper_table(self, deviations: bool = True) -> PaperTable:
        """Each optimizer's final value on each function, with `.latex()`, `.markdown()` and `.frame`."""
        functions, columns = self.tables["functions"], {}
        for name, jobs in functions.groupby("function", sort=False):
            least, cells = f"{jobs['mean'].min():.2e}", {}
            for job, mean, std, outcome in jobs[["job", "mean", "std", "outcome"]].to_numpy():
                cell = Cell(f"{mean:.2e}", f"{std:.1e}" if deviations and std >= 0 else "")
                bold = cell.mean == least and len(jobs) > 1
                cells[title_of("optimizer", job)] = replace(cell, bold=bold, marked=outcome == "loss")
            columns[name] = cells
        cells = pd.DataFrame(columns).T
        caption = (
            f"Final values in {self.findings.dimensions} dimensions: mean"
            f"{' ± standard deviation' * deviations} over {self.findings.runs} runs."
        )
        if cells.shape[1] > 1:
            caption += (
                f" The best mean is in bold. † marks a result significantly worse than that of "
                f"{cells.columns[0]} (rank-sum test, 5% level, Holm's correction within each function)."
            )
        return PaperTable("Function", cells, caption)


def benchmark_result(plan: BenchmarkPlan, curves: Mapping[tuple[str, str], list[Curve]]) -> BenchmarkResult:
    """`curves` has those of each of the plan's trials."""
    suite, optimizers = plan.config.suite, plan.optimizers
    least = {name: function.least for name, function in plan.functions.items()}
    outcomes = Outcomes(
        {k: c for k, c in curves.items() if k[0] in least}, least, plan.seeds, suite.target_error
    )
    spheres = [{job: c for (name, job), c in curves.items() if name == sphere} for sphere in AUDIT]
    bias = centre_bias(*spheres) if suite.audit_runs else None
    controls = [label for label, optimizer in optimizers.items() if optimizer.target == RANDOM_SEARCH]
    deterministic = [label for label, optimizer in optimizers.items() if optimizer.deterministic]
    tests = [outcomes.significance(deterministic, controls)] if len(optimizers) > 1 else []

    summary = outcomes.summary()
    tables = {
        "summary": summary,
        "overview": _overview(summary, bias),
        "functions": outcomes.functions,
        "runs": outcomes.runs,
        "convergence": outcomes.convergence(),
        "anytime_rank": outcomes.anytime_rank(),
        "time_to_target": outcomes.time_to_target(),
    }
    if bias is not None:
        tables["centre_bias"] = bias
    switches = pd.DataFrame([o.parameters for o in optimizers.values()], list(optimizers), list(SWITCHES))
    if len(effects := outcomes.main_effects(switches.dropna())):
        tables["main_effects"] = effects
    findings = BenchmarkFindings(
        sentences=list(_sentences(suite, outcomes, tests, bias)),
        warnings=list(unequal_budgets(summary.set_index("job")["evaluations"].to_dict())),
        rankings=[test.ranking() for test in tests],
        order=summary.sort_values("mean_rank", kind="stable")["job"].tolist(),
        suite=suite.name,
        dimensions=suite.dimensions,
        runs=plan.config.runs,
    )
    return BenchmarkResult(findings, tables | tables_of(tests))


def save_benchmark(result: BenchmarkResult, folder: Path) -> None:
    functions = result.tables["functions"]
    write_table(functions, folder / "functions", _as_in_the_paper(functions), labels=2)
    write_result(result, result.paper_table(), folder / BENCHMARK)


def load_benchmark(folder: Path) -> BenchmarkResult:
    return BenchmarkResult(*read_result(folder / BENCHMARK, BenchmarkFindings))


def _sentences(
    suite: Suite, outcomes: Outcomes, tests: list[Significance], bias: pd.DataFrame | None
) -> Iterator[str]:
    for test in tests:
        yield test.verdict()
        yield from test.verdict_on_random_search()
        yield from test.limits()
        yield f"Wins, ties and losses count functions, by rank-sum tests against {outcomes.jobs[0]}."
        if not outcomes.can_show_wins():
            yield "With so few runs those tests call even the clearest difference a tie. Raise runs."
    if not tests:
        yield "There is one optimizer, so nothing is ranked."
    if suite.target_error is None:
        yield f"A run succeeds at the median final error of all runs on its function, or {SOLVED:g}."
    else:
        yield f"A run succeeds at an error of {suite.target_error:g}."
    if bias is not None:
        biased = list(bias["job"][bias["biased"]])
        yield (
            "Centre bias: moving the sphere's optimum off the centre multiplies the error by "
            f"{10**BIASED_ORDERS} or more for {listed(biased) or 'none of them'}."
        )


def _overview(summary: pd.DataFrame, bias: pd.DataFrame | None) -> pd.DataFrame:
    tally = summary[["wins", "ties", "losses"]]
    table = {
        "job": summary["job"],
        "mean rank": summary["mean_rank"].map("{:.2f}".format),
        "wins/ties/losses": ["–", *("/".join(map(str, row)) for row in tally[1:].itertuples(index=False))],
        "success": summary["success_rate"].map("{:.0%}".format),
        "expected evaluations": summary["expected_running_time"]
        .map("{:,.0f}".format)
        .replace("nan", "never"),
        "evaluations": summary["evaluations"].map("{:,.0f}".format),
    }
    if bias is not None:
        table |= {f"{name} sphere": bias[name].map("{:.1e}".format) for name in ("centred", "shifted")}
    return pd.DataFrame(table)


def _as_in_the_paper(functions: pd.DataFrame) -> pd.DataFrame:
    """A column an optimizer, and for each function a row a statistic."""
    statistics = functions.set_index(["function", "job"])[["mean", "std", "median", "p_value"]]
    by_function = {name: rows.droplevel(0).T for name, rows in statistics.groupby("function", sort=False)}
    table = pd.concat(by_function, names=["function", "statistic"])
    return table.map("{:.2e}".format, na_action="ignore").reset_index(allow_duplicates=True)

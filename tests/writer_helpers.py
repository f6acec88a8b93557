"""Every command that writes, at a tiny budget, and the means to observe its writes."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from savings_helpers import building

import energy_tune
from energy_tune.analysis.benchmark.result import load_benchmark
from energy_tune.analysis.compare.stored import load_comparison
from energy_tune.analysis.design.results import Proposal
from energy_tune.analysis.explain.explanation import Explanation
from energy_tune.analysis.portfolio.result import load_portfolio
from energy_tune.analysis.savings.folder import load_savings
from energy_tune.cli.main import run

METER = "dataset.target=kwh model=linear optimizer=none runs=1 n_jobs=1"
STUDY = f"dataset=file dataset.path={{inputs}}/2022.csv {METER}"
OUT = Path("out")


@dataclass(frozen=True)
class Case:
    """A command that writes into `out`. `{inputs}` in it stands for the directory of its input files."""

    command: str | Callable[[], None]
    output: str  # one of the files that it writes
    read: Callable[[], object]  # opens the result as the product does
    change: str = ""  # further words, with which a repeat replaces the result by another
    setup: str = ""  # the directory of inputs that `out` starts as a copy of

    def run(self, extra_words="", inputs="inputs"):
        if isinstance(self.command, str):
            return run(f"{self.command} {extra_words}".replace("{inputs}", inputs).split())
        try:
            self.command()
        except energy_tune.UserError as error:
            print(error, file=sys.stderr)
            return 2
        except OSError:
            return 1
        return 0

    def prepare(self):
        if self.setup:
            shutil.copytree(Path("inputs", self.setup), OUT)


def read_study(directory=OUT):
    study = energy_tune.load(directory)
    return study.metrics.to_csv(), study.predictions.to_csv(), len(study.model.train)


def read_sweep():
    sweep = energy_tune.load(OUT)
    if "unfinished" in " ".join(sweep.verdict):
        raise energy_tune.UserError("unfinished")
    return sweep.summary["test_rmse_mean"].tolist(), load_comparison(OUT / "comparison").sentences


def read_savings(directory=OUT):
    savings = load_savings(directory)
    return savings.total.saving, savings.table.to_csv(), savings.days.to_csv()


def read_portfolio():
    return (
        load_portfolio(OUT).table.to_csv(),
        read_study(OUT / "meters/a"),
        read_savings(OUT / "meters/a/savings"),
    )


def read_table():
    return (OUT / "table.csv").read_text() if (OUT / "table.csv").exists() else None


def save_unstored_study():
    energy_tune.run(*STUDY.format(inputs="inputs").split()).save(OUT)


CASES = {
    "study": Case(f"{STUDY} output_dir=out", "summary.csv", read_study),
    "sweep": Case(f"-m {STUDY} model=linear,towt output_dir=out", "comparison/table.tex", read_sweep),
    "compare": Case(
        "compare inputs/baseline inputs/other output_dir=out",
        "table.tex",
        lambda: load_comparison(OUT).summary["test_rmse_mean"].tolist(),
        change="inputs/third",
    ),
    "benchmark": Case(
        "benchmark suite=classic suite.functions=[sphere] suite.audit_runs=0 optimizer=pso,random runs=2 "
        "iterations=2 n_jobs=1 output_dir=out",
        "functions.tex",
        lambda: load_benchmark(OUT).summary.to_csv(),
    ),
    "savings": Case(
        "savings inputs/baseline input={inputs}/2023.csv output_dir=out",
        "savings.csv",
        read_savings,
        change="dataset.exclude=2023-03",
    ),
    "portfolio": Case(
        f"portfolio {{inputs}}/meters.csv {METER} pages=all output_dir=out",
        "portfolio.csv",
        read_portfolio,
        change="dataset.exclude=2022-03",
    ),
    "explain": Case(
        "explain out background=3 rows=3 n_jobs=1",
        "explain/importance.csv",
        lambda: Explanation.read(OUT / "explain").shap_values.to_csv(),
        change="rows=4",
        setup="houses",
    ),
    "design": Case(
        "design {inputs}/houses runs=1 iterations=1 population=5 n_jobs=1 output_dir=out",
        "design/designs.csv",
        lambda: Proposal.read(OUT / "design").designs.to_csv(),
        change="fixed.sunspace_depth_m=0.9",
    ),
    "report": Case("report out format=svg", "report.html", read_study, setup="baseline"),
    "predict": Case(
        "predict inputs/baseline input={inputs}/2023.csv output=out/table.csv",
        "table.csv",
        read_table,
        change="input=inputs/2022.csv",
    ),
    "forecast": Case(
        "forecast inputs/ahead input={inputs}/recent.csv output=out/table.csv", "table.csv", read_table
    ),
    "inspect": Case(f"inspect {STUDY} output=out/table.csv", "table.csv", read_table),
    "plan": Case("plan factors={inputs}/factors.yaml output=out/table.csv", "table.csv", read_table),
    "design table": Case(
        "design inputs/houses runs=1 iterations=1 population=5 n_jobs=1 output_dir=page output=out/table.csv",
        "table.csv",
        read_table,
    ),
    "save": Case(save_unstored_study, "summary.csv", read_study),
    "save stored": Case(lambda: energy_tune.load("inputs/baseline").save(OUT), "summary.csv", read_study),
    "save sweep": Case(
        lambda: energy_tune.load("inputs/sweep").save(OUT), "comparison/table.tex", read_sweep
    ),
}


def write_inputs(directory):
    directory.mkdir()
    meter = building().round(1)
    meter.loc["2023", "kwh"] *= 0.8
    meter.loc["2022"].to_csv(directory / "2022.csv")
    meter.loc["2023"].to_csv(directory / "2023.csv")
    meter.loc["2023-01"].assign(kwh=meter["kwh"][:"2023-01-30"]).to_csv(directory / "recent.csv")
    meter.loc["2023", ["temperature"]].to_csv(directory / "weather.csv")
    (directory / "meters.csv").write_text("name,dataset.path,reporting\na,2022.csv,2023.csv\n")
    (directory / "factors.yaml").write_text("{a: [1, 2], b: [1, 2]}")
    study = STUDY.format(inputs=directory)
    commands = {
        "baseline": study,
        "other": f"{study} model=towt",
        "third": f"{study} model=meter_line",
        "ahead": f"{study} horizon=1",
        "sweep": f"-m {study} model=linear,towt",
        "houses": "dataset=trnsys49 model=linear optimizer=none runs=1 n_jobs=1",
    }
    for name, words in commands.items():
        assert run([*words.split(), f"output_dir={directory / name}"]) == 0


def write_stub_page(page, staging, also_as=None):
    """Stands in for `write_page`, whose figures take most of a command's time."""
    (staging.path / "figures").mkdir(exist_ok=True)
    (staging.path / "figures/answer.svg").write_text(" ".join(page.answer))
    (staging.path / "report.html").write_text(" ".join(page.answer))


def read_tree(directory=OUT):
    """The content of each file that a user sees."""
    paths = (path.relative_to(directory) for path in Path(directory).rglob("*") if path.is_file())
    return {
        path.as_posix(): (directory / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") for part in path.parts)
    }


_listeners = []


def _notify(event, arguments):
    if not _listeners or event not in ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        return
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    if not isinstance(arguments[0], int) and Path(os.fsdecode(arguments[0])).absolute().is_relative_to(
        OUT.absolute()
    ):
        listener = _listeners.pop()  # so that its own writes are not reported
        try:
            listener(event)
        finally:
            _listeners.append(listener)


sys.addaudithook(_notify)


@contextmanager
def observe_writes(listener):
    """Call `listener` with the name of the audit event before each change of the file system under `out`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.clear()

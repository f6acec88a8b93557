"""The benchmark's functions and tables, and the manual's example of an optimizer of one's own."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from energy_tune.analysis.benchmark.functions import CEC2017, CLASSIC, Function
from energy_tune.analysis.benchmark.plan import Benchmark, BenchmarkPlan
from energy_tune.analysis.benchmark.tables import Outcomes
from energy_tune.analysis.benchmark.trials import Trial
from energy_tune.api.benchmark import benchmark, run_benchmark
from energy_tune.cli.main import run
from energy_tune.config.schema import Machine
from energy_tune.core.errors import UserError
from energy_tune.core.tables import read_csv
from energy_tune.optimizers.settings import named_optimizer
from energy_tune.report import pages

needs_minionpy = pytest.mark.skipif(
    sys.version_info >= (3, 15), reason="CEC2017 needs minionpy, which has no build for Python 3.15"
)


@pytest.fixture(autouse=True)
def without_pages(monkeypatch):
    monkeypatch.setattr(pages, "write_benchmark_page", lambda folder: None)
    monkeypatch.setattr(pages, "write_experiment_page", lambda folder: None)


def benchmarked(folder, names, iterations=5, **suite):
    suite = {"name": "small", "functions": ["sphere", "ackley"], "dimensions": 10, "audit_runs": 1} | suite
    config = Benchmark(suite=suite, runs=2, iterations=iterations)
    optimizers = {name: named_optimizer(name) for name in names}
    return run_benchmark(BenchmarkPlan(config, optimizers), Machine(n_jobs=1), folder)


@pytest.mark.parametrize("name", CLASSIC)
def test_a_classic_function_is_zero_at_its_optimum_and_positive_elsewhere(name):
    optimum = np.full((1, 6), float(name == "rosenbrock"))
    plain, moved = Function(name, 6), Function(name, 6, shifted=True)
    assert plain.evaluator()(optimum) == 0
    assert moved.evaluator()(optimum + moved.bound / 2 * np.sin(np.arange(1, 7))) == pytest.approx(
        0, abs=1e-12
    )
    assert moved.evaluator()(optimum) > 0


def test_classic_functions_at_a_known_point():
    point = np.array([[1.0, -2.0]])
    expected = {
        "sphere": 5,
        "schwefel_2_22": 3 + 2,
        "schwefel_1_2": 1 + 1,
        "schwefel_2_21": 2,
        "rosenbrock": optimize.rosen(point[0]),
        "step": 5,
        "rastrigin": 5,
        "ackley": 20 - 20 * np.exp(-0.2 * np.sqrt(2.5)),
        "griewank": 5 / 4000 + 1 - np.cos(1) * np.cos(np.sqrt(2)),
    }
    assert {name: Function(name, 2).evaluator()(point)[0] for name in CLASSIC} == pytest.approx(expected)


@needs_minionpy
def test_every_cec_function_stays_above_its_stated_optimum():
    points = np.random.default_rng(0).uniform(-100, 100, (5, 10))
    assert len(CEC2017) == 29
    for name in CEC2017:
        function = Function(name, 10)
        assert min(function.evaluator()(points)) > function.least


@needs_minionpy
def test_a_strong_optimizer_reaches_the_optimum_of_cec_f3(tmp_path):
    benchmarked(tmp_path, ["de"], iterations=400, functions="F3", audit_runs=0)
    assert read_csv(tmp_path / "functions.csv")["median"].item() == pytest.approx(300, abs=1e-6)


def test_the_audit_finds_the_pull_to_the_centre(tmp_path):
    result = benchmarked(tmp_path, ["gwo", "de", "cmaes", "hoa"], iterations=150, functions="step")
    assert read_csv(tmp_path / "centre_bias.csv")["biased"].tolist() == [True, False, False, True]
    assert result.sentences[-1].endswith("for gwo and hoa.")


def test_success_expected_running_time_and_anytime_rank():
    def curve(*errors):
        return np.array([10, 20, 30]), np.array(errors, float)

    curves = {
        ("f", "slow"): [curve(9, 9, 0), curve(9, 9, 0)],
        ("f", "quick"): [curve(5, 1, 1), curve(5, 5, 5)],
    }
    outcomes = Outcomes(curves, {"f": 100}, (0, 1), target_error=1)
    summary = outcomes.summary()
    assert summary["success_rate"].tolist() == [1, 0.5]
    assert summary["expected_running_time"].tolist() == [30, 20 + 30]
    assert outcomes.anytime_rank().query("job == 'slow'")["mean_rank"].tolist() == [2, 2, 1]
    assert outcomes.time_to_target()["share"].tolist() == [0, 0, 1, 0, 0.5, 0.5]
    assert outcomes.functions["median"].tolist() == [100, 103]


def test_main_effects_do_not_credit_a_switch_with_its_companions():
    switches = pd.DataFrame({"idle": [0, 1, 1, 0, 1], "useful": [0, 0, 1, 1, 1]}, list("abcde"))
    curves = {("f", job): [(np.array([1]), np.array([100.0**-on]))] for job, on in switches["useful"].items()}
    effects = Outcomes(curves, {"f": 0}, (0,), None).main_effects(switches)
    assert effects["log_error_change"].tolist() == pytest.approx([0, -2], abs=1e-12)


def test_an_interrupted_benchmark_runs_only_what_is_missing(tmp_path, monkeypatch):
    whole = benchmarked(tmp_path, ["hoa", "pso"]).summary
    (tmp_path / "trials" / "0001.npz").unlink()
    (tmp_path / "trials" / "0002.npz").write_bytes(b"PK cut short")
    with pytest.raises(UserError, match=r"0002\.npz was changed"):
        benchmarked(tmp_path, ["hoa", "pso"])
    (tmp_path / "trials" / "0002.npz").unlink()
    ran, curves = [], Trial.curves
    monkeypatch.setattr(Trial, "curves", lambda trial: ran.append(trial.optimizer.name) or curves(trial))
    pd.testing.assert_frame_equal(benchmarked(tmp_path, ["hoa", "pso"]).summary, whole)
    assert ran == ["pso", "hoa"]
    with pytest.raises(UserError, match="holds other work"):
        benchmarked(tmp_path, ["pso", "hoa"])


@pytest.mark.parametrize(
    ("names", "suite", "message"),
    [
        (["hoa"], {"functions": ["spere"]}, "Did you mean 'sphere'"),
        (["hoa"], {"functions": ["F1"], "dimensions": 7}, "not defined in 7"),
        (["hoa", "none"], {}, "does not search"),
        (["hoa", "grid"], {}, "at least 1,024"),
        ([], {}, "names no optimizers"),
    ],
)
def test_mistakes_leave_nothing_behind(tmp_path, names, suite, message):
    with pytest.raises(UserError, match=message):
        benchmarked(tmp_path / "out", names, **suite)
    assert not (tmp_path / "out").exists()


def test_without_minionpy_the_remedy_is_told(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "minionpy", None)
    with pytest.raises(UserError, match=r"On Python 3\.14, run: pip install minionpy"):
        benchmarked(tmp_path, ["hoa"], functions="F1")


@pytest.mark.parametrize(
    ("suite", "table", "rows"), [("ibka_paper", "ranks", 8), ("ibka_ablation", "main_effects", 4)]
)
@needs_minionpy
def test_the_papers_suites(tmp_path, suite, table, rows):
    small = ["suite.functions=[F1,F3]", "suite.audit_runs=0", "runs=1", "iterations=3", "n_jobs=1"]
    assert run(["benchmark", f"suite={suite}", *small, f"output_dir={tmp_path}"]) == 0
    assert len(read_csv(tmp_path / f"{table}.csv")) == rows


def test_the_manuals_own_optimizer(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[3] / "docs" / "optimizers.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```\w+\n(# (\S+\.(?:py|yaml))\n.*?)```", manual, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # as the installed command does
    command = ["benchmark", "suite=classic", "optimizer=random,swift", "iterations=20", "runs=2", "n_jobs=1"]
    assert run([*command, "output_dir=out"]) == 0
    assert read_csv(tmp_path / "out" / "ranks.csv")["job"].tolist() == ["swift", "random"]

    with (tmp_path / "swift.py").open("a") as file:
        file.write("# edited\n")
    assert run([*command, "output_dir=out"]) == 2
    assert "optimizers.swift" in "".join(capsys.readouterr())


@pytest.mark.parametrize(("runs", "told"), [(3, True), (5, False)])
def test_it_says_when_the_runs_are_too_few_for_any_win(tmp_path, runs, told):
    suite = {"name": "small", "functions": ["sphere"], "dimensions": 10, "audit_runs": 0}
    optimizers = {name: named_optimizer(name) for name in ("random", "de")}
    config = Benchmark(suite=suite, runs=runs, iterations=50)
    result = run_benchmark(BenchmarkPlan(config, optimizers), Machine(n_jobs=1), tmp_path)
    assert any("Raise runs" in sentence for sentence in result.sentences) == told
    assert ("win" in set(read_csv(tmp_path / "functions.csv")["outcome"])) != told


def test_from_python_nothing_is_written_and_the_table_marks_a_loss(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = "suite=classic suite.functions=sphere optimizer=pso,random runs=5 iterations=30 n_jobs=1"
    result = benchmark(*words.split(), "suite.audit_runs=0")
    assert "pso wins" in result.sentences[0]
    best, other = result.paper_table().cells.loc["sphere", ["PSO", "Random search"]]
    assert (best.bold, best.marked, other.bold, other.marked) == (True, False, False, True)
    assert not list(tmp_path.iterdir())

"""No command replaces or removes a file that it did not write, that was edited, or that it reads."""

import json
import shutil
from pathlib import Path

import pytest
from writer_helpers import CASES, METER, OUT, STUDY, read_tree

import energy_tune
from energy_tune.cli.main import run

pytestmark = pytest.mark.usefixtures("inputs")
HERE = Path(__file__).parent
SAVINGS = "savings inputs/baseline input=inputs/2023.csv output_dir=out"


def run_words(words):
    return run(words.split())


def append_text(path):
    with Path(path).open("a") as file:
        file.write("edited by the user\n")


def plant_notes():
    """Put a foreign file into every directory of the result, under names like those of its own files."""
    for directory in [OUT, *{(OUT / name).parent for name in read_tree()}]:
        for name in ("notes.csv", "notes.svg", "notes.tex"):
            (directory / name).write_text("a,b\nmine,2\n")
    return {name: content for name, content in read_tree().items() if "notes." in name}


@pytest.mark.parametrize("name", CASES)
def test_repeat_keeps_foreign_files_edited_outputs_and_inputs(stub_pages, said, name):
    case = CASES[name]
    case.prepare()
    assert case.run() == 0
    result, file_names = case.read(), read_tree().keys()
    assert case.run() == 0
    assert case.read() == result and read_tree().keys() == file_names

    protected = plant_notes()
    shutil.copytree("inputs", OUT / "own/data/inputs")
    protected |= {name: content for name, content in read_tree().items() if name.startswith("own/")}
    assert case.run(inputs="out/own/data/inputs") == 0
    assert protected.items() <= read_tree().items() and case.read() == result

    append_text(edited := OUT / case.output)
    before, _ = read_tree(), said()
    status = case.run(inputs="out/own/data/inputs")
    assert read_tree() == before
    if name == "sweep":  # it is finished, and writes nothing
        assert status == 0
    else:
        message = said()
        assert status == 2 and f"{case.output} was changed" in message
        assert name == "report" or "set another " in message

    edited.unlink()
    assert case.run() == 0
    assert edited.exists() and protected.items() <= read_tree().items() and case.read() == result


@pytest.mark.parametrize("name", CASES)
def test_foreign_file_with_an_outputs_name_is_refused(stub_pages, name):
    case = CASES[name]
    case.prepare()
    (foreign := OUT / case.output).parent.mkdir(parents=True, exist_ok=True)
    foreign.write_text("timestamp,predicted,lower,upper\n2024-01-01,2,1,3\n")
    before = read_tree()
    assert case.run() == 2
    assert read_tree() == before


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("study", "api.tune.run_study"),
        ("compare", "api.compare.compare_studies"),
        ("benchmark", "api.benchmark.run_trials"),
        ("savings", "api.savings.estimate_savings"),
        ("portfolio", "api.portfolio.assess"),
        ("explain", "api.explain.explanation_of"),
        ("design", "api.design.best_design"),
        ("forecast", "api.forecast.forecast_of"),
    ],
)
def test_refusal_comes_before_the_work(stub_pages, monkeypatch, name, work):
    case = CASES[name]
    case.prepare()
    assert case.run() == 0
    append_text(OUT / case.output)
    monkeypatch.setattr(f"energy_tune.{work}", lambda *args, **kwargs: pytest.fail("The work began."))
    assert case.run(case.change) == 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("forecast", "input=out/table.csv"),
        ("forecast", "dataset.weather=out/table.csv"),
        ("predict", "input=out"),
        ("predict", "input=out/*.csv"),
        ("predict", "input=[inputs/2023.csv,out/../out/table.csv]"),
        ("predict", "input=symbolic.csv"),
        ("predict", "input=hard.csv"),
        ("predict", "input=out/table.csv output=symbolic.csv"),
        ("predict", "dataset.weather=out/table.csv"),
        ("predict", "dataset.calendar=out/table.csv"),
        ("inspect", "dataset.path=out/table.csv"),
        ("plan", "factors=out/table.csv"),
        ("savings", "input=out/days.csv"),
        ("savings", "typical_year=out/baseline_days.csv"),
    ],
)
def test_unchanged_output_that_is_an_input_is_refused(stub_pages, said, name, words):
    case = CASES[name]
    assert case.run() == 0
    Path("symbolic.csv").symlink_to(OUT / case.output)
    Path("hard.csv").hardlink_to(OUT / case.output)
    before = read_tree()
    assert case.run(words) == 2
    assert "is an input of this command" in said() and read_tree() == before


def test_portfolio_keeps_an_output_that_a_meter_reads(stub_pages, said):
    assert CASES["portfolio"].run() == 0
    Path("inputs/meters.csv").write_text("name,dataset.path\na,../out/meters/a/savings/days.csv\n")
    before = read_tree()
    assert CASES["portfolio"].run() == 2
    assert "days.csv is an input" in said() and read_tree() == before


def test_output_of_another_command_is_refused(stub_pages, said):
    assert CASES["predict"].run() == 0
    assert CASES["forecast"].run() == 2
    assert "another command (predict)" in said()
    (OUT / "table.csv").unlink()
    assert CASES["forecast"].run() == 0
    assert run_words(f"{SAVINGS} output_dir=inputs/baseline") == 2


def test_stale_files_are_removed_only_if_unchanged(stub_pages):
    assert run_words(f"{SAVINGS} typical_year=inputs/weather.csv") == 0
    assert run_words(SAVINGS) == 0
    assert not (OUT / "typical_year.csv").exists()
    (OUT / "typical_year.csv").write_text("mine")
    assert run_words(SAVINGS) == 0
    assert run_words(f"{SAVINGS} typical_year=inputs/weather.csv") == 2
    assert (OUT / "typical_year.csv").read_text() == "mine"


def test_meter_that_loses_its_page_keeps_the_users_files(stub_pages):
    assert CASES["portfolio"].run() == 0
    notes = plant_notes()
    assert run_words(f"portfolio inputs/meters.csv {METER} model=towt output_dir=out") == 0
    assert {name for name in read_tree() if name.startswith("meters/")} == {
        n for n in notes if "meters/" in n
    }


def test_resume_keeps_the_users_files_and_the_finished_runs(stub_pages):
    words = f"{STUDY.format(inputs='inputs')} model=elm runs=2 output_dir=out"
    assert run_words(words) == 0
    expected, notes = energy_tune.load(OUT).metrics, plant_notes()
    for name in ("manifest.json", "runs/01/run.json", "report.html"):
        (OUT / name).unlink()
    first_run = (OUT / "runs/00/run.json").stat().st_ino
    assert run_words(words) == 0
    assert energy_tune.load(OUT).metrics.equals(expected) and notes.items() <= read_tree().items()
    assert (OUT / "runs/00/run.json").stat().st_ino == first_run


def test_edit_stays_the_users_in_a_saved_copy(stub_pages):
    append_text("inputs/baseline/report.html")
    energy_tune.load("inputs/baseline").save(OUT)
    assert run_words("report out") == 2
    assert read_tree() == read_tree(Path("inputs/baseline"))


def test_pdfs_are_drawn_again_with_their_svgs():
    assert run_words(f"{SAVINGS} typical_year=inputs/weather.csv") == run_words("report out") == 0
    old = read_tree(OUT / "figures")
    assert run_words(f"{SAVINGS} dataset.exclude=2023-03") == 0
    new = read_tree(OUT / "figures")
    assert {Path(name).stem for name in new if name.endswith(".pdf")} == {Path(name).stem for name in new}
    assert not any(new[name] == old.get(name) for name in new if name.endswith(".pdf"))


@pytest.mark.parametrize("name", ["savings", "portfolio", "compare", "explain"])
def test_report_rejects_a_table_from_another_result(stub_pages, said, name):
    case = CASES[name]
    case.prepare()
    assert case.run() == 0
    table = OUT / ("summary.csv" if name == "compare" else case.output)
    old = table.read_bytes()
    assert case.run(case.change) == 0
    table.write_bytes(old)
    assert run_words("report out") == 2
    assert f"{table} is damaged" in said()


def test_file_record_cannot_remove_files_outside_its_directory(stub_pages, said):
    assert run_words(SAVINGS) == 0
    record = json.loads((path := OUT / ".energy-tune/files.json").read_text())
    record["files"]["../inputs/2022.csv"] = None
    path.write_text(json.dumps(record))
    assert run_words(SAVINGS) == 2
    assert "outside its directory" in said() and Path("inputs/2022.csv").exists()


@pytest.mark.parametrize("python", ["3.12", "3.14"])
def test_study_of_0_2_0_pairs_with_a_new_one(stub_pages, python):
    new = energy_tune.run("experiment=smoke", "optimizer=pso", "n_jobs=1")
    comparison = energy_tune.compare(HERE / f"format_2/smoke_python_{python}", new)
    assert comparison.summary["dataset"].nunique() == 1
    assert "cv_score" in {ranking.quantity for ranking in comparison.findings.rankings}


@pytest.mark.parametrize("python", ["3.12", "3.14"])
def test_study_of_0_2_0_resumes_and_loses_no_file(stub_pages, said, python):
    shutil.copytree(HERE / f"format_2/smoke_python_{python}", OUT)
    words, notes = "experiment=smoke refit=false n_jobs=1 output_dir=out", plant_notes()
    original = (OUT / "summary.csv").read_bytes()
    append_text(OUT / "summary.csv")
    assert run_words(words) == 2  # its manifest has that table's checksum
    assert "summary.csv was changed" in said()

    (OUT / "summary.csv").write_bytes(original)
    append_text(OUT / "summary.tex")  # and none for this file
    for name in ("manifest.json", "runs/01/run.json", "runs/01/predictions.csv"):
        (OUT / name).unlink()
    before = read_tree()
    assert run_words(words) == 0
    after = read_tree()
    assert notes.items() <= after.items() and after["runs/00/run.json"] == before["runs/00/run.json"]
    assert [path.read_bytes() for path in OUT.glob("backup-*/summary.tex")] == [before["summary.tex"]]
    assert len(energy_tune.load(OUT).best_params) == 2


def test_directory_without_a_file_record_tells_edited_figures_by_its_page(said):
    assert run_words(SAVINGS) == run_words("report out") == 0
    shutil.rmtree(OUT / ".energy-tune")
    notes, figure = plant_notes(), next(path for path in OUT.glob("figures/*.svg") if path.stem != "notes")
    original = figure.read_bytes()
    append_text(figure)
    assert run_words("report out") == 2
    assert f"{figure} was changed" in said()

    figure.write_bytes(original)
    append_text(OUT / "report.html")
    before = read_tree()
    assert run_words(f"{SAVINGS} dataset.exclude=2023-03") == 0
    (backup,) = map(read_tree, OUT.glob("backup-*"))
    assert {"report.html", "savings.json", f"figures/{figure.stem}.pdf"} <= backup.keys()
    assert backup.items() <= before.items() and notes.items() <= read_tree().items()

import shutil
from pathlib import Path

import pandas as pd
import pytest
from savings_helpers import daily_baseline, later, saved

import energy_tune
from energy_tune.analysis.savings.folder import load_savings
from energy_tune.cli.main import run
from energy_tune.store.model import save_model

RELEASED = Path(__file__).parents[1] / "store/format_1_models"
CHANGES = ("2023-03-01", "2023-12-31", 0.8), ("2023-05-02", "2023-05-09", 0)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(daily_baseline().model, tmp_path / "model")
    later(*CHANGES).to_csv("later.csv")


def test_the_folder_holds_what_python_and_predict_give_and_can_be_drawn_again(said):
    assert run(["savings", "model", "input=later.csv", "output_dir=out"]) == 0
    result, told = saved(later(*CHANGES)), said()
    assert list(result.table) == ["period", "baseline", "actual", "saving", "lower", "upper", "coverage"]
    assert list(result.events) == ["start", "end", "kind", "size"]
    pd.testing.assert_frame_equal(pd.read_csv("out/savings.csv"), result.table)
    pd.testing.assert_frame_equal(pd.read_csv("out/events.csv"), result.events)
    assert load_savings(Path("out")).verdict[:3] == result.verdict[:3]
    assert result.verdict[0] in told
    assert run(["predict", "model", "input=later.csv", "output=predicted.csv"]) == 0
    assert result.verdict[0] in said()

    page = Path("out/report.html").read_text(encoding="utf-8")
    assert result.verdict[0] in page
    shutil.rmtree("model")
    assert run(["report", "out", "format=pdf"]) == 0
    assert Path("out/report.html").read_text(encoding="utf-8") == page
    assert Path("out/figures/cumulative_saving.pdf").read_bytes().startswith(b"%PDF")
    Path("out/days.csv").write_text("start\n")
    assert run(["report", "out"]) == 2
    assert "damaged" in said()


def test_python_writes_nothing_unless_asked_and_replaces_only_its_own(no_figures):
    before = set(Path().rglob("*"))
    saved(later())
    assert set(Path().rglob("*")) == before
    saved(later(), "output_dir=out", typical_year=later()[["temperature"]])
    Path("out/notes.txt").write_text("mine")
    saved(later(*CHANGES), "output_dir=out")
    assert Path("out/notes.txt").exists()
    assert not Path("out/typical_year.csv").exists()
    assert len(pd.read_csv("out/events.csv")) == 2


def test_a_model_stored_by_the_first_release_gives_a_saving():
    study = energy_tune.predict(RELEASED / "towt", data=RELEASED / "series_new.csv")
    frame = pd.read_csv(RELEASED / "series_new.csv").assign(kwh=0.7 * study.table["predicted"])
    assert energy_tune.savings(RELEASED / "towt", data=frame).total.share == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("model", "input=FILE"),
        ("model input=later.csv output_dir=.", "events.csv already exists"),
        ("model input=later.csv output_dir=later.csv", "is a file"),
        ("model input=later.csv confidence=100", "confidence"),
        ("model input=later.csv currency=EUR", "give price too"),
        ("model input=later.csv adjust=2023-03", "PERIOD=AMOUNT"),
        ("model input=later.csv adjust=2023-03=1,200", "PERIOD=AMOUNT"),
        ("model input=later.csv adjust=2031=5%", "outside the reporting period"),
        ("model input=later.csv dataset.exclude=2023", "exclude"),
        ("model input=events.csv", "no readings of 'kwh'"),
        (f"{RELEASED}/svr input=later.csv", "without time stamps"),
    ],
)
def test_mistakes_are_told_and_change_nothing(said, words, cause):
    later()[["temperature"]].to_csv("events.csv")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert run(["savings", *words.split()]) == 2
    assert cause in said()
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_helpers import office
from report_helpers import buildings, tuned, tuned_on

from energy_tune.cli.main import run

pytestmark = pytest.mark.usefixtures("no_figures")


def predicted(folder, frame):
    frame.to_csv("new.csv", index=False)
    assert run(["predict", str(folder), "input=new.csv", "output=out.csv"]) == 0
    return pd.read_csv("out.csv", keep_default_na=False)


def saving_in(text):
    found = re.search(r"minus actual\): (\S+) \S+ \(90% interval (\S+) to (\S+)\)", text)
    return [float(number.replace(",", "")) for number in found.groups()]


def test_intervals_hold_nine_in_ten_unseen_buildings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = tuned(tmp_path / "uci", "dataset=uci_energy", "optimizer=none", "runs=1")
    rows = pd.read_csv(study / "runs/00/predictions.csv").query("split == 'test'")["row"]
    found = predicted(study, pd.read_csv(Path(__file__).parents[2] / "data/uci_energy.csv").iloc[rows])
    assert 0.85 <= found["heating_load"].between(found["lower"], found["upper"]).mean() <= 0.95


def test_a_cut_is_found_and_drift_is_not_taken_for_one(tmp_path, monkeypatch, said):
    monkeypatch.chdir(tmp_path)
    frame = office(weeks=30, drift=4)
    before, after = frame.iloc[:-840], frame.iloc[-840:]
    study = tuned_on(before, tmp_path / "office", "model=towt", "optimizer=none", "runs=1")
    found = predicted(study, after)
    errors = found["predicted"] - found["kwh"]
    total, lower, upper = saving_in(said())
    assert total == pytest.approx(errors.sum(), abs=1)
    assert lower < 0 < upper
    assert upper - total > 4 * 1.645 * errors.std() * np.sqrt(len(errors))  # if errors were independent

    # The rows that it was trained on are given too, and must not dilute the saving.
    predicted(study, pd.concat([before.iloc[:500], after.assign(kwh=0.9 * after["kwh"])]))
    told = said()
    _, lower, upper = saving_in(told)
    assert 0 < lower < 0.1 * after["kwh"].sum() < upper
    assert "leave out 500 rows" in told
    assert "ASHRAE" not in told


def test_rows_beyond_the_data_and_gaps_are_marked(study, said):
    new = pd.DataFrame(
        {
            "note": list("abcd"),
            "wall": [0.5, 7, 0.5, None],
            "window": 0.5,
            "glass": ["double", "double", "quadruple", "Double"],
        }
    )
    found = predicted(study, new)
    assert found["note"].tolist() == list("abcd")
    assert found["out_of_range"].tolist() == [False, True, True, False]
    assert found["out_of_range_inputs"].tolist() == ["", "wall", "glass", ""]
    assert found["missing_inputs"].tolist() == ["", "", "glass", "wall"]
    assert "In 2 rows, marked out_of_range" in said()


def test_training_rows_give_no_saving(study, said):
    rows = pd.read_csv(study / "runs/00/predictions.csv").query("split == 'train'")["row"]
    predicted(study, buildings().iloc[rows])
    assert "no saving is given" in said()


def test_its_own_output_can_be_read_again_and_replaced(study):
    first = predicted(study, buildings())
    second = predicted(study, first)
    np.testing.assert_allclose(second["predicted"], second["predicted (input)"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("study input=new.csv output=new.csv", "is an input"),
        ("study input=new.csv output=study/metrics.csv", "already exists"),
        ("study input=new.csv output=new.csv/out.csv", "is a file"),
        ("study input=new.csv output=out.xlsx", "ends in .csv"),
        ("study input=absent.csv output=out.csv", "no file"),
        ("study input=study/metrics.csv output=out.csv", "lacks 'wall'"),
        ("study/runs input=new.csv output=out.csv", "no tuned model"),
    ],
)
def test_mistakes_are_told_and_change_nothing(study, said, words, cause):
    buildings().to_csv("new.csv", index=False)
    before = {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()}
    assert run(["predict", *words.split()]) == 2
    assert cause in said()
    assert {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()} == before


@pytest.mark.parametrize("lost", ["rows.npz", "plan/features.json"])
def test_a_damaged_model_is_told(study, said, lost):
    (study / "model" / lost).write_text("cut short")
    assert run(["predict", "study", "input=new.csv", "output=out.csv"]) == 2
    assert "damaged" in said()

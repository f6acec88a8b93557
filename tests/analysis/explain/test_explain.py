import json
import shutil
from dataclasses import replace
from itertools import product
from math import factorial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bill_helpers import bills, weather
from model_helpers import office
from report_helpers import buildings, tuned

import energy_tune
from energy_tune.analysis.explain.explain import Explain, attribution_of
from energy_tune.analysis.explain.explanation import Explanation
from energy_tune.api.explain import explain
from energy_tune.cli.main import run
from energy_tune.core.workers import Workers
from energy_tune.models.per_day import days_of
from energy_tune.store.model import load_model

pytestmark = pytest.mark.usefixtures("no_figures")


def test_on_trnsys49_the_values_are_brute_forces_and_the_ranking_is_the_datas(tmp_path):
    study = tuned(tmp_path / "study", "dataset=trnsys49", "iterations=8")
    assert run(["explain", str(study), "n_jobs=1"]) == 0
    model = load_model(study)
    rows, names = model.all_rows, list(model.train.sources())
    background = rows.x[json.loads((study / "explain/about.json").read_text())["background_rows"]]
    expected = np.zeros((49, 7))
    for kept in map(np.array, product([False, True], repeat=7)):
        mixed = np.where(kept, rows.x[:, None], background).reshape(-1, 7)
        worth = model.predictor.predict(replace(rows, x=mixed)).reshape(49, -1).mean(1)
        for j in range(7):
            others = kept.sum() - kept[j]
            expected[:, j] += (
                (1 if kept[j] else -1) * worth * factorial(others) * factorial(6 - others) / 5040
            )
    values = pd.read_csv(study / "explain/shap_values.csv")
    assert np.abs(values[names].to_numpy() - expected).max() < 1e-4 * rows.y.std()

    importance = pd.read_csv(study / "explain/importance.csv")
    assert importance["feature"].tolist()[:2] == ["south_window_ratio", "wall_insulation_mm"]
    assert importance["share"].sum() == pytest.approx(1)


def test_the_one_real_interaction_is_the_strongest(study):
    assert run(["explain", "study/model", "n_jobs=1"]) == 0
    strongest = pd.read_csv(study / "explain/interactions.csv").iloc[0]
    assert {strongest["feature_a"], strongest["feature_b"]} == {"window", "glass"}


@pytest.mark.parametrize("command", ["explain", "design"])
@pytest.mark.parametrize("own", ["report.html", "figures/{figure}.svg", "{command}/about.json"])
def test_a_users_files_beside_a_copied_model_are_never_replaced(study, said, command, own):
    shutil.copytree(study / "model", "project/model")
    own = Path(
        "project", own.format(command=command, figure={"explain": "shap_importance"}.get(command, command))
    )
    own.parent.mkdir(exist_ok=True)
    own.write_text("mine")
    quick = "rows=2" if command == "explain" else "runs=1"
    assert run([command, "project", quick]) == 2
    assert "output_dir" in said()
    assert run([command, "project", quick, "output_dir=new"]) == 0
    assert Path("new", command, "about.json").is_file()
    assert own.read_text() == "mine"


def test_explaining_again_keeps_what_the_user_added(study):
    assert run(["explain", "study", "rows=5"]) == 0
    (study / "explain/notes.txt").write_text("mine")
    assert run(["explain", "study", "rows=3"]) == 0
    assert len(pd.read_csv(study / "explain/shap_values.csv")) == 3
    assert (study / "explain/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "more", ["", "horizon=24", "horizon=24 model.for_meters=false", "horizon=24 issued=00:00"]
)
def test_the_closed_form_of_a_time_series_equals_enumeration(more, monkeypatch):
    words = f"dataset.target=kwh runs=1 iterations=1 population=5 evaluation=exact n_jobs=1 {more}"
    model = energy_tune.run(*words.split(), data=office(weeks=5, drift=10)).model
    attribution, _ = attribution_of(model, Explain(rows=3, background=4))
    attribution.rows.x[0, attribution.groups[0]] -= 20  # colder than any training row

    def shared_out():
        pairs = attribution.interactions(np.arange(3), np.arange(len(attribution.groups)), Workers())
        return np.r_[attribution.values(Workers()).ravel(), pairs.ravel()]

    assert attribution.method == "closed form"
    closed = shared_out()
    monkeypatch.setattr(type(attribution), "method", "enumeration")
    np.testing.assert_allclose(closed, shared_out(), atol=1e-3)


def test_a_study_in_memory_is_written_only_to_a_named_folder(tmp_path):
    study = energy_tune.run("dataset.target=load", "runs=1", "iterations=2", "n_jobs=1", data=buildings())
    found = explain(study, "rows=5", f"output_dir={tmp_path / 'new'}")
    stored = Explanation.read(tmp_path / "new/explain")
    assert stored.sentences == found.sentences
    pd.testing.assert_frame_equal(stored.sobol, found.sobol)


@pytest.mark.parametrize("file", ["about.json", "importance.csv", "sobol.csv"])
def test_a_damaged_file_is_named(study, said, file):
    assert run(["explain", "study", "rows=3"]) == 0
    (study / "explain" / file).write_text("{}")
    assert run(["report", "study"]) == 2
    assert f"{file} is damaged" in said()


@pytest.mark.parametrize("words", ["model=blend horizon=24", "model=degree_days", "model=linear horizon=1"])
def test_the_values_add_up_to_the_models_own_prediction(words):
    sources = {"data": bills(weather(), 24, noise=5), "weather": weather()}
    sources = {"data": office(weeks=5, drift=10)} if "blend" in words else sources
    study = energy_tune.run(
        "dataset.target=kwh", "optimizer=none", "runs=1", "n_jobs=1", *words.split(), **sources
    )
    values = explain(study, "rows=6", "background=4", "sobol_samples=64", "n_jobs=1").shap_values
    rows = study.model.all_rows
    own = pd.Series(study.model.predictor.predict(rows) / days_of(rows), rows.row)
    np.testing.assert_allclose(values.drop(columns=["row", "predicted"]).sum(axis=1), own[values["row"]])

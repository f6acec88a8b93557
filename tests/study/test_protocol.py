"""The refit, nested cross-validation, and the seeds of random models."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from model_helpers import office
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from study_helpers import write_table

import energy_tune

TINY = ("dataset.target=kwh", "iterations=2", "population=5", "n_jobs=1")


@pytest.fixture
def table(command, tmp_path):
    return write_table(tmp_path, rows=60)


def rows_by_run(study, split):
    return [rows["row"].to_numpy() for _, rows in study.predictions.query("split == @split").groupby("run")]


def test_the_saved_model_has_seen_all_rows_and_the_scores_have_not(table):
    x, y = table.drop(columns="kwh"), table["kwh"]
    both = [
        energy_tune.run(*TINY, "runs=1", *keys, data=table, model=LinearRegression())
        for keys in ([], ["refit=false"])
    ]
    pd.testing.assert_frame_equal(both[0].metrics, both[1].metrics)
    (train,) = rows_by_run(both[0], "train")
    for study, seen in zip(both, (x.index, train), strict=True):
        expected = LinearRegression().fit(x.loc[seen], y[seen]).predict(x)
        np.testing.assert_allclose(study.model.predict(table)["predicted"], expected)


@pytest.mark.parametrize(("keys", "refitted"), [([], False), (["refit=true"], True)])
def test_named_test_rows_stay_out_of_the_saved_model_unless_asked(command, keys, refitted):
    frame = office(weeks=4)
    frame.loc[504:, "kwh"] *= 0.8  # a retrofit
    study = energy_tune.run(*TINY, "model=towt", "runs=1", "split.test_from=2021-03-22", *keys, data=frame)
    assert study.manifest.refitted == refitted
    saving = 1 - frame["kwh"][504:].sum() / study.model.predict(frame[504:])["predicted"].sum()
    assert saving < 0.17 if refitted else saving == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("model", ["svr", "mlp", "gaussian_process", "blend"])
def test_a_refit_fits_the_test_rows_no_worse(table, model):
    study = energy_tune.run(*TINY, "runs=1", f"model={model}", data=table)
    (test,) = rows_by_run(study, "test")
    errors = (study.model.predict(table)["predicted"] - table["kwh"])[test]
    assert study.manifest.refitted and np.sqrt(np.mean(errors**2)) < study.metrics["rmse"].iloc[-1]


def test_outer_folds_test_each_row_once_in_each_repeat_as_scikit_learn_scores_them(table):
    keys = ("split=kfold", "split.outer_folds=3", "split.repeats=2", "runs=1")
    study = energy_tune.run(*TINY, *keys, data=table, model=LinearRegression())
    train, test = rows_by_run(study, "train"), rows_by_run(study, "test")
    for repeat in (test[:3], test[3:]):
        assert sorted(np.concatenate(repeat)) == list(range(60))
    assert set(test[0]) != set(test[3])
    folds = list(zip(train, test, strict=True))
    expected = cross_val_score(LinearRegression(), table.drop(columns="kwh"), table["kwh"], cv=folds)
    np.testing.assert_allclose(study.metrics.query("split == 'test'")["r2"], expected)


def test_an_outer_fold_keeps_the_best_of_its_searches_and_never_sees_its_test_rows(table):
    keys = (*TINY, "split=kfold", "split.outer_folds=2")
    one, three = (energy_tune.run(*keys, f"runs={runs}", data=table) for runs in (1, 3))
    assert three.best_params["run"].tolist() == [0, 1]
    assert three.best_params["cv_score"][0] >= one.best_params["cv_score"][0]
    table.loc[rows_by_run(one, "test")[1], "kwh"] *= 1.3
    changed = energy_tune.run(*keys, "runs=1", data=table)
    pd.testing.assert_series_equal(*(s.best_params.drop(columns="seconds").loc[1] for s in (one, changed)))


def test_in_time_the_outer_folds_are_rolling_origins(command):
    study = energy_tune.run(
        *TINY, "model=towt", "runs=1", "split=kfold", "split.outer_folds=4", data=office(4)
    )
    expected = TimeSeriesSplit(4, test_size=84).split(range(672))
    for train, test, pair in zip(
        rows_by_run(study, "train"), rows_by_run(study, "test"), expected, strict=True
    ):
        assert (train.tolist(), test.tolist()) == (pair[0].tolist(), pair[1].tolist())
    assert len(study.model.fitted_rows) == 672


@pytest.mark.parametrize("keys", ["split.repeats=3", "split=kfold split.test_size=0.3"])
def test_a_key_that_the_split_would_ignore_is_refused(table, keys):
    with pytest.raises(energy_tune.UserError, match="split=kfold"):
        energy_tune.run(*TINY, *keys.split(), data=table)


@pytest.mark.parametrize(
    ("model", "distinct"),
    [("random_forest model.space.n_estimators=5", 3), ("elm", 3), ("mlp", 3), ("knn", 1)],
)
def test_each_run_of_a_random_model_has_its_own_seed(table, model, distinct):
    study = energy_tune.run(*TINY, "optimizer=none", "runs=3", *f"model={model}".split(), data=table)
    assert study.metrics.query("split == 'test'")["rmse"].nunique() == distinct
    assert study.manifest.deterministic == (distinct == 1)


@pytest.mark.parametrize("exports", [False, True])
def test_only_a_meter_that_has_been_negative_gets_negative_predictions(command, exports):
    frame = office(weeks=3)
    frame["kwh"] = 40 - 2 * frame["temperature"] - 25 * exports
    frame["kwh"] = frame["kwh"].clip(lower=None if exports else 1) + np.random.default_rng(0).random(504) * 9
    model = energy_tune.run(*TINY, "runs=1", data=frame, model=LinearRegression()).model
    hot = model.predict(frame.drop(columns="kwh").assign(temperature=frame["temperature"] + 15))
    assert (hot.min() < 0).tolist() == [exports] * 2 + [exports]


@pytest.mark.parametrize("model", ["linear", "svr", "knn"])
def test_a_bills_length_counts(command, model):
    rng = np.random.default_rng(0)
    ends = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(24, 38, 37).cumsum(), "D")
    bills = pd.DataFrame({"start": ends[:-1], "end": ends[1:], "temperature": rng.uniform(0, 20, 36)})
    bills["kwh"] = 70.0 * (bills["end"] - bills["start"]).dt.days
    study = energy_tune.run(*TINY, f"model={model}", "runs=1", data=bills)
    assert study.metrics["cv_rmse"].max() < 0.01 and study.baselines["cv_rmse"].max() < 0.01


def test_resource_tracker_starts_before_background_work():
    script = (
        "import psutil; from energy_tune.study.meanwhile import begin_early;"
        "begin_early(lambda: print([child.cmdline() for child in psutil.Process().children()]))"
    )
    assert "resource_tracker" in subprocess.check_output([sys.executable, "-c", script], text=True)

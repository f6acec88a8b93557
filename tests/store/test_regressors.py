"""scikit-learn's models are stored as arrays, and predict what scikit-learn does."""

import itertools
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from model_helpers import curved_rows, rows_of, shipped_model, training_on
from sklearn import ensemble
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from energy_tune.core.errors import UserError
from energy_tune.core.workers import Workers
from energy_tune.models.scaling import Scaling
from energy_tune.models.scikit import ScikitPredictor
from energy_tune.store.estimator import load_estimator
from energy_tune.store.predictor import load_predictor, save_predictor

ESTIMATORS_1_7 = Path(__file__).with_name("format_2_estimators_sklearn_1.7")
UNSCALED = Scaling(np.zeros(3), np.zeros(3), np.ones(3), 0.0, 1.0)
# Distances tie on a grid, and its midpoints lie on the trees' thresholds, up to single precision.
GRID = np.array(list(itertools.product(np.arange(5) / 5, repeat=3)))
NEW_ROWS = rows_of(np.r_[GRID, GRID + 0.1], np.zeros(2 * len(GRID)))
DOUBLING_MODULE = """
from sklearn.base import BaseEstimator

class Doubler(BaseEstimator):
    def fit(self, x, y=None):
        return self

    def transform(self, x):
        return 2 * x
"""


class DoubledRidge(Ridge):
    def predict(self, x):
        return 2 * super().predict(x)


def fit_and_save(estimator, directory):
    y = 1 + GRID @ [1, 2, 3] + np.random.default_rng(0).random(len(GRID))
    predictor = ScikitPredictor(UNSCALED, estimator.fit(GRID, y))
    save_predictor(predictor.to_stored_form(), directory)
    return predictor


@pytest.mark.parametrize(
    "name",
    "adaboost blend gradient_boosting knn mlp_backprop random_forest stacking svr_linear svr_poly".split(),  # noqa: SIM905
)
def test_built_in_model_is_stored_without_an_estimator(name, tmp_path):
    problem = shipped_model(name).prepare(training_on(curved_rows(80)), Workers())
    save_predictor(predictor := problem.fit(None), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["arrays.npz", "predictor.json"]
    rows = curved_rows(500, seed=1)
    np.testing.assert_array_equal(load_predictor(tmp_path).predict(rows), predictor.predict(rows))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.RandomForestRegressor(5),
        ensemble.GradientBoostingRegressor(n_estimators=1),
        ensemble.GradientBoostingRegressor(n_estimators=9, loss="huber"),
        ensemble.HistGradientBoostingRegressor(max_iter=9, loss="poisson"),
        ensemble.HistGradientBoostingRegressor(max_iter=9, loss="quantile", quantile=0.8),
        ensemble.AdaBoostRegressor(DecisionTreeRegressor()),
        ensemble.AdaBoostRegressor(Ridge(), n_estimators=5),
        ensemble.StackingRegressor([("a", Ridge()), ("b", "drop"), ("c", SVR())], Ridge(), passthrough=True),
        KNeighborsRegressor(3, algorithm="brute"),
        KNeighborsRegressor(3, weights="distance", p=1),
        MLPRegressor(hidden_layer_sizes=(4, 3), activation="logistic", max_iter=9),
        MLPRegressor(hidden_layer_sizes=4, activation="tanh", loss="poisson", max_iter=9),
        SVR(kernel="poly", degree=4, coef0=1),
        SVR(epsilon=100),
        Ridge(fit_intercept=False),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_changed_settings_are_stored_as_arrays(estimator, tmp_path):
    expected = fit_and_save(estimator, tmp_path).predict(NEW_ROWS)
    assert not list(tmp_path.glob("*.skops"))
    np.testing.assert_allclose(load_predictor(tmp_path).predict(NEW_ROWS), expected, rtol=1e-10)


@pytest.mark.parametrize(
    "estimator",
    [DoubledRidge(), SVR(kernel="sigmoid"), ensemble.HistGradientBoostingRegressor(categorical_features=[1])],
    ids=lambda estimator: type(estimator).__name__,
)
def test_unsupported_settings_stay_an_estimator(estimator, tmp_path):
    fit_and_save(estimator, tmp_path)
    assert list(tmp_path.glob("*.skops"))


@pytest.mark.parametrize("index", [-7, 10**6])
@pytest.mark.parametrize(
    "array_name", ["array_3", "array_4", "array_5"], ids=["roots", "children", "columns"]
)
def test_forest_with_an_index_out_of_range_is_refused(tmp_path, array_name, index):
    fit_and_save(ensemble.RandomForestRegressor(2), tmp_path)
    with np.load(tmp_path / "arrays.npz") as stored:
        arrays = dict(stored)
    arrays[array_name].flat[0] = index
    np.savez(tmp_path / "arrays.npz", **arrays)
    with pytest.raises((UserError, ValueError), match="a decision tree"):
        load_predictor(tmp_path).predict(NEW_ROWS)


@pytest.mark.parametrize("name", ["own_class_with_forest", "scaler_with_boosting"])
def test_own_estimator_names_its_scikit_learn_before_asking_for_trust(name):
    with pytest.raises(UserError, match=r"Install scikit-learn==1\.7\.2") as raised:
        load_estimator(ESTIMATORS_1_7 / f"{name}.skops", trust=())
    assert "trust" not in str(raised.value).rpartition(".skops")[2]


def test_own_estimator_that_outlives_its_scikit_learn_opens_with_trust(tmp_path, monkeypatch):
    path = shutil.copy(ESTIMATORS_1_7 / "own_class_with_ridge.skops", tmp_path)
    with pytest.raises(UserError, match=r"needs doubling\.Doubler"):
        load_estimator(Path(path), trust=["doubling"])
    (tmp_path / "doubling.py").write_text(DOUBLING_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"trust=doubling\.Doubler"):
        load_estimator(Path(path), trust=())
    assert "doubling" not in sys.modules
    estimator = load_estimator(Path(path), trust=["doubling"])
    del sys.modules["doubling"]
    assert estimator.predict(np.full((1, 2), 0.5)) == pytest.approx(1.5, abs=0.05)

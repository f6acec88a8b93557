import numpy as np
import pytest
from model_helpers import curved_rows, shipped_model, training_on
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from energy_tune.core.errors import UserError
from energy_tune.core.workers import Workers
from energy_tune.models.linear import least_squares

RIDGE = "sklearn.linear_model.Ridge"


@pytest.mark.parametrize(
    ("name", "changes", "point", "reference"),
    [
        ("linear", {}, [7.0], Ridge(7.0)),
        ("sklearn", {"_target_": RIDGE, "space": {"alpha": {"low": 1, "high": 9}}}, [7.0], Ridge(7.0)),
        ("knn", {}, [4, 1], KNeighborsRegressor(4, weights="distance")),
    ],
)
def test_folds_match_a_scikit_learn_pipeline(name, changes, point, reference):
    training = training_on(curved_rows(60))
    rows, pipeline = training.rows, make_pipeline(StandardScaler(), reference)
    expected = cross_val_predict(pipeline, rows.x, rows.y, cv=training.folds)[training.held]
    problem = shipped_model(name, **changes).prepare(training, Workers())
    np.testing.assert_allclose(problem.out_of_fold(np.array(point)), expected)


def test_collinear_inputs_share_their_slope():
    x = np.random.default_rng(0).normal(size=(30, 1))
    slopes, intercept = least_squares(np.c_[x, x], 4 * x[:, 0] + 1)
    np.testing.assert_allclose([*slopes, intercept], [2, 2, 1])


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("knn", {"space": {"n_neighbours": 3}}, "Did you mean 'n_neighbors'"),
        ("knn", {"space": {"n_neighbors": {"integer": False}}}, "integer: true"),
        ("knn", {"space": {"weights": {"choices": ["uniform", "near"]}}}, "model.space.weights"),
        ("adaboost", {"space": {"estimator__max_depth": {"low": 0}}}, "model.space.estimator__max_depth"),
        ("elm", {"space": {"hiden": 5}}, "Did you mean 'hidden'"),
        ("elm", {"space": {"hidden": {"high": 10**6}}}, "model.space.hidden"),
        ("sklearn", {}, "_target_ is not set"),
        ("sklearn", {"_target_": "sklearn.svm.SVC"}, "not a scikit-learn regressor"),
        ("sklearn", {"_target_": "json.dumps"}, "neither a Model nor"),
        ("sklearn", {"_target_": "sklearn.svm.Nothing"}, "cannot find"),
        ("sklearn", {"_target_": RIDGE, "arguments": {"beta": 1}}, "beta"),
        ("sklearn", {"_target_": RIDGE, "arguments": {"alpha": -1}}, "alpha"),
        ("blend", {"members": {"towt": {"knots": 3}}}, "model.members.towt.knots"),
        (
            "blend",
            {"members": {"net": {"_target_": "energy_tune.models.mlp.MlpModel"}}},
            "cannot be a member",
        ),
    ],
)
def test_mistakes_are_told_before_any_work(name, changes, message):
    with pytest.raises(UserError, match=message):
        shipped_model(name, **changes)


def test_a_candidate_that_cannot_be_fitted_fails_alone():
    problem = shipped_model("knn").prepare(training_on(curved_rows(15)), Workers())
    assert np.isnan(problem.losses(np.array([[3.0, 0], [25, 0]]))).tolist() == [False, True]


def test_the_seed_decides_a_random_model():
    rows, model = curved_rows(40), shipped_model("random_forest", space={"n_estimators": 3})
    first, again, other = (
        model.prepare(training_on(rows, seed=s), Workers()).out_of_fold(None) for s in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


def test_search_rows_limits_the_folds_but_not_the_winner():
    training = training_on(curved_rows(90))
    problem = shipped_model("knn", search_rows=10, space={"n_neighbors": 10}).prepare(training, Workers())
    assert len(np.unique(problem.out_of_fold(None).round(8))) == 3  # each fold's mean
    assert len(problem.fit(None).regressor.y) == 90
    assert problem.notes == {"search_rows": 10}


def test_fit_rows_limits_the_winner_and_says_so():
    problem = shipped_model("knn", fit_rows=70).prepare(training_on(curved_rows(90)), Workers())
    assert len(problem.fit(None).regressor.y) == 70
    assert problem.notes == {"fit_rows": 70}

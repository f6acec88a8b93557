import json
import subprocess
import sys

import numpy as np
import pytest
import skops.io
from model_helpers import curved_rows, rows_of, shipped_model, training_on
from sklearn.preprocessing import FunctionTransformer

from energy_tune.core.errors import UserError
from energy_tune.core.workers import Workers
from energy_tune.store.predictor import load_predictor, save_predictor


def saved(name, folder, **changes):
    predictor = shipped_model(name, **changes).prepare(training_on(curved_rows(40)), Workers()).fit(None)
    save_predictor(predictor, folder)
    return predictor


def a_tree(folder):
    return saved("sklearn", folder, _target_="sklearn.tree.ExtraTreeRegressor")


def rewrite_estimator(folder, change):
    path = folder / "estimator_0.skops"
    stored = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    change(stored)
    skops.io.dump(stored, path)


def write_first_format(folder, name="linear.LinearPredictor", version=1):
    scaling = {"fill": {"array": "one"}, "centre": {"array": "one"}, "spread": {"array": "two"}}
    scaling |= {"target_centre": 10.0, "target_spread": 3.0}
    fields = {"scaling": {"class": "scaling.Scaling", "fields": scaling}, "slopes": {"array": "two"}}
    predictor = {"class": name, "fields": fields | {"intercept": 0.5}}
    (folder / "predictor.json").write_text(json.dumps({"format_version": version, "predictor": predictor}))
    np.savez(folder / "arrays.npz", one=[1.0], two=[2.0])


def test_the_first_format_still_opens(tmp_path):
    write_first_format(tmp_path)
    rows = rows_of(np.array([[5.0], [np.nan]]), np.zeros(2))
    assert load_predictor(tmp_path).predict(rows).tolist() == [23.5, 11.5]


@pytest.mark.parametrize("name", ["pathlib.Path", "energy_tune.models.base.Training", "json.loads"])
def test_only_predictors_are_built(name, tmp_path):
    write_first_format(tmp_path, name)
    with pytest.raises(UserError, match="no known predictor"):
        load_predictor(tmp_path)


def test_a_newer_format_is_named(tmp_path):
    write_first_format(tmp_path, version=99)
    with pytest.raises(UserError, match="newer energy-tune"):
        load_predictor(tmp_path)


@pytest.mark.parametrize("file", ["predictor.json", "arrays.npz", "estimator_0.skops"])
def test_a_file_cut_short_is_told(file, tmp_path):
    a_tree(tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:100])
    with pytest.raises(UserError, match="damaged"):
        load_predictor(tmp_path)


def test_an_estimator_that_holds_a_function_is_refused(tmp_path):
    a_tree(tmp_path)
    rewrite_estimator(tmp_path, lambda stored: stored.update(estimator=FunctionTransformer(json.dumps)))
    with pytest.raises(UserError, match=r"json\.dumps"):
        load_predictor(tmp_path)


def test_a_tree_that_points_outside_itself_is_refused(tmp_path):
    a_tree(tmp_path)
    rewrite_estimator(tmp_path, lambda stored: stored["estimator"].tree_.children_right.put(0, 10**6))
    with pytest.raises(UserError, match="points outside"):
        load_predictor(tmp_path)


def test_another_scikit_learn_is_accepted_only_if_it_predicts_the_same(tmp_path):
    predictor, rows = a_tree(tmp_path), curved_rows(5)
    rewrite_estimator(tmp_path, lambda stored: stored.update(version="1.0.0"))
    np.testing.assert_array_equal(load_predictor(tmp_path).predict(rows), predictor.predict(rows))
    rewrite_estimator(tmp_path, lambda stored: stored.update(expected=stored["expected"] + 1))
    with pytest.raises(UserError, match=r"scikit-learn==1\.0\.0"):
        load_predictor(tmp_path)


def test_plain_predictors_need_no_heavy_library(tmp_path):
    saved("elm", tmp_path)
    script = (
        "import sys, pathlib; from energy_tune.models import deep, towt, gaussian_process;"
        "from energy_tune.store import predictor as store;"
        "store.load_predictor(pathlib.Path(sys.argv[1]));"
        "print(*{'sklearn', 'skops', 'jax', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""

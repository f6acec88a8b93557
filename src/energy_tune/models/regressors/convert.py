"""Copying the arrays out of a fitted scikit-learn regressor.

Only an object's class name and `__getstate__` are used, so a stored one is converted without being built.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.models.regressors.base import (
    KernelRegressor,
    LayeredRegressor,
    MedianRegressor,
    NeighborsRegressor,
    Regressor,
    StackedRegressor,
)
from energy_tune.models.regressors.forest import ForestRegressor

NEIGHBORS_PARAMETERS = ("n_neighbors", "weights", "algorithm", "leaf_size", "metric", "p")


class UnsupportedEstimatorError(Exception):
    """The estimator, or one of its settings, has no `Regressor`."""


@dataclass(frozen=True)
class StoredObject:
    """An object in a file, of a class that was not imported."""

    class_path: str
    state: Any

    def __getstate__(self) -> Any:
        return self.state


def convert_verified(estimator: Any, predict_probe: Callable[[Any], tuple[Array, Array]]) -> Regressor | None:
    """Return `estimator` as arrays, or None unless that form repeats the predictions of `predict_probe`."""
    try:
        regressor = convert_estimator(estimator)
    except UnsupportedEstimatorError, KeyError:  # a later scikit-learn may rename an attribute
        return None
    probe, expected = predict_probe(estimator)
    return regressor if np.allclose(regressor.predict(probe), np.ravel(expected)) else None


def convert_estimator(estimator: Any) -> Regressor:
    """Return the regressor that predicts what `estimator` does, or raise UnsupportedEstimatorError."""
    name, state = _unpack(estimator)
    match name, state:
        case "Ridge" | "LinearSVR", _:
            return LayeredRegressor([state["coef_"].ravel()], [np.ravel(state["intercept_"])], ["identity"])
        case "MLPRegressor", {"coefs_": weights}:
            activations = [*[state["activation"]] * (len(weights) - 1), state["out_activation_"]]
            return LayeredRegressor(weights, state["intercepts_"], activations)
        case "SVR", {"kernel": "rbf" | "poly" as kernel}:
            expansion = state["support_vectors_"], state["dual_coef_"].ravel(), state["intercept_"].item()
            return KernelRegressor(
                *expansion, kernel, float(state["_gamma"]), state["coef0"], state["degree"]
            )
        case "KNeighborsRegressor", {"weights": str(), "metric": str(), "metric_params": None}:
            parameters = {key: state[key] for key in NEIGHBORS_PARAMETERS}
            return NeighborsRegressor(state["_fit_X"], state["_y"], parameters)
        case "DecisionTreeRegressor", _:
            return _convert_exact_trees([estimator], start=0, weight=1)
        case "RandomForestRegressor", {"estimators_": trees}:
            return _convert_exact_trees(trees, start=0, weight=1 / len(trees))
        case "GradientBoostingRegressor", {"init": None}:
            start = _unpack(state["init_"])[1]["constant_"].item()
            return _convert_exact_trees(
                [tree for (tree,) in state["estimators_"]], start, state["learning_rate"]
            )
        case "HistGradientBoostingRegressor", {"loss": str()}:
            return convert_histogram_trees(estimator)
        case "AdaBoostRegressor", {"estimators_": members}:
            weights = state["estimator_weights_"][: len(members)]  # boosting may stop early
            return MedianRegressor(list(map(convert_estimator, members)), weights)
        case "StackingRegressor", {"estimators_": members, "final_estimator_": final}:
            converted = list(map(convert_estimator, members))
            return StackedRegressor(converted, convert_estimator(final), state["passthrough"])
    raise UnsupportedEstimatorError(name)


def convert_histogram_trees(estimator: Any) -> ForestRegressor:
    """Return the trees of a HistGradientBoostingRegressor."""
    _, state = _unpack(estimator)
    trees = [_unpack(tree)[1]["nodes"] for (tree,) in state["_predictors"]]
    nodes = np.concatenate(trees)
    children = np.where(nodes["is_leaf"][:, None], -1, np.c_[nodes["left"], nodes["right"]].astype(int))
    start, splits = state["_baseline_prediction"].item(), (nodes["feature_idx"], nodes["num_threshold"])
    forest = _join_trees(start, list(map(len, trees)), children, *splits, nodes["value"])
    return replace(forest, has_log_link=state["loss"] in ("poisson", "gamma"))


def _convert_exact_trees(estimators: Sequence[Any], start: float, weight: float) -> ForestRegressor:
    trees = [_unpack(_unpack(estimator)[1]["tree_"])[1] for estimator in estimators]
    nodes, values = (np.concatenate([tree[key] for tree in trees]) for key in ("nodes", "values"))
    sizes, children = [len(tree["nodes"]) for tree in trees], np.c_[nodes["left_child"], nodes["right_child"]]
    forest = _join_trees(
        start, sizes, children, nodes["feature"], nodes["threshold"], weight * values.ravel()
    )
    return replace(forest, is_float32=True)


def _join_trees(
    start: float, sizes: Sequence[int], children: Array, columns: Array, thresholds: Array, values: Array
) -> ForestRegressor:
    """`children` counts the nodes of each tree from 0."""
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.where(children == -1, -1, children + np.repeat(roots, sizes)[:, None])
    indices = (part.astype(np.int32) for part in (roots, children, columns))
    return ForestRegressor(start, *indices, thresholds.copy(), values.copy())  # type: ignore[call-arg,arg-type]


def _unpack(estimator: Any) -> tuple[str, Mapping[str, Any]]:
    """Return the class name and the state of one of scikit-learn's own objects."""
    class_path = f"{type(estimator).__module__}.{type(estimator).__name__}"
    class_path = estimator.class_path if isinstance(estimator, StoredObject) else class_path
    if not class_path.startswith("sklearn."):
        raise UnsupportedEstimatorError(class_path)
    state = estimator.__getstate__()
    if not isinstance(state, Mapping) or state.get("is_categorical_") is not None:
        raise UnsupportedEstimatorError(class_path)
    return class_path.rpartition(".")[2], state

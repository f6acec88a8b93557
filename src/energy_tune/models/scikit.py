"""Any scikit-learn regressor, named by `_target_`."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import joblib
import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator, clone, is_regressor
from threadpoolctl import ThreadpoolController

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.failures import FitError
from energy_tune.core.rows import Rows
from energy_tune.core.settings import locate
from energy_tune.models.base import Predictor, Training
from energy_tune.models.refit import Learner, RefitModel
from energy_tune.models.regressors.base import RegressorPredictor
from energy_tune.models.scaled import Scaled
from energy_tune.models.scaling import Scaling

PROBE_ROW_COUNT = 16


@dataclass(frozen=True)
class ScikitPredictor(Predictor):
    scaling: Scaling
    estimator: Any

    def predict(self, rows: Rows) -> Array:
        with quiet_on_one_thread():
            return self.scaling.restore(self.estimator.predict(self.scaling.inputs(rows.x)).ravel())

    def to_stored_form(self) -> Predictor:
        from energy_tune.models.regressors.convert import convert_verified  # it imports Numba

        regressor = convert_verified(self.estimator, predict_probe)
        return RegressorPredictor(self.scaling, regressor) if regressor else self


class ScikitModel(RefitModel):
    # For the regressor's constructor: lists, and other estimators, each with a `_target_` of its own.
    arguments: dict[str, Any] = Field(default_factory=dict)
    estimator: Any = Field(
        None, exclude=True
    )  # one passed from Python, which `arguments` then only describes
    fit_rows: int | None = Field(20_000, ge=10)  # a regressor's cost may grow as the square of its rows

    def regressor(self, parameters: Mapping[str, Any]) -> Any:
        section = {"_target_": self.target, **self.arguments}
        regressor = _instantiate(section, "model") if self.estimator is None else clone(self.estimator)
        if not (isinstance(regressor, BaseEstimator) and is_regressor(regressor)):
            raise UserError(f"model._target_: {self.target} is not a scikit-learn regressor.")
        return regressor.set_params(**parameters)

    @property
    def is_random(self) -> bool:
        return bool(_unseeded(self.regressor({}))) and "random_state" not in self.space

    def defaults(self) -> dict[str, Any]:
        regressor = self.regressor({})
        _check_parameters(regressor, "model.arguments")
        return regressor.get_params()

    def check_value(self, name: str, value: Any) -> None:
        regressor = self.regressor({name: value})
        owner = regressor.get_params().get(name.rpartition("__")[0], regressor)
        hint = " For whole numbers, add integer: true." if isinstance(value, float) and value >= 1 else ""
        _check_parameters(owner, f"model.space.{name}", hint)

    def candidate(self, parameters: dict[str, Any]) -> Any:
        return parameters

    def learner(self, rows: Rows, training: Training) -> Learner:
        return partial(self.fit, Scaled.of(rows, training.preprocess), training.seed)

    def fit(self, rows: Scaled, seed: int, parameters: dict[str, Any]) -> Predictor:
        regressor = self.regressor(parameters)
        regressor.set_params(**dict.fromkeys(_unseeded(regressor), seed % 2**32))
        try:
            with quiet_on_one_thread():
                regressor.fit(rows.x, rows.y)
                regressor.predict(rows.x[:1])  # k-NN only now finds that it has too few rows
        except Exception as error:  # each library has its own kinds
            raise FitError(
                f"{self.name} cannot be fitted with {parameters}: {error}\nChange model.space, or the model.",
                f"{type(error).__name__}: {error}",
            ) from None
        return ScikitPredictor(rows.scaling, regressor)


def predict_probe(estimator: Any) -> tuple[Array, Array]:
    """Return a few fixed inputs and their predictions, which any stored form of `estimator` must repeat."""
    probe = np.random.default_rng(0).random((PROBE_ROW_COUNT, estimator.n_features_in_))
    with quiet_on_one_thread():
        return probe, estimator.predict(probe)


@contextmanager
def quiet_on_one_thread() -> Iterator[None]:
    """Runs already fill the cores, and a candidate that did not converge is judged by its score."""
    with _thread_pools().limit(limits=1), warnings.catch_warnings(action="ignore"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _unseeded(regressor: Any) -> list[str]:
    return [k for k, v in regressor.get_params().items() if k.endswith("random_state") and v is None]


def _check_parameters(estimator: Any, key: str, hint: str = "") -> None:
    """The checks that scikit-learn would make only when fitting."""
    if hasattr(estimator, "_parameter_constraints"):
        try:
            estimator._validate_params()
        except ValueError as error:
            raise UserError(f"{key}: {error}{hint}") from None


def described(value: Any) -> Any:
    """An estimator as config values. What they cannot hold is told by a hash, so that a change is seen."""
    if isinstance(value, BaseEstimator):
        kind = type(value)
        return {"_target_": f"{kind.__module__}.{kind.__name__}"} | described(value.get_params(deep=False))
    if isinstance(value, list | tuple):
        return list(map(described, value))
    if isinstance(value, dict):
        return {str(name): described(part) for name, part in value.items()}
    if value is None or type(value) in (bool, int, float, str):
        return value
    name = getattr(value, "__qualname__", None)
    return f"<{name or f'{type(value).__name__} {joblib.hash(value)}'}>"


def _instantiate(value: Any, key: str) -> Any:
    if isinstance(value, list | tuple):
        return [_instantiate(part, key) for part in value]
    if not isinstance(value, Mapping):
        return value
    arguments = {name: _instantiate(part, "model.arguments") for name, part in value.items()}
    if "_target_" not in arguments:
        return arguments
    target = arguments.pop("_target_")
    kind = locate(target, f"{key}._target_")
    if not (isinstance(kind, type) and hasattr(kind, "get_params")):
        raise UserError(f"{key}._target_: {target} is neither a Model nor a scikit-learn estimator class.")
    try:
        return kind(**arguments)
    except TypeError as error:
        raise UserError(f"model.arguments does not suit {target}: {error}.") from None

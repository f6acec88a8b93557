"""Fitted regressors that are arrays and a formula. Their fields are stored, and never change."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.rows import Rows
from energy_tune.models.base import Predictor
from energy_tune.models.scaling import Scaling

KERNEL_BLOCK_SIZE = 2**16  # kernel values computed at once, so that they stay in the processor's cache
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "logistic": lambda x: (1 + np.tanh(x / 2)) / 2,  # this form cannot overflow
    "exp": np.exp,
}


class Regressor(ABC):
    @abstractmethod
    def predict(self, x: Array) -> Array:
        """Return the scaled target for each row of the imputed and scaled inputs `x`."""


@dataclass(frozen=True)
class RegressorPredictor(Predictor):
    scaling: Scaling
    regressor: Regressor

    def predict(self, rows: Rows) -> Array:
        return self.scaling.restore(self.regressor.predict(self.scaling.inputs(rows.x)))


@dataclass(frozen=True)
class LayeredRegressor(Regressor):
    """A multi-layer perceptron. A linear model is one with a single layer."""

    weights: list[Array]
    biases: list[Array]
    activations: list[str]

    def predict(self, x: Array) -> Array:
        for weights, bias, activation in zip(self.weights, self.biases, self.activations, strict=True):
            x = ACTIVATIONS[activation](x @ weights + bias)
        return x.ravel()


@dataclass(frozen=True)
class KernelRegressor(Regressor):
    """An SVR with an RBF or a polynomial kernel."""

    support_vectors: Array
    coefficients: Array
    intercept: float
    kernel: str
    gamma: float
    coef0: float
    degree: int

    def predict(self, x: Array) -> Array:
        blocks = np.array_split(x, 1 + len(x) * len(self.coefficients) // KERNEL_BLOCK_SIZE)
        return np.concatenate([self._compute_kernel(b) @ self.coefficients for b in blocks]) + self.intercept

    def _compute_kernel(self, x: Array) -> Array:
        products = x @ self.support_vectors.T
        if self.kernel == "poly":
            base = self.gamma * products + self.coef0
            return math.prod([base] * self.degree, start=np.ones_like(base))  # far quicker than a power
        squared_norms = np.vecdot(x, x)[:, None] + np.vecdot(self.support_vectors, self.support_vectors)
        return np.exp(-self.gamma * (squared_norms - 2 * products))


@dataclass(frozen=True)
class NeighborsRegressor(Regressor):
    """The training rows of a k-NN regressor, and its constructor's arguments."""

    x: Array
    y: Array
    parameters: dict[str, Any]

    def predict(self, x: Array) -> Array:
        from energy_tune.models.scikit import quiet_on_one_thread

        with quiet_on_one_thread():
            return self._estimator.predict(x)

    @cached_property
    def _estimator(self) -> Any:
        # On a grid of designs many distances tie, and only scikit-learn's own search breaks them as it did.
        from sklearn.neighbors import KNeighborsRegressor

        return KNeighborsRegressor(**self.parameters).fit(self.x, self.y)


@dataclass(frozen=True)
class MedianRegressor(Regressor):
    """The weighted median of its members' predictions, as in AdaBoost.R2."""

    members: list[Regressor]
    weights: Array

    def predict(self, x: Array) -> Array:
        predictions = np.column_stack([member.predict(x) for member in self.members])
        order = np.argsort(predictions, axis=1)
        cumulative_weights = self.weights[order].cumsum(axis=1)
        median_rank = (cumulative_weights >= cumulative_weights[:, -1:] / 2).argmax(axis=1)
        rows = np.arange(len(x))
        return predictions[rows, order[rows, median_rank]]


@dataclass(frozen=True)
class StackedRegressor(Regressor):
    """A final regressor on its members' predictions and, with `passthrough`, on the inputs too."""

    members: list[Regressor]
    final: Regressor
    passthrough: bool

    def predict(self, x: Array) -> Array:
        predictions = [member.predict(x) for member in self.members]
        return self.final.predict(np.column_stack([*predictions, x] if self.passthrough else predictions))

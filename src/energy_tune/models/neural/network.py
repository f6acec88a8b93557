"""A network with one hidden layer, whose weights are one flat vector.

The vector holds, for each hidden unit in turn, its input weights, its bias and its output weight;
the output's bias comes last.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.rows import Rows
from energy_tune.models.base import Predictor
from energy_tune.models.scaling import Scaling

type Activation = Literal["tanh", "sigmoid", "relu"]


@dataclass(frozen=True)
class NetworkPredictor(Predictor):
    scaling: Scaling
    weights: Array
    activation: Activation

    def predict(self, rows: Rows) -> Array:
        x = self.scaling.inputs(rows.x)
        units = units_of(self.weights, x.shape[1])
        return self.scaling.restore(hidden_layer(x, units, self.activation) @ units[:, -1] + self.weights[-1])


def weight_count(inputs: int, hidden: int) -> int:
    return hidden * (inputs + 2) + 1


def units_of(weights: Array, inputs: int) -> Array:
    """A view with one row for each hidden unit."""
    return weights[:-1].reshape(-1, inputs + 2)


def random_weights(inputs: int, hidden: int, seed: int) -> Array:
    """Sized so that, on standardised inputs, each unit's sum and the output vary by about 1."""
    weights = np.random.default_rng(seed).standard_normal(weight_count(inputs, hidden))
    units = units_of(weights, inputs)
    units[:, :inputs] /= np.sqrt(inputs)
    units[:, -1] /= np.sqrt(hidden)
    return weights


def hidden_layer(x: Array, units: Array, activation: Activation) -> Array:
    sums = x @ units[:, :-2].T + units[:, -2]
    if activation == "relu":
        return np.maximum(sums, 0)
    return np.tanh(sums) if activation == "tanh" else (1 + np.tanh(sums / 2)) / 2


def loss_and_gradient(
    weights: Array, x: Array, y: Array, activation: Activation, l2: float
) -> tuple[float, Array]:
    """The mean squared error plus l2 x |weights|², by back-propagation."""
    units = units_of(weights, x.shape[1])
    hidden = hidden_layer(x, units, activation)
    errors = hidden @ units[:, -1] + weights[-1] - y
    by_output = 2 * errors / len(y)
    if activation == "relu":
        slopes = hidden > 0
    else:
        slopes = 1 - hidden * hidden if activation == "tanh" else hidden * (1 - hidden)
    by_sum = slopes * by_output[:, None]
    by_unit = np.c_[np.c_[by_sum.T @ x, by_sum.sum(0)] * units[:, -1:], by_output @ hidden]
    gradient = np.append(by_unit, by_output.sum()) + 2 * l2 * weights
    return errors @ errors / len(y) + l2 * weights @ weights, gradient

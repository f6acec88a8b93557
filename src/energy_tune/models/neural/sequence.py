"""Networks that read a sequence: a window of earlier steps, or the row itself on a plain table.

Each is written once for NumPy and JAX alike, as `xp`. JAX trains it; a saved one predicts without JAX.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.rows import Rows
from energy_tune.models.base import Predictor
from energy_tune.models.scaling import Scaling

type Encoder = Literal["cnn", "lstm"]
# By name, a matrix whose last row is the bias.
type Layers = dict[str, Array]

WIDTH = 3  # steps under a filter
CHUNK = 1024  # rows whose activations are held at once


@dataclass(frozen=True)
class SequencePredictor(Predictor):
    scaling: Scaling
    encoder: Encoder
    steps: Indices  # the columns that form the sequence, shaped (steps, channels), oldest first
    plain: Indices  # the row's own columns, which join the encoded sequence
    layers: Layers

    def predict(self, rows: Rows) -> Array:
        return self.scaling.restore(output(self.layers, self.features(rows)))

    def features(self, rows: Rows) -> Array:
        """The short vector from which the network predicts."""
        chunks = np.array_split(self.scaling.inputs(rows.x), 1 + len(rows) // CHUNK)
        return np.concatenate(
            [
                features(np, _scan, self.encoder, self.layers, x[:, self.steps], x[:, self.plain])
                for x in chunks
            ]
        )


def layout(rows: Rows) -> tuple[Indices, Indices]:
    """The columns for `steps` and `plain`."""
    channels: dict[str, list[int]] = {}
    for column in sorted(range(len(rows.features)), key=lambda k: -rows.features[k].lag):
        if rows.features[column].role == "window":
            channels.setdefault(rows.features[column].source, []).append(column)
    plain = np.flatnonzero([feature.role != "window" for feature in rows.features])
    return np.array(list(channels.values())).T if channels else plain[:, None], plain


def initial_layers(
    encoder: Encoder, steps: Indices, plain: Indices, units: int, hidden: int, summary: int, seed: int
) -> Layers:
    """`units` counts filters or LSTM cells; `hidden` and `summary` are the widths of the two dense layers."""
    length, channels = steps.shape
    if encoder == "cnn":
        shapes = {"first": (WIDTH * channels, units), "second": (WIDTH * units, units)}
        encoded = -(-length // 4) * units  # pooled twice
    else:
        shapes = {"gates": (channels + units, 4 * units)}
        encoded = units
    shapes |= {"hidden": (encoded + len(plain), hidden), "summary": (hidden, summary), "output": (summary, 1)}
    rng = np.random.default_rng(seed)
    return {
        name: np.vstack([rng.standard_normal((inputs, outputs)) / np.sqrt(inputs), np.zeros(outputs)])
        for name, (inputs, outputs) in shapes.items()
    }


def features(
    xp: Any, scan: Callable[..., Any], encoder: Encoder, layers: Layers, steps: Any, plain: Any
) -> Any:
    """`steps` is shaped (rows, steps, channels)."""
    encoded = _convolved(xp, layers, steps) if encoder == "cnn" else _remembered(xp, scan, layers, steps)
    hidden = xp.maximum(_affine(layers["hidden"], xp.concatenate([encoded, plain], axis=1)), 0)
    return _affine(layers["summary"], hidden)


def output(layers: Layers, summary: Any) -> Any:
    return _affine(layers["output"], summary)[:, 0]


def _affine(layer: Any, x: Any) -> Any:
    return x @ layer[:-1] + layer[-1]


def _convolved(xp: Any, layers: Layers, steps: Any) -> Any:
    """Convolution, ReLU and max pooling, twice, then flattened."""
    for name in ("first", "second"):
        rows, length, channels = steps.shape
        even = length + length % 2
        padded = xp.pad(steps, ((0, 0), (even - length + WIDTH // 2, WIDTH // 2), (0, 0)))
        patches = xp.concatenate([padded[:, k : k + even] for k in range(WIDTH)], axis=2)
        maps = _affine(layers[name], patches.reshape(-1, WIDTH * channels))
        pairs = maps.reshape(rows, even // 2, 2, maps.shape[1])
        steps = xp.maximum(xp.maximum(pairs[:, :, 0], pairs[:, :, 1]), 0)
    return steps.reshape(len(steps), steps.shape[1] * steps.shape[2])


def _remembered(xp: Any, scan: Callable[..., Any], layers: Layers, steps: Any) -> Any:
    """The last output of a long short-term memory (Hochreiter and Schmidhuber, 1997)."""

    def sigmoid(x: Any) -> Any:
        return (1 + xp.tanh(x / 2)) / 2

    def advance(state: Any, step: Any) -> Any:
        hidden, cell = state
        gates = _affine(layers["gates"], xp.concatenate([step, hidden], axis=1))
        input_gate, forget_gate, output_gate, candidate = xp.split(gates, 4, axis=1)
        cell = sigmoid(forget_gate + 1) * cell + sigmoid(input_gate) * xp.tanh(
            candidate
        )  # + 1: it starts out remembering
        return (sigmoid(output_gate) * xp.tanh(cell), cell), None

    blank = xp.zeros((len(steps), layers["gates"].shape[1] // 4), steps.dtype)
    (hidden, _), _ = scan(advance, (blank, blank), steps.swapaxes(0, 1))
    return hidden


def _scan(advance: Callable[..., Any], state: Any, steps: Array) -> Any:
    """As jax.lax.scan, for the final state alone."""
    for step in steps:
        state, _ = advance(state, step)
    return state, None

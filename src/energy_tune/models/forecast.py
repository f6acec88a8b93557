"""Forecasting with any model: a regression on weather and time, corrected by its own earlier errors.

A building's departures from its usual load last for days. Past consumption as a plain input mixes them
with yesterday's weather and weekday; an earlier error has both taken out.
"""

from dataclasses import dataclass

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.rows import Rows
from energy_tune.data.time import series
from energy_tune.data.time.clock import Clock, usual_step
from energy_tune.models.base import Predictor, Problem, Training
from energy_tune.models.meter.columns import seconds_of
from energy_tune.models.wrapped import WrappedProblem

# Keeps the shares of near-identical errors, such as those of neighbouring hours, from growing apart.
RIDGE = 1e-4


@dataclass(frozen=True)
class CorrectedPredictor(Predictor):
    regression: Predictor
    shares: Array  # of the error at each history lag that is expected to persist

    def predict(self, rows: Rows) -> Array:
        errors = np.column_stack([past.y - self.regression.predict(past) for past in _earlier(rows)])
        return self.regression.predict(present(rows)) + np.nan_to_num(errors) @ self.shares


class CorrectedProblem(WrappedProblem):
    def __init__(self, regression: Problem, training: Training) -> None:
        super().__init__(regression, training)
        held = training.rows.take(self.held)
        assert held.moment is not None
        self.actual = held.y
        self.notes["error_lags"] = lags = [held.features[k].lag for k in _columns(held, "history")]
        # Where each validation row's earlier rows stand among them, since their errors are out of fold too.
        order = np.argsort(held.moment)
        clock = Clock(held.moment, seconds_of(held), usual_step(held.moment)).take(order)
        earlier = np.column_stack([series.get_lag_indices(clock, lag, min(lags)) for lag in lags])
        earlier = np.where(earlier >= 0, order[earlier], -1)[np.argsort(order)]
        self.positions = np.c_[np.arange(len(held)), earlier]

    def out_of_fold(self, point: Array | None) -> Array:
        predicted = self.inner.out_of_fold(point)
        both = self._errors(predicted)
        blocks = np.array_split(both, len(self.training.folds))
        grams = [block.T @ block for block in blocks]
        corrections = [
            block[:, 1:] @ _shares(sum(grams) - gram) for block, gram in zip(blocks, grams, strict=True)
        ]
        return predicted + np.concatenate(corrections)

    def fit(self, point: Array | None) -> Predictor:
        both = self._errors(self.inner.out_of_fold(point))
        return CorrectedPredictor(self.inner.fit(point), _shares(both.T @ both))

    def _errors(self, predicted: Array) -> Array:
        """Each held row's error, and then those before it; 0 where there is none."""
        return np.append(np.nan_to_num(self.actual - predicted), 0)[self.positions]


def has_earlier_inputs(rows: Rows) -> bool:
    return bool(len(_columns(rows, "window")))


def _shares(gram: Array) -> Array:
    """`gram` holds the products of the errors and those before them."""
    lagged = gram[1:, 1:]
    return np.linalg.lstsq(lagged + RIDGE * np.diag(lagged.diagonal()), gram[1:, 0])[0]


def _columns(rows: Rows, *roles: str) -> Indices:
    return np.flatnonzero([feature.role in roles for feature in rows.features])


def present(rows: Rows) -> Rows:
    return rows.columns(_columns(rows, "input", "temperature", "time"))


def _earlier(rows: Rows) -> list[Rows]:
    """For each history lag, the rows as they stood then, with that time's consumption as their target."""
    now, history = present(rows), _columns(rows, "history")
    inputs = np.split(_columns(rows, "window"), len(history))
    return [
        Rows(
            rows.x[:, columns],
            rows.x[:, consumption],
            now.features,
            rows.row,
            rows.local_time,
            days=rows.days,
        )
        for columns, consumption in zip(inputs, history, strict=True)
    ]

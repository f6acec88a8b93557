"""Sharing a fitted model's predictions out among the user's own columns."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from energy_tune.analysis.explain.shapley import Game, enumerated, sampled_interactions, sampled_values
from energy_tune.analysis.explain.unwrapped import WithCorrection
from energy_tune.core.arrays import Array, Indices
from energy_tune.core.rows import Rows
from energy_tune.core.workers import Workers
from energy_tune.models.base import Predictor
from energy_tune.models.meter.view import MeterPredictor
from energy_tune.models.svr import SvrPredictor

type Method = Literal["closed form", "enumeration", "sampling"]

MAX_ENUMERATED_INPUTS = 10
MAX_METER_INPUTS = 12  # a meter's closed form lists every coalition
MAX_ENUMERATED_PREDICTIONS = 4_000_000
ROWS_A_TASK, ROWS_A_KERNEL_TASK = 50, 125
CELLS_A_CALL = 4_000_000  # bounds the memory of one prediction


@dataclass(frozen=True)
class Attribution:
    predictor: Predictor
    rows: Rows  # to explain
    background: Rows
    groups: list[Indices]  # each input's columns
    seed: int

    @property
    def method(self) -> Method:
        regression, inputs = self._regression, len(self.groups)
        if isinstance(regression, MeterPredictor) and inputs <= MAX_METER_INPUTS:
            regression = regression.inner
        if isinstance(regression, SvrPredictor) and all(
            has_history(rows).all() for rows in (self.rows, self.background)
        ):
            return "closed form"
        predictions = len(self.rows) * len(self.background) * 2**inputs
        few = inputs <= MAX_ENUMERATED_INPUTS and predictions <= MAX_ENUMERATED_PREDICTIONS
        return "enumeration" if few else "sampling"

    @property
    def _regression(self) -> Predictor:
        return self.predictor.regression if isinstance(self.predictor, WithCorrection) else self.predictor

    def values(self, workers: Workers) -> Array:
        """Shaped (rows, inputs). With the background's mean prediction, they add up to each row's."""
        return self._shared_out(np.arange(len(self.rows)), None, workers)

    def interactions(self, positions: Indices, among: Indices, workers: Workers) -> Array:
        """For some of the rows and inputs, shaped (positions, among, among)."""
        return self._shared_out(positions, among, workers)

    def mean_prediction(self, donors: dict[int, Indices]) -> Array:
        """Over the background, with some inputs taken from other rows, shaped (any, background)."""
        count, size = len(next(iter(donors.values()))), len(self.background)
        positions = np.full((count, size, len(self.groups)), -1)
        for group, rows in donors.items():
            positions[:, :, group] = rows
        return self._predict_mixed(positions).mean(1)

    def _shared_out(self, positions: Indices, among: Indices | None, workers: Workers) -> Array:
        compiled = self.method == "closed form"
        size = ROWS_A_KERNEL_TASK if compiled else ROWS_A_TASK
        parts = np.split(positions, range(size, len(positions), size))
        work = partial(self._closed_form if compiled else self._from_predictions, among=among)
        return np.concatenate(list(workers.map(work, parts, threads=compiled)))

    def _closed_form(self, positions: Indices, among: Indices | None) -> Array:
        rows, corrected = self.rows.take(positions), isinstance(self.predictor, WithCorrection)
        total = self._of_svr(rows, np.arange(len(rows.features) - corrected), among)
        if corrected and among is None:  # it is only added, so it interacts with nothing
            total[:, -1] += rows.x[:, -1] - self.background.x[:, -1].mean()
        return total

    def _of_svr(self, rows: Rows, columns: Indices, among: Indices | None) -> Array:
        from energy_tune.analysis.explain.shapley_meter import meter_shapley
        from energy_tune.analysis.explain.shapley_rbf import rbf_shapley

        svr, groups = self._regression, [np.flatnonzero(np.isin(columns, group)) for group in self.groups]
        if isinstance(svr, MeterPredictor):
            values, pairs = meter_shapley(
                svr, rows.columns(columns), self.background.columns(columns), groups
            )
            return values if among is None else pairs[:, among][:, :, among]
        assert isinstance(svr, SvrPredictor)
        own, other = (svr.scaling.inputs(x[:, columns]) * svr.weights for x in (rows.x, self.background.x))
        coefficients = svr.coefficients * svr.scaling.target_spread
        paired = np.arange(0) if among is None else among
        values, pairs = rbf_shapley(own, other, svr.support, coefficients, svr.gamma, groups, paired)
        return values if among is None else pairs

    def _from_predictions(self, positions: Indices, among: Indices | None) -> Array:
        results = []
        for position in positions:
            game = Game(partial(self._play, position), len(self.background), len(self.groups))
            rng = np.random.default_rng([self.seed, position])
            if self.method == "enumeration":
                values, pairs = enumerated(game)
                results.append(values if among is None else pairs[np.ix_(among, among)])
            else:
                results.append(
                    sampled_values(game, rng) if among is None else sampled_interactions(game, among, rng)
                )
        return np.array(results)

    def _play(self, position: int, masks: Array) -> Array:
        return self._predict_mixed(np.where(masks, position, -1))

    def _predict_mixed(self, positions: Indices) -> Array:
        """`positions`, shaped (any, background, inputs), names each value's row; -1 is the background."""
        batch = max(1, CELLS_A_CALL // self.background.x.size)
        parts = np.split(positions, range(batch, len(positions), batch))
        predictions = [self.predictor.predict(self._mixed(part)) for part in parts]
        return np.concatenate(predictions).reshape(len(positions), -1)

    def _mixed(self, positions: Indices) -> Rows:
        base = self.background.take(np.tile(np.arange(len(self.background)), len(positions)))
        positions = positions.reshape(len(base), -1)
        x, daily, lent = base.x.copy(), base.daily_temperature, self.rows.daily_temperature
        for donors, columns in zip(positions.T, self.groups, strict=True):
            x[:, columns] = np.where(donors[:, None] < 0, x[:, columns], self.rows.x[np.ix_(donors, columns)])
            # A bill's days go with its mean temperature.
            if (
                daily is not None
                and lent is not None
                and any(base.features[k].role == "temperature" for k in columns)
            ):
                daily = np.where(donors[:, None] < 0, daily, lent[donors])
        return replace(base, x=x, daily_temperature=daily)


def has_history(rows: Rows) -> Array:
    """Which rows lack none of their past consumption."""
    history = rows.x[:, [feature.role == "history" for feature in rows.features]]
    return np.isnan(history).sum(1) == 0

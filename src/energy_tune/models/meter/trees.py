"""Boosted trees on a meter's rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.rows import Rows
from energy_tune.core.settings import Settings
from energy_tune.models.base import Predictor, Training
from energy_tune.models.meter.columns import days_of
from energy_tune.models.meter.view import MeterView
from energy_tune.models.refit import Learner, RefitModel
from energy_tune.models.regressors.convert import convert_histogram_trees
from energy_tune.models.regressors.forest import ForestRegressor
from energy_tune.models.scaled import Scaled
from energy_tune.models.scaling import Scaling

MIN_IN_LEAF = 4


class TreesParameters(Settings):
    trees: int = Field(25, ge=1, le=10_000)
    learning_rate: float = Field(0.25, gt=0, le=1)
    leaves: int = Field(24, ge=2, le=1000)
    leaf_days: float = Field(2, gt=0)  # a leaf holds at least this many days' worth of rows
    input_share: float = Field(0.4, gt=0, le=1)  # that each split may choose from


class TreesModel(RefitModel):
    Parameters: ClassVar[type[Settings]] = TreesParameters
    needs_time: ClassVar[bool] = True
    search_rows: int | None = Field(None, ge=10)

    def learner(self, rows: Rows, training: Training) -> Learner:
        view = MeterView.of(rows)
        return partial(_fit, view, Scaled.of(view.fitted, training.preprocess), training.seed)


@dataclass(frozen=True)
class TreesPredictor(Predictor):
    """The nodes of all trees as arrays, so that a saved blend opens without scikit-learn."""

    scaling: Scaling
    start: float
    roots: Indices
    children: Indices  # left and right; -1 for a leaf
    columns: Indices
    thresholds: Array
    values: Array

    @classmethod
    def of(cls, scaling: Scaling, boosted: Any) -> Self:
        forest = convert_histogram_trees(boosted)
        nodes = forest.roots, forest.children, forest.columns, forest.thresholds, forest.values
        return cls(scaling, forest.start, *nodes)

    def predict(self, rows: Rows) -> Array:
        forest = ForestRegressor(
            self.start, self.roots, self.children, self.columns, self.thresholds, self.values
        )
        return self.scaling.restore(forest.predict(self.scaling.inputs(rows.x)))


def _fit(view: MeterView, scaled: Scaled, seed: int, given: TreesParameters) -> Predictor:
    from sklearn.ensemble import HistGradientBoostingRegressor

    from energy_tune.models.scikit import quiet_on_one_thread

    rows_a_day = len(scaled.y) / len(np.unique(days_of(view.fitted)))
    trees = HistGradientBoostingRegressor(
        max_iter=given.trees,
        learning_rate=given.learning_rate,
        max_leaf_nodes=given.leaves,
        min_samples_leaf=max(MIN_IN_LEAF, round(given.leaf_days * rows_a_day)),
        max_features=given.input_share,
        max_bins=32,
        early_stopping=False,
        random_state=seed % 2**32,
    )
    with quiet_on_one_thread():
        trees.fit(scaled.x, scaled.y, view.weights)
    return view.around(TreesPredictor.of(scaled.scaling, trees))

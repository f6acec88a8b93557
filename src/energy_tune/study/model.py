"""A tuned model, with all that using it needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.intervals import ConformalInterval
from energy_tune.core.rows import ROW_ARRAYS, Rows
from energy_tune.data.features.pipeline import FeaturePipeline, find_rows_without_temperature
from energy_tune.data.findings import log_findings
from energy_tune.data.io.frames import Source, path_of
from energy_tune.models.base import Predictor
from energy_tune.models.non_negative import NonNegativePredictor
from energy_tune.study.provenance import Provenance


@dataclass(frozen=True)
class TunedModel:
    predictor: Predictor
    pipeline: FeaturePipeline
    train: Rows
    held: Indices  # positions in `train`
    out_of_fold: Array  # their predictions, each by a model that did not see the row
    test: Rows  # with every other row that is not for training
    interval: ConformalInterval
    test_errors: Array  # actual minus predicted, before any refit; NaN for a row that was not scored
    refitted: bool = False  # whether the predictor was fitted on the test rows too
    provenance: Provenance | None = None  # of a baseline; models of format versions 1 and 2 have none
    in_sample: Array | None = None  # the predictions for `fitted_rows`, which spare an audit most of its time

    def predict(self, data: Source, weather: Source | None = None, **dataset: Any) -> pd.DataFrame:
        """Predictions for new rows, with their 90% intervals.

        Args:
            data: A DataFrame or a file with the columns that the model was tuned on. The target is optional.
            weather: A second DataFrame or file, joined by time.
            **dataset: Keys of the `dataset` section that change how `data` is read, such as `timezone`.

        Returns:
            The columns `predicted`, `lower` and `upper`. A DataFrame's rows keep their order and index.
            Rows of a file, and rows that were resampled to the model's step, are indexed by their times.
        """
        if weather is not None:
            dataset["weather"] = path_of(weather)
        new = self.pipeline.read_new(path_of(data), **dataset)
        log_findings(new.findings)
        frame = self.with_intervals(new.rows)
        if isinstance(data, pd.DataFrame) and len(frame) == len(data):
            return frame.iloc[np.argsort(new.rows.row, kind="stable")].set_axis(data.index)
        return frame.set_axis(
            new.rows.row if new.timestamps is None else pd.Index(new.timestamps, name="timestamp")
        )

    def with_intervals(self, rows: Rows) -> pd.DataFrame:
        """The columns `predicted`, `lower` and `upper`, for rows that the pipeline has made."""
        predicted = self.predictor.predict(rows)
        half_width = self.half_width(rows, predicted)
        least = 0 if isinstance(self.predictor, NonNegativePredictor) else -np.inf
        lower = np.maximum(predicted - half_width, least)
        return pd.DataFrame({"predicted": predicted, "lower": lower, "upper": predicted + half_width})

    def half_width(self, rows: Rows, predicted: Array) -> Array:
        own = self.predictor.half_width(rows)
        return self.interval.half_width(predicted) if own is None else own

    @property
    def errors(self) -> Array:
        """Out-of-fold actual minus predicted, in the order of the training rows."""
        return (self.train.y[self.held] - self.out_of_fold)[np.argsort(self.held)]

    @property
    def all_rows(self) -> Rows:
        """The training and the test rows, in the source's order."""
        rows = joined_rows(self.train, self.test)
        return rows.take(np.argsort(rows.row, kind="stable"))

    @property
    def fitted_rows(self) -> Rows:
        """The rows that the predictor has seen."""
        if not self.refitted:
            return self.train
        rows = self.all_rows
        # Format version 2, which has no provenance, also fitted the rows without a temperature.
        is_skipped = find_rows_without_temperature(rows, self.pipeline.spec) & bool(self.provenance)
        return rows.take(np.flatnonzero(~is_skipped))


def joined_rows(first: Rows, second: Rows) -> Rows:
    parts = {name: [getattr(rows, name) for rows in (first, second)] for name in ROW_ARRAYS}
    joined: dict[str, Any] = {
        name: np.concatenate(pair) for name, pair in parts.items() if pair[0] is not None
    }
    return replace(first, **joined)

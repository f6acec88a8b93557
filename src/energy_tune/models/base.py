"""The interface between a model and everything that tunes, scores and saves it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError
from energy_tune.core.failures import note_failure, watched
from energy_tune.core.metrics import Metric
from energy_tune.core.rows import CrossValidation, Folds, Rows
from energy_tune.core.settings import Settings
from energy_tune.core.space import Space
from energy_tune.core.workers import Workers
from energy_tune.data.protocol import Features, Preprocess


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. It holds no test row."""

    rows: Rows
    cv: CrossValidation
    metric: Metric
    preprocess: Preprocess = field(default_factory=Preprocess)
    seed: int = 0
    features: Features = field(default_factory=Features)
    # What tuning has settled, by name. The refit on all rows is given the same, so that its point still fits.
    settled: dict[str, Any] = field(default_factory=dict)
    is_refit: bool = False  # whether these are all rows, for the saved model, after the scores were taken

    def settle[Settled](self, name: str, decide: Callable[[], Settled]) -> Settled:
        if name not in self.settled:
            self.settled[name] = decide()
        return self.settled[name]

    @property
    def folds(self) -> Folds:
        return self.cv.folds

    @cached_property
    def held(self) -> Indices:
        """The rows that out-of-fold predictions are for, fold after fold."""
        return np.concatenate([np.arange(0), *(held for _, held in self.folds)])


class Predictor(ABC):
    """A fitted model with its preprocessing. Subclasses are dataclasses, so that they save as data."""

    @abstractmethod
    def predict(self, rows: Rows) -> Array:
        """Predictions in the target's own units. It never reads `rows.y`."""

    def half_width(self, rows: Rows) -> Array | None:
        """Of each row's interval, if the model knows more of that than its prediction's level tells."""
        return None

    def to_stored_form(self) -> Predictor:
        """Return this predictor in the form that outlives library upgrades, if it has another."""
        return self


class Problem(ABC):
    """A model bound to its training rows: pure, picklable and safe to share among threads.

    A point is an array of values in `space`, and so is empty if the user fixed every hyperparameter.
    None stands for the untuned model, which keeps its own defaults.
    """

    smooth = False  # whether an interpolated surface may stand in for losses()
    releases_gil = False  # whether threads can share out its work
    ranges_can_widen = True  # whether a winner at the end of a range is worth a warning
    remember = True  # whether scoring a point costs more than looking it up
    key: str | None = None  # if set, everything that its losses depend on: they are then kept on disk

    def __init__(self, training: Training, space: Space) -> None:
        self.training, self.space = training, space
        # What `prepare` learnt, as JSON, for the manifest. The page shows "remarks", a list of sentences,
        # and "tables", a list of {"caption": text, "rows": [{column: value}]}.
        self.notes: dict[str, Any] = {}
        self._durations: list[float] = []

    @abstractmethod
    def out_of_fold(self, point: Array | None) -> Array:
        """Predictions for the rows in `held`, each by a model that did not see it."""

    @abstractmethod
    def fit(self, point: Array | None) -> Predictor:
        """The model at this point, fitted on the training rows."""

    @property
    def held(self) -> Indices:
        return self.training.held

    @property
    def unsearched(self) -> Array | None:
        """The point of a model that gets no search: its fixed values if it has no ranges, or else untuned."""
        return None if len(self.space) else np.empty(0)

    def notes_at(self, point: Array | None) -> dict[str, Any]:
        """The notes that hold for the model at this point."""
        return self.notes

    def losses(self, points: Array) -> Array:
        """What the optimizer minimises, for a whole population. NaN marks a failed candidate."""
        return np.array([self._loss_unless_failed(point) for point in points])

    def _loss_unless_failed(self, point: Array) -> float:
        try:
            with watched(lambda: f"the candidate {self.parameters(point)}", self._durations):
                return float(self.loss_of(self.out_of_fold(point))) * self.space.penalty(point)
        except UserError as error:
            note_failure(point.tolist(), error)
            return np.nan

    def loss_of(self, out_of_fold: Array) -> Array:
        return self.training.metric.loss(self.training.rows.y[self.held], out_of_fold)

    def rounded(self, point: Array) -> Array:
        """A winner without the digits that change nothing, so that runs which agree share one fit."""
        return point

    def polish(self, point: Array) -> Array | None:
        """A better point found from the optimizer's by other means, if the model has any."""
        return None

    def parameters(self, point: Array | None) -> dict[str, Any]:
        """The values to show for a point."""
        return {} if point is None else self.space.named(point)


class Model(Settings, ABC):
    """A model's config section. Its YAML file names the subclass in `_target_`."""

    name: str
    target: str = Field("", alias="_target_")
    costly: bool = False  # whether its YAML file lowers the default budget, which the screen then says
    # With a horizon: regress without past consumption, then correct by the model's own earlier errors.
    correct_errors: bool = True

    # Whether each run of a random model gets a seed of its own. Runs that search nothing always do.
    reseed: bool = True

    needs_time: ClassVar[bool] = False
    trains_weights: ClassVar[bool] = False  # whether the optimizer searches a vector of weights

    fit_needs_folds: ClassVar[bool] = True  # whether `Problem.fit` rests on what the folds showed

    @property
    def is_random(self) -> bool:
        """Whether the fitted model depends on `Training.seed`, beyond the choice of a sample of rows."""
        return False

    @property
    def window_steps(self) -> int:
        """How many earlier steps of a time series each row should carry."""
        return 0

    def check(self, train: Rows) -> None:
        """Raise UserError, quickly, if the model cannot be tuned on these rows."""

    def idle_keys(self, training: Training) -> dict[str, str]:
        """The keys of this section that have no effect on these rows, each with what to use in its place."""
        return {}

    def compile(self) -> None:
        """Compile any Numba code now: worker processes that do so at once can spoil its cache."""

    @abstractmethod
    def prepare(self, training: Training, workers: Workers) -> Problem:
        """Do once whatever all candidates share. The result must not depend on `workers`."""

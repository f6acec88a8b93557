"""Models that are fitted anew for each candidate and fold."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.rows import Rows
from energy_tune.core.settings import Settings, validated
from energy_tune.core.space import Range, Space, Value
from energy_tune.core.workers import Workers
from energy_tune.models.base import Model, Predictor, Problem, Training

# Bound to some rows, it takes a candidate's parameters and fits them. It must be picklable.
type Learner = Callable[[Any], Predictor]


class RefitModel(Model):
    space: dict[str, Range | Value] = Field(default_factory=dict)
    # At most this many rows of each fold go into a candidate, and of all training rows into the winner.
    search_rows: int | None = Field(12_000, ge=10)
    fit_rows: int | None = Field(None, ge=10)

    # What `space` may hold, with each parameter's default and limits.
    Parameters: ClassVar[type[Settings]]
    fit_needs_folds: ClassVar[bool] = False
    smooth: ClassVar[bool] = False  # whether the score is a smooth function of its real parameters

    @model_validator(mode="after")
    def _check_space(self) -> Self:
        known = self.defaults()
        for name, given in self.space.items():
            if name not in known:
                raise UserError(
                    f"model.space.{name}: {self.name} has no such parameter. {suggest(name, known)}"
                )
            for value in _extremes(given):
                self.check_value(name, value)
        return self

    def defaults(self) -> dict[str, Any]:
        """Every parameter that `space` may name, with its untuned value."""
        return self.Parameters().model_dump()

    def check_value(self, name: str, value: Any) -> None:
        validated(self.Parameters, {name: value}, "model.space")

    def candidate(self, parameters: dict[str, Any]) -> Any:
        """Named values, in the form that this model's learners take."""
        return self.Parameters(**parameters)

    @abstractmethod
    def learner(self, rows: Rows, training: Training) -> Learner:
        """Do once what all candidates share, from `rows` alone. `training` has the seed and settings."""

    def prepare(self, training: Training, workers: Workers) -> Problem:
        return RefitProblem(self, training, workers)


class RefitProblem(Problem):
    def __init__(self, model: RefitModel, training: Training, workers: Workers) -> None:
        super().__init__(training, Space(model.space))
        self.model = model
        self.smooth = model.smooth and not self.space.discrete.any()
        rows = training.rows
        limit, final_limit = model.search_rows or len(rows), model.fit_rows or len(rows)
        final = rows.take(sample(len(rows), final_limit, training.seed))
        fitted = [rows.take(fit[sample(len(fit), limit, training.seed)]) for fit, _ in training.folds]
        self.final, *self.on_folds = workers.map(
            lambda some: model.learner(some, training), [final, *fitted], threads=True
        )
        if any(len(fit) > limit for fit, _ in training.folds):
            self.notes["search_rows"] = limit
        if len(final) < len(rows):
            self.notes["fit_rows"] = len(final)

    def out_of_fold(self, point: Array | None) -> Array:
        candidate, rows = self._candidate(point), self.training.rows
        folds = zip(self.on_folds, self.training.folds, strict=True)
        return np.concatenate([learner(candidate).predict(rows.take(held)) for learner, (_, held) in folds])

    def fit(self, point: Array | None) -> Predictor:
        # Converted now, so that the model that is scored and the one that is saved agree to the last bit.
        return self.final(self._candidate(point)).to_stored_form()

    def parameters(self, point: Array | None) -> dict[str, Any]:
        if point is not None:
            return self.space.named(point)
        defaults = self.model.defaults()
        return {name: defaults[name] for name in self.space.names} | self.space.fixed

    def _candidate(self, point: Array | None) -> Any:
        return self.model.candidate(self.space.fixed if point is None else self.space.named(point))


def sample(count: int, limit: int, seed: int) -> Indices:
    """The positions of all of `count` rows, or of a seeded sample if they are more than `limit`."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, limit, replace=False))


def _extremes(given: Range | Value) -> Collection[Any]:
    """If a model takes these values, it takes the whole range."""
    if not isinstance(given, Range):
        return [given]
    return given.choices or [int(limit) if given.integer else limit for limit in given.limits]

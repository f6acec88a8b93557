"""The degree-day model of bills and daily data: a change-point curve of use per day for each kind of day."""

import math
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError
from energy_tune.core.rows import Rows
from energy_tune.core.space import Space
from energy_tune.core.workers import Workers
from energy_tune.data.weather_fields import in_celsius
from energy_tune.models.base import Model, Predictor, Problem, Training
from energy_tune.models.change_point import BALANCE_RANGE, ChangePointFit, Curve
from energy_tune.models.degree_day_notes import describe

USUAL_BALANCE = 18.3  # 65 °F, at which the untuned model counts its degree days
MIN_DAYS_OF_A_KIND = 10


@dataclass(frozen=True)
class DegreeDayPredictor(Predictor):
    curves: Array  # the fields of a Curve in each row: for all days, or for working days and then days off
    temperature_column: int
    temperature_unit: str
    usual_temperature: float  # in °C, for a row that has none
    working_column: int | None

    def predict(self, rows: Rows) -> Array:
        daily = self.daily(rows)
        uses = [Curve(*curve).use(daily) for curve in self.curves]
        return uses[0] if len(uses) == 1 else np.where(self.is_working(rows), *uses)

    def daily(self, rows: Rows) -> Array:
        """The days' temperatures lie about the mean in `x`, so that `explain` and `design` can vary it."""
        mean = in_celsius(rows.x[:, [self.temperature_column]], self.temperature_unit)
        filled = np.where(np.isnan(mean), self.usual_temperature, mean)
        if (daily := rows.daily_temperature) is None or len(daily) != len(mean):
            return filled
        days = (~np.isnan(daily)).sum(axis=1, keepdims=True)
        daily = daily + np.nan_to_num(mean - np.nansum(daily, axis=1, keepdims=True) / days.clip(1))
        return np.where(days > 0, daily, filled)

    def is_working(self, rows: Rows) -> Array:
        return np.asarray(~(rows.x[:, self.working_column] < 0.5))


class DegreeDayModel(Model):
    form: Literal["auto", "constant", "heating", "cooling", "both"] = "auto"
    heating_balance: float | None = Field(None, ge=BALANCE_RANGE[0], le=BALANCE_RANGE[1])  # in °C
    cooling_balance: float | None = Field(None, ge=BALANCE_RANGE[0], le=BALANCE_RANGE[1])

    needs_time: ClassVar[bool] = True
    fit_needs_folds: ClassVar[bool] = False

    @model_validator(mode="after")
    def _balances_suit_the_form(self) -> Self:
        heating, cooling = self.heating_balance, self.cooling_balance
        for term, balance in {"heating": heating, "cooling": cooling}.items():
            if balance is not None and self.form not in ("auto", "both", term):
                raise ValueError(f"form={self.form} has no {term} term. Leave {term}_balance out.")
        if heating is not None and cooling is not None and heating > cooling:
            raise ValueError("heating_balance cannot lie above cooling_balance")
        return self

    def check(self, train: Rows) -> None:
        roles = {feature.role for feature in train.features}
        if "history" in roles:
            raise UserError("model=degree_days is a baseline, not a forecast. Leave horizon out.")
        if "temperature" not in roles:
            raise UserError(
                "model=degree_days needs the outdoor temperature. Name its column in dataset.temperature, or "
                "a weather file in dataset.weather. For ready-made degree days, use model=linear."
            )
        if train.daily_temperature is None:
            raise UserError(
                "model=degree_days is for bills and daily data. Add dataset.resample=1d to sum these "
                "readings to days, or use model=blend."
            )

    def prepare(self, training: Training, workers: Workers) -> Problem:
        if training.features.select:
            raise UserError("model=degree_days has no inputs to choose among. Leave features.select out.")
        return DegreeDayProblem(self, training)


class DegreeDayProblem(Problem):
    """Nothing is searched. Each fold chooses its own form and balance points, so its errors are honest."""

    def __init__(self, model: DegreeDayModel, training: Training) -> None:
        super().__init__(training, Space({}))
        self.model, rows = model, training.rows
        assert rows.daily_temperature is not None
        column = [feature.role for feature in rows.features].index("temperature")
        self.known = np.asarray(~np.isnan(rows.daily_temperature).all(axis=1))
        means, written = np.nanmean(rows.daily_temperature[self.known], axis=1), rows.x[self.known, column]
        unit = min(("°C", "°F", "K"), key=lambda unit: np.nansum(abs(in_celsius(written, unit) - means)))
        working = [k for k, f in enumerate(rows.features) if f.name.startswith("working_day")]
        is_daily = rows.daily_temperature.shape[1] == 1
        self.blank = DegreeDayPredictor(
            np.empty(0), column, unit, float(means.mean()), working[-1] if working and is_daily else None
        )
        self.daily = self.blank.daily(rows)
        self.weights = np.ones(len(rows)) if rows.days is None else rows.days

    def out_of_fold(self, point: Array | None) -> Array:
        rows = self.training.rows
        return np.concatenate(
            [
                self._predictor(self._fits(fit, point)).predict(rows.take(held))
                for fit, held in self.training.folds
            ]
        )

    def fit(self, point: Array | None) -> Predictor:
        return self._predictor(self._fits(np.arange(len(self.daily)), None) if point is None else self._final)

    @cached_property
    def _final(self) -> list[ChangePointFit]:
        return self._fits(np.arange(len(self.daily)), np.empty(0))

    def _predictor(self, fits: list[ChangePointFit]) -> DegreeDayPredictor:
        return replace(self.blank, curves=np.array([astuple(fit.curve) for fit in fits]))

    def _fits(self, at: Indices, point: Array | None) -> list[ChangePointFit]:
        """One curve, or one for working days and one for days off if the data supports that."""
        model, rows = self.model, self.training.rows
        form = None if model.form == "auto" else model.form
        balances = (USUAL_BALANCE,) * 2 if point is None else (model.heating_balance, model.cooling_balance)

        def fit(at: Indices) -> ChangePointFit:
            return ChangePointFit(self.daily[at], rows.y[at], self.weights[at], form, *balances)

        at = at[self.known[at]] if self.known[at].any() else at
        single = fit(at)
        if self.blank.working_column is None:
            return [single]
        working = self.blank.is_working(rows.take(at))
        if min(working.sum(), (~working).sum()) < MIN_DAYS_OF_A_KIND:
            return [single]
        pair, errors = [fit(at[working]), fit(at[~working])], np.empty(len(at))
        errors[working], errors[~working] = (each.errors for each in pair)
        # Both kinds of day share a week's slow errors, so the contrast between them counts in full.
        gain = len(at) * math.log((single.errors @ single.errors + 1e-12) / (errors @ errors + 1e-12))
        price = max(1, sum(each.parameters for each in pair) - single.parameters) * math.log(len(at))
        return pair if gain > price else [single]

    def parameters(self, point: Array | None) -> dict[str, Any]:
        return {} if point is None else {"form": self._final[0].curve.form}

    def notes_at(self, point: Array | None) -> dict[str, Any]:
        return {} if point is None else describe(self._final, self.training, self.blank.temperature_unit)

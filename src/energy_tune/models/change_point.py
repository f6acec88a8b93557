"""Use per day as a base load plus heating and cooling degree days, with the balance points fitted.

This is the variable-base degree-day model of PRISM (Fels, 1986). Given its balance points it is linear, so
every pair on a grid is solved at once by weighted least squares. Temperatures are in °C.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.guideline import independent_rows
from energy_tune.core.intervals import CONFIDENCE

type Form = Literal["constant", "heating", "cooling", "both"]
type Ranges = dict[str, tuple[float, float]]

GRID_STEP = 0.1  # K
BALANCE_RANGE = (-20, 40)
# The share of days that a balance point must leave on its sloping side. A slope from fewer is a guess.
MIN_SHARE = 0.05
# Errors below this share of the mean use count as none, so that rounding never earns a further term.
EXACT = 0.002


@dataclass(frozen=True)
class Curve:
    """A slope of zero means that the term is absent."""

    base: float
    heating_slope: float = 0
    heating_balance: float = 0
    cooling_slope: float = 0
    cooling_balance: float = 0

    @property
    def form(self) -> Form:
        if self.heating_slope:
            return "both" if self.cooling_slope else "heating"
        return "cooling" if self.cooling_slope else "constant"

    def use(self, daily: Array) -> Array:
        """Per day, for rows with these daily temperatures."""
        heating = degree_days(daily, np.array([self.heating_balance]))[:, 0]
        cooling = degree_days(-daily, np.array([-self.cooling_balance]))[:, 0]
        return self.base + self.heating_slope * heating + self.cooling_slope * cooling


def degree_days(daily: Array, balances: Array) -> Array:
    """Each row's heating degree days per day, at each balance point. Negate both for cooling."""
    known = ~np.isnan(daily)
    total = sum(np.fmax(balances - day[:, None], 0) for day in daily.T)
    return np.asarray(total / known.sum(axis=1, keepdims=True))


class ChangePointFit:
    """The least-squares fit at every pair of balance points, and the simplest that the data supports.

    In its grids a row is a heating balance point and a column a cooling one. The first of each stands for
    a model without that term.
    """

    def __init__(
        self,
        daily: Array,
        use: Array,
        weights: Array,
        form: Form | None = None,
        heating_balance: float | None = None,
        cooling_balance: float | None = None,
    ) -> None:
        self.rows = len(use)
        self._heating = _balances(daily, heating_balance)
        self._cooling = -_balances(-daily, None if cooling_balance is None else -cooling_balance)
        if form in ("constant", "cooling"):
            self._heating = self._heating[:1]
        if form in ("constant", "heating"):
            self._cooling = self._cooling[:1]
        self._solve(daily, use, weights / weights.sum())
        heats, cools = np.arange(len(self._heating))[:, None] > 0, np.arange(len(self._cooling)) > 0
        self._forms = heats + 2 * cools
        self._parameters = (
            1 + heats * (1 + (heating_balance is None)) + cools * (1 + (cooling_balance is None))
        )
        possible = (self._parameters < self.rows) & ~(
            heats & cools & (self._heating[:, None] > self._cooling)
        )
        for name, present in {"heating_slope": heats, "cooling_slope": cools}.items():
            possible &= ~present | (self._estimates[name] > 0)
        self._error: Array = np.where(possible, self._error, np.inf)

        # Neighbouring days err alike, and so are less evidence for a further term than their number.
        errors = use - self._curve(self._error.argmin()).use(daily)
        self._independent = independent_rows(errors) if daily.shape[1] == 1 else self.rows
        # Schwarz's Bayesian information criterion
        scores = self._independent * np.log(self._error) + self._parameters * math.log(self.rows)
        if form:
            wanted = self._forms == ("constant", "heating", "cooling", "both").index(form)
            # Where the data gives a wanted slope the wrong sign, the best form that is left stands in.
            if np.isfinite(scores[wanted]).any():
                scores = np.where(wanted, scores, np.inf)
        self._best = int(scores.argmin())
        self.curve = self._curve(self._best)
        self.parameters = int(self._parameters.flat[self._best])
        self.errors = use - self.curve.use(daily)

    def _solve(self, daily: Array, use: Array, weights: Array) -> None:
        h, c = degree_days(daily, self._heating), degree_days(-daily, -self._cooling)
        h[:, 0] = c[:, 0] = 0
        mean_h, mean_c, mean = (weights @ h)[:, None], weights @ c, weights @ use
        h, c, y = h - mean_h.T, c - mean_c, use - mean
        hh, cc, hc = (weights @ h**2)[:, None], weights @ c**2, (h.T * weights) @ c
        hy, cy = ((weights * y) @ h)[:, None], (weights * y) @ c
        hh[hh < 1e-12], cc[cc < 1e-12] = 1, 1  # an absent term then gets a slope of zero
        determinant = hh * cc - hc**2
        determinant[determinant < 1e-9 * hh * cc] = np.inf  # so do two terms that cannot be told apart
        heating, cooling = (cc * hy - hc * cy) / determinant, (hh * cy - hc * hy) / determinant
        base = mean - heating * mean_h - cooling * mean_c
        self._estimates = {"base": base, "heating_slope": heating, "cooling_slope": cooling}
        # Of each estimate, in units of the errors' variance over the number of rows.
        self._variances = {
            "base": 1 + (cc * mean_h**2 - 2 * hc * mean_h * mean_c + hh * mean_c**2) / determinant,
            "heating_slope": cc / determinant,
            "cooling_slope": hh / determinant,
        }
        least = (EXACT * (weights @ np.abs(use))) ** 2 or 1e-200
        self._error = np.maximum(weights @ y**2 - heating * hy - cooling * cy, 0) + least

    def _curve(self, at: int | np.intp) -> Curve:
        row, column = divmod(at, len(self._cooling))
        return Curve(
            **{name: float(values[row, column]) for name, values in self._estimates.items()},
            heating_balance=float(self._heating[row]),
            cooling_balance=float(self._cooling[column]),
        )

    def intervals(self) -> Ranges:
        """By profile likelihood, so that a slope's interval allows for the doubt in its balance point."""
        from scipy.special import stdtrit

        freedom = max(self._independent - self.parameters, 1)
        limit = self._error.flat[self._best] * (1 + stdtrit(freedom, (1 + CONFIDENCE) / 2) ** 2 / freedom)
        near = (self._error <= limit) & (self._forms == self._forms.flat[self._best])
        ranges = {}
        for name, values in self._estimates.items():
            reach = np.sqrt((limit - self._error[near]) * self._variances[name][near])
            ranges[name] = float((values[near] - reach).min()), float((values[near] + reach).max())
        for name, grid, axis in (
            ("heating_balance", self._heating, 1),
            ("cooling_balance", self._cooling, 0),
        ):
            balances, margin = grid[near.any(axis=axis)], GRID_STEP / 2 * (len(grid) > 2)
            ranges[name] = float(balances.min() - margin), float(balances.max() + margin)
        return ranges


def _balances(daily: Array, fixed: float | None) -> Array:
    """The heating balance points to try, after a place for none. Beyond the warmest day all fit alike."""
    if fixed is not None:
        return np.array([0, fixed])
    known = daily[~np.isnan(daily)]
    low, high = np.quantile(known, [MIN_SHARE, 1]).clip(*BALANCE_RANGE)
    steps = np.arange(math.ceil(low / GRID_STEP) + 1, math.ceil(high / GRID_STEP) + 1)
    return np.r_[0, steps * GRID_STEP]

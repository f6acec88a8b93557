"""The equation of a linear baseline, with the statistics of a least-squares fit of the same terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.core.rows import Rows
from energy_tune.core.words import WEEKDAYS
from energy_tune.data.io.units import convert
from energy_tune.models.base import Predictor
from energy_tune.models.change_point import Curve, degree_days
from energy_tune.models.degree_days import DegreeDayPredictor
from energy_tune.models.linear import LinearPredictor
from energy_tune.models.non_negative import NonNegativePredictor
from energy_tune.models.per_day import PerDayPredictor, per_day
from energy_tune.models.selection import SelectedPredictor
from energy_tune.models.towt import TowtPredictor

# A term is redundant if the terms before it leave less than this share of its sum of squares.
COLLINEARITY_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Term:
    name: str
    coefficient: float  # of the model, which may be shrunk by a ridge penalty
    least_squares: float
    standard_error: float | None  # of `least_squares`; None without a degree of freedom
    t_statistic: float | None


@dataclass(frozen=True)
class Equation:
    """The use of a row is the sum of the terms, each times its coefficient."""

    applies_to: str  # such as "working days"
    is_per_day: bool  # whether that sum is the use per day of a bill
    row_count: int
    parameter_count: int  # the coefficients and the balance points
    terms: list[Term]


class Design(NamedTuple):
    applies_to: str
    indices: Array  # of the rows
    names: list[str]
    matrix: Any  # a column for each name and a row for each of all rows; sparse for a time-of-week model
    weights: Array | None = None
    balance_point_count: int = 0


def _unwrap(predictor: Predictor, rows: Rows) -> tuple[Predictor, Rows]:
    match predictor:
        case NonNegativePredictor(inner):
            return _unwrap(inner, rows)
        case PerDayPredictor(inner):
            return _unwrap(inner, per_day(rows))
        case SelectedPredictor(inner, columns):
            return _unwrap(inner, rows.columns(columns))
    return predictor, rows


def _build_designs(predictor: Predictor, rows: Rows) -> Iterator[Design]:
    match predictor:
        case LinearPredictor(scaling):
            x = np.c_[np.ones(len(rows)), np.where(np.isnan(rows.x), scaling.fill, rows.x)]
            yield Design("all rows", np.arange(len(rows)), ["intercept", *(f.name for f in rows.features)], x)
        case DegreeDayPredictor():
            yield from _build_degree_day_designs(predictor, rows)
        case TowtPredictor():
            yield _build_towt_design(predictor, rows)


def _build_degree_day_designs(predictor: DegreeDayPredictor, rows: Rows) -> Iterator[Design]:
    daily, unit, groups = predictor.daily(rows), predictor.temperature_unit, {"all rows": np.ones(len(rows))}
    if len(predictor.curves) > 1:
        groups = {"working days": predictor.is_working(rows), "days off": ~predictor.is_working(rows)}
    for (applies_to, is_member), values in zip(groups.items(), predictor.curves, strict=True):
        curve, terms = Curve(*values), {"intercept": np.ones(len(rows))}
        for name, sign, slope, balance in (
            ("degree days below", 1, curve.heating_slope, curve.heating_balance),
            ("degree days above", -1, curve.cooling_slope, curve.cooling_balance),
        ):
            if slope:
                (shown,) = np.asarray(convert(np.array([balance]), "°C", unit))
                column = degree_days(sign * daily, np.array([sign * balance]))[:, 0]
                terms[f"{name} {shown:z.5g} {unit}"] = column * (1.8 if unit == "°F" else 1)
        matrix = np.column_stack(list(terms.values()))
        yield Design(applies_to, np.flatnonzero(is_member), list(terms), matrix, rows.days, len(terms) - 1)


def _build_towt_design(predictor: TowtPredictor, rows: Rows) -> Design:
    from scipy import sparse

    time, (week, day) = pd.DatetimeIndex(rows.local_time), predictor.positions(rows)
    inputs = {f.source.removesuffix(" (derived)"): rows.x[:, k] for k, f in enumerate(rows.features)}
    minutes, which = np.unique(60 * time.hour + time.minute, return_inverse=True)
    hour = np.array([f" {minute // 60:02}:{minute % 60:02}" * ("hour" in inputs) for minute in minutes])[
        which
    ]
    weekday = np.array(WEEKDAYS)[time.day_of_week] if "weekday" in inputs else "every day"
    working, closure = (
        inputs.get("working_day", np.ones(len(rows))),
        inputs.get("closure", np.zeros(len(rows))),
    )
    occupancy = np.where(predictor.occupied[week], " (occupied)", "")
    kind = np.select(
        [working == 1, working == 0], ["working day", "day off"], np.char.mod("%.3g working", working)
    )
    names, flags = [], []
    # Working days come last, so that they are the redundant terms, and the reference of the days off.
    for slots, labels, rank in (
        (week, weekday + hour + occupancy, time.day_of_week),
        (day, kind + np.where(closure > 0, np.char.mod(", closure %.3g", closure), "") + hour, working),
    ):
        _, first, slot = np.unique(slots, return_index=True, return_inverse=True)
        order = np.lexsort((hour[first], rank[first]))
        names += labels[first[order]].tolist()
        flags.append(sparse.eye_array(len(first), format="csr")[np.argsort(order)[slot]])
    if len(predictor.knots):
        center = predictor.fill[0]
        edges = ["-∞", *(f"{knot + center:z.6g}" for knot in predictor.knots[1:-1]), "∞"]
        names += [
            f"degrees from {center:z.6g} within {low} to {high} ({state})"
            for state in ("occupied", "unoccupied")
            for low, high in pairwise(edges)
        ]
    matrix = sparse.hstack([*flags, sparse.csr_array(predictor.terms(rows, week))], format="csr")
    return Design("all rows", np.arange(len(rows)), names, matrix)


def compute_equations(predictor: Predictor, rows: Rows) -> list[Equation]:
    """Return the equations of a predictor that was fitted on `rows`, or none if it is not linear."""
    predictor, rows = _unwrap(predictor, rows)
    return [_fit_design(design, rows, predictor.predict(rows)) for design in _build_designs(predictor, rows)]


def _fit_design(design: Design, rows: Rows, predicted: Array) -> Equation:
    from scipy import linalg, sparse

    root_weights = np.ones(len(rows)) if design.weights is None else np.sqrt(design.weights)
    x = sparse.csr_array(sparse.diags_array(root_weights) @ design.matrix)[design.indices]
    targets = (np.c_[predicted, rows.y] * root_weights[:, None])[design.indices]
    gram = (x.T @ x).toarray()
    norms = np.sqrt(gram.diagonal()).clip(1e-150)
    gram /= np.outer(norms, norms)
    # A pivot is the share of a term that those before it leave. Redundant terms go, as in R's lm.
    pivots = linalg.cholesky(gram + 1e-12 * np.eye(len(gram))).diagonal() ** 2
    independent = np.flatnonzero(pivots > COLLINEARITY_TOLERANCE)
    inverse = linalg.inv(gram[np.ix_(independent, independent)]) / np.outer(
        norms[independent], norms[independent]
    )
    coefficients = inverse @ (x[:, independent].T @ targets)
    residuals, freedom = (
        targets[:, 1] - x[:, independent] @ coefficients[:, 1],
        len(targets) - len(independent),
    )
    errors = (
        np.sqrt(inverse.diagonal() * (residuals @ residuals) / freedom)
        if freedom
        else np.zeros(len(independent))
    )
    terms = [
        Term(design.names[k], coefficient, fitted, error or None, fitted / error if error else None)
        for k, (coefficient, fitted), error in zip(
            independent, coefficients.tolist(), errors.tolist(), strict=True
        )
    ]
    parameter_count = len(terms) + design.balance_point_count
    return Equation(design.applies_to, rows.days is not None, len(targets), parameter_count, terms)


def compute_term_values(predictor: Predictor, rows: Rows) -> dict[str, Array]:
    """Return the value of each term at each row, but for the many flags of a time-of-week model."""
    predictor, rows = _unwrap(predictor, rows)
    designs = () if isinstance(predictor, TowtPredictor) else _build_designs(predictor, rows)
    return {name: column for d in designs for name, column in zip(d.names[1:], d.matrix.T[1:], strict=True)}

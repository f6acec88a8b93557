"""Checks of the reporting period's inputs: a baseline is valid only for the conditions of its own period."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.doubts import Alternative, compute_without
from energy_tune.analysis.savings.ledger import get_held_out_rows, ledger_of
from energy_tune.analysis.savings.period import Period
from energy_tune.analysis.savings.summary import Doubt
from energy_tune.core.arrays import Array
from energy_tune.core.guideline import independent_rows
from energy_tune.core.rows import Rows
from energy_tune.core.words import cell, quoted
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.names import is_year_name
from energy_tune.data.weather_fields import meaning
from energy_tune.study.model import TunedModel

# A value is in range if this share of the baseline rows lie near it, so that one stray value widens nothing.
MIN_SUPPORT = 0.01
MARGIN = 0.1  # of the baseline's range, which is how near: a model holds a little beyond its data
MARGIN_ROW_COUNT = 3  # a few bills sample their range coarsely, so the margin also spans this many spacings
ROUNDING = 0.01  # of a value; the margin of a constant
MAX_OUTSIDE_SHARE = 0.5  # of the counted time; beyond it, the rows in range are too few to vouch for the rest
MIN_T_STATISTIC = 3  # of a driver's slope; every input is tried, so 2 would be reached by chance
CLOSURE_MARGIN_DAYS = 7  # by which a school's holidays move from year to year
ADJUST = "give its effect in adjust=PERIOD=AMOUNT, which may be 0"


def find_rows_out_of_range(model: TunedModel, new: NewRows) -> Iterator[tuple[str, str, Array]]:
    """Yield the name of each input, its range in the baseline period as text, and the new rows outside it."""
    spec, fitted, rows = model.pipeline.spec, model.fitted_rows.without_window(), new.rows.without_window()
    for name, columns in fitted.sources().items():
        if name not in _list_drivers(model):
            continue
        reference, values = fitted.x[:, columns], rows.x[:, columns]
        is_outside = np.any([_is_unsupported(*pair) for pair in zip(values.T, reference.T, strict=True)], 0)
        if not meaning(name) and not np.isnan(reference).mean() > MIN_SUPPORT:
            is_outside |= np.isnan(values).any(axis=1)  # a new category, or a driver that is no longer logged
        extent = f"{cell(np.nanmin(reference))} to {cell(np.nanmax(reference))}"
        yield name, ", ".join(spec.levels[name]) if name in spec.levels else extent, is_outside
    for name, column in new.constants.items():
        value = spec.constants[str(name)]
        if isinstance(value, float) and column.dtype == float:
            is_outside = (column - value).abs() > ROUNDING * abs(value)
        else:
            is_outside = column.notna() & (column.astype(str).str.casefold() != str(value).casefold())
        yield str(name), f"always {cell(value)}", is_outside.to_numpy()


def _list_drivers(model: TunedModel) -> list[str]:
    spec = model.pipeline.spec
    return [name for name in spec.columns if name not in spec.calendar_columns and not is_year_name(name)]


def _is_unsupported(values: Array, reference: Array) -> Array:
    reference = np.sort(reference[~np.isnan(reference)])
    low, high = np.quantile(reference, [MIN_SUPPORT, 1 - MIN_SUPPORT])
    margin = max((high - low) * max(MARGIN, MARGIN_ROW_COUNT / len(reference)), ROUNDING * abs(low))
    support = np.searchsorted(reference, values + margin, "right") - np.searchsorted(
        reference, values - margin
    )
    return (support < MIN_SUPPORT * len(reference)) & ~np.isnan(values)


def check_ranges(
    model: TunedModel, new: NewRows, period: Period, counted: pd.Series
) -> Iterator[Alternative]:
    """Yield the saving without the rows outside each input's range. An adjustment vouches for its rows."""
    ledger = period.ledger
    for name, extent, is_outside in find_rows_out_of_range(model, new):
        rows = is_outside[ledger["position"]] & ~ledger["is_adjusted"].to_numpy()
        share = ledger["days"][counted & rows].sum() / ledger["days"][counted].sum()
        doubt = Doubt(
            f"{quoted(name)} lies outside the baseline period's range ({extent}) for {share:.0%} of the time",
            f"Tune on a period that covers it, or {ADJUST}.",
            f"within the range of {quoted(name)}",
        )
        for alternative in compute_without(period, counted, rows, doubt):
            yield replace(alternative, is_invalid=share > MAX_OUTSIDE_SHARE)


def check_drivers(
    model: TunedModel, new: NewRows, period: Period, counted: pd.Series
) -> Iterator[Alternative]:
    """Yield the saving with the effect of each input that explains the model's held-out errors."""
    spec, (held, predicted) = model.pipeline.spec, get_held_out_rows(model)
    before, after = ledger_of(held, predicted, spec), period.ledger[counted & ~period.ledger["is_adjusted"]]
    errors = ((before["actual"] - before["baseline"]) / before["days"]).to_numpy()
    means = np.nan_to_num(pd.DataFrame(held.x).mean().to_numpy())
    x, new_x = (np.nan_to_num(rows.x - means) for rows in (held, new.rows.take(after["position"].to_numpy())))
    is_control = [feature.role in ("time", "temperature") for feature in held.features]
    controls, new_controls = (np.c_[np.ones(len(each)), each[:, is_control]] for each in (x, new_x))
    solver, total = np.linalg.pinv(controls), period.total(counted)
    errors = errors - controls @ (solver @ errors)
    for k, feature in enumerate(held.features):
        if feature.role != "input" or feature.source not in _list_drivers(model):
            continue
        # Only the part of the input that weather and calendar do not explain (Frisch and Waugh).
        weights = solver @ x[:, k]
        driver, new_driver = x[:, k] - controls @ weights, new_x[:, k] - new_controls @ weights
        if not driver.any():
            continue
        slope = driver @ errors / (driver @ driver)
        residuals = errors - slope * driver
        freedom = independent_rows(residuals) - controls.shape[1] - 1
        if slope**2 * (driver @ driver) * freedom > MIN_T_STATISTIC**2 * (residuals @ residuals):
            name = quoted(feature.name)
            cause = f"{name} has shifted, and the model does not follow its whole effect"
            doubt = Doubt(cause, f"Tune with model=linear, or {ADJUST}.", f"with the effect of {name}")
            effect = slope * float(new_driver @ after["days"])
            yield Alternative(doubt, replace(total, baseline=total.baseline + effect))


def check_calendar(
    model: TunedModel, new: NewRows, period: Period, counted: pd.Series
) -> Iterator[Alternative]:
    """Yield the saving without the dates that an expired calendar marked in the baseline period."""
    fitted, ledger = model.fitted_rows, period.ledger
    names = (*model.pipeline.spec.calendar_columns, "closure", "closure (derived)")
    margin = max(CLOSURE_MARGIN_DAYS, round(ledger["days"].median() / 2))
    for k, feature in enumerate(fitted.features):
        if feature.role == "window" or feature.source not in names:
            continue
        mode = pd.Series(fitted.x[:, k]).mode()[0]
        marked, new_marked = (_get_marked_dates(rows, k, mode) for rows in (fitted, new.rows))
        if not len(marked):
            continue
        last = marked.append(new_marked).max()
        days_of_year = (marked.day_of_year.to_numpy()[:, None] + np.arange(-margin, margin + 1) - 1) % 366 + 1
        rows = (ledger["start"].dt.normalize() > last) & ledger["start"].dt.day_of_year.isin(
            days_of_year.flat
        )
        doubt = Doubt(
            f"the calendar marks no date after {last:%Y-%m-%d}",
            "Give the reporting period's calendar in dataset.calendar.",
            "without the weeks that the calendar marked in the baseline period",
        )
        yield from compute_without(period, counted, (rows & ~ledger["is_adjusted"]).to_numpy(), doubt)


def _get_marked_dates(rows: Rows, column: int, mode: float) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(rows.local_time)[np.abs(rows.x[:, column] - mode) > 0].normalize().unique()

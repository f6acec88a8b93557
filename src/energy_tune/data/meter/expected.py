"""The reading that a meter would give, by a regression on its earlier readings at the same time of day."""

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.data.meter.kind import MIN_CONTEXT, Readings
from energy_tune.data.time.clock import DAY, WEEK
from energy_tune.data.time.days import weekday

REFERENCE_ROW_COUNT = 28  # four of each weekday, and still one season
MIN_REFERENCE_ROW_COUNT = 7  # fewer leave no degrees of freedom for the standard deviation
OUTLIER_DEVIATIONS = 4  # of 28 reference rows, a normal error exceeds this about once in 1,000 readings
RIDGE = 1e-3  # gives a zero slope to a term that is constant in the reference rows


def estimate_readings(
    readings: Readings, indices: Indices, is_reference: Array, *drivers: Array
) -> tuple[Array, Array]:
    """Return the expected value of the readings at `indices`, and the largest plausible error of each.

    The terms are the temperature, the weekend and `drivers`. The error is infinite with too few references.
    """
    has_days = readings.step < DAY and np.ptp(readings.local) >= 2 * WEEK
    time_of_day = readings.local % DAY * has_days
    order = np.argsort(time_of_day, kind="stable")
    group_start, group_end = (
        np.searchsorted(time_of_day[order], time_of_day[indices], side) for side in ("left", "right")
    )
    row_count = REFERENCE_ROW_COUNT if readings.step <= DAY else MIN_CONTEXT
    # The first weeks of a file have no past, so they are their own reference.
    ranks = np.maximum(np.argsort(order)[indices] - row_count, group_start)[:, None] + np.arange(row_count)
    references = order[ranks.clip(max=len(order) - 1)]
    is_used = (ranks < group_end[:, None]) & is_reference[references] & (references != indices[:, None])

    is_weekend = (weekday(readings.local) >= 5) * float(readings.step <= DAY)
    terms = np.column_stack([readings.temperature, is_weekend, *drivers])
    # Relative to the estimated row, so that the intercept is its expected value.
    offsets = np.nan_to_num(terms[references] - terms[indices, None])
    x = np.dstack([np.ones(references.shape), offsets]) * is_used[..., None]
    y = readings.y[references] * is_used
    inverse = np.linalg.pinv(x.mT @ x + RIDGE * np.diag(np.arange(x.shape[2]) > 0), hermitian=True)
    coefficients = inverse @ (x.mT @ y[..., None])
    freedom = (is_used.sum(1) - x.shape[2]).clip(1)
    variance = np.square(y - (x @ coefficients)[..., 0]).sum(1) / freedom * (1 + inverse[:, 0, 0])
    tolerance = np.where(
        is_used.sum(1) >= MIN_REFERENCE_ROW_COUNT, OUTLIER_DEVIATIONS * variance**0.5, np.inf
    )
    return coefficients[:, 0, 0], tolerance

"""Operations on values in time order. All go by the clock, so a gap in the rows shifts nothing."""

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.data.time.clock import DAY, HOUR, MONTH, WEEK, Clock

SHORT_GAP = 3 * HOUR  # weather missing for longer than this is not interpolated
LONG_GAP = 10 * DAY  # beyond this, the days around a gap say little about it


def earlier(moment: Array, steps: int, step: int) -> Indices:
    """For each row, the position of the row so many steps before it, or -1."""
    slack = 10 * DAY if step >= MONTH else 0  # months differ in length
    wanted = moment - steps * step
    found = np.searchsorted(moment, wanted - slack).clip(max=len(moment) - 1)
    return np.where(np.abs(moment[found] - wanted) <= slack, found, -1)


def get_lag_indices(clock: Clock, lag: int, horizon: int) -> Indices:
    """Return the index of the row `lag` steps before each row, or -1. A day or more is wall-clock time.

    Where a clock change puts that row within the horizon, the same time a week earlier replaces it.
    """
    indices = earlier(clock.moment, lag, clock.step)
    if not clock.step < DAY <= lag * clock.step:
        return indices
    local = np.maximum.accumulate(clock.local)
    same_time, week_earlier = (earlier(local, lag + extra, clock.step) for extra in (0, WEEK // clock.step))
    is_within_horizon = clock.moment - clock.moment[same_time] < horizon * clock.step
    return np.where(same_time < 0, indices, np.where(is_within_horizon, week_earlier, same_time))


def pick(values: Array, positions: Indices) -> Array:
    """The values at some positions, with NaN for -1."""
    return np.where(positions >= 0, values[positions], np.nan)


def last_known(values: Array, moment: Array, steps: int, step: int) -> Array:
    """For each row, the newest value that is at least so many steps old."""
    known = ~np.isnan(values)
    slack = 10 * DAY if step >= MONTH else 0
    newest = np.searchsorted(moment[known], moment - steps * step + slack, side="right")
    return np.append(np.nan, values[known])[newest]


def bridged(
    values: Array, moment: Array, longest: int, barrier: int | None, period: float | None = None
) -> Array:
    """Interpolated between known values that are at most `longest` apart. A bearing has a `period`.

    No row before the barrier is filled from a row after it.
    """
    known = ~np.isnan(values)
    if known.all() or not known.any():
        return values
    times = moment[known]
    holes = np.flatnonzero(~known & (moment > times[0]) & (moment < times[-1]))
    following = np.searchsorted(times, moment[holes])
    near = times[following] - times[following - 1] <= longest
    if barrier is not None:
        near &= (moment[holes] >= barrier) | (times[following] < barrier)
    line = np.interp(
        moment[holes[near]], times, np.unwrap(values[known], period=period) if period else values[known]
    )
    filled = values.copy()
    filled[holes[near]] = line % period if period else line
    return filled


def from_nearby_days(values: Array, moment: Array, barrier: int | None, period: float | None = None) -> Array:
    """Longer gaps filled from the same time of day before and after them, so that a heat wave stays one."""
    filled, missing = values.copy(), np.isnan(values)
    if missing.any():
        for rows in pd.Series(moment).groupby(moment % DAY).indices.values():
            if missing[rows].any():
                filled[rows] = bridged(values[rows], moment[rows], LONG_GAP + DAY, barrier, period)
    return filled


def smoothed(values: Array, moment: Array, half_life: int) -> Array:
    """An exponentially weighted mean of each value and those before it."""
    times = pd.DatetimeIndex(moment.astype("datetime64[s]"))
    return pd.Series(values).ewm(halflife=pd.Timedelta(seconds=half_life), times=times).mean().to_numpy()

"""A made-up building with a baseline year, 2022, and a reporting year, 2023."""

from functools import cache

import numpy as np
import pandas as pd

import energy_tune

QUICK = ("dataset=file", "optimizer=none", "runs=1", "n_jobs=1")
YEAR = ("2023-01-01", "2023-12-31")


def building(step="D", noise=0.03, seed=0, end="2024-01-01"):
    """It heats below 14 degrees, and uses more on weekdays. `kwh` is the energy of each step."""
    rng = np.random.default_rng(seed)
    time = pd.date_range("2022-01-01", end, freq=step, inclusive="left", name="time")
    day = np.asarray((time - time[0]) / pd.Timedelta(days=1))
    temperature = (
        11 - 9 * np.cos(2 * np.pi * (day - 20) / 365) + 3 * rng.standard_normal(731)[day.astype(int)]
    )
    a_day = 1000 + 300 * (time.day_of_week < 5) + 40 * np.maximum(14 - temperature, 0)
    kwh = a_day * day[1] * (1 + noise * rng.standard_normal(len(time)))
    return pd.DataFrame({"temperature": temperature, "kwh": kwh}, time)


def baseline_of(frame, *words, model="towt"):
    return energy_tune.run(
        *QUICK, f"model={model}", f"dataset.target={frame.columns[-1]}", *words, data=frame
    )


@cache
def daily_baseline():
    return baseline_of(building().loc["2022"])


def later(*changes):
    """The reporting year. Each change is a first date, a last date and a factor."""
    frame = building().loc["2023"].copy()
    for first, last, factor in changes:
        frame.loc[first:last, "kwh"] *= factor
    return frame


def saved(frame, *words, **more):
    return energy_tune.savings(daily_baseline(), *words, data=frame, **more)


def build_bills(days, starts=None):
    """Sum daily rows to calendar months, or to bills that begin on `starts`."""
    starts = days.index[days.index.day == 1] if starts is None else starts
    groups = days.reset_index().groupby(starts.searchsorted(days.index, side="right") - 1)
    means = {name: (name, "mean") for name in days.columns[:-1]}
    return groups.agg(start=("time", "first"), end=("time", "last"), **means, kwh=("kwh", "sum"))


def defer_use(frame, start_indices, row_count, gap_value=np.nan):
    """Move the use of `row_count` rows from each start index into the reading that follows them."""
    kwh = frame["kwh"].to_numpy(copy=True)
    for start in start_indices:
        kwh[start + row_count] += kwh[start : start + row_count].sum()
        kwh[start : start + row_count] = gap_value
    return frame.assign(kwh=kwh)

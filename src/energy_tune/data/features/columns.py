"""Building the features that a spec names."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.rows import Feature
from energy_tune.data.features.issued import PAST, issued_columns
from energy_tune.data.features.spec import HALF_LIVES, FeatureSpec
from energy_tune.data.roles import BLANK
from energy_tune.data.time import days, series
from energy_tune.data.time.clock import DAY, MONTH, WEEK, YEAR, Clock

type Columns = Iterator[tuple[Feature, Array]]

HOUR_HARMONICS = 2
UNSET = r"0|n|f|false|falsch|faux|nein|no|non|none|(no|not|non)\W.*|(work|week|normal|regular|open).*"


def own_columns(spec: FeatureSpec, inputs: pd.DataFrame) -> Columns:
    for name in spec.columns:
        column = inputs[name]
        if name not in spec.levels:
            yield _number_feature(spec, name), column.to_numpy(dtype=float)
            continue
        levels = spec.levels[name]
        codes = pd.Index(levels).get_indexer(column)
        # Two levels need one column. A level that training never saw counts as missing.
        for code in range(len(levels) == 2, len(levels)):
            yield Feature(f"{name}={levels[code]}", name), np.where(codes < 0, np.nan, codes == code)


def _number_feature(spec: FeatureSpec, name: str) -> Feature:
    if name == spec.temperature:
        return Feature(name, name, "temperature")
    return Feature(name, name, "input" if name in spec.measured else "time")


def derived_name(spec: FeatureSpec, name: str) -> str:
    """A derived feature gives way to a column of the same name."""
    return f"{name} (derived)" if name in (*spec.columns, spec.target) else name


def derived_columns(spec: FeatureSpec, inputs: pd.DataFrame, clock: Clock) -> Columns:
    local = clock.local
    for kind in spec.derived:
        name = derived_name(spec, kind)
        match kind:
            case "hour":
                yield from _harmonics(
                    name, local % DAY / DAY, min(HOUR_HARMONICS, max(1, DAY // clock.step // 3))
                )
            case "weekday":
                yield from _harmonics(name, days.weekday(local) / 7, 1)
            case "season":
                yield from _harmonics(name, local % YEAR / YEAR, 1)
            case "working_day":
                share = _share_of_days(days.working, spec, clock)
                for column in spec.holiday_columns:
                    share = np.where(_is_set(inputs[column]) & (clock.step <= DAY), 0.0, share)
                yield Feature(name, name, "time"), share
            case "closure":
                yield Feature(name, name, "time"), _share_of_days(days.closed, spec, clock)
            case _:
                temperature = inputs[spec.temperature].to_numpy()
                yield Feature(name, name), series.smoothed(temperature, clock.moment, HALF_LIVES[kind])


def _harmonics(name: str, turns: Array, harmonics: int) -> Columns:
    for k in range(1, harmonics + 1):
        suffix = "" if k == 1 else str(k)
        yield Feature(f"{name} sin{suffix}", name, "time"), np.sin(2 * np.pi * k * turns)
        yield Feature(f"{name} cos{suffix}", name, "time"), np.cos(2 * np.pi * k * turns)


def _share_of_days(which: Callable[..., Array], spec: FeatureSpec, clock: Clock) -> Array:
    """1 or 0 for rows of up to a day; for a week or month, the share of its days."""
    starts = clock.local[:, None] + DAY * np.arange(max(1, clock.step // DAY))
    return which(starts.ravel(), spec.dataset).reshape(starts.shape).mean(axis=1)


def _is_set(flag: pd.Series) -> Array:
    """A label may say yes, or be the holiday's name."""
    if flag.dtype == float:
        return (flag == 1).to_numpy()
    return (flag.notna() & ~flag.str.lower().str.fullmatch(rf"{UNSET}|{re.escape(BLANK)}")).to_numpy()


def history_lags(horizon: int, step: int) -> list[int]:
    """The newest steps that the horizon allows, and the same time on the latest days and weeks that it does.

    The step a horizon before that time shows how much changed over the same stretch then.
    """
    lags = {horizon, horizon + 1}
    for cycle in (DAY, WEEK) if step < MONTH else (YEAR,):
        if cycle % step == 0:
            latest = whole_cycles(horizon, cycle // step)
            lags |= {latest} if cycle == YEAR else {latest, latest + cycle // step, latest + horizon}
    return sorted(lags)


def whole_cycles(horizon: int, cycle: int) -> int:
    return -(-horizon // cycle) * cycle


def _get_lag_indices(spec: FeatureSpec, clock: Clock, lag: int) -> Indices:
    if spec.wall_clock_lags and spec.horizon:
        return series.get_lag_indices(clock, lag, spec.horizon)
    return series.earlier(clock.moment, lag, clock.step)


def history_columns(spec: FeatureSpec, y: Array, clock: Clock) -> Columns:
    if spec.horizon and spec.issued is not None:
        yield from issued_columns(clock, y, spec.issued, spec.horizon)
        return
    for lag in history_lags(spec.horizon, clock.step) if spec.horizon else ():
        values = series.pick(y, _get_lag_indices(spec, clock, lag))
        yield Feature(f"{PAST} -{lag}", PAST, "history", lag), values


def window_columns(spec: FeatureSpec, inputs: pd.DataFrame, y: Array, clock: Clock) -> Columns:
    for back in range(spec.window):
        positions = series.earlier(clock.moment, back, clock.step)
        for name in spec.measured:
            yield (
                Feature(f"{name} [-{back}]", name, "window", back),
                series.pick(inputs[name].to_numpy(), positions),
            )
        if spec.horizon and spec.issued is None:
            lag = spec.horizon + back
            values = series.pick(y, series.earlier(clock.moment, lag, clock.step))
            yield Feature(f"{PAST} [-{lag}]", PAST, "window", lag), values


def earlier_columns(spec: FeatureSpec, present: list[tuple[Feature, Array]], clock: Clock) -> Columns:
    """For each history lag in turn, all the present columns as they stood then."""
    if not (spec.earlier and spec.horizon):
        return
    for lag in history_lags(spec.horizon, clock.step):
        positions = _get_lag_indices(spec, clock, lag)
        for feature, values in present:
            yield (
                Feature(f"{feature.name} [-{lag}]", feature.source, "window", lag),
                series.pick(values, positions),
            )

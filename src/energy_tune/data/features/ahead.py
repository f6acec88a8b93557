"""Substitutes for what a forecast cannot rely on: an implausible last reading, and missing future inputs."""

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.words import count, number, quoted
from energy_tune.data.features.spec import FeatureSpec
from energy_tune.data.findings import Log
from energy_tune.data.meter.expected import estimate_readings
from energy_tune.data.meter.kind import Readings
from energy_tune.data.meter.readings import find_genuine_rows
from energy_tune.data.time.clock import DAY, Clock, stamp

MIN_ERROR_SHARE = 0.1  # of the expected reading; a smaller error barely moves a forecast
SUBSTITUTE_DAY_COUNT = 7


def replace_last_outlier(
    spec: FeatureSpec, inputs: pd.DataFrame, y: Array, clock: Clock, new_indices: Indices, log: Log
) -> Array:
    """Return `y` with its last reading replaced by the expected value, if that reading is implausible.

    No later reading confirms the last one, an export often ends in a partial step, and a forecast gives that
    reading more weight than any other. `new_indices` are the indices of the input's own readings.
    """
    if not (spec.horizon and len(new_indices)) or find_genuine_rows(spec.dataset, clock)[new_indices[-1]]:
        return y
    valid_indices = np.flatnonzero(~np.isnan(y[: new_indices[-1] + 1]))
    temperature = inputs[spec.temperature].to_numpy() if spec.temperature else np.full(len(y), np.nan)
    readings = Readings(clock.local, y, temperature, clock.step).take(valid_indices)
    # The step before shows the building's present level, once its own temperature is allowed for.
    previous = [
        np.r_[np.nan, each[:-1]] for each in (readings.y / (readings.y.std() or 1), readings.temperature)
    ]
    last = np.array([len(valid_indices) - 1])
    (expected,), (tolerance,) = estimate_readings(
        readings, last, np.ones(len(valid_indices), bool), *previous
    )
    if abs(readings.y[-1] - expected) <= max(tolerance, MIN_ERROR_SHARE * abs(expected)):
        return y
    message = (
        f"The last reading, {number(readings.y[-1])} at {stamp(readings.local[-1])}, is implausible or "
        f"partial, so the expected {number(expected)} stands in. If it is true, name it in dataset.genuine."
    )
    log.change("last_reading", message, warning=True)
    return np.where(np.arange(len(y)) == valid_indices[-1], expected, y)


def fill_future_inputs(
    spec: FeatureSpec, inputs: pd.DataFrame, clock: Clock, new: Indices, log: Log
) -> pd.DataFrame:
    """Continue each input that ends before the temperature does, with its recent mean at that time of day."""
    if not spec.temperature:
        return inputs
    inputs, time_of_day = inputs.copy(), pd.Series(clock.local % DAY)
    is_fillable = inputs[spec.temperature].notna() & inputs.index.isin(new)
    for name in spec.measured:
        column = inputs[name].where(inputs.index <= new[-1])  # the training rows may reach further
        recent = column.dropna().groupby(time_of_day).tail(SUBSTITUTE_DAY_COUNT)
        substitutes = time_of_day.map(recent.groupby(time_of_day).mean()).fillna(recent.mean())
        if (is_filled := is_fillable & column.bfill().isna()).any():
            inputs[name] = inputs[name].mask(is_filled, substitutes)
            message = (
                f"{quoted(name)} is unknown in the last {count(is_filled.sum(), 'row')}. Its mean at the "
                f"same time of the last {SUBSTITUTE_DAY_COUNT} known days stands in."
            )
            log.change("future_inputs", message, warning=True)
    return inputs

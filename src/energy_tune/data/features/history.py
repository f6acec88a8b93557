"""What a model keeps of its time series, so that new rows can continue it and be judged by it."""

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.data.features.spec import FeatureSpec
from energy_tune.data.meter.kind import KnownMeter, Readings
from energy_tune.data.second_file import Expected
from energy_tune.data.table import Table

READINGS = "readings_"
READING_ARRAYS = ("local", "y", "temperature")
MAX_READINGS = 110_000  # three years of quarter hours


def history_of(spec: FeatureSpec, table: Table) -> dict[str, Array]:
    """The times, the spec's measured columns, the target if there is a horizon, and the meter's readings."""
    if table.clock is None:
        return {}
    measured = table.inputs[list(spec.measured)].to_numpy(dtype=float)
    y = np.where(table.usable & bool(spec.horizon), table.y, np.nan)
    history = {"moment": table.clock.moment, "local": table.clock.local, "measured": measured, "y": y}
    if readings := table.meter.readings:
        history |= {READINGS + name: getattr(readings, name)[-MAX_READINGS:] for name in READING_ARRAYS}
    return history


def expected_of(spec: FeatureSpec, history: dict[str, Array]) -> Expected:
    readings, measured = None, pd.DataFrame()
    if history:
        measured = pd.DataFrame(history["measured"], history["local"], list(spec.measured))
    if spec.meter.step and len(history.get(f"{READINGS}y", ())):
        local, y, temperature = (history[READINGS + name] for name in READING_ARRAYS)
        readings = Readings(local, y, temperature, spec.meter.step)
    meter = KnownMeter(spec.meter, spec.unit, spec.step, readings)
    return Expected(
        spec.target, meter, spec.columns, spec.levels, spec.units, spec.temperature, measured, spec.constants
    )

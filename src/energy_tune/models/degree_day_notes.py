"""What the report says of a degree-day model."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from energy_tune.core.intervals import CONFIDENCE
from energy_tune.core.words import capitalised, listed
from energy_tune.data.io.units import convert
from energy_tune.models.base import Training
from energy_tune.models.change_point import ChangePointFit

FORMS = {
    "constant": "does not depend on the temperature",
    "heating": "rises in cold weather",
    "cooling": "rises in warm weather",
    "both": "rises in both cold and warm weather",
}


def describe(fits: Sequence[ChangePointFit], training: Training, unit: str) -> dict[str, Any]:
    """Temperatures are given in `unit`, the user's own."""
    rows = training.rows
    assert rows.daily_temperature is not None
    kinds = ["all days"] if len(fits) == 1 else ["working days", "days off"]
    is_daily = rows.daily_temperature.shape[1] == 1
    # Totals of days or weeks, and readings of power, are fitted as they are.
    as_read = rows.days is None
    table = [
        {"Days": capitalised(kind)} | term
        for kind, fit in zip(kinds, fits, strict=True)
        for term in _terms(fit, unit, as_read)
    ]
    remarks = [f"On {kind}, use {FORMS[fit.curve.form]}." for kind, fit in zip(kinds, fits, strict=True)]
    highest, lowest = (extreme.reduce(rows.daily_temperature, axis=1) for extreme in (np.fmax, np.fmin))
    if not is_daily and not (highest > lowest).any():
        remarks.append(
            "Degree days come from each period's mean temperature, which understates them in mild months. "
            "Give daily or hourly weather in dataset.weather for better balance points."
        )
    inputs = (f.source for f in rows.features if f.role == "input" and not f.source.startswith("smoothed_"))
    if unused := list(dict.fromkeys(inputs)):
        remarks.append(f"The model does not use {listed(unused)}.")
    subject = "The saved degree-day model, refitted" if training.is_refit else "The degree-day model, fitted"
    caption = (
        f"{subject} on {len(rows):,} {'rows' if training.is_refit else 'training rows'}, "
        f"with {CONFIDENCE:.0%} intervals. "
        "A slope is the further use for each degree beyond its balance point."
    ) + as_read * " Use is in the unit of one reading: the energy of its step, or its mean power."
    return {"remarks": remarks, "tables": [{"caption": caption, "rows": table}]}


def _terms(fit: ChangePointFit, unit: str, as_read: bool) -> Iterator[dict[str, Any]]:
    intervals = fit.intervals()
    values = {name: np.array([getattr(fit.curve, name), *intervals[name]]) for name in intervals}
    terms = {"Base load" if as_read else "Base load per day": values["base"]}
    for term in ("heating", "cooling"):
        if fit.curve.form in (term, "both"):
            balance = np.asarray(convert(values[f"{term}_balance"], "°C", unit))
            terms[f"{term.title()} balance point ({unit})"] = balance.round(2)
            slope = values[f"{term}_slope"] / (1.8 if unit == "°F" else 1)
            terms[f"{term.title()} slope, per {unit if as_read else f'day and {unit}'}"] = slope
    for name, ends in terms.items():
        yield {"Term": name} | dict(zip(("Value", "Lower", "Upper"), ends.tolist(), strict=True))

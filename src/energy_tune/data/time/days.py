"""Which days are working days."""

import datetime
import re
from typing import TYPE_CHECKING

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.words import quoted
from energy_tune.data.names import plain
from energy_tune.data.settings import Dataset
from energy_tune.data.time.clock import DAY
from energy_tune.data.time.periods import is_period, within

if TYPE_CHECKING:
    from holidays import HolidayBase


def weekday(local: Array) -> Array:
    """0 for Monday to 6 for Sunday."""
    return (local // DAY + 3) % 7  # 1 January 1970 was a Thursday


def closed(local: Array, dataset: Dataset) -> Array:
    return within(tuple(filter(is_period, dataset.calendar)), local, "dataset.calendar")


def working(local: Array, dataset: Dataset) -> Array:
    """Which times fall on a day that is no weekend, public holiday or closure."""
    is_working = weekday(local) < 5
    if dataset.holidays:
        days, which = np.unique(local // DAY, return_inverse=True)
        calendar = holiday_calendar(dataset.holidays)
        dates = days.astype("datetime64[D]").tolist()
        for year in {date.year + step for date in dates for step in (0, 1)}:
            calendar.get(
                datetime.date(year, 1, 1)
            )  # a year's make-up days are known only once it is looked up
        is_working = np.array([calendar.is_working_day(date) for date in dates], dtype=bool)[which]
    return is_working & ~closed(local, dataset)


def holiday_calendar(region: str) -> HolidayBase:
    """That of a country such as DE, or of a part of one such as ES-CT or DE-Augsburg, in any letter case."""
    import holidays

    country, part = [*re.split("[-_]", region, maxsplit=1), ""][:2]
    try:
        whole = holidays.country_holidays(country.upper())
    except NotImplementedError:
        hint = "Give a country's ISO code, such as DE or US, or a region's, such as ES-CT."
    else:
        parts = {plain(name): name for name in (*whole.subdivisions_aliases, *whole.subdivisions)}
        if not part or plain(part) in parts:
            return holidays.country_holidays(country.upper(), subdiv=parts.get(plain(part)))
        hint = suggest(
            region, [country.upper(), *(f"{country.upper()}-{name}" for name in whole.subdivisions)]
        )
    raise UserError(f"dataset.holidays: no calendar is known for {quoted(region)}. {hint}")

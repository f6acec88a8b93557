"""Which of a date's numbers is the day, the month and the year."""

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted
from energy_tune.data.time.clock import CALENDAR_MONTH, DAY, MONTH, usual_step

# Three numbers, and "ymd" if the spelling settles their order, NAMED if it shows only the month, else "".
type Date = tuple[int, int, int, str]
NAMED = "?m?"
MIXED = "mixed"  # the user's word that day and month were swapped in the dates that allow it


def days_since_1970(year: Array, month: Array, day: Array) -> Array:
    """NaN where there is no such date."""
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    valid = (year >= 1900) & (year <= 2200) & np.isin(month, range(1, 13)) & np.isin(day, range(1, 32))
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    first, following = (m.astype("datetime64[D]").astype(np.int64) for m in (months, months + CALENDAR_MONTH))
    return np.where(valid & (day <= following - first), first + day - 1, np.nan)


def read_dates(
    dates: list[Date], texts: list[str], order: str | None, habit: str | None, key: str
) -> tuple[Array, str | None]:
    """Days since 1970 of distinct dates in the file's order, and the order of their numbers."""
    days, found = _in_one_order(dates, texts, None if order == MIXED else order, habit, key)
    if order in (None, MIXED) and (mended := _unswapped(days)) is not None:
        if order == MIXED:
            return mended, found
        example = texts[int((np.abs(mended - days) > 0).argmax())].strip()
        raise UserError(
            f"The order of the rows shows that day and month are swapped in dates up to the 12th, such as "
            f"{quoted(example)}, as a spreadsheet leaves them. {key}={MIXED} swaps them back, and "
            f"{key}={_spelt(found or 'ymd')} takes them as they are."
        )
    return days, found


def _in_one_order(
    dates: list[Date], texts: list[str], order: str | None, habit: str | None, key: str
) -> tuple[Array, str | None]:
    numbers = np.array([date[:3] for date in dates])
    is_open, is_named = (np.array([date[3] in kinds for date in dates]) for kinds in (("", NAMED), (NAMED,)))

    def days(order: str) -> Array:
        arranged = np.where(is_open[:, None], numbers[:, [order.index(letter) for letter in "ymd"]], numbers)
        arranged[is_named] = numbers[is_named][:, :: 1 if order[0] == "y" else -1]
        return days_since_1970(*arranged.T)

    if order or not is_open.any():
        return days(order or "ymd"), order
    only_named = bool((is_named == is_open).all())
    readings = {order: days(order) for order in ("dmy", "mdy", "ymd")}
    valid = {order: ~np.isnan(days) for order, days in readings.items()}
    best = max(known.sum() for known in valid.values())
    orders = [order for order in readings if valid[order].sum() == best]
    if best == 0:
        return readings["dmy"], None
    if (valid["dmy"] & ~valid["mdy"]).any() and (valid["mdy"] & ~valid["dmy"]).any() and "ymd" not in orders:
        day_first, month_first = (
            texts[(valid[a] & ~valid[b]).argmax()] for a, b in (("dmy", "mdy"), ("mdy", "dmy"))
        )
        raise UserError(
            f"The dates mix two orders: {quoted(day_first.strip())} has the day first and "
            f"{quoted(month_first.strip())} the month. Mend the file, or choose with {key}=DD/MM/YYYY."
        )
    if habit in orders and not only_named:
        return readings[habit], habit
    if "ymd" in orders and len(orders) > 1:
        orders = _by_place_of_year({order: readings[order] for order in orders})
    if only_named:  # of 01-Feb-22, the day is the first number unless the rows show otherwise
        order = "ymd" if habit == "ymd" and "ymd" in orders else orders[0]
        return readings[order], order if order == "ymd" else None
    example = texts[is_open.argmax()].strip()
    if "dmy" in orders and "." in example and _evenly_spaced(readings["dmy"]):
        orders = ["dmy"]  # where dates have points, the day comes first
    if any(not np.array_equal(readings[orders[0]], readings[other], equal_nan=True) for other in orders):
        formats = " or ".join(f"{key}={_spelt(order)}" for order in orders)
        raise UserError(
            f"Day and month cannot be told apart in dates such as {quoted(example)}. Add {formats}."
        )
    return readings[orders[0]], orders[0] if len(orders) == 1 else None


def _by_place_of_year(readings: dict[str, Array]) -> list[str]:
    """Taking the day for a two-digit year makes the rows leap over decades, or go back every year."""
    last = [order for order in readings if order != "ymd"]
    turns, travel = _course(readings["ymd"])
    other_turns, other_travel = min(_course(readings[order]) for order in last)
    if abs(travel - other_travel) > 2 * 365:
        return ["ymd"] if travel < other_travel else last
    if (turns == 0) != (other_turns == 0):
        return last if turns else ["ymd"]
    return list(readings)


def _course(days: Array) -> tuple[int, float]:
    """How often the dates go against their main direction, and how many days they travel."""
    moves = np.diff(days[~np.isnan(days)])
    return int(min((moves > 0).sum(), (moves < 0).sum())), float(np.abs(moves).sum())


def _unswapped(days: Array) -> Array | None:
    """The dates with day and month swapped where they can be, if that puts them in order."""
    dates = np.nan_to_num(days).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    day = (dates - months).astype(np.int64) + 1
    mended = np.where((day <= 12) & ~np.isnan(days), days_since_1970(year + 1970, day, month + 1), days)
    if not (day > 12).any() or (np.abs(mended - days) > 0).sum() < 3:
        return None
    (turns, travel), (turns_left, travel_left) = _course(days), _course(mended)
    return mended if turns_left <= turns // 4 and travel_left < travel / 2 else None


def _evenly_spaced(days: Array) -> bool:
    seconds = np.unique(days[~np.isnan(days)]).astype(np.int64) * DAY
    step = usual_step(seconds)
    return bool(np.all(np.diff(seconds) <= (35 * DAY if step == MONTH else step)))


def _spelt(order: str) -> str:
    return "/".join({"d": "DD", "m": "MM", "y": "YYYY"}[letter] for letter in order)

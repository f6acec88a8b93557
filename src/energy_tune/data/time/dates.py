"""Dates and times of day, as people write them.

A column has few distinct dates and few distinct times of day, so each half is read once for each spelling.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from energy_tune.core.arrays import Array
from energy_tune.data.time.clock import DAY, HOUR, MINUTE
from energy_tune.data.time.date_order import NAMED, Date, read_dates

MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari",
    "february februar février fevrier febrero febbraio februari",
    "march märz maerz mrz mär mars marzo maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei",
    "june juni juin junio giugno",
    "july juli juillet julio luglio",
    "august août aout agosto augustus",
    "september septembre septiembre settembre",
    "october oktober octobre octubre ottobre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
}
FILLER = re.compile(
    r"t|at|of|de|um|st|nd|rd|th|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?"
    r"|mo|di|mi|do|fr|sa|so|mittwoch|(mon|diens|donners|frei|sams|sonn)tag|[年月日]"
)
ZONE_HOURS = {
    **dict.fromkeys(("z", "utc", "gmt", "wet"), 0),
    **dict.fromkeys(("bst", "west", "cet", "mez"), 1),
    **dict.fromkeys(("cest", "mesz", "eet"), 2),
    **{"eest": 3, "jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}
CLOCK = re.compile(
    r"[\st,_-]?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?!\d)"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?|uhr|h\b|[id]st\b)?"  # IST and DST name no one offset
    rf"\s*(?P<zone>(?:{'|'.join(ZONE_HOURS)})\b)?(?:\s?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$)?"
    r"(?:\s*(?:-|–|to|bis)\s.*\d:\d\d[\sa-z()]*)?(?P<date>.*)"  # of a range, only the start counts
)
COMPACT_DATE = r"(19[5-9]|20[0-9])\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d\d){0,3}"
NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d?)t?")
UNIX_TIME = r"1\d{9}(\d{3})?"
RANGE = "[ \xa0]+(?:-|–|to|bis|au|through)[ \xa0]+"
PERIODS_IN_DAY = (24, 48, 96, 144, 288)
# Times of day that are not written as H:MM, and their usual form.
RESPELLINGS = (
    (r"^(\d{4})(\d\d)(\d\d)[T :_]?(\d\d):?(\d\d)(?:\d\d)?(Z|[+-]\d{4})?$", r"\1-\2-\3 \4:\5\6"),
    (r"^(\d{4})(\d\d)(\d\d)[T _]?(\d\d)$", r"\1-\2-\3 \4:00"),
    (r"^(\d+[-./]\d+[-./]\d+[T _])(\d\d?)[-.h]?(\d\d)(?:[-.]\d\d)?$", r"\1\2:\3"),
    (r"^(\d+[-./]\d+[-./]\d+[T _])(\d\d?)h?$", r"\1\2:00"),
    (r"^(|.*\s)(\d\d?) ?([AaPp][Mm])$", r"\1\2:00 \3"),
    (r"^(\d\d?)h(\d\d)$", r"\1:\2"),
    (r"^(\d\d?:\d\d)[-–]\d\d?:\d\d$", r"\1"),
    (r"^(.*:\d\d ?(?:GMT)?[+-]\d\d:?\d\d) ?(\(.*\)|\[.*\]|[A-Z]\w+)$", r"\1"),  # the zone's name follows
)


@dataclass
class Stamps:
    """Times as they are written, in seconds since 1970. NaN marks one that cannot be read."""

    wall: Array
    offset: Array | None = None  # from UTC
    columns: tuple[str, ...] = ()
    date_order: str | None = None
    has_24: bool = False  # whether midnight is written as 24:00
    at_end: bool = False  # whether they are known to mark the ends of their intervals
    counted: bool = False  # whether they are the starts of numbered periods
    length: Array | None = None  # of each interval, where the file gives it
    zone_column: str | None = None  # the one that gives their zone or their offsets
    zone: str = ""  # as that column has it, if it is the same in all rows

    def take(self, rows: Array) -> Stamps:
        offset, length = (None if values is None else values[rows] for values in (self.offset, self.length))
        return replace(self, wall=self.wall[rows], offset=offset, length=length)


def is_clock(cell: str) -> bool:
    return cell[:1].isdigit() and (clock := _clock(_respelt(cell))) is not None and not clock[2]


def is_date(cell: str) -> bool:
    if len(halves := re.split(RANGE, cell)) == 2 and all(map(is_date, halves)):
        return True
    cell = _respelt(cell)
    cut = max(cell.find(":") - 2, 0) if ":" in cell else len(cell)
    clock = _clock(cell[cut:])
    return clock is not None and _date(f"{cell[:cut]} {clock[2]}") is not None


def read_clocks(cells: pd.Series) -> Array:
    """Seconds since midnight."""
    codes, spellings = pd.factorize(cells)
    clocks = [_clock(_respelt(text)) if text else None for text in spellings]
    return np.array([np.nan if clock is None or clock[2] else clock[0] for clock in clocks])[codes]


def read_stamps(cells: pd.Series, order: str | None, habit: str | None, format_key: str) -> Stamps:
    """`order`, such as "dmy", is the user's word on the dates. `habit` is the last resort."""
    examples = cells.iloc[:: 1 + len(cells) // 50].tolist()
    for pattern, usual in RESPELLINGS:
        if any(re.match(pattern, example) for example in examples):
            cells = cells.str.replace(pattern, usual, regex=True)
    dates, clocks = _halves(cells)
    codes, spellings = pd.factorize(clocks)
    read = [_clock(text) or (np.nan, np.nan, "") for text in spellings.tolist()]
    seconds, offset, late_dates = (np.array(part) for part in zip(*read, strict=True))
    if any(late_dates):
        dates = dates + " " + late_dates[codes]
    if all("CST" in text for text in spellings if text):
        offset = np.full(len(offset), np.nan)  # alone it may be China's, so it tells nothing
    date_codes, date_spellings = pd.factorize(dates)
    texts = date_spellings.tolist()
    days, order = read_dates(
        [_date(text) or (0, 0, 0, "ymd") for text in texts], texts, order, habit, format_key
    )
    return Stamps(
        wall=days[date_codes] * DAY + seconds[codes],
        offset=None if np.isnan(offset).all() else offset[codes],
        columns=(str(cells.name),),
        date_order=order,
        has_24=bool((seconds == DAY).any()),
    )


def _respelt(cell: str) -> str:
    for pattern, usual in RESPELLINGS:
        if found := re.match(pattern, cell):
            return found.expand(usual)
    return cell


def _halves(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Cut each cell before its hour, which is found by the first colon."""
    colon = cells.str.find(":").to_numpy()
    cuts = np.where(colon < 0, 80, (colon - 2).clip(0, 80))
    groups = [(cut, cells[cuts == cut]) for cut in np.flatnonzero(np.bincount(cuts)).tolist()]
    dates = pd.concat([group.str[:cut] for cut, group in groups])
    clocks = pd.concat([group.str[cut:] for cut, group in groups])
    return dates.reindex(cells.index), clocks.reindex(cells.index)


def _clock(text: str) -> tuple[float, float, str] | None:
    """Seconds since midnight, the offset from UTC, and any text that follows."""
    if not text:
        return 0.0, np.nan, ""
    if not (found := CLOCK.fullmatch(text.lower())):
        return None
    hour, minute, second = (
        int(found["hour"]),
        int(found["minute"]),
        (found["second"] or "0").replace(",", "."),
    )
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    seconds = hour * HOUR + minute * MINUTE + round(float(second))
    offset = ZONE_HOURS[found["zone"]] * HOUR if found["zone"] else np.nan
    if sign := found["sign"]:
        offset = int(sign + found["hours"]) * HOUR + int(sign + (found["minutes"] or "0")) * MINUTE
    return (seconds, offset, found["date"].strip()) if minute < 60 and seconds <= DAY else None


def _date(text: str) -> Date | None:
    """A date's three numbers, with their order if the spelling settles it."""
    text = text.strip().lower()
    if (usual := NUMERIC_DATE.fullmatch(text)) is not None:  # the quick way
        return int(usual[1]), int(usual[2]), int(usual[3]), "ymd" if len(usual[1]) == 4 else ""
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)?t?", text):
        return int(compact[1]), int(compact[2]), int(compact[3] or 1), "ymd"
    if re.search(r"[;|\t:]|\d,\d{1,3}\b", text):
        return None
    words = [word for word in re.findall(r"\d{1,8}|[^\W\d_]+", text) if not FILLER.fullmatch(word)]
    digits = [word for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal()]
    if len(words) not in (2, 3) or any(len(word) not in (1, 2, 4) for word in digits):
        return None
    numbers = [int(word) for word in digits]
    if names:
        if len(names) > 1 or names[0] not in MONTHS:
            return None
        if len(digits) == 1:  # "Jan 2020", or a spreadsheet's "Jan-20"; but "20 Jan" has no year
            has_year = len(digits[0]) == 4 or re.fullmatch(r"\w+[-/']\d\d", text) is not None
            return (numbers[0], MONTHS[names[0]], 1, "ymd") if has_year else None
        if words[1] == names[0] and len(digits[0]) == len(digits[1]) == 2:
            return numbers[0], MONTHS[names[0]], numbers[1], NAMED
        year, day = numbers if len(digits[0]) == 4 else numbers[::-1]
        return year, MONTHS[names[0]], day, "ymd"
    if len(digits) == 2:
        month, year = sorted(numbers)
        return (year, month, 1, "ymd") if year > 1900 and month <= 12 else None
    return numbers[0], numbers[1], numbers[2], "ymd" if len(digits[0]) == 4 else ""

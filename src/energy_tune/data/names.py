"""What a column's name says about it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from energy_tune.core.errors import UserError, suggest
from energy_tune.core.words import quoted
from energy_tune.data.io.units import dimension, spelt, unit_in

UNIT_LIKE = re.compile(
    r"\[.*\]|\(.*\)|%|°\w?|deg ?\w?|[CFK]|[ck]?m[23²³]?|mm|[hk]?Pa|m?bar"
    r"|\w{1,3}/\w{1,3}|units?|(yyyy|dd|hh)\W.*",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name as lower-case words: 'AirTemp_°C ' becomes 'air temp c'."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def has_word(name: str, pattern: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", plain(name)) is not None


def without_unit(name: str) -> str:
    return re.sub(r"\s*(\[[^\[\]]*\]|\([^()]*\))", "", name)


def are_siblings(one: str, other: str) -> bool:
    """Whether two names differ in just one of their parts, as Y1 and Y2 or heating and cooling load do."""
    first, second = (re.findall(r"\d+|[^\d ]+", plain(without_unit(name))) for name in (one, other))
    return len(first) == len(second) > 1 and sum(a != b for a, b in zip(first, second, strict=True)) == 1


def match_column(wanted: str, names: Iterable[str]) -> str | None:
    """The one column that a name means, whatever its letter case and spaces, and with or without its unit."""
    names = list(names)
    key = plain(wanted).replace(" ", "")
    for matches in (
        [name for name in names if name == wanted],
        [name for name in names if name.casefold().split() == wanted.casefold().split()],
        [name for name in names if plain(name).replace(" ", "") == key != ""],
        [name for name in names if plain(without_unit(name)).replace(" ", "") == key != ""],
    ):
        if len(matches) == 1:
            return matches[0]
    return None


def find_column(wanted: str, names: Iterable[str], key: str) -> str:
    names = list(names)
    if (name := match_column(wanted, names)) is not None:
        return name
    containing = [name for name in names if plain(wanted) in plain(name)]
    hint = suggest(containing[0] if len(containing) == 1 else wanted, containing or names)
    raise UserError(f"{key}: there is no column {quoted(wanted)}. {hint}")


def is_calendar(name: str) -> bool:
    """Whether a column tells the time or the kind of day, as against the weather."""
    words = (
        r"month|season|quarter|week ?(day|end)|day ?of ?(the )?(week|year|month)|dow|day ?type|holidays?"
        r"|work(ing)? ?day|closed|closure|feiertag|wochentag|monat|ferien"
    )
    return has_word(name, words) or plain(name) in ("hour", "hour of day", "day", "week", "stunde")


def is_season(name: str) -> bool:
    return (
        re.fullmatch(r"(month|monat|season|quarter|week|day of year)( number| of year)?", plain(name))
        is not None
    )


def is_day_off(name: str) -> bool:
    return (
        re.fullmatch(
            r"(is )?((bank|public|national|federal) )?(holidays?|feiertag|closed|closure)", plain(name)
        )
        is not None
    )


def is_temperature(name: str) -> bool:
    if dimension(unit_in(name)) == "temperature" and has_word(name, r"outside|outdoor|ambient|aussen\w*"):
        return True
    return has_word(
        name,
        r"\w*temp(eratuu?r[ea]?|érature)?[cf]?|t2m|oat|dry ?bulb|t ?(air|out|amb|avg|mean)|t ext|tmk|tmp[cf]?"
        r"|tt (tu|10)|\w*lämpötila|teplota",
    )


def outdoor_temperature(names: Iterable[str]) -> str | None:
    """The column most likely to be the outdoor air's temperature."""
    other = (
        r"dew\w*|wet\w*|indoor|inside|innen\w*|room|raum\w*|zone|set ?point|supply|return|water|soil|surface"
        r"|range|corrected|normali[sz]ed|adjusted|boiler|flow|tank"
    )
    candidates = [name for name in names if is_temperature(name) and not has_word(name, other)]
    return min(
        candidates,
        key=lambda name: (
            has_word(name, r"min\w*|max\w*|apparent|feels"),
            not has_word(name, r"out\w*|air|dry ?bulb|aussen\w*|ambient|t2m"),
        ),
        default=None,
    )


def is_thermal(name: str) -> bool:
    words = (
        r"\w*gas\w*|gaz|therms?|heat\w*|boiler|steam|\w*wärme\w*|heiz\w*|chauffage|cool\w*|chill\w*|kälte\w*"
    )
    return has_word(name, words)


def is_unit(cell: str) -> bool:
    """Whether a cell looks like a unit, rather than a name."""
    return bool(spelt(cell)) or UNIT_LIKE.fullmatch(cell) is not None


def is_year_name(name: str) -> bool:
    """Return whether a column holds the year, which changes without driving the load."""
    return has_word(name, "year|jahr")


def is_counter_name(name: str) -> bool:
    """Whether a name is that of row numbers, such as a saved index."""
    words = r"unnamed \d+|index( level \d)?|level 0|idx|row|order|run|case|sample|record|(\w+ )?(id|no|nr)|"
    return re.fullmatch(words, plain(name)) is not None and (bool(plain(name)) or name == "#")


def is_direction(name: str) -> bool:
    return has_word(name, r"wind ?dir\w*|wd\d*m?|windrichtung")


def quantity_of(name: str, unit: str) -> str | None:
    """Whether a column is energy, which adds up over time, or power, which does not."""
    measures = dimension(unit) or ""
    if measures.endswith("power") or unit.lower() in ("ton", "tons"):
        return "power"
    if measures.endswith(("energy", "volume")):
        return "energy"
    if has_word(name, r"power|demand|\w*leistung"):
        return "power"
    return "energy" if has_word(name, r"energy|energie|consumption|usage|\w*verbrauch|consumo") else None

"""The config section that describes a data set. This module imports nothing heavy."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from energy_tune.core.settings import Settings, Texts
from energy_tune.data.time.zones import zone_named


def _one_or_several(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) < 2:
        return value[0] if value else None
    return value


# The parts of one series: a file, a wildcard or a folder, or a list of those.
# Like `Texts`, it cannot be a `type` statement.
Paths = Annotated[str | tuple[str, ...] | None, BeforeValidator(_one_or_several)]
PATH_KEYS = ("path", "weather", "test_path", "calendar")  # the keys of `Dataset` that may name files


def listed(paths: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (paths,) if isinstance(paths, str) else paths or ()


class Dataset(Settings):
    name: str = "file"
    path: Paths = None
    shipped: str | None = None  # a table that comes with the package, read when there is no path
    how_to_get: str | None = None  # what to say when there is neither

    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    missing: Texts = ()  # further spellings or codes for "no value"
    where: Texts = ()  # COLUMN=VALUE: only these rows, such as one meter's among several

    target: str | None = None
    unit: str | None = None
    targets: Texts = ()  # all the outcomes in the table, none of which is ever an input
    inputs: Texts = ()
    drop: Texts = ()
    keep: Texts = ()  # columns to use although they look like a leak or an identifier
    categories: Texts = ()
    temperature: str | None = None

    timestamp: Texts = ()  # the column or columns that give the time, or "none"
    date_format: str | None = None
    start: str | None = None
    year: int | None = Field(None, ge=1900, le=2100)  # for dates that have none
    timezone: str | None = None  # the building's
    file_timezone: str | None = None  # that of the stamps, if it is another
    stamps: Literal["start", "end"] | None = None  # which end of its interval a stamp marks
    repeats: Literal["first", "last", "mean", "sum"] | None = None
    resample: str | None = None
    quantity: Literal["energy", "power", "cumulative"] | None = None

    weather: Paths = None
    weather_sheet: str | None = None
    weather_encoding: str | None = None
    weather_decimal: Literal["point", "comma"] | None = None
    weather_timestamp: Texts = ()
    weather_date_format: str | None = None
    weather_timezone: str | None = None
    weather_stamps: Literal["start", "end"] | None = None
    weather_repeats: Literal["first", "last", "mean"] | None = None

    holidays: str | None = None
    calendar: Texts = ()
    calendar_date_format: str | None = None
    exclude: Texts = ()
    genuine: Texts = ()  # periods whose readings are no outages or codes, whatever they look like; or "all"
    test_path: Paths = None

    def list_paths(self) -> list[str]:
        """Return every path, directory and wildcard that this section names."""
        return [path for key in PATH_KEYS for path in listed(getattr(self, key))]

    @field_validator("holidays", mode="before")
    @classmethod
    def _norway(cls, region: object) -> object:
        return "NO" if region is False else region  # YAML reads NO as false

    @field_validator("where")
    @classmethod
    def _are_conditions(cls, conditions: tuple[str, ...]) -> tuple[str, ...]:
        for condition in conditions:
            if "=" not in condition:
                raise ValueError(f"'{condition}' is not of the form COLUMN=VALUE.")
        return conditions

    @field_validator("timezone", "file_timezone", "weather_timezone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name is not None:
            zone_named(name)
        return name

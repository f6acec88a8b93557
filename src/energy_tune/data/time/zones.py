"""Time zones by name."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from energy_tune.core.errors import suggest


def zone_named(name: str) -> tzinfo:
    """A zone such as Europe/Berlin, or a fixed offset such as UTC+1 or -05:30."""
    if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", name, re.IGNORECASE):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        zones = sorted(available_timezones())
        city = [zone for zone in zones if zone.lower().endswith("/" + name.lower().replace(" ", "_"))]
        hint = suggest(city[0] if city else name, zones)
        if not hint.startswith("Did"):
            hint = "Give a name such as Europe/Berlin, or an offset such as UTC+1."
        raise ValueError(f"there is no time zone '{name}'. {hint}") from None

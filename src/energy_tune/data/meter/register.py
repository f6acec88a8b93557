"""Meters that give a running total. It may drop out, roll over, be reset, or start again each day."""

from dataclasses import dataclass

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import count, quoted
from energy_tune.data.findings import Log
from energy_tune.data.meter.codes import CODES
from energy_tune.data.meter.kind import runs_of
from energy_tune.data.names import has_word
from energy_tune.data.time.clock import DAY, MONTH, WEEK, Clock, stamp

MIN_RISES = 11  # no building's use rises for twelve hours or days on end, but its meter's register does
SURE_RISES = 60
REGISTER_WORDS = r"read(ing)?s?|register|index|cumul\w*|counter|\w*stand|relev\w+|lectura"
USE_WORDS = r"consum\w*|usage|used?|\w*verbrauch|consommation"
ROLLOVERS = np.sort([*(10.0**digits for digits in range(2, 13)), 2**16, 2**24, 2**32])


@dataclass(frozen=True)
class Rises:
    """For each row, the use from one reading to the next, and the moments of those two readings."""

    used: Array
    start: Array
    end: Array
    dropped_out: Array


def is_register(name: str, y: Array, step: int) -> bool:
    values = y[~np.isnan(y)]
    changes = np.sign(np.diff(values[values != 0]))
    if changes.sum() < 0.1 * np.abs(changes).sum():  # a load falls about as often as it rises
        return False
    values = values[~_dropouts(values)]
    if not _keeps_rising(values):
        return False
    # Steady growth looks just like a register, unless that began at nearly nothing or noise gives it away.
    is_long = step < WEEK or (step < MONTH and len(values) > SURE_RISES)
    is_noisy = step >= DAY and _persistence(np.diff(values)) < -3 / np.sqrt(len(values))
    names_register, names_use = has_word(name, REGISTER_WORDS), has_word(name, USE_WORDS)
    starts_low = values.min() < 0.1 * values.max() and (names_register or not names_use)
    if ((is_long or starts_low) and not is_noisy) or (names_register and not names_use):
        return True
    raise UserError(
        f"{quoted(name)} rises from row to row. If it is a meter's running total, add "
        "dataset.quantity=cumulative. If each row is the use in its own period, add dataset.quantity=energy."
    )


def check_one_kind(name: str, y: Array, clock: Clock) -> None:
    """Exports that were joined may give a running total for a time, and the use for the rest."""
    rows = np.flatnonzero(~np.isnan(y))
    starts, lengths = runs_of(np.diff(y[rows]) > 0)
    for start, length in zip(starts[lengths > SURE_RISES], lengths[lengths > SURE_RISES], strict=True):
        run = rows[[start, start + length]]
        # A gap that was filled with a straight line rises too, but stays among the other values.
        others = np.abs(y[np.r_[rows[:start], rows[start + length + 1 :]]])
        if np.ptp(clock.local[run]) > WEEK and len(others) and y[run[1]] > 10 * np.quantile(others, 0.75):
            period = "..".join(stamp(time)[:10] for time in clock.local[run])
            raise UserError(
                f"{quoted(name)} is a running total for only part of the time. Leave that part out with "
                f"dataset.exclude={period}, or take all values as they are with dataset.quantity=energy."
            )


def is_later_register(y: Array, level: float, was_register: bool) -> bool:
    """Whether the rises come nearer than the values to `level`, the meter's known use in a step."""
    values = y[~np.isnan(y)]
    values = values[~_dropouts(values)]
    if not values.any():
        return False
    rises = np.diff(values)
    if not _keeps_rising(values):  # a few rows cannot show it
        return was_register and bool((rises < 0).sum() <= 1 and np.median(values) > 10 * level)
    as_rises, as_values = (abs(np.log(np.median(np.abs(v[v != 0])) / level)) for v in (rises, values))
    return len(values) > SURE_RISES or as_rises < as_values


def _keeps_rising(values: Array) -> bool:
    changes = np.diff(values)
    rises, restarts = (changes > 0).sum(), _restarts(values)
    if rises < MIN_RISES or restarts.sum() > 0.2 * rises:
        return False
    changes = changes[~restarts]
    if (changes < 0).sum() <= 0.02 * rises:
        return not np.allclose(changes, changes[0])
    # The register of a house that exports runs backwards at times, but it gets somewhere. A load does not.
    largest = np.quantile(np.abs(changes), 0.99)
    changes = changes.clip(-largest, largest)
    if rises <= SURE_RISES or restarts.any() or changes.sum() <= 0.25 * np.abs(changes).sum():
        return False
    return _persistence(changes) > -0.2


def _persistence(changes: Array) -> float:
    """How each change goes with the one before. Noise about a trend undoes itself, which gives -0.5."""
    apart = changes - changes.mean()
    return float(apart[1:] @ apart[:-1] / max(float(apart @ apart), 1e-300))


def _restarts(values: Array) -> Array:
    """Which changes take away over half of the total."""
    return (values[1:] < values[:-1] / 2) & (values[:-1] > 0)


def _dropouts(values: Array) -> Array:
    """Which readings the register leaves behind as if they had not been: zeros first, then any others."""
    dropped = np.zeros(len(values), dtype=bool)
    for only_zeros in (True, False):
        kept = np.flatnonzero(~dropped)
        starts, lengths = runs_of(values[kept])
        level = values[kept][starts]
        if len(level) < 3:
            break
        before, now, after = level[:-2], level[1:-1], level[2:]
        usual = np.median(np.abs(np.diff(level)))
        is_off = (now == 0) if only_zeros else (now < before - 10 * usual) | (now > after + 10 * usual)
        is_off &= (before <= after) & ((now < before) | (now > after))
        # At either end there is only one side to go by.
        leading = only_zeros and level[0] == 0 and level[1] > 100 * usual
        trailing = only_zeros and level[-1] == 0 and level[-2] > 100 * usual
        dropped[kept] = np.repeat(np.r_[leading, is_off, trailing], lengths)
    return dropped


def rises_of(name: str, y: Array, clock: Clock, at_end: bool, log: Log) -> Rises:
    """`at_end` says that a row's reading was taken at the end of its interval."""
    dropped_out = np.isin(
        y, CODES[CODES > 9999]
    )  # a register passes among them, so they need not lie far off
    given = ~np.isnan(y) & ~dropped_out
    dropped_out[given] = _dropouts(y[given])
    rows = np.flatnonzero(~np.isnan(y) & ~dropped_out)
    values = y[rows]
    rises = np.diff(values)
    falls = np.flatnonzero(_breaks(values))
    plausible = 3 * np.quantile(rises[rises > 0], 0.99) if (rises > 0).any() else 0.0
    # A total "so far today" that is above zero in the row of midnight includes that row's own use.
    is_periodic = len(falls) >= 2 and (clock.local[rows[falls + 1]] % DAY == 0).mean() > 0.7
    is_periodic = is_periodic and np.median(values[falls + 1]) <= plausible
    at_end = at_end or (is_periodic and np.median(values[falls + 1]) > 0)
    times = (clock.end if at_end else clock.moment)[rows]
    across = _rolled_over(values, falls, plausible * np.diff(times)[falls] / clock.step)
    rises[falls] = across if not is_periodic and (len(falls) < 3 or np.isnan(across).mean() < 0.5) else np.nan
    if len(falls) >= 2:
        _count_from_zero(rises, falls, values, (clock.local - clock.moment)[rows] + times, plausible)
    rises[np.append(False, np.isnan(rises[:-1])) & (rises > 10 * plausible)] = np.nan  # back from a reset

    used, start, end = np.full(len(y), np.nan), clock.moment.copy(), clock.end.copy()
    own = rows[1:] if at_end else rows[:-1]
    used[own], start[own], end[own] = rises.round(9), times[:-1], times[1:]
    if at_end and is_periodic and rows[0] == 0 and clock.local[0] % DAY == 0 and values[0] <= plausible:
        used[0] = values[0]
    message = f"{quoted(name)} is a running total, so the rise in each step is used."
    if dropped_out.any():
        message += f" It drops out in {count(dropped_out.sum(), 'row')}."
    if len(falls):
        lost = int(np.isnan(rises[falls]).sum())
        message += f" It starts again {count(len(falls), 'time')}"
        message += f", which leaves {count(lost, 'step')} unknown." if lost else "."
    log.change("cumulative", f"{message} dataset.quantity=energy takes the values as they are.")
    return Rises(used, start, end, dropped_out)


def _breaks(values: Array) -> Array:
    """Which changes are no use at all: any fall, unless the meter often runs backwards."""
    changes = np.diff(values)
    small = (changes < 0) & ~_restarts(values)
    if small.sum() > max(2, 0.02 * (changes > 0).sum()):
        return changes < -10 * np.quantile(np.abs(changes), 0.95)
    return changes < 0


def _rolled_over(values: Array, falls: Array, plausible: Array) -> Array:
    """The use while a register rolled over from 99999 to 0. That across any other fall is unknown."""
    before, after = values[falls], values[falls + 1]
    top = ROLLOVERS[np.searchsorted(ROLLOVERS, before).clip(max=len(ROLLOVERS) - 1)]
    used = top - before + after
    return np.where((used >= 0) & (used <= plausible) & (top > 10 * plausible), used, np.nan)


def _count_from_zero(rises: Array, falls: Array, values: Array, local: Array, plausible: float) -> None:
    """A register that was cleared at a reading at midnight shows all that was used since."""
    is_whole = (local[falls] % DAY == 0) & (values[falls + 1] <= plausible)
    is_whole &= np.diff(local)[falls] <= np.median(np.diff(local))
    if is_whole.mean() > 0.7:
        rises[falls[is_whole]] = values[falls[is_whole] + 1]
    # One that stood still before and after it was cleared, as a solar inverter's does at night, lost nothing.
    padded = np.pad(rises, 1)
    is_idle = (
        np.isnan(rises[falls]) & (padded[falls] == 0) & (padded[falls + 2] == 0) & (values[falls + 1] == 0)
    )
    rises[falls[is_idle]] = 0.0

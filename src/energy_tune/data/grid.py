"""Rows at steps that a file does not have: those in its gaps, those after its end, or a whole period's."""

from dataclasses import replace

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.data.time.clock import DAY, MONTH, WEEK, Clock, is_even, months_later
from energy_tune.data.time.clock_changes import Changes


def are_periods(clock: Clock) -> bool:
    """Whether the rows differ in length, as months and bills do."""
    return clock.step == MONTH or (
        clock.step >= DAY and clock.length is not None and clock.length.min() >= DAY
    )


def have_one_step(first: Clock, second: Clock) -> bool:
    return first.step == second.step or (are_periods(first) and second.step > WEEK)


def joined(first: Clock, second: Clock) -> Clock:
    """The rows of one clock, and then those of another."""
    length = np.append(first.lengths, second.lengths) if are_periods(first) else None
    moment, local = np.append(first.moment, second.moment), np.append(first.local, second.local)
    return replace(first, moment=moment, local=local, length=length)


def steps_from(start: int, end: int, step: int) -> Array:
    if step != MONTH:
        return np.arange(start, end, step)
    starts = np.concatenate(
        [months_later(np.array([start]), k) for k in range(max(0, end - start) // MONTH + 2)]
    )
    return starts[starts < end]


def skipped(clock: Clock, zone: str | None) -> Clock:
    """The steps between the rows. Between bills, each gap is one."""
    if are_periods(clock):
        gaps = clock.local[1:] - clock.local_end[:-1]
        starts = clock.local_end[:-1][gaps > DAY]
        return Clock(starts, starts, clock.step, length=gaps[gaps > DAY])
    # Counted from the row before each gap, so that stamps which shift by a part of a step skip nothing.
    counts = ((clock.moment[1:] - clock.end[:-1]) / clock.step).round().clip(0).astype(int) * is_even(clock)
    offsets = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return _like(clock, np.repeat(clock.end[:-1], counts) + offsets * clock.step, zone)


def following(clock: Clock, local_end: int, zone: str | None) -> Clock:
    """The steps after the last row, up to a time on the wall clock."""
    end = local_end - clock.local[-1] + clock.moment[-1]
    return _like(clock, steps_from(clock.end[-1], end, clock.step), zone)


def _like(clock: Clock, moment: Array, zone: str | None) -> Clock:
    """`zone` is the building's, or one whose clock changes the stamps follow."""
    before = np.searchsorted(clock.moment, moment, side="right") - 1
    local = moment + (clock.local - clock.moment)[before]
    if zone and clock.step < DAY and len(moment):
        changes = Changes(zone, moment)
        local = changes.local(moment if clock.zoned else moment - changes.standard)
    return Clock(moment, local, clock.step, clock.zoned)

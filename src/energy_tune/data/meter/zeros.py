"""Which zeros are outages.

A run of zeros is judged by the weeks before it and by what a model knows of the meter, so that later
readings change nothing. Only the start of a file, which has no past, is judged by what follows.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.data.meter.kind import Readings, runs_of
from energy_tune.data.meter.seasons import SAMPLE, is_out_of_season, is_too_mild
from energy_tune.data.time.clock import DAY, HOUR, WEEK

LONG_RUN = 3 * DAY  # even a meter that is often at zero needs a reason to stay there for so long
LONGEST_REST = 9 * WEEK  # of something that is used now and then
LONGEST_HABIT = 5 * DAY
MOSTLY_OFF = 0.45  # the share of zeros from which a load is one that switches on and off
SWITCHED, SWITCHINGS = 0.1, 16  # the share and the runs for one with a single level, such as a pump
IDLE = 0.2  # the share of days without use, beyond a weekly schedule, for something that is used now and then
SEASON = 91  # days
RECURRING = 0.6  # the share of zeros that come a day or a week after others, on a schedule


@dataclass(frozen=True)
class LowEnd:
    """How a meter's other values come to zero."""

    jumps: bool  # from its usual values
    fades: bool
    crosses: bool
    quartile: float
    longest: int  # seconds of its usual rests, if it has many

    def sinks_into(self, readings: Readings, run: slice) -> bool:
        # The steps at either end of an outage are low too, being partly lost, but not the ones beyond them.
        size = np.abs(readings.y[max(0, run.start - 2) : run.stop + 2])
        ends = np.abs(readings.y[max(0, run.start - 1) : run.stop + 1])
        return bool(0 < ends.max() <= self.quartile / 3 and size.max() <= 2 * self.quartile / 3)

    def explains(self, readings: Readings, run: slice) -> bool:
        rows = run.stop - run.start
        if self.crosses:  # a house that exports passes through zero, and rests there while its battery lasts
            return (rows - 1) * readings.step < 11 * HOUR
        if self.jumps or self.sinks_into(readings, run):
            return True
        is_short = rows * min(readings.step, HOUR) < 6 * HOUR or rows * readings.step <= 1.5 * self.longest
        if readings.step >= DAY or is_short:
            return self.fades
        # A load that stays at zero for hours has sunk to it, or rises from it slowly.
        sides = readings.y[max(0, run.start - 3) : run.start], readings.y[run.stop : run.stop + 3]
        return self.fades and any(np.abs(side).sum() <= len(side) * self.quartile for side in sides)


class Zeros:
    """The runs of zeros among some readings, and what any stretch of those readings says of them."""

    def __init__(self, readings: Readings) -> None:
        self.readings, zero = readings, readings.y == 0
        starts, lengths = runs_of(zero)
        run = np.repeat(np.arange(len(starts)), lengths)
        self.starts, self.lengths = starts[zero[starts]], lengths[zero[starts]]
        padded = np.pad(np.abs(readings.y), 1)
        self._beside = (padded[self.starts] + padded[self.starts + self.lengths + 1]) / 2
        is_short = np.repeat(lengths * readings.step <= LONGEST_HABIT, lengths)
        self._zeros, self._rows = _totals(zero & is_short), _totals(~zero | is_short)
        self._schedules = []
        local = np.maximum.accumulate(readings.local)
        for lag in (DAY, WEEK):
            earlier = np.searchsorted(local, local - lag)
            asked = zero & is_short & (local[earlier] == local - lag)
            recurs = asked & zero[earlier] & (run[earlier] != run)
            first_of_run = np.zeros(len(zero), dtype=bool)
            first_of_run[np.flatnonzero(recurs)[np.unique(run[recurs], return_index=True)[1]]] = True
            self._schedules.append((_totals(asked), _totals(recurs), _totals(first_of_run)))
        self.low_end, self.is_occasional = cache(self._low_end), cache(self._is_occasional)

    def are_a_habit(self, first: Array, end: Array, may_be_off: bool) -> Array:
        """For each stretch, whether the meter is off much of the time or on a schedule."""

        def within(totals: Array) -> Array:
            return totals[end] - totals[first]

        share = within(self._zeros) / within(self._rows).clip(min=1)
        habit = (share > MOSTLY_OFF) & may_be_off
        for asked, recurs, runs in self._schedules:
            rate = within(recurs) / within(asked).clip(min=1)
            habit |= (rate >= RECURRING) & (within(runs) >= 2)
            habit |= (rate >= np.maximum(RECURRING / 2, 4 * share)) & (within(runs) >= 4)  # beyond chance
        return habit

    def usual_longest(self, first: int, end: int) -> int:
        """The seconds of the third longest run, such as a weekend's. The longest may be outages too."""
        lengths = self.lengths[slice(*np.searchsorted(self.starts, [first, end]))]
        return int(np.sort(lengths)[-3]) * self.readings.step if len(lengths) >= 3 else 0

    @cached_property
    def _days(self) -> tuple[Array, Array, Array]:
        """Days since 1970, which of them are idle, and their spells. Only a spell's first week counts."""
        days, first = np.unique(self.readings.local // DAY, return_index=True)
        is_idle = np.add.reduceat(self.readings.y != 0, first) == 0
        starts, lengths = runs_of(is_idle)
        spell = starts.repeat(lengths)
        counts = ~is_idle | (np.arange(len(days)) - spell < 7)
        return days[counts], is_idle[counts], spell[counts]

    def _is_occasional(self, day: int) -> bool:
        """Whether, in the season up to a day, the load rested often and lately on weekdays that it works."""
        days, is_idle, spell = self._days
        now = int(np.searchsorted(days, day, side="right"))
        half = int(np.searchsorted(days, (days[0] + self.readings.local[-1] // DAY) / 2))
        end = max(now, min(SEASON, half))
        rows = np.arange(max(0, end - SEASON), end)
        weekday = days[rows] % 7
        rows = rows[np.isin(weekday, weekday[~is_idle[rows]])]
        idle = rows[is_idle[rows]]
        spells, lengths = np.unique(spell[idle], return_counts=True)
        # The longest spell may be an outage.
        is_often = len(spells) >= 4 and len(idle) - lengths.max() >= IDLE * (len(rows) - lengths.max())
        is_lately = (np.abs(idle - now) <= 21) & (spell[idle] != spell[min(now, len(days) - 1)])
        return bool(is_often and is_lately.any())

    def _low_end(self, first: int, end: int) -> LowEnd:
        every = self.readings.y[first : end : 1 + (end - first) // SAMPLE]
        y = every[every != 0]
        if not len(y):
            return LowEnd(False, False, False, 0.0, 0)
        size, idle = np.sort(np.abs(y)), 1 - len(y) / len(every)
        lowest, quartile, upper = size[[len(y) // 50, len(y) // 4, 3 * len(y) // 4]]
        gaps = np.diff(size)
        gaps = gaps[gaps > 1e-9 * quartile]
        jumps = lowest <= 1.5 * (gaps.min() if len(gaps) else lowest)  # a coarse meter
        # Days that differ this much are those of something that is used now and then.
        jumps |= self.readings.step >= DAY and idle > 0.1 and size.std() > 0.35 * size.mean()
        runs = slice(*np.searchsorted(self.starts, [first, end]))
        rests = self.lengths[runs]
        if idle > SWITCHED and len(rests) >= SWITCHINGS:
            jumps |= upper < 1.15 * quartile and rests.std() > rests.mean() / 2
        fades = lowest <= quartile / 3 and size[0] <= quartile / 10
        # True zeros mostly lie an ordinary change away from the readings beside them. Outages fall anywhere.
        changes = np.abs(np.diff(self.readings.y[first:end][:SAMPLE]))
        reach = max(quartile / 2, 2 * np.median(changes[changes > 0]) if changes.any() else 0)
        fades = fades and len(rests) > 0 and (np.median(self._beside[runs]) <= reach or np.median(rests) == 1)
        longest = self.usual_longest(first, end) if len(rests) >= SWITCHINGS else 0
        return LowEnd(bool(jumps), bool(fades), 0.01 < np.mean(y < 0) < 0.99, float(quartile), longest)


def _totals(flags: Array) -> Array:
    return np.append(0, np.cumsum(flags))


def find_outages(readings: Readings, known: Readings | None, closed: Array) -> Array:
    """`known` are a model's readings, and `closed` marks the rows that lie in a closure of the calendar."""
    outage = np.zeros(len(readings.y), dtype=bool)
    if readings.y.all() or not (readings.y.any() or known):
        return outage
    own = Zeros(readings)
    starts, ends = own.starts, own.starts + own.lengths
    seconds = own.lengths * readings.step
    contexts, may_be_off = [], True
    # Zeros that are usual by the quarter hour say nothing of whole days, nor the reverse.
    if known and known.step == readings.step:
        contexts.append((Zeros(known), *known.in_season(readings.local[starts])))
        may_be_off = bool((known.y == 0).mean() > 0.01)  # else it takes a schedule, as a new timer gives
    if not contexts or len(readings.y) >= readings.context_rows // 2:
        contexts.append((own, *readings.before(np.where(seconds < LONG_RUN, ends, starts))))
    is_habit = np.any([zeros.are_a_habit(first, end, may_be_off) for zeros, first, end in contexts], axis=0)
    whole_day = max(1, DAY // readings.step)
    for k in np.flatnonzero(~is_habit | (seconds >= LONG_RUN)):
        run = slice(starts[k], ends[k])
        around = [(zeros, int(first[k]), int(end[k])) for zeros, first, end in contexts]
        # Runs of one day share a context, so that thousands of them take no longer than a few.
        lows = [zeros.low_end(a - a % whole_day, b - b % whole_day or b) for zeros, a, b in around]
        is_near = any(low.explains(readings, run) for low in lows)
        zeros, _, end = around[0]
        day = readings.local[run.start] if zeros is own else zeros.readings.local[end - 1]
        if readings.step <= DAY and seconds[k] <= LONGEST_REST and zeros.is_occasional(int(day // DAY)):
            is_true = True
        elif seconds[k] < LONG_RUN:
            is_true = is_near or is_too_mild(readings, run)
        else:
            is_near |= is_habit[k]
            longest = max(zeros.usual_longest(a, b) for zeros, a, b in around)
            is_true = is_near and bool(seconds[k] <= 4 * longest or closed[run].mean() > 0.5)
            # An outage also starts and ends gently if it joins the meter's usual zeros, such as its nights.
            if seconds[k] <= 2 * WEEK and not is_habit[k]:
                is_true |= any(low.sinks_into(readings, run) for low in lows)
            is_true = is_true or is_out_of_season(readings, run, known, outage, is_near)
        outage[run] = not is_true
    return outage

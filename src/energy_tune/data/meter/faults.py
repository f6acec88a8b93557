"""Readings that are no consumption. They become missing values, and each row keeps the reason."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.words import count, quoted
from energy_tune.data.findings import Log
from energy_tune.data.meter.codes import VARIED
from energy_tune.data.meter.expected import estimate_readings
from energy_tune.data.meter.kind import MIN_CONTEXT, Readings, runs_of
from energy_tune.data.meter.scale import PREFIX, SLACK
from energy_tune.data.meter.seasons import is_out_of_season
from energy_tune.data.meter.zeros import find_outages
from energy_tune.data.time.clock import DAY, WEEK, duration, stamp

MIN_STUCK = 7  # rows, which must also last a day
SPIKE = 20  # times the meter's peak
TRACE = 0.002  # of its usual reading


class Reason(IntEnum):
    """Why a row has no target. Where rows are merged, the highest counts."""

    NONE = 0
    NO_WEATHER = 1
    NO_READING = 2
    CODE = 3
    SPIKE = 4
    CATCH_UP = 5
    STUCK = 6
    OUTAGE = 7
    EXCLUDED = 8


LABELS = np.array(["", *(reason.name.lower().replace("_", " ") for reason in Reason if reason)])


def find_faults(
    readings: Readings, known: Readings | None, closed: Array, gap_steps: Array, is_register: bool
) -> Array:
    """Return a Reason for each reading.

    `known` are a model's readings of the meter, and `gap_steps` counts the missing steps before each reading.
    """
    reasons = np.zeros(len(readings.y), dtype=np.int8)
    if not len(reasons):
        return reasons
    reasons[_spikes(readings, known)] = Reason.SPIKE
    sound = np.flatnonzero(reasons == 0)
    if not len(sound):
        return reasons
    rest = readings.take(sound)
    outage = find_outages(_without_noise(rest, known), known, closed[sound])
    reasons[sound[_stuck(rest, known, outage)]] = Reason.STUCK
    reasons[sound[outage]] = Reason.OUTAGE
    follows_outage = np.r_[False, reasons[:-1] == Reason.OUTAGE]
    if is_register:  # its first rise after an outage always holds the use of that outage
        reasons[follows_outage] = Reason.OUTAGE
    elif len(indices := _detect_catch_up_readings(readings, reasons, gap_steps)):
        reasons[indices] = np.where(follows_outage[indices], Reason.OUTAGE, Reason.CATCH_UP)
    return reasons


def _without_noise(readings: Readings, known: Readings | None) -> Readings:
    """A dead meter may report a trace rather than zero."""
    first = np.abs(known.y if known else readings.y[: readings.context_rows])
    if not first.any():
        return readings
    first = first[first > 0]
    is_trace = np.abs(readings.y) < TRACE * np.median(first[:: 1 + len(first) // 2000])
    return replace(readings, y=np.where(is_trace, 0.0, readings.y))


def _detect_catch_up_readings(readings: Readings, reasons: Array, gap_steps: Array) -> Indices:
    """Return the indices of the readings that include the use of missing or faulty steps before them."""
    is_valid = reasons == Reason.NONE
    valid = np.flatnonzero(is_valid)
    lost_steps = np.diff(np.cumsum(gap_steps + ~is_valid)[valid], prepend=0)
    indices, lost_steps = valid[lost_steps > 0], lost_steps[lost_steps > 0]
    if not len(indices):
        return indices
    is_valid[indices] = False
    expected, tolerance = estimate_readings(readings, indices, is_valid)
    size = readings.y[indices] * np.sign(expected)
    # The geometric mean of the use of one step and that of the whole interval.
    is_nearer_to_interval = size > np.abs(expected) * np.sqrt(1 + lost_steps)
    return indices[is_nearer_to_interval & (size > np.abs(expected) + tolerance)]


def _spikes(readings: Readings, known: Readings | None) -> Array:
    """A value far beyond any before it, which the days around it do not bear out."""
    size = np.abs(readings.y)
    spikes = np.zeros(len(size), dtype=bool)
    in_use = np.flatnonzero(size)
    learnt = 0 if known else max(readings.context_rows, int(in_use[:MIN_CONTEXT].max(initial=0)) + 1)
    first = np.abs(known.y[known.y != 0]) if known else size[in_use[in_use < learnt]]
    if len(first) < MIN_CONTEXT:
        return spikes
    peak = _peak(first)
    near = max(3, WEEK // readings.step)
    for row in np.flatnonzero(size > SPIKE * peak):
        if size[row] <= SPIKE * peak:
            continue
        peak = max(peak, size[learnt:row][~spikes[learnt:row]].max(initial=0))
        around = size[max(0, row - near) : row + near + 1]
        is_alike = (around > size[row] / 5) & (around < 5 * size[row])
        lasts = (is_alike[1:] & is_alike[:-1]).sum() >= is_alike.sum() / 3
        # A day or two at a thousand times the size were written in another unit.
        lasts &= size[row] < PREFIX / SLACK * peak or is_alike.sum() * readings.step > 2 * DAY
        if lasts and len(np.unique(around[is_alike])) > 3:  # a new level, such as that of the heating season
            peak = max(peak, size[row])
        elif size[row] > SPIKE * peak:
            spikes |= size == size[row]  # the same value again is the same fault
    return spikes


def _peak(sizes: Array) -> float:
    """The largest value, but for a few that tower over the rest: they may be the very spikes."""
    values = np.unique(sizes)
    towering = np.flatnonzero(values[1:] > SPIKE * values[:-1])
    towering = towering[(towering >= len(values) - 1 - max(3, len(values) // 15)) & (towering >= VARIED // 2)]
    return float(values[towering[0] if len(towering) else -1])


def _stuck(readings: Readings, known: Readings | None, outage: Array) -> Array:
    """One value for a day or more, on a meter that never rests for nearly so long."""
    stuck = np.zeros(len(readings.y), dtype=bool)
    if readings.step > DAY:  # equal bills may be a flat rate
        return stuck
    starts, lengths = runs_of(readings.y)
    is_long = (lengths >= max(MIN_STUCK, DAY // readings.step)) & (readings.y[starts] != 0)
    for start, length in zip(starts[is_long], lengths[is_long], strict=True):
        run, value = slice(start, start + length), readings.y[start]
        context = np.r_[slice(*readings.before(start))]
        if context[-1] >= start:  # the first weeks have no past, so those after the run stand in
            context = np.r_[:start, run.stop : min(len(stuck), len(context) + length)]
        others = readings.y[context[~stuck[context]]]
        if known and known.step == readings.step:
            others = np.append(known.y[slice(*known.in_season(readings.local[start]))], others)
        if not _may_rest(others[others != 0], value, length):
            stuck[run] = not is_out_of_season(readings, run, known, outage | stuck, is_near=False)
    return stuck


def _may_rest(others: Array, value: float, length: int) -> bool:
    if len(np.unique(others)) < VARIED:
        return True
    starts, lengths = runs_of(others)
    is_limit = (
        value <= others.min() <= 2 * value or value >= others.max() >= 0.9 * value
    )  # standby, full load
    at_value = np.sort(lengths[others[starts] == value])
    is_usual = len(at_value) >= 3 and length <= 8 * at_value[-3]
    return is_limit or is_usual or length <= 3 * np.sort(lengths)[-3]


def tell_faults(name: str, readings: Readings, reasons: Array, log: Log) -> None:
    remedy = "If they are true readings, name their period in dataset.genuine."
    for reason in (Reason.OUTAGE, Reason.STUCK, Reason.SPIKE, Reason.CATCH_UP):
        rows: Indices = np.flatnonzero(reasons == reason)
        if not len(rows):
            continue
        stretches = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        longest = max(stretches, key=len)
        value, (first, last) = readings.y[longest[0]], map(stamp, readings.local[longest[[0, -1]]])
        period = f"for {duration(len(longest) * readings.step)}, from {first} to {last}"
        what = {
            Reason.OUTAGE: f"has an outage: it reads {value:.3g} {period}",
            Reason.STUCK: f"is stuck at {value:.10g} {period}",
            Reason.SPIKE: f"is {value:.10g} at {first}, over {SPIKE} times its peak",
            Reason.CATCH_UP: f"is {value:.10g} at {first}, which includes the use of the gap before it",
        }[reason]
        more = f", and there are {len(stretches) - 1:,} more like it" if len(stretches) > 1 else ""
        message = f"{quoted(name)} {what}{more}. Left out: {count(len(rows), 'reading')}. {remedy}"
        log.change(str(LABELS[reason]), message, warning=True)

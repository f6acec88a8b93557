"""Putting rows in time order, one to a stamp."""

import numpy as np
import pandas as pd

from energy_tune.core.errors import UserError
from energy_tune.core.words import count, quoted, some
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.io.selection import ask_where, telling_labels
from energy_tune.data.io.sheet import Sheet
from energy_tune.data.names import is_counter_name
from energy_tune.data.time.clock import DAY, WEEK, Clock, stamp

MAX_REPEATS = 0.05  # a larger share of stamps with differing rows means several series in one file
ROUNDING = 0.005  # two exports of one reading may differ by this share
# The share of the target's total that may depend on a guess between repeated rows: a tenth of the narrowest
# usual interval of a saving.
MAX_GUESSED_SHARE = 0.002


def in_time_order(
    values: pd.DataFrame, clock: Clock, options: ReadOptions, sheet: Sheet
) -> tuple[pd.DataFrame, Clock]:
    if not (np.diff(clock.moment) > 0).all():
        values, clock = _one_to_a_stamp(values, clock, options, sheet)
    if clock.step >= DAY and clock.length is not None:
        _check_overlaps(values, clock, options, sheet)
    return values, clock


def _one_to_a_stamp(
    values: pd.DataFrame, clock: Clock, options: ReadOptions, sheet: Sheet
) -> tuple[pd.DataFrame, Clock]:
    log = sheet.log
    order = np.argsort(clock.moment, kind="stable")
    if (np.diff(order) < 0).any() and not sheet.parts:
        log.note("order", "The rows were not in time order, and have been sorted.")
    values, clock = values.iloc[order], clock.take(order)
    is_first = np.append(True, np.diff(clock.moment) > 0)
    if is_first.all():
        return values, clock
    how = options.dataset.repeats
    if sheet.parts and how is None:
        values = _newest_export(values, clock, options, sheet)
    groups = values.groupby(clock.moment)
    differs = groups.nunique()[[name for name in values if not is_counter_name(name)]] > 1
    conflicts = clock.local[is_first][differs.any(axis=1).to_numpy()]
    # The mean of a bill and its correction is neither of them.
    has_two_bills = (
        clock.step > WEEK and options.dataset.target in differs and differs[options.dataset.target].any()
    )
    is_frequent = len(conflicts) > max(2, MAX_REPEATS * is_first.sum())
    if how is None and (has_two_bills or is_frequent or _has_partial_rows(values, clock, options)):
        shared = pd.Index(clock.moment).duplicated(keep=False)
        labels = telling_labels(sheet, values.index[shared], clock.moment[shared], options.dataset.target)
        if labels is not None and options.dataset.target:
            ask_where(labels, options, "To add up meters of one kind, set dataset.repeats=sum.")
        raise UserError(
            f"{options.file} has several rows for {count(len(conflicts), 'stamp')}, such as "
            f"{stamp(conflicts[0])}, which differ in {some(map(quoted, differs.columns[differs.any()]))}. "
            f"To use them, set {options.key('repeats')} to sum, mean, first or last. If "
            f"the time of day is in another column, list both in {options.key('timestamp')}; if the rows "
            "are no time series, set that to none."
        )
    merged = groups.last() if how == "last" else groups.first()
    numbers = [
        name
        for name in values.select_dtypes(float)
        if not is_counter_name(name) or name == options.dataset.target
    ]
    if how in (None, "mean", "sum"):
        averaged = [name for name in numbers if how or name not in differs or differs[name].any()]
        merged[averaged] = groups[averaged].mean()
    if how == "sum" and (target := options.dataset.target) in numbers:
        meters = groups[target].count()  # a sum that lacks one of its meters is not a low one
        merged[target] = groups[target].sum().where(meters >= max(1, groups.size().median()))
    repeated = np.unique(clock.local[~is_first])
    message = f"{count(len(repeated), 'stamp')} repeated, first {stamp(repeated[0])}."
    if how or not len(conflicts):
        log.change(
            "repeated_stamps",
            f"{message} " + (f"The {how} is used." if how else "The rows agree, and count once."),
        )
    else:
        remedy = f"their mean is used; {options.key('repeats')} chooses otherwise."
        log.change(
            "repeated_stamps",
            f"{message} The rows differ at {some(map(stamp, conflicts))}, where {remedy}",
            warning=True,
        )
    log.drop("repeated stamp", (~is_first).sum())
    return merged.set_axis(values.index[is_first]), clock.take(np.flatnonzero(is_first))


def _has_partial_rows(values: pd.DataFrame, clock: Clock, options: ReadOptions) -> bool:
    """Return whether repeated rows look like parts of one reading, and their mean would lose too much."""
    if (target := options.dataset.target) not in values.select_dtypes(float):
        return False
    groups = values[target].groupby(clock.moment)
    total, mean = groups.sum(), groups.mean()
    neighbors = mean.where(groups.count() == 1).interpolate(limit_direction="both")
    is_partial = (groups.nunique() > 1) & ((total - neighbors).abs() < (mean - neighbors).abs())
    return bool((total - mean)[is_partial].abs().sum() > MAX_GUESSED_SHARE * mean.abs().sum())


def _newest_export(values: pd.DataFrame, clock: Clock, options: ReadOptions, sheet: Sheet) -> pd.DataFrame:
    """Exports of one meter agree where they overlap, but for a few readings that the later one corrects."""
    file = np.searchsorted(
        np.cumsum([len(part.lines) for part, _ in sheet.parts]), values.index, side="right"
    )
    start, end = (pd.Series(clock.moment).groupby(file).transform(how).to_numpy() for how in ("min", "max"))
    age = end * len(sheet.parts) + file
    newest = values.copy()
    for name in values:
        latest = (
            pd.Series(np.where(values[name].notna(), age, -np.inf)).groupby(clock.moment).transform("max")
        )
        newest[name] = values[name].where(age == latest.to_numpy())
    target = options.dataset.target
    for name in [target] if target and target in values else values.columns:
        if values[name].dtype != float or is_counter_name(name):
            continue
        new = newest[name].groupby(clock.moment).transform("first")
        is_old = (values[name].notna() & newest[name].isna() & ((values[name] != 0) | (new != 0))).to_numpy()
        differs = is_old & ~np.isclose(values[name], new, rtol=ROUNDING)
        # A file that lies within another may be an older export or a correction, and nothing shows which.
        newest_start = pd.Series(start, values.index).where(newest[name].notna()).groupby(clock.moment)
        is_contained = (start >= newest_start.transform("first")) & (clock.moment < end)
        guessed = (values[name] - new)[differs & is_contained].abs().sum()
        is_ambiguous = name == target and guessed > MAX_GUESSED_SHARE * newest[name].abs().sum()
        if is_ambiguous or (differs.sum() > is_old.sum() / 2 and (differs.sum() > 2 or clock.step > DAY)):
            files = some(
                dict.fromkeys(
                    sheet.parts[k][1].file for k in file[np.isin(clock.moment, clock.moment[differs])]
                )
            )
            raise UserError(
                f"{files} cover the same times with other values of {quoted(name)}, from "
                f"{stamp(clock.local[differs][0])}. "
                f"If they are different series, give {options.path_key} the files of one"
                + (", or choose with dataset.where=file=NAME" if target else "")
                + f". Otherwise set {options.key('repeats')} to first or last, for the file of the list that "
                + ("wins, or to mean or sum." if target else "wins, or to mean.")
            )
        if differs.any():
            sheet.log.change(
                "repeated_stamps",
                f"The files differ in {count(differs.sum(), 'value')} of {quoted(name)}, where "
                "the one that ends later is used.",
            )
    return newest


def _check_overlaps(values: pd.DataFrame, clock: Clock, options: ReadOptions, sheet: Sheet) -> None:
    """The bills of two meters need not start on the same days."""
    overlaps = np.flatnonzero(clock.end[:-1] - clock.moment[1:] > 3 * DAY)
    if len(overlaps) > MAX_REPEATS * len(values) and len(overlaps) > 1 and options.dataset.target:
        rows = values.index[np.append(overlaps, overlaps + 1)]
        if (labels := telling_labels(sheet, rows, np.tile(overlaps, 2), options.dataset.target)) is not None:
            ask_where(labels, options, "Their periods overlap.")
        raise UserError(
            f"The periods of {options.file} overlap {count(len(overlaps), 'time')}, first on "
            f"{stamp(clock.local[overlaps[0] + 1])[:10]}. Keep one meter's in the file, or choose "
            "them with dataset.where."
        )

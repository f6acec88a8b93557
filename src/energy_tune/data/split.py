"""Which rows are for training and which for the test."""

import math
from typing import Literal

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError
from energy_tune.core.words import count
from energy_tune.data.meter.faults import Reason
from energy_tune.data.protocol import DataConfig
from energy_tune.data.table import Table
from energy_tune.data.time.clock import stamp
from energy_tune.data.time.periods import span
from energy_tune.data.validation import MIN_IN_FOLD

type SplitKind = Literal["random", "chronological", "leave_one_out"]

GOLDEN = (math.sqrt(5) - 1) / 2


def split_kind(table: Table, config: DataConfig) -> SplitKind:
    """The kind of split to make. Settings that cannot hold together are refused here."""
    split = config.split
    if table.clock is None:
        for key, value in (("horizon", config.horizon), ("split.test_from", split.test_from)):
            if value is not None:
                raise UserError(
                    f"{key} needs time stamps, and this table has none. Leave {key} out, name the time "
                    "column in dataset.timestamp, or give the first of its hourly rows in dataset.start."
                )
    if split.kind == "random" and config.horizon:
        raise UserError(
            "horizon cannot go with split=random: the test rows' consumption would be among the training "
            "rows' inputs. Use split=chronological."
        )
    if split.test_from and (split.kind == "random" or table.dataset.test_path):
        other = "split=random" if split.kind == "random" else "dataset.test_path"
        raise UserError(f"split.test_from and {other} each choose the test rows. Leave one out.")
    if split.varies and (split.test_from or table.dataset.test_path):
        other = "split.test_from" if split.test_from else "dataset.test_path"
        varying = "split=kfold" if split.kind == "kfold" else "split.per_run"
        raise UserError(f"{other} fixes the test rows, so {varying} cannot vary them. Leave one out.")
    if split.kind in ("auto", "kfold"):
        return "random" if table.clock is None else "chronological"
    return split.kind


def split_rows(
    table: Table, config: DataConfig, kind: SplitKind, run: int, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """The positions in the table of the training rows and of the test rows."""
    if kind == "leave_one_out":
        return np.flatnonzero(table.usable), np.flatnonzero(table.usable)
    # Faulty readings keep their place, so that what the test rows hold does not move the training rows.
    is_fault = (table.meter.left_out >= Reason.CODE) & (table.meter.left_out <= Reason.OUTAGE)
    if is_fault.any():
        parts = _split(np.flatnonzero(table.usable | is_fault), table, config, kind, run, rng)
        train, test = (part[table.usable[part]] for part in parts)
        if len(test) >= max(MIN_IN_FOLD, len(parts[1]) / 4) and len(train) >= len(parts[0]) / 4:
            return train, test
    return _split(np.flatnonzero(table.usable), table, config, kind, run, rng)


def _split(
    usable: Indices, table: Table, config: DataConfig, kind: SplitKind, run: int, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    size = math.ceil(round(len(usable) * config.split.test_size, 9))
    if table.dataset.test_path:
        is_test = table.in_test_file[usable]
    elif config.split.test_from and table.clock is not None:
        # A bill that spans the date is in neither period.
        first = span(config.split.test_from, "split.test_from")[0]
        spans_date = (table.clock.local < first) & (first < table.clock.local_end)
        usable = usable[~spans_date[usable]]
        is_test = _from_date(table.clock.local[usable], config.split.test_from)
    elif config.split.kind == "kfold":
        usable, is_test = _outer_fold(usable, config, kind, run)
    elif kind == "random":
        is_test = rng.permutation(len(usable)) < size
    else:
        # Multiples of the golden ratio spread the runs' origins evenly, however many runs there are.
        furthest = min(size, (len(usable) - size) // 4)
        usable = usable[: len(usable) - round(furthest * (run * GOLDEN % 1))]
        is_test = np.arange(len(usable)) >= len(usable) - size
    if is_test.sum() < MIN_IN_FOLD:
        remedy = (
            "lower split.outer_folds" if config.split.kind == "kfold" else "a larger test (split.test_size)"
        )
        raise UserError(
            f"Too few rows: of {count(len(usable), 'usable row')}, the test would have {is_test.sum()}, and "
            f"needs {MIN_IN_FOLD}. Give more rows, or {remedy}."
        )
    return usable[~is_test], usable[is_test]


def _outer_fold(usable: Indices, config: DataConfig, kind: SplitKind, run: int) -> tuple[Indices, Array]:
    """The rows that a run uses, and which of them are its test rows."""
    folds = config.split.outer_folds
    repeat, fold = divmod(run, folds)
    if kind == "random":
        return usable, np.random.default_rng([config.seed, repeat]).permutation(len(usable)) % folds == fold
    # The test periods tile the second half, and each repeat moves them back by a part of their length.
    size = len(usable) // (2 * folds)
    end = len(usable) - (folds - 1 - fold) * size - size * repeat // config.split.repeats
    return usable[:end], np.arange(end) >= end - size


def _from_date(local: Array, date: str) -> Array:
    is_test = np.logical_or.accumulate(local >= span(date, "split.test_from")[0])
    if is_test.all() or not is_test.any():
        raise UserError(
            f"split.test_from={date} leaves no {'training' if is_test.all() else 'test'} rows. "
            f"Give a date between {stamp(local[0])} and {stamp(local[-1])}."
        )
    return is_test

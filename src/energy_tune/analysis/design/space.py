"""The designs that `design` may propose: within the data's ranges or the user's, and possible to build."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.rows import Rows
from energy_tune.core.settings import Settings
from energy_tune.core.space import Range, Space
from energy_tune.core.words import listed, quoted
from energy_tune.data.names import find_column

LINKED = 0.8  # the share of an input's variance that the others must explain
COMBINATION = ""  # the parameter that picks one; no column has this name


class Limits(Settings):
    fixed: dict[str, str] = Field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    choices: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    link_inputs: bool = True

    @property
    def any_given(self) -> bool:
        return bool(self.fixed or self.ranges or self.choices)


@dataclass(frozen=True)
class DesignSpace:
    limits: dict[str, Range]  # of every input; a fixed one has a single choice
    # Inputs such as a building's areas and height cannot be set apart. A model has seen nothing off their
    # combinations, and there it can predict any nonsense, which a search would find.
    combinations: pd.DataFrame

    @classmethod
    def of(cls, simulated: pd.DataFrame, tables: Sequence[Rows], config: Limits) -> DesignSpace:
        """`simulated` holds the inputs of the rows of `tables`, one table after another."""
        limits = _limits(simulated, config)
        if all(given.choices and len(given.choices) == 1 for given in limits.values()):
            raise UserError(
                "Every input is fixed, so there is nothing to search. For one design, use predict."
            )
        found = {name for rows in tables for name in linked_inputs(rows)} if config.link_inputs else set()
        linked = [name for name in simulated if name in found]
        # Ordered by their use, so that neighbouring combinations are alike to a search.
        order = np.argsort(np.concatenate([rows.y for rows in tables]), kind="stable")
        seen = simulated[linked].iloc[order].dropna().drop_duplicates()
        if seen.empty:
            return cls(limits, pd.DataFrame())
        # Those that keep to the user's limits or, if none does, the nearest, moved within them.
        moved = pd.DataFrame({name: _moved_within(seen[name], limits[name]) for name in linked})
        gaps = distances(moved, seen)
        return cls(limits, moved[gaps <= gaps.min() + 1e-9].drop_duplicates(ignore_index=True))

    @cached_property
    def free(self) -> dict[str, Range]:
        """The inputs that the search sets one by one."""
        return {
            name: given
            for name, given in self.limits.items()
            if name not in self.combinations and (given.choices is None or len(given.choices) > 1)
        }

    @cached_property
    def space(self) -> Space:
        pick = {COMBINATION: Range(choices=tuple(self.combinations.index))} if len(self.combinations) else {}
        return Space(self.free | pick)

    def designs(self, unit: Array) -> pd.DataFrame:
        decoded = np.where(unit == 1, self.space.high, self.space.decode(unit))  # free of rounding
        points = dict(zip(self.space.names, decoded.T, strict=True))
        columns = {}
        for name, given in self.limits.items():
            if name in self.combinations:
                columns[name] = self.combinations[name].to_numpy()[points[COMBINATION].astype(int)]
            elif given.choices:
                columns[name] = np.array(given.choices)[points.get(name, np.zeros(len(unit))).astype(int)]
            else:
                columns[name] = points[name]
        return pd.DataFrame(columns)

    @property
    def remarks(self) -> list[str]:
        if not (linked := list(map(quoted, self.combinations))):
            return []
        return [
            f"{listed(linked)} move together in the data, so they keep to combinations that it holds. "
            "link_inputs=false frees them."
        ]

    def allows(self, designs: pd.DataFrame) -> Array:
        kept = [(_moved_within(designs[name], given) == designs[name]) for name, given in self.limits.items()]
        return np.all(kept, axis=0)


def linked_inputs(rows: Rows) -> list[str]:
    """The inputs that follow from the others, by the adjusted R² of a linear fit."""
    count, width = rows.x.shape
    if count < 2 * width:
        return []
    x = np.nan_to_num((rows.x - np.nanmean(rows.x, 0)) / np.fmax(np.nanstd(rows.x, 0), 1e-300))
    correlations, linked = x.T @ x / count + 1e-9 * np.eye(width), []
    for name, own in rows.sources().items():
        others = np.setdiff1d(np.arange(width), own)
        shared = correlations[np.ix_(others, own)]
        explained = (shared * np.linalg.solve(correlations[np.ix_(others, others)], shared)).sum(0).max()
        if 1 - (1 - explained) * (count - 1) / (count - len(others) - 1) >= LINKED:
            linked.append(name)
    return linked if len(linked) > 1 else []


def distances(designs: pd.DataFrame | pd.Series, simulated: pd.DataFrame) -> Array:
    """The root mean square of the differences, as shares of each input's range. Categories differ by 1."""
    shares = [
        (column - designs[name]) / (column.max() - column.min() or 1)
        if column.dtype == float
        else column != designs[name]
        for name, column in simulated.items()
    ]
    return np.sqrt(np.square(np.nan_to_num(np.array(shares, float), nan=1)).mean(0))


def _moved_within(values: pd.Series, given: Range) -> pd.Series:
    if given.choices is None:
        return values.clip(*given.limits)
    if values.dtype != float:
        return values.where(values.isin(given.choices), given.choices[0])
    choices = np.array(given.choices)
    return pd.Series(choices[np.abs(values.to_numpy()[:, None] - choices).argmin(1)], values.index)


def _limits(simulated: pd.DataFrame, config: Limits) -> dict[str, Range]:
    """The data's own ranges, but for the inputs that the user set."""
    limits: dict[str, Range] = {}
    for name, column in simulated.items():
        values = column.dropna().drop_duplicates().sort_values().tolist()
        # Nothing lies between categories, nor between the two values of a switch.
        between = column.dtype == float and len(values) > 2
        limits[str(name)] = Range(low=values[0], high=values[-1]) if between else Range(choices=tuple(values))
    set_by: dict[str, str] = {}
    for key in ("fixed", "ranges", "choices"):
        for wanted, given in getattr(config, key).items():
            name = find_column(wanted, simulated, key)
            if set_by.setdefault(name, key) != key:
                raise UserError(f"{quoted(name)} is in both {set_by[name]} and {key}. Keep one of them.")
            limits[name] = _limit(key, given, simulated[name])
    return limits


def _limit(key: str, given: Any, column: pd.Series) -> Range:
    where, numeric = f"{key}.{column.name}", column.dtype == float

    def value(text: str) -> float | str:
        if not numeric and text not in (levels := sorted(column.dropna().unique())):
            raise UserError(f"{where}: the model never saw {quoted(text)}. {suggest(text, levels)}")
        if numeric and not np.isfinite(pd.to_numeric(text, errors="coerce")):
            raise UserError(f"{where} must be a number, not {quoted(text)}.")
        return float(text) if numeric else text

    if key == "fixed":
        return Range(choices=(value(given),))
    if key == "choices":
        if not given:
            raise UserError(f"{where} is empty. List the values that it may take.")
        return Range(choices=tuple(map(value, given)))
    if not numeric:
        raise UserError(f"{where}: a category has no range. Use choices.{column.name}=[...].")
    if not -np.inf < given[0] < given[1] < np.inf:
        raise UserError(f"{where}: give [low,high] with low below high, or use fixed.{column.name}=VALUE.")
    return Range(low=given[0], high=given[1])

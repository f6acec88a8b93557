"""A sum of decision trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.models.regressors.base import Regressor
from energy_tune.svr.simd import compiled

BLOCK_ROW_COUNT = 64  # the fastest of 16, 64 and 256 on forests and boosted trees


@dataclass(frozen=True)
class ForestRegressor(Regressor):
    """The nodes of all trees in one set of arrays. A forest's mean and a learning rate are in `values`."""

    start: float
    roots: Indices
    children: Indices  # left and right; -1 for a leaf
    columns: Indices
    thresholds: Array
    values: Array
    is_float32: bool = False  # whether inputs are rounded to single precision before they are compared
    has_log_link: bool = False

    def __post_init__(self) -> None:
        """Check the indices, since the compiled loop follows those of a stored file unchecked."""
        count, is_inner = len(self.values), self.children[:, 0] != -1
        shapes = self.children.shape, self.columns.shape, self.thresholds.shape, self.values.shape
        children = self.children[is_inner]
        if not (
            shapes == ((count, 2), (count,), (count,), (count,))
            and ((children > np.flatnonzero(is_inner)[:, None]) & (children < count)).all()
            and ((self.roots >= 0) & (self.roots < count)).all()
        ):
            raise ValueError("a decision tree points outside itself")

    def predict(self, x: Array) -> Array:
        branches, columns = self._unsigned_nodes
        if columns.max() >= x.shape[1]:
            raise ValueError("a decision tree splits on an input that the model does not have")
        x = x.astype(np.float32) if self.is_float32 else x
        # One type and memory layout for each array, writable, so that Numba compiles the loop once.
        indices = (np.require(part, np.uint32, ("C", "W")) for part in (self.roots, branches, columns))
        numbers = (np.require(part, float, ("C", "W")) for part in (self.thresholds, self.values, x))
        _add_leaf_values(*indices, *numbers, total := np.full(len(x), self.start, float))
        return np.exp(total) if self.has_log_link else total

    @cached_property
    def _unsigned_nodes(self) -> tuple[Indices, Indices]:
        """Return `children` and `columns`, with each leaf leading to itself."""
        is_leaf = self.children[:, 0] == -1
        branches = np.where(is_leaf[:, None], np.arange(len(is_leaf))[:, None], self.children)
        return branches.astype(np.uint32), np.where(is_leaf, 0, self.columns).astype(np.uint32)


@compiled
def _add_leaf_values(
    roots: Indices,
    branches: Indices,
    columns: Indices,
    thresholds: Array,
    values: Array,
    x: Array,
    total: Array,
) -> None:
    """A block of rows descends each tree level by level, with no jump for the processor to mispredict."""
    nodes = np.empty(BLOCK_ROW_COUNT, np.uint32)
    for first in range(0, len(x), BLOCK_ROW_COUNT):
        block, block_total = x[first : first + BLOCK_ROW_COUNT], total[first : first + BLOCK_ROW_COUNT]
        for root in roots:
            nodes.fill(root)
            has_moved = True
            while has_moved:
                has_moved = False
                for row in range(len(block)):
                    node = nodes[row]
                    child = branches[node, np.uint32(block[row, columns[node]] > thresholds[node])]
                    has_moved |= child != node
                    nodes[row] = child
            for row in range(len(block)):
                block_total[row] += values[nodes[row]]

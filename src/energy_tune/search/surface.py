"""The cross-validated loss as a surface, interpolated between a bounded number of real fits.

It is complete before any search starts, and so is the same for every optimizer. It begins with a coarse
grid, and adds nodes where its error is largest for what is needed there: a fraction of the resolution
near the best loss, and a share of the gap to the best elsewhere. All points are in the unit cube.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.search.kriging import Kriging
from energy_tune.search.resolution import RESOLUTION

# By dimensions: the steps of the grid that further nodes come from, and the most nodes on many rows.
STEPS = {1: 64, 2: 32, 3: 16}
MOST_NODES = {1: 20, 2: 70, 3: 250}
LEAST_NODES = {1: 9, 2: 17, 3: 60}  # fewer say too little about their own error
MANY_ROWS = 4000
NODE_LIMIT = 600  # beyond this, interpolating costs more than fitting
FINE_STEPS = 64  # of the grid around the best node
# The standard error that is allowed: in resolutions near the best, and as a share of the gap elsewhere.
# On few rows both are lower, by up to a half.
NEAR_BEST, SHARE_OF_GAP = 0.5, 0.25
STANDARD_ERRORS = 2  # in an error bound
# Points are rounded to this many steps of each range, far below what the surface can tell apart.
ROUNDING_STEPS = 256
# A point stands for a good node this near, if their losses are within this share of the resolution.
SAME_PLACE, SAME_LOSS = 1 / 8, 0.2


class NoSurface(Exception):
    """No node of the first grid could be fitted."""


class Effort(NamedTuple):
    """How many times the usual work is in order, and why."""

    cheapness: float = 1.0  # few rows are cheaper to fit, and give a rougher score
    fineness: float = 1.0  # of the resolution that was asked for

    @classmethod
    def of(cls, rows: int, resolution: float) -> Effort:
        return cls(max(1, MANY_ROWS / rows), max(1, RESOLUTION / resolution))

    def most_nodes(self, dimensions: int) -> int:
        return min(int(MOST_NODES[dimensions] * self.cheapness * self.fineness), NODE_LIMIT)


class Surface:
    def __init__(
        self,
        dimensions: int,
        real_losses: Callable[[Array], Array],
        resolution_at: Callable[[Array], float],
        effort: Effort,
    ) -> None:
        self.dimensions, self.most_fits = dimensions, effort.most_nodes(dimensions)
        self._effort = effort
        # The ends and the middle of each range, and the centres of the cells between them.
        self.nodes = np.vstack([_grid(2, dimensions), _grid(1, dimensions) / 2 + 0.25])
        self.losses = real_losses(self.nodes)
        if not np.isfinite(self.losses).any():
            raise NoSurface
        lengths, loss_when_resolved = np.ones(dimensions), np.inf
        while True:
            usable = np.isfinite(self.losses)
            losses = np.where(usable, self.losses, 2 * self.losses[usable].max())
            self._best, self._least = self.nodes[losses.argmin()], losses.min()
            if self._least < 0.8 * loss_when_resolved:  # asking may cost a fit
                self.wanted_resolution, loss_when_resolved = resolution_at(self._best), self._least
            # Losses span orders of magnitude, and their logarithm is far smoother.
            self._kriging = Kriging.likeliest(self.nodes, np.log(losses + self.wanted_resolution), lengths)
            lengths = self._kriging.lengths
            if not len(new := self._next_nodes()):
                break
            self.nodes, self.losses = np.vstack([self.nodes, new]), np.r_[self.losses, real_losses(new)]
        self.resolution = max(self.wanted_resolution, self._bound_near_best())
        # A logged point with a larger error bound is worth a real fit.
        self.trusted_error = self.resolution / effort.cheapness

    def estimate(self, points: Array) -> Array:
        return np.maximum(np.exp(self._kriging.heights(points)) - self.wanted_resolution, 0)

    def error_bounds(self, points: Array) -> Array:
        """How far off each estimate may be."""
        relative = STANDARD_ERRORS * self._kriging.errors(points)
        return relative * (self.estimate(points) + self.wanted_resolution)

    def rounded(self, points: Array) -> Array:
        """Runs that found the same optimum get the same point, and so share its real fit."""
        points = np.round(points * ROUNDING_STEPS) / ROUNDING_STEPS
        order = np.argsort(self.losses, kind="stable")
        good = order[self.losses[order] <= self._least + self.wanted_resolution]
        near = np.abs(points[:, None] - self.nodes[good]).max(2) <= SAME_PLACE
        alike = (
            np.abs(self.estimate(points)[:, None] - self.losses[good]) <= SAME_LOSS * self.wanted_resolution
        )
        same = near & alike
        return np.where(same.any(1, keepdims=True), self.nodes[good[same.argmax(1)]], points)

    def _bound_near_best(self) -> float:
        """It exceeds the wanted resolution if the nodes ran out, or the score ripples between them."""
        between = (self._candidates() + 0.5 / FINE_STEPS).clip(0, 1)  # at a node, the error is zero
        estimates = self.estimate(between)
        ties = np.count_nonzero(estimates <= self._least + self.wanted_resolution)
        lowest = np.argsort(estimates, kind="stable")[: max(ties, 3**self.dimensions)]
        return float(self.error_bounds(between[lowest]).max())

    def _next_nodes(self) -> Array:
        if (room := self.most_fits - len(self.nodes)) <= 0:
            return self.nodes[:0]
        candidates = self._candidates()
        heights = self._kriging.heights(candidates)
        near_best = NEAR_BEST * self.wanted_resolution / (self._least + self.wanted_resolution)
        far = SHARE_OF_GAP / self._effort.fineness * (heights - heights.min())
        allowed = np.maximum(near_best, far) / min(self._effort.cheapness, 2)
        if len(self.nodes) < LEAST_NODES[self.dimensions]:
            allowed /= 100
        new = self._kriging.most_needed(candidates, allowed, min(room, max(4, len(self.nodes) // 5)))
        # Optimizers will find the lowest estimate, so it must rest on a real fit.
        new = np.vstack([self.rounded(candidates[[heights.argmin()]]), new])
        known = set(map(tuple, self.nodes.tolist()))
        unknown = [node for node in dict.fromkeys(map(tuple, new.tolist())) if node not in known]
        return np.array(unknown[:room])

    def _candidates(self) -> Array:
        around = self._best + (_grid(8, self.dimensions) - 0.5) * 8 / FINE_STEPS
        everywhere = _grid(STEPS[self.dimensions], self.dimensions)
        return np.unique(np.vstack([everywhere, around.clip(0, 1)]), axis=0)


def _grid(steps: int, dimensions: int) -> Array:
    return np.array(list(product(range(steps + 1), repeat=dimensions))) / steps

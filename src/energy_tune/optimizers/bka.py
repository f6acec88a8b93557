"""Black-winged Kite Algorithm (Wang et al., Artificial Intelligence Review 57:98, 2024).

Its improved form (ibka.py) swaps single moves of this one, so both are written as the same flight.

Equation numbers are those of the paper that ibka.py cites.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from energy_tune.core.arrays import Array
from energy_tune.optimizers import Box, Schedule, Search, keep_better, traits
from energy_tune.optimizers.base import Share, integers, signed

type Scope = Literal["kite", "run"]
type Move = Callable[[slice], Array]  # the proposals of the kites whose turn it is


@traits(cost=2)
def black_winged_kite(box: Box, plan: Schedule, rng: Generator, threshold: Share, z_scope: Scope) -> Search:
    yield from Flight(box, plan, rng, threshold, z_scope).search()


@dataclass
class Flight:
    box: Box
    plan: Schedule
    rng: Generator
    threshold: float
    z_scope: Scope

    def search(self) -> Search:
        box, plan, rng = self.box, self.plan, self.rng
        n = plan.population
        kites = box.sample(rng, n)  # eq. 2
        losses = yield kites
        z_of_run = np.full((n, 1), rng.random())
        for t in plan.iterations():
            leader = plan.best  # eqs. 3 and 4
            z = z_of_run if self.z_scope == "run" else rng.random((n, 1))
            attack = self.attack(kites, leader, z, t)
            cauchy, lure = self.migration(leader)
            # Either migration is x + c (k x - L) for some k and L: the kite leads, or else it follows.
            scale_ahead, shift_ahead = 1 + cauchy, -cauchy * lure  # eq. 6
            scale_behind, shift_behind = 1 - 2 * np.cos(z) * cauchy, cauchy * leader  # eqs. 6 and 7
            rivals = integers(rng, 0, n - 1, (n, 1))
            for turn in plan.turns:
                own, own_losses = kites[turn], losses[turn]
                moved = box.clip(attack(turn))
                keep_better(own, own_losses, moved, (yield moved))
                moved = box.clip(
                    np.where(
                        own_losses[:, None] < losses.take(rivals[turn]),
                        own * scale_ahead[turn] + shift_ahead[turn],
                        own * scale_behind[turn] + shift_behind[turn],
                    )
                )
                keep_better(own, own_losses, moved, (yield moved))

    def attack(self, kites: Array, leader: Array, z: Array, t: int) -> Move:
        first, second = self.attacks(kites, z, t)
        return np.where(z > self.threshold, first, second).__getitem__

    def attacks(self, kites: Array, z: Array, t: int) -> tuple[Array, Array]:
        nu = 0.05 * math.exp(-2 * (t / self.plan.last) ** 2)
        return kites * (1 + nu * (1 + np.sin(z))), kites * (1 + nu * signed(self.rng, kites.shape))  # eq. 5

    def migration(self, leader: Array) -> tuple[Array, Array]:
        """A Cauchy draw for each kite, and the point that a kite ahead of its rival moves away from."""
        return self.rng.standard_cauchy((self.plan.population, 1)), leader  # eq. 9

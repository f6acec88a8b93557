"""Polar Fox Optimization Algorithm (Ghiaskar, Amiri and Mirjalili, Neural Computing and Applications
36(33):20983-21022, 2024), as its authors' program has it.

Equation numbers are those of Thota et al., who restate its moves.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from energy_tune.core.arrays import Array, Indices
from energy_tune.optimizers import Box, Schedule, Search, traits
from energy_tune.optimizers.base import Count, NonNegative, Positive, Share, signed

GROUPS = 4
ForEachGroup = Field(min_length=GROUPS, max_length=GROUPS)
type Powers = Annotated[list[Positive], ForEachGroup]
type Fractions = Annotated[list[Annotated[float, Field(gt=0, lt=1)]], ForEachGroup]


@traits(cost=40)  # the cost varies with the retries, and no schedule depends on it
def polar_fox(
    box: Box,
    plan: Schedule,
    rng: Generator,
    jump: Powers,
    follow: Powers,
    jump_decay: Fractions,
    follow_decay: Fractions,
    floor: Fractions,
    boosted_jump_decay: Fractions,
    boosted_follow_decay: Fractions,
    boosted_floor: Fractions,
    decay_fatigue: Share,
    floor_fatigue: Share,
    small_group: Count,
    group_weight: Positive,
    mutation_share: Annotated[float, Field(ge=0, lt=1)],
    stall_tolerance: NonNegative,
    stall_limit: Count,
    max_restarts: Count,
    late_restart: Share,
) -> Search:
    n, d = plan.population, box.dimensions
    foxes = box.sample(rng, n)
    losses = yield foxes
    # A row for each group: P, Q, a, b, m. A fox carries a copy of its group's row.
    rested = np.column_stack([jump, follow, jump_decay, follow_decay, floor])
    boosted = np.column_stack([jump, follow, boosted_jump_decay, boosted_follow_decay, boosted_floor])
    fatigue = np.array([0, 0, decay_fatigue, decay_fatigue, floor_fatigue])
    table, weights = rested.copy(), np.full(GROUPS, group_weight)
    groups = np.minimum(np.arange(n) // (n // GROUPS), GROUPS - 1)
    rows = table[groups]
    leader, leader_loss = foxes[losses.argmin()].copy(), float(losses.min())
    stall, restarts, late_restart_due = 0, 0, True

    def experience(who: Indices) -> Array:
        return rng.random((len(who), 1)) * signed(rng, (len(who), d))

    def following(who: Indices) -> Array:
        return signed(rng, (len(who), d)) * (foxes.take(who, 0) - leader)

    def retry(direction: Callable[[Indices], Array], power: Array, decay: Array, least: Array) -> Search:
        """Each fox tries ever shorter steps until one does no harm. Its last try is never accepted."""
        who, strength = np.arange(n), np.ones(n)
        while len(who):
            moved = box.clip(foxes.take(who, 0) + (power * strength)[who, None] * direction(who))
            moved_losses = yield moved
            strength *= decay
            fresh = (strength >= least)[who]
            accepted = fresh & (moved_losses <= losses[who])
            if len(movers := who[accepted]):
                foxes[movers], losses[movers] = moved[accepted], moved_losses[accepted]
            who = who[fresh ^ accepted]

    for _ in plan.iterations():
        p, q, a, b, m = rows.T
        yield from retry(experience, p, a, m)  # eq. 3
        yield from retry(following, q, b, m)  # eq. 2

        ranking = losses.argsort(kind="stable")
        stall = 0 if leader_loss - losses.item(ranking[0]) >= stall_tolerance else stall + 1
        late = late_restart_due and plan.spent >= late_restart
        if late or (stall > stall_limit and restarts < max_restarts):
            renewed = ranking[1:]
            stall, restarts, late_restart_due = 0, restarts + 1, late_restart_due and not late
            if restarts < max_restarts:
                table = boosted.copy()
        else:
            renewed = ranking[n - int(mutation_share * n) :]
        if len(renewed):
            foxes[renewed] = box.sample(rng, len(renewed))  # eq. 1
            losses[renewed] = yield foxes[renewed]

        shuffled = rng.permutation(ranking[1:])
        groups[shuffled[:GROUPS]] = range(GROUPS)
        groups[shuffled[GROUPS:]] = rng.choice(GROUPS, n - 1 - GROUPS, p=weights / weights.sum())
        rows[shuffled] = table[groups[shuffled]]
        sizes = np.bincount(groups)
        tired = np.clip(rested, table - fatigue, table + fatigue)
        table = np.where(sizes[:, None] < small_group, boosted, tired)

        if losses[best := losses.argmin()] < leader_loss:
            leader, leader_loss = foxes[best].copy(), losses.item(best)
            weights[groups[best]] += (plan.iteration - 1) ** 2 / sizes[groups[best]]

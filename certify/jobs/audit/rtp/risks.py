"""How far chance can move each bet, and the columns of bets that the kernels add up."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from certify.columns import Columns, order_by
from games.model import Model
from rng.arrays import Array, Floats
from rng.jit import index, inline, kernel

SD, TURNS, RISE, FALL, EXPECTED = range(5)
"""The slots of a bet's own `risk`, where hands are played: its luck's standard deviation, steps,
and largest step up and down; and what it was expected to pay, as it was played."""
REACH_UP, REACH_DOWN = range(2)
_GROUP_BITS = 24


class Risks(NamedTuple):
    """Per unit of initial stake."""

    rtp: Floats
    residual: Floats
    """By bet and outcome: what is returned, less the RTP's share of what is staked."""
    covariance: Floats
    reach: Floats
    """By bet: the largest residual up, and down."""
    size: Floats
    """By bet: its standard deviation, or zero if it is placed after the first cards."""


@lru_cache(maxsize=8)
def risks(model: Model) -> Risks:
    chances, count = model.probabilities, len(model.settlements)
    rtp = np.array([float(model.exact(each).rtp) for each in model.settlements])
    residual, offered = np.zeros((count, len(chances))), np.ones(count)
    for i, each in enumerate(model.settlements):
        if not model.jackpot_on(each):
            by_line = [float(line.returned) - rtp[i] * float(line.staked) for line in each.lines]
            residual[i] = np.array([*by_line, 0])[each.line_of] * (chances > 0)
            offered[i] = chances[each.line_of >= 0].sum()
    # Not by BLAS, whose rounding depends on how many threads a worker gives it.
    covariance = np.einsum("ik,jk->ij", residual * chances, residual)
    sds = np.sqrt(np.diag(covariance) / offered)
    if model.log.own_hands:
        # Seats that share a dealer depend on each other, at the worst perfectly.
        covariance = np.outer(sds, sds)
    reach = np.column_stack([residual.max(1), -residual.min(1)])
    early = [each.bet not in model.log.limits.halves for each in model.settlements]
    return Risks(rtp, residual, covariance, reach, sds * early)


class GroupedBets(NamedTuple):
    """A row for each bet."""

    order: Array
    """The rows by round, and within a round by group."""
    rank: Array
    """The bet's round and group, for `round_of` and `group_of`."""
    bet: Array
    stake: Array
    staked: Array
    """With raises, doubles and splits."""
    paid: Array
    residual: Floats
    own_risk: Floats
    """Empty, unless hands are played."""


def grouped(bets: Columns, groups: Array) -> tuple[Array, GroupedBets]:
    """With the groups that occur, in order. `bets` are in order of `round`."""
    present, rank = _ranked(groups, bets["round"])
    columns = (bets[name] for name in ("bet", "stake", "staked", "paid", "residual"))
    own_risk = bets.get("risk", np.zeros((0, EXPECTED + 1)))
    return present, GroupedBets._make((order_by(rank, rank), rank, *columns, own_risk))


@inline
def round_of(rank: int) -> int:
    """The high bits of a rank."""
    return rank >> _GROUP_BITS


@inline
def group_of(rank: int) -> int:
    """The low bits of a rank: the place of the bet's group among those that occur."""
    return index(rank & (1 << _GROUP_BITS) - 1)


@kernel
def _ranked(groups: Array, rounds: Array) -> tuple[Array, Array]:
    """The groups that occur, and each bet's rank. Groups lie close, so they are not sorted."""
    low, high = (groups.min(), groups.max()) if len(groups) else (0, 0)
    present, rank = np.zeros(high - low + 1, np.int64), np.empty(len(groups), np.int64)
    for group in groups:
        present[index(group - low)] = 1
    places = np.cumsum(present) - 1
    for row in range(len(groups)):
        rank[row] = rounds[row] << _GROUP_BITS | places[index(groups[row] - low)]
    return np.flatnonzero(present) + low, rank

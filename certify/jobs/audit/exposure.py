"""What was staked and paid, and how far chance could have moved it, by day, bet, band and channel.

Bets on one round rise and fall together, so the unit is the round: its variance comes from the
exact covariances of its bets, weighted by their stakes.
"""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from certify.logs.shelf import Columns
from certify.logs.sorting import order_by
from games.layout import Layout
from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.jit import index, kernel

SIZES = 160
REACH = 2 ** (np.arange(SIZES) / 2)
"""Rounds are classed by the most that they could stray, in half octaves."""
SD, TURNS, RISE, FALL, EXPECTED = range(5)
"""The slots of a bet's own `risk`, where hands are played: its luck's standard deviation, steps,
and largest step up and down; and what it was expected to pay, as it was played."""
_LOW_BITS = 31


@dataclass(frozen=True, eq=False)
class Risks:
    """Per unit of initial stake."""

    rtp: Floats
    surprise: Floats
    """By bet and outcome: what is returned, less the RTP's share of what is staked."""
    covariance: Floats
    reach: Floats
    """By bet: the largest surprise up, and down."""
    size: Floats
    """By bet: its standard deviation, or zero if it is placed after the first cards."""


@lru_cache(maxsize=8)
def risks(layout: Layout) -> Risks:
    chances, count = layout.probabilities, len(layout.settlements)
    rtp = np.array([float(layout.exact(each).rtp) for each in layout.settlements])
    surprise, offered = np.zeros((count, len(chances))), np.ones(count)
    for i, each in enumerate(layout.settlements):
        if not layout.jackpot_on(each):
            by_line = [float(line.returned) - rtp[i] * float(line.staked) for line in each.lines]
            surprise[i] = np.array([*by_line, 0])[each.line_of] * (chances > 0)
            offered[i] = chances[each.line_of >= 0].sum()
    # Not by BLAS, whose rounding hangs on how many threads a worker gives it.
    covariance = np.einsum("ik,jk->ij", surprise * chances, surprise)
    sds = np.sqrt(np.diag(covariance) / offered)
    if layout.referee.own_hands:
        # Seats that share a dealer depend on each other, at the worst perfectly.
        covariance = np.outer(sds, sds)
    reach = np.column_stack([surprise.max(1), -surprise.min(1)])
    early = [each.bet not in layout.referee.halves for each in layout.settlements]
    return Risks(rtp, surprise, covariance, reach, sds * early)


@dataclass(frozen=True)
class Account:
    """Of some of a log's bets. Money is in the smallest steps of `Money`."""

    rounds: int = 0
    bets: int = 0
    staked: int = 0
    paid: int = 0
    expected: float = 0.0
    surprise: float = 0.0
    spread: Floats = field(default_factory=lambda: np.zeros((2, 2, SIZES)))
    """Up and down; steps of luck and their variance; by REACH."""

    def __add__(self, other: "Account") -> "Account":
        return Account(*map(operator.add, vars(self).values(), vars(other).values()))

    @classmethod
    def total(cls, accounts: Iterable["Account"]) -> "Account":
        return cls(*map(sum, zip(*(vars(each).values() for each in accounts), strict=True)))  # type: ignore[arg-type]

    @property
    def sd(self) -> float:
        return math.sqrt(self.spread[0, 1].sum())


def tally_view(layout: Layout, bets: Columns, cells: Array) -> Tally:
    """`bets` are in order of `round`, and each belongs to one of `cells`."""
    present, rank = ranked(cells, bets["round"])
    order = order_by(rank, rank)
    count, risk = len(present), risks(layout)
    whole, real = np.zeros((count, 6), np.int64), np.zeros((count, 2))
    spread = np.zeros((count, 2, 2, SIZES))
    _add_up(
        *(order, rank, bets["bet"], bets["stake"], bets["staked"], bets["paid"], bets["surprise"]),
        bets.get("risk", np.zeros((0, EXPECTED + 1))),
        *(risk.rtp, risk.covariance, risk.reach, whole, real, spread),
    )
    return {"cells": present, "whole": whole, "real": real, "spread": spread}


def post(accounts: dict[int, Account], tally: Tally) -> None:
    for cell, whole, real, spread in zip(
        *(tally[name].tolist() for name in ("cells", "whole", "real")), tally["spread"], strict=True
    ):
        staked, paid = ((whole[at] << _LOW_BITS) + whole[at + 1] for at in (2, 4))
        account = Account(whole[0], whole[1], staked, paid, real[0], real[1], spread)
        accounts[cell] = accounts.get(cell, Account()) + account


@kernel
def ranked(cells: Array, rounds: Array) -> tuple[Array, Array]:
    """The cells that occur; and for each bet, its round above the place of its cell among them."""
    low, high = (cells.min(), cells.max()) if len(cells) else (0, 0)
    present, rank = np.zeros(high - low + 1, np.int64), np.empty(len(cells), np.int64)
    for cell in cells:
        present[index(cell - low)] = 1
    places = np.cumsum(present) - 1
    for row in range(len(cells)):
        rank[row] = rounds[row] << 24 | places[index(cells[row] - low)]
    return np.flatnonzero(present) + low, rank


@kernel
def _add_up(
    order: Array,
    rank: Array,
    bet: Array,
    stake: Array,
    staked: Array,
    paid: Array,
    surprise: Array,
    own_risk: Array,
    rtp: Array,
    covariance: Array,
    reach: Array,
    whole: Array,
    real: Array,
    spread: Array,
) -> None:
    """Takes each cell's bets on each round as one risk: their `own_risk`, if they have one."""
    sd = up = down = steps = 0.0
    held, kinds, count = np.zeros(len(rtp)), np.empty(len(rtp), np.int64), 0
    low, bits = (1 << _LOW_BITS) - 1, np.zeros(1)
    as_integer = bits.view(np.int64)
    for at in range(len(order)):
        row = index(order[at])
        cell, kind = index(rank[row] & 0xFFFFFF), index(bet[row])
        whole[cell, 1] += 1
        whole[cell, 2] += staked[row] >> _LOW_BITS
        whole[cell, 3] += staked[row] & low
        whole[cell, 4] += paid[row] >> _LOW_BITS
        whole[cell, 5] += paid[row] & low
        real[cell, 1] += surprise[row]
        if len(own_risk):
            real[cell, 0] += own_risk[row, EXPECTED]
            sd, steps = sd + own_risk[row, SD], steps + own_risk[row, TURNS]
            up, down = up + own_risk[row, RISE], down + own_risk[row, FALL]
        else:
            real[cell, 0] += rtp[kind] * staked[row]
            if stake[row] and not held[kind]:
                kinds[count] = kind
                count += 1
            held[kind] += stake[row]
        if at + 1 < len(order) and rank[index(order[at + 1])] == rank[row]:
            continue
        variance = sd * sd
        for i in range(count):
            one = index(kinds[i])
            up, down = up + held[one] * reach[one, 0], down + held[one] * reach[one, 1]
            for j in range(count):
                variance += held[one] * held[index(kinds[j])] * covariance[one, index(kinds[j])]
        whole[cell, 0] += 1
        for side in range(2 * (variance > 0)):
            bits[0] = max(1.0, down if side else up) ** 2
            size = index(min(SIZES - 1, (as_integer[0] >> 52) - 1022))  # the binary exponent
            spread[cell, side, 0, size] += max(1.0, steps)
            spread[cell, side, 1, size] += variance
        for i in range(count):
            held[index(kinds[i])] = 0
        count, sd, up, down, steps = 0, 0.0, 0.0, 0.0, 0.0

"""What was staked and paid, and how far chance could have moved it, by day, bet, band and channel.

Bets on one round rise and fall together, so the unit is the round: its variance comes from the
exact covariances of its bets, weighted by their stakes.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.money import LOW_BITS, joined_sum
from certify.jobs.audit.rtp.risks import (
    EXPECTED,
    FALL,
    REACH_DOWN,
    REACH_UP,
    RISE,
    SD,
    TURNS,
    GroupedBets,
    Risks,
    group_of,
    grouped,
)
from certify.logs.labels import MOST_LABELS
from certify.pipeline.fixed_point import FIXED, digits_of, from_floats, to_floats
from rng.arrays import Array, Counts, Floats
from rng.jit import index, kernel

SIZES = 160
REACH = 2 ** (np.arange(SIZES) / 2)
"""Rounds are classed by the most that they could stray, in half octaves."""
UP, DOWN = range(2)
STEPS, VARIANCE = range(2)
"""With the sizes, these are the three axes of a `spread`."""
_ROUNDS, _BETS, _STAKED_HIGH, _STAKED_LOW, _PAID_HIGH, _PAID_LOW = _COUNTS = range(6)
_EXPECTED, _RESIDUAL = _SUMS = range(2)


class Breakdown(IntEnum):
    """The ways in which bets are sorted into cells."""

    BET = 0
    DAY = 1
    STAKE = 2
    CHANNEL = 3


_CELL_KEY = (MOST_LABELS["currency"], len(Breakdown), 1 << 24)
_SPREAD_KEY = (math.prod(_CELL_KEY), 2, SIZES)


@dataclass(frozen=True)
class Turnover:
    """Of some of a log's bets. Money is in the smallest steps of `Money`."""

    rounds: int = 0
    bets: int = 0
    staked: int = 0
    paid: int = 0
    expected: float = 0.0
    residual: float = 0.0
    spread: Floats = field(default_factory=lambda: np.zeros((2, 2, SIZES)))

    def __add__(self, other: "Turnover") -> "Turnover":
        return Turnover(*map(operator.add, vars(self).values(), vars(other).values()))

    @classmethod
    def total(cls, parts: Iterable["Turnover"]) -> "Turnover":
        return sum(parts, cls())

    @property
    def sd(self) -> float:
        return math.sqrt(self.spread[UP, VARIANCE].sum())


Book: TypeAlias = defaultdict[Breakdown, dict[int, Turnover]]
"""The bets in one currency, by cell of each breakdown."""


@dataclass(frozen=True)
class TurnoverTally:
    """Many cells' turnover, as integers."""

    cells: Counts = field(default_factory=lambda: np.zeros(0, np.int64))
    """A key for each row of the next two: the currency, the breakdown and the cell."""
    counts: Counts = field(default_factory=lambda: np.zeros((0, len(_COUNTS)), np.int64))
    sums: Array = field(default_factory=lambda: np.zeros((0, len(_SUMS)), FIXED))
    classes: Counts = field(default_factory=lambda: np.zeros(0, np.int64))
    """A key for each row of the next: one of `cells`, the side, and the size."""
    spread: Array = field(default_factory=lambda: np.zeros((0, 2), FIXED))

    @classmethod
    def total(cls, parts: Sequence["TurnoverTally"]) -> "TurnoverTally":
        whole = cls(
            *map(np.concatenate, zip(*(vars(p).values() for p in (cls(), *parts)), strict=True))
        )
        cells, of_row = np.unique(whole.cells, return_inverse=True)
        classes, of_class = np.unique(whole.classes, return_inverse=True)
        counts = np.zeros((len(cells), len(_COUNTS)), np.int64)
        sums, spread = np.zeros((len(cells), len(_SUMS)), FIXED), np.zeros((len(classes), 2), FIXED)
        np.add.at(counts, of_row, whole.counts)
        np.add.at(digits_of(sums), of_row, digits_of(whole.sums))
        np.add.at(digits_of(spread), of_class, digits_of(whole.spread))
        return cls(cells, counts, sums, classes, spread)

    def books(self) -> defaultdict[int, Book]:
        """By currency. The cells must be in order, as they are in a `total`."""
        spreads = np.zeros((len(self.cells), 2, 2, SIZES))
        cells, sides, sizes = np.unravel_index(self.classes, _SPREAD_KEY)
        spreads[np.searchsorted(self.cells, cells), sides, :, sizes] = to_floats(self.spread)
        keys = np.column_stack(np.unravel_index(self.cells, _CELL_KEY)).tolist()
        books: defaultdict[int, Book] = defaultdict(lambda: defaultdict(dict))
        for (currency, breakdown, cell), counts, sums, spread in zip(
            keys, self.counts.tolist(), to_floats(self.sums).tolist(), spreads, strict=True
        ):
            books[currency][Breakdown(breakdown)][cell] = Turnover(
                rounds=counts[_ROUNDS],
                bets=counts[_BETS],
                staked=joined_sum(counts[_STAKED_HIGH], counts[_STAKED_LOW]),
                paid=joined_sum(counts[_PAID_HIGH], counts[_PAID_LOW]),
                expected=sums[_EXPECTED],
                residual=sums[_RESIDUAL],
                spread=spread,
            )
        return books


def overall(book: Book) -> Turnover:
    """Of all bets but those on a jackpot."""
    return Turnover.total(book[Breakdown.DAY].values())


def tally_turnover(
    risks: Risks, bets: Columns, currency: int, breakdown: Breakdown, cells: Array
) -> TurnoverTally:
    """`bets` are in order of `round`, and each belongs to one of `cells`."""
    present, in_cells = grouped(bets, cells)
    counts, sums, spread = _add_up(in_cells, risks, len(present))
    keys = np.ravel_multi_index((currency, breakdown, present), _CELL_KEY)
    rows, sides, sizes = np.nonzero(spread[:, :, STEPS])
    classes = np.ravel_multi_index((keys[rows], sides, sizes), _SPREAD_KEY)
    used = from_floats(spread[rows, sides, :, sizes])
    return TurnoverTally(keys, counts, from_floats(sums), classes, used)


@kernel
def _add_up(bets: GroupedBets, risks: Risks, cells: int) -> tuple[Counts, Floats, Floats]:
    """By cell: its counts, its sums and its spread.

    A cell's bets on one round are one risk. Its variance is stakes x covariance x stakes, and its
    reach is the sum of each bet's. Bets that have their `own_risk` are taken to move as one.
    """
    order, rank, bet, stake, staked, paid, residual, own_risk = bets
    rtp, covariance, reach = risks.rtp, risks.covariance, risks.reach
    counts, sums = np.zeros((cells, _PAID_LOW + 1), np.int64), np.zeros((cells, _RESIDUAL + 1))
    spread = np.zeros((cells, 2, 2, SIZES))
    sd = up = down = steps = 0.0
    held, kinds, count = np.zeros(len(rtp)), np.empty(len(rtp), np.int64), 0
    low, bits = (1 << LOW_BITS) - 1, np.zeros(1)
    as_integer = bits.view(np.int64)
    for at in range(len(order)):
        row = index(order[at])
        cell, kind = group_of(rank[row]), index(bet[row])
        counts[cell, _BETS] += 1
        counts[cell, _STAKED_HIGH] += staked[row] >> LOW_BITS
        counts[cell, _STAKED_LOW] += staked[row] & low
        counts[cell, _PAID_HIGH] += paid[row] >> LOW_BITS
        counts[cell, _PAID_LOW] += paid[row] & low
        sums[cell, _RESIDUAL] += residual[row]
        if len(own_risk):
            sums[cell, _EXPECTED] += own_risk[row, EXPECTED]
            sd, steps = sd + own_risk[row, SD], steps + own_risk[row, TURNS]
            up, down = up + own_risk[row, RISE], down + own_risk[row, FALL]
        else:
            sums[cell, _EXPECTED] += rtp[kind] * staked[row]
            if stake[row] and not held[kind]:
                kinds[count] = kind
                count += 1
            held[kind] += stake[row]
        if at + 1 < len(order) and rank[index(order[at + 1])] == rank[row]:
            continue
        variance = sd * sd
        for i in range(count):
            one = index(kinds[i])
            up += held[one] * reach[one, REACH_UP]
            down += held[one] * reach[one, REACH_DOWN]
            for j in range(count):
                variance += held[one] * held[index(kinds[j])] * covariance[one, index(kinds[j])]
        counts[cell, _ROUNDS] += 1
        if variance > 0:
            for side in (UP, DOWN):
                bits[0] = max(1.0, up if side == UP else down) ** 2
                size = index(min(SIZES - 1, (as_integer[0] >> 52) - 1022))  # the binary exponent
                spread[cell, side, STEPS, size] += max(1.0, steps)
                spread[cell, side, VARIANCE, size] += variance
        for i in range(count):
            held[index(kinds[i])] = 0
        count, sd, up, down, steps = 0, 0.0, 0.0, 0.0, 0.0
    return counts, sums, spread

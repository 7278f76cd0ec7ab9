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
from functools import reduce
from typing import TypeAlias

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.rtp.risks import (
    EXPECTED,
    WAGER_DOWN,
    WAGER_STEPS,
    WAGER_UP,
    WAGER_VARIANCE,
    GroupedBets,
    Risks,
    group_of,
    grouped,
)
from certify.jobs.money import LOW_BITS, joined_sum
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
        fields = zip(*(vars(each).values() for each in (cls(), *parts)), strict=True)
        return cls(*(reduce(operator.add, each) for each in fields))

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
    present, in_cells = grouped(risks, bets, cells)
    amounts = bets["bet"], bets["staked"], bets["paid"], bets["residual"]
    own_risk = bets.get("risk", np.zeros((0, EXPECTED + 1)))
    counts = np.zeros((len(present), len(_COUNTS)), np.int64)
    sums, spread = np.zeros((len(present), len(_SUMS))), np.zeros((len(present), 2, 2, SIZES))
    _add_bets(in_cells, *amounts, own_risk, risks.rtp, counts, sums)
    _add_wagers(in_cells, counts, spread)
    keys = np.ravel_multi_index((currency, breakdown, present), _CELL_KEY)
    rows, sides, sizes = np.nonzero(spread[:, :, STEPS])
    classes = np.ravel_multi_index((keys[rows], sides, sizes), _SPREAD_KEY)
    used = from_floats(spread[rows, sides, :, sizes])
    return TurnoverTally(keys, counts, from_floats(sums), classes, used)


@kernel
def _add_bets(
    bets: GroupedBets,
    bet: Array,
    staked: Array,
    paid: Array,
    residual: Floats,
    own_risk: Floats,
    rtp: Floats,
    counts: Counts,
    sums: Floats,
) -> None:
    """Adds each bet's money to its cell. `own_risk` is empty, unless hands are played."""
    order, rank, low = bets.order, bets.rank, (1 << LOW_BITS) - 1
    for at in range(len(order)):
        row, cell = order[at], group_of(rank[at])
        taken, given = staked[row], paid[row]
        counts[cell, _BETS] += 1
        counts[cell, _STAKED_HIGH] += taken >> LOW_BITS
        counts[cell, _STAKED_LOW] += taken & low
        counts[cell, _PAID_HIGH] += given >> LOW_BITS
        counts[cell, _PAID_LOW] += given & low
        sums[cell, _RESIDUAL] += residual[row]
        sums[cell, _EXPECTED] += own_risk[row, EXPECTED] if len(own_risk) else rtp[bet[row]] * taken


@kernel
def _add_wagers(bets: GroupedBets, counts: Counts, spread: Floats) -> None:
    """Counts each wager as a round of its cell, and adds its steps and variance to the spread, by
    its reach on each side. The class of a reach is the binary exponent of its square."""
    _, rank, lasts, wagers = bets
    played = wagers.shape[1] > WAGER_STEPS
    for wager in range(len(wagers)):
        cell, variance = group_of(rank[lasts[wager]]), wagers[wager, WAGER_VARIANCE]
        counts[cell, _ROUNDS] += 1
        if variance > 0:
            steps = max(1.0, wagers[wager, WAGER_STEPS]) if played else 1.0
            for side in range(2):
                reach = max(1.0, wagers[wager, WAGER_UP if side == UP else WAGER_DOWN])
                exponent = (np.float64(reach * reach).view(np.int64) >> 52) - 1022
                size = index(min(SIZES - 1, exponent))
                spread[cell, side, STEPS, size] += steps
                spread[cell, side, VARIANCE, size] += variance

"""The luck of a logged hand of Stud: of the player's cards, the dealer's first, and the rest.

A log may hide the dealer's first card after a fold, or sort the dealer's hand. A step is then left
out, or taken at best play, so that the mean is still zero.
"""

from collections.abc import Mapping
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from games import poker
from games.luck import in_turn, nets_of, step
from games.referee import Luck
from games.showdown import End
from games.showdown_log import FOLDED, HIDES, PLAYED, SORTS, UP_CARD, at_best
from games.stud.counting import end_of, ends_by_ranks, rank_sets
from games.stud.engine import value
from games.stud.rules import OUTCOMES, Stud, bets
from rng.arrays import Array, Bytes, Floats
from rng.jit import kernel

_DEALS = 163_185
"""The dealer's four hidden cards, from 46."""


class _Kinds(NamedTuple):
    """By a hand's kind, as `poker.Ranking` numbers them."""

    chances: Floats
    classes: Array
    worths: Array
    left: Array
    """And by rank: the cards not in the hand."""
    ends: Array
    """And by the dealer's first rank and the end: the deals, as if the dealer never had a flush."""
    flushes: Array
    """By the dealer's first rank and each set of five ranks with it: their bits, and their kind."""


def luck_with(table: Stud) -> Luck:
    ante = bets(table)[0]
    by_class = nets_of(ante, OUTCOMES).reshape(-1, len(End))

    def luck(
        records: Bytes, opens: Array, shuffled: Array, chances: Floats
    ) -> Mapping[str, Floats]:
        kinds, cards = _kinds(), np.ascontiguousarray(records[:, :5])
        kind, nets = poker.Ranking.of(5, value).kinds(cards)[:, 0], by_class[kinds.classes]
        raised = np.einsum("kre,ke->kr", kinds.ends, nets[:, 1:]) / _DEALS
        worths, up_chances = np.maximum(raised, nets[:, :1]), kinds.left / 47
        dealt = step((worths * up_chances).sum(axis=1), kinds.chances)[kind]

        hides, sorts, folded = (records[:, slot] > 0 for slot in (HIDES, SORTS, FOLDED))
        seen = records[:, UP_CARD] < 52
        up = np.where(seen, records[:, UP_CARD], 0)
        shown = step(worths, up_chances)[kind, up >> 2]
        shown[hides | sorts | ~seen] = 0

        ways = _count_ends(cards, kind, up, kinds.worths, kinds.ends, kinds.flushes)
        end = records[:, PLAYED] - 1
        showdown = step(nets[kind, 1:], ways / _DEALS)[np.arange(len(kind)), end]
        showdown[folded | sorts] = 0
        figures = in_turn(in_turn(dealt, shown), showdown)
        if (unordered := sorts & ~hides).any():
            whole = step(by_class.ravel(), chances)
            figures[unordered] = whole[at_best(records)[unordered]]
        return {ante.name: figures}

    return luck


@cache
def _kinds() -> _Kinds:
    held, worths = rank_sets()
    ranking, distinct = poker.Ranking.of(5, value), held.max(axis=1) == 1
    unsuited = np.array([1, 4, 6, 4, 1, 0])[held].prod(axis=1)
    ways = np.column_stack([unsuited - 4 * distinct, 4 * distinct]).ravel()
    number = {ranks: i for i, ranks in enumerate(combinations_with_replacement(range(13), 5))}
    sets = list(combinations(range(13), 5))
    flushes = [
        [(sum(1 << rank for rank in ranks), 2 * number[ranks]) for ranks in sets if up in ranks]
        for up in range(13)
    ]
    return _Kinds(
        ways / ways.sum(),
        np.array([hand for hand, _ in ranking.values])[ranking.strength],
        worths,
        np.maximum(4 - held, 0).repeat(2, axis=0),
        ends_by_ranks(np.flatnonzero(ways), held, worths),
        np.array(flushes),
    )


@kernel
def _count_ends(
    cards: Bytes, kinds: Array, ups: Bytes, worths: Array, ends: Array, flushes: Array
) -> Array:
    """By hand and end: the ways to deal the dealer's other four cards. They are counted by rank,
    and then each flush in the first card's suit is moved to where it belongs."""
    ways = np.empty((len(cards), 4), np.int64)
    for row in range(len(cards)):
        rank, player, taken = ups[row] >> 2, worths[kinds[row]], 0
        for card in cards[row]:
            taken |= (card & 3 == ups[row] & 3) << (card >> 2)
        for end in range(4):
            ways[row, end] = ends[kinds[row], rank, end]
        for at in range(flushes.shape[1]):
            if not flushes[rank, at, 0] & taken:
                dealer = flushes[rank, at, 1]
                ways[row, end_of(player, worths[dealer])] -= 1
                ways[row, end_of(player, worths[dealer + 1])] += 1
    return np.maximum(ways, 0)

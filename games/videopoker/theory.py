"""Finds the best hold for every deal, and counts the final hands that follow.

For each set of cards, it first adds up the pays of all hands that contain it. The draws to a hold
are the hands that contain the held cards and no discard, so inclusion and exclusion gives their
pays from 32 of those sums. Nothing is ever dealt.
"""

import math
from collections import Counter
from itertools import combinations_with_replacement

import numpy as np

from games.luck import CLIP
from games.odds import Theory
from games.videopoker.hands import DEUCE, PayingHand
from games.videopoker.rules import VideoPoker
from games.videopoker.subsets import (
    CHOOSE,
    HOLDS,
    SIZES,
    SMALLER_SETS,
    every_hand,
    number_subsets,
)
from rng.arrays import Array, Bytes, Floats
from rng.jit import kernel

_JOKER_RANK = 13
_ROYAL = {9, 10, 11, 12, 0}
_STRAIGHTS = [*({*range(low, low + 5)} for low in range(9)), _ROYAL]
_OF_A_KIND = {"pair": 2, "three-of-a-kind": 3, "four-of-a-kind": 4, "five-of-a-kind": 5}


def theory(table: VideoPoker) -> Theory:
    hands = every_hand(table.deck)
    outcomes = _outcomes(table, hands)
    draws = [math.comb(table.deck - 5, 5 - size) for size in SIZES.tolist()]
    common = math.lcm(*draws)
    weights, pays = np.array([common // count for count in draws]), np.array(table.whole_pays)
    # These are made here, since a kernel that made them would take longer to compile.
    sums, counts = np.zeros((2, SMALLER_SETS + len(hands)), np.int64)
    squares, means = np.zeros(len(sums)), np.zeros(len(hands), np.int64)
    holds, ways = np.zeros(len(hands), np.uint8), np.zeros(len(pays), np.int64)
    by_hold = np.zeros(HOLDS, np.int64), np.zeros(HOLDS, np.int64), np.zeros(HOLDS)
    _add_to_subsets(hands, pays[outcomes], sums, squares, by_hold[0])
    _choose_holds(hands, sums, squares, weights, *by_hold, holds, means, counts)
    _count_finals(hands, outcomes, counts, by_hold[0], ways)
    worths = means * float(table.hands[0].pays / int(pays[1]) / common)
    clipped = np.minimum(worths, CLIP)
    return Theory(
        {outcome: count for outcome, count in enumerate(ways.tolist()) if count},
        math.comb(table.deck, 5) * common,
        strategy={
            "holds": holds,
            "worths": np.array([[e.mean(), e.var(), e.max(), e.min()] for e in (worths, clipped)]),
        },
        strategy_text="For every deal, hold the cards with the highest expected return. Where "
        "holds tie, take the one with the least variance.",
    )


def _outcomes(table: VideoPoker, hands: Bytes) -> Bytes:
    """A hand's outcome follows from its ranks, and from whether its plain cards share a suit."""
    wild = {"none": -1, "deuces": DEUCE, "joker": _JOKER_RANK}[table.wild]
    paying, by_ranks = table.hands, np.zeros((math.comb(18, 5), 2), np.uint8)
    for ranks in combinations_with_replacement(range(13 + (wild == _JOKER_RANK)), 5):
        place = sum(math.comb(rank + at, at + 1) for at, rank in enumerate(ranks))
        plain = Counter(rank for rank in ranks if rank != wild)
        by_ranks[place, 0] = _outcome(paying, plain, False)
        if len(plain) == plain.total():
            by_ranks[place, 1] = _outcome(paying, plain, True)
    every = np.arange(table.deck)
    suit_bits = np.where(every // 4 == wild, 0, 1 << every % 4).astype(np.uint8)
    places, suits = np.zeros(len(hands), np.int32), np.zeros(len(hands), np.uint8)
    for at, cards in enumerate(hands.T):
        places += CHOOSE[at + 1, every // 4 + at][cards]
        suits |= suit_bits[cards]
    found: Bytes = by_ranks.ravel()[2 * places + (np.bitwise_count(suits) == 1)]
    return found


def _outcome(paying: list[PayingHand], plain: Counter[int], suited: bool) -> int:
    """`plain` counts the cards that are not wild, by rank."""
    wilds, sizes = 5 - plain.total(), [*sorted(plain.values(), reverse=True), 0, 0]
    straight = sizes[0] <= 1 and any(plain.keys() <= ranks for ranks in _STRAIGHTS)
    royal = straight and suited and plain.keys() <= _ROYAL
    is_made = {
        "two-pair": max(0, 2 - sizes[0]) + max(0, 2 - sizes[1]) <= wilds,
        "straight": straight,
        "flush": suited,
        "full-house": len(plain) <= 2 and sizes[0] <= 3,
        "straight-flush": straight and suited,
        "wild-royal-flush": royal and wilds > 0,
        "royal-flush": royal and not wilds,
    }
    made: dict[tuple[str, int], int] = {}
    for outcome, hand in enumerate(paying, 1):
        if (needed := _OF_A_KIND.get(hand.kind)) is None:
            if is_made.get(hand.kind, wilds == 4 and plain.keys() <= hand.kickers):
                made[hand.kind, -1] = outcome
        elif sizes[0] + wilds >= needed:
            for rank in hand.ranks:
                if plain[rank] + wilds >= needed and plain.keys() - {rank} <= hand.kickers:
                    made[hand.kind, rank] = outcome  # a narrower hand comes later, and replaces it
    return max(made.values(), key=lambda outcome: (paying[outcome - 1].pays, outcome), default=0)


@kernel
def _add_to_subsets(hands: Bytes, pays: Array, sums: Array, squares: Floats, sets: Array) -> None:
    """Adds each hand's pay, and its square, to every set of cards that it contains."""
    for row in range(len(hands)):
        pay = pays[row]
        if pay:
            number_subsets(hands, row, sets)
            for hold in range(HOLDS):
                sums[sets[hold]] += pay
                squares[sets[hold]] += float(pay) * pay


@kernel
def _choose_holds(
    hands: Bytes,
    sums: Array,
    squares: Floats,
    weights: Array,
    sets: Array,
    own: Array,
    own_squares: Floats,
    holds: Bytes,
    means: Array,
    counts: Array,
) -> None:
    """Fills in each deal's best hold and its mean. `weights` bring the draws of each hold to one
    denominator. `counts` gets, for each set, how often the hands that contain it are drawn."""
    for row in range(len(hands)):
        number_subsets(hands, row, sets)
        for hold in range(HOLDS):
            own[hold], own_squares[hold] = sums[sets[hold]], squares[sets[hold]]
        for card in range(5):
            for pair in range(HOLDS // 2):
                without = (pair >> card << card + 1) | pair & (1 << card) - 1
                own[without] -= own[without | 1 << card]
                own_squares[without] -= own_squares[without | 1 << card]
        best, top, spread = 0, -1, 0.0
        for hold in range(HOLDS):
            mean, square = own[hold] * weights[hold], own_squares[hold] * weights[hold]
            if mean > top or (mean == top and square < spread):
                best, top, spread = hold, mean, square
        holds[row], means[row], wider = best, top, best
        while wider < HOLDS:
            counts[sets[wider]] += weights[best] * (1 - 2 * (SIZES[wider ^ best] & 1))
            wider = (wider + 1) | best


@kernel
def _count_finals(hands: Bytes, outcomes: Bytes, counts: Array, sets: Array, ways: Array) -> None:
    """Adds to each outcome's `ways` the counts of every set that its hands contain."""
    for row in range(len(hands)):
        number_subsets(hands, row, sets)
        total = 0
        for hold in range(HOLDS):
            total += counts[sets[hold]]
        ways[outcomes[row]] += total

"""Counts every pair of hands: 22,100 for the player, each against 18,424 for the dealer."""

import math
from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np

from games.odds import Theory
from games.showdown import FIVE_CARD_HANDS, End, Showdown
from games.threecard.rules import MINI_ROYAL, ThreeCardPoker

_DECK = [(height, suit) for height in range(14, 1, -1) for suit in range(4)]
_QUEEN_HIGH = (0, 12)
_Hand = tuple[int, ...]
_Worth = tuple[int, ...]
_RUNS = [{14, 2, 3, 4, 5}, *({*range(low, low + 5)} for low in range(2, 11))]


def _worth(hand: _Hand) -> _Worth:
    (high, a), (middle, b), (low, c) = (_DECK[card] for card in hand)
    if (high, middle, low) == (14, 3, 2):
        high, middle, low = 3, 2, 1
    if high == low:
        return 4, high
    if middle in (high, low):
        return 1, middle, high + low - middle
    if high - low == 2:
        return (5 if a == b == c else 3), high
    return (2 if a == b == c else 0), high, middle, low


def theory(table: ThreeCardPoker) -> Theory:
    hands: dict[_Hand, _Worth] = {hand: _worth(hand) for hand in combinations(range(52), 3)}
    worths = sorted(set(hands.values()))
    level = {worth: i for i, worth in enumerate(worths)}
    count = _with_six_cards if table.ranks_six_cards else _by_ends
    return Theory(
        +count(table, hands, level, sum(worth < _QUEEN_HIGH for worth in worths)),
        math.comb(52, 3) * math.comb(49, 3),
        strategy={"lowest_play": np.array(table.lowest_play)},
        strategy_text=f"Play {'-'.join(table.strategy)} or better, and fold the rest.",
    )


def _showdown(table: ThreeCardPoker, worth: _Worth, end: End, shared: int = 0) -> Showdown:
    hand = MINI_ROYAL if worth == (5, 14) and "mini-royal" in table.hands else worth[0]
    return Showdown(hand, end if worth >= (0, *table.lowest_play) else End.FOLD, shared)


def _by_ends(
    table: ThreeCardPoker, hands: dict[_Hand, _Worth], level: dict[_Worth, int], qualifying: int
) -> Counter[Showdown]:
    # For each set of cards: how many hands hold it and are worth less than each level.
    below = {
        part: np.zeros(len(level) + 1, np.int64)
        for size in range(3)
        for part in combinations(range(52), size)
    }
    for hand, worth in hands.items():
        for size in range(3):
            for part in combinations(hand, size):
                below[part][level[worth] + 1] += 1
    below = {part: np.cumsum(counts) for part, counts in below.items()}

    ways: Counter[tuple[End, _Worth]] = Counter()
    for hand, worth in hands.items():
        marks = np.maximum([qualifying, level[worth], level[worth] + 1, len(level)], qualifying)
        # By inclusion and exclusion: the dealer's hands that share no card with the player's.
        dealers = -(marks > level[worth]).astype(np.int64)
        for size in range(3):
            for part in combinations(hand, size):
                dealers += (-1) ** size * below[part][marks]
        for end, count in zip(list(End)[1:], np.diff(dealers, prepend=0).tolist(), strict=True):
            ways[end, worth] += count
    found: Counter[Showdown] = Counter()
    for (end, worth), count in ways.items():
        found[_showdown(table, worth, end)] += count
    return found


def _with_six_cards(
    table: ThreeCardPoker, hands: dict[_Hand, _Worth], level: dict[_Worth, int], qualifying: int
) -> Counter[Showdown]:
    """Hands that differ only in the names of their suits fare alike. So one of each such family is
    set against every hand of the dealer's."""
    heights = list(combinations_with_replacement(range(14, 1, -1), 3))
    unsuited = np.array([[_best(tuple(sorted(a + b)), False) for b in heights] for a in heights])
    suited = np.zeros(1 << 13, np.int64)
    for held in (*combinations(range(2, 15), 5), *combinations(range(2, 15), 6)):
        suited[sum(1 << height - 2 for height in held)] = _best(held, True)

    place: dict[tuple[int, ...], int] = {each: at for at, each in enumerate(heights)}
    places = np.array([place[tuple(_DECK[card][0] for card in hand)] for hand in hands])
    levels, suits = (
        np.array([level[e] for e in hands.values()]),
        np.zeros((4, len(hands)), np.int64),
    )
    for at, hand in enumerate(hands):
        for height, suit in map(_DECK.__getitem__, hand):
            suits[suit, at] |= 1 << height - 2
    _, firsts, sizes = np.unique(np.sort(suits, axis=0), True, False, True, axis=1)

    ways: Counter[Showdown] = Counter()
    worths, kinds = list(hands.values()), len(FIVE_CARD_HANDS)
    for at, size in zip(firsts.tolist(), sizes.tolist(), strict=True):
        shared, apart = unsuited[places[at]][places], np.ones(len(hands), bool)
        for theirs in suits[suits[:, at] > 0]:
            shared = np.maximum(shared, suited[theirs | theirs[at]])
            apart &= theirs & theirs[at] == 0
        ends = np.where(
            levels < qualifying, End.UNQUALIFIED, End.TIE + np.sign(levels - levels[at])
        )
        for cell, count in enumerate(np.bincount((ends * kinds + shared)[apart]).tolist()):
            ways[_showdown(table, worths[at], End(cell // kinds), cell % kinds)] += size * count
    return ways


@cache
def _best(heights: tuple[int, ...], one_suit: bool) -> int:
    """Of any five of these cards, as a place in FIVE_CARD_HANDS."""
    most, next_most, *_ = *sorted(Counter(heights).values(), reverse=True), 0
    runs = [run <= {*heights} for run in _RUNS]
    made = (
        *(True, most >= 2, next_most >= 2, most >= 3, any(runs), one_suit),
        *(most >= 3 and next_most >= 2, most >= 4, one_suit and any(runs), one_suit and runs[-1]),
    )
    return max(place for place, is_made in enumerate(made) if is_made)

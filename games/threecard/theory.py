"""Counts every pair of hands: 22,100 for the player, each against 18,424 for the dealer."""

import math
from collections import Counter
from itertools import combinations

import numpy as np

from games.odds import Theory
from games.showdown import End, Showdown
from games.threecard.rules import ThreeCardPoker

_DECK = [(height, suit) for height in range(14, 1, -1) for suit in range(4)]
_QUEEN_HIGH = (0, 12)


def _worth(hand: tuple[int, ...]) -> tuple[int, ...]:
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
    hands = {hand: _worth(hand) for hand in combinations(range(52), 3)}
    worths = sorted(set(hands.values()))
    level = {worth: i for i, worth in enumerate(worths)}
    qualifying = sum(worth < _QUEEN_HIGH for worth in worths)

    # For each set of cards: how many hands hold it and are worth less than each level.
    below = {
        part: np.zeros(len(worths) + 1, np.int64)
        for size in range(3)
        for part in combinations(range(52), size)
    }
    for hand, worth in hands.items():
        for size in range(3):
            for part in combinations(hand, size):
                below[part][level[worth] + 1] += 1
    below = {part: np.cumsum(counts) for part, counts in below.items()}

    ways: Counter[Showdown] = Counter()
    for hand, worth in hands.items():
        marks = np.maximum([qualifying, level[worth], level[worth] + 1, len(worths)], qualifying)
        # By inclusion and exclusion: the dealer's hands that share no card with the player's.
        dealers = -(marks > level[worth]).astype(np.int64)
        for size in range(3):
            for part in combinations(hand, size):
                dealers += (-1) ** size * below[part][marks]
        plays = worth >= (0, *table.lowest_play)
        for end, count in zip(list(End)[1:], np.diff(dealers, prepend=0).tolist(), strict=True):
            ways[Showdown(worth[0], end if plays else End.FOLD)] += count
    return Theory(
        +ways,
        math.comb(52, 3) * math.comb(49, 3),
        strategy={"lowest_play": np.array(table.lowest_play)},
        strategy_text=f"Play {'-'.join(table.strategy)} or better, and fold the rest.",
    )

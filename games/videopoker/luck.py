"""The luck of a logged hand of video poker: of the deal, and of the draw to the player's hold."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from games.luck import CLIP, DOWN, FIGURES, LUCK, STEPS, UP, VARIANCE, in_turn, step
from games.odds import Strategy
from games.referee import Luck
from games.videopoker.ranking import hand_tables
from games.videopoker.rules import VideoPoker
from games.videopoker.subsets import (
    CHOOSE,
    EVERY_CARD,
    HOLDS,
    SIZES,
    SMALLER_SETS,
    every_hand,
    number_subsets,
)
from rng.arrays import Array, Bytes, Floats
from rng.jit import kernel

HOLD, OUTCOME = 5, 6
"""A hand's record, after the cards dealt from the lowest: the hold, and how the hand ended."""
_AT_ONCE = 1 << 15


def luck_with(table: VideoPoker, strategy: Strategy) -> Luck:
    pays = np.array([0, *(float(hand.pays) for hand in table.hands)])

    @cache
    def tables() -> tuple[Array, Array]:
        hands = every_hand(table.deck)
        outcomes = hand_tables(table).of(hands)
        return outcomes, _count_by_subset(hands, outcomes, len(pays))

    def chances(hands: Bytes, holds: Bytes) -> Floats:
        ways = _count_draws(hands, np.ascontiguousarray(holds), *tables())
        found: Floats = ways / ways.sum(axis=1, keepdims=True)
        return found

    def figures_of(records: Bytes) -> Floats:
        hands = np.ascontiguousarray(records[:, :5])
        best = strategy["holds"][sum(CHOOSE[at + 1, hands[:, at]] for at in range(5))]
        worths, held = (chances(hands, best) * pays).sum(axis=1), chances(hands, records[:, HOLD])
        figures = []
        for most, (mean, variance, top, least) in zip(
            (np.inf, CLIP), strategy["worths"], strict=True
        ):
            dealt = np.empty((len(hands), FIGURES))
            dealt[:, LUCK] = np.minimum(worths, most) - mean
            dealt[:, [VARIANCE, STEPS, UP, DOWN]] = variance, 1, top - mean, mean - least
            drawn = step(np.minimum(pays, most), held)[np.arange(len(hands)), records[:, OUTCOME]]
            figures.append(in_turn(dealt, drawn))
        return np.hstack(figures)

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        parts = np.split(records, range(_AT_ONCE, len(records), _AT_ONCE))
        return {"hand": np.concatenate([figures_of(part) for part in parts])}

    return luck


@kernel
def _count_by_subset(hands: Bytes, outcomes: Array, kinds: int) -> Array:
    """By each set of under five cards, and by outcome: how many hands contain it."""
    counts, sets = np.zeros((SMALLER_SETS, kinds), np.int32), np.zeros(HOLDS, np.int64)
    for row in range(len(hands)):
        number_subsets(hands, row, sets)
        for hold in range(EVERY_CARD):
            counts[sets[hold], outcomes[row]] += 1
    return counts


@kernel
def _count_draws(hands: Bytes, holds: Bytes, outcomes: Array, counts: Array) -> Array:
    """By hand and outcome: the draws to its hold that end so, by inclusion and exclusion."""
    ways, sets = np.zeros((len(hands), counts.shape[1]), np.int64), np.zeros(HOLDS, np.int64)
    for row in range(len(hands)):
        number_subsets(hands, row, sets)
        wider = hold = np.int64(holds[row])
        while wider < HOLDS:
            sign = 1 - 2 * (SIZES[wider ^ hold] & 1)
            if wider == EVERY_CARD:
                ways[row, outcomes[sets[wider] - SMALLER_SETS]] += sign
            else:
                for outcome in range(counts.shape[1]):
                    ways[row, outcome] += sign * counts[sets[wider], outcome]
            wider = (wider + 1) | hold
    return ways

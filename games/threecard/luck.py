"""The luck of a logged hand of Three Card Poker: of the player's cards, and of the dealer's."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np

from games import poker
from games.bets import Bet
from games.cards import DECK
from games.luck import in_turn, nets_of, step
from games.referee import Luck
from games.showdown import End, Showdown, showdowns
from games.showdown_log import FOLDED, PLAYED
from games.threecard.engine import value
from games.threecard.rules import MINI_ROYAL, ThreeCardPoker
from rng.arrays import Array, Bytes, Floats
from rng.jit import kernel


def luck_with(table: ThreeCardPoker, played: Sequence[Bet[Showdown]]) -> Luck:
    """For the bets that a fold forfeits."""

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        place, classes, chances = _every_hand()
        hand, end = place[tuple(records[:, :3].T)], records[:, PLAYED]
        classes, figures = np.minimum(classes, len(table.hands) - 1), {}
        for bet in played:
            nets = nets_of(bet, showdowns(table.hands)).reshape(-1, len(End))[classes]
            worths = np.maximum(nets[:, End.FOLD], (nets[:, 1:] * chances).sum(axis=1))
            dealt = step(worths, np.full(len(worths), 1 / len(worths)))[hand]
            showdown = step(nets[:, 1:], chances)[hand, end - 1]
            showdown[records[:, FOLDED] > 0] = 0
            figures[bet.name] = in_turn(dealt, showdown)
        return figures

    return luck


@cache
def _every_hand() -> tuple[Array, Array, Floats]:
    """Each hand's number by its cards; its class; and its chance of each end but a fold."""
    hands, ranking = (
        np.array(list(combinations(range(DECK), 3)), np.uint8),
        poker.Ranking.of(3, value),
    )
    place = np.zeros((DECK,) * 3, np.int32)
    for order in permutations(hands.T):
        place[order] = range(len(hands))
    strength = ranking.strength[ranking.kinds(hands)[:, 0]].astype(np.int64)
    masks = (1 << hands.astype(np.int64)).sum(axis=1)
    ways = _count_ends(masks, strength, ranking.at_least((0, (poker.QUEEN,))))
    classes = np.array([*(hand for hand, _ in ranking.values[:-1]), MINI_ROYAL])[strength]
    return place, classes, ways / ways.sum(axis=1, keepdims=True)


@kernel
def _count_ends(masks: Array, strength: Array, qualifies: int) -> Array:
    """For each hand: the dealer's hands that share no card with it and do not qualify, lose to
    it, tie with it, and beat it."""
    ways = np.empty((len(masks), 4), np.int64)
    for hand in range(len(masks)):
        mask, ours = masks[hand], strength[hand]
        possible = qualified = ties = beats = 0
        for dealer in range(len(masks)):
            apart = masks[dealer] & mask == 0
            plays = apart & (strength[dealer] >= qualifies)
            possible, qualified = possible + apart, qualified + plays
            ties += plays & (strength[dealer] == ours)
            beats += plays & (strength[dealer] > ours)
        ways[hand, 0], ways[hand, 1] = possible - qualified, qualified - ties - beats
        ways[hand, 2], ways[hand, 3] = ties, beats
    return ways

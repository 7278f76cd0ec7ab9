"""Total-dependent basic strategy against one dealer's card, for the table's rules."""

from dataclasses import replace
from functools import cache

import numpy as np

from games.blackjack.draws import (
    VALUES,
    Cards,
    chance_in_order,
    count,
    dealer_chances,
    plus,
    tallied,
)
from games.blackjack.hands import RESULTS, Plays, shoe_without
from games.blackjack.rules import (
    BUST,
    DEALER_ENDS,
    DOUBLE,
    DOUBLING_TOTALS,
    HIT,
    SURRENDER,
    Blackjack,
)
from games.blackjack.splits import SplitPair
from rng.arrays import Array, Floats

_HARDLY = 1e-9
"""The weight of a hand that the strategy never meets. It decides only what nothing else does."""
_MOST_PASSES = 50


def _nets(table: Blackjack, totals: Array) -> Floats:
    """Of standing on one stake, by total and by the dealer's end. Where a dealer's blackjack takes
    only the initial stake, as it does after a peek, that loss is the same whatever the player does,
    and is left out."""
    player, theirs = totals[:, None], np.array(DEALER_ENDS)
    wins = (player != BUST) & ((theirs == BUST) | (player > theirs))
    nets: Floats = np.where(wins, float(table.pays["main"]), np.where(player == theirs, 0, -1))
    nets[totals == BUST] = -1
    nets[:, -1] = -1 if table.dealer_blackjack_takes == "all" else 0
    return nets


@cache
def _every_hand() -> tuple[list[Cards], Array]:
    """Hands of two cards or more, shortest first; and where each live one goes on each card."""
    hands: list[Cards] = sorted({(a, b) for a in VALUES for b in VALUES if a <= b})
    place = {hand: i for i, hand in enumerate(hands)}
    steps = []
    for i, hand in enumerate(hands):  # the list grows as it is walked
        longer = [plus(hand, value) for value in VALUES] if count(hand)[0] < 21 else []
        for each in longer:
            if each not in place:
                place[each] = len(hands)
                hands.append(each)
        steps.append([place[each] for each in longer] or [i] * 10)
    return hands, np.array(steps)


class Analyser:
    """Improves a strategy until it holds still.

    Each cell takes the play that is best on average over the hands that come to it, weighted by how
    often they do. All hands are valued exactly, with their own cards out of the shoe.
    """

    def __init__(self, table: Blackjack, shown: int) -> None:
        self._table, self._shown = table, shown
        self._hands, self._steps = _every_hand()
        self._totals, soft = np.array([count(hand) for hand in self._hands]).T
        self._sizes = np.array([len(hand) for hand in self._hands])
        self._cells = np.where(self._totals < 21, 22 * soft + self._totals, 21)
        shoe, held = shoe_without(table, shown), tallied(self._hands)
        left = np.maximum(shoe - held, 0)
        self._next = left / left.sum(axis=1, keepdims=True)
        dealer = dealer_chances(shown, table.hit_soft_17, left)
        self._stand = (_nets(table, np.minimum(self._totals, BUST)) * dealer).sum(axis=1)
        # A late surrender saves nothing against a blackjack.
        given_up = np.append(
            np.full(len(DEALER_ENDS) - 1, -0.5), _nets(table, np.array([BUST]))[0, -1]
        )
        self._surrender = (given_up * dealer).sum(axis=1)
        self._splits: dict[tuple[int, bytes], float] = {}
        self._double = 2 * (self._next * self._stand[self._steps]).sum(axis=1)
        orders = np.where(held.max(axis=1) == 2, 1, 2) * (self._sizes == 2)
        self._dealt = orders * chance_in_order(shoe, held)

    def best(self) -> Plays:
        hits = np.tile(np.arange(22) < 17, 2).astype(np.uint8)
        never = np.zeros((2, 22), bool)
        plays = Plays(hits.reshape(2, 22), hits.reshape(2, 22), never, np.zeros(11, bool))
        for _ in range(_MOST_PASSES):
            better = self._improve(plays)
            if better.same_as(plays):
                if plays.split[1]:  # then soft 12 is never held, so there is nothing to double
                    plays.first[1, 12] = plays.later[1, 12]
                return plays
            plays = better
        raise ArithmeticError(f"basic strategy against {self._shown} does not settle")

    def _improve(self, plays: Plays) -> Plays:
        hits_later = plays.later.ravel()[self._cells] == HIT
        hit, kept = np.zeros(len(self._hands)), self._stand.copy()
        for size in range(self._sizes.max(), 1, -1):
            rows = self._sizes == size
            hit[rows] = (self._next[rows] * kept[self._steps[rows]]).sum(axis=1)
            kept[rows] = np.where(hits_later[rows], hit[rows], self._stand[rows])

        def by_cell(weights: Floats) -> Array:
            sums: Array = np.bincount(self._cells, weights, 44).reshape(2, 22)
            sums[:, 21] = 0
            return sums

        met, two_cards = self._meetings(plays), self._sizes == 2
        bypass = self._actions(plays) > HIT
        later = by_cell(met * np.where(bypass, _HARDLY, 1) * (hit - self._stand)) > 0
        worth = np.where(later.ravel()[self._cells], hit, self._stand)
        doubles = by_cell(met * two_cards * (self._double - worth)) > 0
        doubles &= np.isin(np.arange(22), DOUBLING_TOTALS[self._table.double_on])
        worth = np.where(doubles.ravel()[self._cells], self._double, worth)
        surrenders = by_cell(met * two_cards * (self._surrender - worth)) > 0
        surrenders &= self._table.surrender == "late"
        worth = np.where(surrenders.ravel()[self._cells], self._surrender, worth)

        better = Plays(np.where(doubles, DOUBLE, later), later.astype(int), surrenders, plays.split)
        if not better.same_as(plays):
            return better
        unsplit = [worth[self._hands.index((value, value))] for value in VALUES]
        splits = [self._split(value, better) > unsplit[value - 1] for value in VALUES]
        return replace(better, split=np.array([False, *splits]))

    def _actions(self, plays: Plays) -> Array:
        """By hand, if it was not split."""
        first = np.where(plays.surrender, SURRENDER, plays.first).ravel()[self._cells]
        return np.where(self._sizes == 2, first, plays.later.ravel()[self._cells])

    def _meetings(self, plays: Plays) -> Floats:
        """The chance of holding each hand at some point."""
        met: Floats = self._dealt.copy()
        for value in np.flatnonzero(plays.split).tolist():
            mixed_tens = value == 10 and self._table.split_by == "rank"
            met[self._hands.index((value, value))] *= 0.75 if mixed_tens else _HARDLY
        onward = np.where(self._actions(plays) == HIT, 1, _HARDLY) * (self._totals < 21)
        for size in range(2, self._sizes.max()):
            rows = self._sizes == size
            flow = (met * onward)[rows, None] * self._next[rows]
            met += np.bincount(self._steps[rows].ravel(), flow.ravel(), len(met))
        return met

    def _split(self, value: int, plays: Plays) -> float:
        """What a pair is worth if it is split, and split again whenever the rules allow."""
        key = value, plays.first.tobytes() + plays.later.tobytes()
        if key not in self._splits:
            pair = SplitPair(self._table, self._shown, value, plays)
            totals, stakes = np.array(RESULTS).T
            nets = stakes[:, None] * _nets(self._table, totals)
            self._splits[key] = float((pair.mean_hands() * nets).sum())
        return self._splits[key]

"""Total-dependent basic strategy against one dealer's card, for the table's rules."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from games.blackjack.draws import (
    VALUES,
    Cards,
    chance_in_order,
    count,
    dealer_chances,
    drawing,
    plus,
    tallied,
)
from games.blackjack.rules import BLACKJACK, BUST, DEALER_ENDS, DOUBLE, HIT, STAND, Blackjack
from rng.arrays import Array, Floats

_HARDLY = 1e-9
"""The weight of a hand that the strategy never meets. It decides only what nothing else does."""
_MOST_PASSES = 50


@dataclass(frozen=True)
class Plays:
    first: Array
    later: Array
    """By softness and total."""
    split: Array
    """By value."""

    def action(self, hand: Cards) -> int:
        total, soft = count(hand)
        plays = self.first if len(hand) == 2 else self.later
        return int(plays[int(soft), total]) if total < 21 else STAND


@dataclass(frozen=True)
class Endings:
    """Each way that one hand can be played out."""

    drawn: Array
    orders: Floats
    totals: Array
    stakes: Array


def shoe_without(table: Blackjack, *cards: int) -> Array:
    full = np.array([4 * table.decks * (4 if value == 10 else 1) for value in VALUES])
    left: Array = full - tallied([cards])[0]
    return left


def endings(start: Cards, plays: Plays) -> Endings:
    """From two cards, or from one card of a split pair."""
    found: Counter[tuple[Cards, int]] = Counter()
    for two in [start] if len(start) == 2 else [plus(start, value) for value in VALUES]:
        if start == (1,):
            found[two, 1] += 1
        elif plays.action(two) == DOUBLE:
            found.update((plus(two, value), 2) for value in VALUES)
        else:
            for hand, orders in drawing(two, lambda hand: plays.action(hand) == HIT):
                found[hand, 1] += orders
    hands = [hand for hand, _ in found]
    totals = [BLACKJACK if start == (1, 10) else min(count(hand)[0], BUST) for hand in hands]
    return Endings(
        tallied(hands) - tallied([start]),
        np.array(list(found.values()), float),
        np.array(totals),
        np.array([stake for _, stake in found]),
    )


def _worth(table: Blackjack, totals: Array, dealer: Floats) -> Floats:
    """Of standing on one stake. Where a dealer's blackjack takes only the initial stake, that
    loss is the same whatever the player does, and is left out."""
    player, theirs = totals[:, None], np.array(DEALER_ENDS)
    wins = (player != BUST) & ((theirs == BUST) | (player > theirs))
    nets = np.where(wins, float(table.pays["main"]), np.where(player == theirs, 0, -1))
    nets[totals == BUST] = -1
    nets[:, -1] = -1 if table.dealer_blackjack_takes == "all" else 0
    worth: Floats = (nets * dealer).sum(axis=1)
    return worth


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
        self._stand = self._standing(np.minimum(self._totals, BUST), left)
        self._double = 2 * (self._next * self._stand[self._steps]).sum(axis=1)
        orders = np.where(held.max(axis=1) == 2, 1, 2) * (self._sizes == 2)
        self._dealt = orders * chance_in_order(shoe, held)

    def best(self) -> Plays:
        hits = np.tile(np.arange(22) < 17, 2).astype(np.uint8)
        plays = Plays(hits.reshape(2, 22), hits.reshape(2, 22), np.zeros(11, bool))
        for _ in range(_MOST_PASSES):
            better = self._improve(plays)
            if all(map(np.array_equal, vars(better).values(), vars(plays).values())):
                if plays.split[1]:  # then soft 12 is never held, so there is nothing to double
                    plays.first[1, 12] = plays.later[1, 12]
                return plays
            plays = better
        raise ArithmeticError(f"basic strategy against {self._shown} does not settle")

    def _standing(self, totals: Array, shoes: Array) -> Floats:
        # All that matters to a bust hand is the chance of a blackjack, which is one card's.
        dealer = np.zeros((len(shoes), len(DEALER_ENDS)))
        if self._shown in (1, 10):
            dealer[:, -1] = shoes[:, 10 - self._shown] / shoes.sum(axis=1)
        dealer[:, 0] = 1 - dealer[:, -1]
        live = totals != BUST
        dealer[live] = dealer_chances(self._shown, self._table.hit_soft_17, shoes[live])
        return _worth(self._table, totals, dealer)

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

        met = self._meetings(plays)
        doubled = (self._sizes == 2) & (plays.first.ravel()[self._cells] == DOUBLE)
        later = by_cell(met * np.where(doubled, _HARDLY, 1) * (hit - self._stand)) > 0
        undoubled = np.where(later.ravel()[self._cells], hit, self._stand)
        doubles = by_cell(met * (self._sizes == 2) * (self._double - undoubled)) > 0
        better = Plays(np.where(doubles, DOUBLE, later), later.astype(int), np.zeros(11, bool))

        unsplit = np.where(doubles.ravel()[self._cells], self._double, undoubled)
        settled = np.array_equal(better.first, plays.first) and np.array_equal(later, plays.later)
        for value in VALUES:
            keep = unsplit[self._hands.index((value, value))]
            better.split[value] = (
                self._split(value, better) > keep if settled else plays.split[value]
            )
        return better

    def _meetings(self, plays: Plays) -> Floats:
        """The chance of holding each hand at some point."""
        met: Floats = self._dealt.copy()
        for value in np.flatnonzero(plays.split).tolist():
            met[self._hands.index((value, value))] *= 0.75 if value == 10 else _HARDLY
        actions = np.where(
            self._sizes == 2, *(p.ravel()[self._cells] for p in (plays.first, plays.later))
        )
        onward = np.where(actions == HIT, 1, _HARDLY) * (self._totals < 21)
        for size in range(2, self._sizes.max()):
            rows = self._sizes == size
            flow = (met * onward)[rows, None] * self._next[rows]
            met += np.bincount(self._steps[rows].ravel(), flow.ravel(), len(met))
        return met

    def _split(self, value: int, plays: Plays) -> float:
        """Neither hand's play depends on the other's cards, so each is worth the same."""
        shoe, ends = shoe_without(self._table, self._shown, value, value), endings((value,), plays)
        chances = ends.orders * chance_in_order(shoe, ends.drawn)
        standing = self._standing(ends.totals, np.maximum(shoe - ends.drawn, 0))
        return 2 * float(chances * ends.stakes @ standing)

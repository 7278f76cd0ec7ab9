"""For theory: the ways in which one hand can be played out, and the dealer's chances after each."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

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
from games.blackjack.rules import BUST, DEALER_ENDS, DOUBLE, HIT, STAND, Blackjack
from rng.arrays import Array, Floats

RESULTS = tuple(product(range(16, BUST + 1), (1, 2)))
"""A hand's total and its stakes. Every total under 17 fares like 16."""


@dataclass(frozen=True)
class Plays:
    """A strategy against one dealer's card."""

    first: Array
    later: Array
    surrender: Array
    """These three are by softness and total."""
    split: Array
    """By value."""

    def action(self, hand: Cards, may_double: bool) -> int:
        total, soft = count(hand)
        plays = self.first if may_double else self.later
        return int(plays[int(soft), total]) if total < 21 else STAND

    def surrenders(self, hand: Cards) -> bool:
        total, soft = count(hand)
        return bool(self.surrender[int(soft), total])

    def same_as(self, other: "Plays") -> bool:
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class PlayedHands:
    """Each way that one hand can be played out."""

    drawn: Array
    orders: Floats
    results: Array
    """Places in RESULTS."""
    paired: Array
    """Whether a split card drew a second card of its own value."""


def shoe_without(table: Blackjack, *cards: int) -> Array:
    full = np.array([4 * table.decks * (4 if value == 10 else 1) for value in VALUES])
    left: Array = full - tallied([cards])[0]
    return left


def played(table: Blackjack, start: Cards, plays: Plays) -> PlayedHands:
    """From two cards, or from one card of a split pair. The hand is not split any further."""
    split = len(start) == 1
    found: Counter[tuple[Cards, int, bool]] = Counter()
    for two in [plus(start, value) for value in VALUES] if split else [start]:
        paired = split and two == 2 * start
        first = plays.action(two, table.double_after_split or not split)
        if start == (1,) or first == STAND:
            found[two, 1, paired] += 1
        elif first == DOUBLE:
            found.update((plus(two, value), 2, paired) for value in VALUES)
        else:
            for hand, orders in drawing(
                two, lambda h: len(h) == 2 or plays.action(h, False) == HIT
            ):
                found[hand, 1, paired] += orders
    results = [(min(max(count(hand)[0], 16), BUST), stake) for hand, stake, _ in found]
    return PlayedHands(
        tallied([hand for hand, _, _ in found]) - tallied([start]),
        np.array(list(found.values()), float),
        np.array(list(map(RESULTS.index, results))),
        np.array([paired for _, _, paired in found]),
    )


def with_dealer(table: Blackjack, shown: int, shoe: Array, drawn: Array) -> Floats:
    """By row of `drawn` and by the dealer's end: the chance that the player draws those cards, in
    one given order, and that the dealer then ends so."""
    chance = chance_in_order(shoe, drawn)
    both, possible = np.zeros((len(drawn), len(DEALER_ENDS))), chance > 0
    if possible.any():
        dealer = dealer_chances(shown, table.hit_soft_17, shoe - drawn[possible])
        both[possible] = chance[possible, None] * dealer
    return both


def law_of(table: Blackjack, shown: int, shoe: Array, hands: PlayedHands) -> Floats:
    """The chances of one hand: by whether it was paired, by result and by the dealer's end."""
    law = np.zeros((2, len(RESULTS), len(DEALER_ENDS)))
    chances = hands.orders[:, None] * with_dealer(table, shown, shoe, hands.drawn)
    np.add.at(law, (hands.paired.astype(int), hands.results), chances)
    return law

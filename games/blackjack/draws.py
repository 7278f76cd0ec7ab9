"""For theory: the ways to draw sets of cards, and their chances from a finite shoe.

The chance of a run of cards depends only on how many of each value it holds. So a hand is kept as
those counts, with the number of orders in which the rules let it be drawn.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from games.blackjack.rules import BLACKJACK, BUST, DEALER_ENDS
from rng.arrays import Array, Floats
from rng.jit import index, kernel

Cards = tuple[int, ...]
"""Values from 1 to 10, lowest first."""

VALUES = range(1, 11)
_IMPOSSIBLE = -1e4
_SHOES_AT_ONCE = 32
_ENDS = len(DEALER_ENDS)


def count(cards: Cards) -> tuple[int, bool]:
    """The total, and whether an ace counts eleven in it."""
    soft = 1 in cards and sum(cards) + 10 <= 21
    return sum(cards) + 10 * soft, soft


def plus(cards: Cards, value: int) -> Cards:
    return tuple(sorted((*cards, value)))


def tallied(hands: list[Cards]) -> Array:
    """By hand and value."""
    return np.array([[hand.count(value) for value in VALUES] for hand in hands]).reshape(-1, 10)


def drawing(start: Cards, goes_on: Callable[[Cards], bool]) -> Iterator[tuple[Cards, int]]:
    """Each hand at which drawing stops, and the orders that reach it."""
    hands = Counter({start: 1})
    while hands:
        longer: Counter[Cards] = Counter()
        for hand, orders in hands.items():
            if not goes_on(hand):
                yield hand, orders
                continue
            for value in VALUES:
                longer[plus(hand, value)] += orders
        hands = longer


def _log_falling(stock: Array, most: int) -> Floats:
    """The logarithm of n (n - 1) ... to 0, 1, ..., `most` factors, along a new last axis."""
    factors = stock[..., None] - np.arange(most)
    logs = np.where(factors > 0, np.log(np.maximum(factors, 1)), _IMPOSSIBLE)
    return np.concatenate([np.zeros((*stock.shape, 1)), np.cumsum(logs, axis=-1)], axis=-1)


def chance_in_order(shoe: Array, drawn: Array) -> Floats:
    """For each row of `drawn`: that the shoe's next cards are these, in one given order."""
    most = int(drawn.sum(axis=1).max())
    ways = _log_falling(shoe, most)[np.arange(10), drawn].sum(axis=1)
    whole = _log_falling(np.array(shoe.sum()), most)[drawn.sum(axis=1)]
    return np.exp(np.where(ways > _IMPOSSIBLE / 2, ways - whole, _IMPOSSIBLE))


@cache
def _dealers_hands(shown: int, hit_soft_17: bool) -> tuple[Floats, Array]:
    """The hands on which the dealer draws, shortest first: the cards drawn so far, and where each
    value leads. That is a place in DEALER_ENDS, or past those a place among these hands."""
    hands: list[Cards] = [(shown,)]
    places: dict[Cards, int] = {}

    def place_of(hand: Cards) -> int:
        total, soft = count(hand)
        if total >= 17 + (soft and hit_soft_17):
            return DEALER_ENDS.index(BLACKJACK if hand == (1, 10) else min(total, BUST))
        if hand not in places:
            places[hand] = _ENDS + len(hands)
            hands.append(hand)
        return places[hand]

    leads = [[place_of(plus(hand, value)) for value in VALUES] for hand in hands]  # hands grows
    return (tallied(hands) - tallied([(shown,)])).astype(float), np.array(leads)


def dealer_chances(shown: int, hit_soft_17: bool, shoes: Array) -> Floats:
    """By shoe and by DEALER_ENDS."""
    groups = -(-len(shoes) // _SHOES_AT_ONCE)
    stock = np.zeros((groups * _SHOES_AT_ONCE, len(VALUES)))
    stock[: len(shoes)] = shoes
    stock = np.ascontiguousarray(stock.reshape(groups, _SHOES_AT_ONCE, -1).transpose(0, 2, 1))
    drawn, leads = _dealers_hands(shown, hit_soft_17)
    ends = np.empty((groups, _ENDS, _SHOES_AT_ONCE))
    chances = np.empty((_ENDS + len(drawn), _SHOES_AT_ONCE))
    _spread(stock, stock.sum(axis=1), drawn, drawn.sum(axis=1), leads, chances, ends)
    return ends.transpose(0, 2, 1).reshape(-1, _ENDS)[: len(shoes)]


@kernel
def _spread(
    stock: Floats,
    sizes: Floats,
    drawn: Floats,
    lengths: Floats,
    leads: Array,
    chances: Floats,
    ends: Floats,
) -> None:
    """Shares out the chance of each dealer's hand among the next cards, by how many of each are
    left. The last axis holds a group of shoes, which the processor takes several at a time."""
    per_card = np.empty(_SHOES_AT_ONCE)
    for group in range(len(stock)):
        for place in range(len(chances)):
            for shoe in range(_SHOES_AT_ONCE):
                chances[place, shoe] = place == _ENDS
        for hand in range(len(drawn)):
            for shoe in range(_SHOES_AT_ONCE):
                left = max(1.0, sizes[group, shoe] - lengths[hand])
                per_card[shoe] = chances[_ENDS + hand, shoe] / left
            for value in range(10):
                gone, to = drawn[hand, value], index(leads[hand, value])
                for shoe in range(_SHOES_AT_ONCE):
                    chances[to, shoe] += per_card[shoe] * (stock[group, value, shoe] - gone)
        for end in range(_ENDS):
            for shoe in range(_SHOES_AT_ONCE):
                ends[group, end, shoe] = chances[end, shoe]

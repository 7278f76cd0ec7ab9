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

Cards = tuple[int, ...]
"""Values from 1 to 10, lowest first."""

VALUES = range(1, 11)
_IMPOSSIBLE = -1e4
_ROWS_AT_ONCE = 512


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
def _dealers_draws(shown: int, hit_soft_17: bool) -> tuple[Array, Floats]:
    def goes_on(hand: Cards) -> bool:
        total, soft = count(hand)
        return total < 17 + (soft and hit_soft_17)

    hands, orders = zip(*drawing((shown,), goes_on), strict=True)
    ends = [BLACKJACK if hand == (1, 10) else min(count(hand)[0], BUST) for hand in hands]
    by_end = np.equal.outer(ends, DEALER_ENDS) * np.array(orders, float)[:, None]
    return tallied(list(hands)) - tallied([(shown,)]), by_end


def dealer_chances(shown: int, hit_soft_17: bool, shoes: Array) -> Floats:
    """By shoe and by DEALER_ENDS."""
    drawn, by_end = _dealers_draws(shown, hit_soft_17)
    sizes = drawn.sum(axis=1)
    most = int(sizes.max())
    # One matrix product picks each value's factors and takes off those of the whole shoe.
    picks = np.eye(most + 1)[np.column_stack([drawn, sizes])]
    picks[:, -1] *= -1
    picks = picks.reshape(len(drawn), -1).T
    chances = np.empty((len(shoes), len(DEALER_ENDS)))
    for start in range(0, len(shoes), _ROWS_AT_ONCE):
        stock = shoes[start : start + _ROWS_AT_ONCE]
        stock = np.column_stack([stock, np.maximum(stock.sum(axis=1), most)])
        logs = _log_falling(stock, most).reshape(len(stock), -1) @ picks
        chances[start : start + _ROWS_AT_ONCE] = np.exp(logs) @ by_end
    return chances

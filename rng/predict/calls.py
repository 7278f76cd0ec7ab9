"""From final outcomes back to the calls that gave them, such as nextInt(37).

A shuffle is undone under each usual form of Fisher and Yates's method. Only the right form, with
the right order of the deck, gives the true calls. The others give values just as random.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rng.arrays import Array
from rng.jit import kernel
from rng.shape import Shape

_DOWN, _UP, _REMOVING, _GROWING = range(4)
_FORMS = {
    _DOWN: "a shuffle from the last place down",
    _UP: "a shuffle from the first place up",
    _REMOVING: "picks that are taken out of a list",
    _GROWING: "a shuffle that grows from the first place",
}
_LARGEST_DECK = 1 << 12


@dataclass(frozen=True, eq=False)
class Calls:
    """Each draw's calls, in the order made. A call gives a value from 0 to under its bound."""

    values: Array
    """By draw and call."""
    bounds: Array
    """By call."""
    form: str = ""
    """How the draws were undone, if they were."""
    steps: tuple[int, ...] = ()
    """If a draw takes calls that are not among these: how many it may take in all."""

    @property
    def flat(self) -> bool:
        return not self.form

    def column(self) -> tuple[Array, int]:
        """The call with the largest bound, in every draw."""
        widest = int(np.argmax(self.bounds))
        return np.ascontiguousarray(self.values[:, widest]), int(self.bounds[widest])

    def series(self) -> Iterator["DrawSeries"]:
        """Those with one bound and even steps between their calls."""
        width = len(self.bounds)
        if self.flat:
            yield DrawSeries(self.values.ravel(), int(self.bounds[0]), (1,), "", width)
        if width > 1 or not self.flat:
            where = f", undone as {self.form}" if self.form else ", in each draw's first value"
            yield DrawSeries(*self.column(), self.steps or (width,), where)


@dataclass(frozen=True, eq=False)
class DrawSeries:
    values: Array
    size: int
    steps: tuple[int, ...]
    """The calls from one value to the next, if the program makes no others."""
    where: str
    """To follow the words "the values"."""
    per_draw: int = 1


def readings_of(
    draws: Array, shape: Shape, orders: Sequence[Sequence[int]] = ()
) -> Iterator[Calls]:
    """`orders` are those in which a fresh deck may lie. By default its values rise."""
    size, width, pool = shape.size, shape.per_draw, shape.pool
    if shape.copies is None or width == 1:
        yield Calls(draws.astype(np.int64), np.full(width, size))
        return
    whole = width == pool
    for order in orders or [range(size)] if size <= _LARGEST_DECK else ():
        places = np.argsort(order).astype(np.int16)[draws]
        if shape.copies == 1:
            yield from _undone(places, size, "")
            continue
        # A card's value shows its place in a shoe only modulo the deck.
        for at, form in ((0, _UP), (-1, _DOWN))[: 1 + whole]:
            yield Calls(places[:, [at]], np.array([size]), _FORMS[form], (pool - 1, width))
    if size > _LARGEST_DECK:
        yield Calls(draws[:, :1].astype(np.int64), np.array([size]), _FORMS[_UP], (width,))
    elif whole and shape.copies == 1 and len(draws) > 1:
        before = np.argsort(draws[:-1], axis=1).astype(np.int16)
        yield from _undone(np.take_along_axis(before, draws[1:], 1), size, ", of the last deck")


def _undone(places: Array, size: int, of: str) -> Iterator[Calls]:
    """`places` are where each value lay in the deck before."""
    width = places.shape[1]
    falling = size - np.arange(count := min(width, size - 1))
    # A part of a deck is dealt as it is picked. A whole one may be written from either end.
    steps = () if width == size else (width, size - 1)
    ways = [(_UP, places), (_REMOVING, places), (_DOWN, places[:, ::-1] if not steps else places)]
    for form, picked in ways:
        calls = _picks(np.ascontiguousarray(picked[:, :count]), size, form)
        yield Calls(calls, falling, _FORMS[form] + of, steps)
    if width == size:
        calls, bounds = _swaps(np.ascontiguousarray(places)), falling[::-1]
        yield Calls(calls, bounds, _FORMS[_GROWING] + of)
        # GNU's std::shuffle takes two swaps from one call. An odd one out comes first.
        odd = count % 2
        pairs = calls[:, odd::2].astype(np.int32) * bounds[odd + 1 :: 2] + calls[:, odd + 1 :: 2]
        yield Calls(
            np.hstack([calls[:, :odd], pairs]),
            np.append(bounds[:odd], bounds[odd::2] * bounds[odd + 1 :: 2]),
            f"GNU's std::shuffle{of}",
        )


def card_orders() -> list[list[int]]:
    """The usual ones, for cards numbered four times the rank from the ace, plus the suit."""
    ranks = [[*range(13)], [*range(1, 13), 0]]
    by_suit = product(([0, 1, 2, 3], [3, 2, 1, 0], [2, 1, 0, 3]), ranks)
    orders = [[4 * rank + suit for suit in suits for rank in own] for suits, own in by_suit]
    return [*([4 * rank + suit for rank in own for suit in range(4)] for own in ranks), *orders]


@kernel
def _picks(picked: Array, size: int, form: int) -> Array:
    """By draw and step: which of the values that were left was picked. The gap is then filled from
    the top of the deck, from its bottom, or by closing up."""
    calls = np.empty(picked.shape, np.int16)
    deck, place = np.empty(size, np.int16), np.empty(size, np.int16)
    for row in range(len(picked)):
        for value in range(size):
            deck[value] = place[value] = value
        for step in range(picked.shape[1]):
            value = picked[row, step]
            at, end = place[value], size - 1 - step if form == _DOWN else step
            calls[row, step] = at - step if form == _UP else at
            if form == _REMOVING:
                for other in range(size):
                    place[other] -= other > value
            else:
                deck[at] = deck[end]
                place[deck[at]] = at
    return calls


@kernel
def _swaps(decks: Array) -> Array:
    """For each place from the second on: the place, at or before it, with which it was swapped.
    The last value moved only once, so the swaps are undone from the last."""
    size = decks.shape[1]
    calls, place = np.empty((len(decks), size - 1), np.int16), np.zeros(size, np.int16)
    for row in range(len(decks)):
        deck = decks[row].copy()
        for at in range(size):
            place[deck[at]] = at
        for last in range(size - 1, 0, -1):
            calls[row, last - 1] = at = place[last]
            deck[at] = deck[last]
            place[deck[at]] = at
    return calls

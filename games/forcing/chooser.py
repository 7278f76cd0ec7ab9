"""Choices for building rounds. They come from our own stream, which never changes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from games.cards import DECK, SUITS
from games.rounds import Draws
from rng.arrays import Array
from rng.shape import Shape

_Thing = TypeVar("_Thing")
_WORD, _AT_ONCE = Shape(1 << 32), 4096


class Chooser:
    """Its choices are only nearly uniform. No statistic is taken from them."""

    def __init__(self, draws: Draws) -> None:
        self.draws = draws.draws
        self._words: list[int] = []

    def below(self, bound: int) -> int:
        if not self._words:
            self._words = self.draws(_WORD, _AT_ONCE).ravel().tolist()
        return self._words.pop() * bound >> 32

    def many(self, bound: Array | int, count: int) -> Array:
        """Each is below its bound."""
        words = self.draws(_WORD, count).ravel() if count else np.zeros(0)
        values: Array = (words * 2.0**-32 * bound).astype(np.int64)
        return values

    def one_of(self, things: Sequence[_Thing]) -> _Thing:
        return things[self.below(len(things))]

    def shuffled(self, things: Iterable[_Thing]) -> list[_Thing]:
        return sorted(things, key=lambda _: self.below(1 << 32))


class StackedShoe:
    """Deals the cards that are asked for, but none more often than the shoe holds it."""

    def __init__(self, chooser: Chooser, decks: int, size: int = DECK) -> None:
        self._chooser, self._decks, self._size = chooser, decks, size
        self._dealt: Counter[int] = Counter()

    def take(self, rank: int | None = None, suit: int | None = None) -> int:
        """If that card is gone, another of its rank, or else any."""
        if rank is not None:
            first = self._chooser.below(len(SUITS)) if suit is None else suit
            for step in range(len(SUITS)):
                if self._has(card := len(SUITS) * rank + (first + step) % len(SUITS)):
                    return card
        while not self._has(card := self._chooser.below(self._size)):
            pass
        return card

    def spare(self, count: int) -> list[int]:
        return [self.take() for _ in range(count)]

    def _has(self, card: int) -> bool:
        """If so, it is taken."""
        if has := card < self._size and self._dealt[card] < self._decks:
            self._dealt[card] += 1
        return has

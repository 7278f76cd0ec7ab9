"""For theory: a pair that is split, and split again as often as the rules allow.

A run of cards has the same chance in any order, and no hand's play depends on another hand's cards.
So we may deal every hand's second card first, which fixes the number of hands. A second card that
could be split again is a *match*. Of the other cards, all that matters to a hand is that they were
no match. By inclusion and exclusion, "no match" is "any card" less "a match", and a hand of any
cards can be left undealt. So one hand's exact chances are a short sum, over shoes that lack 0 to 4
matches.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from games.blackjack.hands import RESULTS, Plays, law_of, played, shoe_without, with_dealer
from games.blackjack.rules import DEALER_ENDS, Blackjack
from rng.arrays import Floats

_PLACES = 32 ** np.arange(10)
_ROUNDING_ERROR = 1e-13
"""What is left of a chance of zero after inclusion and exclusion, as a share of the largest."""


class Course(NamedTuple):
    """One way for the splitting to go."""

    hands: int
    unmatched: int
    """So many hands could have been split again, but drew no match. The others drew their second
    card when the seat already had all the hands that it may."""


@cache
def courses(most: int, hands: int = 2, unmatched: int = 0) -> Counter[Course]:
    """Each with the orders of matches and other cards that lead to it.

    >>> [(*course, orders) for course, orders in sorted(courses(4).items())]
    [(2, 2, 1), (3, 3, 2), (4, 0, 1), (4, 1, 2), (4, 2, 2)]
    """
    if hands in (most, unmatched):
        return Counter([Course(hands, unmatched)])
    return courses(most, hands + 1, unmatched) + courses(most, hands, unmatched + 1)


class SplitPair:
    """`same_rank` says that the dealer shows a ten of the pair's own rank."""

    def __init__(
        self, table: Blackjack, shown: int, value: int, plays: Plays, same_rank: bool = False
    ) -> None:
        self._table, self._shown, self._value = table, shown, value
        self._most = table.most_hands(value)
        self._shoe = shoe_without(table, shown, value, value)
        self._hands = played(table, (value,), plays)
        self._of_value = self._matches = int(self._shoe[value - 1])
        if value == 10 and table.split_by == "rank":
            self._matches = 4 * table.decks - 2 - same_rank

    def mean_hands(self) -> Floats:
        """By result and by the dealer's end: the mean number of hands that end so. It is exact."""
        laws = [
            orders * law
            for course, orders in courses(self._most).items()
            for law in self._laws(course)
        ]
        mean: Floats = np.sum(laws, axis=0)
        return mean

    def resplits(self) -> Iterator[tuple[int, list[Floats]]]:
        """For each course of more than two hands: its orders, and each hand's exact chances."""
        for course, orders in courses(self._most).items():
            if course.hands > 2:
                yield orders, self._laws(course)

    def two_hands(self) -> Floats:
        """By both results and by the dealer's end: the exact chance of that, with no resplit."""
        hands, kinds = self._hands, 2 * len(RESULTS)
        keys, kind = hands.drawn @ _PLACES, hands.paired * len(RESULTS) + hands.results
        # Swapping the hands changes no chance, so each two ways are taken in one order only.
        first, second = np.triu_indices(len(keys))
        orders = hands.orders[first] * hands.orders[second] * np.where(first == second, 0.5, 1)
        # Many pairs of hands take the same cards between them, and leave the dealer the same shoe.
        unions, union_of = np.unique(keys[first] + keys[second], return_inverse=True)
        chances = with_dealer(self._table, self._shown, self._shoe, unions[:, None] // _PLACES % 32)
        both = kind[first] * kinds + kind[second]
        sums = [np.bincount(both, orders * end[union_of], kinds**2) for end in chances.T.copy()]
        half = np.stack(sums, axis=-1).reshape(2, len(RESULTS), 2, len(RESULTS), len(DEALER_ENDS))
        # The chance that none of 0, 1 or 2 second cards of the pair's value is a match.
        others = self._of_value - (self._matches if self._most > 2 else 0)
        none = [math.perm(others, n) / max(1, math.perm(self._of_value, n)) for n in range(3)]
        law: Floats = np.einsum("ac,abcde->bde", [none[:2], none[1:]], half)
        return law + law.transpose(1, 0, 2)

    def _laws(self, course: Course) -> list[Floats]:
        """For each hand, by result and by the dealer's end: the chance of that, and of one order of
        this course."""
        resplits, unmatched = course.hands - 2, course.unmatched

        def beside(others: int, laws: list[Floats]) -> Floats:
            terms = [
                (-1) ** n * math.comb(others, n) * laws[resplits + n] for n in range(others + 1)
            ]
            law = np.sum(terms, axis=0)
            return np.where(law > _ROUNDING_ERROR * np.max(terms), law, 0.0)

        on_any, on_no_match = self._after_matches
        free = [beside(unmatched, on_any) for _ in range(course.hands - unmatched)]
        return [beside(unmatched - 1, on_no_match) for _ in range(unmatched)] + free

    @cached_property
    def _after_matches(self) -> tuple[list[Floats], list[Floats]]:
        """For 0, 1, 2... matches: the chance that they come first, and that a hand then ends in
        each way. Once with any second card, and once with a second card that is no match."""
        on_any, on_no_match, shoe, chance = [], [], self._shoe.copy(), 1.0
        for gone in range(2 * self._most - 3):
            law = np.zeros((2, len(RESULTS), len(DEALER_ENDS)))
            if chance:
                law = chance * law_of(self._table, self._shown, shoe, self._hands)
            matches, of_value = max(0, self._matches - gone), max(1, self._of_value - gone)
            on_any.append(law[0] + law[1])
            on_no_match.append(law[0] + law[1] * (1 - matches / of_value))
            chance *= matches / shoe.sum()
            shoe[self._value - 1] -= 1
        return on_any, on_no_match

"""What the poker games against a dealer have in common: the table, and how a round can end."""

from enum import IntEnum
from typing import ClassVar, NamedTuple

from pydantic import StrictInt, field_validator

from games import cards
from games.table import Seats, Table
from rng.shape import Shape

FIVE_CARD_HANDS = (
    *("high-card", "pair", "two-pair", "three-of-a-kind", "straight", "flush", "full-house"),
    *("four-of-a-kind", "straight-flush", "royal-flush"),
)


class PokerTable(Table):
    HAND: ClassVar[int]

    decks: StrictInt
    seats: Seats

    @field_validator("decks")
    @classmethod
    def _one_deck(cls, decks: int) -> int:
        if decks != 1:
            raise ValueError("must be 1: the ranks of poker hands are defined for one deck")
        return decks

    @property
    def shape(self) -> Shape:
        """A hand to each seat in turn, and then the dealer's."""
        return Shape(cards.DECK, self.HAND * (self.seats + 1), 1)


class End(IntEnum):
    FOLD = 0
    UNQUALIFIED = 1
    WIN = 2
    TIE = 3
    LOSE = 4

    @property
    def words(self) -> str:
        return ("fold", "dealer does not qualify", "win", "tie", "lose")[self]


class Showdown(NamedTuple):
    hand: int
    """The player's, as its place in the game's list of hands, lowest first."""
    end: End
    shared: int = 0
    """Where a bet needs it: the best five of both hands' cards, as a place in FIVE_CARD_HANDS."""


def showdowns(hands: tuple[str, ...], shared: int = 1) -> tuple[Showdown, ...]:
    return tuple(
        Showdown(hand, end, best)
        for best in range(shared)
        for hand in range(len(hands))
        for end in End
    )


def spell(deal: bytes) -> str:
    half = len(deal) // 2
    return f"player {cards.spell(deal[:half])}, dealer {cards.spell(deal[half:])}"

"""Cards as numbers from 0 to 51: four times the rank, plus the suit."""

from collections.abc import Iterable

RANKS = "A23456789TJQK"
SUITS = "cdhs"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
DECK = len(RANKS) * len(SUITS)
CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)

NO_CARD = 255
"""Fills a place in a stored deal that no card took."""


def cards(text: str) -> list[int]:
    """
    >>> cards("Ac 2d Ks")
    [0, 5, 51]
    """
    return [4 * RANKS.index(rank) + SUITS.index(suit) for rank, suit in map(tuple, text.split())]


def spell(hand: Iterable[int]) -> str:
    """
    >>> spell([0, 5, 51])
    'Ac 2d Ks'
    """
    return " ".join(CARD_NAMES[card] for card in hand if card != NO_CARD)

"""Cards as numbers from 0 to 51: four times the rank, plus the suit."""

from collections.abc import Iterable

RANKS = "A23456789TJQK"
SUITS = "cdhs"
DECK = len(RANKS) * len(SUITS)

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
    return " ".join(RANKS[card // 4] + SUITS[card % 4] for card in hand if card != NO_CARD)

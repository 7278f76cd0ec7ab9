"""Cards as vendors spell them."""

import unicodedata

from games.cards import RANKS, SUITS

SUIT_OF = {suit: SUITS.index(suit) for suit in SUITS}
SUIT_OF |= {sign: SUITS.index(suit) for sign, suit in zip("♣♦♥♠♧♢♡♤", "cdhs" * 2, strict=True)}
RANK_OF = {rank.lower(): RANKS.index(rank) for rank in RANKS} | {"10": RANKS.index("T")}

_CARDS = {r + s: 4 * rank + suit for r, rank in RANK_OF.items() for s, suit in SUIT_OF.items()}
# A letter before the rank is more often a column's name, such as d2, than a card.
_CARDS |= {name[-1] + name[:-1]: card for name, card in _CARDS.items() if not name.isascii()}


def card(text: str) -> int | None:
    """
    >>> [card(text) for text in ("AC", "10h", "Td", "K♠", "1s")]
    [0, 38, 37, 51, None]
    """
    if not text.isascii():
        # Phones add a selector that asks for the suit in colour.
        text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "").replace("\ufe0e", "")
    return _CARDS.get(text.strip().lower())

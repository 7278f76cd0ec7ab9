"""Cards as vendors spell them."""

import re
import unicodedata

from games.cards import NO_CARD, RANKS, SUITS

SUIT_OF = {suit: SUITS.index(suit) for suit in SUITS}
SUIT_OF |= {sign: SUITS.index(suit) for sign, suit in zip("♣♦♥♠♧♢♡♤", "cdhs" * 2, strict=True)}
RANK_OF = {rank.lower(): RANKS.index(rank) for rank in RANKS} | {"10": RANKS.index("T")}

_CARDS = {r + s: 4 * rank + suit for r, rank in RANK_OF.items() for s, suit in SUIT_OF.items()}
# A letter before the rank is more often a column's name, such as d2, than a card.
_CARDS |= {name[-1] + name[:-1]: card for name, card in _CARDS.items() if not name.isascii()}
BETWEEN_CARDS = " \t,;-/+[]'\""
_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_WORDS = dict(zip(_RANK_WORDS, "a23456789tjqk", strict=True))
_WORDS |= {suit + s: suit[0] for suit in ("club", "diamond", "heart", "spade") for s in ("s", "")}
_RANK, _SUIT = "(?:10|[2-9tjqka])", f"[{''.join(SUIT_OF)}]"


def card(text: str) -> int | None:
    """
    >>> [card(text) for text in ("AC", "10h", "Td", "K♠", "1s")]
    [0, 38, 37, 51, None]
    """
    if not text.isascii():
        # Phones add a selector that asks for the suit in colour.
        text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "").replace("\ufe0e", "")
    return _CARDS.get(text.strip().lower())


def hand(bar: int, text: str) -> list[int]:
    """The cards of a log's cell. `bar` stands between two hands, unless it is NO_CARD.

    >>> hand(NO_CARD, "Ace of clubs, 10 hearts"), hand(NO_CARD, "CA H10")
    ([0, 38], [0, 38])
    """
    text = unicodedata.normalize("NFKC", text).lower().replace(" of ", "")
    text = re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], text)
    # A dealer's card that stayed face down may be marked as such.
    text = re.sub(rf"[{re.escape(BETWEEN_CARDS)}_\s\ufe0e\ufe0f]", "", text).rstrip("?x*")
    parts = []
    for part in text.split("|"):
        if re.fullmatch(f"(?:{_SUIT}{_RANK})+", part):
            part = re.sub(f"({_SUIT})({_RANK})", r"\2\1", part)
        if not re.fullmatch(f"(?:{_RANK}{_SUIT})*", part):
            raise ValueError("is not a hand of cards. Write each with its suit, as in Ah 10c Td.")
        parts.append([_CARDS[name] for name in re.findall(_RANK + _SUIT, part)])
    # A list in JSON or Parquet comes with a bar between all of its cards.
    gap = [bar] if bar != NO_CARD and max(map(len, parts)) > 1 else []
    return [each for part in parts for each in (*gap, *part)][len(gap) :]

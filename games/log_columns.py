"""The columns that several games' logs share, and how their deals are put in words."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from games import cards
from games.log_spec import CardList, DealColumn, SharedLimit
from games.referee import Side

PLAYER = DealColumn("player", "player", CardList(), cards.CARD_NAMES)
DEALER = DealColumn("dealer", "dealer", CardList(), cards.CARD_NAMES, aliases=("banker",))
USUAL_NAMES = (PLAYER.name, DEALER.name, "result", "actions")
_TOO_LARGE = 200


def pair_limit(*bets: str) -> SharedLimit:
    return SharedLimit(bets, Fraction(1, 10), "Pair bets", "a tenth")


def numbers_in(text: str, example: str) -> list[int]:
    """The numbers of a `result` cell. 00 is numbered 37, as it follows a wheel's 0 to 36.

    >>> numbers_in("[2, 5, 6]", ""), numbers_in("00", "")
    ([2, 5, 6], [37])
    """
    if not re.fullmatch(r"[\[(]?(\d{1,3}([\s,;|+/:-]+\d{1,3})*)?[\])]?", text):
        raise ValueError(f"is not a result. Write one such as {example}.")
    return [37 if n == "00" else min(int(n), _TOO_LARGE) for n in re.findall(r"\d+", text)]


def spell_result(logged: Mapping[Side, bytes], names: Sequence[str] = ()) -> str:
    words = (names[value] if value < len(names) else str(value) for value in logged["player"])
    return f"result {' '.join(words) or 'missing'}"


def spell_hands(player: str, dealer: bytes, dealer_name: str, actions: str = "") -> str:
    words = f"player {player or 'no cards'}, {dealer_name} {cards.spell(dealer) or 'no cards'}"
    return f"{words}, actions {actions}" if actions else words

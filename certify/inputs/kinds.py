"""What a cell holds, judged by its looks."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from certify.inputs.cards import card
from certify.inputs.dates import is_date
from certify.inputs.numerals import is_number

Kind = Literal["empty", "numbers", "cards", "date", "text"]
VALUE_KINDS = ("numbers", "cards")

BLANKS = ' \t\f,;|[](){}"'
"""What may stand between the values of one cell, besides a dash."""

_BETWEEN = re.compile(rf" - |[{re.escape(BLANKS)}]|(?<=[^eE{re.escape(BLANKS)}-])-")


def tokens_in(cell: str) -> list[str]:
    """
    >>> tokens_in("1-2 - 3|-4, 5e-1")
    ['1', '2', '3', '-4', '5e-1']
    """
    return [token for token in _BETWEEN.split(cell) if token]


def kind_of(cell: str) -> Kind:
    if cell.isascii() and cell.isdigit():
        return "numbers"
    return _kind_of(cell[:2000].rpartition(" ")[0] or cell[:2000] if len(cell) > 2000 else cell)


@lru_cache(4096)
def _kind_of(cell: str) -> Kind:
    tokens = tokens_in(cell.strip())
    if not tokens:
        return "empty"
    if is_date(cell.strip("[]()")):
        return "date"
    # One bad value does not make a long draw a piece of text: it is an error with a line.
    needed = len(tokens) - len(tokens) // 5
    if sum(map(is_number, tokens)) >= needed:
        return "numbers"
    return "cards" if sum(card(token) is not None for token in tokens) >= needed else "text"


def usual_kind(cells: Iterable[str]) -> Kind:
    kinds = Counter(map(kind_of, cells))
    del kinds["empty"]
    # In a tie, values win, so that the other cells are reported and not ignored.
    return max(kinds, key=lambda kind: (kinds[kind], kind in VALUE_KINDS), default="empty")

"""The columns that tell a deal, as rows of bytes that NO_CARD fills out."""

import re
import unicodedata
from functools import partial

import numpy as np

from certify.inputs.cards import RANK_OF, SUIT_OF, card
from certify.logs.cells import Cells
from games.cards import NO_CARD
from games.log_spec import CardList, DealColumn
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_GAP, _BAR, _OTHER = 100, 101, 102
_BETWEEN = " ,;-/+[]'\""
_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_WORDS = dict(zip(_RANK_WORDS, "a23456789tjqk", strict=True))
_WORDS |= {
    f"{suit}{s}": suit[0] for suit in ("club", "diamond", "heart", "spade") for s in ("", "s")
}
_RANK, _SUIT = "(?:10|[2-9tjqka])", f"[{''.join(SUIT_OF)}]"


def _by_byte(values: dict[str, int]) -> Bytes:
    table = np.full(256, _OTHER, np.uint8)
    for text, value in values.items():
        if len(text) == 1 and text.isascii():
            table[[ord(text.lower()), ord(text.upper())]] = value
    return table


_RANKS = _by_byte(RANK_OF | dict.fromkeys(_BETWEEN, _GAP) | {"|": _BAR})
_SUITS = _by_byte(SUIT_OF)
_SIGNS = np.array([SUIT_OF[chr(0x2660 + n)] for n in range(8)], np.uint8)


def _filled(values: list[int], width: int) -> list[int]:
    if len(values) >= width:
        raise ValueError(f"is too long: no round has over {width - 1} of these.")
    return values + [NO_CARD] * (width - len(values))


def read_column(cells: Cells, column: DealColumn, width: int) -> Bytes:
    parse = column.parse
    if isinstance(parse, CardList):
        return _hands(cells, width, NO_CARD if parse.bar is None else parse.bar)
    return cells.each(lambda text: _filled(list(parse(text)), width), np.uint8)


def _hands(cells: Cells, width: int, bar: int) -> Bytes:
    """`bar` stands for a bar between two hands. It is NO_CARD where a cell holds one hand."""
    out = np.full((len(cells), width), NO_CARD, np.uint8)
    unread = _plain(cells.text, cells.starts, cells.stops, bar, out)
    if len(rows := np.flatnonzero(unread)):
        out[rows] = cells.only(rows).each(partial(_hand, width, bar), np.uint8)
    return out


def _hand(width: int, bar: int, text: str) -> list[int]:
    """
    >>> _hand(4, NO_CARD, "Ace of clubs, 10 hearts"), _hand(4, NO_CARD, "CA H10")
    ([0, 38, 255, 255], [0, 38, 255, 255])
    """
    text = unicodedata.normalize("NFKC", text).lower().replace(" of ", "")
    text = re.sub(r"[a-z]+", _abbreviated, text)
    # A dealer's card that stayed face down may be marked as such.
    text = re.sub(rf"[{re.escape(_BETWEEN)}_\s\ufe0e\ufe0f]", "", text).rstrip("?x*")
    parts = []
    for part in text.split("|"):
        if re.fullmatch(f"(?:{_SUIT}{_RANK})+", part):
            part = re.sub(f"({_SUIT})({_RANK})", r"\2\1", part)
        if not re.fullmatch(f"(?:{_RANK}{_SUIT})*", part):
            raise ValueError("is not a hand of cards. Write each with its suit, as in Ah 10c Td.")
        parts.append([card(name) or 0 for name in re.findall(_RANK + _SUIT, part)])
    # A list in JSON or Parquet comes with a bar between all of its cards.
    gap = [bar] if bar != NO_CARD and max(map(len, parts)) > 1 else []
    return _filled([each for part in parts for each in (*gap, *part)][len(gap) :], width)


def _abbreviated(word: re.Match[str]) -> str:
    return re.sub("|".join(sorted(_WORDS, key=len, reverse=True)), lambda m: _WORDS[m[0]], word[0])


@kernel
def _plain(text: Bytes, starts: Array, stops: Array, bar: int, out: Bytes) -> Array:
    """Reads cards written rank first, and marks the cells that hold anything else."""
    unread = np.zeros(len(starts), np.bool_)
    for row in range(len(starts)):
        at, stop, size = int(starts[row]), stops[row], 0
        while at < stop:
            rank = _RANKS[text[index(at)]]
            at += 1
            if rank == _GAP:
                continue
            if text[index(at - 1)] == 49 and at < stop and text[index(at)] == 48:  # 10
                rank, at = 9, at + 1
            value = NO_CARD
            if rank == _BAR and size > 1:
                value = bar
            elif rank < _GAP and at < stop and _SUITS[text[index(at)]] < _GAP:
                value, at = 4 * rank + _SUITS[text[index(at)]], at + 1
            elif rank < _GAP and at + 2 < stop and text[at] == 0xE2 and text[at + 1] == 0x99:
                sign = text[at + 2] - 0xA0  # the suits' own signs, in UTF-8
                value, at = 4 * rank + _SIGNS[sign] if 0 <= sign < 8 else NO_CARD, at + 3
            if value == NO_CARD or size == out.shape[1] - 1:
                unread[row] = True
                break
            out[index(row), index(size)] = value
            size += 1
    return unread

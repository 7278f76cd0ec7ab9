"""Cards, dice, pockets and actions, as rows of bytes that NO_CARD fills out."""

import re
import unicodedata
from functools import partial

import numpy as np

from certify.inputs.cards import RANK_OF, SUIT_OF, card
from certify.logs.cells import Cells
from games.blackjack.rules import NEXT_HAND
from games.cards import NO_CARD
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
_MOVES = {"hit": "H", "stand": "S", "double": "D", "split": "P"}
_CHOICES = dict.fromkeys(("play", "raise", "call", "p", "r"), b"P") | {"fold": b"F", "f": b"F"}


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


def hands(cells: Cells, width: int, splits: bool) -> Bytes:
    out = np.full((len(cells), width), NO_CARD, np.uint8)
    unread = _plain(cells.text, cells.starts, cells.stops, splits, out)
    if len(rows := np.flatnonzero(unread)):
        out[rows] = cells.only(rows).each(partial(_hand, width, splits), np.uint8)
    return out


def _hand(width: int, splits: bool, text: str) -> list[int]:
    """
    >>> _hand(4, False, "Ace of clubs, 10 hearts"), _hand(4, False, "CA H10")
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
    bar = [NEXT_HAND] if splits and max(map(len, parts)) > 1 else []
    return _filled([each for part in parts for each in (*bar, *part)][len(bar) :], width)


def _abbreviated(word: re.Match[str]) -> str:
    return re.sub("|".join(sorted(_WORDS, key=len, reverse=True)), lambda m: _WORDS[m[0]], word[0])


def results(cells: Cells, width: int, values: int) -> Bytes:
    def parse(text: str) -> list[int]:
        if values > 1 and re.fullmatch(rf"\d{{{values}}}", text):
            text = " ".join(text)
        if values == 1:
            text = re.sub(r"(?i)[.,]0+$|\s*\b(red|black|green)\b\s*", "", text)
        if not re.fullmatch(r"[\[(]?(\d{1,3}([\s,;|+/:-]+\d{1,3})*)?[\])]?", text):
            example = "17" if values == 1 else "2 5 6"
            raise ValueError(f"is not a result. Write one such as {example}.")
        # The double zero of an American wheel is not this wheel's zero.
        numbers = [37 if n == "00" else min(int(n), 200) for n in re.findall(r"\d+", text)]
        return _filled(numbers, width)

    return cells.each(parse, np.uint8)


def actions(cells: Cells, width: int, letters: bool) -> Bytes:
    def parse(text: str) -> list[int]:
        if not letters:
            if text and text.lower() not in _CHOICES:
                raise ValueError("is neither play nor fold.")
            return _filled(list(_CHOICES.get(text.lower(), b"")), width)
        moves = re.sub("|".join(_MOVES), lambda word: _MOVES[word[0]], text.lower())
        moves = re.sub(r"[\s,;|/>\[\]'\"-]", "", moves).upper()
        if not set(moves) <= set("HSDP"):
            raise ValueError("is not a list of the letters H, S, D and P.")
        return _filled(list(moves.encode()), width)

    return cells.each(parse, np.uint8)


@kernel
def _plain(text: Bytes, starts: Array, stops: Array, splits: bool, out: Bytes) -> Array:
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
            if rank == _BAR and splits and size > 1:
                value = NEXT_HAND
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

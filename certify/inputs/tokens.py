"""From cells to the values in them.

Numbers that have a type are taken as they are. In text, a kernel finds the values and reads the
common spellings. It hands any other token back, for the exact rules in `numerals` and `cards`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from certify.inputs.arrow import Arrow, pa, pc
from certify.inputs.cards import RANK_OF, SUIT_OF, card
from certify.inputs.cells import Cells, buffers, is_list, is_numeric, strings, text_array
from certify.inputs.faults import listed, quoted
from certify.inputs.kinds import BLANKS
from certify.inputs.notation import DOUBLE_ZERO, Notation
from certify.inputs.numerals import fraction, hex_number, whole_number
from games.cards import NO_CARD
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load

_WORD, _DASH, _BLANK, _SEPARATOR = range(4)
_POINT_ZERO, _EXPONENT_SIGN = (int.from_bytes(each, "little") for each in (b".0", b"e-"))
_NUMBERS, _CARDS, _OTHER = range(3)


def _by_last_byte(table: dict[str, int]) -> Array:
    codes = np.full(256, NO_CARD, np.uint8)
    for name, code in table.items():
        codes[[name.encode()[-1], name.upper().encode()[-1]]] = code
    return codes


_RANKS, _SUITS = _by_last_byte(RANK_OF), _by_last_byte(SUIT_OF)


@dataclass(frozen=True)
class Tokens:
    values: Array
    counts: Array
    """For each row."""
    faults: Array | None = None
    """For each value: why it could not be read, or None. It matters only if the value is used."""


def tokens_in_cells(cells: Cells, notation: Notation, separator: str) -> Tokens:
    """An empty cell has no values. Two separators together have a missing value between them."""
    if typed := _typed(cells.array, notation):
        return typed
    classes = np.full(256, _WORD, np.uint8)
    classes[list(f"{BLANKS}\n\r".encode())] = _BLANK
    classes[ord("-")] = _WORD if notation.names else _DASH
    classes[ord(separator)] = _SEPARATOR
    classes[ord(" ")] = _WORD if any(" " in name for name in notation.names) else _BLANK
    classes[ord(",")] = _WORD if notation.decimal_comma else classes[ord(",")]
    mode = {"numbers": _NUMBERS, "cards": _CARDS}.get(notation.values, _OTHER)
    mode = _OTHER if notation.hexadecimal or notation.names else mode
    text, bounds = buffers(cells.text)
    plain = mode == _NUMBERS and not notation.double_zero
    if plain and len(values := _short_numbers(text, bounds)) == len(cells):
        return Tokens(values, np.ones(len(values), np.int32))
    values, negative, odd, counts = _scan(
        text, bounds, classes, mode, DOUBLE_ZERO * notation.double_zero
    )
    if not len(odd) and not negative.any():
        return Tokens(values, counts)
    written = text_array(text, np.append(odd[:, 1:], bounds[-1])).take(
        np.arange(0, 2 * len(odd), 2)
    )
    written = pc.replace_substring(written, ",", ".") if notation.decimal_comma else written
    if notation.values == "floats":
        with suppress(pa.ArrowInvalid, UnicodeError):
            if typed := _typed(written.cast(pa.float64()), notation):
                return Tokens(typed.values, counts)
    coded = written.dictionary_encode()
    read = [_tried(_reader(notation), each) for each in strings(coded.dictionary)]
    others, codes = [value for value, _ in read], coded.indices.to_numpy()
    values[odd[:, 0]] = 0
    fits = max([int(values.max()), *map(abs, others)]) < 2**63
    values = values.astype(float if notation.values == "floats" else np.int64 if fits else object)
    values[negative] *= -1
    values[odd[:, 0]] = np.array(others, values.dtype)[codes]
    if not any(fault for _, fault in read):
        return Tokens(values, counts)
    faults = np.full(len(values), None)
    faults[odd[:, 0]] = np.array([fault for _, fault in read], object)[codes]
    return Tokens(values, counts, faults)


def _typed(array: Arrow, notation: Notation) -> Tokens | None:
    """None where anything is amiss. Spelt out, the values then show what."""
    counts = np.ones(len(array), np.int32)
    if is_list(array) and not array.null_count:
        counts, array = array.value_lengths().to_numpy().astype(np.int32), array.flatten()
    if not is_numeric(array) or array.null_count or notation.hexadecimal or notation.names:
        return None
    values = array.to_numpy()
    if notation.values == "floats":
        sound, values = (values >= 0) & (values <= 1), values.astype(float)
        return Tokens(values, counts) if sound.all() else None
    if values.dtype.kind == "f":
        exact = 2.0 ** (np.finfo(values.dtype).nmant + 1)
        whole = (np.abs(values) <= exact) & (np.rint(values) == values)
        values = values.astype(np.int64) if whole.all() else None
    return Tokens(values, counts) if values is not None and notation.values == "numbers" else None


def _reader(notation: Notation) -> Callable[[str], Any]:
    if notation.names:
        numbers = {name.casefold(): at for at, name in enumerate(notation.names)}
        return partial(_outcome, notation.names, numbers)
    by_values: dict[str, Callable[[str], Any]] = {"cards": _card, "floats": fraction}
    return hex_number if notation.hexadecimal else by_values.get(notation.values, whole_number)


def _tried(read: Callable[[str], Any], text: str) -> tuple[Any, str | None]:
    if not text:
        return 0, "a value is missing. Fill the cell or remove it."
    try:
        return read(text), None
    except ValueError as error:
        return 0, str(error)


def _card(text: str) -> int:
    if (number := card(text)) is None:
        raise ValueError(f"{quoted(text)} is not a card. Write its rank and suit, as in AS or 10h.")
    return number


def _outcome(names: Sequence[str], numbers: dict[str, int], text: str) -> int:
    if (number := numbers.get(text.casefold())) is None:
        raise ValueError(
            f"{quoted(text)} is not among --values {listed(names)}. Add it or correct it."
        )
    return number


@inline
def card_in(word: int, room: int) -> tuple[int, int]:
    """The card that the first bytes of a word name, rank first, and how many bytes that takes. If
    they name none within `room` bytes, it is NO_CARD."""
    ten = word & 0xFFFF == 0x3031
    word >>= 8 * ten
    sign = word >> 8 & 0xFFFF == 0x99E2  # how the suits' signs start in UTF-8
    last, size = word >> 8 + 16 * sign, 2 + ten + 2 * sign
    rank, suit = _RANKS[word & 255], _SUITS[last & 255]
    sound = (ten == (word & 255 == 48)) & (sign == (last & 255 > 127)) & (size <= room)
    sound &= (max(rank, suit) != NO_CARD) & ((size == room) | (last >> 8 & 255 < 128))
    return 4 * rank + suit if sound else NO_CARD, size


@inline
def digits_in(word: int, count: int) -> int:
    """The number that the first 1 to 7 bytes of a word spell, or -1 if they are not all digits.
    Neighbouring digits are joined into pairs, then fours and then one number, with no branch."""
    word = (word ^ 0x3030303030303030) << 64 - 8 * count
    stray = (word | word + 0x0606060606060606) & -0x0F0F0F0F0F0F0F10
    word = word * 10 + (word >> 8) & 0x00FF00FF00FF00FF
    word = word * 100 + (word >> 16) & 0x0000FFFF0000FFFF
    return -1 if stray else word * 10_000 + (word >> 32) & 0xFFFFFFFF


@kernel
def _short_numbers(text: Bytes, bounds: Array) -> Array:
    """The rows' values, for as long as each row is 1 to 7 digits and nothing else."""
    values = np.empty(len(bounds) - 1, np.uint32)
    for row in range(len(values)):
        at, stop = bounds[row], bounds[row + 1]
        at += text[index(at)] == 10
        whole = digits_in(load(text, at, np.int64), stop - at) if 0 < stop - at < 8 else -1
        if whole < 0:
            return values[:row]
        values[row] = whole
    return values


@kernel
def _scan(text: Bytes, bounds: Array, classes: Bytes, mode: int, zeros: int) -> tuple[Array, ...]:
    """Gives the values, which of them are negative, the odd tokens (each as its place among the
    values, its start and its end) and each row's count. `zeros` is what 00 stands for."""
    values, negative = np.empty(len(text), np.uint64), np.zeros(len(text), np.bool_)
    odd, counts = np.empty((len(text), 3), np.int32), np.ones(len(bounds) - 1, np.int32)
    count = odds = 0
    for row in range(len(counts)):
        at, stop, first = bounds[row], bounds[row + 1], count
        at += (text[index(at)] == 10) & (at < stop)
        if mode == _NUMBERS and 0 < stop - at < 8 and not zeros:  # most rows are one short number
            whole = digits_in(load(text, at, np.int64), stop - at)
            if whole >= 0:
                values[index(count)], count = whole, count + 1
                continue
        in_cell, missing = False, 0
        while at < stop:
            start, kind = at, classes[text[index(at)]]
            if kind == _DASH and in_cell:  # it joins two values, or else it is a sign
                joins = classes[text[index(at - 1)]] == _WORD or text[index(at + 1)] == 32
                kind = _BLANK if joins else kind
            if kind >= _BLANK or text[index(at)] == 32:
                if kind == _SEPARATOR:
                    missing, in_cell = missing + (not in_cell), False
                at += 1
                continue
            while missing:
                odd[odds, 0], odd[odds, 1], odd[odds, 2] = count, at, at
                count, odds, missing = count + 1, odds + 1, missing - 1
            value, plain = np.uint64(0), False
            if mode == _CARDS:
                found, size = card_in(load(text, at, np.int64), stop - at)
                value, plain = np.uint64(found), found != NO_CARD
                at += size * plain
            elif mode == _NUMBERS:
                at += kind
                while at < stop and 48 <= text[index(at)] <= 57:
                    value, at = value * np.uint64(10) + np.uint64(text[index(at)] - 48), at + 1
                digits = at - start - kind
                plain = 0 < digits < 20
                if digits == 20:  # an overflow from below 2e19 wraps to below 1e19
                    plain = text[index(at - 20)] == 49 and bool(value >= np.uint64(10**19))
                if digits == 2 and value == 0:
                    value = np.uint64(zeros)
                if load(text, at, np.uint16) == _POINT_ZERO and at + 1 < stop and digits < 16:
                    at += 2
                plain = plain and (at == stop or classes[text[index(at)]] != _WORD)
            if not plain:
                at = max(at, start + 1)
                while at < stop and (
                    classes[text[index(at)]] == _WORD
                    or load(text, at - 1, np.uint16) | 32 == _EXPONENT_SIGN
                ):
                    at += 1
                odd[odds, 0], odd[odds, 1], odd[odds, 2], odds = count, start, at, odds + 1
            elif kind == _DASH:
                negative[index(count)] = True
            values[index(count)], count, in_cell = value, count + 1, True
        counts[row] = count - first
    return values[:count], negative[:count], odd[:odds], counts

"""Turn text that holds only values into arrays.

A kernel finds the values and the rows, and reads the common spellings. It hands any other token
back, to be read or refused by the exact rules in `numerals` and `cards`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from certify.inputs.cards import RANK_OF, SUIT_OF, card
from certify.inputs.data import Array
from certify.inputs.faults import Fault, quoted
from certify.inputs.kinds import BLANKS
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.notation import DOUBLE_ZERO, Notation
from certify.inputs.numerals import fraction, hex_number, whole_number
from certify.inputs.streams import CHUNK
from certify.inputs.text import ROW_END
from rng.jit import index, inline, kernel

WORD, DASH, BLANK, SEPARATOR, END = range(5)
_NUMBERS, _CARDS, _FLOATS, _HEX = range(4)
_MODES = {"numbers": _NUMBERS, "cards": _CARDS, "floats": _FLOATS}
_NONE = 255


def _by_last_byte(table: dict[str, int]) -> Array:
    codes = np.full(256, _NONE, np.uint8)
    for name, code in table.items():
        if len(name) == 1:
            codes[[name.encode()[-1], name.upper().encode()[-1]]] = code
    return codes


_RANKS, _SUITS, _TEN = _by_last_byte(RANK_OF), _by_last_byte(SUIT_OF), RANK_OF["10"]


@dataclass(frozen=True)
class TokenBatch:
    values: Array
    runs: Array
    """Stretches of like rows: first line, lines per row, values per row, rows."""
    unfinished: bool = False
    """Whether this is a piece of one long line, which goes on in the next batch."""


def byte_classes(separator: str, notation: Notation) -> Array:
    classes = np.full(256, WORD, np.uint8)
    classes[list(BLANKS.encode())] = BLANK
    classes[ord("-")] = DASH
    if separator != " ":
        classes[ord(separator)] = SEPARATOR
    if notation.decimal_comma:
        classes[ord(",")] = WORD
    classes[list(b"\n" + ROW_END)] = END
    return classes


def batches(
    chunks: Iterable[bytes], line: int, separator: str, notation: Notation, whole_rows: bool
) -> Iterator[TokenBatch]:
    classes = byte_classes(separator, notation)
    held, continued = b"", False
    for chunk in chunks:
        held += chunk
        cut = max(held.rfind(b"\n"), held.rfind(ROW_END)) + 1
        unfinished = not cut and not whole_rows and len(held) >= CHUNK
        if unfinished:
            cut = _end_of_a_token(held, classes)
        if cut:
            piece = held[:cut] + ROW_END * unfinished
            values, runs, line = _read(piece, line, continued, classes, notation)
            yield TokenBatch(values, runs, unfinished)
            held, continued = held[cut:], unfinished
        elif len(held) > MAX_LINE_BYTES:
            raise too_long(line)
    values, runs, _ = _read(held + b"\n", line, continued, classes, notation)
    yield TokenBatch(values, runs)


def too_long(line: int) -> Fault:
    return Fault(
        f"a row or value runs on for over {MAX_LINE_BYTES >> 20} MiB. "
        "Check the file's separators, line ends and quotation marks.",
        line,
    )


def _end_of_a_token(text: bytes, classes: Array) -> int:
    tail = np.frombuffer(text[-4096:], np.uint8)
    kinds = classes[tail]
    ends = np.flatnonzero((kinds[:-1] == WORD) & (kinds[1:] != WORD) & (tail[:-1] | 32 != ord("e")))
    return len(text) - len(tail) + int(ends[-1]) + 1 if len(ends) else 0


def _read(
    piece: bytes, line: int, continued: bool, classes: Array, notation: Notation
) -> tuple[Array, Array, int]:
    if notation.decimal_comma:
        piece = piece.replace(b",", b".")
    text, room = np.frombuffer(piece, np.uint8), len(piece) // 2 + 1
    values, negative = np.empty(room, np.uint64), np.zeros(room, np.bool_)
    odd, runs = np.empty((room, 3), np.int32), np.empty((room, 4), np.int64)
    mode = _HEX if notation.hexadecimal else _MODES[notation.values]
    double_zero = DOUBLE_ZERO * notation.double_zero
    count, odd_count, run_count, last_line, gap = _scan(
        text, classes, mode, double_zero, line, continued, values, negative, odd, runs
    )
    values, negative, odd = values[:count], negative[:count], odd[:odd_count]
    if mode == _FLOATS:
        values = _floats(piece, line, odd)
    elif odd_count or negative.any():
        values = _completed(values, negative, odd[:, 0], _slowly(piece, line, odd, mode))
    if gap:
        raise Fault("a value is missing before a separator. Fill the cell or remove it.", last_line)
    return values, runs[:run_count], last_line


def _slowly(piece: bytes, line: int, odd: Array, mode: int) -> list[int | float]:
    read = (whole_number, _card, fraction, hex_number)[mode]
    values: list[int | float] = []
    for _, start, end in odd.tolist():
        try:
            values.append(read(piece[start:end].decode(errors="replace")))
        except ValueError as error:
            raise Fault(str(error), line + piece.count(b"\n", 0, start)) from None
    return values


def _card(text: str) -> int:
    if (number := card(text)) is None:
        raise ValueError(f"{quoted(text)} is not a card. Write its rank and suit, as in AS or 10h.")
    return number


def _completed(values: Array, negative: Array, places: Array, others: list[int | float]) -> Array:
    values[places] = 0
    fits = max(int(values.max()), *map(abs, others), 0) < 2**63
    signed = values.astype(np.int64 if fits else object)
    signed[negative] *= -1
    signed[places] = others
    return signed


def _floats(piece: bytes, line: int, odd: Array) -> Array:
    import pyarrow as pa

    packed, offsets = np.empty(len(piece), np.uint8), np.empty(len(odd) + 1, np.int32)
    _pack(np.frombuffer(piece, np.uint8), odd, packed, offsets)
    strings = pa.StringArray.from_buffers(len(odd), pa.py_buffer(offsets), pa.py_buffer(packed))
    try:
        values: Array = strings.cast(pa.float64()).to_numpy()
        if ((values >= 0) & (values <= 1)).all():
            return values
    except (pa.ArrowInvalid, UnicodeError):
        pass
    return np.array(_slowly(piece, line, odd, _FLOATS), np.float64)


@kernel
def _pack(text: Array, spans: Array, packed: Array, offsets: Array) -> None:
    """Lays the tokens' text end to end, as an Arrow array holds it."""
    offsets[0] = to = 0
    for token in range(len(spans)):
        start, length = spans[token, 1], spans[token, 2] - spans[token, 1]
        for at in range(length):
            packed[index(to + at)] = text[index(start + at)]
        to += length
        offsets[token + 1] = to


@inline
def _card_at(text: Array, start: int, end: int) -> int:
    """The number of the card that a token names, rank first. _NONE for any other token."""
    rank, suit, after = _RANKS[text[index(start)]], _SUITS[text[index(end - 1)]], start + 1
    if text[index(start)] == 49 and text[index(after)] == 48:
        rank, after = _TEN, after + 1
    if text[index(end - 1)] < 128:
        sound = end - after == 1
    else:  # The suits' signs share their first two bytes.
        sound = end - after == 3 and text[index(after)] == 0xE2 and text[index(after + 1)] == 0x99
    return 4 * int(rank) + int(suit) if sound and max(rank, suit) != _NONE else _NONE


@kernel
def _scan(
    text: Array,
    classes: Array,
    mode: int,
    double_zero: int,
    line: int,
    in_cell: bool,
    values: Array,
    negative: Array,
    odd: Array,
    runs: Array,
) -> tuple[int, int, int, int, bool]:
    """`text` ends with the end of a row, which stops every inner loop."""
    at = count = odd_count = run_count = row_start = 0
    rows = length = step = last_line = 0
    gap = False
    while at < len(text):
        byte = text[index(at)]
        kind = classes[byte]
        if kind == DASH and in_cell:
            joins = at == 0 or classes[text[index(at - 1)]] == WORD
            if joins or text[index(at + 1)] == 32:
                kind = BLANK
        if kind <= DASH:
            if gap:
                return count, odd_count, run_count, line, True
            start = at
            at += kind
            value = np.uint64(0)
            while 48 <= text[index(at)] <= 57:
                value = value * np.uint64(10) + np.uint64(text[index(at)] - 48)
                at += 1
            digits = at - start - kind
            plain = mode == _NUMBERS and 0 < digits < 20
            if digits == 20 and mode == _NUMBERS:
                # An overflow from below 2e19 wraps to below 1e19.
                plain = text[index(at - 20)] == 49 and value >= np.uint64(10**19)
            if classes[text[index(at)]] == WORD:
                point = at
                while classes[text[index(at)]] == WORD or (
                    text[index(at)] == 45 and text[index(at - 1)] | 32 == 101
                ):
                    at += 1
                whole = at - point == 2 and text[index(point)] == 46 and text[index(at - 1)] == 48
                plain = plain and whole and digits < 16
            if mode == _CARDS:
                value = np.uint64(_card_at(text, start, at))
                plain = value != _NONE
            if double_zero and digits == 2 and value == 0:
                value = np.uint64(double_zero)
            values[index(count)] = value
            if not plain:
                odd[odd_count, 0], odd[odd_count, 1], odd[odd_count, 2] = count, start, at
                odd_count += 1
            elif kind == DASH:
                negative[count] = True
            count += 1
            in_cell = True
            byte = text[index(at)]
            kind = BLANK if classes[byte] == DASH else classes[byte]
        at += 1
        if kind == SEPARATOR:
            gap |= not in_cell
            in_cell = False
        elif kind == END:
            if count > row_start:
                if count - row_start == length and (rows == 1 or line - last_line == step):
                    rows, step = rows + 1, line - last_line
                else:
                    rows, step, length = 1, 0, count - row_start
                    runs[run_count, 0], runs[run_count, 2] = line, length
                    run_count += 1
                runs[index(run_count - 1), 1], runs[index(run_count - 1), 3] = step, rows
                row_start, last_line = count, line
            line += byte == 10
            gap = in_cell = False
    return count, odd_count, run_count, line, False

"""The ids of rounds and shoes, as numbers to sort by."""

import numpy as np

from certify.inputs.cells import Cells, buffers
from certify.inputs.tokens import digits_in
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load

_LONGEST = 200
_DIGIT_STEP = 1 << 50
_ZERO, _POINT, _COMMA, _SPACE, _PLUS, _E = b"0., +e"
_NONE, _NULL = np.uint64(0), int.from_bytes(b"null", "little")
_NO_BREAK = (0xC2, 0xA0, 0xE2, 0x80, 0xAF)


def keys_of(cells: Cells, by_width: bool = False) -> tuple[Array, Array]:
    """A key that puts T7-9 before T7-10, and a tag that tells apart ids with one key, such as 7 and
    007. An empty id has key 0. With `by_width` the keys alone tell those apart: ids with fewer
    digits come first.

    >>> from certify.inputs.arrow import pa
    >>> keys, tags = keys_of(Cells("round", pa.array(["7", " 007", "T7"]), np.arange(3)))
    >>> keys[:2].tolist(), tags[:2].tolist(), bool(keys[2] > 10**15)
    ([8, 8], [0, 2], True)
    """
    text, bounds = buffers(cells.text)
    if (long := np.diff(bounds) > _LONGEST).any():
        raise cells.fault(int(long.argmax()), f"is over {_LONGEST} bytes. Check the column.")
    keys, tags = _keys(text, bounds, _DIGIT_STEP if by_width else 0)
    if (keys < 0).any():
        complaint = "has lost digits in a spreadsheet. Export the column as text."
        raise cells.fault(int(keys.argmin()), complaint)
    return keys, tags


@inline
def _as_whole_number(text: Bytes, start: int, stop: int, digits: Bytes) -> int:
    """Copies the digits of 1,001 or 1001.0, and gives their count. For other text it gives 0."""
    size, run, marks = 0, 0, 0
    for at in range(start, stop):
        byte = text[at]
        if _ZERO <= byte <= _ZERO + 9:
            digits[size] = byte
            size, run = size + 1, run + 1
        elif byte in (_POINT, _COMMA, _SPACE) or byte in _NO_BREAK:
            zeros = 1 <= stop - at - 1 <= 2 and text[at + 1] == text[stop - 1] == _ZERO
            if zeros and byte in (_POINT, _COMMA) and (run == 3 or not marks):
                return size
            if run > 3 or (marks and 0 < run < 3) or not size:
                return 0
            run, marks = 0, marks + 1
        else:
            return 0
    return size if run == 3 else 0


@kernel
def _keys(cells: Bytes, bounds: Array, digit_step: int) -> tuple[Array, Array]:
    """A number such as 1.23457E+17 has the key -1."""
    keys, tags = np.zeros(len(bounds) - 1, np.int64), np.zeros(len(bounds) - 1, np.uint64)
    text, last = np.empty(_LONGEST, np.uint8), _NONE
    for row in range(len(keys)):
        start, stop = int(bounds[row]), int(bounds[row + 1])
        if 0 < stop - start < 8 and cells[index(start)] != _ZERO:  # most are one short number
            number = digits_in(load(cells, start, np.int64), stop - start)
            if number >= 0:
                keys[row], last = number + (stop - start) * digit_step + 1, _NONE
                continue
        while start < stop and cells[index(start)] <= _SPACE:
            start += 1
        while start < stop and cells[index(stop - 1)] <= _SPACE:
            stop -= 1
        if stop - start == 4 and load(cells, start, np.uint32) | 0x20202020 == _NULL:
            stop = start
        size, marked = stop - start, False
        # The rows of a round or a shoe mostly stand together, and most ids fit one word.
        fits = 0 < size < 8 and start + 8 <= len(cells)
        word = (
            np.uint64(load(cells, start, np.uint64)) << np.uint64(64 - 8 * size) if fits else _NONE
        )
        before, last = last, word | np.uint64(size)
        if fits and last == before:
            keys[index(row)], tags[index(row)] = keys[index(row - 1)], tags[index(row - 1)]
            continue
        for at in range(size):
            text[index(at)] = cells[index(start + at)]
            marked |= not _ZERO <= text[index(at)] <= _ZERO + 9
        if marked and _ZERO <= text[0] <= _ZERO + 9:
            if size > 5 and text[1] in (_POINT, _COMMA) and text[size - 4] | 32 == _E:
                keys[row] = -1 if text[size - 3] == _PLUS else 0
            size = _as_whole_number(cells, start, stop, text) or size
            for at in range(size if size == stop - start else 0):
                text[at] = cells[start + at]
        digits = size
        while digits > max(0, size - 18) and _ZERO <= text[index(digits - 1)] <= _ZERO + 9:
            digits -= 1
        tag, number = _NONE, 0
        for at in range(digits):
            tag = (tag ^ np.uint64(text[index(at)])) * np.uint64(0x9E3779B97F4A7C15)
            tag ^= tag >> np.uint64(32)
        prefix = int(np.int64(tag >> np.uint64(2)))
        for at in range(digits, size):
            number = 10 * number + (text[index(at)] - _ZERO)
            tag += np.uint64(number == 0)
        number += (size - digits) * digit_step
        keys[row], tags[row] = keys[row] or prefix + number + (size > 0), tag
    return keys, tags

"""Splits text at its line ends and separators, as `bytes.split` would."""

from collections.abc import Sequence

import numpy as np

from certify.inputs.arrow import Arrow
from certify.inputs.cells import text_array
from rng.arrays import Array, Bytes
from rng.jit import index, kernel, lowest_bit
from rng.unaligned import load, store

NEWLINE = ord("\n")
_STEP, _WORD = 64, 8


def line_bounds(text: bytes) -> Array:
    """0, and where each line ends, even an unfinished one."""
    cuts = cuts_in(np.frombuffer(text, np.uint8), NEWLINE)[0]
    return cuts if text.endswith(b"\n") else np.append(cuts, len(text))


def split(text: bytes, sign: str, width: int, places: Sequence[int]) -> list[Arrow] | None:
    """Some columns of whole lines. None unless each line has `width` cells."""
    cuts, lines = cuts_in(raw := np.frombuffer(text, np.uint8), ord(sign))
    if len(cuts) != 1 + lines * width or (raw[cuts[width::width]] != NEWLINE).any():
        return None
    cuts[0] = -1  # as if a line had ended there
    return [text_array(*_column(raw, cuts[place:], width, lines)) for place in places]


@kernel
def cuts_in(text: Bytes, sign: int) -> tuple[Array, int]:
    """0, and then the place of each line end and each `sign`; and how many are line ends.

    Vector instructions first mark 64 bytes in one word, so that no branch hangs on a byte."""
    cuts, count, lines = np.empty(len(text) + 1, np.int32), 1, 0
    cuts[0], whole = 0, len(text) - len(text) % _STEP
    for first in range(0, whole, _STEP):
        marked = np.uint64(0)
        for bit in range(_STEP):
            byte = text[index(first + bit)]
            marked |= np.uint64((byte == NEWLINE) | (byte == np.uint8(sign))) << np.uint64(bit)
            lines += byte == NEWLINE
        while marked:
            cuts[index(count)], count = first + lowest_bit(marked), count + 1
            marked &= marked - np.uint64(1)
    for at in range(whole, len(text)):
        if text[at] in (NEWLINE, sign):
            cuts[count], count, lines = at, count + 1, lines + (text[at] == NEWLINE)
    return cuts[:count], lines


@kernel
def _column(text: Bytes, cuts: Array, width: int, rows: int) -> tuple[Bytes, Array]:
    """The bytes between the first two of every `width` cuts, end to end, and where each cell starts.
    A cell is copied in whole words, and the next one covers what was too much."""
    bounds, size = np.zeros(rows + 1, np.int32), 0
    for row in range(rows):
        size += cuts[index(row * width + 1)] - cuts[index(row * width)] - 1
        bounds[row + 1] = size
    cells = np.empty(size + _WORD, np.uint8)
    for row in range(rows):
        start, to, size = cuts[index(row * width)] + 1, bounds[row], bounds[row + 1] - bounds[row]
        if start + size + _WORD > len(text):
            for at in range(size):
                cells[to + at] = text[start + at]
            continue
        store(cells, to, load(text, start, np.uint64))
        at = _WORD
        while at < size:
            store(cells, to + at, load(text, start + at, np.uint64))
            at += _WORD
    return cells[:-_WORD], bounds

"""Splits text at its line ends and separators, as `bytes.split` would."""

from collections.abc import Sequence

import numpy as np

from certify.inputs.arrow import Arrow
from certify.inputs.cells import text_array
from rng.arrays import Array, Bytes
from rng.jit import index, kernel, lowest_bit
from rng.unaligned import equal_bytes, load, store

NEWLINE = ord("\n")
_STEP, _WORD, _SHORT = 64, 8, 24
_ROWS_AT_ONCE = 256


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
    cells, bounds = _columns(raw, cuts, width, np.array(places))
    return [text_array(*each) for each in zip(cells, bounds, strict=True)]


@kernel
def cuts_in(text: Bytes, sign: int) -> tuple[Array, int]:
    """0, and then the place of each line end and each `sign`; and how many are line ends.

    Vector instructions first mark 64 bytes in one word, so that no branch depends on a byte."""
    cuts, count, lines = np.empty(len(text) + 1, np.int32), 1, 0
    cuts[0], whole = 0, len(text) - len(text) % _STEP
    for first in range(0, whole, _STEP):
        ends = equal_bytes(text, first, NEWLINE)
        marked = ends | equal_bytes(text, first, sign)
        while ends:
            ends, lines = ends & ends - np.uint64(1), lines + 1
        while marked:
            cuts[index(count)], count = first + lowest_bit(marked), count + 1
            marked &= marked - np.uint64(1)
    for at in range(whole, len(text)):
        if text[at] in (NEWLINE, sign):
            cuts[count], count, lines = at, count + 1, lines + (text[at] == NEWLINE)
    return cuts[:count], lines


@kernel
def _columns(text: Bytes, cuts: Array, width: int, places: Array) -> tuple[list[Bytes], Array]:
    """For each place: its cells end to end, and a word of zeros; and where each starts.

    Rows are taken a few at a time, so that they stay in the cache from one column to the next. A
    short cell is copied as one word or three, and the next one covers what was too much."""
    rows, sizes = (len(cuts) - 1) // width, np.zeros(width, np.int32)
    for row in range(rows):
        for place in range(width):
            sizes[place] += cuts[index(row * width + place + 1)] - cuts[index(row * width + place)]
    columns = [np.empty(sizes[place] - rows + _SHORT, np.uint8) for place in places]
    bounds = np.zeros((len(places), rows + 1), np.int32)
    for first in range(0, rows, _ROWS_AT_ONCE):
        for nth, place in enumerate(places):
            cells, to = columns[nth], bounds[nth, first]
            narrow = len(cells) <= _WORD * rows
            for row in range(first, min(rows, first + _ROWS_AT_ONCE)):
                start = cuts[index(row * width + place)] + 1
                size = cuts[index(row * width + place + 1)] - start
                if narrow and size <= _WORD and start + _WORD <= len(text):
                    store(cells, to, load(text, start, np.uint64))
                elif size <= _SHORT and start + _SHORT <= len(text):
                    for at in range(0, _SHORT, _WORD):
                        store(cells, to + at, load(text, start + at, np.uint64))
                else:
                    for at in range(size):
                        cells[index(to + at)] = text[index(start + at)]
                bounds[nth, index(row + 1)] = to = to + size
            cells[to : to + _WORD] = 0
    return columns, bounds

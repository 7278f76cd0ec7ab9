"""Where lines and cells end, in text whose quotation marks need no thought."""

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import index, kernel, lowest_bit

NEWLINE = ord("\n")
_STEP = 64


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

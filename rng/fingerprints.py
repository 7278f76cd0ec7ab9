"""64-bit fingerprints of rows, and of stretches of rows."""

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel, lowest_bit
from rng.unaligned import load

_WORD = 8
_BATCH = 4096
_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER_ODD = np.uint64(0xD6E8FEB86659FD93)


@inline
def _mix(word: np.uint64) -> np.uint64:
    """Scrambles a word. The map is one to one, so rows of up to eight bytes never clash."""
    word = (word ^ word >> np.uint64(32)) * _ODD
    word = (word ^ word >> np.uint64(29)) * _OTHER_ODD
    return word ^ word >> np.uint64(32)


def fingerprints(rows: Array) -> Array:
    width = rows.itemsize * int(np.prod(rows.shape[1:]))
    flat = np.ascontiguousarray(rows).ravel().view(np.uint8)
    return _fingerprints(np.append(flat, np.zeros(8, np.uint8)), len(rows), width)


@kernel
def _fingerprints(padded: Bytes, count: int, width: int) -> Array:
    """Hashes each row of `width` bytes, eight bytes at a time. The last read may run past its row,
    so it is masked, and the data ends in eight spare bytes."""
    out = np.empty(count, np.uint64)
    last = (width - 1) // 8 * 8
    mask = ~np.uint64(0) >> np.uint64(8 * (last + 8 - width))
    for row in range(count):
        state = _ODD
        for at in range(row * width, row * width + last, 8):
            state = _mix(state ^ load(padded, at, np.uint64))
        out[index(row)] = _mix(state ^ load(padded, row * width + last, np.uint64) & mask)
    return out


def anchors(rows: Array, window: int, one_in: int) -> tuple[Array, Array]:
    """Fingerprints of about one in so many stretches of `window` rows, and where each starts.

    A stretch's own content decides whether it is kept, so a copy is kept wherever it lies.
    """
    symbols = rows.ravel() if rows.size == len(rows) else fingerprints(rows)
    # Constant data could make every stretch an anchor. The first few prove as much as all would.
    room = min(len(rows), 2 * len(rows) // one_in + 256)
    keys, starts = np.empty(room, np.uint64), np.empty(room, np.int64)
    limit = np.uint64((2**64 - 1) // one_in)
    if one_in > 1 and symbols.dtype == np.uint8 and window <= 2 * _WORD:
        found = _anchors_by_start(symbols, window, limit, keys, starts)
    else:
        leaving = np.uint64(pow(int(_ODD), window, 2**64))
        found = _anchors(symbols, window, leaving, limit, keys, starts)
    return keys[:found].copy(), starts[:found].copy()


@kernel
def _anchors_by_start(
    symbols: Bytes, window: int, limit: np.uint64, keys: Array, starts: Array
) -> int:
    """As `_anchors`, for a stretch of up to 16 bytes, which is chosen by its first eight.

    That needs no rolling hash, in which each step must wait for the one before. So a batch of
    starts is first marked by vector instructions, a bit for each, and only then are the marks read.
    """
    found, mask = 0, ~np.uint64(0) >> np.uint64(8 * max(0, _WORD - window))
    count, marks = len(symbols) - max(window, _WORD) + 1, np.empty(_BATCH // 8, np.uint8)
    for first in range(0, count, _BATCH):
        eights, rest = divmod(min(_BATCH, count - first), 8)
        for i in range(eights):
            eight = 0
            for bit in range(8):
                word = load(symbols, first + 8 * i + bit, np.uint64) & mask
                eight |= (word * _ODD <= limit) << bit
            marks[i] = eight
        if eights < len(marks):  # the last few starts are all marked, and sifted below
            marks[eights:] = 0
            marks[eights] = (1 << rest) - 1
        for i in range(_BATCH // 64):
            marked = load(marks, 8 * i, np.uint64)
            while marked and found < len(keys):
                start = first + 64 * i + lowest_bit(marked)
                marked &= marked - np.uint64(1)
                word = load(symbols, start, np.uint64) & mask
                if word * _ODD <= limit:
                    tail = load(symbols, start + max(0, window - _WORD), np.uint64) & mask
                    keys[found], starts[found] = _mix(_mix(word) + tail), start
                    found += 1
    return found


@kernel
def _anchors(
    symbols: Array, window: int, leaving: np.uint64, limit: np.uint64, keys: Array, starts: Array
) -> int:
    """Keeps the hash and start of each stretch of `window` symbols whose hash is at most `limit`.
    Returns how many.

    The hash rolls: each step multiplies it by _ODD, adds the new symbol and takes out the oldest,
    whose weight is `leaving`.
    """
    rolling, found = np.uint64(0), 0
    for i in range(min(window - 1, len(symbols))):
        rolling = rolling * _ODD + np.uint64(symbols[i])
    gone = np.uint64(0)
    for i in range(window - 1, len(symbols)):
        rolling = rolling * _ODD + (np.uint64(symbols[index(i)]) - gone * leaving)
        gone = np.uint64(symbols[index(i - window + 1)])
        key = (rolling ^ rolling >> np.uint64(32)) * _OTHER_ODD
        if key <= limit and found < len(keys):
            keys[found], starts[found] = key, i - window + 1
            found += 1
    return found

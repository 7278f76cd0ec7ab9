"""The ids of rounds and shoes: as numbers to sort by, and as text for the findings."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from certify.logs.cells import Cells
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_LONGEST = 200
_ZERO = ord("0")


def keys_of(cells: Cells) -> tuple[Array, Array]:
    """A key that puts T7-9 before T7-10, and a hash of the whole id. An empty id has key 0."""
    if (long := cells.stops - cells.starts > _LONGEST).any():
        raise cells.fault(int(long.argmax()), f"is over {_LONGEST} bytes. Check the column.")
    return _keys(cells.text, cells.starts, cells.stops)


class Places:
    """Each row's round and line, kept on disk until a finding needs them."""

    def __init__(self, scratch: Path) -> None:
        self._ids, self._marks = scratch / "ids", scratch / "marks"
        self._size = 0
        self.rows = 0

    def add(self, rounds: Cells) -> None:
        sizes = rounds.stops - rounds.starts
        stops = self._size + np.cumsum(sizes, dtype=np.int64)
        with self._ids.open("ab") as ids, self._marks.open("ab") as marks:
            ids.write(_joined(rounds.text, rounds.starts, sizes).data)
            marks.write(np.column_stack([stops << 8 | sizes, rounds.lines]).data)
        self._size, self.rows = int(stops[-1]), self.rows + len(rounds)

    def of(self, rows: Array) -> tuple[Any, Array]:
        """The rounds, as an Arrow array of text, and the lines."""
        marks = np.memmap(self._marks, np.int64, "r").reshape(-1, 2)[rows]
        sizes = (marks[:, 0] & 255).astype(np.int32)
        text = _joined(np.memmap(self._ids, np.uint8, "r"), (marks[:, 0] >> 8) - sizes, sizes)
        offsets = np.append(0, np.cumsum(sizes)).astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
        ids = pa.Array.from_buffers(pa.binary(), len(rows), buffers)
        try:
            return ids.cast(pa.string()), marks[:, 1]
        except pa.ArrowInvalid:
            return pa.array([each.decode(errors="replace") for each in ids.to_pylist()]), marks[
                :, 1
            ]


@kernel
def _joined(text: Bytes, starts: Array, sizes: Array) -> Bytes:
    out, size = np.empty(sizes.sum(), np.uint8), 0
    for row in range(len(starts)):
        for at in range(starts[row], starts[row] + sizes[row]):
            out[index(size)] = text[index(at)]
            size += 1
    return out


@kernel
def _keys(text: Bytes, starts: Array, stops: Array) -> tuple[Array, Array]:
    keys, tags = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.uint64)
    for row in range(len(starts)):
        start, stop = int(starts[row]), int(stops[row])
        digits = stop
        while digits > max(start, stop - 18) and _ZERO <= text[index(digits - 1)] <= _ZERO + 9:
            digits -= 1
        tag, prefix, number = np.uint64(0), 0, 0
        for at in range(start, stop):
            tag = (tag ^ np.uint64(text[index(at)])) * np.uint64(0x9E3779B97F4A7C15)
            tag ^= tag >> np.uint64(32)
            if at < digits:
                prefix = int(np.int64(tag >> np.uint64(2)))
            else:
                number = 10 * number + (text[index(at)] - _ZERO)
        keys[row], tags[row] = prefix + number + (stop > start), tag
    return keys, tags

"""Each row's line and one of its ids, kept on disk until a finding needs them."""

from pathlib import Path
from typing import Any

import numpy as np

from certify.logs.cells import Cells
from certify.logs.spill import Segment, SpillFile
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load, store

_WORD = 8


class RowIndex:
    def __init__(self, path: Path) -> None:
        self._spill_file = SpillFile(path)
        self._lots: list[Segment] = []
        self._firsts: list[int] = []
        self.rows = 0

    def add(self, rounds: Cells) -> None:
        sizes = (rounds.stops - rounds.starts).astype(np.int64)
        ids = _padded(
            rounds.text, rounds.starts, sizes, -(-max(1, int(sizes.max())) // _WORD) * _WORD
        )
        ahead = rounds.lines - np.arange(self.rows, self.rows + len(rounds))
        self._lots.append(self._spill_file.put([{"id": ids, "size": sizes, "ahead": ahead}]))
        self._firsts.append(self.rows)
        self.rows += len(rounds)

    def of(self, rows: Array) -> tuple[Any, Array]:
        """The rounds, as an Arrow array of text, and the lines."""
        import pyarrow as pa
        import pyarrow.compute as pc

        order, ids, lines = np.argsort(rows), [], []
        for segment, first, wanted in zip(
            self._lots,
            self._firsts,
            np.split(rows[order], np.searchsorted(rows[order], self._firsts[1:])),
            strict=True,
        ):
            if len(wanted):
                found = self._spill_file.get(segment, wanted[0] - first, wanted[-1] + 1 - first)
                found = {name: column[wanted - wanted[0]] for name, column in found.items()}
                ids.append(_texts(found["id"], found["size"]))
                lines.append(wanted + found["ahead"])
        back = np.argsort(order)
        rounds = pc.replace_substring(pa.concat_arrays(ids).take(back), '""', '"')  # as CSV escapes
        return rounds, np.concatenate(lines)[back]


def _texts(padded: Bytes, sizes: Array) -> Any:
    import pyarrow as pa

    text = padded[np.arange(padded.shape[1]) < sizes[:, None]]
    offsets = np.append(0, np.cumsum(sizes)).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    ids = pa.Array.from_buffers(pa.binary(), len(sizes), buffers)
    try:
        return ids.cast(pa.string())
    except pa.ArrowInvalid:
        return pa.array([each.decode(errors="replace") for each in ids.to_pylist()])


@kernel
def _padded(text: Bytes, starts: Array, sizes: Array, width: int) -> Bytes:
    """Each cell in a row of its own, filled out with zeros."""
    out = np.zeros(len(starts) * width, np.uint8)
    for row in range(len(starts)):
        start, size = starts[row], sizes[row]
        if 0 < size <= _WORD and start + _WORD <= len(text):
            spare = np.uint64(64 - 8 * size)
            store(out, row * width, load(text, start, np.uint64) << spare >> spare)
        else:
            for at in range(size):
                out[index(row * width + at)] = text[index(start + at)]
    return out.reshape(-1, width)

"""Counts equal fingerprints among more of them than memory holds."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from rng.arrays import Array

_KEYS_PER_PART = 1 << 22


class Collisions:
    """Fingerprints are parted by their top bits, and each part is spilled to a file of its own."""

    def __init__(self, most: int) -> None:
        bits = (most // _KEYS_PER_PART).bit_length()
        self._bounds = np.array([part << 64 - bits for part in range(1, 1 << bits)], np.uint64)
        self._folder, self.any = Path(tempfile.mkdtemp(prefix="certify-")), False

    def close(self) -> None:
        shutil.rmtree(self._folder)

    def add(self, keys: Array) -> None:
        """`keys` are sorted. Each is stored once, so that constant data cannot swamp one part."""
        self.any = True
        distinct, counts = _runs(keys)
        again = counts > 1
        extras = np.column_stack([distinct[again], counts[again].astype(np.uint64) - np.uint64(1)])
        for kind, rows, by in (("keys", distinct, distinct), ("extras", extras, extras[:, 0])):
            for part, piece in enumerate(np.split(rows, np.searchsorted(by, self._bounds))):
                with (self._folder / f"{kind}-{part}").open("ab") as file:
                    file.write(piece.tobytes())

    def count(self) -> Array:
        """How many fingerprints repeat an earlier one, and how many pairs are equal."""
        repeats = pairs = 0
        for part in range(len(self._bounds) + 1):
            keys = np.fromfile(self._folder / f"keys-{part}", np.uint64)
            extras = np.fromfile(self._folder / f"extras-{part}", np.uint64).reshape(-1, 2)
            keys.sort()
            distinct, counts = _runs(keys)
            np.add.at(
                counts, np.searchsorted(distinct, extras[:, 0]), extras[:, 1].astype(np.int64)
            )
            repeats += int(counts.sum()) - len(counts)
            pairs += int(counts @ (counts - 1)) // 2
        return np.array([repeats, pairs])


def _runs(keys: Array) -> tuple[Array, Array]:
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    return keys[starts], np.diff(starts, append=len(keys))

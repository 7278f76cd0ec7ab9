"""Counts equal fingerprints among more of them than memory holds.

Each piece stores its own in order. A task then takes all that share their top bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from certify.scratch.files import File, Scratch, Stored
from rng.arrays import Array

_KEYS_PER_PART = 1 << 22
_BOUNDS = np.arange(1024, dtype=np.uint64) << np.uint64(54)


@dataclass(frozen=True)
class StoredKeys:
    """Each fingerprint is stored once, so that constant data cannot swamp one part."""

    distinct: File
    starts: Array
    """Of those from each of the bounds up, and then their number."""
    extras: Stored[tuple[Array, Array]] | None
    """Those that come again, and how often."""

    @classmethod
    def of(cls, keys: Array, scratch: Scratch) -> "StoredKeys":
        """`keys` are sorted."""
        distinct, again = _parted(keys)
        starts = np.append(np.searchsorted(distinct, _BOUNDS), len(distinct)).astype(np.int32)
        extras = scratch.put(np.unique(again, return_counts=True)) if len(again) else None
        return cls(scratch.write([distinct.data]), starts, extras)


Share = tuple[File, int, int, Stored[tuple[Array, Array]] | None]


def parts_of(pieces: Sequence[StoredKeys]) -> Iterator[list[Share]]:
    """What each task takes of each piece."""
    before = np.sum([piece.starts for piece in pieces], axis=0, dtype=np.int64)
    edges = np.unique(before // _KEYS_PER_PART, return_index=True)[1].tolist()
    for low, high in pairwise(sorted({*edges, len(_BOUNDS)})):
        yield [(p.distinct, int(p.starts[low]), int(p.starts[high]), p.extras) for p in pieces]


def count_collisions(part: Sequence[Share]) -> Array:
    """How many fingerprints repeat an earlier one, and how many pairs are equal."""
    keys, again, times = [], [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]
    for file, start, stop, extras in part:
        keys.append(own := file.read(8 * start, 8 * (stop - start)).view(np.uint64))
        if extras and len(own):
            repeated, counts = extras.load()
            here = (own[0] <= repeated) & (repeated <= own[-1])
            again, times = [*again, repeated[here]], [*times, counts[here]]
    (every := np.concatenate(keys)).sort()
    again.append(every[1:][every[1:] == every[:-1]])
    which = np.unique(np.concatenate(again), return_inverse=True)[1]
    repeats = np.zeros(len(which), np.int64)
    np.add.at(repeats, which, np.concatenate([*times, np.ones(len(again[-1]), np.int64)]))
    return np.array([repeats.sum(), repeats @ (repeats + 1) // 2])


def _parted(keys: Array) -> tuple[Array, Array]:
    """Of sorted keys: the first of each, and the others."""
    if not (same := np.append(False, keys[1:] == keys[:-1])[: len(keys)]).any():
        return keys, keys[:0]
    return keys[~same], keys[same]

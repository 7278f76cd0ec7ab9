"""Columns put by on disk, without the bytes that all of their rows share."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from certify.columns import Columns
from certify.scratch.files import File, Scratch
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load, store

_WORD = 8


@dataclass(frozen=True)
class _SpilledColumn:
    offset: int
    first: Array
    """The column's first row, which has its type, its shape and the bytes that are left out."""
    widths: list[int] | None
    """How many low bytes of each word are kept. None for rows that are not whole words."""

    @property
    def row_bytes(self) -> int:
        return self.first.nbytes if self.widths is None else sum(self.widths)


@dataclass(frozen=True)
class SpillFile:
    """Neighbouring ids, times and amounts differ only in their low bytes, and a hand leaves its
    last places empty. Unlike a compressor, dropping those lets any rows be read by themselves."""

    file: File
    columns: dict[str, _SpilledColumn]

    @classmethod
    def of(cls, rows: Columns, scratch: Scratch) -> "SpillFile":
        """`rows` are not empty."""
        columns: dict[str, _SpilledColumn] = {}

        def chunks() -> Iterator[memoryview]:
            offset = 0
            for name, column in rows.items():
                kept, first, widths = np.ascontiguousarray(column), column[:1].copy(), None
                if first.nbytes % _WORD == 0:
                    changes = _changes(_words(kept), _words(first)[0])
                    widths = [-(-int(bits).bit_length() // 8) for bits in changes]
                    kept = _narrow(_words(kept), np.array(widths))
                columns[name] = _SpilledColumn(offset, first, widths)
                offset += kept.nbytes
                yield kept.data

        # A whole word is loaded for each value, so the last one needs room after it.
        return cls(scratch.write(chain(chunks(), [bytes(_WORD)])), columns)

    def column(self, name: str, start: int, stop: int) -> Array:
        stored, count = self.columns[name], stop - start
        first, size = stored.first, count * stored.row_bytes
        raw = self.file.read(stored.offset + start * stored.row_bytes, size + _WORD)
        if stored.widths is None:
            kept = raw[:size]
        else:
            kept = _widen(raw, _words(first.copy())[0], np.array(stored.widths), count)
        return kept.view(first.dtype).reshape(count, *first.shape[1:])


def _words(column: Array) -> Array:
    return column.reshape(len(column), -1).view(np.uint64)


@kernel
def _changes(words: Array, first: Array) -> Array:
    """For each word of a row, the bits that any row has unlike `first`."""
    changes, flat, step = np.empty_like(first), words.reshape(-1), len(first)
    for word in range(step):
        bits, usual = np.uint64(0), first[word]
        for row in range(len(words)):
            bits |= flat[index(row * step + word)] ^ usual
        changes[word] = bits
    return changes


@kernel
def _narrow(words: Array, widths: Array) -> Bytes:
    """Each word is written whole, and the next one covers its high bytes."""
    size, at = len(words) * widths.sum(), 0
    out = np.empty(size + _WORD, np.uint8)
    for row in range(len(words) if size else 0):
        for word in range(len(widths)):
            store(out, at, words[index(row), index(word)])
            at += widths[index(word)]
    return out[:size]


@kernel
def _widen(raw: Bytes, first: Array, widths: Array, count: int) -> Array:
    """Undoes `_narrow`: each word takes its low bytes from `raw`, and the rest from `first`."""
    out, step, start = np.empty(count * len(first), np.uint64), widths.sum(), 0
    for word in range(len(first)):
        low = ~np.uint64(0) >> np.uint64(64 - 8 * widths[word]) if widths[word] else np.uint64(0)
        high = first[word] & ~low
        for row in range(count):
            kept = load(raw, start + row * step, np.uint64)
            out[index(row * len(first) + word)] = kept & low | high
        start += widths[word]
    return out

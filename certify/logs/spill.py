"""Columns put by on disk, without the bytes that all of their rows share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load, store

Columns: TypeAlias = dict[str, Array]

_WORD = 8


@dataclass(frozen=True)
class _Stored:
    offset: int
    first: Array
    """The column's first row, which has its type, its shape and the bytes that are left out."""
    widths: list[int] | None
    """How many low bytes of each word are kept. None for rows that are not whole words."""

    @property
    def row_bytes(self) -> int:
        return self.first.nbytes if self.widths is None else sum(self.widths)


Segment: TypeAlias = dict[str, _Stored]


class SpillFile:
    """Neighbouring ids, times and amounts differ only in their low bytes, and a hand leaves its
    last places empty. Unlike a compressor, dropping those lets any rows be read by themselves."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def put(self, parts: list[Columns]) -> Segment:
        """Stores the parts, which are not empty, end to end."""
        segment = {}
        with self._path.open("ab") as file:
            for name, column in parts[0].items():
                pieces, first = [np.ascontiguousarray(p[name]) for p in parts], column[:1].copy()
                if first.nbytes % _WORD:
                    segment[name] = _Stored(file.tell(), first, None)
                    file.writelines(piece.data for piece in pieces)
                    continue
                changes = [_changes(_words(piece), _words(first)[0]) for piece in pieces]
                widths = [-(-int(bits).bit_length() // 8) for bits in np.bitwise_or.reduce(changes)]
                segment[name] = _Stored(file.tell(), first, widths)
                file.writelines(_narrow(_words(p), np.array(widths)).data for p in pieces)
        return segment

    def get(self, segment: Segment, start: int, stop: int) -> Columns:
        columns, count = {}, stop - start
        with self._path.open("rb", buffering=0) as file:
            for name, stored in segment.items():
                first, size = stored.first, count * stored.row_bytes
                raw = np.empty(size + _WORD, np.uint8)
                file.seek(stored.offset + start * stored.row_bytes)
                if file.readinto(raw[:size].data) != size:
                    raise OSError(f"the temporary file {self._path} was cut short")
                if stored.widths is None:
                    kept = raw[:size]
                else:
                    kept = _widen(raw, _words(first)[0], np.array(stored.widths), count)
                columns[name] = kept.view(first.dtype).reshape(count, *first.shape[1:])
        return columns

    def clear(self) -> None:
        self._path.unlink()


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

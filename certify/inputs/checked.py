"""A vendor's file that is used where it lies. Every read is checked against the first.

The first reading gives the report's SHA-256. It also notes a quick hash of each 64 KiB, under a key
that is drawn for this job and never stored. Someone who changes the file cannot know the key, so a
change goes unseen with a chance of 2^-32 at most. SHA-256 of every read would slow a job by a
quarter, and so would a private copy.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from certify.errors import InputError
from certify.inputs.data import Array, Rows
from rng.arrays import Bytes
from rng.jit import kernel

_SECTION = 1 << 16


class CheckedFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self._key = secrets.token_bytes(_SECTION)
        self._hashes = bytearray()

    def record(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Passes on the first reading. All chunks but the last must hold whole sections."""
        for chunk in chunks:
            self.size += len(chunk)
            self._hashes += self._hashes_of(chunk + bytes(-len(chunk) % _SECTION))
            yield chunk

    def read(self, start: int, count: int) -> Bytes:
        """A fresh array of the bytes that the first reading found there, or else an InputError."""
        first, last = start // _SECTION, -(-(start + count) // _SECTION)
        sections = np.empty((last - first) * _SECTION, np.uint8)
        length = min(len(sections), self.size - first * _SECTION)
        sections[length:] = 0
        try:
            with self.path.open("rb") as file:
                file.seek(first * _SECTION)
                found = file.readinto(sections[:length].data)
        except FileNotFoundError:
            raise InputError(
                f"{self.path} is no longer there. Put it back, where every worker can see it."
            ) from None
        expected = self._hashes[8 * first : 8 * last]
        if found != length or self._hashes_of(sections.data.toreadonly()) != expected:
            raise InputError(
                f"{self.path} changed while it was being tested. Run the job again, on a copy "
                "that nothing else writes to."
            )
        return sections[start - first * _SECTION :][:count]

    def _hashes_of(self, sections: bytes | memoryview) -> bytes:
        key = np.frombuffer(self._key, np.uint64)
        return _nh(np.frombuffer(sections, np.uint64).reshape(-1, len(key)), key).tobytes()


@dataclass(frozen=True)
class CheckedRows(Rows):
    file: CheckedFile

    def read(self, start: int, count: int) -> Array:
        count = max(0, min(count, self.count - start))
        found = self.file.read(min(start, self.count) * self.row_bytes, count * self.row_bytes)
        return found.view(self.dtype).reshape(count, *self.shape)


@kernel
def _nh(sections: Array, key: Array) -> Array:
    """The NH hash of each row, from UMAC (Black and others, 1999): add the key to each 32-bit word,
    multiply the words in pairs, and add up the products modulo 2^64."""
    hashes = np.empty(len(sections), np.uint64)
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    for row in range(len(sections)):
        pairs, total = sections[row], np.uint64(0)
        for at in range(len(key)):
            low = (pairs[at] + key[at]) & mask
            high = ((pairs[at] >> half) + (key[at] >> half)) & mask
            total += low * high
        hashes[row] = total
    return hashes

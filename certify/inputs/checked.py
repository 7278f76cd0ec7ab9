"""A vendor's file that is read where it lies. The report's SHA-256 must be of the bytes tested.

So every read takes a quick hash of each 256 KiB, under a key that is drawn for this job and never
stored. Someone who changes the file cannot know the key, so a change goes unseen with a chance of
2^-32 at most. SHA-256 of every read would slow a job by a quarter, and so would a private copy.
"""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from certify.errors import InputError
from certify.scratch.files import File
from rng.arrays import Array, Bytes
from rng.jit import kernel

_SECTION = 1 << 18


@dataclass(frozen=True)
class CheckedFile(File):
    key: bytes = field(default_factory=secrets.token_bytes)
    hashes: list[int] = field(default_factory=list)
    """Of each section, once the checksum has been taken."""
    seen: set[tuple[int, int]] = field(default_factory=set)
    """Until then: the number and hash of each section that was read, to be confirmed later."""

    def read(self, start: int, count: int) -> Bytes:
        if (count := min(count, self.size - start)) <= 0:
            return np.zeros(0, np.uint8)
        first, skip = divmod(start, _SECTION)
        sections = np.empty(-(-(skip + count) // _SECTION) * _SECTION, np.uint8)
        length = min(len(sections), self.size - first * _SECTION)
        sections[length:] = 0
        try:
            if self._read_into(sections[:length], first * _SECTION) != length:
                raise self.changed()
        except FileNotFoundError:
            fix = "Put it back, where every worker can see it."
            raise InputError(f"{self.url} is no longer there. {fix}") from None
        words = sections.view(np.uint64).reshape(-1, _SECTION // 8)
        self.confirm(enumerate(_nh(words, _long_key(self.key)).tolist(), first))
        return sections[skip : skip + count]

    def confirm(self, seen: Iterable[tuple[int, int]]) -> None:
        if not self.hashes:
            self.seen.update(seen)
        elif any(self.hashes[section] != found for section, found in seen):
            raise self.changed()

    def changed(self) -> InputError:
        fix = "Run the job again, on a copy that nothing else writes to."
        return InputError(f"{self.url} changed while it was being read. {fix}")


def seen_in(file: File) -> set[tuple[int, int]]:
    """What a task must report of its reads. Our own copies need no check."""
    return file.seen if isinstance(file, CheckedFile) else set()


@lru_cache(8)
def _long_key(key: bytes) -> Array:
    return np.frombuffer(hashlib.shake_128(key).digest(_SECTION), np.uint64)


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

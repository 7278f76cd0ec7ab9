"""The random stream: from a seed, a name and a block number to bytes and draws.

docs/stream.md defines it. Any change to what it yields needs a new VERSION, with the old kept.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from rng import generators
from rng.arrays import Array
from rng.generators import Source
from rng.sampling import sample
from rng.shape import Shape

VERSION = 1

Sampler: TypeAlias = Callable[[Source, Shape, int], Array]


@dataclass(frozen=True)
class Stream:
    read: Source
    sampler: Sampler = sample

    def draws(self, shape: Shape, count: int) -> Array:
        return self.sampler(self.read, shape, count)


@dataclass(frozen=True)
class Generator:
    title: str
    source: Callable[[bytes], Source]
    sampler: Sampler = sample


DEFAULT_GENERATOR = "aes-256-ctr"
GENERATORS = {
    "aes-256-ctr": Generator("AES-256 in counter mode", generators.aes_256_ctr),
    "chacha20": Generator("ChaCha20", generators.chacha20),
    "pcg64dxsm": Generator("PCG64DXSM", generators.pcg64dxsm),
    "philox": Generator("Philox 4x64-10", generators.philox),
    "mt19937": Generator("Mersenne Twister MT19937", generators.mt19937),
}


def derive_key(seed: str, name: str, block: int) -> bytes:
    # Only the seed can hold a line break, and it comes last, so no two inputs give the same text.
    return hashlib.sha256(f"certify stream {VERSION}\n{name}\n{block}\n{seed}".encode()).digest()


def open_stream(generator: str, seed: str, name: str, block: int) -> Stream:
    chosen = GENERATORS[generator]
    return Stream(chosen.source(derive_key(seed, name, block)), chosen.sampler)

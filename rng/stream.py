"""The random stream: from a seed, a name and a block number to bytes and draws.

docs/stream.md defines it. Any change to what it yields needs a new VERSION, with the old kept.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rng import flawed, flawed_sampling, generators
from rng.arrays import Array, Bytes
from rng.generators import Source
from rng.plugins import Registry, blamed_on_plugin, expect
from rng.sampling import Sampler, sample
from rng.shape import Shape

VERSION = 1


@dataclass(frozen=True)
class Stream:
    read: Source
    sampler: Sampler = sample

    def draws(self, shape: Shape, count: int) -> Array:
        """The next `count` draws, one a row."""
        return self.sampler(self.read, shape, count)


@dataclass(frozen=True)
class Generator:
    """A source of random bytes, by which a batch can be played."""

    title: str
    source: Callable[[bytes], Source]
    """Takes a key of 32 bytes. It returns a function that gives the next so many bytes."""
    sampler: Sampler = sample
    bits: int = 32
    """How many bits of each word of its output are its own."""


DEFAULT_GENERATOR = "aes-256-ctr"
SOUND = {
    "aes-256-ctr": Generator("AES-256 in counter mode", generators.aes_256_ctr),
    "chacha20": Generator("ChaCha20", generators.chacha20),
    "pcg64dxsm": Generator("PCG64DXSM", generators.pcg64dxsm),
    "philox": Generator("Philox 4x64-10", generators.philox),
    "mt19937": Generator("Mersenne Twister MT19937", generators.mt19937),
}


def _weak(title: str, source: Callable[[bytes], Source], bits: int) -> Generator:
    return Generator(title, source, flawed_sampling.by_multiplying(bits), bits)


def _lcg(title: str, a: int, c: int, modulus: int, drop: int, bits: int) -> Generator:
    return _weak(title, flawed.congruential(a, c, modulus, drop, bits), bits)


def _misused(title: str, sampler: Sampler) -> Generator:
    return Generator(f"AES, {title}", generators.aes_256_ctr, sampler)


FLAWED = {
    "randu": _lcg("IBM's RANDU", 65_539, 0, 2**31, 0, 31),
    "lcg32": _lcg("a 32-bit LCG", 1_664_525, 1_013_904_223, 2**32, 0, 32),
    "minstd": _lcg("Park and Miller's minstd", 16_807, 0, 2**31 - 1, 0, 31),
    "msvc": _lcg("Microsoft C's rand()", 214_013, 2_531_011, 2**32, 16, 15),
    "java": _lcg("java.util.Random", 25_214_903_917, 11, 2**48, 16, 32),
    "glibc": _weak("glibc's random()", flawed.additive, 31),
    "xorshift32": _weak("xorshift32", flawed.xorshift("u4", 1, (13, 17, 5)), 32),
    "xorshift64": _weak("xorshift64", flawed.xorshift("u8", 1, (13, 7, 17)), 64),
    "xorshift128": _weak("xorshift128", flawed.xorshift("u4", 4, (11, 8, 19)), 32),
    "xorshift128+": _weak("xorshift128+", flawed.xorshift("u8", 2, (23, 17, 26), plus=True), 64),
    "counter": Generator("a counter", flawed.counter, flawed_sampling.by_remainder),
    "stuck-bit": Generator("AES, with bit 15 of each word stuck", flawed.stuck_bit),
    "short-period": Generator("AES, repeating every 64 KiB", flawed.short_period),
    "modulo": _misused("a byte or word modulo the range", flawed_sampling.by_remainder),
    "off-by-one": _misused("never giving the top value", flawed_sampling.without_top_value),
    "no-repeats": _misused("never repeating in a draw", flawed_sampling.never_repeating),
    "naive-shuffle": _misused("swapping each card with any", flawed_sampling.swap_with_any),
    "sattolo": _misused("with Sattolo's shuffle", flawed_sampling.sattolo),
    "poker-1999": _misused("seeding the 1999 online poker shuffle", flawed_sampling.poker_1999),
}


def _checked(name: str, thing: object) -> Generator:
    """A plug-in's generator, with each of its reads checked: kernels trust an array's length."""
    theirs = expect(thing, Generator)
    if not (isinstance(theirs.bits, int) and 1 <= theirs.bits <= 64):
        raise ValueError("its bits must be from 1 to 64")

    def source(key: bytes) -> Source:
        with blamed_on_plugin(f"the generator {name}"):
            read = theirs.source(key)

        def checked_read(count: int) -> Bytes:
            with blamed_on_plugin(f"the generator {name}"):
                data = np.frombuffer(read(count), np.uint8).copy()
                if len(data) != count:
                    raise ValueError(f"it gave {len(data):,} bytes, where {count:,} were asked for")
            return data

        return checked_read

    return replace(theirs, source=source)


GENERATORS = Registry("generator", SOUND | FLAWED, _checked)


def derive_key(seed: str, name: str, block: int) -> bytes:
    # Only the seed can hold a line break, and it comes last, so no two inputs give the same text.
    return hashlib.sha256(f"certify stream {VERSION}\n{name}\n{block}\n{seed}".encode()).digest()


def open_stream(generator: str, seed: str, name: str, block: int) -> Stream:
    chosen = GENERATORS[generator]
    return Stream(chosen.source(derive_key(seed, name, block)), chosen.sampler)

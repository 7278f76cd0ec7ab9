"""Classic bad generators, for a lab to watch the tests catch them. Never use one for real play.

Each writes its own values as little-endian words, as a vendor's dump would hold them.
"""

from collections.abc import Callable

import numpy as np

from rng.arrays import Array, Bytes
from rng.generators import Source, aes_256_ctr, from_words
from rng.jit import kernel

Maker = Callable[[bytes], Source]


def congruential(multiplier: int, increment: int, modulus: int, drop: int, bits: int) -> Maker:
    """x = multiplier * x + increment, of which `bits` bits are shown, above the lowest `drop`."""

    def source(key: bytes) -> Source:
        seed = int.from_bytes(key[:8], "little") % (modulus - 2)
        state = np.array([seed | 1 if not increment else seed], np.uint64)
        terms = np.array([multiplier, increment, modulus], np.uint64)

        def words(count: int) -> Array:
            return _congruential(state, terms, count) >> np.uint64(drop) & np.uint64(2**bits - 1)

        return from_words(words, 2 if bits <= 16 else 4)

    return source


@kernel
def _congruential(state: Array, terms: Array, count: int) -> Array:
    """The next `count` values of x = (multiplier * x + increment) mod modulus."""
    # Products wrap at 2**64, which a power-of-two modulus divides and a 31-bit one never reaches.
    out, (multiplier, increment, modulus) = np.empty(count, np.uint64), terms
    for i in range(count):
        state[0] = out[i] = (multiplier * state[0] + increment) % modulus
    return out


def xorshift(dtype: str, words: int, shifts: tuple[int, int, int], plus: bool = False) -> Maker:
    """Marsaglia's generators (J. Statist. Software 8, 2003), and Vigna's xorshift128+."""

    def source(key: bytes) -> Source:
        state = np.frombuffer(key, f"<{dtype}", words).astype(np.uint64) | np.uint64(1)
        width = np.dtype(dtype).itemsize
        terms = np.array([*shifts, 256**width - 1], np.uint64)
        return from_words(lambda count: _xorshift(state, terms, plus, count), width)

    return source


@kernel
def _xorshift(state: Array, terms: Array, plus: bool, count: int) -> Array:
    """The next `count` words. Each mixes the oldest word of `state` with shifts of itself and of
    the newest, and becomes the newest. With `plus`, the output is the sum of the two newest."""
    out, (a, b, c, mask) = np.empty(count, np.uint64), terms
    for i in range(count):
        oldest, newest = state[0], state[-1]
        mixed = (oldest ^ oldest << a) & mask
        mixed ^= mixed >> b
        if len(state) == 1:
            mixed = (mixed ^ mixed << c) & mask
        else:
            mixed ^= newest ^ newest >> c
        for place in range(len(state) - 1):
            state[place] = state[place + 1]
        state[-1] = mixed
        out[i] = mixed + newest if plus else mixed
    return out


def additive(key: bytes) -> Source:
    """The recurrence of glibc's random(): x[n] = x[n - 31] + x[n - 3], less its lowest bit."""
    state = aes_256_ctr(key)(4 * 31).view("<u4").copy()
    state[0] |= 1
    return from_words(lambda count: _additive(state, count) >> 1, 4)


@kernel
def _additive(state: Array, count: int) -> Array:
    """The next `count` values of x[n] = x[n - 31] + x[n - 3]. `state` holds the last 31."""
    out = np.empty(31 + count, np.uint32)
    for i in range(31):
        out[i] = state[i]
    for i in range(31, len(out)):
        out[i] = out[i - 31] + out[i - 3]
    for i in range(31):
        state[i] = out[count + i]
    return out[31:]


def counter(key: bytes) -> Source:
    start = int.from_bytes(key[:4], "little")

    def words(count: int) -> Array:
        nonlocal start
        start += count
        return np.arange(start - count, start, dtype=np.uint64)

    return from_words(words, 4)


def stuck_bit(key: bytes) -> Source:
    honest = aes_256_ctr(key)
    return from_words(lambda count: honest(4 * count).view("<u4") | np.uint32(1 << 15), 4)


def short_period(key: bytes) -> Source:
    cycle, at = aes_256_ctr(key)(1 << 16), 0

    def read(count: int) -> Bytes:
        nonlocal at
        at += count
        return cycle.take(np.arange(at - count, at), mode="wrap")

    return read

"""Library generators, each turned from a 32-byte key into a source of bytes."""

import random
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

from rng.arrays import Array, Bytes

Source: TypeAlias = Callable[[int], Bytes]
"""Returns the next so many bytes."""

_ZEROS = memoryview(bytes(1 << 21))
"""Long enough for one call a read: each call hands over the GIL, which stalls other workers."""


def _keystream(encryptor: CipherContext) -> Source:
    def read(count: int) -> Bytes:
        out = np.empty(count + 16, np.uint8)  # the library wants room for one more cipher block
        for start in range(0, count, len(_ZEROS)):
            encryptor.update_into(_ZEROS[: count - start], out.data[start:])
        return out[:count]

    return read


def from_words(next_words: Callable[[int], Array], width: int) -> Source:
    """A source that writes a generator's `width`-byte words least significant byte first."""
    spare = np.empty(0, np.uint8)

    def read(count: int) -> Bytes:
        nonlocal spare
        words = next_words(max(0, -((len(spare) - count) // width)))
        fresh = words.astype(f"<u{width}", copy=False).view(np.uint8)
        out = np.concatenate([spare, fresh]) if len(spare) else fresh
        spare = out[count:].copy()
        return out[:count]

    return read


def aes_256_ctr(key: bytes) -> Source:
    return _keystream(Cipher(algorithms.AES256(key), modes.CTR(bytes(16))).encryptor())


def chacha20(key: bytes) -> Source:
    return _keystream(Cipher(algorithms.ChaCha20(key, bytes(16)), None).encryptor())


# NumPy's generators get their state set outright: its seeding is not part of our stream.


def pcg64dxsm(key: bytes) -> Source:
    bits = np.random.PCG64DXSM(0)
    state = bits.state
    state["state"]["state"] = int.from_bytes(key[:16], "little")
    state["state"]["inc"] = int.from_bytes(key[16:], "little") | 1
    bits.state = state
    return from_words(bits.random_raw, 8)


def philox(key: bytes) -> Source:
    # NumPy steps the counter before each block, so the first block has counter zero.
    bits = np.random.Philox(key=int.from_bytes(key[:16], "little"), counter=2**256 - 1)
    return from_words(bits.random_raw, 8)


def mt19937(key: bytes) -> Source:
    *words, position = random.Random(int.from_bytes(key, "little")).getstate()[1]
    bits = np.random.MT19937(0)
    bits.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(words, np.uint32), "pos": position},
    }
    return from_words(bits.random_raw, 4)

"""Choices that a referee makes for itself, such as cards that a log leaves out. They come from a
hash of the round, so that an audit gives the same result every time."""

import numpy as np

from rng.arrays import Array
from rng.jit import inline


@inline
def seed_of(salt: np.uint64, cards: int) -> np.uint64:
    """`cards` has a bit for each card shown. Ids alone would give every log that counts from 1 the
    same made-up cards and orders."""
    return salt ^ np.uint64(cards) * np.uint64(0xD6E8FEB86659FD93)


@inline
def mixed(word: np.uint64) -> np.uint64:
    """The mixing function of SplitMix64."""
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@inline
def below(state: Array, bound: int) -> int:
    """SplitMix64. Its bias over so small a range is under one part in 2^58."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed(state[0]) % np.uint64(bound)))

"""Spins and shuffles as programs make them with a language's default generator. Each takes only
its seed and its size from the honest draws that it replaces."""

import random

import numpy as np

from rng.arrays import Array

_POCKETS = 37


def _seeded(rows: Array) -> random.Random:
    return random.Random(rows[:100].tobytes())


def java_spins(rows: Array) -> Array:
    state = _seeded(rows).getrandbits(48)
    for at in range(len(rows)):
        state = (0x5DEECE66D * state + 11) % 2**48
        rows[at] = (state >> 17) % _POCKETS
    return rows


def python_spins(rows: Array) -> Array:
    twister = _seeded(rows)
    rows[:, 0] = [int(twister.random() * _POCKETS) for _ in rows]
    return rows


def shuffles_from_a_small_seed(rows: Array) -> Array:
    twister, size = random.Random(_seeded(rows).getrandbits(16)), rows.shape[1]
    for at in range(len(rows)):
        twister.shuffle(deck := list(range(size)))
        rows[at] = np.array(deck)
    return rows

"""Our model of NumPy's default_rng: O'Neill's PCG64, with its state set by a SeedSequence."""

import numpy as np

from rng.arrays import Array
from rng.jit import inline, kernel

_U, _W = np.uint32, np.uint64
_HIGH, _LOW = _W(0x2360ED051FC65DA4), _W(0x4385DF649FCCF645)
"""The halves of the multiplier."""
_POOL, _HALF, _MASK = 4, _W(32), _W(0xFFFFFFFF)


def _keys(first: int, factor: int, count: int) -> Array:
    return np.array([first * factor**n % 2**32 for n in range(count + 1)], _U)


_KEYS_IN, _KEYS_OUT = _keys(0x43B0D7E5, 0x931E8875, 16), _keys(0x8B51F9DD, 0x58F38DED, 8)


@inline
def _hashed(word: np.uint32, keys: Array, turn: int) -> np.uint32:
    """SeedSequence's hash of a word. Its key moves on at each turn."""
    word = _U(_U(word ^ keys[turn]) * keys[turn + 1])
    return _U(word ^ word >> _U(16))


@inline
def _stepped(high: np.uint64, low: np.uint64, plus: Array) -> tuple[np.uint64, np.uint64]:
    """The state times the multiplier, plus the increment, in halves of 64 bits."""
    middle = (low >> _HALF) * (_LOW & _MASK) + ((low & _MASK) * (_LOW & _MASK) >> _HALF)
    carried = (middle & _MASK) + (low & _MASK) * (_LOW >> _HALF)
    over = (low >> _HALF) * (_LOW >> _HALF) + (middle >> _HALF) + (carried >> _HALF)
    lower = low * _LOW + plus[1]
    return over + low * _HIGH + high * _LOW + plus[0] + _W(lower < plus[1]), lower


@kernel
def fill_words(seeds: Array, count: int, work: Array) -> None:
    """By word and seed. Each output gives two words, its lower half first."""
    pool, start = np.empty(_POOL, _U), np.empty(_POOL, _W)
    plus = start[2:]
    for lane in range(len(seeds)):
        for at in range(_POOL):
            pool[at] = _hashed(_U(seeds[lane] >> 32 * at if at < 2 else 0), _KEYS_IN, at)
        turn = _POOL
        for source in range(_POOL):
            for at in range(_POOL):
                if at != source:
                    other = _hashed(pool[source], _KEYS_IN, turn)
                    mixed = _U(_U(0xCA01F9DD) * pool[at] - _U(0x4973F715) * other)
                    pool[at], turn = mixed ^ mixed >> _U(16), turn + 1
        for at in range(_POOL):
            lower = _hashed(pool[2 * at % _POOL], _KEYS_OUT, 2 * at)
            upper = _hashed(pool[(2 * at + 1) % _POOL], _KEYS_OUT, 2 * at + 1)
            start[at] = _W(upper) << _HALF | _W(lower)
        plus[0], plus[1] = plus[0] << _W(1) | plus[1] >> _W(63), plus[1] << _W(1) | _W(1)
        low = start[1] + plus[1]
        high, low = _stepped(start[0] + plus[0] + _W(low < plus[1]), low, plus)
        for at in range(0, count, 2):
            high, low = _stepped(high, low, plus)
            folded, turns = high ^ low, high >> _W(58)
            output = folded >> turns | folded << (_W(64) - turns & _W(63))
            work[at, lane], work[at + 1, lane] = output & _MASK, output >> _HALF

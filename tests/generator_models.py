"""Plain models of the languages' default generators, from their published descriptions. Each takes
a seed, and gives a function from a bound to the next value under it. None imports the product."""

import random
from collections import deque

import numpy as np

ALL_64 = (1 << 64) - 1


def _lcg48(state):
    while True:
        state = (state * 0x5DEECE66D + 11) % (1 << 48)
        yield state


def java_int(seed):
    states = _lcg48(seed ^ 0x5DEECE66D)
    return lambda n: (next(states) >> 17) % n if n & n - 1 else next(states) * n >> 48


def java_double(seed):
    states = _lcg48(seed ^ 0x5DEECE66D)
    return lambda n: ((next(states) >> 22 << 27) + (next(states) >> 21)) * n >> 53


def drand48(seed):
    states = _lcg48(seed << 16 | 0x330E)
    return lambda n: next(states) * n >> 48


def lcg64(seed):
    def below(n):
        nonlocal seed
        seed = seed * 6364136223846793005 + 1442695040888963407 & ALL_64
        return seed * n >> 64

    return below


def msvc(seed):
    def below(n):
        nonlocal seed
        seed = (seed * 214013 + 2531011) % (1 << 32)
        return (seed >> 16 & 32767) * n >> 15

    return below


def minstd(seed):
    def below(n):
        nonlocal seed
        seed = seed * 16807 % (2**31 - 1)
        return (seed - 1) * n // (2**31 - 2)

    return below


def glibc(seed):
    signed = seed - (seed >> 31 << 32)
    first = [seed, *(signed * pow(16807, n, 2**31 - 1) % (2**31 - 1) for n in range(1, 31))]
    words = deque(first + first[:3], 31)

    def below(n):
        words.append((words[0] + words[-3]) % (1 << 32))
        return (words[-1] >> 1) % n

    for _ in range(310):
        below(2)
    return below


def v8(seed):
    state, cache = [seed * 0x9E3779B97F4A7C15 & ALL_64, 0x1234567 + seed], []

    def below(n):
        for _ in range(0 if cache else 64):
            one, two = state
            one = (one ^ one << 23) & ALL_64
            state[:] = two, one ^ one >> 17 ^ two ^ two >> 26
            cache.append(state[0] >> 12)
        return cache.pop() * n >> 52

    return below


def xorshift64(seed):
    def below(n):
        nonlocal seed
        seed ^= seed << 13 & ALL_64
        seed ^= seed >> 7
        seed ^= seed << 17 & ALL_64
        return seed * n >> 64

    return below


def _twister_words(seed):
    """NumPy's legacy generator is seeded as C++'s and PHP's are."""
    twister = np.random.RandomState(seed)
    while True:
        yield from twister.randint(1 << 32, size=4096, dtype=np.uint32).tolist()


def twister_multiply(seed):
    words = _twister_words(seed)
    return lambda n: next(words) * n >> 32


def twister_remainder(seed):
    words = _twister_words(seed)
    return lambda n: next(words) % n


def python_double(seed):
    twister = random.Random(seed)
    return lambda n: int(twister.random() * n)


def python_int(seed):
    return random.Random(seed).randrange


def numpy_int(seed):
    return np.random.RandomState(seed).randint


def values(below, size, count, per_draw=1, others=0):
    """After each draw, the program makes `others` calls for something else."""
    calls = [below(size) for _ in range(count * (per_draw + others))]
    return np.array(calls).reshape(count, -1)[:, :per_draw]


def down(below, deck, count):
    for last in range(len(deck) - 1, max(0, len(deck) - 1 - count), -1):
        other = below(last + 1)
        deck[last], deck[other] = deck[other], deck[last]
    return deck if count == len(deck) else deck[::-1]


def up(below, deck, count):
    for first in range(min(count, len(deck) - 1)):
        other = first + below(len(deck) - first)
        deck[first], deck[other] = deck[other], deck[first]
    return deck


def removing(below, deck, count):
    return [deck.pop(below(len(deck)) if deck[1:] else 0) for _ in range(count)]


def growing(below, deck, count):
    for last in range(1, len(deck)):
        other = below(last + 1)
        deck[last], deck[other] = deck[other], deck[last]
    return deck


def gnu(below, deck, count):
    """For an even deck."""
    others = [below(2)]
    for last in range(2, len(deck), 2):
        others += divmod(below((last + 1) * (last + 2)), last + 2)
    return growing(lambda n: others[n - 2], deck, count)


def deals(below, form, count, deck=range(52), cards=None, in_place=False, others=0):
    rows, order = [], list(deck)
    for _ in range(count):
        rows.append(list(form(below, list(order), cards or len(order)))[:cards])
        order = rows[-1] if in_place else order
        for _ in range(others):
            below(2)
    return np.array(rows)

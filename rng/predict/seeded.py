"""Our models of the known generators' first words, for many seeds side by side, and of how each
language scales a word. The Mersenne Twister is Matsumoto and Nishimura's (ACM TOMACS 8, 1998),
with the two ways of seeding that they gave in 2002."""

import numpy as np

from rng.arrays import Array
from rng.jit import index, inline, inline_compiled, kernel, lowest_bit
from rng.predict import pcg
from rng.unaligned import equal_bytes

GENRAND, BY_ARRAY, ADDITIVE, JAVA, SPLITMIX, PCG = range(6)
"""The generators. The first two are the Twister, seeded by a number and by a list of numbers."""
REMAINDER, MULTIPLY, DOUBLE, TOP_BITS, MASK, HALVED, NEXT_INT, SPLIT_INT = range(8)
"""The ways to scale."""
LANES = 128
_STATE, _SHIFT, _DROPPED = 624, 397, 344
_VALUE, _BOUND, _BITS, _ENDS_DRAW = range(4)
"""The rows of an array of calls. _BITS is the length of the bound."""
_FEW = 10
_U = np.uint32


def first_words(generator: int, seed: int, count: int) -> Array:
    work = np.zeros((rows_needed(count), 1), _U)
    start = fill(generator, np.array([seed], np.int64), count, work)
    return work[start : start + count, 0]


@kernel
def rows_needed(count: int) -> int:
    """In the array that `fill` works in."""
    return _STATE + 2 * count


@inline_compiled
def _seed_by_number(seeds: Array, stop: int, work: Array) -> None:
    """Each word of the state follows from the one before."""
    for lane in range(len(seeds)):
        work[0, lane] = seeds[lane]
    for at in range(1, stop):
        before, row, place = work[at - 1], work[at], _U(at)
        for lane in range(len(seeds)):
            word = before[index(lane)]
            row[index(lane)] = _U(_U(1812433253) * _U(word ^ word >> _U(30))) + place


@kernel
def _stir(before: Array, row: Array, place: np.uint32) -> None:
    """The second pass of `_seed_by_list`, on one word of the state."""
    for lane in range(len(row)):
        word = before[index(lane)]
        mixed = _U(_U(1566083941) * _U(word ^ word >> _U(30)))
        row[index(lane)] = _U(row[index(lane)] ^ mixed) - place


@kernel
def _mix_in(before: Array, row: Array, key: Array, plain: np.uint32) -> None:
    """Its first pass. `plain` is the word before any key was mixed in."""
    for lane in range(len(row)):
        word = before[index(lane)]
        mixed = _U(_U(1664525) * _U(word ^ word >> _U(30)))
        row[index(lane)] = _U(plain ^ mixed) + key[index(lane)]


@inline_compiled
def _seed_by_list(seeds: Array, work: Array) -> None:
    """The key is the seed's words of 32 bits, the lowest first. It is stirred into the state of
    the seed 19650218, which is then stirred once more."""
    keys, plain = work[_STATE : _STATE + 2], _U(19650218)
    for lane in range(len(seeds)):
        keys[0, lane], work[0, lane] = seeds[lane], plain
        keys[1, lane] = (seeds[lane] >> 32) + 1 if seeds[lane] >> 32 else seeds[lane]
    for at in range(1, _STATE):
        plain = _U(_U(1812433253) * _U(plain ^ plain >> _U(30)) + at)
        _mix_in(work[at - 1], work[at], keys[at - 1 & 1], plain)
    for lane in range(len(seeds)):
        word = work[_STATE - 1, lane]
        work[1, lane] = (work[1, lane] ^ _U(_U(1664525) * _U(word ^ word >> _U(30)))) + keys[
            1, lane
        ]
    for at in range(2, _STATE):
        _stir(work[at - 1], work[at], _U(at))
    _stir(work[_STATE - 1], work[1], _U(1))
    for lane in range(len(seeds)):
        work[0, lane] = 1 << 31


@inline_compiled
def _twist(lanes: int, count: int, work: Array) -> None:
    """The next `count` words of the state go after it, and their tempered forms after those."""
    for at in range(count):
        one, two, far = work[at], work[at + 1], work[at + _SHIFT]
        new, out = work[_STATE + at], work[_STATE + count + at]
        for lane in range(lanes):
            joined = _U(one[index(lane)] & _U(1 << 31) | two[index(lane)] & _U((1 << 31) - 1))
            word = _U(far[index(lane)] ^ joined >> _U(1) ^ _U(0x9908B0DF) * (joined & _U(1)))
            new[index(lane)] = word
        for lane in range(lanes):
            word = _U(new[index(lane)] ^ new[index(lane)] >> _U(11))
            word = _U(word ^ word << _U(7) & _U(0x9D2C5680))
            word = _U(word ^ word << _U(15) & _U(0xEFC60000))
            out[index(lane)] = word ^ word >> _U(18)


@inline
def _additive(seeds: Array, count: int, work: Array) -> None:
    """glibc's srand fills 31 words by minstd. Each later one adds those 3 and 31 before. rand()
    is a word without its lowest bit."""
    for lane in range(len(seeds)):
        work[0, lane] = seeds[lane] if _U(seeds[lane]) else 1
    for at in range(1, 31):
        for lane in range(len(seeds)):
            word = np.int64(np.int32(work[at - 1, index(lane)]))
            word = 16807 * (word + (word < 0) * 2 * (2**31 - 1))
            word = (word & 2**31 - 1) + (word >> 31)
            work[at, index(lane)] = word - (word >= 2**31 - 1) * (2**31 - 1)
    for at in range(3):
        for lane in range(len(seeds)):
            work[31 + at, index(lane)] = work[at, index(lane)]
    for at in range(34, _DROPPED + count):
        near, far, row = work[at - 3], work[at - 31], work[at]
        for lane in range(len(seeds)):
            row[index(lane)] = near[index(lane)] + far[index(lane)]


@kernel
def fill(generator: int, seeds: Array, count: int, work: Array) -> int:
    """Works out the first `count` words of 32 bits for each seed. They lie in `work`, by word and
    seed, from the row that this returns."""
    if generator == PCG:
        pcg.fill_words(seeds, count, work)
        return 0
    if generator == ADDITIVE:
        _additive(seeds, count, work)
        return _DROPPED
    if generator in (GENRAND, BY_ARRAY):
        if generator == GENRAND:
            _seed_by_number(seeds, min(_STATE, _SHIFT + count), work)
        else:
            _seed_by_list(seeds, work)
        _twist(len(seeds), count, work)
        return _STATE + count
    for lane in range(len(seeds)):
        state = np.uint64(seeds[lane] ^ 0x5DEECE66D if generator == JAVA else seeds[lane])
        for at in range(count):
            if generator == JAVA:
                state = state * np.uint64(0x5DEECE66D) + np.uint64(11)
                work[at, lane] = state >> np.uint64(16)
            else:
                state += np.uint64(0x9E3779B97F4A7C15)
                mixed = (state ^ state >> np.uint64(33)) * np.uint64(0x62A9D9ED799705F5)
                mixed = (mixed ^ mixed >> np.uint64(28)) * np.uint64(0xCB24D0A5C88C35B3)
                work[at, lane] = mixed >> np.uint64(32)
    return 0


@inline
def _scaled(scaling: int, word: int, bound: int, bits: int) -> int:
    """A value of `bound` or more is one that the caller drops. `bits` is the bound's length."""
    is_power = not bound & bound - 1
    if scaling == TOP_BITS:
        return word >> 32 - bits
    if scaling == MASK or (scaling == SPLIT_INT and is_power):
        return word & (1 << bits - is_power) - 1
    if scaling in (MULTIPLY, DOUBLE) or (scaling == NEXT_INT and is_power):
        return word * bound >> 32
    return int(_U(word >> (scaling != REMAINDER)) % _U(bound))


@inline_compiled
def _matched(
    words: Array, at: int, stop: int, lane: int, calls: Array, how: tuple[int, int, int]
) -> int:
    """How many leading calls a lane's words from `at` give, or all if the words stop first."""
    reading, scaling, between = how
    size = 2 if scaling == DOUBLE else 1
    for call in range(calls.shape[2]):
        value = bound = calls[reading, _BOUND, call]
        while value >= bound:
            if at >= stop:
                return int(calls.shape[2])
            word = int(np.int64(words[index(at), index(lane)]))
            value, at = _scaled(scaling, word, bound, calls[reading, _BITS, call]), at + size
        if value != calls[reading, _VALUE, call]:
            return call
        at += between * size * calls[reading, _ENDS_DRAW, call]
    return int(calls.shape[2])


@kernel
def calls_matched(words: Array, calls: Array, scaling: int, between: int) -> int:
    """How many leading calls these words give, with `between` other calls after each draw."""
    by_lane, by_reading = words.reshape(-1, 1), calls.reshape(1, len(calls), -1)
    return _matched(by_lane, 0, len(words), 0, by_reading, (0, scaling, between))


@inline_compiled
def _first_values(scaling: int, words: Array, bound: int, bits: int, values: Array) -> None:
    """What each of these words gives. The common ways have a loop each, for vector instructions."""
    if scaling in (REMAINDER, HALVED):
        inverse, halving = 1 / bound, _U(scaling == HALVED)
        for lane in range(LANES):
            word = float(words[index(lane)] >> halving)
            values[index(lane)] = np.int32(word - bound * np.floor((word + 0.5) * inverse))
    elif scaling in (MULTIPLY, DOUBLE):
        for lane in range(LANES):
            values[index(lane)] = np.uint64(words[index(lane)]) * np.uint64(bound) >> np.uint64(32)
    elif scaling == TOP_BITS:
        for lane in range(LANES):
            values[index(lane)] = words[index(lane)] >> _U(32 - bits)
    else:
        for lane in range(LANES):
            values[index(lane)] = _scaled(scaling, int(np.int64(words[index(lane)])), bound, bits)


@kernel
def search(
    generator: int, start: int, stop: int, trials: Array, betweens: int, calls: Array, needed: Array
) -> tuple[int, int, int]:
    """The first seed from `start` to `stop` that gives some trial's calls, that trial, and the
    words between its draws, which are fewer than `betweens`. The seed is -1 if there is none.

    A trial is a place among `calls`, a scaling, and how many words are skipped at the start. The
    last trial skips the most. `needed` has how many of those calls must match. A few words are
    worked out for many seeds at once, and only a seed that fits them all has more worked out."""
    few, most = _FEW * betweens + trials[-1, 2], 64 * calls.shape[2]
    work, alone = np.zeros((rows_needed(few), LANES), _U), np.zeros((rows_needed(most), 1), _U)
    seeds, values = np.empty(LANES, np.int64), np.empty(LANES, np.int32)
    fits = np.empty(LANES, np.uint8)
    for first in range(start, stop, LANES):
        for lane in range(LANES):
            seeds[lane] = min(first + lane, stop - 1)
        row = fill(generator, seeds, few, work)
        for trial in range(len(trials)):
            reading, scaling, skipped = trials[trial, 0], trials[trial, 1], trials[trial, 2]
            wanted, bound = calls[reading, _VALUE, 0], calls[reading, _BOUND, 0]
            enough = needed[reading]
            _first_values(scaling, work[row + skipped], bound, calls[reading, _BITS, 0], values)
            # A first word that is dropped is left to the trial that skips one more, if any does.
            dropped = bound if skipped == few - _FEW * betweens else 1 << 31
            for lane in range(LANES):
                fits[index(lane)] = (values[index(lane)] == wanted) | (
                    values[index(lane)] >= dropped
                )
            for half in range(0, LANES, 64):
                fitting = equal_bytes(fits, half, 1)
                while fitting:
                    lane, fitting = half + lowest_bit(fitting), fitting & fitting - np.uint64(1)
                    for between in range(betweens):
                        how = reading, scaling, between
                        matched = _matched(work, row + skipped, row + few, lane, calls, how)
                        if not matched:  # no word lies between draws before the first
                            break
                        if matched < enough:
                            continue
                        at = fill(generator, seeds[lane : lane + 1], most, alone)
                        if _matched(alone, at + skipped, at + most, 0, calls, how) >= enough:
                            return int(seeds[lane]), trial, between
    return -1, 0, 0

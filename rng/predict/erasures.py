"""Linear generators, seen through the one bit of each call that its scaling lets through.

Scaling by multiplication shows the top bit, except at the middle value of an odd range. Scaling by
a remainder shows the lowest bit, if the range is even. A bit that does not show is an unknown in
the generator's recurrence. Null: the bits that show are independent and fair. Each equation that
is left once the unknowns are solved for then holds half of the time.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import index, kernel, lowest_bit
from rng.predict import known, linear
from rng.predict.calls import Calls, DrawSeries
from rng.predict.proof import Proof
from rng.predict.seeded import GENRAND, first_words

UNKNOWN, TWISTER_BITS = 2, 19_937
_CHECKS, _MOST_UNKNOWNS, _BATCH, _LONGEST_READ = 400, 5200, 64, 1 << 20
_BITS_FOR_TAPS = 2 * TWISTER_BITS + 64
_ODD_STRIDES = (1, 3, 5, 7)
"""Every second bit of a linear sequence follows the same recurrence, so these cover 1 to 8."""
_ALL_64 = (1 << 64) - 1


def _taps_of(bits: Array) -> Bytes:
    """The oldest bit's first."""
    length, taps = linear.recurrence(bits)
    return np.frombuffer(f"{taps:0{length + 1}b}".encode(), np.uint8) - np.uint8(ord("0"))


@cache
def _twister_taps(stride: int) -> Bytes:
    return _taps_of(first_words(GENRAND, 1, _BITS_FOR_TAPS * stride)[::stride] >> 31)


@cache
def _twister_64_taps() -> Bytes:
    """Of Nishimura's generator (ACM TOMACS 10, 2000). Any bit of its state will do."""
    state, lower = [n * 0x9E3779B97F4A7C15 & _ALL_64 for n in range(1, 313)], (1 << 31) - 1
    for at in range(_BITS_FOR_TAPS):
        joined = state[at] & ~lower | state[at + 1] & lower
        state.append(state[at + 156] ^ joined >> 1 ^ 0xB5026F5AA96619E9 * (joined & 1))
    return _taps_of(np.array([word >> 63 for word in state[312:]]))


@cache
def _v8_taps(stride: int) -> Bytes:
    """Of Vigna's xorshift128+ with the shifts 23, 17 and 26, whose state V8 hands out as it is."""
    one, two, bits = 1, 2, []
    for _ in range(400 * stride):
        one = (one ^ one << 23) & _ALL_64
        one, two = two, one ^ one >> 17 ^ two ^ two >> 26
        bits.append(one >> 63)
    return _taps_of(np.array(bits[::stride]))


def top_bits(values: Array, bounds: Array | int) -> Bytes:
    twice = 2 * values.astype(np.int64) + 1
    return np.where(twice == bounds, UNKNOWN, twice > bounds).astype(np.uint8)


def attempts(readings: Iterable[Calls]) -> Iterator[Proof | None]:
    tried = set[bytes]()
    for calls in readings:
        if calls.bounds.max() > 2**53:
            continue
        # A draw of several values may be followed by calls that the data does not show.
        others = () if calls.steps else range(1 if len(calls.bounds) == 1 else 3)
        bits = top_bits(calls.values[: 2 + 100_000 // len(calls.bounds)], calls.bounds)
        for more in others:
            padded = np.pad(bits, ((0, 0), (0, more)), constant_values=UNKNOWN).ravel()
            where = f", undone as {calls.form}" if calls.form else ""
            yield from _of_known(padded, _ODD_STRIDES if calls.flat and not more else (1,), where)
        for series in calls.series():
            if (key := series.values[:256].tobytes()) not in tried:
                tried.add(key)
                yield from _of_any(series)


def _of_known(bits: Bytes, strides: Iterable[int], where: str) -> Iterator[Proof | None]:
    for stride in strides:
        # V8 fills 64 values at a time and hands them out from the last. Every 64th is in order.
        yield _proved(bits[::_BATCH], _v8_taps(stride), known.V8, where, _BATCH)
        if len(bits) > TWISTER_BITS + _CHECKS:
            yield _proved(bits, _twister_taps(stride), known.TWISTER, where)
    if len(bits) > TWISTER_BITS + _CHECKS:
        yield _proved(bits, _twister_64_taps(), known.TWISTER_64, where)


def _of_any(series: DrawSeries) -> Iterator[Proof | None]:
    """Berlekamp and Massey's algorithm needs no constants, but it needs every bit."""
    values, size = series.values[:_LONGEST_READ], series.size
    bits = top_bits(values, size)
    if size % 2:
        for step in (1, _BATCH):
            gaps = np.flatnonzero(np.concatenate([[True], bits[::step] == UNKNOWN, [True]]))
            start, stop = gaps[np.argmax(np.diff(gaps)) :][:2].tolist()
            taps = _taps_of(bits[::step][start : stop - 1])
            if 2 * len(taps) + 16 < stop - start:
                named = known.V8 if np.array_equal(taps, _v8_taps(1)) else None
                yield _proved(bits[step * (stop - 1) :: step], taps, named, series.where, step)
    elif series.where:  # a plain series has the test linear-complexity
        ends = (("The upper or lower half", bits), ("The lowest bit", values % 2))
        for (name, own), twister in zip(
            ends, (known.TWISTER, known.TWISTER_REMAINDER), strict=True
        ):
            found = linear.BitSeries(f"{name} of the values{series.where},", own[:44_000], 1)
            if len(own) >= linear.LEAST_BITS and (proof := linear.predict(found, 1000)):
                yield replace(proof, generator=named_by_length(proof, twister))


def named_by_length(proof: Proof, twister: known.KnownGenerator) -> known.KnownGenerator | None:
    """By the length of the recurrence in a proof of `linear.predict`."""
    return {TWISTER_BITS: twister, 128 * _BATCH: known.V8, 527: known.GLIBC}.get(proof.length)


def _proved(
    bits: Bytes, taps: Bytes, generator: known.KnownGenerator | None, where: str, step: int = 1
) -> Proof | None:
    length = len(taps) - 1
    unknowns = np.cumsum(bits == UNKNOWN)
    # One equation for each bit after the first `length`, less one for each unknown.
    checks = np.arange(1, len(bits) + 1) - length - unknowns
    wanted = min(_CHECKS, checks[-1]) if len(bits) else 0
    if wanted < _CHECKS // 4 or unknowns[stop := int(np.argmax(checks >= wanted))] > _MOST_UNKNOWNS:
        return None
    used = np.ascontiguousarray(bits[: stop + 1])
    if not 1 / 3 < used[used != UNKNOWN].mean() < 2 / 3:
        return None  # bits that hardly vary fit any recurrence
    if (held := _checks_that_hold(used, taps, np.flatnonzero(used == UNKNOWN))) < wanted:
        return None
    return Proof(
        f"The upper or lower half of the values{where}{',' if where else ''} follows a linear "
        f"recurrence of length {length:,}",
        (stop + 1 - held) * step,
        held,
        "bits, each from those before it",
        math.log(1e4) - held * math.log(2),
        generator,
    )


@kernel
def _checks_that_hold(bits: Bytes, taps: Bytes, unknown: Array) -> int:
    """Takes the recurrence at each place in turn, by Gaussian elimination over the `unknown`
    places. Counts the equations that follow from earlier ones, or gives 0 if any of those fails.

    Column 0 is the latest unknown, so that a new one is solved for at once. The last column is the
    sum of the known bits."""
    count, length = len(unknown), len(taps)
    words = count // 64 + 1
    solved, row = np.zeros((count, words), np.uint64), np.zeros(words, np.uint64)
    has, ones, held = np.zeros(count, np.bool_), bits & np.uint8(1), 0
    for start in range(len(bits) - length + 1):
        window, parity = ones[start:], np.uint8(0)
        for at in range(length):
            parity = np.uint8(parity ^ window[index(at)] & taps[index(at)])
        row[:] = 0
        row[count >> 6] = np.uint64(parity) << np.uint64(count & 63)
        for place in range(
            np.searchsorted(unknown, start), np.searchsorted(unknown, start + length)
        ):
            column = count - 1 - place
            row[column >> 6] |= np.uint64(taps[unknown[place] - start]) << np.uint64(column & 63)
        word = 0
        while True:
            while word < words and not row[word]:
                word += 1
            if word == words:
                held += 1
                break
            column = 64 * word + lowest_bit(row[word])
            if column == count:
                return 0
            if not has[column]:
                has[column] = True
                for at in range(word, words):
                    solved[column, at] = row[at]
                break
            for at in range(word, words):
                row[index(at)] ^= solved[index(column), index(at)]
    return held

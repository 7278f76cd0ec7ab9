"""Bits that follow a linear recurrence, found by Berlekamp and Massey's algorithm.

Null: the bits are independent and fair. Their shortest recurrence is then about half as long as
they are. The bits of a linear generator need no more than its state (Massey, IEEE Trans. Inform.
Theory 15, 1969).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.jit import index, kernel
from rng.predict.proof import Proof
from rng.predict.record import Output, PredictionTest

LONGEST_STATE = 50_000
LEAST_BITS = 400
_MARGIN = 24
_MOST_PROVED = 2000
ENOUGH_BITS = 2 * (LONGEST_STATE + _MARGIN) + _MOST_PROVED
_FAMILIES = {
    19_937: "the Mersenne Twister MT19937, as in Python, PHP, Ruby and C++",
    44_497: "a WELL or SFMT generator",
    8192: "xorshift128+ handed out 64 at a time in reverse, as by Math.random() in Node and Chrome",
    527: "an additive generator with lags 3 and 31, as in the C library's random()",
    **dict.fromkeys(
        (32, 64, 96, 128, 160, 256, 512, 1024), "an xorshift or other linear generator"
    ),
}


@dataclass(frozen=True)
class BitSeries:
    """One bit of every `stride`-th value."""

    name: str
    bits: Array
    stride: int


def bit_series_of(values: Array, size: int, strides: tuple[int, ...]) -> Iterator[BitSeries]:
    """Every bit of a word. Of another range, the bits that scaling by a multiplication or by a
    remainder lets through: as many at each end as 2 divides the range."""
    twos = (size & -size).bit_length() - 1
    high_bits = 0 if size == 1 << twos else min(twos, 3)
    for stride in strides:
        for offset in range(stride):
            some = values[offset::stride][:ENOUGH_BITS].astype(np.uint64)
            if len(some) < LEAST_BITS:
                continue
            of = "each value" if stride == 1 else f"one value in every {stride}"
            for bit in range(twos):
                yield BitSeries(f"Bit {bit} of {of}", some >> np.uint64(bit) & np.uint64(1), stride)
            for depth in range(1, 1 + high_bits):
                part = some // np.uint64(size >> depth) & np.uint64(1)
                name = "upper or lower half" if depth == 1 else f"binary digit {depth}"
                yield BitSeries(f"The {name} of {of}", part, stride)


def complexity(bits: Array) -> int:
    packed = np.packbits(bits.astype(np.uint8), bitorder="little")
    words = np.zeros(len(bits) // 64 + 3, np.uint64)
    words.view(np.uint8)[: len(packed)] = packed
    return _complexity(words, len(bits))


@kernel
def _complexity(errors: Array, count: int) -> int:
    """The length of the shortest linear recurrence for `count` packed bits, by Berlekamp and
    Massey's algorithm. It overwrites the bits.

    In place of each polynomial, it keeps the errors that the polynomial would make on the bits to
    come. A step is then one shifted exclusive-or, which vector instructions do quickly.
    """
    older, spare = np.zeros_like(errors), np.zeros_like(errors)
    length, origin, one = 0, 0, np.uint64(1)
    # The first older polynomial is 1, placed one step before the start, where it errs.
    older[0] = errors[0] << one | one
    for word in range(1, len(errors)):
        older[word] = errors[word] << one | errors[word - 1] >> np.uint64(63)
    for step in range(count):
        if not errors[step >> 6] >> np.uint64(step & 63) & one:
            continue
        first, stop = step >> 6, (count >> 6) + 1
        grows = 2 * length <= step
        # Bit `origin` of the older errors falls on this step.
        words, bits = (step - origin) >> 6, np.uint64((step - origin) & 63)
        own, high = errors[first:stop], older[first - words :]
        carry = older[first - words - 1] if first > words else np.uint64(0)
        back = np.uint64(63) - bits
        if grows:  # these errors become the older ones, so the new ones go elsewhere
            new = spare[first:stop]
            new[0] = own[0] ^ (high[0] << bits | carry >> back >> one)
            for i in range(1, len(own)):
                shifted = high[index(i)] << bits | high[index(i - 1)] >> back >> one
                new[index(i)] = own[index(i)] ^ shifted
            errors, older, spare = spare, errors, older
            length, origin = step + 1 - length, step
        else:
            own[0] ^= high[0] << bits | carry >> back >> one
            for i in range(1, len(own)):
                own[index(i)] ^= high[index(i)] << bits | high[index(i - 1)] >> back >> one
    return length


def recurrence(bits: Array) -> tuple[int, int]:
    """The shortest recurrence's length, and its taps: bit j is for the bit j places back."""
    stream = int.from_bytes(
        np.packbits(bits.astype(np.uint8), bitorder="little").tobytes(), "little"
    )
    taps = older = 1
    errors, older_errors = stream, stream << 1 | 1
    length, gap = 0, 1
    for step in range(len(bits)):
        if errors & 1:
            replaced = taps, errors
            taps, errors = taps ^ older << gap, errors ^ older_errors
            if 2 * length <= step:
                (older, older_errors), length, gap = replaced, step + 1 - length, 0
        errors, gap = errors >> 1, gap + 1
    return length, taps


def predict(series: BitSeries, searched: int) -> Proof | None:
    proved = min(_MOST_PROVED, max(200, len(series.bits) // 64))
    known, later = series.bits[:-proved], series.bits[-proved:]
    # A stuck or lopsided bit is easy to guess, but that is a bias, for other tests to name.
    if not proved / 4 <= int(later.sum()) <= 3 * proved / 4:
        return None
    length = complexity(known)
    if length > len(known) // 2 - _MARGIN:
        return None
    known = known[: 2 * (length + _MARGIN)]
    length, taps = recurrence(known)
    later = series.bits[len(known) :][:proved].tolist()
    state = int("".join(map(str, known[-length:].tolist())), 2) if length else 0
    for bit in later:  # each guess is made from earlier guesses, never from the file
        guess = (state << 1 & taps).bit_count() & 1
        if guess != bit:
            return None
        state = (state << 1 | guess) & (1 << length) - 1
    family = _FAMILIES.get(length)
    if (length - 1).bit_count() == 1:  # a bit that turns over every 2**n steps
        family = "a congruential generator whose modulus is a power of two"
    return Proof(
        f"{series.name} follows a linear recurrence of length {length:,}"
        + (f", which points to {family}" if family else ""),
        len(known) * series.stride,
        proved,
        "bits",
        math.log(searched) - proved * math.log(2),
        length=length,
    )


def _attempts(output: Output) -> Iterator[Proof | None]:
    searched = sum(output.strides) * (output.size.bit_length() + 3)
    for series in bit_series_of(output.values, output.size, output.strides):
        yield predict(series, searched)


LINEAR_COMPLEXITY = PredictionTest(
    id="linear-complexity",
    description="Seeks a linear recurrence, of up to 50,000 terms, in each bit position. It fails "
    "only by predicting later bits without a miss. Finding none is no proof of strength.",
    source="Massey, IEEE Trans. Inform. Theory 15, 1969",
    least_data="400 values, in an even range",
    applies=lambda size: size % 2 == 0,
    least_values=LEAST_BITS,
    most_values=lambda stride: ENOUGH_BITS * stride,
    attempts=_attempts,
    whole_values=False,
)

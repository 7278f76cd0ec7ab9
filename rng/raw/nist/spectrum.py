"""Periodic features, by the discrete Fourier transform."""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from rng.arrays import Array, Bytes, Counts
from rng.jit import index, kernel
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import BitSequence, Measured, NistTest
from rng.raw.parts import squared_deviates
from rng.raw.pooling import mean_result
from rng.stats.result import Result

_THRESHOLD = 2.995732274
"""The power per bit that 95% of frequencies stay under: STS's figure for log 20."""
_ROUNDING_MARGIN = 5e-6
"""Single precision errs by about 2e-7 of the threshold. A power this near it is done again."""
_SIGNS = 2 * np.unpackbits(np.arange(256, dtype=np.uint8)).reshape(256, 8).astype(np.float32) - 1


@lru_cache(maxsize=1)
def _twiddles(n: int) -> tuple[int, Array]:
    """How many rows to fold n bits into, and the factors that go between the two transforms."""
    rows = 1 if n % 2 else next(r for r in range(math.isqrt(n), 0, -1) if n % r == 0)
    factors = np.empty((rows // 2 + 1, n // rows), np.complex64)
    for row in range(len(factors)):
        factors[row] = np.exp(-2j * np.pi * row / n * np.arange(n // rows))
    return rows, factors


def quiet_frequencies(data: Bytes, n: int) -> int:
    """How many of the first n // 2 frequencies have a power under the threshold.

    Many short transforms fit the cache and fill the vector registers, where one long one does
    neither (Bailey's four-step method).
    """
    rows, factors = _twiddles(n)
    # No name holds the signs, so that the second transform can reuse their memory.
    halfway = fft.rfft(_SIGNS.take(data, axis=0).ravel()[:n].reshape(rows, -1), axis=0)
    halfway *= factors
    spectrum = fft.fft(halfway, axis=1, overwrite_x=True)
    return _count_quiet(spectrum.view(np.float32), rows, data, n)


@kernel
def _count_quiet(spectrum: Array, rows: int, data: Bytes, n: int) -> int:
    """`spectrum[r]` holds the real and imaginary parts of frequencies r, r + rows, and so on."""
    low, high = (
        np.float32(n * _THRESHOLD * (1 - _ROUNDING_MARGIN)),
        np.float32(n * _THRESHOLD * (1 + _ROUNDING_MARGIN)),
    )
    quiet = 0
    for row in range(len(spectrum)):
        # A frequency past the middle stands for its mirror image, unless that is in the same row.
        own_mirror = row == 0 or 2 * row == rows
        columns = (n // 2 - row + rows - 1) // rows if own_mirror else n // rows
        under = near_or_under = 0
        for k in range(columns):
            power = spectrum[row, index(2 * k)] ** 2 + spectrum[row, index(2 * k + 1)] ** 2
            under += power < low
            near_or_under += power < high
        quiet += under
        for k in range(columns if near_or_under > under else 0):
            if low <= spectrum[row, 2 * k] ** 2 + spectrum[row, 2 * k + 1] ** 2 < high:
                quiet += _exact_power(data, n, row + rows * k) < n * _THRESHOLD
    return quiet


@kernel
def _exact_power(data: Bytes, n: int, frequency: int) -> float:
    """In double precision, a byte at a time. Zeros count as 0, which only frequency 0 notices."""
    angle, span = -2 * math.pi / n, 256
    of_byte, turn = np.zeros(256, np.complex128), np.zeros(span, np.complex128)
    for bit in range(8):
        phase = np.exp(1j * angle * ((7 - bit) * frequency % n))
        for lower in range(1 << bit):
            of_byte[(1 << bit) + lower] = of_byte[lower] + phase
    for i in range(span):
        turn[i] = np.exp(1j * angle * (8 * i * frequency % n))
    total = 0j
    for first in range(0, len(data), span):
        part = 0j
        for i in range(min(span, len(data) - first)):
            part += of_byte[data[index(first + i)]] * turn[i]
        total += part * np.exp(1j * angle * (8 * first * frequency % n))
    return abs(2 * total - (0 if frequency else n)) ** 2


def _spectrum(sequence: BitSequence) -> Measured:
    n = sequence.length
    quiet = quiet_frequencies(sequence.data, n)
    deviation = (quiet - 0.95 * n / 2) / math.sqrt(n * 0.95 * 0.05 / 4)
    return [math.erfc(abs(deviation) / math.sqrt(2))], np.array([quiet]), quiet


def quiet_moments(n: int) -> tuple[float, float]:
    """The count's mean and variance.

    Powers are exponential but for an Edgeworth term in 1/n, and frequency 0 is a squared normal.
    Their total is fixed (Parseval), which takes out the part of the variance that is linear in
    them, and leaves a divisor of 3.79 where STS has 4.
    """
    t, loud = _THRESHOLD, math.exp(-_THRESHOLD)
    mean = (n // 2 - 1) * (1 - loud * (1 - (t * t / 2 - t) / n)) + math.erf(math.sqrt(t / 2))
    return mean, n / 2 * (loud * (1 - loud) - (t * loud) ** 2)


def _judge_spectrum(sums: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: the frequencies whose power is under the threshold.

    Normal, two-sided. The few frequencies that are simple fractions of the length lie on a
    lattice, which the mean ignores, so an error of 1/sqrt(n) is forgiven. Needs 1,000 bits.
    Section 2.6.
    """
    n = given.sequence_length
    mean_error = n**-0.5 + 0.5 / sequences  # and half a step, because the count is whole
    return [mean_result(DFT.id, sequences, int(sums[0]), *quiet_moments(n), mean_error)]


DFT = NistTest(
    id="nist-dft",
    description="Looks for repeating features, by counting the peaks of the Fourier spectrum.",
    source="NIST SP 800-22, section 2.6",
    least_data="A sequence of 1,000 bits",
    sts_name="FFT",
    symptom="The bits have periodic features",
    measure=_spectrum,
    judge=_judge_spectrum,
    score=lambda quiet, given: squared_deviates(quiet, *quiet_moments(given.sequence_length)),
    shortest=lambda _: 1000,
)

"""Maurer's universal test: how well the bits could be compressed."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from rng.arrays import Array, Bytes, Counts, Floats
from rng.jit import index, kernel
from rng.raw.bits import field
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import BitSequence, Measured, NistTest
from rng.raw.pooling import mean_result
from rng.stats.result import Result
from rng.stats.spread import Scores

_STEPS_PER_BIT = 1024


class _Constants(NamedTuple):
    sts_mean: float
    sts_variance: float
    d: float
    e: float
    """K dependent distances have (d + e 2**L / K) times the variance of independent ones."""


_BY_WIDTH = {
    6: _Constants(5.2177052, 2.954, 0.3489769, 0.3941338),
    7: _Constants(6.1962507, 3.125, 0.3631815, 0.3813210),
    8: _Constants(7.1836656, 3.238, 0.3732189, 0.3730195),
    9: _Constants(8.1764248, 3.311, 0.3800637, 0.3677118),
    10: _Constants(9.1723243, 3.356, 0.3845867, 0.3643695),
    11: _Constants(10.170032, 3.384, 0.3874942, 0.3622979),
}


def _shortest(width: int) -> int:
    return 1010 * width << width


def _layout(length: int) -> tuple[int, int, int]:
    """The bits in a block, the blocks that only fill the table, and the blocks that are scored."""
    width = max(width for width in _BY_WIDTH if length >= _shortest(width))
    return width, 10 << width, length // width - (10 << width)


@cache
def _logarithms(width: int) -> Floats:
    """Of distances from 1 up to where their chance is negligible."""
    return np.log2(np.arange(1, 50 << width))


@kernel
def _score(data: Bytes, width: int, unscored: int, scored: int, logarithms: Floats) -> float:
    """The sum, over the scored blocks, of log2 of the distance back to the last equal block. All
    but the longest distances are looked up in `logarithms`."""
    last_seen = np.full(1 << width, -1, np.int64)
    total = 0.0
    for block in range(unscored + scored):
        value = index(field(data, block * width, width))
        between = block - last_seen[value] - 1
        last_seen[value] = block
        if block >= unscored:
            total += logarithms[between] if between < len(logarithms) else math.log2(between + 1)
    return total


def _universal(sequence: BitSequence) -> Measured:
    width, unscored, scored = _layout(sequence.length)
    total = _score(sequence.data, width, unscored, scored, _logarithms(width))
    constants = _BY_WIDTH[width]
    factor = 0.7 - 0.8 / width + (4 + 32 / width) * scored ** (-3 / width) / 15
    deviation = factor * math.sqrt(constants.sts_variance / scored)
    p = math.erfc(abs(total / scored - constants.sts_mean) / (math.sqrt(2) * deviation))
    return [p], np.array([round(total * _STEPS_PER_BIT)]), total / scored


def score_moments(length: int) -> tuple[float, float]:
    """The mean and variance of a sequence's mean score."""
    width, _, scored = _layout(length)
    logarithms = _logarithms(width)
    chances = 0.5**width * (1 - 0.5**width) ** np.arange(len(logarithms))
    mean = float(chances @ logarithms)
    dependence = _BY_WIDTH[width].d + _BY_WIDTH[width].e * 2**width / scored
    return mean, dependence * float(chances @ (logarithms - mean) ** 2) / scored


def _score_universal(means: Array, given: NistParameters) -> Scores:
    mean, variance = score_moments(given.sequence_length)
    return Scores((means - mean) ** 2 / variance, 1, _layout(given.sequence_length)[2])


def _judge_universal(sums: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: the mean log distance back to an equal block.

    Normal, two-sided, with the exact mean, and the variance of Coron and Naccache (Selected Areas
    in Cryptography, 1998), where STS has Maurer's estimate. Needs 387,840 bits. Section 2.9.
    """
    total = int(sums[0]) / _STEPS_PER_BIT / _layout(given.sequence_length)[2]
    return [mean_result(UNIVERSAL.id, sequences, total, *score_moments(given.sequence_length))]


UNIVERSAL = NistTest(
    id="nist-universal",
    description="Measures how soon short blocks of bits come back, which shows whether the data "
    "could be compressed (Maurer).",
    source="NIST SP 800-22, section 2.9",
    least_data="A sequence of 387,840 bits",
    sts_name="Universal",
    symptom="Blocks of bits come back too soon or too regularly",
    measure=_universal,
    judge=_judge_universal,
    score=_score_universal,
    shortest=lambda _: _shortest(min(_BY_WIDTH)),
)

"""Ones against zeros: in all, in blocks, in runs, and as a running sum."""

import math

import numpy as np
from scipy import special

from rng.arrays import Array, Counts
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import BitSequence, Measured, NistTest, ones_by_block
from rng.raw.parts import squared_deviates
from rng.raw.pooling import UNIT, about, fisher_result
from rng.stats import tails
from rng.stats.frequency import hit_count
from rng.stats.result import Result
from rng.stats.spread import Scores

_DIRECTIONS = ["forward", "reverse"]


def _frequency(sequence: BitSequence) -> Measured:
    p = math.erfc(abs(sequence.walk.end) / math.sqrt(2 * sequence.length))
    return [p], np.array([sequence.ones]), sequence.ones


def _score_coins(heads: Array, tosses: int) -> Scores:
    return squared_deviates(heads, tosses / 2, tosses / 4)


def _judge_frequency(sums: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair bits. Statistic: the ones in all sequences, an exact binomial. Section 2.1.

    Needs 100 bits.
    """
    return [hit_count(int(sums[0]), sequences * given.sequence_length, 0.5, FREQUENCY.id)]


def _block_frequency(sequence: BitSequence) -> Measured:
    size = sequence.parameters.block_frequency_m
    blocks = sequence.length // size
    excess = 2 * ones_by_block(sequence.data, blocks, size) - size
    statistic = int(excess @ excess) / size
    return [special.chdtrc(blocks, statistic)], np.array([round(statistic * 1024)]), statistic


def _score_block_frequency(statistics: Array, given: NistParameters) -> Scores:
    """Scaled to the chi-square that has the exact mean and variance."""
    size = given.block_frequency_m
    scale = size / (size - 1)
    return Scores(scale * statistics, scale * (given.sequence_length // size), size / 4)


def _judge_block_frequency(sums: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: each block's squared excess of ones, summed.

    The tail is that of a gamma curve with the sum's exact first three moments. Needs one block.
    Section 2.2.
    """
    size = given.block_frequency_m
    blocks, statistic = sequences * (given.sequence_length // size), int(sums[0]) / 1024
    variance, scale = 2 * blocks * (size - 1) / size, 2 * (size - 2) / size
    shape = variance / scale**2
    log_p = tails.gamma_log_sf(shape, shape + (statistic - blocks) / scale)
    return [Result(BLOCK_FREQUENCY.id, blocks, log_p, statistic, blocks, blocks)]


def _runs(sequence: BitSequence) -> Measured:
    n, data = sequence.length, sequence.data
    pairs = sequence.patterns(2)
    seam = int(data[0] >> 7 != data[(n - 1) // 8] >> (-n % 8) & 1)
    changes = int(pairs[1] + pairs[2]) - seam
    share = sequence.ones / n
    p, spread = 0.0, 2 * share * (1 - share)
    if abs(share - 0.5) <= 2 / math.sqrt(n):
        p = math.erfc(abs(changes + 1 - n * spread) / (spread * math.sqrt(2 * n)))
    return [p], np.array([changes]), changes


def _judge_runs(sums: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: how often a bit differs from the one before.

    That is an exact binomial. Needs 100 bits. Section 2.3.
    """
    return [hit_count(int(sums[0]), sequences * (given.sequence_length - 1), 0.5, RUNS.id)]


def _sts_reach(reach: int, n: int) -> float:
    step, laps = reach / math.sqrt(n), n // reach

    def bands(first: int, middle: int) -> float:
        # Bands more than 40 deviations out add nothing.
        most = int(10 / step) + 2
        k = 4 * np.arange(max(first, -most), min((laps - 1) // 4, most) + 1) + middle
        return float((special.ndtr((k + 1) * step) - special.ndtr((k - 1) * step)).sum())

    p = 1 - bands(-((laps - 1) // 4), 0) + bands(-((laps + 3) // 4), 2)
    return min(1.0, max(0.0, p))


def reach_above(reach: int, n: int) -> float:
    """The exact log chance that n steps get this far from zero, by repeated reflection."""
    if reach > 6 * math.sqrt(n):
        return math.log(4) + tails.binomial_log_at_least((n + reach + 1) // 2, n, 0.5)
    mirrors = np.arange(reach, min(n, 12 * math.isqrt(n)) + 1, 2 * reach)
    least_ones = np.stack([(n + mirrors + 1) // 2, (n + mirrors) // 2 + 1])
    beyond = special.betainc(least_ones, np.maximum(n - least_ones + 1, 1), 0.5)
    reached = np.where(least_ones > n, 0, beyond).sum(axis=0)
    return min(0.0, math.log(2 * (reached[::2].sum() - reached[1::2].sum())))


def _cumulative_sums(sequence: BitSequence) -> Measured:
    end, highest, lowest = sequence.walk[:3]
    reaches = max(highest, -lowest), max(highest - end, end - lowest)
    log_ps = np.array([reach_above(reach, sequence.length) for reach in reaches])
    return (
        [_sts_reach(reach, sequence.length) for reach in reaches],
        (-UNIT * log_ps).astype(np.int64),
        log_ps,
    )


def _score_cumulative_sums(log_ps: Array, given: NistParameters) -> Scores:
    """Minus twice the logarithm of a uniform p-value is a chi-square with two degrees.

    A reach is whole, which makes it about as coarse as a count that expects n / 50.
    """
    return Scores(-2 * log_ps, 2, given.sequence_length / 50)


def _judge_cumulative_sums(sums: Counts, sequences: int, _: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: how far the running sum strays from zero.

    Each sequence's exact p-value goes into Fisher's sum of logarithms, whose gamma tail is
    conservative for discrete p-values. Needs 100 bits. Section 2.13.
    """
    return [
        about(fisher_result(CUMULATIVE_SUMS.id, sequences, total), direction)
        for direction, total in zip(_DIRECTIONS, sums.tolist(), strict=True)
    ]


FREQUENCY = NistTest(
    id="nist-frequency",
    description="Checks that ones and zeros are equally common.",
    source="NIST SP 800-22, section 2.1",
    flaw="biased-bits",
    least_data="A sequence of 100 bits",
    sts_name="Frequency",
    symptom="Ones and zeros are not equally common",
    measure=_frequency,
    judge=_judge_frequency,
    score=lambda ones, given: _score_coins(ones, given.sequence_length),
)
BLOCK_FREQUENCY = NistTest(
    id="nist-block-frequency",
    description="Checks that ones and zeros are balanced within short blocks.",
    source="NIST SP 800-22, section 2.2",
    least_data="A sequence of M bits",
    sts_name="BlockFrequency",
    symptom="The share of ones varies too much from block to block",
    measure=_block_frequency,
    judge=_judge_block_frequency,
    score=_score_block_frequency,
    shortest=lambda given: given.block_frequency_m,
)
CUMULATIVE_SUMS = NistTest(
    id="nist-cumulative-sums",
    description="Measures how far ones or zeros get ahead within each sequence, read forwards and "
    "backwards.",
    source="NIST SP 800-22, section 2.13",
    least_data="A sequence of 100 bits",
    sts_name="CumulativeSums",
    symptom="Ones or zeros get too far ahead within a sequence",
    measure=_cumulative_sums,
    judge=_judge_cumulative_sums,
    score=_score_cumulative_sums,
    labels=lambda _: _DIRECTIONS,
)
RUNS = NistTest(
    id="nist-runs",
    description="Checks that a bit differs from the one before it half of the time.",
    source="NIST SP 800-22, section 2.3",
    least_data="A sequence of 100 bits",
    sts_name="Runs",
    symptom="A bit repeats the one before it too often or too seldom",
    measure=_runs,
    judge=_judge_runs,
    score=lambda changes, given: _score_coins(changes, given.sequence_length - 1),
)

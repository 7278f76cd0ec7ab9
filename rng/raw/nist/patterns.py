"""How often short patterns of bits occur."""

import math
from functools import cache

import numpy as np
from scipy import special

from rng.arrays import Array, Counts
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import BitSequence, Measured, NistTest, count_patterns
from rng.raw.pooling import about, chi_square_result
from rng.raw.tuples import good
from rng.stats import tails
from rng.stats.result import Result
from rng.stats.spread import Scores

_BLOCKS, _MOST_TEMPLATES = 8, 148


@cache
def templates(width: int) -> Counts:
    """Patterns that cannot overlap themselves. Where there are over 148, the ones STS picks."""
    every = np.arange(1 << width)
    for shift in range(1, width):
        every = every[every >> shift != every & (1 << width - shift) - 1]
    return every[:: max(1, len(every) // _MOST_TEMPLATES)][:_MOST_TEMPLATES]


def _template_names(given: NistParameters) -> list[str]:
    return [f"{each:0{given.non_overlapping_m}b}" for each in templates(given.non_overlapping_m)]


def _non_overlapping(sequence: BitSequence) -> Measured:
    width, size = sequence.parameters.non_overlapping_m, sequence.length // _BLOCKS
    places, chance = size - width + 1, 0.5**width
    # These templates cannot overlap, so skipping past each match would change no count.
    hits = np.array(
        [
            count_patterns(sequence.data, block * size, places, width)[templates(width)]
            for block in range(_BLOCKS)
        ]
    )
    variance = size * chance * (1 - (2 * width - 1) * chance)
    statistics = ((hits - places * chance) ** 2).sum(axis=0) / variance
    return special.chdtrc(_BLOCKS, statistics), hits.sum(axis=0), statistics


def _score_non_overlapping(statistics: Array, given: NistParameters) -> Scores:
    """NIST's own statistic, which is the spread of a template's matches over eight blocks.

    It is rescaled to the exact variance, from which STS's differs by the ends of a block.
    """
    width, size = given.non_overlapping_m, given.sequence_length // _BLOCKS
    places, chance = size - width + 1, 0.5**width
    variance = places * chance - _clashes(places, width) * chance**2
    sts_variance = size * chance * (1 - (2 * width - 1) * chance)
    return Scores(statistics * sts_variance / variance, _BLOCKS, variance)


def _clashes(places: int, width: int) -> int:
    """The ordered pairs of places at which two templates would share a bit."""
    return places + 2 * sum(places - shift for shift in range(1, width))


def _judge_non_overlapping(hits: Counts, sequences: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: each template's matches in all blocks, two-sided.

    The tail is that of a binomial with the count's exact mean and variance, which has nearly its
    skew too. Needs eight blocks, each of 1,000 bits and of 2**m. Section 2.7.
    """
    width, blocks = given.non_overlapping_m, sequences * _BLOCKS
    places = given.sequence_length // _BLOCKS - width + 1
    clashes = _clashes(places, width)
    mean, trials = blocks * places / 2**width, round(blocks * places**2 / clashes)
    return [
        Result(
            NON_OVERLAPPING_TEMPLATE.id,
            blocks * places,
            tails.binomial_log_two_sided(min(count, trials), trials, mean / trials),
            statistic=count,
            expected=mean,
            about=name,
        )
        for name, count in zip(_template_names(given), hits.tolist(), strict=True)
    ]


def _entropy_shortfall(counts: Array) -> float:
    """2n(log 2 - ApEn), summed as departures from an even split so that no digits are lost."""
    split = counts.reshape(-1, 2).astype(float)
    return max(0.0, 2 * float(special.kl_div(split, split.mean(axis=1, keepdims=True)).sum()))


def _approximate_entropy(sequence: BitSequence) -> Measured:
    width = sequence.parameters.approximate_entropy_m
    counts = sequence.patterns(width + 1)
    statistic = _entropy_shortfall(counts)
    return [special.chdtrc(2**width, statistic)], counts, statistic


def _score_approximate_entropy(statistics: Array, given: NistParameters) -> Scores:
    """With the bias divided out, to the second order in the counts."""
    contexts = 2**given.approximate_entropy_m
    each = given.sequence_length / contexts
    return Scores(statistics / (1 + 1 / (2 * each) + 7 / (6 * each**2)), contexts, each / 2)


def _judge_approximate_entropy(counts: Counts, _: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: the entropy that a bit lacks, given the m before it.

    It is taken once, on the pooled counts, because each sequence's own has a bias that would add
    up. What bias is left is divided out (Williams's correction). Needs 2**(m + 6) bits. Section
    2.12.
    """
    contexts, bits = 2**given.approximate_entropy_m, int(counts.sum())
    statistic = _entropy_shortfall(counts) / (1 + contexts / (2 * bits))
    return [chi_square_result(APPROXIMATE_ENTROPY.id, bits, statistic, contexts)]


def _serial(sequence: BitSequence) -> Measured:
    width = sequence.parameters.serial_m
    counts = shorter = sequence.patterns(width)
    sums = []
    for _ in range(3):
        exact = shorter.astype(float)
        sums.append(float(exact @ exact) * len(shorter) / sequence.length)
        shorter = shorter[::2] + shorter[1::2]
    statistics = np.maximum(0, [sums[0] - sums[1], math.fsum([sums[0], -2 * sums[1], sums[2]])])
    return special.chdtrc([2 ** (width - 1), 2 ** (width - 2)], statistics), counts, statistics


def _score_serial(statistics: Array, given: NistParameters) -> Scores:
    patterns = 2**given.serial_m
    return Scores(statistics, patterns / np.array([2, 4]), given.sequence_length / patterns)


def _judge_serial(counts: Counts, _: int, given: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistics: Good's two, on the pooled counts of m-bit patterns.

    Needs 2**(m + 3) bits. Section 2.11.
    """
    table, bits = counts.reshape((2,) * given.serial_m), int(counts.sum())
    return [
        about(chi_square_result(SERIAL.id, bits, *good(table, np.full(2, 0.5), order)), name)
        for order, name in ((1, "first difference"), (2, "second difference"))
    ]


NON_OVERLAPPING_TEMPLATE = NistTest(
    id="nist-non-overlapping-template",
    description="Counts how often a given short pattern of bits occurs. Each pattern is a test of "
    "its own.",
    source="NIST SP 800-22, section 2.7",
    least_data="A sequence of 8,000 bits, and of 2^(m+3)",
    sts_name="NonOverlappingTemplate",
    symptom="A pattern of bits is too common or too rare",
    measure=_non_overlapping,
    judge=_judge_non_overlapping,
    score=_score_non_overlapping,
    shortest=lambda given: _BLOCKS * max(1000, 1 << given.non_overlapping_m),
    labels=_template_names,
)
APPROXIMATE_ENTROPY = NistTest(
    id="nist-approximate-entropy",
    description="Checks that the bits before a bit do not help to guess it.",
    source="NIST SP 800-22, section 2.12",
    least_data="A sequence of 2^(m+6) bits",
    sts_name="ApproximateEntropy",
    symptom="The bits before a bit help to guess it",
    measure=_approximate_entropy,
    judge=_judge_approximate_entropy,
    score=_score_approximate_entropy,
    shortest=lambda given: 1 << given.approximate_entropy_m + 6,
)
SERIAL = NistTest(
    id="nist-serial",
    description="Checks that all patterns of a given length are equally common.",
    source="NIST SP 800-22, section 2.11",
    least_data="A sequence of 2^(m+3) bits",
    sts_name="Serial",
    symptom="Patterns of bits are not equally common",
    measure=_serial,
    judge=_judge_serial,
    score=_score_serial,
    shortest=lambda given: 1 << given.serial_m + 3,
    labels=lambda _: ["p1", "p2"],
)

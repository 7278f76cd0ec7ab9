"""The cycles of the running sum, from zero back to zero, and the states that they visit.

STS takes the cycle that is open at the end of a sequence as closed, and drops sequences with few
cycles. Both bias a sum over many sequences. So for the verdict every sequence counts, and its open
cycle counts as what it is expected to become. By Wald's identity, that leaves no bias.
"""

import math

import numpy as np
from scipy import special

from rng.arrays import Array, Counts, Floats
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import MOST_VISITS, REACH, BitSequence, Measured, NistTest, Walk
from rng.raw.pooling import UNIT, about
from rng.stats import tails
from rng.stats.frequency import chi_square
from rng.stats.result import Result, too_few
from rng.stats.spread import Scores

_LEAST_CYCLES = 500
_NEAR = np.array([state for state in range(-4, 5) if state])
_FAR = np.array([state for state in range(-REACH, REACH + 1) if state])


def _visit_chances(states: Counts, arrives: Floats, so_far: Counts) -> Floats:
    """Of 0 to MOST_VISITS visits in all, for cycles with this chance of making another."""
    stays = 1 - 1 / (2 * abs(states[:, None]))
    more = np.arange(MOST_VISITS + 2) - so_far[:, None]
    at_least = np.where(more > 0, arrives[:, None] * stays ** np.maximum(more - 1, 0), 1.0)
    at_least[:, -1] = 0
    return -np.diff(at_least)


VISIT_CHANCES = _visit_chances(_NEAR, 1 / (2 * abs(_NEAR)), 0 * _NEAR)


def _arrives(states: Counts, end: int) -> Floats:
    """The chance that a walk now at `end` visits each state before it next reaches zero."""
    return np.where(states == end, 1 - 1 / (2 * abs(states)), np.clip(end / states, 0, 1))


def _cycles(walk: Walk) -> int:
    return int(walk.visits[REACH]) + (walk.end != 0)


def _sts_applies(sequence: BitSequence) -> bool:
    return _cycles(sequence.walk) >= max(_LEAST_CYCLES, 0.005 * math.sqrt(sequence.length))


def _excursions(sequence: BitSequence) -> Measured:
    walk = sequence.walk
    counts, so_far = walk.cycles[_NEAR + REACH], walk.open_visits[_NEAR + REACH]
    pooled = counts * UNIT
    if walk.end:
        finished = _visit_chances(_NEAR, _arrives(_NEAR, walk.end), so_far)
        pooled += np.rint(finished * UNIT).astype(np.int64)
        counts[np.arange(len(_NEAR)), np.minimum(so_far, MOST_VISITS)] += 1
    expected = _cycles(walk) * VISIT_CHANCES
    statistics = ((counts - expected) ** 2 / expected).sum(axis=1)
    if not _sts_applies(sequence):
        statistics *= np.nan
    return special.chdtrc(MOST_VISITS, statistics), pooled, np.append(statistics, _cycles(walk))


def _score_excursions(figures: Array, _: NistParameters) -> Scores:
    statistics, cycles = figures[:, :-1], figures[:, -1:]
    return Scores(statistics, MOST_VISITS, cycles * VISIT_CHANCES.min(axis=1))


def _judge_excursions(sums: Counts, _: int, __: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: Pearson's, on cycles by their visits to a state.

    Needs 500 cycles in all. Section 2.14.
    """
    test, cycles = RANDOM_EXCURSIONS.id, round(sums[0].sum() / UNIT)
    if cycles < _LEAST_CYCLES:
        return [too_few(test, cycles, _LEAST_CYCLES, "cycles of the running sum")]
    return [
        about(chi_square(counts / UNIT, chances, test), f"state {state}")
        for state, counts, chances in zip(_NEAR, sums, VISIT_CHANCES, strict=True)
    ]


def _variant(sequence: BitSequence) -> Measured:
    walk = sequence.walk
    visits, cycles = walk.visits[_FAR + REACH], _cycles(walk)
    p = special.erfc(abs(visits - cycles) / np.sqrt(2 * cycles * (4 * abs(_FAR) - 2)))
    finished = visits + np.rint(_arrives(_FAR, walk.end) * 2 * abs(_FAR)).astype(np.int64)
    figures = np.append(finished, cycles)
    return p if _sts_applies(sequence) else p * np.nan, figures, figures


def _score_variant(figures: Array, _: NistParameters) -> Scores:
    """By the difference of binomials that `visits_apart` describes."""
    visits, cycles, q = figures[:, :-1], figures[:, -1:], 1 / abs(2 * _FAR)
    statistics = (visits - cycles) ** 2 * q / ((visits + cycles) * (1 - q))
    return Scores(np.where(cycles >= _LEAST_CYCLES, statistics, np.nan), 1, cycles)


def visits_apart(visits: int, cycles: int, state: int) -> float:
    """The two-sided log p-value of so many visits.

    A cycle reaches the state with chance q = 1/|2 state|, and each visit is its last with chance
    q. So there are v visits or fewer just when Binomial(v, q) is at least Binomial(cycles, q).
    That difference is nearly symmetric, and so nearly normal, which the visits are not.
    """
    q = 1 / abs(2 * state)
    deviation = math.sqrt((visits + cycles) * q * (1 - q))
    excess = max((cycles - visits) * q - 0.5, (visits - 1 - cycles) * q + 0.5)
    return tails.two_sided(tails.normal_log_sf(excess / deviation))


def _judge_variant(sums: Counts, _: int, __: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: the visits to a state, which average one a cycle.

    Needs 500 cycles in all. Section 2.15.
    """
    test, cycles = RANDOM_EXCURSIONS_VARIANT.id, int(sums[-1])
    if cycles < _LEAST_CYCLES:
        return [too_few(test, cycles, _LEAST_CYCLES, "cycles of the running sum")]
    return [
        Result(
            test,
            cycles,
            visits_apart(visits, cycles, state),
            statistic=visits,
            expected=cycles,
            about=f"state {state}",
        )
        for state, visits in zip(_FAR.tolist(), sums[:-1].tolist(), strict=True)
    ]


RANDOM_EXCURSIONS = NistTest(
    id="nist-random-excursions",
    description="Follows the running lead of ones over zeros, and counts how often it takes a "
    "given value between one tie and the next.",
    source="NIST SP 800-22, section 2.14",
    least_data="A sequence of 100,000 bits",
    sts_name="RandomExcursions",
    symptom="The running sum of the bits does not wander as a random walk does",
    measure=_excursions,
    judge=_judge_excursions,
    score=_score_excursions,
    shortest=lambda _: 100_000,
    labels=lambda _: [str(state) for state in _NEAR],
)
RANDOM_EXCURSIONS_VARIANT = NistTest(
    id="nist-random-excursions-variant",
    description="Follows the running lead of ones over zeros, and counts how often it takes a "
    "given value in all.",
    source="NIST SP 800-22, section 2.15",
    least_data="A sequence of 100,000 bits",
    sts_name="RandomExcursionsVariant",
    symptom="The running sum of the bits visits a value too often or too seldom",
    measure=_variant,
    judge=_judge_variant,
    score=_score_variant,
    shortest=lambda _: 100_000,
    labels=lambda _: [str(state) for state in _FAR],
)

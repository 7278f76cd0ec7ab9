"""The tests that play a game to its end: squeeze and craps. A game cut short is left out."""

import numpy as np
from scipy import special

from rng.arrays import Array, Counts, Floats
from rng.jit import kernel
from rng.raw.diehard.trial import DiehardTest
from rng.raw.parts import pearson_by_part, squared_deviates
from rng.raw.pooling import about
from rng.stats.frequency import chi_square, hit_count
from rng.stats.result import Result
from rng.stats.spread import Scores

_START, _FEWEST_STEPS, _MOST_STEPS = (1 << 31) - 1, 6, 48
_MOST_THROWS, _WIN_CHANCE = 21, 244 / 495
_LEAST_FOR_SQUEEZE, _LEAST_FOR_CRAPS = 24_000, 10_000
_WINS, _GAMES = 0, slice(1, None)
"""The slots of a count of craps: the wins, and then the games by their number of throws."""


@kernel
def _squeeze(integers: Array) -> Counts:
    """The games by the part in which they end, and by their number of steps."""
    parts = max(1, len(integers) // _LEAST_FOR_SQUEEZE)
    counts = np.zeros((parts, _MOST_STEPS - _FEWEST_STEPS + 1), np.int64)
    left, steps = _START, 0
    for i in range(len(integers)):
        left = (left * integers[i] >> 32) + 1
        steps += 1
        if left == 1 or steps == _MOST_STEPS:
            counts[i * parts // len(integers), max(0, steps - _FEWEST_STEPS)] += 1
            left, steps = _START, 0
    return counts


def squeeze_chances() -> Floats:
    """Of 6 steps or fewer, 7, and so on to 48 or more.

    After the first step, the steps taken from each value j are independent and geometric with
    ratio 1/j. Newton's identities expand the product of their generating functions.
    """
    power_sums = special.zeta(np.arange(1, _MOST_STEPS), 2)
    power_sums[0] = special.digamma(_START + 1) - special.digamma(2)
    power_sums[1] -= 1 / _START
    after_first = [1 / _START]
    for steps in range(1, _MOST_STEPS - 1):
        after_first.append(power_sums[:steps] @ after_first[::-1] / steps)
    chances = [sum(after_first[:_FEWEST_STEPS]), *after_first[_FEWEST_STEPS:]]
    return np.array([*chances, 1 - sum(chances)])


def _judge_squeeze(counts: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: Pearson's, on the steps that take 2**31 - 1 down to 1.

    A step multiplies by a uniform fraction and rounds up. The chances are exact. Needs about 1,000
    games.
    """
    return [chi_square(counts, squeeze_chances(), SQUEEZE.id)]


@kernel
def _craps(integers: Array) -> Counts:
    """By the part in which a game ends: the wins, and then the games by their number of throws."""
    parts = max(1, len(integers) // _LEAST_FOR_CRAPS)
    counts = np.zeros((parts, _MOST_THROWS + 1), np.int64)
    point = throws = 0
    for i in range(len(integers) // 2):
        total = 2 + (6 * integers[2 * i] >> 32) + (6 * integers[2 * i + 1] >> 32)
        throws += 1
        if throws == 1:
            point, won, lost = total, total == 7 or total == 11, total <= 3 or total == 12
        else:
            won, lost = total == point, total == 7
        if won or lost:
            part = 2 * i * parts // len(integers)
            counts[part, _WINS] += won
            counts[part, min(throws, _MOST_THROWS)] += 1
            throws = 0
    return counts


def throw_chances() -> Floats:
    point = np.array([3, 4, 5, 5, 4, 3]) / 36
    ends = point + 6 / 36
    later = [float(point @ ((1 - ends) ** misses * ends)) for misses in range(_MOST_THROWS - 2)]
    return np.array([1 / 3, *later, 2 / 3 - sum(later)])


def _score_craps(counts: Counts) -> list[Scores]:
    wins, throws = counts[:, _WINS], counts[:, _GAMES]
    expected = throws.sum(axis=1).clip(1) * _WIN_CHANCE
    return [
        squared_deviates(wins, expected, expected * (1 - _WIN_CHANCE)),
        pearson_by_part(throws, throw_chances()),
    ]


def _judge_craps(sums: Counts) -> list[Result]:
    """Null: fair dice. Statistics: the wins, an exact binomial, and Pearson's on throws per game.

    Needs about 1,500 games.
    """
    test, games = CRAPS.id, sums[_GAMES]
    return [
        about(hit_count(int(sums[_WINS]), int(games.sum()), _WIN_CHANCE, test), "wins"),
        about(chi_square(games, throw_chances(), test), "throws"),
    ]


SQUEEZE = DiehardTest(
    id="diehard-squeeze",
    description="Multiplies a large number by successive fractions from the data, and counts the "
    "steps until it reaches one.",
    least_data="24,000 integers",
    symptom="Products of successive words shrink too fast or too slowly",
    least=_LEAST_FOR_SQUEEZE,
    by_part=_squeeze,
    judge=_judge_squeeze,
    score=lambda counts: [pearson_by_part(counts, squeeze_chances())],
)
CRAPS = DiehardTest(
    id="diehard-craps",
    description="Plays craps with the numbers as dice, and checks the wins and the length of the "
    "games.",
    least_data="10,000 integers",
    symptom="Games of craps played with the words do not go as they should",
    least=_LEAST_FOR_CRAPS,
    by_part=_craps,
    judge=_judge_craps,
    score=_score_craps,
)

import math

import mpmath
import pytest

from rng.stats import tails
from rng.stats.holm import holm


@pytest.mark.parametrize(
    ("statistic", "degrees"), [(30.12, 36), (1500, 36), (20_000, 1), (9e3, 3e3)]
)
def test_chi_square_tail_keeps_its_size(statistic, degrees):
    exact = mpmath.log(mpmath.gammainc(degrees / 2, statistic / 2, mpmath.inf, regularized=True))
    assert tails.chi_square_log_sf(statistic, degrees) == pytest.approx(float(exact), abs=1e-3)


def test_lower_tail_keeps_its_size():
    exact = mpmath.log(mpmath.gammainc(1300, 0, 12.5, regularized=True))
    assert tails.gamma_log_cdf(1300, 12.5) == pytest.approx(float(exact), abs=1e-3)


@pytest.mark.parametrize("hits", [0, 3, 700, 1000, 1100, 2500, 4000])
def test_binomial_tails_against_whole_number_sums(hits):
    ways = [math.comb(4000, k) * 3 ** (4000 - k) for k in range(4001)]
    above, below = (math.log(sum(s)) - 4000 * math.log(4) for s in (ways[hits:], ways[: hits + 1]))
    assert tails.binomial_log_at_least(hits, 4000, 0.25) == pytest.approx(above, abs=1e-3)
    assert tails.binomial_log_at_most(hits, 4000, 0.25) == pytest.approx(below, abs=1e-3)


def test_binomial_tail_at_ten_trillion_trials_is_the_normal_one():
    trials = 10**13
    hits = trials // 2 + round(4 * math.sqrt(trials) / 2)
    assert math.exp(tails.binomial_log_at_least(hits, trials, 0.5)) == pytest.approx(
        3.167e-5, rel=1e-3
    )


def test_holm_by_hand():
    adjusted = holm([math.log(p) for p in (0.01, 0.04, 0.03, 0.005, 0.9)])
    assert [math.exp(p) for p in adjusted] == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])

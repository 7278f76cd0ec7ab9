import numpy as np
import pytest
from scipy import stats

from rng.stats.frequency import (
    chi_square,
    hit_count,
    pearson_cumulants,
    share_interval,
    too_even,
)
from tests.calibration import assert_honest

WHEEL = np.full(37, 1 / 37)
SKEWED = np.array([0.5, 0.3, 0.19, 0.009, 0.0009, 0.0001, 0])


def test_chi_square_is_scipys_on_a_large_sample():
    counts = np.random.default_rng(1).multinomial(10**7, WHEEL)
    ours, theirs = chi_square(counts, WHEEL), stats.chisquare(counts)
    assert (ours.statistic, ours.degrees) == (pytest.approx(theirs.statistic), 36)
    assert ours.p_value == pytest.approx(theirs.pvalue, rel=1e-4)


def test_moments_are_those_of_every_possible_sample():
    shares, total = np.array([0.2, 0.3, 0.5]), 12
    samples = np.array([(a, b, total - a - b) for a in range(13) for b in range(13 - a)])
    weights = stats.multinomial.pmf(samples, total, shares)
    spread = ((samples - total * shares) ** 2 / (total * shares)).sum(axis=1) - 2
    exact = (weights @ spread**2, weights @ spread**3)
    assert pearson_cumulants(shares, total) == pytest.approx(exact)


@pytest.mark.parametrize(("chances", "total"), [(WHEEL, 500), (SKEWED, 3000), (WHEEL, 10**9)])
def test_honest_counts_give_honest_p_values(chances, total):
    samples = np.random.default_rng(2).multinomial(total, chances, 2000)
    assert_honest([chi_square(counts, chances) for counts in samples])
    assert_honest([too_even(counts, chances) for counts in samples], uniform=total > 10**6)


def test_a_byte_modulo_37_is_caught():
    spins = np.random.default_rng(3).integers(256, size=100_000) % 37
    assert chi_square(np.bincount(spins), WHEEL).p_value < 1e-12


def test_a_counter_is_too_even_but_an_even_coin_is_not():
    assert too_even(np.full(37, 1000), WHEEL).p_value < 1e-50
    exact = stats.binom.pmf(1000, 2000, 0.5)
    assert too_even(np.array([1000, 1000]), np.full(2, 0.5)).p_value == pytest.approx(
        exact, rel=1e-3
    )


def test_a_handful_of_counts_is_not_tested():
    assert chi_square(np.array([3, 4, 1]), np.full(3, 1 / 3)).log_p is None


def test_hit_count_is_twice_the_exact_tail():
    assert hit_count(7, 10**6, 1.5e-6).p_value == pytest.approx(
        2 * stats.binom.sf(6, 10**6, 1.5e-6)
    )


def test_hit_count_is_honest_and_misses_no_absent_prize():
    hits = np.random.default_rng(4).binomial(10**7, 1.5e-6, 2000).tolist()
    assert_honest([hit_count(each, 10**7, 1.5e-6) for each in hits], uniform=False)
    assert hit_count(0, 10**7, 1.5e-6).p_value < 1e-6


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_interval_is_scipys_exact_one(hits):
    expected = stats.binomtest(hits, 50).proportion_ci(0.99)
    assert share_interval(hits, 50, 0.01) == pytest.approx(tuple(expected))

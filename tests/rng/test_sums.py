import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats

from rng.stats import sums
from rng.stats.sums import sum_above, total_won
from tests.calibration import assert_honest

NETS = [F(200), F(3, 2), F(0), F(-1)]
CHANCES = [F(1, 10_000), F(3, 10), F(1999, 10_000), F(1, 2)]


def convolved(ways, terms):
    law = {0: 1}
    for _ in range(terms):
        longer = {}
        for total, count in law.items():
            for value, more in ways.items():
                longer[total + value] = longer.get(total + value, 0) + count * more
        law = longer
    return law


@pytest.mark.parametrize("total", [22, 30, 60, 75, 200, 1000, 1999, 2000])
def test_the_tail_is_exact_even_with_a_rare_large_pay(total):
    ways = {0: 700, 1: 200, 3: 99, 50: 1}
    reaching = sum(count for value, count in convolved(ways, 40).items() if value >= total)
    law = {value: F(count, 1000) for value, count in ways.items()}
    assert sum_above(law, 40, total) == pytest.approx(math.log(reaching) - 40 * math.log(1000))


@pytest.mark.parametrize("z", [0.001, 1, 4.5, 30])
@pytest.mark.parametrize("terms", [10**4, 10**9, 10**13])
def test_the_saddlepoint_matches_a_binomial_in_disguise(monkeypatch, terms, z):
    monkeypatch.setattr(sums, "_LONGEST_TRANSFORM", 0)
    two_trials = {0: F(81, 100), 1: F(18, 100), 2: F(1, 100)}
    total = math.ceil(0.2 * terms + z * math.sqrt(0.18 * terms)) + 1
    exact = stats.binom.logsf(total - 1, 2 * terms, 0.1)
    assert sum_above(two_trials, terms, total) == pytest.approx(exact, abs=2e-3)


def test_a_plain_bet_gets_the_exact_binomial():
    result = total_won([F(35), F(-1)], [F(1, 37), F(36, 37)], [1, 299])
    assert result.p_value == pytest.approx(2 * stats.binom.cdf(1, 300, 1 / 37))


@pytest.mark.parametrize("rounds", [300, 10**9])
def test_honest_rounds_give_honest_p_values(rounds):
    samples = np.random.default_rng(5).multinomial(rounds, np.array(CHANCES, float), 600).tolist()
    assert_honest([total_won(NETS, CHANCES, counts) for counts in samples], uniform=rounds > 300)


@pytest.mark.parametrize("moved", [-4000, 4000])
def test_overpaying_and_underpaying_are_both_caught(moved):
    counts = [100, 300_000 + 3 * moved, 199_900, 500_000 - 3 * moved]
    assert total_won(NETS, CHANCES, counts).p_value < 1e-9


def test_losing_every_round_has_a_finite_logarithm():
    result = total_won(NETS, CHANCES, [0, 0, 0, 10**6])
    assert result.log_p == pytest.approx((10**6 - 1) * math.log(0.5))


@pytest.mark.parametrize("rounds", [100, 1000, 100_000])
@pytest.mark.parametrize("prize", [F(10_001), F(200_001), F(160_095, 100)])
def test_a_huge_rare_prize_raises_no_false_alarm(prize, rounds):
    nets, chances = [prize, F(3), F(1), F(-1), F(-3)], [F(1, 10**6), F(3, 20), F(1, 4), F(12, 25)]
    chances.append(1 - sum(chances))
    samples = np.random.default_rng(9).multinomial(rounds, np.array(chances, float), 300).tolist()
    assert_honest([total_won(nets, chances, counts) for counts in samples], uniform=False)

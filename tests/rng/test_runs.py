import math
from itertools import combinations, groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rng.stats.runs import up_and_down, wald_wolfowitz
from rng.stats.series import SeriesCounter
from tests.calibration import assert_honest

WINS = np.array([[1, 0, 0, 1], [0, 0, 1, 0]], bool)
SCORES = np.array([0, 1, 1, 2])
CHANCES = np.array([0.25, 0.5, 0.25])


def runs_in(sequence):
    return len(list(groupby(sequence)))


def turns_in(values):
    triples = zip(values, values[1:], values[2:], strict=False)
    return sum(a < b > c or a > b < c for a, b, c in triples)


@pytest.mark.parametrize(("wins", "others"), [(1, 1), (1, 9), (5, 5), (4, 11)])
def test_runs_against_every_arrangement(wins, others):
    places = range(wins + others)
    every = np.array([runs_in(i in won for i in places) for won in combinations(places, wins)])
    for runs in set(every.tolist()):
        exact = min(1, 2 * (every <= runs).mean(), 2 * (every >= runs).mean())
        assert wald_wolfowitz(wins, others, runs).p_value == pytest.approx(exact)


def test_a_rare_bet_in_a_long_series_is_not_treated_as_normal():
    # A thousand wins in 1e7 rounds: back-to-back wins are Poisson, with a mean of a tenth.
    result = wald_wolfowitz(1000, 10**7 - 1000, 2 * 997 + 1)
    assert result.p_value == pytest.approx(2 * stats.poisson.sf(2, 0.1), rel=0.03)


def test_turns_have_the_mean_and_variance_of_every_series():
    def moments(length):
        turns = np.array([turns_in(SCORES[list(c)]) for c in product(range(4), repeat=length)])
        return np.array([turns.mean(), turns.var()])

    # Both grow in a straight line with the length.
    mean, variance = moments(6) + (10_000 - 6) * (moments(7) - moments(6))
    result = up_and_down(3000, 10_000, CHANCES)
    assert result.expected == pytest.approx(mean)
    z = (abs(3000 - mean) - 0.5) / math.sqrt(variance)
    assert result.p_value == pytest.approx(2 * stats.norm.sf(z))


def both_tests(codes, lag):
    counter = SeriesCounter(WINS, SCORES, lag)
    series = counter.count(codes)
    wins = int(series.counts[WINS[0]].sum())
    runs = wald_wolfowitz(wins, len(codes) - wins, int(counter.runs(series)[0]))
    return runs, up_and_down(int(series.turns), len(codes), CHANCES, lag)


@pytest.mark.parametrize("lag", [1, 60])
def test_honest_series_give_honest_p_values(lag):
    random = np.random.default_rng(6)
    results = [both_tests(random.integers(4, size=30_000), lag) for _ in range(1000)]
    for of_one_test in zip(*results, strict=True):
        assert_honest(of_one_test)


def test_a_sticky_series_is_caught():
    random = np.random.default_rng(7)
    codes = random.integers(4, size=100_000).repeat(1 + (random.random(100_000) < 0.04))
    assert all(result.p_value < 1e-9 for result in both_tests(codes, 1))


def test_rounds_of_one_shoe_are_never_neighbours():
    shoes = np.random.default_rng(8).permuted(np.tile(np.arange(4).repeat(15), (5000, 1)), axis=1)
    assert both_tests(shoes.ravel(), 1)[0].p_value < 1e-9
    assert both_tests(shoes.ravel(), 60)[0].p_value > 0.001


@given(st.lists(st.lists(st.integers(0, 3), min_size=1), min_size=1), st.integers(1, 5))
def test_stretches_join_to_the_plain_count(stretches, lag):
    counter, codes = SeriesCounter(WINS, SCORES, lag), np.concatenate(stretches)
    series = counter.count(np.array(stretches[0]))
    for stretch in stretches[1:]:
        series = counter.join(series, counter.count(np.array(stretch)))
    lanes = [codes[lane::lag] for lane in range(lag)]
    assert series.counts.tolist() == np.bincount(codes, minlength=4).tolist()
    assert series.turns == sum(turns_in(SCORES[lane]) for lane in lanes)
    assert counter.runs(series).tolist() == [runs_in(w[np.concatenate(lanes)]) for w in WINS]


@pytest.mark.parametrize(("codes", "lag"), [(4, 1), (64, 3), (65, 1), (300, 60)])
@pytest.mark.parametrize("beyond", [-1, 0, 1, 61, 5000])
def test_long_series_of_few_codes_and_of_many_give_the_plain_count(codes, lag, beyond):
    """The kernels take 4,096 codes at a time."""
    random = np.random.default_rng(codes)
    wins, scores = random.random((3, codes)) < 0.4, random.integers(9, size=codes)
    drawn = random.integers(codes, size=4096 + lag + beyond).astype(np.min_scalar_type(codes - 1))
    counter, lanes = SeriesCounter(wins, scores, lag), [drawn[lane::lag] for lane in range(lag)]
    series = counter.count(drawn)
    assert series.counts.tolist() == np.bincount(drawn, minlength=codes).tolist()
    assert series.turns == sum(turns_in(scores[lane]) for lane in lanes)
    assert counter.runs(series).tolist() == [runs_in(w[np.concatenate(lanes)]) for w in wins]

"""Each test of draws against SciPy, a published table, or plain counting."""

import math
from collections import Counter
from itertools import groupby, pairwise, permutations, product

import numpy as np
import pytest
from scipy import stats

import rng.outcomes
from rng.outcomes import shuffles
from rng.outcomes.design import Design
from rng.outcomes.patterns import collection_chances, distinct_chances
from rng.outcomes.repeats import overlap_chances
from rng.shape import Shape
from tests.batteries import honest_draws, outcome_tests

DIE, LOTTO, DECK = Shape(6), Shape(49, 6, 1), Shape(52, 52, 1)


def sample(shape, count):
    rows = honest_draws(np.random.default_rng(11), shape, count).astype(np.int64)
    return rows, outcome_tests(rows, shape)


@pytest.fixture(scope="module")
def dice():
    rows, tests = sample(DIE, 60_000)
    return rows.ravel(), tests


def pearson(counts, chances):
    return stats.chisquare(counts, np.sum(counts) * np.array(chances)).statistic


def test_frequencies(dice):
    values, tests = dice
    counts = np.bincount(values)
    assert tests["chi-square"].p_value == pytest.approx(stats.chisquare(counts).pvalue)
    assert tests["too-even"].p_value == pytest.approx(1 - stats.chisquare(counts).pvalue, abs=0.01)
    least = min(stats.binomtest(int(count), 60_000, 1 / 6).pvalue for count in counts)
    assert tests["value-frequency"].p_value == pytest.approx(min(1, 6 * least), rel=0.02)


def test_the_lottery_correction():
    rows, tests = sample(LOTTO, 5000)
    plain = stats.chisquare(np.bincount(rows.ravel())).statistic
    assert tests["chi-square"].p_value == pytest.approx(stats.chi2.sf(plain * 48 / 43, 48))


def test_low_bits():
    rows, tests = sample(Shape(2**40), 30_000)
    plain = stats.chisquare(np.bincount(rows.ravel() % 256))
    assert tests["low-bits"].p_value == pytest.approx(plain.pvalue)


def test_drift_and_trend(dice):
    values, tests = dice
    table = [np.bincount(part) for part in np.split(values, 16)]
    assert tests["drift"].statistic == pytest.approx(stats.chi2_contingency(table)[0], rel=0.01)
    z = stats.pearsonr(values, np.arange(60_000))[0] * math.sqrt(60_000)
    assert tests["trend"].statistic == pytest.approx(z, abs=0.05)


def test_runs_and_serial_correlation(dice):
    values, tests = dice
    assert tests["runs"].statistic == len(list(groupby(values >= 3)))
    turns = sum(
        a < b > c or a > b < c for a, b, c in zip(values, values[1:], values[2:], strict=False)
    )
    assert tests["runs-up-down"].statistic == turns
    rs = [np.corrcoef(values[:-lag], values[lag:])[0, 1] for lag in range(1, 17)]
    assert tests["serial-correlation"].statistic == pytest.approx(max(rs, key=abs), rel=0.02)


def test_blocks_change_no_count_that_spans_them(dice, monkeypatch):
    values, whole = dice
    monkeypatch.setattr(rng.outcomes, "BLOCK_VALUES", 7001)
    pieces = outcome_tests(values, DIE)
    for test in ("chi-square", "runs", "drift", "trend"):
        assert pieces[test] == whole[test]


@pytest.mark.parametrize(("test", "length"), [("serial-pairs", 2), ("serial-triples", 3)])
def test_tuples(dice, test, length):
    values, tests = dice
    ways = [
        zip(*[iter(values[offset:].tolist())] * length, strict=False) for offset in range(length)
    ]
    worst = max(stats.chisquare(list(Counter(way).values())).statistic for way in ways)
    assert tests[test].statistic == pytest.approx(worst)


def test_gaps():
    values = np.array([0, 1, 0, 0, 1, 1, 0] * 20 + [1, 1, 1, 0] * 5 + [0] * 30)
    waits = Counter(min(3, b - a - 1) for a, b in pairwise(np.flatnonzero(values == 0)))
    expected = pearson([waits[n] for n in range(4)], [1 / 2, 1 / 4, 1 / 8, 1 / 8])
    assert outcome_tests(values, Shape(2))["gaps"].statistic == pytest.approx(expected)


def test_poker_has_kendall_and_babington_smiths_chances(dice):
    assert distinct_chances(np.full(10, 0.1), 5) == pytest.approx(
        [0, 0.0001, 0.0135, 0.18, 0.504, 0.3024]
    )
    values, tests = dice
    hands = Counter(len(set(hand)) for hand in values.reshape(-1, 5).tolist())
    ways = Counter(len(set(hand)) for hand in product(range(6), repeat=5))
    for counter in (hands, ways):
        counter[2] += counter.pop(1)  # five of a kind is too rare for a cell of its own
    expected = pearson([hands[n] for n in ways], [ways[n] / 6**5 for n in ways])
    assert tests["poker"].statistic == pytest.approx(expected)


def test_coupon_chances_by_inclusion_and_exclusion():
    chances = (0.5, 0.3, 0.2)
    law = collection_chances(chances, 60)
    for length in (2, 3, 10, 59):
        complete = 1 - sum((1 - p) ** length for p in chances) + sum(p**length for p in chances)
        assert law[: length + 1].sum() == pytest.approx(complete, abs=1e-12)
    mean = collection_chances((1 / 37,) * 37, 1200) @ np.arange(1201)
    assert mean == pytest.approx(37 * sum(1 / n for n in range(1, 38)))


def test_overlap_chances():
    assert overlap_chances(Design(LOTTO, 9)) == pytest.approx(
        stats.hypergeom.pmf(range(7), 49, 6, 6)
    )
    for shape, draws in (
        (Shape(6, 2), list(product(range(6), repeat=2))),
        (Shape(6, 3, 2), list(permutations([*range(6)] * 2, 3))),
    ):
        firsts = Counter(map(frozenset, draws))
        shared = Counter()
        for first, ways in firsts.items():
            for second in draws:
                shared[sum(value in first for value in second)] += ways / len(draws) ** 2
        assert overlap_chances(Design(shape, 9)) == pytest.approx(
            [shared[n] for n in sorted(shared)]
        )


def test_duplicates_and_repeats_within_a_draw():
    rows, tests = sample(Shape(10, 6), 2000)
    assert tests["duplicates"].statistic == 2000 - len(np.unique(rows, axis=0))
    assert tests["duplicates"].expected == pytest.approx(
        2000 - 10**6 * (1 - (1 - 1e-6) ** 2000), rel=1e-4
    )
    assert tests["repeats-within-draw"].statistic == sum(len(set(row)) < 6 for row in rows.tolist())
    assert tests["repeats-within-draw"].expected == pytest.approx(2000 * (1 - 0.1512))


def test_positions():
    rows, tests = sample(Shape(10, 3), 5000)
    table = np.array([np.bincount(column) for column in rows.T])
    assert tests["position-frequency"].statistic == pytest.approx(
        stats.chi2_contingency(table)[0], rel=0.03
    )
    assert tests["position-cells"].statistic == table.ravel()[np.abs(table - 500).argmax()]
    rs = np.corrcoef(rows.T)[np.triu_indices(3, 1)]
    assert tests["interplay-correlation"].statistic == pytest.approx(max(rs, key=abs), abs=1e-3)


def test_card_by_position():
    rows, tests = sample(DECK, 3000)
    plain = stats.chisquare(
        np.array([np.bincount(column) for column in rows.T]), axis=None
    ).statistic
    assert tests["card-by-position"].statistic == pytest.approx(plain * 51 / 52)
    assert tests["card-by-position"].degrees == 51**2


def test_one_long_shuffle_gets_spearmans_test():
    rows, tests = sample(Shape(366, 366, 1), 1)
    z = stats.spearmanr(rows[0], range(366))[0] * math.sqrt(365)
    assert tests["position-trend"].statistic == pytest.approx(z, abs=0.01)


@pytest.mark.parametrize("shape", [Shape(6, 6, 1), Shape(7, 3, 1), Shape(3, 5, 2)])
def test_the_adjacency_statistic_averages_its_degrees_over_every_deal(shape, monkeypatch):
    design = Design(shape, 1)
    monkeypatch.setattr(shuffles, "_pair_classes", lambda _: design.classes(100))
    results = []
    for deal in permutations([*range(shape.size)] * shape.copies, shape.per_draw):
        table = np.zeros((shape.size,) * 2)
        np.add.at(table, (deal[:-1], deal[1:]), 1)
        results.append(shuffles.adjacent_cards(design, {"neighbours": table}))
    assert np.mean([result.statistic for result in results]) == pytest.approx(results[0].degrees)


def test_fixed_points_and_cycles_have_the_classic_numbers():
    assert 720 * shuffles.fixed_point_chances(6, 6)[:7] == pytest.approx(
        [265, 264, 135, 40, 15, 0, 1]
    )
    assert 720 * shuffles.cycle_chances(6)[:7] == pytest.approx([0, 120, 274, 225, 85, 15, 1])
    tests = outcome_tests(list(permutations(range(6))), Shape(6, 6, 1))
    assert (tests["fixed-points"].statistic, tests["cycles"].statistic) == pytest.approx((0, 0))

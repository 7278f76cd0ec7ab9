"""Known answers for the tests of waits, windows, lags and columns, from SciPy and plain Python."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from rng.outcomes import OutcomeBattery, columns, relations, waits, windows
from rng.outcomes.design import Design
from rng.shape import Shape
from rng.stats.binomials import least_likely
from rng.stats.contingency import cross_table, independence, joined
from rng.stats.result import Result
from tests.batteries import honest_draws, outcome_tests, total_of
from tests.calibration import assert_honest

WHEEL = Shape(37)


def honest(shape, count, seed=41, **design):
    return honest_draws(np.random.default_rng(seed), shape, count, **design).astype(np.int64)


def test_the_least_likely_count_is_scipys():
    worst = least_likely(
        np.array([3, 30, 9]), np.array([10, 1000, 9000]), np.array([0.5, 0.01, 1e-3])
    )
    assert (worst.place, worst.hits, worst.expected) == ((1,), 30, 10)
    assert math.exp(worst.log_p) == pytest.approx(3 * 2 * stats.binom.sf(29, 1000, 0.01))


@pytest.mark.parametrize("table", [[[3, 1], [1, 3]], [[4, 996], [990, 998_010]], [[1, 9], [11, 3]]])
def test_two_by_two_is_fishers_test(table):
    tail = min(stats.fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert math.exp(independence(np.array(table, np.int32))) == pytest.approx(2 * tail, rel=1e-6)


def test_a_larger_table_is_pearsons_test():
    a, b = honest(Shape(6, 2), 500_000).T.astype(np.uint8, order="C")
    table = joined(cross_table(a, b, 6, 6), 3, 6)
    assert table.tolist() == stats.contingency.crosstab(a // 2, b).count.tolist()
    theirs = stats.chi2_contingency(table).pvalue
    assert math.exp(independence(table)) == pytest.approx(theirs, rel=1e-3)


def test_waits_are_counted_as_by_hand_and_judged_as_geometric():
    design, rows = Design(Shape(2), 200_000, weights=(1, 1999)), np.ones((200_000, 1), np.uint8)
    hits = np.cumsum(np.random.default_rng(42).integers(1500, 6000, 50))
    rows[hits] = 0
    battery = OutcomeBattery(design)
    worst, cell, limit = waits.least_likely_wait(design, total_of(battery, rows))
    # Waits are followed for 23,170 draws, the last limit under 12 mean waits.
    trials = sum(hit < 200_000 - 23_170 for hit in hits)
    assert (cell, limit, worst.hits) == (0, 1448, 0)
    assert worst.expected == pytest.approx(trials * stats.geom.cdf(1448, 1 / 2000))
    counted = total_of(battery, rows)["waits"][0].cumsum()[list(waits.LIMITS).index(4096)]
    assert counted == sum(b - a <= 4096 for a, b in pairwise(hits[: trials + 1]))


def test_windows_are_counted_as_by_hand_across_blocks(monkeypatch):
    monkeypatch.setattr("rng.outcomes.BLOCK_VALUES", 16_384)
    rows = honest(WHEEL, 65_536).astype(np.uint8)
    rows[40_960:41_984:8] = 5
    design = Design(WHEEL, len(rows))
    total = total_of(OutcomeBattery(design), rows)
    outlier = windows.least_likely_stretch(design, total)[0]
    assert (outlier.detail, outlier.draws) == (40_960, 1024)
    assert outlier.extreme.hits == (rows[40_960:41_984] == 5).sum()
    # 64, 16 and 4 windows for 37 values, each with a highest and a lowest count.
    tail = 2 * stats.binom.sf(outlier.extreme.hits - 1, 1024, 1 / 37)
    assert math.exp(outlier.extreme.log_p) == pytest.approx(tail * 64 * 3 * 37 * 2, rel=1e-9, abs=0)

    high = (rows >= 18).reshape(-1, 256).sum(axis=1)
    z = stats.zmap(
        high, stats.binom(256, 19 / 37).mean() + np.array([-1, 1]) * math.sqrt(256 * 19 * 18) / 37
    )
    assert total["outside for halves"][1, :, 0].tolist() == [
        (abs(z) > b).sum() for b in (0.5, 1.5, 2.5)
    ]
    changes = np.diff((rows >= 18).reshape(-1, 2), axis=1).reshape(-1, 512).sum(axis=1)
    assert total["max of pairs"][0, 3] >> 40 == changes.max()


def test_the_spread_is_binomial_twice_over():
    rows = np.tile(np.repeat([0, 1, 0, 1], [42, 22, 22, 42]), 4).reshape(-1, 1).astype(np.uint8)
    design = Design(Shape(2), len(rows))
    outlier = windows.least_likely_spread(design, total_of(OutcomeBattery(design), rows))[0]
    assert (outlier.extreme.hits, outlier.draws, outlier.detail) == (8, 64, 1.5)
    assert outlier.extreme.expected == pytest.approx(8 * 2 * stats.binom.sf(38, 64, 0.5))


def test_the_strongest_long_lag_is_numpys():
    rows = honest(WHEEL, 20_000)
    scores = (rows.ravel() - 18) / stats.randint(0, 37).std()
    sums = np.correlate(scores, scores, "full")[20_000:25_000]
    test, lag = outcome_tests(rows, WHEEL)["serial-lags"], np.abs(sums).argmax() + 1
    assert test.about == f"lag {lag}"
    assert test.statistic == pytest.approx(sums[lag - 1] / (20_000 - lag))
    z = abs(sums[lag - 1]) / math.sqrt(20_000 - lag)
    assert test.p_value == pytest.approx(min(1, 5000 * 2 * stats.norm.sf(z)), rel=0.01)


def agreements(keys, targets):
    last, same = {}, []
    for key, target in zip(keys.tolist(), targets.tolist(), strict=True):
        if key in last:
            same.append(last[key] == target)
        last[key] = target
    return sum(same), len(same)


def test_matches_are_counted_as_by_hand():
    spins = honest(WHEEL, 40_000).ravel()
    spins[9::4] = spins[:-9:4] * 3 % 37
    test = outcome_tests(spins, WHEEL)["serial-matches"]
    assert (test.statistic, test.sample_size) == agreements(spins[:-64], spins[9:-55])

    hands = honest(Shape(52, 5, 1), 3000)
    hands[1:, 3] = hands[:-1, 1]
    test = outcome_tests(hands, Shape(52, 5, 1))["serial-positions"]
    assert (test.statistic, test.sample_size) == agreements(hands[:-1, 1], hands[1:, 3])

    hands = honest(Shape(52, 2, 1), 3000)
    test = outcome_tests(hands, Shape(52, 2, 1))["position-pairs"]
    hits, trials = max(agreements(*hands.T), agreements(*hands.T[::-1]))
    assert test.p_value == pytest.approx(min(1, 4 * stats.binom.sf(hits - 1, trials, 1 / 51)))


def test_middle_bits_get_scipys_chi_square():
    size = 100_000
    rows = honest(Shape(size), 50_000)
    expected = np.bincount(np.arange(size) >> 8 & 255) / 2
    rows[::30] &= ~(1 << 14)
    test = outcome_tests(rows, Shape(size))["middle-bits"]
    theirs = stats.chisquare(np.bincount(rows.ravel() >> 8 & 255), expected)
    assert (test.about, test.statistic) == ("bits 8 to 15", pytest.approx(theirs.statistic))


def randu(count):
    return np.array([pow(65_539, n, 2**31) * 12_345 % 2**31 for n in range(count)])


def relation_in(rows, size):
    battery = relations.LinearRelations(len(rows), rows.shape[1], size, size)
    total = total_of(battery, rows)
    return battery.results(total)[0], total.get("says", np.zeros(0, np.uint8)).tobytes().decode()


@pytest.mark.parametrize(("per_row", "size"), [(1, 10**6), (2, 10**4), (3, 1000), (5, 2**31)])
def test_randus_published_relation_is_found_however_it_is_laid_out(per_row, size):
    test, says = relation_in((randu(300 * per_row) * size >> 31).reshape(-1, per_row), size)
    assert test.p_value < 1e-100
    assert "9x - 6y + z is a whole number in all" in says


def test_a_relation_with_a_constant_in_only_some_rows_is_found():
    rows = honest(Shape(10**6, 6), 400)
    tied = np.arange(400) % 4 > 0
    rows[tied, 5] = (3 * rows[tied, 1] + 314_159) % 10**6
    assert "3x - y has the same fractional part in 300 of 400 rows" in relation_in(rows, 10**6)[1]


def test_relations_are_honest():
    assert_honest([relation_in(honest(Shape(256), 500, n), 256)[0] for n in range(100)], False)


def column(name, values, size, weights=None):
    design = Design(Shape(size), len(values), weights=weights)
    return columns.ComparedColumn(
        name, design, (values >> design.shift).astype(np.uint16), values.astype(np.uint64)
    )


def compare(test, *own):
    return list(test(own, lambda i, j: i != j))


def test_columns_of_unlike_kinds_are_honest():
    kinds = [(2, None), (37, None), (2, (1, 99)), (3, (1, 60, 39)), (256, None), (2**32, None)]
    found = {columns.pairs: [], columns.matches: [], columns.relation: []}
    for seed in range(40):
        own = [
            column(
                "s", honest(Shape(size), 3000, [seed, i], weights=weights).ravel(), size, weights
            )
            for i, (size, weights) in enumerate(kinds)
        ]
        for test, results in found.items():
            results += [Result("each", 1, each.log_p) for each in compare(test, *own)]
    for results in found.values():
        assert_honest(results, uniform=False)


def test_uneven_columns_are_not_taken_for_dependent_ones():
    a, b = (np.minimum(*honest(Shape(37, 2), 50_000, seed).T) for seed in (1, 2))
    for test in (columns.pairs, columns.matches):
        assert min(compare(test, column("a", a, 37), column("b", b, 37))).log_p > math.log(1e-3)


def test_rows_that_agree_are_paired_off_and_judged_by_the_binomial():
    key, target = np.repeat(np.arange(32), 2), np.arange(64) % 64
    target[1:20:2] = target[:20:2]
    each = compare(columns.matches, column("a", key, 32), column("b", target, 64))[0]
    assert "of 32 pairs of rows that agree in a, 10 agree in b too" in each.evidence
    assert math.exp(each.log_p) == pytest.approx(stats.binom.sf(9, 32, 1 / 64), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("size", "rule", "words"),
    [
        (37, lambda a, b: a % 37, "remainder modulo 37"),
        (2**32, lambda a, b: b & ~1 | a & 1, "low bits"),
        (2**32, lambda a, b: np.roll(a, -2), "the value of b helps to predict the value of a"),
        (2**32, lambda a, b: np.roll(a, 700), "in the row 700 further on"),
    ],
)
def test_dependence_that_coarse_bins_hide_is_found(size, rule, words):
    a, b = honest(Shape(2**32, 2), 5000).T
    each = min(compare(columns.pairs, column("a", a, 2**32), column("b", rule(a, b), size)))
    assert (each.log_p < -100, words in each.evidence) == (True, True)


def test_only_the_columns_in_a_rule_are_accused():
    a, b, c = honest(Shape(20, 3), 5000).T
    own = [column("s", values, 20) for values in (a, b, c, (a + c) % 20)]
    assert {
        i for each in compare(columns.matches, *own) if each.log_p < -15 for i in each.columns
    } == {0, 2, 3}

"""The spread between parts: its arithmetic, its null, and errors that cancel in a total."""

import numpy as np
import pytest
from scipy import stats

from rng.raw import NistParameters, Words
from rng.raw.diehard.battery import TESTS as DIEHARD
from rng.raw.diehard.battery import Diehard
from rng.raw.nist.battery import TESTS as NIST
from rng.raw.nist.battery import Nist
from rng.raw.parts import good_by_part, pearson_by_part
from rng.raw.tuples import good
from rng.raw.whole.battery import EveryWord
from rng.stats.spread import Scores, judge_spread, p_value_bounds, tally_spread
from tests import spread_bounds
from tests.calibration import assert_honest
from tests.raw_data import honest_bytes, honest_words, rejected, results_of, total_of
from tests.rng.raw.test_diehard import DEFECTS as DIEHARD_DEFECTS
from tests.rng.raw.test_nist_verdicts import DEFECTS as NIST_DEFECTS
from tests.rng.raw.test_nist_verdicts import SHORT


def judged(statistics, degrees=1):
    return judge_spread(tally_spread(Scores(np.asarray(statistics), degrees, 1e12)))


def found(battery, rows, test):
    """The subjects on which the test rejects outright."""
    return {r.about for r in rejected(results_of(battery, rows), level=1e-6) if r.id == test}


def test_each_parts_statistic_is_scipys():
    chances = np.array([0.5, 0.01, 0.3, 0.02, 0.17])
    counts = np.random.default_rng(0).multinomial(200, chances, 6)
    joined = np.column_stack([counts[:, [0, 2, 4]], counts[:, 1] + counts[:, 3]])
    theirs = stats.chisquare(joined, [100, 60, 34, 6], axis=1).statistic
    assert pearson_by_part(counts, chances)[:2] == (pytest.approx(theirs), 3)


def test_tuples_get_the_statistic_that_the_pooled_tests_take():
    chances = np.array([0.3, 0.4, 0.3])
    counts = np.random.default_rng(0).integers(500, 900, (2, 3, 3, 3))
    statistics, degrees, _ = good_by_part(counts, chances)
    assert [(s, degrees) for s in statistics] == [pytest.approx(good(c, chances)) for c in counts]


def test_fishers_sum_is_scipys_but_for_the_margin():
    statistics = 1.5 * np.random.default_rng(0).chisquare(5, 96)
    theirs = stats.combine_pvalues(stats.chi2.sf(statistics, 5))
    ours = judged(statistics, 5)
    assert 0.97 * theirs.statistic < ours.statistic < theirs.statistic
    assert ours.log_p == pytest.approx(np.log(4 * stats.chi2.sf(ours.statistic, 192)))


@pytest.mark.parametrize("tosses", [99, 100, 1001, 10**6])
def test_the_bounds_hold_the_exact_binomial_p_value_far_into_the_tail(tosses):
    heads = np.arange(tosses // 2 + tosses % 2, tosses // 2 + 4 * int(tosses**0.5))
    large, small = p_value_bounds(Scores((2 * heads - tosses) ** 2 / tosses, 1, tosses / 4))
    assert (large >= np.minimum(1, 2 * stats.binom.sf(heads - 1, tosses, 0.5)) - 1e-15).all()
    assert (small >= 1 - 2 * stats.binom.sf(heads, tosses, 0.5)).all()


def test_the_bounds_hold_for_thin_counts_and_for_whole_sequences():
    source = np.random.default_rng(2)
    cases = [*spread_bounds.counted(source, 20_000), *spread_bounds.sequences(source, 400)]
    for name, scores in cases:
        parts, counts = spread_bounds.under_levels(scores)
        assert stats.binom.sf(counts - 1, parts, spread_bounds.LEVELS).min() > 1e-6, name


@pytest.mark.parametrize("parts", [1, 12, 96])
def test_honest_parts_give_honest_p_values(parts):
    runs = np.random.default_rng(parts).chisquare(1, (300, parts))
    assert_honest([judged(run).result("spread", "") for run in runs], uniform=False)


def test_tallies_add_up_and_skip_parts_without_a_score():
    statistics = np.random.default_rng(0).chisquare(3, (50, 2))
    halves = [statistics[:20], np.full((4, 2), np.nan), statistics[20:]]
    whole = tally_spread(Scores(statistics, 3, 40))
    assert (sum(tally_spread(Scores(half, 3, 40)) for half in halves) == whole).all()
    assert judged([np.nan]).result("spread", "").log_p is None


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda z: 1.1 * z, "too much"),
        (lambda z: np.append(z, 9), "too much"),
        (lambda z: 0.9 * z, "too little"),
        (lambda z: np.where((abs(z) > 0.55) & (abs(z) < 0.8), 0.7, z), "bunched"),
    ],
    ids=["wide", "one bad part", "narrow", "a gap in the middle"],
)
def test_each_kind_of_wrong_spread_is_named(change, fault):
    deviates = np.random.default_rng(0).normal(size=34_000)
    assert judged(deviates**2).log_p > np.log(0.01)
    spread = judged(change(deviates) ** 2)
    assert (spread.fault, spread.log_p < np.log(1e-8)) == (fault, True)


def test_runs_that_swing_fail_though_their_total_is_right():
    source = np.random.default_rng(7)
    changes = [source.random(10_000) < 0.5 + 0.02 * (-1) ** i for i in range(96)]
    rows = np.packbits(np.cumsum(changes, dtype=np.uint8) & 1)
    battery = Nist(Words(len(rows), 8), NistParameters(10_000, serial_m=9), sampled=False)
    total = total_of(battery, rows)
    failed = rejected(battery.results(total))
    assert "nist-runs" not in {result.id for result in failed}
    (flaw,) = battery.explain(total, failed)
    assert "too much spread" in flaw.message
    assert "nist-runs" in flaw.message


def test_a_template_that_crowds_into_some_blocks_fails():
    bits = np.unpackbits(honest_bytes(96_000)).reshape(-1, 8000)
    for number, block in enumerate(bits):
        starts = np.lib.stride_tricks.sliding_window_view(block, 9) @ (1 << np.arange(9)) == 256
        if number % 2:
            block[np.flatnonzero(starts) + 4] = 1
        else:
            block.reshape(16, -1)[:, :9] = [0] * 8 + [1]
    battery = Nist(Words(96_000, 8), NistParameters(64_000), sampled=False)
    assert "nist-non-overlapping-template" in found(battery, np.packbits(bits), "nist-spread")


def test_blocks_that_are_too_well_balanced_fail():
    bits = np.unpackbits(honest_bytes(120_000)).reshape(-1, 128)
    bits[::3, 64:] = 1 - bits[::3, 63::-1]
    battery = Nist(Words(120_000, 8), NistParameters(10_000), sampled=False)
    assert "nist-block-frequency" in found(battery, np.packbits(bits), "nist-spread")


@pytest.mark.parametrize("test", NIST, ids=lambda test: test.id)
def test_every_nist_statistic_shows_a_defect_in_its_own_sequences(test, monkeypatch):
    monkeypatch.setattr(
        "rng.raw.nist.battery.TESTS", (NIST[0], test) if test != NIST[0] else (test,)
    )
    bits = np.unpackbits(honest_bytes(20 * 50_000))
    NIST_DEFECTS[test.id](bits)
    battery = Nist(Words(10**6, 8), SHORT, sampled=False)
    assert test.id in found(battery, np.packbits(bits), "nist-spread")


@pytest.mark.parametrize("test", DIEHARD, ids=lambda test: test.id)
def test_every_diehard_statistic_shows_a_defect_in_its_own_parts(test, monkeypatch):
    monkeypatch.setattr("rng.raw.diehard.battery.TESTS", (test,))
    honest, bad = honest_words(600_000), np.resize(DIEHARD_DEFECTS[test.id](), 600_000)
    assert not rejected(results_of(Diehard(Words(600_000, 32)), honest), level=1e-3)
    assert found(Diehard(Words(600_000, 32)), bad, "diehard-spread") == {test.id}


def test_order_that_swings_fails_in_diehard_though_its_total_is_right():
    rows = honest_words(600_000)
    pairs = rows.reshape(6, -1, 20)[:, :, :2]
    pairs.sort(axis=2)
    pairs[::2] = pairs[::2, :, ::-1]
    battery = Diehard(Words(len(rows), 32))
    total = total_of(battery, rows)
    failed = rejected(battery.results(total))
    assert {result.id for result in failed} == {"diehard-spread"}
    assert "too much spread" in battery.explain(total, failed)[0].message


def one_value_for_another(part, sign):
    part[part == (0x17, 0x71)[sign]] ^= 0x66


def pairs_in_one_order(part, sign):
    pairs = part.reshape(-1, 8)[:, :2]
    pairs.sort(axis=1)
    pairs[:] = pairs[:, :: (1, -1)[sign]]


def short_gaps_or_none(part, sign):
    hit = np.flatnonzero(part[:-2] & 15 == 0)
    hit = hit[part[hit + 1 + sign] & 15 == 0]
    part[hit + 1], part[hit + 2] = part[hit + 2], part[hit + 1]


def weights_alike_or_not(part, sign):
    fours = part.reshape(-1, 64)[:, :2]
    alike = (np.bitwise_count(fours[:, 0]) - 4.0) * (np.bitwise_count(fours[:, 1]) - 4.0)
    fours[alike > 0 if sign else alike < 0, 1] ^= 255


@pytest.mark.parametrize(
    ("test", "plant"),
    [
        ("byte-frequency", one_value_for_another),
        ("byte-pairs", pairs_in_one_order),
        ("word-gaps", short_gaps_or_none),
        ("hamming-weights", weights_alike_or_not),
    ],
)
def test_a_fault_over_every_word_that_swings_fails_though_its_total_is_right(test, plant):
    rows = honest_bytes(1 << 22)
    for number, part in enumerate(rows.reshape(4, -1)):
        plant(part, number % 2)
    failed = {(r.id, r.about) for r in rejected(results_of(EveryWord(Words(len(rows), 8)), rows))}
    assert ("word-spread", test) in failed
    assert test not in {each for each, _ in failed}


@pytest.mark.parametrize("bits", [1, 9, 31, 64])
def test_honest_words_of_any_width_pass_with_a_short_last_piece(bits):
    words = Words(2**24 // Words(0, bits).size + 100, bits)
    results = results_of(EveryWord(words), honest_words(words.count, bits))
    assert all(result.log_p is not None for result in results)
    assert not rejected(results, level=1e-3)


def test_a_part_with_no_counts_is_left_out():
    counts, chances = np.array([[60, 40], [45, 55], [52, 48], [0, 0]]), np.array([0.5, 0.5])
    with_it, without = (tally_spread(pearson_by_part(c, chances)) for c in (counts, counts[:3]))
    assert with_it.tolist() == without.tolist()

import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from rng.raw import Words, ent_figures
from rng.raw.bits import LANE_WORDS, count_in_lanes
from rng.raw.whole import frequencies, succession
from rng.raw.whole.battery import EveryWord
from tests.calibration import assert_honest
from tests.raw_data import honest_bytes, honest_words, rejected, results_of, total_of

COUNT = 200_000


def by_name(rows, bits=32):
    results = results_of(EveryWord(Words(len(rows), bits)), rows)
    return {(result.id, result.about): result for result in results}


@pytest.fixture(scope="module")
def rows():
    return honest_words(COUNT)


@pytest.fixture(scope="module")
def ours(rows):
    return by_name(rows)


def test_each_bit_gets_scipys_binomial_test(rows, ours):
    for bit in (0, 13, 31):
        theirs = stats.binomtest(int((rows >> bit & 1).sum()), COUNT)
        assert ours["bit-frequency", f"bit {bit}"].p_value == pytest.approx(theirs.pvalue)


def test_bytes_get_both_tails_of_scipys_chi_square(rows, ours):
    for name, values in (("all bytes", rows.view(np.uint8)), ("bits 24-31", rows >> 24)):
        theirs = stats.chisquare(np.bincount(values))
        assert ours["byte-frequency", name].p_value == pytest.approx(theirs.pvalue, rel=1e-3)
        assert ours["too-even", name].statistic == pytest.approx(theirs.statistic)
        # The lower tail takes in the observed value's own probability, so it is the larger.
        assert 1 - theirs.pvalue < ours["too-even", name].p_value < 1 - theirs.pvalue / 2


def test_pairs_are_near_scipys_test_of_independence(rows, ours):
    data = rows.view(np.uint8)
    theirs = stats.chi2_contingency(stats.contingency.crosstab(data, np.roll(data, 1)).count)
    assert ours["byte-pairs", None].degrees == theirs.dof
    assert ours["byte-pairs", None].statistic == pytest.approx(theirs.statistic, abs=60)


def test_gaps_are_the_distances_between_hits(rows):
    for counts, nibbles in zip(
        succession.count_gaps(rows, 32).sum(axis=0), (rows & 15, rows >> 28), strict=True
    ):
        lengths = np.diff(np.flatnonzero(nibbles == 0), prepend=-1) - 1
        assert counts.tolist() == np.bincount(np.minimum(lengths, 160), minlength=161).tolist()


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("count", [1, 63, 4096, 4161])
def test_gaps_are_counted_up_to_the_last_word(bits, count):
    rows = honest_words(count, bits)
    rows[-1] = 0
    for counts, nibbles in zip(
        succession.count_gaps(rows, bits)[0], (rows & 15, rows >> bits - 4), strict=True
    ):
        lengths = np.diff(np.flatnonzero(nibbles == 0), prepend=-1) - 1
        assert counts.tolist() == np.bincount(np.minimum(lengths, 160), minlength=161).tolist()


@pytest.mark.parametrize("stuck", [0, 256, 257, 70_000])
def test_a_pair_is_counted_however_common_it_is(stuck):
    data = np.append(honest_bytes(1001) | 1, np.zeros(stuck, np.uint8))
    plain = np.bincount(256 * data[1:].astype(int) + data[:-1], minlength=1 << 16)
    assert np.array_equal(frequencies.count_pairs(data).ravel(), plain)


@pytest.mark.parametrize("stuck", [0, -1, -(2**63), 0x0F0F])
def test_lanes_count_each_bit_even_if_it_is_always_set(stuck):
    words, lanes = honest_words(LANE_WORDS, 64).view(np.int64) | stuck, np.zeros(8, np.int64)
    count_in_lanes(words, lanes)
    plain = [(words >> bit & 1).sum() for bit in range(64)]
    assert lanes.view(np.uint8).reshape(8, 8).T.ravel().tolist() == plain


def test_weights_get_goods_statistic(rows, ours):
    classes = [(word.bit_count() > 14) + (word.bit_count() > 17) for word in rows.tolist()]
    light = stats.binom.cdf(14, 32, 0.5)
    chances = np.array([light, 1 - 2 * light, light])
    pairs = Counter(zip(classes, np.roll(classes, 1).tolist(), strict=True))
    twos = stats.chisquare(
        [pairs[key] for key in sorted(pairs)], COUNT * np.outer(chances, chances).ravel()
    )
    ones = stats.chisquare(np.bincount(classes), COUNT * chances)
    assert ours["hamming-weights", "2 in a row"].statistic == pytest.approx(
        twos.statistic - ones.statistic
    )


def test_drift_is_scipys_test_of_homogeneity(rows, ours):
    ones = np.bitwise_count(rows).reshape(32, -1).sum(axis=1)
    theirs = stats.chi2_contingency([ones, COUNT - ones])
    assert ours["word-drift", "all bits"].p_value == pytest.approx(theirs.pvalue, rel=1e-4)


def test_ents_figures_are_exact_across_pieces():
    data = honest_bytes(2**24 + 1001)
    battery = EveryWord(Words(len(data), 8))
    assert len(list(battery.pieces())) == 2
    counts, centred = np.bincount(data), data - data.mean()
    assert ent_figures([battery], [total_of(battery, data)]) == pytest.approx(
        {
            "entropy": stats.entropy(counts, base=2),
            "mean": data.mean(),
            "chi_square": stats.chisquare(counts).statistic,
            "serial_correlation": centred @ np.roll(centred, 1) / (centred @ centred),
        },
        rel=1e-8,
    )


@pytest.mark.parametrize(
    ("bits", "count"), [(32, 170_000), (15, 32_000), (64, 32_000), (1, 130_000)]
)
def test_honest_words_give_honest_p_values(bits, count):
    runs = [by_name(honest_words(count, bits, seed), bits) for seed in range(100)]
    for name, first in runs[0].items():
        if first.log_p is not None:
            # The worst of many looks, times their number, is only a bound on the p-value.
            bound = name[1] == "least steady bit" or name[0] == "word-swings"
            assert_honest([run[name] for run in runs], uniform=not bound)


def biased(rows, bit):
    rows[::30] |= 1 << bit


def stuck(rows, bit):
    rows |= 1 << bit


def two_values_missing(rows, bit):
    lane = rows.view(np.uint8)[bit // 8 :: 4]
    lane[lane == 0x55], lane[lane == 0xAA] = 0x0F, 0xF0


def dealt_from_a_deck(rows, bit):
    decks = np.random.default_rng(1).permuted(
        np.tile(np.arange(256), (COUNT // 256 + 1, 1)), axis=1
    )
    rows.view(np.uint8)[bit // 8 :: 4] = decks.ravel()[:COUNT]


def doubled_bytes(rows, bit):
    data = rows.view(np.uint8)
    data[bit // 8 + 1 :: 200] = data[bit // 8 :: 200]


def doubled_nibbles(rows, bit):
    rows[1::10] ^= (rows[1::10] ^ rows[::10]) & 15 << min(bit, 28)


def rotated_words(rows, _):
    rows[1::20] = rows[::20] << 11 | rows[::20] >> 21


def tilting(rows, bit):
    rows[: COUNT // 2 : 20] |= 1 << bit
    rows[COUNT // 2 :: 20] &= ~np.uint32(1 << bit)


@pytest.mark.parametrize("bit", [0, 31])
@pytest.mark.parametrize(
    ("plant", "test", "kind", "words"),
    [
        (biased, "bit-frequency", "biased-bits", "bit {bit} is set in 51"),
        (stuck, "bit-frequency", "stuck-bit", "Bit {bit} is 1 in all 200,000 words"),
        (two_values_missing, "byte-frequency", "biased-bits", "0x(55|aa|0f|f0) occurs"),
        (dealt_from_a_deck, "too-even", "too-even", "more evenly"),
        (doubled_bytes, "byte-pairs", "dependence", "helps to guess"),
        (doubled_nibbles, "word-gaps", "dependence", "wrong intervals"),
        (rotated_words, "hamming-weights", "dependence", "numbers of ones"),
        (tilting, "word-drift", "trend", "in bit {bit} changes"),
    ],
)
def test_a_planted_defect_is_caught_and_named_in_low_and_high_bits(plant, test, kind, words, bit):
    rows, battery = honest_words(COUNT), EveryWord(Words(COUNT, 32))
    plant(rows, bit)
    total = total_of(battery, rows)
    results = battery.results(total)
    assert test in {result.id for result in rejected(results, level=1e-6)}
    flaw = battery.explain(total, rejected(results))[0]
    assert flaw.kind == kind
    assert re.search(words.format(bit=bit), flaw.message)


def test_narrow_words_declared_as_wide_get_a_hint():
    battery = EveryWord(Words(COUNT, 32))
    total = total_of(battery, honest_words(COUNT, 31))
    (flaw,) = battery.explain(total, rejected(battery.results(total)))
    assert "gives 31-bit words, declare that width" in flaw.message

"""The tests of structure: known answers, honest p-values and planted defects."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import linalg, stats

from certify.jobs.selftest import raw_tampering
from rng.raw import Words
from rng.raw.structure import differences, large_ranks, majorities, residues, value_gaps
from rng.raw.structure.battery import STRUCTURE_TESTS, Structure
from rng.raw.values import ValueStretch
from tests.binary_matrices import plain_rank
from tests.calibration import assert_honest
from tests.raw_data import honest_bytes, honest_words, rejected, results_of, total_of


def values_of(count, bits=32, seed=0):
    return ValueStretch(Words(count, bits), honest_words(count, bits, seed))


@pytest.mark.parametrize("bits", [17, 32, 64])
def test_selections_hold_the_bits_that_they_name(bits):
    values = values_of(67, bits)
    words, (_, low_byte, low_bit, high_bit) = values.rows.tolist(), values.selections
    assert low_byte.tolist() == [word % 256 for word in words]
    assert np.unpackbits(low_bit).tolist() == [word % 2 for word in words[:64]]
    assert np.unpackbits(high_bit).tolist() == [word >> bits - 1 for word in words[:64]]


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("size", [1, 2])
def test_narrow_words_are_joined_in_the_declared_byte_order(size, endian):
    file, order = honest_bytes(42), "<" if endian == "little" else ">"
    rows = file.view(f"{order}u{size}").astype(f"u{size}")
    joined = [int.from_bytes(file[at : at + 4].tobytes(), endian) for at in range(0, 40, 4)]
    assert ValueStretch(Words(len(rows), 8 * size, endian), rows).array.tolist() == joined


@pytest.mark.parametrize(("power", "order"), [(0, 1), (3, 4), (11, 8)])
def test_differences_are_those_of_the_binomial_formula(power, order):
    values = values_of(2 * differences.DIFFERENCES, 31)
    counts = differences.count_differences(values)[:, power, differences.ORDERS.index(order)]
    lowest = [word % 256 for word in values.rows.tolist()]
    reversed_highest = [int(f"{word:031b}"[7::-1], 2) for word in values.rows.tolist()]
    weights = [(-1) ** (order - term) * math.comb(order, term) for term in range(order + 1)]
    for own, series in zip(counts, (lowest, reversed_highest), strict=True):
        plain = Counter(
            sum(weight * series[at + (term << power)] for term, weight in enumerate(weights)) % 256
            for at in range(differences.DIFFERENCES)
        )
        assert own.tolist() == [plain[value] for value in range(256)]


def test_the_statistic_of_differences_is_pearsons():
    counts = differences.count_differences(values_of(40_000))
    plain = stats.chisquare(counts.reshape(-1, 256), axis=1).statistic.max()
    assert differences.judge_differences(counts).statistic == pytest.approx(plain)


@pytest.mark.parametrize("seed", range(6))
def test_ranks_are_those_of_plain_elimination(seed):
    matrix = honest_bytes(256 * 32, seed).reshape(256, 32)
    matrix[100 : 100 + seed] = matrix[:seed] ^ matrix[200 : 200 + seed]
    matrix[:, : seed // 2 * 8] = 0
    rank = plain_rank(int.from_bytes(row.tobytes(), "big") for row in matrix)
    assert large_ranks.deficiency(matrix.ravel(), 256) == 256 - rank


def test_the_chances_of_ranks_are_those_that_nist_prints_and_those_of_all_small_matrices():
    """SP 800-22, section 3.5."""
    at_least = [math.exp(large_ranks.deficiency_log_sf(short, 1024)) for short in range(4)]
    assert -np.diff(at_least) == pytest.approx([0.2888, 0.5776, 0.1284], abs=1e-4)
    ranks = [plain_rank(rows) for rows in itertools.product(range(8), repeat=3)]
    for short in range(4):
        share = sum(rank <= 3 - short for rank in ranks) / 512
        assert math.exp(large_ranks.deficiency_log_sf(short, 3)) == pytest.approx(share)


def test_gaps_and_their_chances_are_those_of_a_plain_count():
    stream = honest_bytes(400_000)
    series, following, gaps, waits = stream.view(np.uint16).tolist(), {}, [], []
    for at in reversed(range(len(series))):
        if series[at] in following:
            gaps.append(following[series[at]] - at)
        waits.append(following.get(series[at], len(series) - 1) - at)
        following[series[at]] = at
    gaps, waits, counts = np.array(gaps), np.array(waits), value_gaps.gaps_in(stream)
    for gap in (1, 2, 5000, value_gaps.SHORT):
        assert counts[:, gap - 1].tolist() == [(gaps == gap).sum(), (waits >= gap).sum()]
    last = range(value_gaps.LONGEST - value_gaps.STEP + 1, value_gaps.LONGEST + 1)
    assert counts[:, -1].tolist() == [
        np.isin(gaps, last).sum(),
        sum((waits >= gap).sum() for gap in last),
    ]


@pytest.mark.parametrize("level", [0, 2, 3, 6])
def test_majorities_are_those_of_a_plain_count(level):
    stream, size = honest_bytes(10_001), 1 << level
    blocks = [stream[at : at + size].tobytes() for at in range(0, len(stream) - size + 1, size)]
    numbers = [int.from_bytes(block, "little") for block in blocks]
    text = "".join(str(int((each.bit_count(), each % 2) > (4 * size, 0))) for each in numbers)
    plain = Counter(int(text[at : at + 12], 2) for at in range(len(text) - 11))
    assert majorities.majorities_in(stream)[level].tolist() == [plain[i] for i in range(4096)]


def test_the_walsh_transform_is_a_product_with_hadamards_matrix():
    counts = honest_bytes(192).astype(int).reshape(3, 64)
    assert (majorities.walsh_transform(counts) == counts @ linalg.hadamard(64)).all()


@pytest.mark.parametrize("bits", [17, 32, 64])
def test_the_least_likely_sum_of_residues_has_the_plain_count_and_the_binomial_tail(bits):
    values = values_of(9000, bits)
    values.rows[4::5] -= (values.rows[4::5] % 3 + 2 * (values.rows[::5] % 3)) % 3
    result, words = residues.judge_residues(residues.count_residues(values)), values.rows.tolist()
    seen = sum((2 * words[at - 4] + words[at]) % 3 == 0 for at in range(7, 9000))
    assert (result.about, result.statistic) == ("weights 2 0 0 0 1, residue 0", seen)
    tries = 3 * (3**7 - 1)
    assert result.log_p == pytest.approx(
        math.log(2 * tries * stats.binom.sf(seen - 1, 8993, 1 / 3))
    )


@pytest.mark.parametrize("bits", [8, 17, 64])
def test_honest_words_give_honest_p_values(bits):
    words = Words(2**18 if bits == 8 else 2**16, bits)
    runs = [results_of(Structure(words), honest_words(words.count, bits, s)) for s in range(100)]
    for column in zip(*runs, strict=True):
        assert_honest(column, uniform=False)


def test_the_squares_of_gaps_have_their_mean_and_variance():
    """Gaps of different values overlap, and that must not widen the statistic."""
    deviates = []
    for seed in range(150):
        hits, chances = value_gaps.gaps_in(honest_bytes(2**21, seed))[:, value_gaps.SHORT :]
        deviates.append((hits - chances / 2**16) / np.sqrt(chances / 2**16))
    squares = np.square(deviates).sum(axis=1)
    assert stats.kstest(squares, stats.chi2(len(deviates[0])).cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("plant", "test", "said"),
    [
        ("truncated_lcg", "word-differences", "lowest 8 bits, order"),
        ("parity_bit", "word-ranks", "all bits, 512 rows"),
        ("returning_half", "word-value-gaps", "all bits, gaps of 6,000"),
        ("linked_majorities", "word-majorities", "all bits, blocks of 256 bits at lags 0, 1, 2"),
        ("linked_residues", "word-residues", "weights 1 0 1 1, residue 0"),
    ],
)
def test_a_planted_defect_is_caught_by_its_own_test_and_named(plant, test, said):
    rows = getattr(raw_tampering, plant)(honest_words(500_000))
    battery = Structure(Words(len(rows), 32))
    total = total_of(battery, rows)
    failed = rejected(battery.results(total), level=1e-8)
    assert [result.id for result in failed] == [test]
    assert said in battery.explain(total, failed)[0].message


def test_a_congruential_generator_is_caught_with_its_bits_reversed():
    rows = raw_tampering.truncated_lcg(honest_words(2**16))
    rows = np.packbits(np.unpackbits(rows.byteswap().view(np.uint8)), bitorder="little").view("u4")
    (failed,) = rejected(results_of(Structure(Words(len(rows), 32)), rows), level=1e-8)
    assert failed.about.startswith("highest 8 bits reversed")


def test_a_large_file_is_sampled_unless_the_battery_is_deep():
    words = Words(2**30 + 5, 32)
    assert sum(piece.count for piece in Structure(words).pieces()) == 2**26
    assert words.count - sum(piece.count for piece in Structure(words, False).pieces()) < 257
    assert "67,108,864 of 1,073,741,829 words" in Structure(words).not_covered()[0]
    assert not Structure(words, False).not_covered()


def test_stretches_add_up(monkeypatch):
    monkeypatch.setattr("rng.raw.words._MOST_BYTES_HELD", 2**19)
    rows = honest_words(5 * 2**17)
    sizes = {r.id: r.sample_size for r in results_of(Structure(Words(len(rows), 32)), rows)}
    assert list(sizes) == [test.id for test in STRUCTURE_TESTS]
    assert sizes["word-residues"] == len(rows) - 5 * 7
    assert (sizes["word-differences"], sizes["word-ranks"]) == (4 * 2**14, 2 * 4)

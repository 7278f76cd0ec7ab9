"""Known answers for the NIST tests: STS's own on e and pi, and plain slow versions elsewhere."""

import hashlib
import itertools
import json
import math
from collections import Counter

import mpmath
import numpy as np
import pytest

from rng.raw import NistParameters, Words, batteries, nist_sequences, nist_summary, sts_report
from rng.raw.bits import cut
from rng.raw.nist import balance, excursions, linearity, patterns, spectrum, streaks, universal
from rng.raw.nist.sequence import BitSequence
from rng.raw.nist.summary import bin_p_values, summary_row
from tests.raw_data import honest_bytes, total_of
from tests.reference import ROOT

STS = json.loads((ROOT / "certify/jobs/selftest/nist.json").read_text())
PI_100 = (
    "11001001000011111101101010100010001000010110100011"
    "00001000110100110001001100011001100010100010111000"
)


def sequence(bits, **parameters):
    bits = np.array([int(bit) for bit in bits], np.uint8)
    return BitSequence(
        cut(np.packbits(bits), 0, len(bits)), len(bits), NistParameters(**parameters)
    )


def honest_bits(count, seed=0):
    return np.unpackbits(honest_bytes(count // 8 + 1, seed))[:count]


@pytest.fixture(scope="module", params=["e", "pi"])
def constant(request):
    fixed = getattr(mpmath.libmp, f"{request.param}_fixed")
    data = int(fixed(10**6 + 62) >> 64).to_bytes(125_000, "big")
    assert hashlib.sha256(data).hexdigest() == STS[request.param]["sha256"]
    (battery,) = batteries(Words(len(data), 8), "nist")
    return battery, total_of(battery, np.frombuffer(data, np.uint8)), STS[request.param]


def test_all_188_p_values_are_those_of_sts(constant):
    battery, total, theirs = constant
    names, (ours,) = nist_sequences([battery], [total])
    assert names == list(theirs["p_values"])
    assert ours == pytest.approx(list(theirs["p_values"].values()), abs=1e-6)
    assert total["nist-dft"] == theirs["counts"]["FFT_N1"]
    assert total["nist-longest-run"].tolist() == theirs["counts"]["LongestRun"]
    assert total["nist-linear-complexity"].tolist() == theirs["counts"]["LinearComplexity"]


def test_the_report_has_a_row_for_each_p_value(constant):
    battery, total, _ = constant
    lines = sts_report(nist_summary([battery], [total]), "data.bin").splitlines()
    assert lines[3] == "   generator is <data.bin>"
    assert lines[7].endswith("     ----       1/1       Frequency")
    assert lines[7 + 187].endswith("LinearComplexity")
    assert "sample size = 1 binary sequences." in lines


@pytest.mark.parametrize(
    ("bins", "passed", "line"),
    [
        ([17, 9, 6, 8, 14, 12, 5, 9, 13, 7], 98, "  0.145326     98/100     Serial"),
        ([17, 7, 6, 12, 11, 15, 10, 6, 10, 16], 107, "  0.150649    107/110     Serial"),
        ([24, 1, 2, 1, 0, 0, 0, 0, 0, 0], 22, "  0.000000 *   22/28   *  Serial"),
        ([0] * 10, 0, "     ----     ------     Serial"),
    ],
)
def test_rows_are_those_of_published_sts_reports(bins, passed, line):
    report = sts_report([summary_row("Serial", "", np.array([*bins, passed]))], "x")
    assert report.splitlines()[7] == " ".join(f"{count:3}" for count in bins) + line


def test_binning_skips_what_does_not_apply():
    binned = bin_p_values(np.array([[0.005], [np.nan], [0.55], [1.0]]))
    assert binned.tolist() == [[1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 2]]


@pytest.mark.parametrize(
    ("test", "bits", "parameters", "p_values"),
    [
        (balance.FREQUENCY, PI_100, {}, [0.109599]),
        (balance.RUNS, PI_100, {}, [0.500798]),
        (balance.CUMULATIVE_SUMS, PI_100, {}, [0.219194, 0.114866]),
        (patterns.APPROXIMATE_ENTROPY, PI_100, {"approximate_entropy_m": 2}, [0.235301]),
        (patterns.SERIAL, "0011011101", {"serial_m": 3}, [0.808792, 0.670320]),
    ],
)
def test_worked_examples_of_the_standard(test, bits, parameters, p_values):
    assert test.measure(sequence(bits, **parameters))[0] == pytest.approx(p_values, abs=1e-6)


def test_exact_chances_are_the_published_ones():
    exact = STS["exact_chances"]
    assert streaks.longest_run_chances(10**6) == pytest.approx(exact["longest_run_M10000"])
    assert streaks.longest_run_chances(128) * 256 == pytest.approx([55, 94, 59, 48])
    assert streaks.match_chances(9) == pytest.approx(exact["overlapping_m9_M1032"])
    assert exact["linear_complexity"] == pytest.approx(linearity.COMPLEXITY_CHANCES)
    assert excursions.VISIT_CHANCES[5] * 1024 == pytest.approx([768, 64, 48, 36, 27, 81])
    assert universal.score_moments(10**6)[0] == pytest.approx(6.1962507, abs=1e-7)
    assert 10**6 * 0.95 * 0.05 / spectrum.quiet_moments(10**6)[1] == pytest.approx(3.79, abs=0.005)


@pytest.mark.parametrize("steps", [13, 14])
def test_the_reach_of_a_walk_is_that_of_every_possible_walk(steps):
    reaches = abs(np.cumsum(list(itertools.product((-1, 1), repeat=steps)), axis=1)).max(axis=1)
    for reach in range(1, steps + 1):
        assert math.exp(balance.reach_above(reach, steps)) == pytest.approx(
            (reaches >= reach).mean()
        )


@pytest.mark.parametrize("length", [1000, 1001, 1006, 1009, 4096, 9999, 30_030, 10**6])
def test_the_spectrum_is_counted_as_in_double_precision(length):
    for seed in range(3):
        bits = honest_bits(length, seed)
        powers = abs(np.fft.rfft(2.0 * bits - 1)) ** 2
        data = sequence(bits.tolist()).data
        quiet = (powers[: length // 2] < 2.995732274 * length).sum()
        assert spectrum.quiet_frequencies(data, length) == quiet
        for frequency in (0, 7, length // 3):
            assert spectrum._exact_power(data, length, frequency) == pytest.approx(
                powers[frequency], abs=1e-4
            )


def plain_complexity(bits):
    taps, earlier, length, recent = 1, 1, 0, 0
    for step, bit in enumerate(bits):
        recent, earlier = recent << 1 | bit, earlier << 1
        if (taps & recent).bit_count() % 2:
            if 2 * length <= step:
                taps, earlier, length = taps ^ earlier, taps, step + 1 - length
            else:
                taps ^= earlier
    return length


@pytest.mark.parametrize("size", [13, 500, 777])
def test_complexities_are_those_of_one_block_at_a_time(size):
    blocks = honest_bits(70 * size).reshape(70, size)
    blocks[0], blocks[1], blocks[2, :-1], blocks[3, 5:], blocks[4, : size // 2] = 0, 1, 0, 0, 0
    ours = linearity.complexities(sequence(blocks.ravel()).data, 70, size)
    assert ours.tolist() == [plain_complexity(block) for block in blocks.tolist()]


@pytest.mark.parametrize("length", [3001, 20_003])
def test_counts_at_awkward_lengths_are_those_of_string_searches(length):
    text = "".join(map(str, honest_bits(length)))
    bits = sequence(text, non_overlapping_m=4, overlapping_m=8, serial_m=5, block_frequency_m=61)

    def blocks(size):
        return [text[at : at + size] for at in range(0, length - size + 1, size)]

    def sums(test):
        return test.measure(bits)[1].tolist()

    assert sums(balance.RUNS) == [text.count("01") + text.count("10")]
    squares = sum((2 * block.count("1") - 61) ** 2 for block in blocks(61))
    assert sums(balance.BLOCK_FREQUENCY) == [round(squares / 61 * 1024)]
    assert sums(patterns.NON_OVERLAPPING_TEMPLATE) == [
        sum(block.count(template) for block in blocks(length // 8))
        for template in ("0001", "0011", "0111", "1000", "1100", "1110")
    ]
    circle = Counter((text + text[:4])[at : at + 5] for at in range(length))
    assert sums(patterns.SERIAL) == [circle[f"{value:05b}"] for value in range(32)]
    matches = [sum(max(0, len(run) - 7) for run in block.split("0")) for block in blocks(1032)]
    assert (
        sums(streaks.OVERLAPPING_TEMPLATE) == np.bincount(np.minimum(matches, 5), None, 6).tolist()
    )
    size, first, last = (8, 1, 4) if length < 6272 else (128, 4, 9)
    longest = [max(map(len, block.split("0"))) for block in blocks(size)]
    assert sums(streaks.LONGEST_RUN) == np.bincount(np.clip(longest, first, last))[first:].tolist()


def test_long_templates_are_thinned_to_148():
    assert [len(patterns.templates(width)) for width in (2, 8, 9, 10, 16)] == [2, 74, 148, 148, 148]


def test_an_open_cycle_counts_as_what_it_is_expected_to_become():
    """Over every walk of 10 steps, the pooled counts are exactly what theory expects."""
    walks = [sequence(bits) for bits in itertools.product((0, 1), repeat=10)]
    counts = sum(excursions.RANDOM_EXCURSIONS.measure(walk)[1] for walk in walks)
    assert counts / counts[0].sum() == pytest.approx(excursions.VISIT_CHANCES, abs=1e-6)
    visits = sum(excursions.RANDOM_EXCURSIONS_VARIANT.measure(walk)[1] for walk in walks)
    assert len(set(visits.tolist())) == 1

"""The pooled NIST tests on honest bits, and on bits with a planted defect."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from rng.raw import NistParameters, Words
from rng.raw.bits import cut
from rng.raw.nist.battery import TESTS, Nist
from rng.raw.nist.excursions import visits_apart
from rng.raw.nist.sequence import BitSequence
from tests.calibration import assert_honest
from tests.raw_data import honest_bytes, rejected, results_of

SHORT = NistParameters(sequence_length=400_000, serial_m=12)
BY_ID = {test.id: test for test in TESTS}


@pytest.fixture(scope="module")
def honest_sums():
    """What each test measures on each of 600 sequences."""
    sums = defaultdict(list)
    for seed in range(600):
        sequence = BitSequence(cut(honest_bytes(50_000, seed), 0, 400_000), 400_000, SHORT)
        for test in TESTS:
            sums[test.id].append(test.measure(sequence)[1])
    return {test: np.array(each, np.int64) for test, each in sums.items()}


@pytest.mark.parametrize("test", BY_ID)
def test_honest_bits_give_honest_p_values(test, honest_sums):
    threes = honest_sums[test].reshape(200, 3, *honest_sums[test].shape[1:]).sum(axis=1)
    judged = [BY_ID[test].judge(sums, 3, SHORT) for sums in threes]
    judged = [results for results in judged if results[0].log_p is not None]
    assert len(judged) > 150
    # The results of one data set depend on each other, so each set gives one, in rotation.
    assert_honest([results[i % len(results)] for i, results in enumerate(judged)])


@pytest.mark.parametrize("test", BY_ID)
def test_pooling_magnifies_no_error(test, honest_sums):
    assert not rejected(BY_ID[test].judge(honest_sums[test].sum(axis=0), 600, SHORT), level=1e-3)


def test_thousands_of_short_sequences_pass():
    battery = Nist(Words(250_000, 8), NistParameters(1000, 20, 2, 2, 2, 3), sampled=False)
    assert not rejected(results_of(battery, honest_bytes(250_000)))


@pytest.mark.parametrize("state", [1, 9])
@pytest.mark.parametrize("visits", [-4.3, 4.3])
def test_the_far_tail_of_visits_holds_with_the_fewest_cycles(state, visits):
    q, cycles = 1 / (2 * state), 500
    visits = int(stats.gamma.ppf(stats.norm.cdf(visits), 500 / (4 * state - 2)) * (4 * state - 2))
    reach = np.arange(1, cycles + 1)
    at_most = stats.binom.pmf(reach, cycles, q) @ stats.nbinom.cdf(visits - reach, reach, q)
    exact = 2 * min(at_most, 1 - at_most)
    assert 0.6 < np.exp(visits_apart(visits, cycles, state)) / exact < 3


def every(step, at=0, value=1):
    def plant(bits):
        bits[at::step] = value

    return plant


def lopsided_blocks(bits):
    bits.reshape(-1, 256)[:, :4], bits.reshape(-1, 256)[:, -4:] = 1, 0


def rise_and_fall(bits):
    bits.reshape(-1, 400_000)[:, :200_000:50], bits.reshape(-1, 400_000)[:, 200_000::50] = 1, 0


def echo(lag, step):
    def plant(bits):
        bits[lag::step] = bits[:-lag:step]

    return plant


def stamp(text, step):
    def plant(bits):
        bits.reshape(-1, step)[:, : len(text)] = list(map(int, text))

    return plant


def repeated_bytes(bits):
    bits.reshape(-1, 200)[:, 18:36] = bits.reshape(-1, 200)[:, :18]


def said_twice(bits):
    bits.reshape(-1, 20_000)[:, 4000:8000] = bits.reshape(-1, 20_000)[:, :4000]


def short_register(bits):
    bits.reshape(-1, 10_000)[:, :500] = np.resize(bits[:100], 500)


def tethered(bits):
    bits.reshape(-1, 40)[:, 20:] = 1 - bits.reshape(-1, 40)[:, :20]


DEFECTS = {
    "nist-frequency": every(200),
    "nist-block-frequency": lopsided_blocks,
    "nist-cumulative-sums": rise_and_fall,
    "nist-runs": echo(1, 200),
    "nist-longest-run": stamp("1" * 9, 1000),
    "nist-rank": lambda bits: bits.reshape(-1, 3200)[:, :64].fill(0),
    "nist-dft": said_twice,
    "nist-non-overlapping-template": stamp("000000001", 4000),
    "nist-overlapping-template": stamp("1" * 12, 10_000),
    "nist-universal": repeated_bytes,
    "nist-approximate-entropy": echo(7, 50),
    "nist-random-excursions": tethered,
    "nist-random-excursions-variant": tethered,
    "nist-serial": echo(11, 50),
    "nist-linear-complexity": short_register,
}


@pytest.mark.parametrize("test", BY_ID)
def test_a_planted_defect_is_caught(test):
    bits = np.unpackbits(honest_bytes(10 * 50_000))
    DEFECTS[test](bits)
    sequences = [
        BitSequence(cut(np.packbits(row), 0, 400_000), 400_000, SHORT)
        for row in bits.reshape(10, -1)
    ]
    sums = sum(BY_ID[test].measure(sequence)[1] for sequence in sequences)
    assert rejected(BY_ID[test].judge(sums, 10, SHORT), level=1e-8)

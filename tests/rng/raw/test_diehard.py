import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import spatial, stats

from rng.raw.diehard import bitwise, order, play, spacing
from rng.raw.diehard.battery import TESTS
from rng.raw.ranks import count_ranks, rank_chances
from tests.binary_matrices import plain_rank
from tests.calibration import assert_honest
from tests.raw_data import honest_words, rejected

BY_ID = {test.id: test for test in TESTS}


def sums_of(test, integers):
    return test.by_part(integers).sum(axis=0, dtype=np.int64)


@pytest.mark.parametrize(("rows", "bits"), [(32, 32), (6, 8)])
def test_ranks_are_those_of_plain_elimination(rows, bits):
    vectors = honest_words(300 * rows, bits)
    short = [rows - plain_rank(matrix) for matrix in vectors.reshape(-1, rows).tolist()]
    assert count_ranks(vectors, rows, 3).tolist() == np.bincount(np.minimum(short, 2)).tolist()


def test_rank_chances_are_marsaglias():
    assert rank_chances(32, 32, 4) == pytest.approx(
        [0.2887880952, 0.5775761902, 0.1283502644, 0.0052854502]
    )
    assert rank_chances(6, 8, 3) == pytest.approx([0.773118, 0.217439, 0.009443], abs=1e-6)


def test_repeated_spacings_are_counted_as_knuth_counts_them():
    years = honest_words(512 * 60, 24).reshape(60, 512)
    repeats = []
    for days in map(sorted, years.tolist()):
        spacings = {b - a for a, b in itertools.pairwise([*days, days[0] + 2**24])}
        repeats.append(min(6, 512 - len(spacings)))
    assert spacing.repeated_spacings(years).tolist() == np.bincount(repeats, minlength=7).tolist()
    assert pytest.approx(stats.poisson.pmf(range(6), 2), abs=0.004) == spacing.REPEAT_CHANCES[:6]


def test_orderings_are_counted_round_the_circle():
    integers = honest_words(3000)
    windows = np.lib.stride_tricks.sliding_window_view(np.append(integers, integers[:4]), 5)
    seen = Counter(map(tuple, windows.argsort().argsort().tolist()))
    assert sums_of(order.OPERM5, integers).tolist() == [
        seen[each] for each in itertools.permutations(range(5))
    ]
    assert np.linalg.matrix_rank(order.order_covariance(), 1e-9) == 96
    # A rising window overlaps itself at lag k with chance 1 / (5 + k)!.
    rising = 1 / 120 + 2 * sum(1 / math.factorial(n) for n in range(6, 10)) - 9 / 120**2
    assert order.order_covariance()[0, 0] == pytest.approx(rising)


def test_missing_words_are_those_of_a_plain_search():
    integers = honest_words(2**16 + 1)
    bits = np.unpackbits(integers.astype(">u4").view(np.uint8)).astype(int)
    words = sum(bits[i : i + 2**21] << 19 - i for i in range(20))
    assert sums_of(bitwise.BITSTREAM, integers).tolist() == [
        1,
        (np.bincount(words, minlength=2**20) == 0).sum(),
    ]


def plain_q5_less_q4(values):
    letters = "".join("AAABCDEEE"[value.bit_count()] for value in values)
    chances = dict(zip("ABCDE", np.array([37, 56, 70, 56, 37]) / 256, strict=True))

    def q(length):
        circle = letters + letters[:4]
        seen = Counter(circle[i : i + length] for i in range(len(letters)))
        squares = sum(n * n / math.prod(map(chances.get, word)) for word, n in seen.items())
        return squares / len(letters) - len(letters)

    return q(5) - q(4)


def test_both_counts_of_ones_give_q5_less_q4():
    integers = honest_words(5000)
    (stream,) = run("diehard-count-ones-stream", integers)
    assert stream.statistic == pytest.approx(plain_q5_less_q4(integers.astype(">u4").tobytes()))
    highest = run("diehard-count-ones-byte", integers)[3]
    assert highest.statistic == pytest.approx(plain_q5_less_q4((integers >> 24).tolist()))
    assert (stream.degrees, highest.about) == (2500, "bits 24-31")


def test_parking_is_that_of_a_look_at_every_car():
    attempts, cars = honest_words(6000), np.empty((0, 2))
    for car in attempts.reshape(-1, 2) / 2**32 * 100:
        if not (abs(cars - car) <= 1).all(axis=1).any():
            cars = np.vstack([cars, car])
    assert spacing.park(attempts) == len(cars)
    assert pytest.approx((3523, 21.9), abs=1) == (spacing.PARKED_MEAN, spacing.PARKED_DEVIATION)


@pytest.mark.parametrize(
    ("test", "count", "dimensions", "side", "mean"),
    [
        ("diehard-minimum-distance", 8000, 2, 10_000, 0.995),
        ("diehard-3d-spheres", 4000, 3, 1000, 30),
    ],
)
def test_the_nearest_pair_is_scipys_and_its_law_is_marsaglias(test, count, dimensions, side, mean):
    integers = honest_words(count * dimensions)
    points = integers.reshape(count, dimensions) / 2**32
    least = spatial.KDTree(points).query(points, 2)[0][:, 1].min()
    assert spacing.least_distances(integers, count, dimensions) == pytest.approx([least])
    beyond = math.exp(-((side * least) ** dimensions) / mean)
    assert [result.p_value for result in run(test, integers)] == pytest.approx(
        [beyond, 1 - beyond], abs=2e-3
    )


def test_squeeze_is_played_as_described_and_its_chances_are_marsaglias():
    integers, games, k, steps = honest_words(20_000), [], 2**31 - 1, 0
    for integer in integers.tolist():
        k, steps = math.ceil(k * (integer + 0.5) / 2**32), steps + 1
        if k == 1 or steps == 48:
            games.append(max(steps, 6) - 6)
            k, steps = 2**31 - 1, 0
    assert sums_of(play.SQUEEZE, integers).tolist() == np.bincount(games, minlength=43).tolist()
    published = [21.03, 57.79, 175.54, 467.32, 1107.83, 2367.84]
    assert play.squeeze_chances()[:6] * 1e6 == pytest.approx(published, abs=0.01)


def test_runs_are_counted_plainly_and_their_covariance_is_knuths():
    integers = np.append(0, honest_words(20_000)).astype(np.uint32)
    lengths = np.diff([0, *np.flatnonzero(integers[1:] < integers[:-1]) + 1, len(integers)])
    assert sums_of(order.RUNS, integers)[0, 1:].tolist() == [
        (lengths >= k).sum() for k in range(1, 7)
    ]
    means, covariance = order.run_moments()
    exactly = np.eye(6) - np.eye(6, k=1)
    assert exactly @ means == pytest.approx([1 / 6, 5 / 24, 11 / 120, 19 / 720, 29 / 5040, 1 / 840])
    inverse = np.linalg.inv(exactly @ covariance @ exactly.T)
    assert inverse[0] == pytest.approx([4529.4, 9044.9, 13568, 18091, 22615, 27892], rel=5e-5)
    assert inverse[5, 5] == pytest.approx(172_860, rel=5e-5)


def test_craps_is_played_by_the_rules():
    throws = [(3, 4), (1, 1), (2, 2), (5, 6), (1, 3), (4, 5), (6, 1), (4, 4)]
    integers = ((np.ravel(throws) - 0.5) / 6 * 2**32).astype(np.uint32)
    assert sums_of(play.CRAPS, integers)[:5].tolist() == [2, 2, 1, 1, 0]
    assert play.throw_chances() @ np.arange(1, 22) == pytest.approx(557 / 165, abs=0.005)


def run(test, integers):
    return BY_ID[test].judge(sums_of(BY_ID[test], integers))


@pytest.mark.parametrize("test", BY_ID)
def test_the_least_honest_data_gives_honest_p_values_alone_and_pooled(test):
    least, judge = BY_ID[test].least, BY_ID[test].judge
    sums = [sums_of(BY_ID[test], honest_words(least, seed=seed)) for seed in range(128)]
    for results in zip(*map(judge, sums), strict=True):
        assert_honest(results)
    assert not rejected(judge(sum(sums)), level=1e-3)


def linear_congruential(count, multiplier, modulus=2**32):
    states = itertools.accumulate(range(count), lambda x, _: x * multiplier % modulus, initial=1)
    return np.array([state * 2**32 // modulus for state in states], np.uint32)


def sticky(step, lag=1, mask=0xFFFFFFFF):
    """Every so often, some bits are copied from an earlier word."""
    integers = honest_words(600_000)
    integers[lag::step] ^= (integers[lag::step] ^ integers[:-lag:step]) & mask
    return integers


def sometimes_sorted():
    integers = honest_words(600_000)
    integers.reshape(-1, 500)[:, :6].sort()
    return integers


DEFECTS = {
    "diehard-birthdays": lambda: linear_congruential(100_000, 69069),
    "diehard-operm5": sometimes_sorted,
    "diehard-rank-32x32": lambda: sticky(500),
    "diehard-rank-6x8": lambda: sticky(100, mask=0xFF),
    "diehard-bitstream": lambda: sticky(20, lag=1001),
    "diehard-count-ones-stream": lambda: sticky(20),
    "diehard-count-ones-byte": lambda: sticky(20, mask=0xFF00),
    "diehard-parking-lot": lambda: sticky(30, mask=0xFF000000),
    "diehard-minimum-distance": lambda: linear_congruential(32_000, 75, 65_537),
    "diehard-3d-spheres": lambda: honest_words(600_000) & 0xFF000000,
    "diehard-squeeze": lambda: sticky(4),
    "diehard-runs": sometimes_sorted,
    "diehard-craps": lambda: sticky(10),
}


@pytest.mark.parametrize("test", BY_ID)
def test_a_planted_defect_is_caught(test):
    assert rejected(run(test, DEFECTS[test]()), level=1e-8)

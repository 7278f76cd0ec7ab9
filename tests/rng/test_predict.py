import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rng import flawed
from rng.predict import Predictor, linear
from rng.stream import FLAWED, open_stream
from tests.batteries import total_of


def plain_complexity(bits):
    """Massey's algorithm as he states it."""
    now, before, length, gap = [1], [1], 0, 1
    for n, bit in enumerate(bits):
        if bit == sum(c * bits[n - i] for i, c in enumerate(now[1 : length + 1], 1)) % 2:
            gap += 1
            continue
        fixed = now + [0] * (len(before) + gap - len(now))
        for i, c in enumerate(before):
            fixed[i + gap] ^= c
        if 2 * length <= n:
            before, length, gap = now, n + 1 - length, 0
        now, gap = fixed, gap + 1
    return length


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([1, 1, 1, 2, 70])), min_size=1))
def test_complexity_is_masseys(runs):
    bits = [bit for bit, length in runs for _ in range(length)]
    expected = plain_complexity(bits)
    assert linear.complexity(np.array(bits)) == linear.recurrence(np.array(bits))[0] == expected


def test_the_example_of_sp_800_22():
    assert linear.complexity(np.array(list(map(int, "1101011110001")))) == 4


def attempt(values, size, **more):
    battery = Predictor(len(values), size, **more)
    total = total_of(battery, np.asarray(values, np.min_scalar_type(size - 1)))
    found = [test for test in battery.results(total) if test.log_p]
    return {test.id for test in found}, battery.explain(total, found)[0].message if found else None


def own_values(name, count):
    bits = FLAWED[name].bits
    width = np.min_scalar_type(2**bits - 1).itemsize
    return open_stream(name, "s", "t", 0).read(count * width).view(f"<u{width}"), 2**bits


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("randu", "(65539 x + 0) mod 2147483648"),
        ("lcg32", "(1664525 x + 1013904223) mod 4294967296"),
        ("minstd", "(16807 x + 0) mod 2147483647"),
        ("msvc", "length 32,769, which points to a congruential"),
        ("java", "length 32,769, which points to a congruential"),
        ("glibc", "x[n-3] + x[n-31]"),
        ("xorshift32", "length 32,"),
        ("xorshift64", "length 64,"),
        ("xorshift128", "length 128,"),
        ("xorshift128+", "length 128,"),
        ("counter", "a counter"),
    ],
)
def test_each_classic_generator_is_predicted_and_named(name, words):
    assert words in attempt(*own_values(name, 210_000), endian="little")[1]


@pytest.mark.parametrize(
    ("name", "bits"), [("xorshift128+", 32), ("xorshift128+", 8), ("lcg32", 64)]
)
def test_the_declared_width_hides_nothing(name, bits):
    values = open_stream(name, "s", "t", 0).read(40_000).view(f"<u{bits // 8}")
    assert attempt(values, 2**bits, endian="little")[0]


@pytest.mark.parametrize(
    ("draw", "size"),
    [
        (lambda twister: twister.getrandbits(32), 2**32),
        (lambda twister: int(twister.random() * 2**53), 2**53),
        (lambda twister: int(6 * twister.random()), 6),
    ],
)
def test_pythons_twister_shows_through_words_floats_and_dice(draw, size):
    twister = random.Random(5)
    assert "MT19937" in attempt([draw(twister) for _ in range(45_000)], size)[1]


def test_a_state_of_fifty_thousand_bits_is_within_reach():
    bits = np.random.default_rng(1).integers(2, size=110_000).tolist()
    for n in range(50_000, len(bits)):
        bits[n] = bits[n - 50_000] ^ bits[n - 7] ^ bits[n - 12_345] ^ bits[n - 1]
    assert attempt(bits, 2)[0] == {"linear-complexity"}


def test_a_subtractive_generator_shows_through_a_roulette_wheel():
    values = np.random.default_rng(2).integers(10**9, size=55).tolist()
    while len(values) < 5000:
        values.append((values[-55] - values[-24]) % 10**9)
    found, message = attempt([37 * value // 10**9 for value in values], 37)
    assert (found, "x[n-55] - x[n-24]" in message) == ({"lagged-recurrence"}, True)


@pytest.mark.parametrize("size", [2, 3, 6, 37, 2**15, 2**64])
def test_honest_values_are_never_predicted(size):
    for seed, count in enumerate([400, 470, 1000, 3000] * 10):
        values = np.random.default_rng(seed).integers(size, size=count, dtype=np.uint64)
        assert attempt(values, size) == (set(), None)


def test_a_stuck_bit_is_a_bias_and_not_a_prediction():
    assert attempt(*own_values("stuck-bit", 3000)) == (set(), None)


def test_the_flawed_generators_are_the_real_ones():
    def first(name, key, count, width):
        return FLAWED[name].source(key)(count * width).view(f"<u{width}").tolist()

    one = (1).to_bytes(32, "little")
    assert first("randu", one, 3, 4) == [65_539, 393_225, 1_769_499]
    assert first("minstd", one, 10_000, 4)[-1] == 1_043_618_065
    assert first("msvc", one, 5, 2) == [41, 18_467, 6334, 26_500, 19_169]
    assert first("xorshift32", (2_463_534_242 | 1).to_bytes(32, "little"), 1, 4) == [
        723_471_715 ^ 270_369
    ]
    # new java.util.Random(42).nextInt(), whose state is the seed xor the multiplier
    java = flawed.congruential(25_214_903_917, 11, 2**48, 16, 32)(
        (42 ^ 25_214_903_917).to_bytes(32, "little")
    )
    assert java(4).view("<i4").tolist() == [-1_170_105_035]

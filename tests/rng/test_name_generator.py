"""From final outcomes to the generator's name, and to its seed."""

import math
import os
import random
import re

import numpy as np
import pytest

from certify.jobs.examine.generators import rules_out
from rng.predict import erasures, modular, seeded
from rng.predict.calls import DrawSeries, readings_of
from rng.predict.outcomes import OutcomePredictor
from rng.predict.seeds import FirstCalls, SeedsToTry
from rng.shape import Shape
from rng.stream import Stream, open_stream
from tests import generator_models as models
from tests import runtimes
from tests.batteries import total_of

pytestmark = pytest.mark.slow

SEED = 1_414_213_562
WHEEL, DECK = Shape(37), Shape(52, 52, 1)


def named(draws, shape, cards=False):
    battery = OutcomePredictor(shape, len(draws), cards)
    total = total_of(battery, np.asarray(draws, np.min_scalar_type(shape.size - 1)))
    found = [test for test in battery.results(total) if test.log_p]
    return battery.explain(total, found)[0].message if found else None


def seed_of(draws, shape, tried=None):
    tried, readings = tried or SeedsToTry(), OutcomePredictor(shape, len(draws)).readings(draws)
    first = FirstCalls.of(readings, shape.size)
    return next(filter(None, (first.search(each, tried) for each in tried.usual_ranges())), None)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("java nextInt(37)", "java.util.Random, as in nextInt(37). Use SecureRandom."),
        ("java nextInt(6)", "java.util.Random, as in nextInt(6)"),
        ("java Math.random", "Math.random() * 37"),
        ("java shuffle", "Collections.shuffle"),
        ("perl rand", "Perl's int(rand(37))"),
        ("c rand", "rand() % 37"),
        ("c++ mt19937", "mt19937 with uniform_int_distribution"),
        ("c++ default", "default_random_engine"),
        ("c++ shuffle", "std::shuffle with mt19937"),
        ("node floor", "Math.floor(Math.random() * 37)"),
        ("node shuffle", "of Node and Chrome"),
        ("php shuffle", "PHP's shuffle"),
        ("python random", "Python's int(random() * 37)"),
    ],
)
def test_a_real_runtime_is_named(source, words, tmp_path):
    shape = runtimes.SOURCES[source].shape
    count = 42_000 if shape == DECK else 60_000
    assert words in named(runtimes.draws_from(source, count, SEED, tmp_path), shape)


@pytest.mark.parametrize(
    "source",
    [
        *("java nextInt(37)", "java shuffle", "java SplittableRandom", "c rand", "c++ mt19937"),
        *("c++ mt19937 remainder", "c++ shuffle", "php mt_rand", "php shuffle", "python random"),
        *("python randint", "python dice", "python shuffle", "numpy randint", "ruby rand"),
    ],
)
def test_a_real_runtimes_small_seed_is_found(source, tmp_path):
    proof = seed_of(
        runtimes.draws_from(source, 200, 4242, tmp_path), runtimes.SOURCES[source].shape
    )
    assert re.match(r"The seed is 4242\b", proof.method)


@pytest.mark.parametrize(
    ("model", "size", "per_draw", "others", "words"),
    [
        (models.java_int, 37, 1, 0, "java.util.Random, as in nextInt(37)"),
        (models.java_int, 37, 1, 2, "java.util.Random, as in nextInt(37)"),
        (models.java_int, 6, 3, 1, "java.util.Random, as in nextInt(6)"),
        (models.java_double, 38, 1, 0, "Math.random() * 38"),
        (models.drand48, 1000, 1, 0, "drand48"),
        (models.drand48, 64, 1, 0, "Java's nextInt(64), or Perl's int(rand(64))"),
        (models.msvc, 37, 1, 1, "Microsoft C's rand()"),
        (models.lcg64, 37, 1, 0, "congruential generator whose modulus is a power of two"),
        (models.minstd, 6, 1, 4, "minstd"),
        (models.glibc, 37, 1, 0, "GNU C library"),
        (models.glibc, 37, 1, 1, "GNU C library"),
        (models.glibc, 6, 1, 0, "GNU C library"),
        (models.python_double, 37, 1, 2, "Mersenne Twister"),
        (models.twister_multiply, 7, 1, 0, "Mersenne Twister"),
        (models.twister_multiply, 37, 5, 1, "Mersenne Twister"),
        (models.v8, 13, 1, 2, "Node and Chrome"),
        (models.xorshift64, 37, 1, 0, "linear recurrence of length 64"),
    ],
)
def test_a_model_is_named_in_any_range_and_between_other_calls(
    model, size, per_draw, others, words
):
    count = (200_000 if model is models.lcg64 else 40_000) // (1 if size == 6 else per_draw)
    draws = models.values(model(SEED), size, count, per_draw, others)
    assert words in named(draws, Shape(size, per_draw))


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    "form", [models.down, models.up, models.removing, models.growing, models.gnu]
)
def test_each_form_of_shuffle_is_undone(form, in_place):
    twister, calls = models.twister_multiply(SEED), []

    def below(bound):
        calls.append(twister(bound))
        return calls[-1]

    decks = models.deals(below, form, 1000, in_place=in_place)
    assert any(calls[-400:] == e.values.ravel()[-400:].tolist() for e in readings_of(decks, DECK))
    assert "Mersenne Twister" in named(decks, DECK)


@pytest.mark.parametrize("form", [models.down, models.up, models.removing])
def test_a_partial_deal_is_undone(form):
    lotto = models.deals(models.java_int(SEED), form, 20_000, range(49), cards=6, others=1)
    assert "java.util.Random" in named(lotto, Shape(49, 6, 1))


def test_cards_in_the_order_of_their_suits():
    by_suit = [4 * (rank % 13) + suit for suit in (3, 2, 1, 0) for rank in range(1, 14)]
    decks = models.deals(models.v8(SEED), models.down, 1000, by_suit)
    assert "Node and Chrome" in named(decks, DECK, cards=True)


def test_a_shoe_of_several_decks():
    shoes = models.deals(models.java_int(SEED), models.down, 6000, [*range(52)] * 2)
    assert "java.util.Random" in named(shoes, Shape(52, 104, 2))


def test_a_relation_is_called_one_and_its_figures_are_those_of_a_plain_count():
    x = models.values(models.glibc(SEED), 37, 2000).ravel()
    message = named(x[:, None], WHEEL)
    assert "we did not predict single values" in message
    # A carry adds 1, and a wrap takes off 2^31.
    sums = {(x[n] - x[n - 3] - x[n - 31]) % 37 for n in range(31, 2000)}
    assert sums == {(carry - wrap * 2**31) % 37 for carry in (0, 1) for wrap in (0, 1)}
    assert f"100.0% of the next 500 cases, where chance gives {4 / 37:.1%}" in message


@pytest.mark.parametrize("source", ["system", "aes-256-ctr", "chacha20"])
@pytest.mark.parametrize(
    "shape",
    [
        *(Shape(2), Shape(3), WHEEL, Shape(6, 3), Shape(10**6), Shape(2**53), Shape(49, 6, 1)),
        *(Shape(3, 3, 1), DECK, Shape(52, 416, 8), Shape(10_000, 5, 1)),
    ],
    ids=str,
)
def test_sound_generators_pass_in_every_shape(source, shape):
    stream = Stream(lambda n: np.frombuffer(bytearray(os.urandom(n)), np.uint8))
    stream = stream if source == "system" else open_stream(source, "sound", "draws", 0)
    draws = stream.draws(shape, max(1500, 30_000 // shape.per_draw))
    assert named(draws, shape) is None
    if FirstCalls.of(readings_of(draws[:300], shape), shape.size):
        assert seed_of(draws[:300], shape) is None


@pytest.mark.parametrize("spoil", ["bias", "repeats", "constant"])
def test_a_plain_bias_is_not_called_predictable(spoil):
    rng = np.random.default_rng(1)
    spins = rng.integers(0, 37, 100_000)
    changed = np.flatnonzero(rng.random(len(spins)) < (1 if spoil == "constant" else 0.3))
    spins[changed] = spins[changed - 1] if spoil == "repeats" else 0
    assert named(spins[:, None], WHEEL) is None


@pytest.mark.parametrize("per_line", [True, False])
@pytest.mark.parametrize("stops", [(32, 24), (32, 32, 32, 22), (32, 32, 32, 32, 16)])
def test_one_short_reel_is_not_called_predictable(stops, per_line):
    rows = np.random.default_rng(3).integers(0, stops, (250_000, len(stops)))
    rows = rows.reshape(-1, len(stops) if per_line else 1)
    assert named(rows, Shape(32, rows.shape[1])) is None


LISTED = [models.java_int, models.java_double, models.drand48, models.glibc, models.minstd]
LISTED += [models.twister_multiply, models.python_double, models.v8]


@pytest.mark.parametrize("model", LISTED)
@pytest.mark.parametrize(
    ("shape", "count"),
    [
        *((Shape(size), 300_000) for size in (6, 7)),
        *((Shape(size), 100_000) for size in (32, 37, 1023)),
        *((Shape(size, size, 1), 42_000) for size in (32, 52)),
    ],
    ids=str,
)
def test_what_page_one_rules_out_is_found_in_the_least_data(model, shape, count):
    assert rules_out(OutcomePredictor(shape, count))
    assert not rules_out(OutcomePredictor(shape, count - 1))
    if shape.copies:
        assert named(models.deals(model(SEED), models.down, count, range(shape.size)), shape)
    else:
        assert named(models.values(model(SEED), shape.size, count), shape)


@pytest.mark.parametrize("shape", [Shape(3), Shape(10**6), Shape(52, 5, 1), Shape(52, 416, 8)])
def test_nothing_is_ruled_out_where_a_generator_can_hide(shape):
    assert not rules_out(OutcomePredictor(shape, 10**7))


@pytest.mark.parametrize("seed", [0, 42, 2**32 - 1, 1_798_700_000_123])
def test_the_words_of_default_rng_are_numpys(seed):
    words = np.random.default_rng(seed).integers(1 << 32, size=1501, dtype=np.uint32)
    assert seeded.first_words(seeded.PCG, seed, 1501).tolist() == words.tolist()


def test_a_small_seed_of_default_rng_is_found():
    draws = [np.random.default_rng(42).integers(37, size=(99, 1))]
    draws += [(np.random.default_rng(42).random((99, 1)) * 37).astype(int)]
    twin = np.random.default_rng(42)
    proofs = [seed_of(each, WHEEL) for each in draws]
    proofs += [seed_of(np.array([twin.permutation(52) for _ in range(9)]), DECK)]
    assert [(e.method[:14], e.generator.name) for e in proofs] == [("The seed is 42", "PCG64")] * 3


def test_the_hits_of_a_chosen_sum_are_binomial(monkeypatch):
    """With the bar for a proof taken away, the p-values are those of the later data alone."""
    monkeypatch.setattr(modular, "FAR_BEYOND_CHANCE", 1)
    monkeypatch.setattr(modular, "_CLEARLY_MORE", -1e9)
    sums = [*modular._differences(4000)]
    rng = np.random.default_rng(2)
    proofs = [
        modular._best_of(DrawSeries(rng.integers(0, 37, 4000), 37, (1,), ""), sums)
        for _ in range(1000)
    ]
    chances = np.exp([proof.log_chance for proof in proofs])
    for level in (0.01, 0.1, 0.5):
        assert abs((chances <= level).mean() - level) < 3 * math.sqrt(level / 1000)


def test_each_check_of_a_recurrence_holds_half_of_the_time():
    """Against trying every value of the unknown bits."""
    rng, taps, holding = random.Random(3), np.array([1, 0, 0, 1, 1], np.uint8), []
    true = [[*map(int, f"{start:04b}")] for start in range(16)]
    for bits in true:
        while len(bits) < 9:
            bits.append(bits[-4] ^ bits[-1])
    for _ in range(2000):
        bits = np.array([rng.randrange(2) for _ in range(9)], np.uint8)
        bits[unknown := sorted(rng.sample(range(9), 2))] = erasures.UNKNOWN
        held = erasures._checks_that_hold(bits, taps, np.array(unknown))
        assert bool(held) == any(((bits == each) | (bits == 2)).all() for each in true)
        holding.append(bool(held))
    assert np.mean(holding) == pytest.approx(2**-3, abs=0.025)


@pytest.mark.parametrize("seed", [0, 1, 5489, 2**31 + 5, 2**32 - 1, 1_798_700_000_123])
def test_the_twisters_words_are_those_of_python_and_numpy(seed):
    theirs = random.Random(seed)
    words = [theirs.getrandbits(32) for _ in range(1500)]
    assert seeded.first_words(seeded.BY_ARRAY, seed, 1500).tolist() == words
    words = np.random.RandomState(seed % 2**32).randint(1 << 32, size=1500, dtype=np.uint32)
    assert seeded.first_words(seeded.GENRAND, seed, 1500).tolist() == words.tolist()


@pytest.mark.parametrize(
    "model",
    [
        *(models.python_int, models.python_double, models.numpy_int, models.twister_multiply),
        *(models.twister_remainder, models.glibc, models.java_int, models.java_double),
    ],
)
@pytest.mark.parametrize("unit", [1, 1000], ids=["seconds", "milliseconds"])
def test_a_seed_from_the_clock_is_found(model, unit):
    written = 1_798_700_000_000
    seed = (written - 20_000) * unit // 1000
    wide = model in (models.python_int, models.python_double, models.java_int, models.java_double)
    draws = models.values(model(seed if wide else seed % 2**32), 37, 200)
    proof = seed_of(draws, WHEEL, SeedsToTry(written))
    assert (
        f"the clock in {'seconds' if unit == 1 else 'milliseconds'} at 2026-12-31 06:53:00"
        in proof.method
    )


def test_the_c_library_takes_a_large_seed_as_negative(tmp_path):
    theirs = runtimes.draws_from("c rand", 100, 4_000_000_000, tmp_path).ravel()
    assert ((seeded.first_words(seeded.ADDITIVE, 4_000_000_000, 100) >> 1) % 37 == theirs).all()


def test_a_seed_is_found_past_a_few_first_calls_and_between_others():
    draws = models.values(models.twister_remainder(77), 37, 200, others=2)[3:]
    assert seed_of(draws, WHEEL).method == "The seed is 77"

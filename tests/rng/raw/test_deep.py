"""The deep tests: known answers, honest p-values and planted defects."""

import itertools
import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from rng.raw import Words, batteries
from rng.raw.deep import birthdays, collisions, repeats
from rng.raw.deep.battery import DEEP_TESTS, Deep
from rng.raw.deep.record import LEAST_VALUES
from tests.calibration import assert_honest
from tests.raw_data import honest_words, rejected, results_of, total_of


def counts_of(test, rows, bits):
    return total_of(Deep(Words(len(rows), bits), test), rows)[test]


def coordinates(rows, bits, grid):
    shift = 0 if grid.end == "lowest" else bits - grid.bits
    return [word >> shift & 2**grid.bits - 1 for word in rows[: grid.values].tolist()]


def equal_pairs(items):
    return sum(math.comb(times, 2) for times in Counter(items).values())


@pytest.mark.parametrize("bits", [32, 64])
def test_equal_spacings_are_those_of_a_plain_count(bits):
    rows = honest_words(LEAST_VALUES, bits)
    grids = birthdays.birthday_grids(Words(len(rows), bits))
    for grid, count in zip(grids, counts_of("deep-birthdays", rows, bits), strict=True):
        series, step = coordinates(rows, bits, grid), grid.dimensions
        days = sorted(
            sum(each << place * grid.bits for place, each in enumerate(series[at : at + step]))
            for at in range(0, len(series), step)
        )
        spacings = [later - earlier for earlier, later in itertools.pairwise(days)]
        assert count == len(spacings) - len(set(spacings))


def test_collisions_are_those_of_a_plain_count():
    rows = honest_words(LEAST_VALUES)
    rows[1000:1100] = rows[5000:5100] = rows[:100]
    grids = collisions.collision_grids(Words(len(rows), 32))
    counts = counts_of("deep-collisions", rows, 32)
    for grid, count in list(zip(grids, counts, strict=True))[::3]:
        series = coordinates(rows, 32, grid)
        longer = list(zip(*(series[at:] for at in range(grid.dimensions + 1)), strict=False))
        assert count == equal_pairs(each[1:] for each in longer) - equal_pairs(longer)


def test_repeats_are_those_of_a_plain_count(monkeypatch):
    monkeypatch.setattr(repeats, "MOST_KEPT", 100_000)
    monkeypatch.setattr(repeats, "STRETCH", 100_000)
    rows = honest_words(300_000, 24)
    kept = [word for word in rows.tolist() if word < 2**22]
    (result,) = results_of(Deep(Words(len(rows), 24), "deep-repeats"), rows)
    law, pairs = stats.poisson(math.comb(len(kept), 2) / 2**22), equal_pairs(kept)
    assert (result.sample_size, result.statistic) == (len(kept), pairs)
    assert result.p_value == pytest.approx(2 * min(law.cdf(pairs), law.sf(pairs - 1)), rel=0.02)


@pytest.mark.parametrize(("bits", "count"), [(17, 2**18), (64, 2**18), (8, 2**20)])
@pytest.mark.parametrize("test", DEEP_TESTS)
def test_honest_words_give_honest_p_values(test, bits, count):
    battery = Deep(Words(count, bits), test)
    runs = [results_of(battery, honest_words(count, bits, seed))[0] for seed in range(60)]
    assert_honest(runs, uniform=False)


@pytest.mark.parametrize("test", ["deep-birthdays", "deep-collisions"])
def test_honest_counts_have_the_mean_and_variance_of_poissons_law(test):
    words = Words(LEAST_VALUES, 32)
    counts = np.array([counts_of(test, honest_words(words.count, 32, s), 32) for s in range(100)])
    if test == "deep-birthdays":
        grids = birthdays.birthday_grids(words)
        means = np.array([(g.values / g.dimensions) ** 3 / 4 / g.cells for g in grids])
    else:
        grids = collisions.collision_grids(words)
        means = np.array([words.count**2 / 2 / g.cells * (1 - 2**-g.bits) for g in grids])
    deviates = (counts - means) / np.sqrt(means)
    assert abs(deviates.mean(axis=0)).max() < 0.4
    assert deviates.var() == pytest.approx(1, abs=0.2)


def on_a_lattice(rows):
    """The upper 32 bits of a congruential generator with a prime modulus near 2^40."""
    states = itertools.accumulate(rows.tolist(), lambda x, _: x * 0x9B1F6C2D35 % (2**40 - 87))
    return (np.array(list(states)) >> 8).astype(np.uint32)


def with_returning_triples(rows):
    """In one place in 500, three words in a row take their top 12 bits from the other half."""
    early, late = rows.reshape(2, -1, 500)[:, :, :3]
    late ^= (late ^ early[::-1]) & 0xFFF00000
    return rows


def scrambled_counter(rows):
    """A state of 32 bits, of which the output is a permutation."""
    words = np.arange(len(rows), dtype=np.uint32) + rows[0]
    for factor in rows[1:5] | 1:
        words = (words ^ words >> 15) * factor
    return words


@pytest.mark.parametrize(
    ("plant", "test", "said"),
    [
        (on_a_lattice, "deep-birthdays", "as on a lattice"),
        (with_returning_triples, "deep-collisions", "highest 11 bits of 3 in a row"),
        (scrambled_counter, "deep-repeats", "the statistic is 0,"),
    ],
)
def test_a_planted_defect_is_caught_and_named(plant, test, said):
    rows = plant(honest_words(600_000))
    battery = Deep(Words(len(rows), 32), test)
    total = total_of(battery, rows)
    failed = rejected(battery.results(total), level=1e-8)
    assert failed
    assert said in battery.explain(total, failed)[0].message


@pytest.mark.parametrize("word", [0, 2**32 - 1])
def test_constant_data_fails_or_not_in_bounded_memory(word, monkeypatch):
    monkeypatch.setattr(repeats, "MOST_KEPT", 1000)
    rows = np.full(LEAST_VALUES, word, np.uint32)
    assert len(counts_of("deep-repeats", rows, 32)) <= 1000
    results = [results_of(Deep(Words(len(rows), 32), test), rows)[0] for test in DEEP_TESTS]
    assert {"deep-birthdays", "deep-collisions"} <= {each.id for each in rejected(results)}


@pytest.mark.parametrize("test", DEEP_TESTS)
def test_short_data_says_what_it_needs(test):
    battery = Deep(Words(LEAST_VALUES - 1, 32), test)
    assert not list(battery.pieces())
    assert battery.results({})[0].reason == "needs 8,388,608 bits, has 8,388,576"
    assert battery.planned() == {test: battery.results({})[0].reason}


@pytest.mark.parametrize("bits", [1, 8, 17, 31, 64])
@pytest.mark.parametrize("size", [2**27, 2**35 + 64, 2**39])
def test_pieces_stay_small_and_inside_the_file(bits, size):
    words = Words(size // bits, bits)
    for battery in batteries(words, "deep")[len(batteries(words, "standard")) :]:
        pieces = list(pickle.loads(pickle.dumps(battery)).pieces())
        assert max(piece.count for piece in pieces) <= 2**24
        assert max(piece.start + piece.count for piece in pieces) <= words.count
    assert all(grid.cells <= 2**64 for grid in birthdays.birthday_grids(words))
    assert all(grid.cells << grid.bits <= 2**64 for grid in collisions.collision_grids(words))

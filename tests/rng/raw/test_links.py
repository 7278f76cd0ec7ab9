"""Swings of single bits, links between distant words, and prediction after the start."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from certify.jobs.selftest import raw_tampering
from rng.raw import Words
from rng.raw.prediction import LaterPrediction
from rng.raw.relations import WordRelations
from rng.raw.whole import swings
from rng.raw.whole.battery import EveryWord
from rng.raw.whole.record import WordBlock
from tests.calibration import assert_honest
from tests.raw_data import honest_words, rejected, results_of, total_of


def bits_of(rows, bits):
    return (rows[:, None] >> np.arange(bits, dtype=rows.dtype) & 1).astype(int)


@pytest.mark.parametrize("bits", [1, 8, 15, 32, 64])
def test_swings_are_those_of_a_plain_count(bits):
    rows = honest_words(20_000, bits)
    ones = bits_of(rows, bits)
    changes = abs(np.diff(ones, axis=0, prepend=0))
    columns = [*ones.T[:, :, None], ones, *changes.T[:, :, None], changes]
    if bits > 1:
        columns.append(abs(np.diff(ones, axis=1)))
    tally = swings.tally_swings(WordBlock(Words(len(rows), bits), 0, rows))
    for scale in range(3):
        length = 1024 // rows.itemsize * 4**scale
        blocks = [each[: len(rows) // length * length] for each in columns]
        blocks = [each.reshape(len(rows) // length, -1) for each in blocks]
        squares = [(2 * each - 1).sum(axis=1) ** 2 / each.shape[1] for each in blocks]
        assert tally[swings.SQUARES][scale] / 2**16 == pytest.approx(np.sum(squares, 1), abs=1e-4)
        column, count, start = tally[swings.PEAKS][scale]
        assert squares[column][start // length] == pytest.approx(np.max(squares))
        assert blocks[column][start // length].sum() == count


@pytest.mark.parametrize("bits", [3, 8, 31, 64])
def test_bit_pairs_are_those_of_a_plain_count(bits):
    rows = honest_words(5120, bits)
    counts, ones = (
        total_of(WordRelations(Words(5120, bits)), rows)["word-bit-pairs"],
        bits_of(rows, bits),
    )
    for lag in (1, 500, 1024):
        assert counts[lag - 1].tolist() == (ones[:4096] != ones[lag:][:4096]).sum(axis=0).tolist()
    for turn, lag in ((1, 0), (2, 1)):
        unlike = ones[:4096] != np.roll(ones, -turn, axis=1)[lag:][:4096]
        assert counts[1022 + 2 * turn + lag].tolist() == unlike.sum(axis=0).tolist()


def test_duplicates_are_those_of_a_plain_count():
    rows = honest_words(300_000, 20)
    equal = sum(math.comb(times, 2) for times in Counter(rows.tolist()).values())
    result = results_of(WordRelations(Words(len(rows), 20)), rows)[1]
    law = stats.poisson(math.comb(300_000, 2) / 2**20)
    assert result.statistic == equal
    assert result.p_value == pytest.approx(2 * min(law.cdf(equal), law.sf(equal - 1)))


def test_honest_words_give_honest_p_values():
    words, results = Words(5000, 32), []
    for seed in range(200):
        rows = honest_words(5000, seed=seed)
        own = swings.swings(words, swings.tally_swings(WordBlock(words, 0, rows)))
        results.append([*own, results_of(WordRelations(words), rows)[0]])
    for column in zip(*results, strict=True):
        assert_honest(column, uniform=False)


def test_honest_words_give_honest_duplicates_and_cannot_be_predicted(monkeypatch):
    monkeypatch.setattr("rng.raw.relations._COMPARED_BYTES", 1024)
    words, samples = Words(410_000, 24), [honest_words(410_000, 24, seed) for seed in range(40)]
    assert_honest([results_of(WordRelations(words), rows)[1] for rows in samples])
    assert {results_of(LaterPrediction(words), rows)[0].p_value for rows in samples[:5]} == {1}


@pytest.mark.parametrize(
    ("battery", "plant", "test", "said"),
    [
        (EveryWord, "swinging_runs", "word-swings", "too much spread"),
        (EveryWord, "swinging_bit", "word-swings", "too much spread"),
        (EveryWord, "balanced_top_bit", "word-swings", "too little spread"),
        (EveryWord, "brief_lean", "word-swings", "In words 2,199,553-2,203,648, bit 31 is set"),
        (WordRelations, "distant_echo", "word-bit-pairs", "bit 31 of the word 500 places later"),
        (
            WordRelations,
            "tied_bits",
            "word-bit-pairs",
            "Bit 31 of a word helps to guess bit 7 of the",
        ),
        (WordRelations, "never_twice", "word-duplicates", "come twice too seldom"),
        (LaterPrediction, "twister_later", "word-prediction", "length 19,937"),
    ],
)
def test_a_planted_defect_is_caught_and_named(battery, plant, test, said):
    rows = getattr(raw_tampering, plant)(honest_words(4_400_800))
    battery = battery(Words(len(rows), 32))
    total = total_of(battery, rows)
    failed = rejected(battery.results(total), level=1e-8)
    assert test in {result.id for result in failed}
    assert said in battery.explain(total, failed)[0].message

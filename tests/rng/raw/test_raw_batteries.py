"""The batteries as a job sees them: layouts, pieces, and data that is short or grossly bad."""

import pickle

import numpy as np
import pytest

from rng.catalogue import records_in
from rng.raw import (
    NistParameters,
    Words,
    batteries,
    coverage,
    ent_figures,
    nist_sequences,
    nist_summary,
    not_covered,
)
from rng.raw.nist import battery as nist_battery
from rng.raw.prediction import LaterPrediction
from rng.record import StatisticalTest
from tests.raw_data import honest_bytes, honest_words, rejected, results_of, total_of

SIZE = 300_000
SHORT = NistParameters(sequence_length=10_001, serial_m=8, approximate_entropy_m=5)


@pytest.mark.parametrize("bits", [1, 3, 7, 15, 24, 31, 33, 63])
def test_odd_widths_are_packed_highest_bit_first(bits):
    rows = honest_words(131, bits)
    text = "".join(f"{word:0{bits}b}" for word in rows.tolist())
    assert Words(131, bits).stream(rows).tolist() == np.packbits(list(map(int, text))).tolist()


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("size", [1, 2, 4, 8])
def test_whole_bytes_stream_as_the_file_does(size, endian):
    file = honest_bytes(64).tobytes()
    rows = np.array(
        [int.from_bytes(file[at : at + size], endian) for at in range(0, 64, size)], f"u{size}"
    )
    assert Words(len(rows), 8 * size, endian).stream(rows).tobytes() == file


@pytest.mark.parametrize("bits", [1, 15, 31])
def test_nist_and_diehard_see_only_the_stream(bits):
    rows = honest_words(8 * 700_000 // bits // 8 * 8, bits)
    data = Words(len(rows), bits).stream(rows)
    ours = batteries(Words(len(rows), bits), "standard", SHORT)[1:3]
    theirs = batteries(Words(len(data), 8, "big"), "standard", SHORT)[1:3]
    assert len(list(ours[0].pieces())) > 1
    assert [results_of(each, rows) for each in ours] == [results_of(each, data) for each in theirs]


def test_every_test_runs_on_12_megabytes_and_honest_words_pass():
    rows, results = honest_words(3_000_000), []
    for battery in batteries(Words(len(rows), 32), "deep"):
        assert not any(battery.planned().values())
        results += results_of(pickle.loads(pickle.dumps(battery)), rows)
    assert all(result.log_p is not None for result in results)
    assert not rejected(results)
    assert {result.id for result in results} == {
        test.id for test in records_in("rng.raw", StatisticalTest)
    }
    assert len({(result.id, result.about) for result in results}) == len(results)


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: np.zeros(SIZE, np.uint32), "stuck-bit"),
        (lambda: np.full(SIZE, 2**32 - 1, np.uint32), "stuck-bit"),
        (lambda: np.full(SIZE, 0x55555555, np.uint32), "stuck-bit"),
        (lambda: np.arange(SIZE, dtype=np.uint32), "too-even"),
        (lambda: np.arange(4 * SIZE).astype(np.uint8), "too-even"),
        (lambda: np.resize(honest_words(1024), SIZE), "biased-bits"),
    ],
    ids=["zeros", "ones", "alternating", "counter", "byte counter", "repeated block"],
)
def test_gross_failures_are_rejected_and_named(make, kind):
    rows, flaws = make(), []
    suite = batteries(Words(len(rows), 8 * rows.itemsize), "standard")
    totals = [total_of(battery, rows) for battery in suite]
    for battery, total in zip(suite, totals, strict=True):
        results = battery.results(total)
        assert all(np.isfinite(r.statistic) for r in results if r.log_p is not None)
        # A stuck bit is a bias, which prediction leaves to the other tests.
        if isinstance(battery, LaterPrediction):
            continue
        assert rejected(results)
        flaws += battery.explain(total, rejected(results))
        for result in rejected(results):
            assert battery.explain(total, [result])
    assert kind in {flaw.kind for flaw in flaws}
    assert np.isfinite(list(ent_figures(suite, totals).values())).all()
    names, (p_values, *_) = nist_sequences(suite, totals)
    assert all(0 <= p <= 1 for name, p in zip(names, p_values, strict=True) if "Exc" not in name)


@pytest.mark.parametrize(
    ("count", "bits"), [(0, 32), (1, 1), (3, 8), (256, 32), (1024, 8), (128, 64)]
)
def test_short_data_says_what_each_test_needs(count, bits):
    suite = batteries(Words(count, bits), "standard")
    totals = [total_of(battery, honest_words(count, bits)) for battery in suite]
    for battery, total in zip(suite, totals, strict=True):
        results = battery.results(total)
        assert {result.id: result.reason for result in results} == battery.planned()
        assert not rejected(results)
        assert all(r.reason.startswith("needs ") for r in results if r.id != "bit-frequency")
    assert nist_sequences(suite, totals) is nist_summary(suite, totals) is None
    assert len(coverage(suite)) == 3


@pytest.mark.parametrize("bits", [1, 8, 31, 64])
def test_a_sample_spans_a_large_file_in_small_pieces_that_never_overlap(bits):
    words = Words(2**35 // bits, bits)
    for battery in batteries(words, "standard") + batteries(words, "nist"):
        pieces = list(battery.pieces())
        ends = np.array([piece.start + piece.count for piece in pieces])
        assert pieces[0].start == 0 or isinstance(battery, LaterPrediction)
        assert words.count - 10**6 < ends[-1] <= words.count
        assert max(piece.count for piece in pieces) * words.size <= 2**24 + 16
        # A word that straddles two sequences is read by both pieces.
        assert all(piece.start >= end - 1 for piece, end in zip(pieces[1:], ends, strict=False))


def test_coverage_says_what_a_sample_is():
    assert coverage(batteries(Words(2**28, 32), "standard"))[1:] == [
        "The NIST tests read 96 of 8,589 sequences of 1,000,000 bits, spread over the file.",
        "The Diehard tests read 8,388,608 of 268,435,456 32-bit integers, spread over the file.",
    ]


@pytest.mark.parametrize(
    ("size", "name", "given", "said"),
    [
        (12_000_000, "standard", {}, ["a few stretches"]),
        (2**30, "standard", {}, ["NIST tests read 1.1%", "a few stretches", "--battery deep"]),
        (12_000_000, "nist", {}, ["Only the NIST"]),
        (12_000_000, "nist", {"serial_m": 2}, ["Only the NIST", "parameters were changed"]),
        (12_000_000, "nist", {"serial_m": 18}, ["Only the NIST", "switched off nist-serial"]),
        (12_000_000, "nist", {"sequence_length": 2**25}, ["Only", "last 28,891,136", "changed"]),
        (12_000_000, "standard", {"sequence_length": 100}, ["0.42%", "12 of the 15", "stretches"]),
    ],
)
def test_what_was_left_unchecked_is_said(size, name, given, said):
    sentences = not_covered(batteries(Words(size // 4, 32), name, NistParameters(**given)))
    assert len(sentences) == len(said)
    assert all(words in sentence for words, sentence in zip(said, sentences, strict=True))


def test_the_summary_counts_sequences_that_are_too_many_to_list(monkeypatch):
    monkeypatch.setattr(nist_battery, "MOST_LISTED", 520)
    suite = batteries(Words(1100 * 16, 8), "nist", NistParameters(sequence_length=128))
    totals = [total_of(suite[0], honest_bytes(1100 * 16))]
    assert np.isfinite(nist_sequences(suite, totals)[1][:, 0]).sum() == 520
    assert nist_summary(suite, totals)[0].sequences == 1100
    assert suite[0].planned()["nist-rank"] == "needs sequences of 38,912 bits, has 128"


@pytest.mark.parametrize(
    ("name", "value"), [("sequence_length", 99), ("serial_m", 1), ("overlapping_m", 9.0)]
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be a whole number from .* not {value}"):
        NistParameters(**{name: value})


def test_a_long_sequence_must_suit_the_fourier_transform():
    assert NistParameters(sequence_length=10**7)
    with pytest.raises(ValueError, match=r"sequence_length over .* Try 10,000,000"):
        NistParameters(sequence_length=9_999_991)

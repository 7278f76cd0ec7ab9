"""verify --counts: a table of how often each value came."""

import hashlib
import json
import math
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import certify
from tests.seeds import unguessed_rng

LOADED = [9639, 9640, 9672, 9447, 9583, 12019]
FAIR = np.random.default_rng(1).multinomial(6_000_000, [1 / 6] * 6).tolist()
SMALL = 'title = "T"\nsource = "S"\nminimum = { values = 1000, hits_per_value = 1 }\n'


@pytest.fixture
def table(tmp_path):
    numbers = count()

    def write(counts, low=1):
        path = tmp_path / f"counts{next(numbers)}.csv"
        rows = "".join(f"{low + i},{n}\n" for i, n in enumerate(counts))
        path.write_text(f"face,count\n{rows}")
        return path

    return write


@pytest.fixture
def verify(table, tmp_path):
    numbers = count()

    def run(counts, **flags):
        usual = {"range": (1, len(counts)), "out": tmp_path / f"out{next(numbers)}"}
        return certify.verify(table(counts), counts=True, **usual | {"report": False} | flags)

    return run


def row(results, test):
    return next(each for each in results.tests if each.id == test)


def test_a_loaded_die_fails_and_its_face_is_named(cli, table):
    done = cli("verify", table(LOADED), "--range", "1..6", "--counts", "--out", "out")
    assert done.returncode == 1
    assert "6 is too common" in done.stdout
    assert "Counts of 60,000 values: 1..6" in done.stdout
    assert Path("out/report.pdf").stat().st_size
    for evidence in ("out", "out/report.pdf"):
        assert cli("replay", evidence, "--input", "counts0.csv").stdout.startswith("MATCHES")


@pytest.mark.parametrize("weights", [None, [7, 7, 1]])
def test_the_p_values_are_scipys(verify, weights):
    chances = np.divide(weights or [1, 1, 1], sum(weights or [3]))
    counts = np.random.default_rng(2).multinomial(30_000, chances)
    results = verify(counts.tolist(), weights=weights).results
    assert {test.id for test in results.tests} == {"chi-square", "too-even", "value-frequency"}
    theirs = stats.chisquare(counts, 30_000 * chances)
    assert row(results, "chi-square").statistic == pytest.approx(theirs.statistic)
    assert row(results, "chi-square").p_value == pytest.approx(theirs.pvalue)
    laws = stats.binom(30_000, chances)
    tail = np.minimum(laws.cdf(counts), laws.sf(counts - 1)).min()
    assert row(results, "value-frequency").p_value == pytest.approx(min(1, 3 * 2 * tail))


def test_counts_without_replacement_are_corrected_for_their_smaller_variance(verify):
    draws = np.random.default_rng(3).random((4000, 80)).argsort(axis=1)[:, :20]
    counts = np.bincount(draws.ravel())
    results = verify(counts.tolist(), per_draw=20, no_replacement=True).results
    statistic = stats.chisquare(counts).statistic * 79 / 60
    assert row(results, "chi-square").p_value == pytest.approx(stats.chi2.sf(statistic, 79))
    assert (results.verdict, results.data_sets[0].count) == ("inconclusive", 4000)


@pytest.mark.parametrize(
    ("counts", "flags", "kind", "words"),
    [
        ([2010, 1950, 2040, 2030, 1970, 0], {}, "missing-value", "6 never came up"),
        ([10_300, 10_250, 8000, 10_100], {}, "uneven-frequency", "3 is too rare"),
        ([10_000] * 6, {}, "too-even", "more evenly"),
        ([510, 490, 1], {"weights": [1, 1, 0]}, "impossible-draw", "3 came up"),
        ([11, 5, 4], {"per_draw": 2, "no_replacement": True}, "impossible-draw", "1 came up 11"),
        ([10**12, 10**12 + 10**8], {}, "uneven-frequency", "is too"),
    ],
)
def test_what_counts_can_show(verify, counts, flags, kind, words):
    results = verify(counts, **flags).results
    assert results.verdict == "fail"
    assert any(each.kind == kind and words in each.message for each in results.findings)


def test_one_missing_value_is_found_in_a_range_that_draws_would_put_in_bins(verify):
    counts = np.random.default_rng(4).poisson(50, 70_000)
    counts[12_344] = 0
    (finding,) = verify(counts.tolist()).results.findings
    assert (finding.kind, finding.message[:11]) == ("missing-value", "12345 never")


@pytest.mark.parametrize("profile", ["gli-19", "ukgc", "nigc", "pennsylvania", "malta"])
def test_counts_never_pass_and_meet_no_clause(verify, profile):
    results = verify(FAIR, profile=profile).results
    assert results.verdict == "inconclusive"
    assert "counts cannot show the order" in results.shortfalls[0]
    assert any("independent" in sentence for sentence in results.not_covered)
    assert {clause.status for clause in results.clauses} == {"not-assessed"}


def test_draws_that_pass_do_not_carry_counts_through_a_clause(table, tmp_path):
    np.savetxt(tmp_path / "dice.txt", unguessed_rng(5).integers(1, 7, 5000), "%d")
    clause = 'id = "1"\nrequirement = "R"\nbasis = "read"\nabout = "generator"\ntests = ["runs"]'
    (tmp_path / "small.toml").write_text(f"{SMALL}[[clauses]]\n{clause}")
    files = [(table(FAIR).name, "true"), ("dice.txt", "false"), (table(FAIR).name, "true")]
    entries = (f'[[data]]\nfile = "{a}"\nrange = "1..6"\ncounts = {b}\n' for a, b in files)
    (tmp_path / "all.toml").write_text('profile = "small.toml"\n' + "".join(entries))
    results = certify.verify(tmp_path / "all.toml", out=tmp_path / "out", report=False).results
    assert [part.verdict for part in results.parts] == ["inconclusive", "pass", "inconclusive"]
    assert (results.verdict, results.clauses[0].status) == ("inconclusive", "not-assessed")
    assert len(results.tests_of(results.parts[0].name)) == 3


def test_the_digest_is_of_the_counts(verify):
    def h(data):
        return hashlib.sha256(data).digest()

    counts = h(b"counts\n" + b"".join(n.to_bytes(8, "little") for n in LOADED))
    assert verify(LOADED).results.digest == h(h(b"draws ('1', '6') 1\n" + counts)).hex()


@pytest.mark.parametrize(
    ("counts", "flags", "words"),
    [
        ([5, 6, 7], {"no_replacement": True}, "with --per-draw"),
        ([6, 6, 6], {"no_replacement": True, "per_draw": 3}, "whole shuffle"),
        ([5, 6, 8], {"no_replacement": True, "per_draw": 2}, "no whole number of draws of 2"),
        ([10**15, 10**15], {}, "add up to"),
    ],
)
def test_counts_that_cannot_be_judged_are_refused(verify, counts, flags, words):
    with pytest.raises(certify.InputError, match=words):
        verify(counts, **flags)


def test_a_retest_needs_new_counts(verify):
    failed = verify(LOADED).folder
    with pytest.raises(certify.InputError, match="needs new data"):
        verify(LOADED, retest_of=failed)
    again = verify(FAIR, retest_of=failed)
    assert again.results.verdict == "inconclusive"
    assert json.loads(Path(again.folder, "plan.json").read_text())["retest_items"]


def test_counts_cannot_be_the_retest_of_draws_that_failed(verify, tmp_path):
    (tmp_path / "dice.txt").write_text("1\n2\n3\n4\n5\n6\n" * 100)
    failed = certify.verify(tmp_path / "dice.txt", range="1..6", out=tmp_path / "a", report=False)
    with pytest.raises(certify.InputError, match="same shape"):
        verify(FAIR, retest_of=failed.folder)


@pytest.mark.parametrize("with_file", [True, False])
def test_a_dry_run_lists_the_tests_of_frequency(table, with_file):
    files = [table(LOADED)] if with_file else []
    preview = certify.verify(files, range="1..6", counts=True, dry_run=True)
    assert preview.items[0].tests == dict.fromkeys(["chi-square", "too-even", "value-frequency"])
    assert "cannot pass" in preview.notes[0]


def test_honest_counts_fail_no_more_often_than_the_level():
    from rng.counted import CountedDesign, CountsBattery
    from rng.shape import Shape

    random, alarms = np.random.default_rng(6), 0
    for _ in range(400):
        hands = random.multivariate_hypergeometric([4] * 13, 20, size=300)
        counts = tuple(hands.sum(axis=0).tolist())
        battery = CountsBattery(CountedDesign(Shape(13, 20, 4), 300), counts=counts)
        alarms += min(each.log_p for each in battery.results(battery.total)) < math.log(0.01 / 3)
    assert alarms <= stats.binom.isf(1e-4, 400, 0.01)

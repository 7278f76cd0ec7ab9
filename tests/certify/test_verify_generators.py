"""What verify and audit say of the generator behind final outcomes."""

import os
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import certify
from rng.predict import seeds
from tests import generator_models as models
from tests import logs
from tests.pdfs import text_of

pytestmark = pytest.mark.slow


@pytest.fixture
def spins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(below, count=5000):
        np.savetxt("spins.txt", models.values(below, 37, count), "%d")
        return "spins.txt"

    return write


def verify(file, **more):
    return certify.verify(file, range="0..36", **{"report": False, "out": "out", **more})


def test_a_known_generator_is_named_with_its_remedy(spins):
    job = verify(spins(models.java_int(1_414_213_562), 40_000), report=True)
    (finding,) = job.results.findings
    assert (finding.kind, finding.generator) == ("predictable", "java.util.Random")
    assert "java.util.Random, as in nextInt(37). Use SecureRandom." in text_of(job.report, 1)
    assert "Whether the generator can be predicted" not in text_of(job.report, 1)
    assert next(c.status for c in job.results.clauses if "strong" in c.requirement) == "not-met"


def test_a_seed_from_the_clock_is_found_and_replays_whatever_the_files_date(spins):
    os.utime(spins(models.python_int(1_700_000_000)), (1_700_000_300,) * 2)
    (finding,) = verify("spins.txt").results.findings
    assert (finding.kind, finding.generator) == ("weak-seed", "the Mersenne Twister MT19937")
    assert "the clock in seconds at 2023-11-14 22:13:20 UTC" in finding.message
    os.utime("spins.txt")
    assert certify.replay("out", inputs=["spins.txt"]).differences == []


@pytest.mark.parametrize("given", ["sent.zip", "submission.toml"])
def test_an_archives_member_is_dated_by_the_archive(spins, given):
    with zipfile.ZipFile("sent.zip", "w") as archive:
        archive.write(spins(models.python_int(1_700_000_000)), "wheel/spins.txt")  # dated today
    os.utime("sent.zip", (1_700_000_300,) * 2)
    Path("submission.toml").write_text('data = [{ file = "sent.zip", member = "wheel/spins.txt" }]')
    results = verify(given).results
    assert results.plan["written"] == {"sent.zip/wheel/spins.txt": 1_700_000_300_000}
    (finding,) = results.findings
    assert "the clock in seconds at 2023-11-14 22:13:20 UTC" in finding.message


def test_the_search_of_every_seed_stops_at_its_hit_and_resumes(cli, spins):
    spins(models.twister_remainder(20_000_003))
    assert verify("spins.txt", out="plain").results.findings == []
    words = ["verify", "spins.txt", "--range=0..36", "--seed-search", "--no-report", "--out=out"]
    done = cli(*words)
    assert (done.returncode, "The seed is 20000003." in done.stdout) == (1, True)
    *earlier, last = sorted(Path("out/tallies/data.1").glob("seeds-*"))
    for path in (last, Path("out/results.json")):
        path.unlink()
    os.utime("spins.txt", (1, 1))
    assert (len(earlier), cli(*words, "--resume").stdout) == (3, done.stdout)


def test_the_search_covers_every_seed_of_every_generator():
    covered = {}
    for generator, start, stop in seeds.SeedsToTry(every=True).other_ranges():
        covered[generator] = max(
            covered.get(generator, 0), stop * (start <= covered.get(generator, 0))
        )
    assert list(covered.values()) == [2**32] * 6


def test_page_one_says_which_generators_were_ruled_out(spins):
    below = models.python_int("a seed that is no number")
    page = text_of(verify(spins(below, 100_000), report=True).report, 1)
    assert "We ruled out these: Java's Random" in page
    assert all(name in page for name in ("Java's Random", "Python's randint", "seeds under 65,536"))
    assert "can rule out none" in " ".join(verify(spins(below), out="few").results.not_covered)


def test_page_one_names_the_files_for_which_they_were_ruled_out(spins):
    Path(spins(models.python_int("one"), 100_000)).rename("long.txt")
    said = " ".join(verify(["long.txt", spins(models.python_int("two"))]).results.not_covered)
    assert "We ruled out these for long.txt:" in said
    assert "Which generator gave spins.txt." in said


def test_nothing_is_ruled_out_for_columns_or_for_a_generator_that_was_found(spins):
    below = models.python_int("reels")
    np.savetxt("reels.txt", [[below(37), below(40)] for _ in range(100_000)], "%d")
    results = certify.verify("reels.txt", range="0..36,0..39", report=False, out="reels").results
    assert "ruled out" not in " ".join(results.not_covered)
    results = verify(spins(models.java_int(1_414_213_562), 100_000)).results
    assert "rule" not in " ".join(results.not_covered)


def test_a_small_seed_is_found_across_reels_of_different_lengths(spins):
    below = models.python_int(42)
    np.savetxt("reels.txt", [[below(64), below(72), below(87)] for _ in range(300)], "%d")
    job = certify.verify("reels.txt", range="0..63,0..71,0..86", report=False, out="out")
    assert [each.message.count("The seed is 42.") for each in job.results.findings] == [1]


def test_a_search_that_cannot_be_made_is_refused(spins):
    assert "seed-search" in verify(spins(models.python_int("x")), dry_run=True).items[0].tests
    Path("raw.bin").write_bytes(os.urandom(4000))
    for dry_run in (False, True):
        with pytest.raises(certify.InputError, match="no seed can be tried"):
            certify.verify("raw.bin", seed_search=True, dry_run=dry_run)


def test_an_audit_names_the_generator_of_its_pockets_and_its_seed(tmp_path):
    opened = int(logs.START.replace(tzinfo=UTC).timestamp())
    below = models.glibc(opened - 5)
    rows = logs.log("roulette", 3000, spin=lambda rng: below(37))
    log = logs.write(tmp_path / "log.csv", rows)
    results = certify.audit(log, game="roulette", out=tmp_path / "out", report=False).results
    found = {each.kind: each.generator for each in results.findings}
    assert found == dict.fromkeys(("predictable", "weak-seed"), "the GNU C library's rand()")
    assert (
        datetime.fromtimestamp(opened - 5, UTC).strftime("%H:%M:%S") in results.findings[-1].message
    )


def test_an_audit_names_the_generator_of_its_deals(tmp_path):
    below = models.java_int(1_414_213_562)

    def shuffle(rng, decks):
        return [logs.DECK[card % 52] for card in models.up(below, [*range(52 * decks)], 6)]

    log = logs.write(tmp_path / "log.csv", logs.log("baccarat", 6000, shuffle=shuffle, per_shoe=1))
    results = certify.audit(log, game="baccarat", out=tmp_path / "out", report=False).results
    assert [each.kind for each in results.findings] == ["predictable"]


@pytest.mark.parametrize("cycle", [[1, 2, 3, 4, 5, 5], [6, 1, 1, 3, 2, 5, 4], [2, 4, 6, 1]])
def test_a_short_cycle_is_not_blamed_on_a_known_generator(cycle, tmp_path):
    job = certify.verify(np.tile(cycle, 500), range="1..6", out=tmp_path, report=False)
    assert job.results.verdict == "fail"
    assert {finding.generator for finding in job.results.findings} == {None}

"""A clause is met only by a check that could have failed on the client's evidence."""

import math

import numpy as np
import pytest

import certify
from certify.profiles import load_profile
from certify.verdict import Part, judge
from reports.results import Finding
from reports.sentences import cautions
from rng.stats.result import Result
from tests import logs
from tests.seeds import unguessed_rng


def clauses(profile, kind, passing=(), failing=(), **more):
    tests = [Result(test, 10, math.log(0.5)) for test in passing]
    tests += [Result(test, 10, math.log(1e-9)) for test in failing]
    tests += more.pop("tests", [])
    part = Part("a", tests, lambda _: [], kind=kind, vendors_generator=kind != "log", **more)
    return {each.id: each for each in judge([part], load_profile(profile)).clauses}


def test_no_sample_shows_that_every_outcome_is_available():
    checked = frozenset({"missing-value"})
    assert clauses("gli-19", "draws", checked=checked)["3.2.5"].status == "not-assessed"
    missing = [Finding(kind="missing-value", message="m", part="a")]
    assert clauses("gli-19", "draws", facts=missing)["3.2.5"].status == "not-met"


def test_raw_output_can_refute_that_outcomes_are_independent_but_never_show_it():
    assert clauses("gli-19", "raw", ["nist-runs"])["3.2.4"].status == "not-assessed"
    assert clauses("gli-19", "raw", failing=["nist-runs"])["3.2.4"].status == "not-met"


def test_independence_does_not_cover_streams_that_were_never_compared():
    gap = Result("stream-coverage", 0, reason="A and B were not compared.")
    evidence = clauses("gli-19", "draws", ["runs"], tests=[gap])["3.2.4"].evidence
    assert evidence.endswith("does not cover these streams. A and B were not compared.")


def test_prediction_belongs_to_its_own_clause():
    found = clauses("nigc", "raw", ["nist-runs", "repeated-stretches"], ["linear-complexity"])
    assert [each.status for each in found.values()] == ["met", "not-met", "not-assessed"]


def test_live_rtp_needs_times_and_channels():
    tests = ["rtp", "luck-by-stake", "luck-by-time", "luck-by-channel"]
    assert clauses("ukgc", "log", tests)["Live RTP"].status == "met"
    assert clauses("ukgc", "log", tests[:3])["Live RTP"].status == "not-assessed"


def test_a_rigged_log_does_not_meet_the_floor_by_its_tables_theory():
    checked = frozenset({"rtp-below-minimum"})
    assert clauses("gli-19", "log", ["rtp"], checked=checked)["4.7.1"].status == "met"
    rigged = clauses("gli-19", "log", failing=["rtp"], checked=checked)
    assert rigged["4.7.1"].status == "not-assessed"


@pytest.mark.usefixtures("tables_only")
def test_a_batch_says_nothing_of_a_vendors_jackpot_ledger(tmp_path):
    job = certify.run(games="caribbean-stud", rounds=2000, seed="s", out=tmp_path, report=False)
    found = {each.id: each for each in job.results.clauses}
    assert found["4.13"].status == "not-assessed"
    assert "long-run return of 90%. At its seed it returns 39%" in found["4.7.1"].evidence
    bet = job.results.bets[0]
    off = bet.model_copy(update={"rtp": bet.observed.rtp_interval[1] + 0.01})
    assert cautions(job.results) == []
    assert "within chance" in cautions(job.results.model_copy(update={"bets": [off]}))[0]


def test_a_meter_that_never_restarts_does_not_show_the_reserve(tmp_path):
    # A royal flush within twelve hands would fail at any usual level.
    (tmp_path / "short.toml").write_text(
        'title = "T"\nsource = "S"\nlevel = 1e-9\nminimum.log_rounds = 10\n[[clauses]]\nid = "1"\n'
        'requirement = "R"\nbasis = "read"\nabout = "game"\nfindings = ["jackpot-mismatch"]'
    )
    hands = iter([["As", "Ks", "Qs", "Js", "Ts"]])

    def royal_first(rng, size, seats):
        hand = next(hands, None) or rng.sample(logs.DECK, size)
        return hand, rng.sample([card for card in logs.DECK if card not in hand], size)

    def status(name, **how):
        log = logs.write(tmp_path / f"{name}.csv", logs.log("caribbean-stud", 12, **how))
        more = {"profile": tmp_path / "short.toml", "out": tmp_path / name, "report": False}
        return certify.audit(log, game="caribbean-stud", **more).results.clauses[0].status

    assert (status("plain"), status("royal", deal=royal_first)) == ("not-assessed", "met")


def test_raw_words_may_stand_beside_outcomes_scaled_from_them(tmp_path):
    words = unguessed_rng(1).integers(0, 2**32, 20_000, np.uint32)
    words.tofile(tmp_path / "raw.bin")
    np.savetxt(tmp_path / "spins.txt", words.astype(np.uint64) * 37 >> 32, "%d")
    (tmp_path / "both.toml").write_text(
        'format = 1\n[[data]]\nfile = "raw.bin"\n[[data]]\nfile = "spins.txt"\nrange = "0..36"'
    )
    results = certify.verify(tmp_path / "both.toml", out=tmp_path / "out", report=False).results
    assert results.findings == []
    assert any("not compared with outcomes" in sentence for sentence in results.not_covered)

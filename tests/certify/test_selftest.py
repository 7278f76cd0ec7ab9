import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import certify
from certify.jobs.selftest import alarms, answers, cases, players, power, trials
from certify.jobs.selftest.trials import LogTrial, RawFile, judged_trial
from games.loading import shipped_table
from games.registry import GAMES
from reports.validation import Validation
from rng.stream import FLAWED, GENERATORS, Generator
from tests.pdfs import text_of

pytestmark = pytest.mark.slow

SMALL = {"only": ["three dice", "dice that never repeat"], "seeds": 3}


def test_the_report_holds_what_was_measured(tmp_path):
    done = certify.selftest(**SMALL, out=tmp_path / "one", workers=1)
    results = done.results
    assert (results.verdict, len(results.answers)) == ("pass", 5 + 15 + 44)
    assert [(each.size, each.seeds) for each in results.false_alarms] == [(2000, 3), (333_334, 3)]
    assert results.false_alarms[0].interval == pytest.approx((0, 1 - 0.025 ** (1 / 3)))
    # Honest dice show no pair 5 times in 9, and (5/9) ** 10 is too likely to fail a file.
    assert [(each.size, each.finding) for each in results.power] == [(20, "no-repeats")]
    pdf = PdfReader(done.report)
    text = text_of(done.report)
    assert all(words in text for words in ("Only part", "0 of 3", "20 draws", "1.0579%"))
    assert Validation.model_validate_json(pdf.attachments["validation.json"][0]) == results

    for evidence in (done.folder, done.report):
        with pytest.raises(certify.InputError, match="self-test"):
            certify.replay(evidence)

    again = certify.selftest(**SMALL, out=tmp_path / "two", workers=2, report=False).results
    assert (again.tails, again.power) == (results.tails, results.power)
    (tmp_path / "two/validation.json").unlink()
    resumed = certify.selftest(**SMALL, out=tmp_path / "two", resume=True, report=False).results
    assert (resumed.tails, resumed.power) == (results.tails, results.power)


def test_a_broken_generator_fails_the_installation(tmp_path, monkeypatch):
    broken = Generator("AES", GENERATORS["short-period"].source)
    monkeypatch.setitem(GENERATORS.shipped, "chacha20", broken)
    monkeypatch.setattr(cases, "honest_sources", lambda: [source("randu")])
    monkeypatch.setattr(cases, "defects", lambda: [defect("aes-256-ctr", "predictable")])
    monkeypatch.setattr(cases, "wrecks", list)
    done = certify.selftest(out=tmp_path, workers=1, seeds=5)
    assert "bit-frequency" in done.results.silent_tests
    assert json.loads((tmp_path / "validation.json").read_text())["verdict"] == "fail"
    front = PdfReader(done.report).pages[0].extract_text()
    assert all(words in front for words in ("chacha20", "5 of 5 honest", "not caught in 2,000"))


def source(generator="aes-256-ctr"):
    return cases.Honest("words", RawFile(generator), 2000, False)


def defect(generator, finding):
    return cases.Defect("words", RawFile(generator), (finding,), 1000, 2000)


def test_a_fail_for_another_reason_is_no_catch():
    assert power.try_defect(defect("stuck-bit", "stuck-bit"), "s", 2).size == 1000
    assert power.try_defect(defect("stuck-bit", "repeated-block"), "s", 2).size is None


def evidence(failed, p_values, seeds=1000):
    tally = alarms.HonestTally(
        seeds=np.arange(seeds),
        failed=np.arange(failed),
        wrong=np.arange(0),
        findings=np.array([], str),
        tests=np.array(["t"] * len(p_values)),
        least=np.array(p_values),
    )
    return alarms.HonestTrials(source(), [tally])


@pytest.mark.parametrize(("failed", "ok"), [(18, True), (19, False)])
def test_a_rate_is_held_to_the_binomial(failed, ok):
    # Of Binomial(1000, 0.01), 18 or more has a chance of 0.0138, and 19 or more of 0.0069.
    assert alarms.false_alarms([evidence(failed, [0.5])], 0.01)[0].ok is ok


def test_a_heavy_tail_on_one_source_is_not_hidden_by_the_others():
    even = evidence(0, np.linspace(0.001, 1, 1000))
    heavy = evidence(0, [5e-4] * 12 + [0.5] * 988)
    assert alarms.tails([even] * 30, 0.01, Counter())[0].ok
    assert not alarms.tails([even] * 30 + [heavy], 0.01, Counter())[0].ok


def test_every_flawed_generator_is_planted():
    assert set(FLAWED) <= {each.trial.generator for each in cases.defects()}


@pytest.mark.parametrize("game", GAMES.shipped)
def test_the_made_up_logs_break_no_rule(game):
    audit = judged_trial(LogTrial(game), "logs", 3000).audit
    assert (audit.rounds, audit.faults) == (3000, [])


@pytest.mark.parametrize(
    "defect", cases.tables.defects(), ids=lambda each: f"{each.trial.job}: {each.name}"
)
def test_each_defect_changes_the_game_that_is_played(defect):
    trial = defect.trial
    name = trial.tables[0] if trial.job == "run" else trial.game
    honest = shipped_table(name, trial.settings)
    played = shipped_table(name, {**trial.settings, **trial.rigged})
    assert (played != honest) == bool(trial.rigged)


def test_a_wrong_answer_is_noticed(monkeypatch):
    monkeypatch.setattr(
        answers,
        "shipped_table",
        lambda name, settings: trials.shipped_table(name, settings | decks(name)),
    )
    wrong = {each.name for each in answers.house_edges() if not each.ok}
    assert "baccarat: banker" in wrong
    assert "roulette: red" not in wrong


def decks(name):
    return {"decks": 6} if name == "baccarat" else {}


def test_a_name_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(certify.InputError, match="no source or defect"):
        certify.selftest(only=["coin", "craps"], out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_single_seeds_that_all_fail_are_too_many():
    rows = alarms.false_alarms([evidence(1, [0.5], seeds=1) for _ in range(4)], 0.01)
    assert not any(row.ok for row in rows)


@pytest.mark.parametrize("always", ["pass", "fail", "inconclusive"])
def test_a_build_that_always_gives_one_verdict_fails(tmp_path, monkeypatch, always):
    monkeypatch.setattr("certify.verdict._verdict", lambda failed, shortfalls: always)
    results = certify.selftest(only=["coin", "top value"], seeds=1, out=tmp_path).results
    assert results.verdict == "fail"
    assert any(row.misjudged for row in results.false_alarms)
    assert results.power[0].ok is (always == "fail")


def test_the_quick_form_puts_every_test_to_an_honest_source_and_to_a_defect(cli):
    done = cli("selftest", "--out=out", "--no-report")
    results = Validation.model_validate_json(Path("out/validation.json").read_bytes())
    assert (done.returncode, results.untried_tests, results.silent_tests) == (0, [], [])
    tried = " ".join(each.source for each in results.false_alarms)
    assert all(name in tried for name, game in GAMES.shipped.items() if name in game.tables)


def test_honest_jackpot_bets_break_no_rule_even_when_they_win_a_share_of_the_meter():
    # A straight flush comes once in 72,000 hands, so 300,000 bets miss it under 2 times in 100.
    trial = LogTrial("caribbean-stud", tamper=players.seated_with_jackpot)
    results = judged_trial(trial, "jackpot", 600_000)
    hits = {each.subject: each.statistic for each in results.tests if each.id == "jackpot-hits"}
    assert results.audit.faults == []
    assert sum(count for prize, count in hits.items() if "straight" in prize) > 0

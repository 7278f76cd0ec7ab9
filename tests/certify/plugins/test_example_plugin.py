"""The plug-in in examples/, installed by pip."""

import hashlib
import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pypdf import PdfReader
from scipy.stats import binomtest

import certify
from certify import InputError, JobError
from tests import clusters, logs
from tests.reference import ROOT

pytestmark = pytest.mark.slow

ALL_THREE = {"games": "craps", "generator": "shake-256", "tests": ["odd-even"], "seed": "plug-in"}
SMALL = {"games": "craps", "rounds": 2000, "seed": "s", "report": False}


def pass_line(throw):
    """A plain dealer. Returns the throws, and whether the pass line wins."""
    throws = [throw()]
    if (point := sum(throws[0])) in (2, 3, 7, 11, 12):
        return throws, point in (7, 11)
    while True:
        throws.append(throw())
        if sum(throws[-1]) in (7, point):
            return throws, sum(throws[-1]) == point


def craps_log(rounds, faces=range(1, 7)):
    rng, rows = random.Random(7), []
    for number in range(1, rounds + 1):
        throws, wins = pass_line(lambda: rng.choices(faces, k=2))
        result = " ".join(f"{a}-{b}" for a, b in throws)
        rows.append({"round": number, "result": result, "bet": "pass", "stake": 5})
        rows[-1]["payout"] = 10 if wins else 0
    return rows


def test_the_line_bets_have_their_published_edges(example):
    edges = {bet.bet: -Fraction(bet.expected_net) for bet in certify.theory("craps").bets}
    assert edges == {"pass": Fraction(7, 495), "dont-pass": Fraction(3, 220)}


def test_a_batch_runs_the_game_the_test_and_the_generator(example):
    job = certify.run(**ALL_THREE, out="batch")
    results = job.results
    assert results.verdict == "pass"
    assert [t.status for t in results.tests if t.id == "odd-even"] == ["pass", "pass"]
    recorded = {(each["kind"], each["name"], each["version"]) for each in results.plan["plugins"]}
    assert recorded == {
        ("game", "craps", "1.0"),
        ("generator", "shake-256", "1.0"),
        ("test", "odd-even", "1.0"),
    }
    page_one = " ".join(PdfReader(job.report).pages[0].extract_text().split())
    assert "plug-in from the package certify-example-plugin" in page_one
    assert "own generator" not in page_one

    rounds = pq.read_table("batch/outcomes/game=craps/part-000000.parquet")[:2000].to_pylist()
    pays = pq.read_table("batch/pays.parquet").to_pylist()
    returned = {row["outcome"]: row["returned"] for row in pays if row["bet"] == "pass"}
    for row in rounds:
        faces = iter(row["deal"])
        throws, wins = pass_line(lambda faces=faces: (next(faces), next(faces)))
        assert (2 * len(throws), 2 * wins) == (len(row["deal"]), returned[row["outcome"]])
    assert len({len(row["deal"]) for row in rounds}) > 10

    assert certify.replay("batch").differences == []
    (seat,) = certify.show_round("batch", "craps", 1234).seats
    assert seat.deal.replace("-", " ").split() == list(map(str, rounds[1233]["deal"]))


def test_the_generator_gives_its_own_bytes(example, cli):
    key = hashlib.sha256(b"certify stream 1\ngenerate\n0\nabc").digest()
    done = cli("generate", "--generator=shake-256", "--seed=abc", "--bytes=100")
    assert done.raw == hashlib.shake_256(key + bytes(8)).digest(100)


def test_the_test_runs_only_when_asked_and_names_its_flaw(example):
    dice = random.Random(1).choices(range(1, 7), [10, 12] * 3, k=20_000)
    Path("dice.txt").write_text("\n".join(map(str, dice)))
    plain = certify.verify("dice.txt", range="1..6", report=False).results
    assert "odd-even" not in {test.id for test in plain.tests}
    results = certify.verify("dice.txt", range="1..6", tests=["odd-even"], report=False).results
    (test,) = [test for test in results.tests if test.id == "odd-even"]
    evens = sum(face % 2 == 0 for face in dice)
    assert test.p_value == pytest.approx(binomtest(evens, len(dice)).pvalue)
    assert "odd-even-bias" in {finding.kind for finding in results.findings}


def test_the_games_logs_are_audited(example):
    def audit(rows):
        log = logs.write(Path("log.csv"), rows)
        return certify.audit(log, game="craps", report=False).results

    rows = craps_log(100_000)
    assert audit(rows).verdict == "pass"
    rows = rows[:1000]
    rows[10] |= {"result": "2-2 1-1 3-4", "payout": 10}
    rows[20] |= {"result": "2-2 1-1", "payout": 0}
    rows[30] |= {"result": "7-1 4-4", "payout": 10}
    found = {(finding.kind, finding.round) for finding in audit(rows).findings}
    assert found == {("wrong-payout", "11"), ("wrong-draw", "21"), ("impossible-draw", "31")}
    assert audit(craps_log(20_000, [1, 1, 2, 3, 4, 5, 6, 6])).verdict == "fail"
    rows[40]["result"] = "hard eight"
    with pytest.raises(InputError, match="line 42: result 'hard eight' is not a list of throws"):
        audit(rows)


def test_bets_whose_names_differ_only_in_order_are_told_apart(example):
    example.edit(
        "craps/rules.py",
        'Bet("pass", pass_line), Bet("dont-pass"',
        'Bet("1-2", pass_line), Bet("2-1"',
    )
    rows = [row | {"bet": "1-2"} for row in craps_log(200)]
    log = logs.write(Path("log.csv"), rows)
    assert certify.audit(log, game="craps", report=False).results.findings == []


def test_the_game_in_the_manual_works_as_written(site):
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    (code,), (_, table) = (re.findall(rf"```{k}\n(.*?)```", page, re.S) for k in ("python", "toml"))
    (site.path / "lab_wheel").mkdir()
    (site.path / "lab_wheel/__init__.py").write_text(code)
    (site.path / "lab_wheel/wheel.toml").write_text(table)
    site.install("lab_entry", "game", "wheel", "from lab_wheel import GAME as THING")
    results = certify.run(games="wheel", seed="manual", report=False).results
    assert (results.verdict, results.bets[0].expected_net) == ("pass", "-1/12")
    assert ("segments", "12") in [(each.key, each.value) for each in results.tables[0].settings]


def test_a_vendors_bytes_feed_a_varying_number_of_draws(example):
    Path("raw.bin").write_bytes(hashlib.shake_256(b"vendor").digest(200_000))
    results = certify.run(games="craps", source="raw.bin", report=False).results
    assert results.verdict == "inconclusive"
    assert 10_000 < results.plan["tables"][0]["rounds"] < 200_000 / 4 / (557 / 165)


def test_an_engine_that_breaks_the_rules_fails(example, tables_only):
    example.edit("craps/engine.py", "(totals != 7)", "(totals != 7) & (totals != 2)")
    assert certify.run(**SMALL | {"rounds": 100_000}).results.verdict == "fail"


def test_a_replay_names_the_plugin_that_it_lacks(example, tables_only):
    certify.run(**SMALL, out="batch")
    example.uninstall_all()
    for again in (certify.replay, lambda folder: certify.show_round(folder, None, 1)):
        with pytest.raises(InputError, match=r"version 1\.0 of the package certify-example-plugin"):
            again("batch")
    assert Path(certify.report("batch")).exists()


def test_a_changed_plugin_is_not_taken_for_tampering(example, tables_only):
    certify.run(**SMALL, out="batch")
    example.edit("craps/engine.py", "Plays many", "Plays a great many")
    replay = certify.replay("batch")
    assert replay.differences == []
    assert any("It gives the same results" in note for note in replay.notes)
    with pytest.raises(InputError, match="--resume: The job used the game craps"):
        certify.run(**SMALL, out="batch", resume=True)
    example.edit("craps/engine.py", "_AT_ONCE = 100_000", "_AT_ONCE = 100")
    with pytest.raises(InputError, match="the cause may be a plug-in"):
        certify.replay("batch")


def test_cached_theory_follows_the_plugins_source(example, monkeypatch):
    monkeypatch.setattr("games.theory_cache._WORTH_KEEPING", 0)
    before = certify.theory("craps").bets[0].house_edge
    example.edit(
        "craps/theory.py", "come_out if decision.passes", "come_out if not decision.passes"
    )
    assert certify.theory("craps").bets[0].house_edge < 0 < before


def test_the_whole_cluster_must_have_the_same_plugin(example, tables_only, tmp_path, monkeypatch):
    def run_on_a_new_worker(scheduler):
        with clusters.worker(scheduler.address):
            clusters.wait_for_workers(scheduler.address, 1)
            return certify.run(**SMALL, scheduler=scheduler.address).results

    with clusters.scheduler(tmp_path) as bare, pytest.raises(JobError, match="scheduler lacks"):
        run_on_a_new_worker(bare)
    monkeypatch.setenv("PYTHONPATH", str(example.path), prepend=":")
    with clusters.scheduler(tmp_path) as scheduler:
        assert run_on_a_new_worker(scheduler).digest == certify.run(**SMALL).results.digest
        with (example.path / "example_plugin/shake.py").open("a") as file:
            file.write("# The client and the scheduler have loaded it already.\n")
        with pytest.raises(JobError, match=r"worker .* has the game craps .*, but this job needs"):
            run_on_a_new_worker(scheduler)
        monkeypatch.delenv("PYTHONPATH")
        with pytest.raises(JobError, match=r"worker .* lacks a plug-in, but this job needs"):
            run_on_a_new_worker(scheduler)


def test_plugins_are_listed_but_are_not_in_the_default_batch(example, cli, tables_only):
    assert "craps" in cli("tables").stdout.split()
    assert "[pays]" in cli("tables", "craps").stdout
    assert cli("plugins").stdout.count("certify-example-plugin 1.0") == 3
    plan = json.loads(cli("run", "--rounds=100", "--no-report", "--json").stdout)["plan"]
    assert (len(plan["tables"]), "plugins" in plan) == (7, False)

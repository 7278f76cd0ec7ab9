"""Engines that share no code with the product must pass, with every rule reached."""

import csv
import json
import shutil
import sys
from collections import Counter
from fractions import Fraction

import pyarrow.parquet as pq
import pytest

import certify
from games.registry import GAMES
from tests import dealers, slot_games, slot_logs
from tests.reference import DATA, ROOT

pytestmark = pytest.mark.slow

LIMITS = ("min_stake=5", "max_stake=1000")


def engine_findings(results):
    """Less those of the table itself, such as a pair bet that one deck makes too poor."""
    return [finding.message for finding in results.findings if finding.round]


@pytest.mark.parametrize("game", GAMES.shipped)
def test_every_shipped_game_passes(force, game):
    results = force(game)
    assert (results.verdict, results.findings, results.shortfalls) == ("pass", [], [])
    assert all(rule.reached == rule.cases > 0 for rule in results.engine.rules)
    assert results.engine.random_rounds == 2000
    # A stored report replays only while the same rounds are sent. Never change these digests.
    assert results.digest[:16] == json.loads((DATA / "engine-rounds-1.json").read_text())[game]


@pytest.mark.parametrize(
    ("game", "options", "own"),
    [
        (
            "blackjack",
            ("decks=1", "split_hands=4", "resplit_aces=true", "split_cards=at-once"),
            ("dealer_plays_out=false",),
        ),
        (
            "blackjack",
            (
                "double_after_split=false",
                "dealer_blackjack_takes=original",
                "double_on=9-11",
                *LIMITS,
            ),
            ("dealer_plays_out=false",),
        ),
        ("baccarat", LIMITS, ()),
        ("baccarat", ("max_win=100", "money_unit=1"), ()),
        ("caribbean-stud", (*LIMITS, "max_payout=5000"), ()),
        ("crash", ("money_unit=0.00000001", "rounding=up"), ()),
        ("slot", ("min_stake=1", "max_stake=100", "bought=true"), ()),
        ("slot", ("first_stop=1", "stop_row=1"), ()),
    ],
)
def test_other_rules_and_limits_pass(force, game, options, own):
    results = force(game, options, own)
    assert (engine_findings(results), results.shortfalls) == ([], [])


@pytest.mark.parametrize("rule", ["none", "down", "up", "half-up", "half-down", "half-even"])
def test_an_undeclared_rule_of_rounding_is_found(force, rule):
    results = force("crash", own=[f"rounding={rule}"])
    assert (results.verdict, results.engine.rounding) == ("pass", rule)


@pytest.mark.parametrize("mechanics", slot_games.MECHANICS, ids="+".join)
def test_slots_of_every_mechanic_pass(force, tmp_path, mechanics):
    table = slot_logs.saved(slot_games.random_game(1, *mechanics), tmp_path / "game.toml")
    command = [sys.executable, "-m", "tests.engines", "slot", f"table={table}"]
    results = certify.engine(
        command, table=table, rounds=300, seed="tests", out=tmp_path / "out", report=False
    ).results
    assert (engine_findings(results), results.shortfalls) == ([], [])


@pytest.mark.parametrize(
    "command", [[sys.executable, "adapter.py"], ["node", "adapter.js"], ["java", "Adapter.java"]]
)
def test_the_example_adapters_pass(command, tmp_path, monkeypatch):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    monkeypatch.chdir(ROOT / "examples/adapters")
    job = certify.engine(
        command, game="baccarat", rounds=1000, timeout=120, out=tmp_path, report=False
    )
    assert job.results.verdict == "pass"
    assert [file.path for file in job.results.engine.program.files[1:]] == command[1:]


def test_the_stored_rounds_bear_out_the_coverage(force):
    """A plain dealer finds every cell of the drawing table in the Parquet, and the same dues."""
    force("baccarat", rounds=0)
    cells = Counter()
    for row in pq.read_table(force.out / "rounds").to_pylist():
        if row["bet"] == "banker":
            player, banker = dealers.baccarat_hands(iter(json.loads(row["deal"])))
            returned = dealers.baccarat_bets(player, banker)["banker"][1]
            assert Fraction(row["due"]) == Fraction(row["stake"]) * returned
            assert row["used"] == len(player + banker)
            if player[2:]:
                cells[dealers.baccarat_points(banker[:2]), dealers.baccarat_points(player[2:])] += 1
    assert len(cells) == 80
    with (force.out / "coverage.csv").open() as file:
        counted = {row["case"]: int(row["rounds"]) for row in csv.DictReader(file)}
    assert counted["Banker draws on 3 against a third card of 9"] == cells[3, 9]


def test_a_rule_that_is_not_reached_stops_a_pass(force, monkeypatch):
    from certify.jobs import engine

    chosen = engine.chosen_requests

    def without_the_zero(model):
        requests = chosen(model)
        return requests[(requests.rounds.outcome > 0).nonzero()[0]]

    monkeypatch.setattr(engine, "chosen_requests", without_the_zero)
    monkeypatch.setattr(engine, "_chosen_traits", engine._chosen_traits.__wrapped__)
    results = force("roulette", profile="ukgc")
    assert results.verdict == "inconclusive"
    assert "0 green" in results.shortfalls[0]
    assert {each.status for each in results.clauses} == {"not-assessed"}


def test_an_engine_meets_the_clause_on_following_the_rules(force):
    def status(**more):
        clauses = force("sic-bo", profile="ukgc", **more).clauses
        return next(each.status for each in clauses if each.id == "RTS 7B")

    assert (status(), status(own=["fault=big-wins-on-triple"])) == ("met", "not-met")

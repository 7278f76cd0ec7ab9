"""Honest exports of another kind than an audit takes."""

from decimal import Decimal

import pytest

import certify
from certify import InputError
from tests import logs


def test_payouts_without_the_stake_get_a_question(audit):
    rows = logs.log("baccarat", 200)
    for row in rows:
        row["payout"] = max(0, Decimal(row["payout"]) - Decimal(row["stake"]))
    with pytest.raises(InputError, match="winnings without their stake"):
        audit(rows)


def test_only_some_stakes_kept_is_a_fault(audit):
    rows = logs.log("baccarat", 200)
    for row in rows[::2]:
        row["payout"] = max(0, Decimal(row["payout"]) - Decimal(row["stake"]))
    assert "wrong-payout" in {finding.kind for finding in audit(rows).findings}


def test_two_tables_with_the_same_ids_get_a_question(audit):
    with pytest.raises(InputError, match="several tables"):
        audit(logs.log("roulette", 100) + logs.log("roulette", 100, seed=2), "roulette")


@pytest.mark.parametrize("game", ["baccarat", "blackjack"])
def test_shoe_ids_that_start_again_get_a_question_and_a_way_on(audit, game):
    rows = [row | {"shoe": row["shoe"] % 3} for row in logs.log(game, 400)]
    with pytest.raises(InputError, match="--map shoe="):
        audit(rows, game)
    assert audit(rows, game, mapping={"shoe": ""}).findings == []


def test_won_and_lost_are_ordinary_statuses(audit):
    rows = logs.log("roulette", 50)
    rows = [row | {"status": "Lost" if row["payout"] == "0" else "Won"} for row in rows]
    assert audit(rows, "roulette").findings == []


@pytest.mark.parametrize(("column", "side"), [("player", "player"), ("banker", "dealer")])
def test_a_column_of_cards_that_was_not_exported_gets_a_question(audit, column, side):
    with pytest.raises(InputError, match=f"--map {side}=NAME"):
        audit([row | {column: ""} for row in logs.log("baccarat", 50)])


def test_a_question_leaves_the_folder_free_for_the_answer(tmp_path):
    rows = [row | {"shoe": row["shoe"] % 3} for row in logs.log("baccarat", 400)]
    logs.write(log := tmp_path / "log.csv", rows)
    job = {"game": "baccarat", "out": tmp_path / "out", "report": False, "workers": 1}
    with pytest.raises(InputError, match="--map shoe="):
        certify.audit(log, **job)
    assert certify.audit(log, **job, mapping={"shoe": ""}).results.audit.rounds == 400

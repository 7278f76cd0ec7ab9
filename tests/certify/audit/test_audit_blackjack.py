"""Logs of blackjack under every key."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest

from games.blackjack.following import FAULTS
from tests import blackjack_dealer as plain

pytestmark = pytest.mark.slow

AMERICAN = "american-blackjack"
HEADER = "round,player,dealer,actions,bet,stake,payout"
STRICT = {"decks": 2, "hole_card": "none", "dealer_blackjack_takes": "original", "split_hands": 3}
STRICT |= {"resplit_aces": True, "double_on": "10-11", "split_by": "rank"}
ONE_DECK = {"decks": 1, "hit_soft_17": True, "double_after_split": False, "surrender": "none"}


def text(*rows, header=HEADER):
    return "\n".join([header, *(f"{n},{row}" for n, row in enumerate(rows, 1))]) + "\n"


@pytest.mark.parametrize("beside", [False, True])
@pytest.mark.parametrize("keys", [{}, STRICT, ONE_DECK])
def test_a_reckless_players_honest_log_has_no_fault(audit, keys, beside):
    rules = plain.Rules(**keys)
    rows = plain.log(rules, plain.RECKLESS, 4000, beside=beside)
    results = audit(rows, AMERICAN, {**keys, "cut_card": rules.cut_card})
    assert (results.audit.faults, results.audit.rows) == ([], len(rows))
    assert [test.subject for test in results.tests if test.status == "fail"] == []


def test_hole_cards_that_show_only_as_blackjacks_do_not_fail_a_fair_shoe(audit):
    gives_up = {hand: "-" * 10 if hand[0] == "p" else "r" * 10 for hand in plain.BASIC}
    rows = plain.log(plain.Rules(), gives_up, 6000, seats=1)
    assert audit(rows, AMERICAN).findings == []
    for row in rows:
        del row["shoe"]
    assert audit(rows, AMERICAN).findings == []


def test_a_cent_too_much_is_found_on_every_row(audit):
    rows = plain.log(plain.Rules(), plain.RECKLESS, 1000, beside=True)
    for row in rows:
        row["payout"] = Decimal(row["payout"]) + Decimal("0.01")
    faults = audit(rows, AMERICAN).audit.faults
    assert sum(each.count for each in faults) == len(rows)
    assert sum(Decimal(each.overpaid) for each in faults) == Decimal(len(rows)) / 100


def test_a_log_of_garbled_hands_is_judged_to_its_end(audit):
    rng, rows = random.Random(1), plain.log(plain.Rules(), plain.RECKLESS, 3000, seats=1)
    rows = [row for row in rows if row["bet"] == "main"]
    for row in rows:
        del row["shoe"]
        column = rng.choice(["player", "dealer", "actions"])
        words = list(row[column]) if column == "actions" else row[column].split()
        more = {"player": ["|", "8h", "| 8h Ah"], "dealer": ["Ah", "Th"], "actions": "HSDPR"}
        at = rng.randint(1, len(words) or 1)
        words[at : at + rng.randint(0, 2)] = rng.choices(more[column], k=rng.randint(0, 3))
        row[column] = " ".join(words)
    results = audit(rows, AMERICAN)
    assert results.audit.rows == len(rows)
    # This table bars no double on two cards, and the garbling seldom lands on split aces.
    causes = [cause for cause in FAULTS if "doubled" not in cause and "split ace" not in cause]
    assert [c for c in causes if not any(c in each.message for each in results.findings)] == []


@pytest.mark.parametrize("with_actions", [True, False])
def test_disconnected_seats_are_held_to_the_tables_strategy(audit, with_actions):
    def findings(rules):
        rows = plain.log(rules, plain.BASIC, 3000, status="disconnected")
        for row in rows:
            row["actions"] = row["actions"] if with_actions or row["round"] < 50 else ""
        return {finding.kind for finding in audit(rows, AMERICAN).findings}

    assert findings(plain.Rules()) == set()
    assert "wrong-strategy" in findings(replace(plain.Rules(), split_hands=3))


@pytest.mark.parametrize(
    ("game", "table", "row", "keys"),
    [
        ("blackjack", {}, "8h Tc|8d Th|8s 9c,6s Td Kc,P P S S S,main,10,60", "split_hands = 4"),
        ("blackjack", {}, "Kh 9c|Td 9h,6s Td Kc,P,main,10,40", 'split_by = "value"'),
        ("blackjack", {}, "Kh 6c,9s,R,main,10,5", 'surrender = "late"'),
        ("blackjack", {}, "Kh Ac,Ts,,main,10,25", 'hole_card = "peek"'),
        ("blackjack", {}, "Kh 8c,6s Ad,S,main,10,20", "hit_soft_17 = false"),
        (AMERICAN, {}, "Ah Tc|Ad Th|As 9c,6s Td Kc,PP,main,10,60", "resplit_aces = true"),
        (AMERICAN, {}, "6h 5c 9d,Ts Ad,D,main,10,0", 'hole_card = "none"'),
        (AMERICAN, STRICT, "6h 3c 9d,6s Td Kc,D,main,10,40", 'double_on = "9-11"'),
        (AMERICAN, STRICT, "Ah 7c 2d,6s Td Kc,D,main,10,40", 'double_on = "any"'),
        (AMERICAN, STRICT, "6h 5c 9d,Ts Ad,D,main,10,0", 'dealer_blackjack_takes = "all"'),
        (AMERICAN, ONE_DECK, "8h 3c 9d|8d Th,6s Td Kc,PD,main,10,60", "double_after_split = true"),
    ],
)
def test_a_finding_names_the_key_that_would_explain_it(audit, game, table, row, keys):
    (finding,) = audit(text(row), game, {**table, "bets": ["main"]}).findings
    assert keys in finding.message


def test_a_resplit_is_no_fault_at_a_table_that_allows_it(audit):
    log = text("8h Tc|8d Th|8s 9c,6s Td Kc,P P S S S,main,10,60")
    assert audit(log, "blackjack", {"split_hands": 4}).findings == []


def test_a_whole_log_names_the_key_that_all_of_its_faults_share(audit):
    rows = plain.log(plain.Rules(resplit_aces=True), plain.BASIC, 5000)
    (finding,) = audit(rows, AMERICAN).findings
    assert "resplit_aces = true" in finding.message


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("8h Tc|8d Th|8s 9c|8c 9d|8h 9s,6s Td Kc,PPPP,main,10,100", "split against the rules"),
        ("8h Tc|8d Th|9s 9c,6s Td Kc,PP,main,10,60", "split against the rules"),
        ("8h Tc|8d Th|8s 9c,6s Td Kc,P,main,10,60", "do not match its actions"),
        ("8h Tc|8d Th,6s Td Kc,PP,main,10,40", "do not match its actions"),
        ("8h Tc|8d|8s 9c,6s Td Kc,PP,main,10,60", "lacks its first cards"),
        ("Ah 2c 5d|Ad Th,6s Td Kc,PH,main,10,40", "split ace took more"),
        ("8h 2c 6d,9s,HR,main,10,5", "surrendered against the rules"),
        ("8h 8c|8d Th,9s Td,PR,main,10,5", "surrendered against the rules"),
        ("Ah Kc,9s,R,main,10,5", "surrendered against the rules"),
        ("Th 6c,Ts Ad,R,main,10,5", "although the dealer had blackjack"),
        ("Th 6c,9s,R,main,10,0", "wrong amount"),
        ("Th 9c,Ts,S,main,10,0", "stops before"),
        ("7h 8h,9h Td,S,21+3,10,0", "wrong amount"),
        # No reading of this resplit makes the first two cards a pair of one suit.
        ("8h Tc|8d Th|8s 9c,6s Td Kc,PP,pairs,1,26", "wrong amount"),
        # The first hand stood before the resplit, so the second card was the 8d.
        ("8h Tc|8d Th|8s 9c,6s Td Kc,PSPSS,pairs,1,7", "wrong amount"),
    ],
)
def test_a_fault_that_no_key_explains(audit, row, cause):
    main = "1,{},{},{},main,10,{}\n".format(*row.split(",")[:3], 60 if "|" in row else 0)
    log = text(row) + ("" if ",main," in row else main)
    (finding,) = audit(log, AMERICAN).findings
    assert cause in finding.message


def test_a_bet_that_the_table_lacks_gets_its_key(cli, tmp_path):
    (tmp_path / "log.csv").write_text(text("7h 8h,9h Td,S,21+3,10,100"))
    done = cli("audit", "log.csv", "--game", "blackjack", "--workers", 1)
    assert (done.returncode, "pays.21+3=9" in done.stderr) == (2, True)

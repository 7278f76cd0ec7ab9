"""Logs of slots, in each form that they come in."""

import random
from copy import deepcopy
from fractions import Fraction
from functools import cache

import pytest

from certify import InputError
from tests import slot_dealer as dealer
from tests import slot_logs as logs
from tests.logs import money
from tests.slot_games import MECHANICS, random_game

pytestmark = pytest.mark.slow

SLOT = logs.shipped("slot")
honest = cache(lambda name="slot": logs.by_spin(logs.shipped(name), 3000))


def causes(results):
    return {fault.cause for fault in results.audit.faults}


def said(results):
    return " ".join(results.not_covered)


def rigged(change, rounds=3000):
    change(game := deepcopy(SLOT))
    return logs.by_spin(game, rounds)


def by_rows(row):
    reels = [reel.split() for reel in row["window"].split(" | ")]
    return row | {"window": str(list(map(list, zip(*reels, strict=True)))).upper()}


FORMS = {
    "stops by spin": lambda rows: logs.only(rows, "time", "stops"),
    "newest first": lambda rows: logs.only(rows, "stops")[::-1],
    "shuffled": lambda rows: random.Random(1).sample(logs.only(rows, "step", "stops"), len(rows)),
    "stops by round": lambda rows: logs.only(logs.by_round(rows), "stops"),
    "base stops alone": lambda rows: logs.only(logs.by_round(rows, False), "stops"),
    "wins by spin": logs.only,
    "wins by round": lambda rows: logs.only(logs.by_round(rows)),
    "windows by spin": lambda rows: logs.only(rows, "window"),
    "windows by round": lambda rows: logs.only(logs.by_round(rows), "window"),
    "windows row by row": lambda rows: logs.only(map(by_rows, rows), "window"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["slot", "ways-slot", "cascade-slot"])
def test_an_honest_log_has_no_finding(audit, name, form):
    results = audit(FORMS[form](honest(name)), name)
    assert (results.audit.rounds, results.audit.tested_rounds, results.findings) == (3000, 3000, [])
    paid = sum(Fraction(row["payout"]) for row in honest(name))
    assert Fraction(results.audit.money[0].paid) == paid
    wins_only = "wins" in form or ("windows" in form and name == "cascade-slot")
    assert ("nothing more was checked" in said(results)) == wins_only
    assert results.audit.settled_again != wins_only


@pytest.mark.parametrize("mechanics", MECHANICS, ids=str)
def test_a_log_of_any_mechanic_is_settled_again(audit, tmp_path, mechanics):
    game = random_game(0, *mechanics) | {"estimate_rounds": 400_000}
    rows, table = logs.by_spin(game, 300), logs.saved(game, tmp_path / "game.toml")
    for columns in (("stops",), ("window", "expanding"), ()):
        assert audit(logs.only(rows, *columns), None, table=table).audit.faults == []
    rows[0] = rows[0] | {"payout": "0.001"}
    assert audit(logs.only(rows, "stops"), None, table=table).audit.faults


def one_stop(game):
    game["reels"][1][game["reels"][1].index("wild")] = "J"


def no_doubling(game):
    game["wild"]["multiplier"] = 1


def no_retrigger(game):
    game["free_spins"]["retrigger"] = False


@pytest.mark.parametrize(
    ("change", "column", "rounds", "cause"),
    [
        (one_stop, "stops", 500, "A bet on spin was paid the wrong amount"),
        (one_stop, "window", 500, "A reel shows what its strip cannot"),
        (no_doubling, "stops", 500, "A bet on spin was paid the wrong amount"),
        (no_doubling, "window", 500, "A bet on spin was paid the wrong amount"),
        (no_retrigger, "stops", 8000, "A round has fewer free spins than it was awarded"),
        (no_retrigger, "window", 8000, "A round has fewer free spins than it was awarded"),
    ],
)
def test_a_planted_fault_is_found_in_its_rounds(audit, change, column, rounds, cause):
    results = audit(logs.only(rigged(change, rounds), "time", column), "slot")
    assert (results.verdict, cause in causes(results)) == ("fail", True)


@pytest.mark.parametrize("change", [one_stop, no_doubling])
def test_stakes_and_wins_alone_show_a_planted_fault(audit, change):
    assert audit(logs.only(rigged(change, 12_000)), "slot").verdict == "fail"


def test_a_reel_that_avoids_a_stop_fails_though_every_round_is_paid_right(audit):
    def weigh(game):
        game["weights"] = [[1] * len(strip) for strip in game["reels"]]
        game["weights"][2][5] = 0

    results = audit(logs.only(rigged(weigh), "stops"), "slot")
    assert (results.verdict, causes(results)) == ("fail", set())
    assert "stops of reel 3, stop 5" in results.findings[0].message


def test_hidden_free_spins_that_pay_too_little_fail(audit):
    rows = [row for row in honest() if row["step"] < 3]
    results = audit(logs.only(logs.by_round(rows, False), "stops"), "slot")
    assert "wins of rounds with a feature" in " ".join(e.message for e in results.findings)


def test_a_feature_that_is_withheld_is_found_beside_those_that_are_shown(audit):
    victim = next(row["round"] for row in honest() if row["step"])
    rows = [row for row in honest() if row["round"] != victim or not row["step"]]
    (fault,) = audit(logs.only(rows, "stops"), "slot").audit.faults
    assert (fault.count, fault.examples[0].round) == (1, str(victim))


@pytest.mark.parametrize("columns", [("stops",), ("time", "stops")])
def test_rounds_that_the_ends_of_the_log_cut_are_no_fault(audit, columns):
    inside = [at for at, row in enumerate(honest()) if row["step"] == 4]
    results = audit(logs.only(honest()[inside[0] : inside[-1]], *columns), "slot")
    assert results.findings == []
    assert "1 round that the end of the log cuts off" in said(results)
    assert "1 round with no stake" in said(results)


def test_a_payout_that_the_table_cannot_give_is_found_without_stops(audit):
    rows = logs.only(logs.by_round(honest()))
    rows[7] |= {"stake": "0.20", "payout": "0.01"}
    assert causes(audit(rows, "slot")) == {"The payout is no win that the table can give"}


def test_a_round_that_is_logged_twice_is_found(audit):
    rows = logs.only(honest(), "stops")
    assert {each.kind for each in audit([rows[0], *rows], "slot").findings} == {"duplicate-round"}


def test_players_who_share_ids_play_rounds_of_their_own(audit):
    rows = [
        row | {"round": row["round"] // 2, "account": f"p{row['round'] % 2}"}
        for row in logs.only(honest(), "stops")
    ]
    results = audit(rows, "slot")
    assert (results.audit.rounds, results.findings) == (3000, [])


@pytest.mark.parametrize("columns", [("stops",), ()])
def test_each_spin_may_be_rounded_to_the_cent(audit, columns):
    rows = [
        row | {"payout": money(Fraction(int(100 * Fraction(row["payout"])), 100))}
        for row in logs.by_spin(SLOT, 3000, credit=Fraction(5, 200))
    ]
    results = audit(logs.only(rows, *columns), "slot")
    assert results.findings == []
    assert ("no whole unit of money" in said(results)) == (not columns)


def test_stops_that_are_shown_only_for_wins_are_no_sample_of_the_reels(audit):
    rows = logs.only(logs.by_round(honest()), "stops")
    results = audit([e if float(e["payout"]) else e | {"stops": ""} for e in rows], "slot")
    assert (results.findings, "The reels were not tested" in said(results)) == ([], True)


def shifted(row):
    pairs = zip(map(int, row["stops"].split()), SLOT["reels"], strict=True)
    return row | {"stops": logs.spelt((stop + 1) % len(strip) + 1 for stop, strip in pairs)}


def running_totals(rows):
    for row in rows:
        total = Fraction(row["payout"]) + (total if row["step"] else 0)  # noqa: F821
        yield row | {"payout": money(total)}


@pytest.mark.parametrize(
    ("spoil", "question"),
    [
        (lambda rows: map(shifted, rows), "--set first_stop=1 --set stop_row=1"),
        (lambda rows: (e | {"round": n} for n, e in enumerate(rows, 1)), "--map round=NAME"),
        (lambda rows: (e | {"stake": "0.20"} for e in rows), "their stake must be 0"),
        (running_totals, "the round's total so far"),
        (lambda rows: (e | {"stops": "1 2 3 4"} for e in rows), "line 2: stops '1 2 3 4' cannot"),
        (lambda rows: (e | {"stops": "1 2 3 4 -5"} for e in rows), "Write 5 for each spin"),
    ],
)
def test_a_log_that_means_something_else_gets_a_question(audit, spoil, question):
    with pytest.raises(InputError, match=question):
        audit(logs.only(spoil(honest()), "stops"), "slot")


def test_stops_may_be_numbered_from_one_and_by_the_middle_row(audit):
    rows = logs.only(map(shifted, honest()), "stops")
    assert audit(rows, "slot", {"first_stop": 1, "stop_row": 1}).findings == []


def test_free_spins_whose_order_matters_need_it(audit):
    rows = logs.only(honest("ways-slot"), "stops")
    with pytest.raises(InputError, match="--map step=NAME"):
        audit(random.Random(1).sample(rows, len(rows)), "ways-slot")


def test_bought_rounds_among_the_others_get_a_question(audit):
    bought = [e | {"round": f"b{e['round']}"} for e in logs.by_spin(SLOT | {"bought": True}, 5)]
    with pytest.raises(InputError, match="--set bought=true"):
        audit(logs.only(honest() + bought, "stops"), "slot")
    assert audit(logs.only(bought, "stops"), "slot", {"bought": True}).findings == []


def test_a_log_is_not_held_against_a_rough_estimate(audit):
    with pytest.raises(InputError, match="--set estimate_rounds="):
        audit(logs.only(honest()), "slot", {"method": "estimate", "estimate_rounds": 100_000})


def rounded_down(rows):
    cents = (Fraction(int(100 * Fraction(row["payout"])), 100) for row in rows)
    return [row | {"payout": money(each)} for row, each in zip(rows, cents, strict=True)]


@pytest.mark.parametrize("name", ["slot", "ways-slot"])
@pytest.mark.parametrize("form", ["stops by spin", "base stops alone"])
def test_rounding_of_what_the_stops_do_not_show_is_no_fault(audit, name, form):
    game = logs.shipped(name)
    rows = rounded_down(logs.by_spin(game, 6000, credit=Fraction(1, 10 * game["cost"])))
    assert audit(FORMS[form](rows), name).findings == []


@pytest.mark.parametrize("least", [0, 10])
def test_voids_are_held_against_what_their_stops_won(audit, least):
    rows = logs.only(logs.by_round(honest()), "stops")
    chosen = [e for e in rows if float(e["payout"]) >= least * float(e["stake"])][:14]
    rows = [e | {"payout": e["stake"], "status": "void"} if e in chosen else e for e in rows]
    results = audit(rows, "slot")
    assert ("selective-refund" in {each.kind for each in results.findings}) == bool(least)
    assert "would have won" not in said(results)


@pytest.mark.parametrize("kept", [0, Fraction(99, 100)])
def test_a_bonus_that_pays_what_it_cannot_is_found(audit, kept):
    game, rows = logs.shipped("cascade-slot"), logs.only(honest("cascade-slot"), "stops")
    for row in rows:
        stops = list(map(int, row["stops"].split()))
        if dealer.bonuses(game, dealer.window_at(game, game["reels"], stops))[1]:
            credit = Fraction(row["stake"]) / game["cost"]
            row["payout"] = money(credit * int(kept * Fraction(row["payout"]) / credit))
            break
    (fault,) = audit(rows, "cascade-slot").audit.faults
    assert (fault.count, fault.examples[0].round) == (1, str(row["round"]))


def test_near_misses_fail_though_each_reel_is_fair(audit):
    rng, rows, windows = random.Random(1), [], SLOT["reels"]
    stars = [[n for n in range(len(e)) if "star" in (e * 2)[n : n + 3]] for e in windows]
    while len(rows) < 20_000:
        stops = [rng.randrange(len(strip)) for strip in windows]
        if rng.random() < 0.3:  # reel 5 then shows a star just when reel 1 does
            others = [n for n in range(len(windows[4])) if n not in stars[4]]
            stops[4] = rng.choice(stars[4] if stops[0] in stars[0] else others)
        values = iter(stops)
        won, spins, _ = dealer.play_spins(SLOT, lambda n, e=values: next(e, rng.randrange(n)))
        cell = logs.spelt(stop for own, *_ in spins for stop in own)
        rows.append({"round": len(rows) + 1, "stops": cell, "stake": 20, "payout": won})
    failed = [test.subject for test in audit(rows, "slot").tests if test.status == "fail"]
    assert "slot: star in the window" in failed


def test_a_window_is_held_against_its_stops(audit):
    rows = logs.only(honest(), "stops", "window")
    assert audit(rows, "slot").findings == []
    rows[5]["window"] = rows[6]["window"]
    assert causes(audit(rows, "slot")) == {"A window is not the one that its stops give"}


def test_a_hidden_cap_is_named_as_a_multiple_of_the_stake(audit):
    (fault,) = audit(
        logs.only(logs.by_round(logs.by_spin(SLOT | {"max_win": 9}, 2000), False), "stops"), "slot"
    ).audit.faults
    assert fault.variant == "max_win = 9"


def test_a_debit_and_a_credit_may_each_leave_the_other_amount_empty(audit):
    rows = logs.only(logs.by_round(honest()))
    pairs = [each for row in rows for each in (row | {"payout": ""}, row | {"stake": ""})]
    assert audit(pairs, "slot").audit.money == audit(rows, "slot").audit.money


def test_times_give_the_order_of_free_spins_whose_rows_are_shuffled(audit, tmp_path):
    mechanics = next(each for each in MECHANICS if "grows by spin" in each)
    game = random_game(0, *mechanics)
    rows = logs.only(logs.by_spin(game, 300), "time", "stops")
    random.Random(1).shuffle(rows)
    assert audit(rows, None, table=logs.saved(game, tmp_path / "game.toml")).audit.faults == []


def test_a_wrong_payout_does_not_move_the_rtp_that_theory_gives(audit):
    rows = logs.only(honest()[:300], "stops")
    right = audit(rows, "slot").audit.money[0].settled
    rows[0]["payout"] = "77.77"
    wrong = audit(rows, "slot").audit.money[0].settled
    assert (wrong.rtp > right.rtp, wrong.expected) == (True, pytest.approx(right.expected))

"""Logs of keno, video poker, prize tables, crash and the variants."""

import re
from fractions import Fraction

import pytest

from certify import InputError
from tests import logs as plain_logs
from tests import variant_dealers as plain
from tests import variant_logs as logs

pytestmark = pytest.mark.slow

HAND = "round,dealt,held,final,stake,payout\n1,Ah Ad 7c 4s 2d,{},{},1,{}\n"
BET = "round,cash_out,result,stake,payout\n1,{},{},10,{}\n"
DRAW = " ".join(map(str, range(1, 21)))
TICKET = "round,picks,result,stake,payout\n1,{},{},2,{}\n"


def kinds(results):
    return {finding.kind for finding in results.findings}


def messages(results):
    return " ".join(finding.message for finding in results.findings)


@pytest.mark.parametrize(
    ("game", "dealer", "how"),
    [
        ("keno", logs.keno, {}),
        ("crash", logs.crash, {}),
        ("prizes", logs.prizes, {}),
        *((name, logs.video_poker, {"game": name}) for name in plain.VIDEO_POKER),
        ("three-card-poker-bonus", logs.three_card_bonus, {}),
        ("ez-baccarat", logs.even_money_baccarat, {"ez": True}),
        ("no-commission-baccarat", logs.even_money_baccarat, {"ez": False}),
        ("french-roulette", logs.french_roulette, {}),
    ],
)
def test_an_honest_log_has_no_finding(audit, game, dealer, how):
    results = audit(logs.log(dealer, 3000, **how), game)
    assert (results.audit.rounds, results.audit.faults, results.findings) == (3000, [], [])


@pytest.mark.parametrize(
    ("game", "dealer", "how", "keys"),
    [
        ("roulette", logs.french_roulette, {}, 'zero_rule = "la-partage"'),
        ("baccarat", logs.even_money_baccarat, {"ez": True}, "ez-baccarat"),
        ("baccarat", logs.even_money_baccarat, {"ez": False}, "no-commission-baccarat"),
        ("video-poker", logs.video_poker, {"game": "joker-poker"}, 'wild = "joker"'),
        ("video-poker", logs.video_poker, {"game": "deuces-wild"}, 'wild = "deuces"'),
    ],
)
def test_a_finding_names_the_variant_that_would_explain_it(audit, game, dealer, how, keys):
    assert keys in messages(audit(logs.log(dealer, 500, **how), game))


def test_a_payout_that_no_variant_explains_gets_no_hint(audit):
    rows = [row for row in logs.log(logs.french_roulette, 500) if row["bet"] == "red"]
    assert "zero_rule" in messages(audit(rows, "roulette"))
    rows[0]["payout"] = 777
    assert "zero_rule" not in messages(audit(rows, "roulette"))


def test_a_keno_draw_that_dodges_one_account_fails(audit):
    def draw(rng, tickets):
        drawn = rng.sample(range(1, 81), 20)
        return draw(rng, tickets) if 3 in tickets and plain.keno_pay(tickets[3], drawn) else drawn

    # Tickets of ten picks have a standard deviation of 17.6. This account was due about 60 wins.
    results = audit(logs.log(logs.keno, 9000, players=1, sizes=[10], draw=draw), "keno")
    assert "selective-rigging" in kinds(results)


def test_a_crash_that_comes_just_before_one_account_cashes_out_fails(audit):
    def multiplier(rng, points):
        return min(logs.fair_multiplier(rng, points), points.get(3, 10**5) - Fraction(1, 100))

    results = audit(logs.log(logs.crash, 1500, players=1, multiplier=multiplier), "crash")
    assert "selective-rigging" in kinds(results)


def test_cash_outs_at_long_odds_do_not_hide_a_victim(audit):
    def multiplier(rng, points):
        return min(logs.fair_multiplier(rng, points), points.get(3, 10**5) - Fraction(1, 100))

    rows = logs.log(logs.crash, 4000, players=1, multiplier=multiplier)
    # The victim is dealt one high multiplier, while holding out for a higher one.
    victim = next(row for row in rows if row["account"] == 3)
    victim["result"] = "900.00x"
    assert "selective-rigging" in kinds(audit(rows, "crash"))


def test_a_draw_that_is_made_again_when_it_wins_fails(audit):
    rows = logs.log(logs.video_poker, 5000, redraws=lambda rng, pay: pay > 2 and rng.random() < 0.5)
    results = audit(rows, "video-poker")
    assert (results.verdict, results.audit.faults) == ("fail", [])


def test_plinko_that_shuns_the_edges_fails(audit):
    def way(rng):
        first = rng.getrandbits(8)
        return rng.getrandbits(8) if abs(first.bit_count() - 4) > 2 else first

    assert "frequency-mismatch" in kinds(audit(logs.log(logs.prizes, 2000, way=way), "prizes"))


@pytest.mark.parametrize("dealer", [logs.keno, logs.crash])
@pytest.mark.parametrize("only_wins", [False, True])
def test_void_tickets_are_settled_again(audit, dealer, only_wins):
    rows = logs.log(dealer, 6000, players=1)
    for row in rows[::4]:
        if not only_wins or Fraction(row["payout"]) > row["stake"]:
            row |= {"status": "void", "payout": row["stake"]}
    results = audit(rows, dealer.__name__)
    assert "selective-refund" in kinds(results) if only_wins else not results.findings
    (test,) = (each for each in results.tests if each.id == "refunded-bets")
    assert test.expected == pytest.approx({"keno": 0.92, "crash": 0.99}[dealer.__name__], abs=0.005)


@pytest.mark.parametrize(
    ("held", "final", "paid", "fault"),
    [
        ("Ah Ad", "Ah Ad As 9c 3d", 3, None),
        ("HH---", "3d 9c As Ad Ah", 3, None),
        ("1 1 0 0 0", "Ah Ad As 9c 3d", 3, None),
        ("", "Ah Ad As 9c 3d", 3, None),
        ("none", "Kh Kd 9s 9c 3d", 2, None),
        ("HHHHH", "Ah Ad 7c 4s 2d", 1, None),
        ("Ah Ad", "Ah Ad As 9c 3d", 2, "wrong amount"),
        ("Ah Ad", "Ah Kd 8s 9c 3d", 0, "held is not in both hands"),
        ("Ah Ad Ks", "Ah Ad Ks 9c 3d", 1, "held is not in both hands"),
        ("Ah Ad", "Ah Ad 7c 9c 3d", 1, "came back in the draw"),
        ("00000", "Ah Kd 8s 9c 3d", 0, "came back in the draw"),
        ("Ah Ad", "Ah Ad 9c 9c 3d", 2, "a card twice"),
        ("Ah Ad", "Ah Ad 9c 3d", 1, "five cards"),
    ],
)
def test_one_hand_of_video_poker(audit, held, final, paid, fault):
    found = messages(audit(HAND.format(held, final, paid), "video-poker"))
    assert fault in found if fault else not found


def test_a_log_with_no_holds_says_so(audit):
    rows = [{k: v for k, v in row.items() if k != "held"} for row in logs.log(logs.video_poker, 50)]
    results = audit(rows, "video-poker")
    assert not results.findings
    assert any("shows no holds" in gap for gap in results.not_covered)


@pytest.mark.parametrize(
    ("point", "result", "paid", "right"),
    [
        (2.37, 2.37, 23.7, True),
        (2.37, 2.37, 0, False),
        (2.37, 2.3699, 0, True),
        (2.37, 2.36, 23.7, False),
        (1.15, 1.1499999999999999, 11.5, True),
        ('"2,37x"', '"1.234,50"', 23.7, True),
        ("", 9999.99, 0, True),
        ("", 25_000, 100_000, True),
        (20_000, 25_000, 200_000, False),
        (1.5, 0, 0, True),
        (1, 1, 10, True),
    ],
)
def test_one_bet_on_crash(audit, point, result, paid, right):
    faults = audit(BET.format(point, result, paid), "crash").audit.faults
    assert [fault.kind for fault in faults] == ([] if right else ["wrong-payout"])


@pytest.mark.parametrize(
    ("picks", "drawn", "paid", "found"),
    [
        ("20 5 70", DRAW, 4, set()),
        ("20 5 70", DRAW, 92, {"wrong-payout"}),
        ("70 71", DRAW.replace("20", "19"), 0, {"impossible-draw"}),
        ("70 71", DRAW.replace("20", "81"), 0, {"impossible-draw"}),
        ("70 71", f"{DRAW} 21", 0, {"impossible-draw"}),
    ],
)
def test_one_keno_ticket(audit, picks, drawn, paid, found):
    assert kinds(audit(TICKET.format(picks, drawn, paid), "keno")) == found


@pytest.mark.parametrize(
    ("game", "text", "words"),
    [
        ("keno", TICKET.format("0 5", DRAW, 0), "numbered from 1"),
        ("keno", TICKET.format("5 5", DRAW, 0), "a number twice"),
        ("keno", TICKET.format(DRAW[:26], DRAW, 0), "makes no bet of keno"),
        ("crash", BET.format(1.505, 2, 15), "two decimals"),
        ("crash", BET.format(2, '"1,250"', 20), "thousands separator"),
        ("video-poker", HAND.format("1 2", "Ah Ad As 9c 3d", 3), "is not a hold"),
    ],
)
def test_a_cell_that_cannot_be_read_is_no_accusation(audit, game, text, words):
    with pytest.raises(InputError, match=re.escape(words)):
        audit(text, game)


def test_the_six_card_bonus_needs_the_dealers_cards_after_a_fold(audit):
    rows = "round,player,dealer,actions,bet,stake,payout\n1,2c 5d 9h,,fold,{},1,0\n"
    assert not audit(rows.format("ante"), "three-card-poker-bonus").findings
    assert kinds(audit(rows.format("six-card-bonus"), "three-card-poker-bonus")) == {"wrong-draw"}


@pytest.mark.parametrize(("key", "due"), [("max_payout", 1000), ("max_win", 1100)])
def test_a_cap_is_held_against_payouts(audit, key, due):
    rows = "round,result,bet,stake,payout\n1,17,straight:17,100,{}\n2,17,straight:17,10,360\n"
    assert not audit(rows.format(due), "roulette", {key: 1000}).findings
    assert kinds(audit(rows.format(3600), "roulette", {key: 1000})) == {"wrong-payout"}


def test_a_crash_log_with_no_cash_out_in_any_row_gets_a_question(audit):
    with pytest.raises(InputError, match="empty in every row"):
        audit([row | {"cash_out": ""} for row in logs.log(logs.crash, 50)], "crash")


def test_a_hint_must_fit_the_rows_that_are_right(audit):
    rows = logs.log(logs.video_poker, 2000)
    assert "would explain" not in messages(audit(rows, "bonus-poker"))
    assert "pays.flush = 6" in messages(audit(rows, "video-poker", {"pays.flush": 5}))
    next(row for row in rows if Fraction(row["payout"]) == 2 * row["stake"])["payout"] = 0
    assert "would explain" not in messages(audit(rows, "video-poker"))


def test_a_cap_is_named_before_a_lower_multiplier(audit):
    rows = "".join(f"{n},{n},50,100,600\n" for n in (7, 8, 9, 10))
    found = messages(audit(f"round,cash_out,result,stake,payout\n{rows}", "crash"))
    assert "max_payout = 600 or max_win = 500" in found


def test_prizes_too_rare_to_test_are_named_beside_the_verdict(audit):
    table = [(69_999, 0), (30_000, 2), (1, 30_000)]
    settings = {"prizes": [{"weight": weight, "pays": pays} for weight, pays in table]}
    gaps = audit("round,result,stake,payout\n1,0,1,0\n", "prizes", settings).not_covered
    assert any("30.0 points of spin" in gap for gap in gaps)
    assert not any(
        "top prizes" in gap for gap in audit(logs.log(logs.prizes, 9), "prizes").not_covered
    )


def test_video_poker_says_that_poor_holds_are_not_counted_hand_by_hand(audit):
    gaps = audit(logs.log(logs.video_poker, 9), "video-poker").not_covered
    assert any("holds that are not the best" in gap for gap in gaps)


def test_a_small_shoe_that_serves_several_rounds_is_followed(audit):
    settings = {"decks": 1, "seats": 7}
    rows = plain_logs.log(
        "blackjack", 6000, seats=1, cut=26, shuffle=lambda rng, _: plain_logs.fair(rng, 1)
    )
    rows = [row | {"status": ""} for row in rows if row["bet"] == "main"]
    assert not audit(rows, "blackjack", settings | {"bets": ["main"]}).findings


def test_findings_about_the_deal_say_when_many_rounds_were_left_out(audit):
    rows = [
        row | {"result": row["result"].replace("0.5", "0.4")} for row in logs.log(logs.prizes, 500)
    ]
    (finding,) = (f for f in audit(rows, "prizes").findings if f.kind == "frequency-mismatch")
    assert "that alone can cause this" in finding.message

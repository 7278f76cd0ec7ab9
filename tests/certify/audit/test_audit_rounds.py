"""Disputes at the table."""

import csv
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from tests import logs
from tests.seeds import unguessed_rng

BACCARAT = "round,player,banker,bet,stake,payout"
SEATED = "round,player,dealer,actions,bet,stake,payout"
NINE = "4h 3d,4c 5s"


def kinds(results):
    return [finding.kind for finding in results.findings]


def text(header, *rows):
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize("game", logs.DEALERS)
def test_an_honest_log_has_no_findings(audit, game):
    rows = logs.log(game, 5000)
    results = audit(rows, game, {"max_stake": 10_000, "min_stake": 1})
    assert (results.findings, results.verdict) == ([], "inconclusive")
    assert (results.audit.rows, results.audit.rounds) == (len(rows), 5000)
    paid = sum(Decimal(row["payout"]) for row in rows if row["bet"] != "jackpot")
    assert Decimal(results.audit.overall.paid) == paid


@pytest.mark.parametrize("game", logs.DEALERS)
def test_a_cent_too_much_is_found_on_every_row(audit, game):
    rows = logs.log(game, 300)
    for row in rows:
        row["payout"] = Decimal(row["payout"]) + Decimal("0.01")
    faults = audit(rows, game).audit.faults
    assert sum(each.count for each in faults) == len(rows)
    assert sum(Decimal(each.overpaid) for each in faults) == Decimal(len(rows)) / 100


def test_one_wrong_payout_among_a_million_rows_is_found(audit, tmp_path):
    pockets = unguessed_rng(1).integers(0, 37, 250_000).tolist()
    bets = ("red", "odd", "dozen:2", "straight:17")
    tails = [[f",{n},{b},10,{10 * logs.ROULETTE[n][b][1]}\n" for b in bets] for n in range(37)]
    lines = [f"r{at}{tail}" for at, n in enumerate(pockets) for tail in tails[n]]
    lines[777_776] = lines[777_776].rstrip() + ".01\n"
    # Backwards, so that the rows must be sorted through the disk.
    (path := tmp_path / "big.csv").write_text(
        "round,result,bet,stake,payout\n" + "".join(lines[::-1])
    )
    results = audit(path, "roulette")
    (finding,) = results.findings
    assert (finding.kind, finding.round, finding.line) == ("wrong-payout", "r194444", 222_225)
    assert (results.audit.rounds, results.shortfalls) == (250_000, [])


def test_a_wrong_payout_is_told_in_words_and_listed(audit):
    results = audit(text(BACCARAT + ",name", f"=1+1,{NINE},banker,20,40,Ann Smith"))
    assert "round =1+1: Banker won, so 20 should return 39.00; 40.00 was paid" in (
        results.findings[0].message
    )
    (row,) = pq.read_table(audit.out / "findings.parquet").to_pylist()
    assert (row["round"], row["line"], row["paid"], row["due"]) == ("=1+1", 2, 40, 39)
    with (audit.out / "findings.csv").open() as file:
        assert [row["round"] for row in csv.DictReader(file)] == ["'=1+1"]
    assert not any(b"Smith" in f.read_bytes() for f in audit.out.rglob("*") if f.is_file())


@pytest.mark.parametrize(
    ("paid", "settings", "rule", "moved", "wrong"),
    [
        (("0.19", "0.58", "0.21"), {}, "down", "-0.0145", 0),
        (("0.20", "0.59", "0.21"), {}, "half-up", "0.0055", 0),
        (("0.20", "0.58", "0.21"), {}, "half-even", "-0.0045", 0),
        (("0.195", "0.585", "0.2145"), {}, "none", "0.00", 0),
        (("0.19", "0.58", "0.22"), {}, "down", "-0.01", 1),
        (("0.19", "0.58", "0.21"), {"rounding": "half-up"}, "half-up", "-0.0045", 2),
    ],
)
def test_one_rule_of_rounding_is_accepted_and_named(audit, paid, settings, rule, moved, wrong):
    stakes = ("0.10", "0.30", "0.11")  # which return 0.195, 0.585 and 0.2145
    rows = [f"{n},{NINE},banker,{stakes[n]},{paid[n]}" for n in range(3)]
    found = audit(text(BACCARAT, *rows), settings=settings).audit
    assert (found.rounding.rule, found.rounding.to_players) == (rule, moved)
    assert sum(each.count for each in found.faults) == wrong


def test_whole_units_of_money(audit):
    log = text(BACCARAT, f"1,{NINE},banker,10,19")
    assert kinds(audit(log, settings={"money_unit": 1})) == []
    assert kinds(audit(log)) == ["wrong-payout"]


def by_round(audit):
    table = pq.read_table(audit.out / "findings.parquet").to_pylist()
    return {row["round"] + " " + row["kind"] for row in table}


def check(audit, game, header, cases, settings=None):
    """Each case is the kind of fault, or None, and the rows of one round without its id."""
    rows = [f"{n},{row}" for n, (_, *each) in enumerate(cases) for row in each]
    audit(text(header, *rows), game, settings)
    assert by_round(audit) == {f"{n} {kind}" for n, (kind, *_) in enumerate(cases) if kind}


def test_baccarat_draws_and_table_rules(audit):
    late, soon = (
        "2024-01-01 10:00:31,2024-01-01 10:00:30",
        "2024-01-01 10:00:30,2024-01-01 10:00:30",
    )
    cases = [
        (None, "2h 3d Kc,As 3c,player,1,2"),
        ("wrong-draw", "2h 3d Kc,As 3c 5d,player,1,0"),
        ("wrong-draw", "2h 3d,As 6c,player,1,0"),
        ("wrong-draw", "2h 4d,As 4c,player,1,2"),
        ("wrong-draw", "2h 3d 4c,4s 4c,player,1,2"),
        ("wrong-draw", "2h,4s 4c,player,1,0"),
        ("over-limit", f"{NINE},player,101,0"),
        (None, f"{NINE},player,101,101"),
        ("over-limit", f"{NINE},player,0.5,0"),
        ("over-limit", f"{NINE},player-pair,5,0"),
        (None, f"{NINE},player,5,0", f"{NINE},player-pair,5,0", f"{NINE},banker-pair,5,0"),
        ("over-limit", f"{NINE},player,5,0", f"{NINE},player-pair,6,0", f"{NINE},banker-pair,5,0"),
        (None, f"{NINE},player,5,0", f"{NINE},player-pair,6,0", f"{NINE},banker-pair,5,5"),
        ("late-bet", f"{NINE},banker,20,39,,{late}"),
        (None, f"{NINE},banker,20,20,,{late}", f"{NINE},player,20,0,,{soon}"),
        ("late-bet", f"{NINE},player,20,0,unconfirmed"),
        (None, ",,player,20,20,unconfirmed"),
        (None, "4h,,player,20,20,void"),
        ("wrong-payout", "4h,,player,20,0,void"),
        ("duplicate-round", f"{NINE},banker,20,20,void", f"{NINE},player,20,0"),
        ("duplicate-round", f"{NINE},player,20,0", "4h 3d,4c 4s,tie,1,0"),
        ("duplicate-round", f"{NINE},player,20,0", f"{NINE},player,20,0"),
    ]
    limits = {"min_stake": 1, "max_stake": 100}
    check(audit, "baccarat", BACCARAT + ",status,time,closed_at", cases, limits)


def test_several_players_may_make_the_same_bet(audit):
    twins = ["7,red,5,10", "7,red,5,10"]
    cases = [(None, *twins), (None, *twins, "7,odd,1,2"), ("impossible-draw", "37,red,5,0")]
    check(audit, "roulette", "round,result,bet,stake,payout", cases)


def test_a_shoe_holds_only_so_many_of_a_card(audit):
    rows = [
        f"{n},4h {n + 2}d,{pair},big,1,0,7" for n, pair in enumerate(["4c 5s", "3c 6s", "2c 7s"])
    ]
    results = audit(text(BACCARAT + ",shoe", *rows), settings={"decks": 2, "bets": ["big"]})
    assert [(each.kind, each.round) for each in results.findings] == [("impossible-draw", "2")]


def test_big_and_small_close_late_in_a_shoe(audit):
    rows = [f"{n},{NINE},small,2,{paid},7" for n, paid in enumerate([5, 2, 5, 2])]
    settings = {"big_small_close_after": 2, "rounds_per_shoe": 4}
    audit(text(BACCARAT + ",shoe", *rows), settings=settings)
    assert by_round(audit) == {"1 wrong-payout", "2 late-bet"}


def test_a_void_round_may_count_towards_the_close_of_big_and_small(audit):
    ends = ["2,void", "5,", "2,", "2,", "2,"]
    rows = [f"{n},{NINE},small,2,{end},7" for n, end in enumerate(ends)]
    settings = {"big_small_close_after": 2, "rounds_per_shoe": 4}
    results = audit(text(BACCARAT + ",status,shoe", *rows), settings=settings)
    assert "wrong-payout" not in {each.kind for each in results.findings}
    assert any("handed back too early" in each for each in results.not_covered)
    numbered = [f"{row},{n}" for row, n in zip(rows, (5, 1, 2, 3, 4), strict=True)]
    audit(text(BACCARAT + ",status,shoe,shoe_round", *numbered), settings=settings)
    assert by_round(audit) == {"2 wrong-payout"}


def test_blackjack(audit):
    cases = [
        (None, "Ah Ad Ac 6s,Th 7d,HHS,main,1,2"),
        (None, "Th 7d,Ah 6c 4d,S,main,1,0"),
        ("wrong-draw", "Th 8d,Ah 6c,S,main,1,2"),
        ("wrong-draw", "Th 8d,Th 7c 4d,S,main,1,0"),
        (None, "Ah Kd | As 9c,Th Qd,P,main,10,30"),
        ("wrong-draw", "Ah 2d 8c | As 9c,Th Qd,PH,main,10,30"),
        ("wrong-draw", "Kh 9d | Ts 9c,Th 8d,PSS,main,10,40"),
        ("wrong-draw", "8h Td | 8s Tc | 8d Ts,Th 7d,PPSSS,main,10,60"),
        (None, "6h 5d Tc,6s 5c Kd,D,main,10,20"),
        ("wrong-draw", "2h 3d 6c Tc,Ts 9c,HD,main,10,40"),
        ("wrong-draw", "6h 5d 2c 8c,Ts 9c,DH,main,10,40"),
        ("wrong-draw", "Th 6d Tc 2c,Ts,HH,main,10,0"),
        ("wrong-draw", "Th 6d 4c,Ts 9c,S,main,10,20"),
        (None, "8h Td | 8s 7c,Ah 6d Tc,PSS,main,10,20", "8h Td | 8s 7c,Ah 6d Tc,,insurance,5,0"),
        ("over-limit", "Th 9d,Ah Kd,S,main,10,0", "Th 9d,Ah Kd,S,insurance,10,30"),
        ("over-limit", "Th 9d,Kh Ad,S,main,10,0", "Th 9d,Kh Ad,S,insurance,5,15"),
        (None, "6h 5d 9c,Th Ad,D,main,10,0"),
        (None, "Ah Kd,9c,,main,10,25"),
        ("wrong-draw", "Ah Kd,Tc,,main,10,25"),
        (None, "Th 6d Kc,Ac,H,main,10,0"),
        (None, "Th 6d,Tc 9d,S,main,10,0"),
        ("wrong-strategy", "Th 6d,Tc 9d,S,main,10,0,disconnected"),
        ("wrong-strategy", "6h 5d 9c,6c Td Ks,HS,main,10,20,disconnected"),
        (None, "6h 5d 9c,6c Td Ks,,main,10,40,disconnected"),
        (None, "6h 5d 9c,6c,D,main,10,20,void"),
    ]
    check(audit, "blackjack", SEATED + ",status", cases)


def test_three_card_poker(audit):
    cases = [
        (None, "Kh Qd Jc,Ah 7d 2c,play,ante,1,5"),
        (None, "Kh 9d 4c,Jh 8d 2c,play,ante,100,300"),
        (None, "2h 3d 4c,,,pair-plus,500,3500"),
        (None, "Ah 2d 3c,2h 3d 4c,play,ante,1,1"),
        (None, "5h 5d 3c,,fold,ante,1,0", "5h 5d 3c,,,pair-plus,1,0"),
        ("wrong-draw", "Kh 9d 4c,,play,ante,1,0"),
        ("impossible-draw", "Kh Qd Jc,Kh 7d 2c,play,ante,1,5"),
        ("duplicate-round", "5h 9d 3c,,fold,ante,1,0", "5h 9d 3c,,fold,ante,2,0"),
    ]
    check(audit, "three-card-poker", SEATED, cases)


def test_the_jackpots_meter_and_prizes(audit):
    def hand(cards, prize, meter):
        return f"{cards},Qs,fold,ante,1,0,{meter}", f"{cards},Qs,fold,jackpot,1,{prize},{meter}"

    nothing, flush, run = "2h 5d 7c 9h Jd", "2h 5h 7h 9h Jh", "5h 6h 7h 8h 9h"
    royal = "Th Jh Qh Kh Ah"
    cases = [
        (None, *hand(nothing, 0, "1000.00")),
        (None, *hand(flush, 50, "1000.60")),
        (None, *hand(run, "95.18", "951.20")),
        ("jackpot-mismatch", *hand(flush, 40, "856.62")),
        ("jackpot-mismatch", *hand(nothing, 0, "800.00")),
        ("jackpot-mismatch", *hand(run, "80.00", "800.60")),
        (None, *hand(royal, "721.68", "721.08")),
        (None, *hand(nothing, 0, "500.00")),
        (None, *hand(royal, "501.20", "500.60")),
        (None, *hand(nothing, 0, "0.60")),
    ]
    check(audit, "caribbean-stud", SEATED + ",meter", cases)


def listed(audit):
    return pq.read_table(audit.out / "findings.parquet").to_pylist()


def test_a_bet_that_is_logged_twice_is_the_one_that_is_listed(audit):
    bets = ["player,10,0,1", "tie,1,0,2", "banker,500,975,3", "banker,500,975,3"]
    audit(text(f"{BACCARAT},seat", *(f"1,{NINE},{bet}" for bet in bets)))
    assert [(row["bet"], row["line"], row["paid"]) for row in listed(audit)] == [("banker", 5, 975)]


def test_the_first_and_last_faults_go_by_time_whatever_the_ids(audit):
    ids = ["kq", "zb", "am", "rr", "ce", "pd", "hx"]
    rows = [
        f"{each},{NINE},banker,20,40,2024-03-0{day} 12:00:00" for day, each in enumerate(ids, 1)
    ]
    (group,) = audit(text(f"{BACCARAT},time", *reversed(rows))).audit.faults
    assert ([each.round for each in group.examples], group.last_round) == (ids[:3], "hx")


def test_shoe_ids_that_differ_by_a_leading_zero_are_two_shoes(audit):
    names = ["S7", "S07", "7", "007"]
    rows = logs.log("baccarat", 200)
    shoes = sorted({row["shoe"] for row in rows})[: len(names)]
    rows = [row | {"shoe": names[shoes.index(row["shoe"])]} for row in rows if row["shoe"] in shoes]
    assert len(shoes) > 2
    assert audit(rows).findings == []


def test_an_id_with_quotation_marks_is_listed_as_it_was_meant(audit):
    audit(text(BACCARAT, f'"a,""b""",{NINE},banker,20,40'))
    assert listed(audit)[0]["round"] == 'a,"b"'

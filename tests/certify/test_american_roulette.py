"""A table file with zeros = 2, in every job."""

import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import certify
from certify import InputError
from tests import logs

POCKETS = ["0", "00", *map(str, range(1, 37))]
RED = "1 3 5 7 9 12 14 16 18 19 21 23 25 27 30 32 34 36".split()  # noqa: SIM905
BETS = {
    "red": (RED, 1),
    "straight:0": (["0"], 35),
    "straight:00": (["00"], 35),
    "split:0-00": (["0", "00"], 17),
    "split:00-3": (["00", "3"], 17),
    "trio:00-2-3": (["00", "2", "3"], 11),
    "top-line": (["0", "00", "1", "2", "3"], 6),
    "even": ([str(n) for n in range(2, 37, 2)], 1),
    "high": ([str(n) for n in range(19, 37)], 1),
}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("american.toml").write_text('game = "roulette"\nzeros = 2\n')


def spins(count, pockets=POCKETS):
    rng, rows = random.Random(38), []
    for number in range(1, count + 1):
        pocket, bet = rng.choice(pockets), rng.choice(list(BETS))
        covered, pays = BETS[bet]
        payout = 2 * (pays + 1) if pocket in covered else 0
        rows.append({"round": number, "result": pocket, "bet": bet, "stake": 2, "payout": payout})
    return rows


def audit(rows, **more):
    log = logs.write(Path("log.csv"), rows)
    return certify.audit(log, **{"table": "american.toml", "report": False} | more).results


def test_every_bet_loses_2_in_38_but_the_top_line():
    edges = {b.bet: -Fraction(b.expected_net) for b in certify.theory(table="american.toml").bets}
    assert edges.pop("top-line") == Fraction(3, 38)
    assert set(edges.values()) == {Fraction(2, 38)}
    assert ("straight:00" in edges, "first-four" in edges) == (True, False)


def test_a_batch_spins_38_pockets_and_pays_as_the_cloth_says():
    results = certify.run(tables="american.toml", seed="00", out="out", report=False).results
    assert results.verdict == "pass"
    deals = pq.read_table("out/outcomes/game=american/part-000000.parquet")["deal"].to_pylist()
    pockets = ["00" if deal[0] == 37 else str(deal[0]) for deal in deals]
    counts = Counter(pockets)
    assert set(counts) == set(POCKETS)
    observed = {bet.bet: bet.observed.rtp for bet in results.bets}
    for bet, (covered, pays) in BETS.items():
        wins = sum(counts[pocket] for pocket in covered)
        assert observed[bet] == pytest.approx(wins * (pays + 1) / len(pockets), rel=1e-12)
    shown = certify.show_round("out", None, pockets.index("00") + 1)
    assert shown.seats[0].deal == "pocket 00"


def test_an_honest_log_passes():
    assert audit(spins(100_000)).verdict == "pass"


def test_a_bet_on_00_is_not_a_bet_on_0():
    rows = spins(100)
    rows[4] |= {"result": "00", "bet": "straight:00", "payout": 0}
    rows[8] |= {"result": "0", "bet": "Straight 00", "payout": 0}
    (finding,) = audit(rows).findings
    assert (finding.kind, finding.round) == ("wrong-payout", "5")
    assert "once" in finding.message
    assert "(result 00)" in finding.message


def test_00_may_be_logged_as_37_but_38_is_no_pocket():
    rows = spins(100)
    rows[4] |= {"result": "37", "bet": "straight:00", "payout": 72}
    rows[8] |= {"result": "38", "bet": "red", "payout": 0}
    assert [(f.kind, f.round) for f in audit(rows).findings] == [("impossible-draw", "9")]


def test_a_wheel_that_never_gives_00_fails():
    results = audit(spins(20_000, [pocket for pocket in POCKETS if pocket != "00"]))
    assert any(f.kind == "missing-value" and "00" in f.message for f in results.findings)


def test_a_spreadsheet_that_saved_00_as_0_accuses_nobody():
    rows = [row | {"result": int(row["result"])} for row in spins(5000)]
    with pytest.raises(InputError, match="A spreadsheet saves 00 as 0"):
        audit(rows)


def test_nor_does_a_short_log_of_that_kind():
    rows = spins(40, POCKETS[2:])
    rows[4] |= {"result": "0", "bet": "straight:0", "payout": 0}  # it was 00
    with pytest.raises(InputError, match="0 in 1 of 40 spins, and never 00"):
        audit(rows)
    rows[5] |= {"result": "7", "bet": "red", "payout": 0}
    assert audit(rows).verdict == "fail"


def test_nor_does_one_such_file_among_sound_ones():
    rows = spins(4000)
    saved = [row | {"result": int(row["result"])} for row in rows[2000:]]
    files = [logs.write(Path("day1.csv"), rows[:2000]), logs.write(Path("day2.csv"), saved)]
    with pytest.raises(InputError, match=r"day2\.csv shows 0 in"):
        certify.audit(files, table="american.toml")


def test_00_that_was_guarded_from_a_spreadsheet_is_read():
    rows = spins(300)
    expected = audit(rows).digest
    for guard in ('="{}"', "'{}"):
        assert audit([r | {"result": guard.format(r["result"])} for r in rows]).digest == expected


def test_a_bet_on_00_at_a_single_zero_table_suggests_the_key():
    rows = [row for row in spins(100) if row["bet"] == "top-line"]
    with pytest.raises(InputError, match="pass --set zeros=2"):
        audit(rows, table=None, game="roulette")


def test_an_american_log_fails_as_that_of_a_single_zero_table():
    rows = [row for row in spins(2000) if row["bet"] == "red"]
    results = audit(rows, table=None, game="roulette")
    assert "impossible-draw" in {finding.kind for finding in results.findings}


def test_a_retest_cannot_change_the_wheel(tables_only):
    job = {"rounds": 100, "report": False}
    certify.run(tables="american.toml", settings={"pays.red": 0.1}, out="failed", **job)
    with pytest.raises(InputError, match="its zeros is 1, not 2"):
        certify.run(tables="american.toml", settings={"zeros": 1}, retest_of="failed", **job)

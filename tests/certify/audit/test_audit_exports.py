"""Operators' exports, read by a layout. The plain log of each table is the yardstick."""

import csv
import json
from decimal import Decimal

import pytest

import certify
from tests import exports, logs
from tests.pdfs import text_of

pytestmark = pytest.mark.slow

BETS = exports.bets()
EACH_SHAPE = pytest.mark.parametrize("shape", exports.SHAPES)


def planted():
    """At each table, one win in the middle of the log is paid 1 too little."""
    rows, places = [dict(row) for row in BETS], {}
    for at, row in enumerate(rows[len(rows) // 2 :], len(rows) // 2):
        if row["table"] not in places and Decimal(row["payout"]) > exports.staked(row) + 1:
            row["payout"], places[row["table"]] = str(Decimal(row["payout"]) - 1), at
    return rows, places


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return {
        table: certify.audit(
            exports.plain(folder / f"{game}.csv", BETS, table),
            game=game,
            out=folder / game,
            report=False,
            workers=1,
        ).results
        for table, game in exports.GAMES.items()
    }


@EACH_SHAPE
def test_each_shape_gives_what_the_plain_logs_give(shape, export, plain, tmp_path):
    results = export(*shape(tmp_path / "export", BETS)[:2])
    assert results.findings == []
    assert [each.name for each in results.audits] == sorted(exports.GAMES)
    for ours in results.audits:
        theirs = plain[ours.name]
        assert theirs.findings == []
        for key in ("rounds", "void_rounds", "tested_rounds", "period", "rounding"):
            assert getattr(ours, key) == getattr(theirs.audit, key)
        own = [row for row in BETS if row["table"] == ours.name]
        (total,) = ours.money
        assert (total.bets, total.staked) == (len(own), theirs.audit.money[0].staked)
        assert Decimal(total.staked) == sum(map(exports.staked, own))
        assert Decimal(total.paid) == sum(Decimal(row["payout"]) for row in own)
        assert [(e.name, e.staked, e.paid) for e in ours.daily] == [
            (e.name, e.staked, e.paid) for e in theirs.audit.daily
        ]
        ran, also = (
            [test.p_value for test in tests if test.id == "rtp"]
            for tests in (results.tests_of(ours.name), theirs.tests)
        )
        assert ran == pytest.approx(also)


@EACH_SHAPE
def test_a_planted_fault_is_found_in_each_shape_with_its_line(shape, export, tmp_path):
    rows, places = planted()
    written = shape(tmp_path / "export", rows)
    results = export(written.path, written.layout)
    assert {(each.part, each.kind, each.line) for each in results.findings} == {
        (table, "wrong-payout", written.lines[at]) for table, at in places.items()
    }
    assert [[e.underpaid for e in each.faults] for each in results.audits] == [["1.00"]] * 3


def test_each_table_has_its_own_verdict_and_the_report_has_the_layout(export, audit, tmp_path):
    rows, places = planted()
    rows = [row if row["table"] == "Auto Roulette" else BETS[at] for at, row in enumerate(rows)]
    written = exports.back_office(tmp_path / "export", rows)
    results = export(written.path, written.layout, report=True)
    assert results.verdict == "fail"
    assert [each.verdict for each in results.parts] == ["fail", "inconclusive", "inconclusive"]
    text = text_of(audit.out / "report.pdf")
    assert "Asia/Manila" in text
    assert "Day, GameNo" in text
    assert "punter" not in text + (audit.out / "results.json").read_text()
    with (audit.out / "findings.csv").open() as file:
        (fault,) = csv.DictReader(file)
    assert (fault["table"], fault["account"]) == (
        "Auto Roulette",
        rows[places["Auto Roulette"]]["account"],
    )
    assert certify.replay(audit.out, inputs=[written.path], workers=1).differences == []


@pytest.mark.parametrize("fuller", ["A", "B"])
@pytest.mark.parametrize(("column", "value"), [("currency", "EUR"), ("account", "ann")])
def test_faults_are_listed_when_only_one_tables_file_has_a_column(
    audit, tmp_path, fuller, column, value
):
    paths = []
    for table in "AB":
        more = {"table": table, column: value} if table == fuller else {"table": table}
        rows = [row | more for row in logs.log("roulette", 50)]
        rows[3]["payout"] = "7777"
        paths.append(logs.write(tmp_path / f"{table}.csv", rows))
    results = audit(tuple(paths), "roulette")
    assert {each.part for each in results.findings if each.kind == "wrong-payout"} == {"A", "B"}
    with (audit.out / "findings.csv").open() as file:
        listed = {row["table"]: row[column] for row in csv.DictReader(file)}
    assert listed == {"A": "", "B": "", fuller: value}


def test_a_cluster_gives_the_same_digest(export, client, tmp_path):
    written = exports.wallet(tmp_path / "export", BETS)
    alone, shared = (
        export(*written[:2], **how) for how in ({}, {"workers": None, "scheduler": client})
    )
    assert (alone.digest, alone.tests) == (shared.digest, shared.tests)


def test_unknown_tables_and_bets_are_all_listed_at_once(export, tmp_path):
    written = exports.back_office(tmp_path / "export", BETS)
    layout = written.layout.replace('"Blackjack 7" = "blackjack"', "")
    layout = layout.replace('"BAC_Banker" = "banker"', "").replace('"ROU_Red" = "red"', "")
    with pytest.raises(certify.InputError) as raised:
        export(written.path, layout)
    for column, value, chosen in (
        ("table", "Blackjack 7", lambda row: row["table"]),
        ("bet", "BAC_Banker", exports.code),
        ("bet", "ROU_Red", exports.code),
    ):
        lines = [
            line for line, row in zip(written.lines, BETS, strict=True) if chosen(row) == value
        ]
        (said,) = (e for e in str(raised.value).splitlines() if f"{column} '{value}'" in e)
        assert f"line {lines[0]}:" in said
        assert f"({len(lines):,} rows)" in said
        assert f'"{value}" = "?"' in str(raised.value)


def test_a_skipped_table_is_named_beside_the_verdict(export, tmp_path):
    written = exports.net_results(tmp_path / "export", BETS)
    results = export(written.path, written.layout.replace('= "blackjack"', '= "skip"'))
    assert len(results.audits) == 2
    assert any("skips" in each and "Blackjack 7" in each for each in results.not_covered)


def test_each_currency_has_its_own_unit(export):
    rows = logs.log("baccarat", 600)
    for row in rows[::2]:  # yen are rounded down to whole ones
        row |= {"currency": "JPY", "payout": int(Decimal(row["payout"]))}
    for row in rows[1::2]:
        row["currency"] = "EUR"
    assert export(rows, "", game="baccarat").verdict == "fail"
    results = export(rows, "[currencies]\nJPY = 1", game="baccarat")
    assert results.findings == []
    assert {each.currency: Decimal(each.paid) for each in results.audit.money} == {
        name: sum(Decimal(row["payout"]) for row in rows if row["currency"] == name)
        for name in ("EUR", "JPY")
    }


def test_cards_by_number_are_renamed_one_by_one(export):
    rows = logs.log("baccarat", 200)
    for row in rows:
        for side in ("player", "banker"):
            row[side] = str([logs.DECK.index(card) + 100 for card in row[side].split()])
    names = "".join(f'{n + 100} = "{card}"\n' for n, card in enumerate(logs.DECK))
    results = export(rows, f"[values.player]\n{names}[values.banker]\n{names}", game="baccarat")
    assert (results.findings, results.audit.rounds) == ([], 200)


ROULETTE = exports.transactions([row for row in BETS if row["table"] == "Auto Roulette"])[0]
WIN = next(
    at
    for at, row in enumerate(ROULETTE[900:], 900)
    if Decimal(row["Amount"]) > 0 and sum(each["round"] == row["round"] for each in ROULETTE) == 2
)
"""The credit of a round's only bet."""


@pytest.mark.parametrize(
    ("rows", "cause", "line"),
    [
        (ROULETTE[: WIN - 1] + ROULETTE[WIN:], "A credit has no debit", WIN + 1),
        (ROULETTE[: WIN + 1] + ROULETTE[WIN:], "A bet was credited twice", WIN + 3),
        (ROULETTE[:WIN] + ROULETTE[WIN + 1 :], "A stake was never settled", WIN + 1),
        (
            [*ROULETTE, ROULETTE[WIN] | {"TxType": "rollback", "Amount": "0.37"}],
            "A rollback matches no transaction",
            len(ROULETTE) + 2,
        ),
    ],
    ids=["no debit", "two credits", "no credit", "stray rollback"],
)
def test_transactions_must_balance(export, rows, cause, line):
    results = export(rows, exports.WALLET, game="roulette")
    unbalanced = [each for each in results.findings if each.kind == "unbalanced-transactions"]
    assert [(each.message.partition(":")[0], each.line) for each in unbalanced] == [(cause, line)]


def test_rounds_cut_off_by_the_ends_of_an_export_are_no_fault(export):
    kinds = [row["TxType"] for row in ROULETTE]
    rows = ROULETTE[WIN : len(kinds) - kinds[::-1].index("DEBIT")]
    results = export(rows, exports.WALLET, game="roulette")
    assert results.findings == []
    assert "2 rounds that the first or last moments of the log cut off." in results.not_covered


def test_a_credit_that_was_rolled_back_and_paid_again_is_no_fault(export):
    wrong = ROULETTE[WIN] | {"Amount": "0.50"}
    rows = [*ROULETTE[:WIN], wrong, wrong | {"TxType": "rollback"}, *ROULETTE[WIN:]]
    whole, again = (export(each, exports.WALLET, game="roulette") for each in (ROULETTE, rows))
    assert (again.findings, again.audit.money) == ([], whole.audit.money)


def test_one_credit_may_pay_all_of_a_players_bets(export):
    rows = []
    for row in ROULETTE:
        if row["TxType"] == rows[-1]["TxType"] == "CREDIT" if rows else False:
            rows[-1]["Amount"] = Decimal(rows[-1]["Amount"]) + Decimal(row["Amount"])
        else:
            rows.append(row | {"bet": ""} if row["TxType"] == "CREDIT" else row)
    whole, pooled = (export(each, exports.WALLET, game="roulette") for each in (ROULETTE, rows))
    assert (pooled.findings, pooled.audit.money) == ([], whole.audit.money)
    credit = next(row for row in rows[900:] if Decimal(row["Amount"]) > 2)
    credit["Amount"] = Decimal(credit["Amount"]) - 2
    (group,) = export(rows, exports.WALLET, game="roulette").audit.faults
    assert (group.kind, group.underpaid) == ("wrong-payout", "2.00")


def only(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def test_results_with_no_bets_are_checked_for_the_deal_alone(audit):
    def spins(**how):
        return only(logs.log("roulette", 3000, **how), "round", "result")

    results = audit(spins(), "roulette", report=True)
    assert (results.findings, results.audit.rounds) == ([], 3000)
    assert "the log holds only results" in text_of(audit.out / "report.pdf", last=1)
    biased = audit(spins(spin=lambda rng: rng.randrange(45) % 37), "roulette")
    assert biased.verdict == "fail"


def test_bets_with_no_deal_are_checked_for_their_rtp_alone(audit):
    rows = only(logs.log("baccarat", 6000), "round", "bet", "stake", "payout")
    results = audit(rows, report=True)
    assert results.findings == []
    assert "the log holds only bets" in text_of(audit.out / "report.pdf", last=1)
    for row in rows[::2]:
        row["payout"] = "0" if row["bet"] == "player" else row["payout"]
    assert "rtp-drift" in {each.kind for each in audit(rows).findings}


def test_hands_of_points_in_a_column_each(audit):
    header = "round,p1,p2,p3,b1,b2,b3,bet,stake,payout\n"
    right = "1,9,0,,1,7,,player,10,20\n2,2,3,0,1,3,,player,10,20\n3,0,7,,8,4,5,tie,5,45\n"
    results = audit(header + right)
    assert (results.findings, results.audit.rounds) == ([], 3)
    assert any("only points" in each for each in results.not_covered)
    wrong = audit(header + right + "4,2,3,,1,6,,banker,10,19.5\n5,9,0,,1,7,,banker,10,19.5\n")
    assert {(each.kind, each.line) for each in wrong.findings} == {
        ("wrong-draw", 5),
        ("wrong-payout", 6),
    }


def test_a_shoe_whose_start_is_missing_is_no_fault(audit):
    rows, firsts = logs.log("baccarat", 3000), {}
    for row in rows:
        row["shoe_round"] = row["round"] - firsts.setdefault(row["shoe"], row["round"]) + 1
    results = audit([row for row in rows if row["round"] > 1020])
    assert results.findings == []
    assert any("40 rounds of shoes whose start is missing" in e for e in results.not_covered)


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        ('[columns]\nrund = "x"', "none of our columns"),
        ('[columns]\nround = "?"', 'still has "?" for round'),
        ('[columns]\nround = "GameNo"', "no column is named GameNo"),
        ('time_zone = "Mars/Olympus"', "name of a time zone"),
        ('[columns]\nnet = "payout"\npayout = "stake"', "cannot go with"),
        ("amount_scale = 25", "power of ten"),
        ('[tables]\nA = "bacarat"', "baccarat"),
    ],
)
def test_a_faulty_layout_is_named(export, layout, words):
    with pytest.raises(certify.InputError, match=words.replace("?", r"\?")):
        export(logs.log("baccarat", 5), layout, game="baccarat")


def test_a_payout_that_several_bets_inherit_is_refused(export, tmp_path):
    bets = [{"bet": "red", "stake": 1}, {"bet": "odd", "stake": 1}]
    (path := tmp_path / "log.json").write_text(
        json.dumps([{"round": 1, "result": 1, "payout": 4, "bets": bets}])
    )
    with pytest.raises(certify.InputError, match="outside the list of bets"):
        export(path, 'rows = "bets"', game="roulette")


def test_names_that_look_the_same_are_one_table(export):
    names = "Caf\xe9 1", "Cafe\u0301 1", "Caf\xe9\xa01", "Caf\xe9  1\0"
    rows = [row | {"table": names[n % 4]} for n, row in enumerate(logs.log("roulette", 50))]
    audit = export(rows, f'[tables]\n"{names[1]}" = "roulette"').audit
    assert (audit.name, audit.rounds) == (names[0], 50)


def test_an_account_stays_out_of_the_report_where_it_is_part_of_an_id(export, audit):
    rows = [row for row in planted()[0] if row["table"] == "Auto Roulette"]
    layout = '[columns]\nround = ["account", "round"]\naccount = "account"'
    assert export(rows, layout, game="roulette", report=True).verdict == "fail"
    assert "punter" not in text_of(audit.out / "report.pdf") + "".join(
        (audit.out / name).read_text() for name in ("results.json", "plan.json")
    )
    with pytest.raises(certify.InputError, match="would put an account's name in the report"):
        export(rows, layout, game="roulette", where=["account=punter-1"])


def test_a_layout_gives_what_no_column_holds(export, audit, tmp_path):
    rows = [row for row in logs.log("baccarat", 300) if row["bet"] == "banker"]
    bare = only(rows, "round", "player", "banker", "stake", "payout")
    assert 'bet = "?"' in certify.layout(logs.write(tmp_path / "bare.csv", bare), game="baccarat")
    results = export(bare, '[columns]\nbet = { always = "banker" }', game="baccarat", report=True)
    assert (results.findings, results.audit.money[0].bets) == ([], len(rows))
    assert "always banker" in text_of(audit.out / "report.pdf")


def test_long_cells_come_through_the_sorting_by_table(export):
    rows = logs.log("roulette", 200)
    for row in rows:
        gap = " " * 2 * (row["round"] - 1000)
        row |= {"table": "AB"[row["round"] % 2], "bet": gap + row["bet"]}
    rows[-1]["payout"] = "0.07"
    results = export(rows, "", game="roulette")
    assert [each.rounds for each in results.audits] == [100, 100]
    assert [(each.part, each.line) for each in results.findings] == [("A", len(rows) + 1)]

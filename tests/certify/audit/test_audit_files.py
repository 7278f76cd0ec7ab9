"""Logs as people send them."""

import gzip
import json
import random
import uuid
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pypdf
import pytest

import certify
from certify import InputError
from certify.scratch import sorting
from tests import logs
from tests.reference import ROOT

pytestmark = pytest.mark.slow

ROWS = logs.log("baccarat", 400)
HEADER = "round,player,banker,bet,stake,payout"
ROW = "1,4h 3d,4c 5s,banker,20,39"


def essence(results):
    return results.digest, results.tests, results.findings, results.audit.daily


def respelt(column, spell):
    return [row | {name: spell(row[name]) for name in column.split()} for row in ROWS]


def european(amount):
    return f"{Decimal(amount):,.2f} €".translate(str.maketrans(",.", ".,"))


def timed(form):
    return respelt("time", lambda time: datetime.fromisoformat(time).strftime(form))


def suit_first(hand):
    return ",".join(card[::-1].upper().replace("T", "10") for card in hand.split())


FORMS = {
    "decimal commas": respelt("stake payout", european),
    "dollars": respelt("stake payout", lambda amount: f"${Decimal(amount):,}"),
    "float noise": respelt("payout", lambda amount: f"{float(amount):.17g}"),
    "suit signs": respelt("player banker", lambda x: x.translate(str.maketrans("cdhs", "♣♦♥♠"))),
    "suit first": respelt("player banker", suit_first),
    "bets in words": respelt("bet", lambda bet: bet.replace("-", " ").title()),
    "american dates": timed("%m/%d/%Y %I:%M:%S %p"),
    "german dates": timed("%d.%m.%Y %H:%M:%S"),
    "zones": timed("%Y-%m-%dT%H:%M:%S.000+00:00"),
    "ids as floats": respelt("round shoe", float),
    "ids in thousands": respelt("round", "{:,}".format),
    "any order": random.Random(1).sample(ROWS, len(ROWS)),
    "extra columns": [{"Name": 'Smith; "Ann"\nJr', **row} for row in ROWS],
    "capitals": [{name.upper(): cell for name, cell in row.items()} for row in ROWS],
}


def test_spellings_give_the_same_result(audit, tmp_path):
    expected = essence(audit(ROWS))
    for name, rows in FORMS.items():
        assert essence(audit(logs.write(tmp_path / f"{name}.csv", rows, ";"))) == expected, name


def test_containers_give_the_same_result(audit, tmp_path):
    expected, text = essence(audit(ROWS)), logs.write(tmp_path / "a.csv", ROWS, "\t").read_text()
    (tmp_path / "a.gz").write_bytes(gzip.compress(f"Export\n\n{text}".encode("utf-16")))
    (tmp_path / "a.json").write_text(json.dumps(respelt("player banker", str.split), indent=1))
    pq.write_table(pa.Table.from_pylist(respelt("payout", float)), tmp_path / "a.parquet")
    for name in ("a.gz", "a.json", "a.parquet"):
        assert essence(audit(tmp_path / name)) == expected, name


def typed(**types):
    table = pa.Table.from_pylist(respelt("stake payout", lambda amount: str(Decimal(amount))))
    for name, kind in types.items():
        table = table.set_column(table.schema.get_field_index(name), name, table[name].cast(kind))
    return table


@pytest.mark.parametrize(
    "types",
    [
        {"stake": pa.float32(), "payout": pa.float32()},
        {"stake": pa.decimal128(9, 3), "payout": pa.decimal128(9, 3), "round": pa.float64()},
        {"time": pa.timestamp("ms"), "bet": pa.dictionary(pa.int8(), pa.string())},
        {"player": pa.large_string(), "banker": pa.binary(), "shoe": pa.uint16()},
        {"player": pa.string_view(), "channel": pa.string_view()},
    ],
)
def test_typed_columns_give_the_same_result_in_a_file_and_in_memory(audit, tmp_path, types):
    expected = essence(audit(ROWS))
    pq.write_table(typed(**types), tmp_path / "a.parquet", row_group_size=100)
    assert essence(audit(tmp_path / "a.parquet")) == essence(audit(typed(**types))) == expected


@pytest.mark.parametrize(("kind", "factor"), [(pa.uuid(), 1), (pa.binary(16), 3**70)])
def test_uuids_are_ids_as_they_are_in_text(audit, kind, factor):
    rows = respelt("round", lambda number: uuid.UUID(int=number * factor))
    ids = pa.array([row["round"].bytes for row in rows], pa.binary(16)).cast(kind)
    results = audit(typed().drop_columns("round").append_column("round", ids))
    assert (results.findings, essence(results)) == ([], essence(audit(rows)))


def test_money_that_a_32_bit_float_cannot_hold_is_refused(audit):
    table = typed().drop_columns("payout")
    paid = pa.array([195_000.05] * len(table), pa.float32())
    with pytest.raises(InputError, match=r"row 1: payout .* is too long for a 32-bit float"):
        audit(table.append_column("payout", paid))


def test_a_field_that_only_late_records_have_is_read(audit, tmp_path):
    rows = [{name: cell for name, cell in row.items() if name != "status"} for row in ROWS]
    last = rows[-1]["round"]
    rows = [r | {"status": "void", "payout": r["stake"]} if r["round"] == last else r for r in rows]
    (path := tmp_path / "a.json").write_text(json.dumps(rows, default=str))
    results = audit(path)
    assert (results.audit.void_rounds, results.findings) == (1, [])


def test_one_cell_anywhere_in_a_file_settles_how_the_others_are_read(audit, monkeypatch):
    def log(stake, payout, day, last):
        rows = [f"{n};4h 3d;4c 5s;banker;{stake};{payout};{day}" for n in range(1, 18)]
        return "\n".join(
            [HEADER.replace(",", ";") + ";time", *rows, f"99;4h 3d;4c 5s;banker;{last}"]
        )

    expected = essence(audit(log(1000, 1950, "2024-01-02", "2;3.90;2024-01-13")))
    monkeypatch.setattr("certify.inputs.scanning.SPAN_BYTES", (200, 200))
    assert essence(audit(log("1.000", "1.950", "01/02/2024", "2;3,90;01/13/2024"))) == expected
    assert essence(audit(log("1,000", "1,950", "02/01/2024", "2;3.90;13/01/2024"))) == expected


def test_where_audits_part_of_a_log_and_page_one_says_so(audit, tmp_path):
    other = [row | {"payout": "oops", "Wheel": "B"} for row in ROWS[:50]]
    path = logs.write(tmp_path / "two.csv", [*other, *(row | {"Wheel": "A"} for row in ROWS)], "^")
    expected = essence(audit(ROWS))
    results = audit(path, where=["wheel=A"], separator="^", encoding="latin-1")
    assert essence(results) == expected
    assert "The log: --where 'wheel=A' left out 50 rows." in results.not_covered
    assert certify.replay(audit.out, inputs=path).differences == []


def test_where_reads_amounts_as_the_audit_does(audit):
    rows = [
        f"{n};4h 3d;4c 5s;banker;{stake};0" for n, stake in enumerate(["10", "250", "5.000"], 1)
    ]
    log = "\n".join([HEADER.replace(",", ";"), *rows])
    assert audit(log, decimal="comma", where=["stake>=100"]).audit.rows == 2
    with pytest.raises(InputError, match=r"line 4: stake '5\.000' could hold"):
        audit(log, where=["stake>=100"])


def test_split_hands_may_be_lists_of_lists(audit):
    rows = logs.log("blackjack", 300)
    assert any("|" in row["player"] for row in rows)
    nested = [r | {"player": [hand.split() for hand in r["player"].split("|")]} for r in rows]
    as_json = json.dumps(nested, default=str)
    table = pa.Table.from_pylist(json.loads(as_json))
    assert audit(table, "blackjack").digest == audit(rows, "blackjack").digest
    assert audit(as_json, "blackjack").digest == audit(rows, "blackjack").digest


def test_the_format_of_times_can_be_given(audit):
    form = "%Y%j.%H%M%S"
    assert essence(audit(timed(form), date_format=form)) == essence(audit(ROWS))


def test_spilling_and_other_machines_change_nothing(audit, monkeypatch, client):
    rows = logs.log("blackjack", 1500)
    monkeypatch.setattr(sorting, "BLOCK_ROWS", 1000)
    expected = essence(audit(rows, "blackjack"))
    monkeypatch.setattr("certify.logs.pieces._RUN_ROWS", 600)
    monkeypatch.setattr("certify.inputs.delimited._BATCH_BYTES", 20_000)
    random.Random(1).shuffle(rows)
    assert essence(audit(rows, "blackjack", workers=None, scheduler=client)) == expected


def test_local_workers_and_distant_ones_agree_on_a_log_in_order(audit, monkeypatch, client):
    monkeypatch.setattr(sorting, "BLOCK_ROWS", 100)
    expected = essence(audit(ROWS))
    monkeypatch.setattr("certify.logs.pieces._RUN_ROWS", 512)
    monkeypatch.setattr("certify.inputs.delimited._BATCH_BYTES", 5000)
    assert essence(audit(ROWS, workers=None, scheduler=client)) == expected


def test_the_digest_changes_with_the_data(audit):
    assert audit(ROWS).digest != audit([ROWS[0] | {"channel": "shop"}, *ROWS[1:]]).digest


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (f"{HEADER}\n{ROW}\n\n2,4h 3d,4c 5s,banker,20,", "line 4: payout '' is empty"),
        (f"{HEADER}\n2,4h 3d,4c 5s,banker,20,39,50", "line 2: .* has 7 cells .* in quotes"),
        (f"{HEADER}\n2,4h 3d,4c 5s,banker,1.000,1.950", "stake '1.000' could hold .* --decimal"),
        (f"{HEADER}\n2,4h 3d,4c 5s,banker,-20,39", "stake '-20' is not an amount"),
        (f"{HEADER}\n2,4h 3d,4c 5s,banker,$20,€39", "second currency"),
        (f"{HEADER}\n2,4h 3,4c 5s,banker,20,39", "player '4h 3' is not a hand"),
        (f"{HEADER}\n2,4h 3d,4c 5s,bankr,20,39", "bet 'bankr' is not a bet of baccarat"),
        (f'{HEADER}\n{ROW}\n2,"4h 3d,4c 5s,banker,20,39', "line 3: a quotation mark is not closed"),
        (f"{HEADER}\n{ROW}\n,,,,20,39", "line 3: round '' is empty"),
        (f"{HEADER},time\n{ROW},01/02/2024", "either of two dates. Pass .*--dates"),
        (f"{HEADER},status\n{ROW},odd", "status 'odd' is not void"),
        (f"{HEADER.replace('stake', 'wager')}\n{ROW}", "no column is named stake.*--map stake="),
        (f"{HEADER}\n1.23457E+17{ROW[1:]}", "lost digits in a spreadsheet"),
        (f"{HEADER}\n", "holds no bets"),
    ],
)
def test_what_cannot_be_read_is_named(audit, log, message):
    with pytest.raises(InputError, match=message):
        audit(log)
    assert not audit.out.exists()


def test_options_settle_what_is_ambiguous_and_a_plan_runs_again(audit, tmp_path):
    log = "Id,player,banker,bet,stake,payout,time\n1,4h 3d,4c 5s,banker,1.000,1.950,01/02/2024"
    how = {"mapping": {"round": "id"}, "decimal": "comma", "dates": "month-first"}
    first = audit(log, settings={"max_stake": 5000, "rounding": "down"}, **how)
    assert [(day.name, day.paid) for day in first.audit.daily] == [("2024-01-02", "1950.00")]
    assert certify.replay(audit.out, inputs=first.audit.files[0].path).differences == []


def test_the_example_shows_what_its_page_says(cli):
    log = ROOT / "examples/baccarat-log.csv"
    assert "Columns used" in cli("audit", log, "--game=baccarat", "--dry-run").stdout
    done = cli("audit", log, "--game", "baccarat", "--set", "max_stake=1000", "--out", "out")
    assert done.returncode == 1
    page = " ".join((ROOT / "docs/audit.md").read_text().split())
    findings = [line for line in done.stdout.splitlines() if line.startswith("- ")]
    assert len(findings) == 5
    assert all(line in page for line in findings)
    report = " ".join(each.extract_text() for each in pypdf.PdfReader("out/report.pdf").pages)
    assert "should return 39.00; 40.00 was paid" in " ".join(report.split())

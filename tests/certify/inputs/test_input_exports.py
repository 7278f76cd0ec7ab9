"""What real lottery archives and exports do, which a glance at the first rows would misread."""

import datetime
import io
import json
import random
import re
import struct
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.certify.inputs.savers import column, lines, parquet, xlsx, zipped

SOURCE = random.Random(15)
DRAWS = [SOURCE.sample(range(1, 50), 6) for _ in range(900)]
DAYS = [datetime.date(2001, 1, 6) + datetime.timedelta(7 * at) for at in range(900)]
LOTTO = {"range": (1, 49), "copies": 1}


def joined(draw, joint=" "):
    return joint.join(map(str, draw))


@pytest.mark.parametrize(
    "form",
    ["{n}. {day:%d.%m.%Y} {balls}", "{day} {balls}", "Draw {n}: {balls}", "{balls} {day:%d.%m.%Y}"],
)
@pytest.mark.parametrize("joint", [",", ";", "|"])
def test_a_value_that_shares_a_cell_with_its_label_is_read(values, form, joint):
    rows = (form.format(n=n + 1, day=DAYS[n], balls=joined(DRAWS[n], joint)) for n in range(60))
    assert values(column(rows), **LOTTO) == DRAWS[:60]


def test_values_among_text_are_asked_about_but_a_label_is_not(values, refusal):
    assert "column 1 holds values among its text" in refusal(
        lines([f"Lotto {draw[0]}", *draw[1:]] for draw in DRAWS), **LOTTO
    )
    remarks = lines((joined(draw) + " then a bonus", 2 + n % 3) for n, draw in enumerate(DRAWS))
    assert "balls holds values among its text" in refusal("balls,multiplier\n" + remarks)
    assert values(lines([f"Game {n}", *draw] for n, draw in enumerate(DRAWS)), **LOTTO) == DRAWS


def late(filler):
    noon = [filler] * 500 + [joined(draw) for draw in DRAWS[:400]]
    return {"date": [*map(str, DAYS)], "night": [*map(joined, DRAWS)], "noon": noon}


def records(table):
    rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    return [{name: cell for name, cell in row.items() if cell} for row in rows]


LATE = {
    "csv": (lambda table: lines([table, *zip(*table.values(), strict=True)]), "line 502"),
    "xlsx": (lambda table: xlsx(s=[[*table], *zip(*table.values(), strict=True)]), "line 502"),
    "jsonl": (lambda table: column(map(json.dumps, records(table))), "line 501"),
    "parquet": (lambda table: parquet(**table), "row 501"),
}


@pytest.mark.parametrize("form", LATE)
def test_a_column_that_begins_late_is_reported_and_can_be_read(read, values, form):
    save, place = LATE[form]
    for filler in ("", "closed"):
        (sentence,) = read(save(late(filler)), **LOTTO).left_out
        assert f"noon holds 400 draws from {place}" in sentence
    assert values(save(late("")), columns=("night",), **LOTTO) == DRAWS
    assert values(save(late("")), columns=("noon",), **LOTTO) == DRAWS[:400]
    (sentence,) = read(save(late("")), columns=("noon",), **LOTTO).left_out
    assert "the first 500 rows had nothing under noon" in sentence
    alone = {name: cells for name, cells in late("").items() if name != "night"}
    assert values(save(alone), columns=("noon",), **LOTTO) == DRAWS[:400]


@pytest.mark.parametrize("chunk", [None, 300])
def test_a_gap_after_a_column_has_begun_is_an_error_whose_advice_works(
    refusal, values, tiny_chunks, chunk
):
    if chunk:
        tiny_chunks(chunk)
    table = late("")
    table["noon"][600:700] = [""] * 100
    text = LATE["csv"][0](table)
    message = refusal(text, columns=("noon",), **LOTTO)
    assert message.startswith("f, line 602: there is no value under noon")
    advice = re.search("--where '(.*)'", message)[1]
    found = values(text, columns=("noon",), where=(advice,), **LOTTO)
    assert found == DRAWS[:100] + DRAWS[200:400]


def test_a_workbook_whose_zip_headers_disagree_on_a_time_is_read(values):
    book = bytearray(xlsx(one=DRAWS[:20]))
    for entry in zipfile.ZipFile(io.BytesIO(book)).infolist():
        struct.pack_into("<H", book, entry.header_offset + 10, 1234)
    assert values(bytes(book), **LOTTO) == DRAWS[:20]


@pytest.mark.parametrize(
    ("cell", "what"),
    [("#N/A", "an error"), ("#DIV/0!", "an error"), ("=A1+1", "a formula with no")],
)
def test_a_spoilt_cell_of_a_sheet_is_named_if_it_is_read(refusal, values, cell, what):
    rows = [["v", "note"], *([draw[0], "x"] for draw in DRAWS[:600])]
    rows[3][1] = cell
    assert values(xlsx(one=rows)) == [draw[:1] for draw in DRAWS[:600]]
    rows[500] = [cell]
    assert f"line 501: cell 'A501' holds {what}" in refusal(xlsx(one=rows))


def test_a_formula_with_a_saved_value_is_that_value(values):
    book = zipfile.ZipFile(io.BytesIO(xlsx(one=[[3], ["=A1+1"], [1]])))
    parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>4</v>", parts[sheet])
    assert values(zipped(parts)) == [[3], [4], [1]]


def test_columns_of_a_sheet_count_from_a_even_if_that_is_empty(values):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for draw in DRAWS[:30]:
        book.active.append([None, *draw])
    book.save(file)
    assert values(file.getvalue(), columns=("2",)) == [draw[:1] for draw in DRAWS[:30]]


def test_a_damaged_page_of_parquet_is_refused(refusal):
    file, spins = io.BytesIO(), np.random.default_rng(1).integers(0, 32, 5000)
    pq.write_table(pa.table({"v": spins}), file, compression="none", write_page_checksum=True)
    damaged = bytearray(file.getvalue())
    damaged[1500:1600] = bytes(100)
    assert "the Parquet data is cut short, corrupt" in refusal(bytes(damaged), range=(0, 31))


@pytest.mark.parametrize(
    "values",
    [
        pa.DictionaryArray.from_arrays(np.zeros(3000, np.int32), ["7 " * 1000]),
        pa.ListArray.from_arrays(
            [0, 3000], pa.DictionaryArray.from_arrays([0] * 3000, ["7" * 999])
        ),
        pa.ListArray.from_arrays([0, 10**6], np.zeros(10**6, np.int8)),
    ],
)
def test_parquet_may_not_decode_to_much_more_than_its_size(refusal, monkeypatch, values):
    monkeypatch.setattr("certify.inputs.limits.FREE_EXPANSION_BYTES", 1 << 20)
    pq.write_table(pa.table({"v": values}), file := io.BytesIO(), store_schema=False)
    assert "over 200 times its size, and to over 1 MiB" in refusal(file.getvalue(), range=(0, 36))


@pytest.mark.parametrize("keys", [range(1, 61), DAYS[:60]])
@pytest.mark.parametrize("wrap", [lambda draw: draw, lambda draw: {"at": "x", "balls": draw}])
def test_json_draws_may_be_keyed(values, keys, wrap):
    keyed = {str(key): wrap([*map(str, draw)]) for key, draw in zip(keys, DRAWS, strict=False)}
    for document in (keyed, {"game": "lotto", "draws": keyed}):
        assert values(json.dumps(document, indent=1), **LOTTO) == DRAWS[:60]


def test_a_table_of_pays_beside_the_draws_is_not_taken_for_them(values):
    document = {"pays": {str(n): 35 for n in range(37)}, "draws": DRAWS[:9]}
    assert values(json.dumps(document), **LOTTO) == DRAWS[:9]


def test_a_draw_whose_key_comes_twice_is_not_dropped(refusal):
    members = [f'"{min(n, 19)}": {DRAWS[n]}' for n in range(21)]
    assert "a key of the JSON comes twice" in refusal("{" + ",".join(members) + "}")


def test_a_row_for_each_ball(values):
    balls = [
        {"id": n, "kind": "main" if at < 6 else "extra", "value": ball}
        for n, draw in enumerate(DRAWS[:50])
        for at, ball in enumerate([*draw, 0])
    ]
    assert values(json.dumps(balls), per_draw=6, where=("kind=main",), **LOTTO) == DRAWS[:50]


@pytest.mark.parametrize("odd", ["-", "", "n/a", None])
def test_what_lies_outside_the_positions_is_not_read(values, odd):
    rows = [[*draw, 7, odd if n % 5 == 3 else 8] for n, draw in enumerate(DRAWS[:40])]
    as_csv = lines(
        [n, *("" if cell is None else cell for cell in row)] for n, row in enumerate(rows)
    )
    for text in (as_csv, json.dumps([{"result": row} for row in rows])):
        assert values(text, positions=(1, 6), **LOTTO) == DRAWS[:40]


def test_a_row_that_lacks_its_bonus_ball_is_read_and_noted(read):
    text = lines([*draw, 7][: 6 if n == 20 else 7] for n, draw in enumerate(DRAWS[:40]))
    data = read(text, positions=(1, 6), **LOTTO)
    assert data.count == 40
    assert data.notes == ["1 row did not have the usual 7 values. The first has 6, on line 21."]


@pytest.mark.parametrize("header", ["face,count\n", "face,n\n", ""])
def test_counts_are_not_taken_for_draws(read, refusal, header):
    text = header + lines(enumerate([96, 94, 97, 92, 95, 120], 1))
    assert "these look like counts" in refusal(text, range=(1, 6))
    assert read(text, range=(1, 6), counts=True).counts == (96, 94, 97, 92, 95, 120)


def test_small_counts_are_known_by_their_name(read, refusal):
    text = "hits,pocket\n" + lines((2 + n % 9, n) for n in range(37))
    assert "these look like counts" in refusal(
        lines(r.split(",")[::-1] for r in text.split()), range=(0, 36)
    )
    assert read(text, range=(0, 36), counts=True).counts == tuple(2 + n % 9 for n in range(37))


def test_whole_numbers_in_a_32_bit_float_are_refused_once_it_loses_digits(values, refusal):
    assert values(parquet(v=pa.array([3, 2**24], pa.float32())), bits=32) == [3, 2**24]
    for cells in (
        pa.array([3.0, 2.0**24 + 2], pa.float32()),
        pa.array([[3.0], [2.0**31]], pa.list_(pa.float32())),
    ):
        assert re.match("f, row 2: v .* has lost digits", refusal(parquet(v=cells), bits=32))


def test_decimals_and_structs_in_parquet(values, refusal):
    assert values(parquet(v=pa.array([17, 0, 5], pa.decimal128(12, 9)))) == [[17], [0], [5]]
    nested = parquet(spin=[4, 1, 3], more=[{"wheel": 2}, {"wheel": 9}, {"wheel": 5}])
    assert "several columns could hold the values: spin, more.wheel" in refusal(nested)
    assert values(nested, columns=("more.wheel",)) == [[2], [9], [5]]


def test_a_table_whose_labels_look_like_hex_is_a_table(values):
    rows = [(f"{'AB'[n % 2]}{n % 3}", f"{draw[0]:02}") for n, draw in enumerate(DRAWS[:99])]
    assert values("table,result\n" + lines(rows)) == [draw[:1] for draw in DRAWS[:99]]


def test_a_late_column_with_no_header_is_not_run_together_with_the_first(refusal):
    text = lines(draw[: 1 + (n >= 500)] for n, draw in enumerate(DRAWS))
    assert "line 501: the row has 2 values where others have 1" in refusal(text, range=(1, 49))

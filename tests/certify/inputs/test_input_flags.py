"""The flags that choose rows, name outcomes, and overrule what was detected."""

import datetime
import io
import json

import numpy as np
import pytest

from tests.certify.inputs.savers import column, lines, parquet, xlsx

TIMES = [datetime.datetime(2024, 1, 1, 18) + datetime.timedelta(days) for days in range(40)]
ROWS = [(n, at, "AB"[n % 2], n * 7 % 37) for n, at in enumerate(TIMES)]
NAMES = ["id", "when", "wheel", "v"]
TABLES = {
    "csv": lines([NAMES, *ROWS]),
    "american": lines([NAMES, *((n, f"{at:%m/%d/%Y %H:%M}", *rest) for n, at, *rest in ROWS)]),
    "json": json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS], default=str),
    "parquet": parquet(**dict(zip(NAMES, zip(*ROWS, strict=True), strict=True))),
    "xlsx": xlsx(one=[NAMES, *ROWS]),
}


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["wheel=a"], range(0, 40, 2)),
        (["wheel != A", "id>=30"], range(31, 40, 2)),
        (["id<10"], range(10)),
        (["id<=09.0"], range(10)),
        (["when<=2024-01-05"], range(5)),
        (["when>2024-02-03"], range(34, 40)),
        (["when>=3 Feb 2024 18:01"], range(34, 40)),
    ],
)
def test_where_keeps_rows_and_counts_the_others(read, tiny_chunks, form, where, kept):
    tiny_chunks(60)
    data = read(TABLES[form], range=(0, 36), where=tuple(where))
    assert data.rows.read(0, 99).ravel().tolist() == [ROWS[n][3] for n in kept]
    assert f"left out {40 - len(kept)} rows" in data.left_out[0]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("table=A", "--where 'table' matches none of: id, when, wheel, v"),
        ("wheel=C", "no row has what --where asks for"),
        ("wheel<3", "f, line 2: wheel 'A' is not a number"),
        ("id<soon", "--where cannot compare with 'soon'"),
        ("when<01/02/2024", "--where '01/02/2024' could be either of two dates"),
        ("wheel", "write COLUMN=VALUE"),
    ],
)
def test_a_condition_that_cannot_be_used(refusal, where, message):
    assert message in refusal(TABLES["csv"], where=(where,))


def test_a_date_in_a_condition_is_read_as_the_file_s_are(values):
    assert len(values(TABLES["american"], range=(0, 36), where=("when<02/01/2024",))) == 31


@pytest.mark.parametrize(
    "text",
    [
        "red,Black,green,red",
        "colour\nRED\nblack\ngreen\nred\n",
        "spin;stake;colour\n1;5;red\n2;9;black\n3;5;green\n4;7;red\n",
        '["red", "black", "green", "red"]',
        '{"spins": ["red", "black", "green", "red"]}',
        parquet(colour=["red", "black", "green", "red"]),
    ],
    ids=range(6),
)
def test_named_outcomes(values, text):
    assert values(text, values=("red", "black", "green"), range=(0, 2)) == [[0], [1], [2], [0]]


def test_names_may_hold_spaces_and_dashes_and_an_unknown_one_is_refused(values, refusal):
    hints = {"values": ("no win", "x-2", "00", "0"), "range": (0, 3)}
    assert values("x-2\nno win\n0\n 00 \n", **hints) == [[1], [0], [3], [2]]
    assert "f, line 4: 'win' is not among --values" in refusal("x-2\nno win\n0\nwin\n", **hints)


def test_the_encoding_can_be_given(values):
    table = "x;Kość\n7;4\n3;2\n".encode("cp1250")
    assert values(table, columns=("kość",), encoding="cp1250") == [[4], [2]]


def test_the_separator_can_be_given(values):
    assert values("a:b\n7:4\n3:2\n", columns=("b",), separator=":") == [[4], [2]]


def test_the_format_of_dates_can_be_given(values, refusal):
    table = "d,v\n01/02/2024,1\n02/01/2024,2\n"
    assert values(table, order_by="d", date_format="%d/%m/%Y") == [[2], [1]]
    assert values(table, order_by="d", date_format="%m/%d/%Y") == [[1], [2]]
    assert "line 2: d '01/02/2024' does not fit" in refusal(table, order_by="d", date_format="%Y")


def test_the_order_of_bits_can_be_given(values, refusal):
    assert values("11000000" * 4, bits=8) == [192] * 4
    assert values("11000000" * 4, bits=8, bit_order="lsb") == [3] * 4
    assert "--bit-order is for a file of 0s and 1s" in refusal(column([5, 7]), bit_order="lsb")


@pytest.mark.parametrize("dtype", ["u1", ">i4", "<f8", "f2"])
def test_a_numpy_file(values, refusal, tiny_chunks, dtype):
    tiny_chunks(5)
    rows = np.random.default_rng(2).integers(1, 7, (30, 3))
    np.save(file := io.BytesIO(), rows.astype(dtype))
    assert values(file.getvalue(), range=(1, 6)) == rows.tolist()
    assert "not as long as its header says" in refusal(file.getvalue()[:-1])


def test_where_asks_about_a_number_that_may_have_marked_thousands(refusal, values):
    table = "draw;v\n999;1\n1.000;2\n1.001;3\n"
    assert "line 3: draw '1.000' could hold a decimal mark" in refusal(table, where=("draw<999",))
    priced = "price;v\n€5;1\n€1.234,50;2\n€2,50;3\n5 €;4\n"
    assert values(priced, columns=("v",), where=("price!=5",)) == [[2], [3]]


def test_where_takes_words_and_times_of_day_as_written(values, refusal):
    table = "kind,at,v\nnone,00:00,1\nNA,09:30,2\n,23:00,3\nNone,10:00,4\n"
    assert values(table, where=("kind=none",)) == [[1], [4]]
    assert values(table, where=("at<10:00",)) == [[1], [2]]
    assert "cannot be compared with '12:00'" in refusal(TABLES["csv"], where=("when>12:00",))


def test_where_reads_its_date_in_the_format_given(values):
    table = "d,v\n" + lines((f"20200109{hour:02}", hour % 5) for hour in range(20))
    assert len(values(table, where=("d<2020010911",), date_format="%Y%m%d%H")) == 11
    assert len(values(TABLES["xlsx"], where=("when<03/01/2024",), date_format="%d/%m/%Y")) == 2


def test_names_with_spaces_stay_whole_in_a_column(values):
    names = ["win", "big win", "big", "big win"]
    for table in ("id,c\n" + lines(enumerate(names)), parquet(c=names)):
        assert values(table, values=("win", "big", "big win"), range=(0, 2)) == [[0], [2], [1], [2]]


def test_a_wrong_encoding_is_named(refusal):
    assert "Check --encoding" in refusal("5\n7\n".encode("utf-16-le"), encoding="utf-16")


def test_counts_with_no_header_or_in_an_array(read):
    rows = [[1, 101], [2, 120], [3, 99]]
    np.save(file := io.BytesIO(), rows)
    for content in (lines(rows), file.getvalue()):
        assert read(content, range=(1, 3), counts=True).counts == (101, 120, 99)


def test_counts_add_up_over_spans_and_wait_for_the_order_of_dates(read, refusal, tiny_chunks):
    tiny_chunks(64)
    rows = [(f"{1 + n // 3:02}/02/2024", 1 + n % 3, n) for n in range(60)]
    flags = {"range": (1, 3), "counts": True, "where": ("day>=2024-02-02",)}
    table = "day,face,count\n" + lines(rows)
    assert read(table, **flags).counts == tuple(sum(range(3 + n, 60, 3)) for n in range(3))
    assert "line 62: the row has 4 and 1" in refusal(f"{table}21/02/2024,4,1\n", **flags)

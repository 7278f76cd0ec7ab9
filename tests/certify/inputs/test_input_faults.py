"""Bad input names its line and its cause."""

import gzip
import io
import json
import random
import struct

import openpyxl
import pytest

from tests.certify.inputs.savers import column, lines, parquet, xlsx, zipped, zstd

SOURCE = random.Random(4)
SPINS = column(SOURCE.randrange(37) for _ in range(2000))
DICE = lines([SOURCE.randint(1, 6) for _ in range(3)] for _ in range(500))
TABLE = "id,date,v\n" + lines((at, "2024-01-01", SOURCE.randrange(37)) for at in range(500))
NOISE = SOURCE.randbytes(400)
HEX = column(NOISE[at : at + 20].hex() for at in range(0, 400, 20))
DIEHARDER = "type: d\ncount: 3\nnumbit: 8\n"

FAULTS = [
    ("", {}, "f: the file is empty"),
    (" \n\n", {}, "f: the file holds no values"),
    ("id,value\n", {}, "f, line 1: found no numbers or cards"),
    (SPINS + "oops\n3\n", {}, "f, line 2001: 'oops' is not a number"),
    ("1\n2\noops\n3\n4\n", {}, "f, line 3: 'oops' is not a number"),
    ("1,x,3\n" + DICE, {}, "f, line 1: 'x' is not a number"),
    ("NaN\n" + SPINS, {}, "f, line 1: 'NaN' is not a number"),
    ("spin\nabout 7\n" + SPINS, {}, "f, line 2: 'about' is not a number"),
    (SPINS + "-\n", {}, "f, line 2001: '-' is not a number"),
    (SPINS + "\x1b]0;x\n", {}, r"f, line 2001: '\x1b' is not a number"),
    (SPINS.encode() + bytes(5000), {}, r"f, line 2001: '\x00\x00"),
    (SPINS.encode() + NOISE * 9, {}, "f, line 2001: "),
    (SPINS + "2.5\n", {}, "f, line 2001: '2.5' is not a whole number"),
    (SPINS + "1.000\n", {}, "f, line 2001: the point in '1.000' may mark thousands"),
    (SPINS + "4.29497E+09\n", {}, "f, line 2001: '4.29497E+09' has been through a float"),
    (SPINS + "1 2\n", {}, "f, line 2001: the row has 2 values where others have 1"),
    (SPINS + "9" * 5000, {}, "is wider than 256 bits"),
    ("12,345\n7\n1,002,003\n", {}, "f, line 1: '12,345' may be one number"),
    (DICE + "1,2\n" + DICE, {}, "f, line 501: the row has 2 values where others have 3"),
    ("1,2\n" + DICE, {"per_draw": 3}, "f, line 1: the row has 2 values where others have 3"),
    (DICE + "1,,2\n", {}, "f, line 501: a value is missing"),
    (DICE, {"per_draw": 7}, "f, line 500: the last draw has 2 values, not 7"),
    (DICE, {"positions": (2, 4)}, "f, line 1: the row has 3 values, too few for --positions"),
    (DICE + "1\n", {"positions": (1, 2)}, "f, line 501: the row has 1 value, too few"),
    (TABLE + "500,2024-01-01,\n", {}, "f, line 502: there is no value under v"),
    (TABLE + "500,2024-01\n", {}, "f, line 502: '500,2024-01' has 2 cells where other rows have 3"),
    (TABLE + "500,2024-01-01,3,4\n", {}, "f, line 502: '500,2024-01-01,3,4' has 4 cells"),
    (TABLE + '500,"x,3\n501,x,4\n', {}, "f, line 502: a quotation mark is not closed"),
    (TABLE + '500,"x,3\n501,"x",4\n', {}, "f, line 502: a quotation mark is not closed"),
    (TABLE + "Total,,9000\n\n", {}, "f, line 502: 'Total,,9000' looks like a row of totals"),
    (TABLE + ",,9000\n", {}, "f, line 502: ',,9000' looks like a row of totals"),
    (TABLE, {"columns": ("w",)}, "f: --column 'w' matches none of: id, date, v"),
    ("stake,spin\n5,3\n9,1\n5,2\n", {}, "values: stake, spin. Choose with --column"),
    ("id,v\n1,red\n2,black\n3,red\n", {}, "f: id looks like a row number"),
    ("d,v\n01/02/2024,1\n02/01/2024,2\n", {"order_by": "d"}, "line 2: '01/02/2024' may have"),
    ("d,v\n13/02/2024,1\n02/13/2024,2\n", {"order_by": "d"}, "line 3: '02/13/2024' has its day"),
    ('d,v\n999,1\n"1,000",2\n', {"order_by": "d"}, "line 3: '1,000' could hold a decimal mark"),
    ("d,v\n2024-01-01,1\nsoon,2\n", {"order_by": "d"}, "line 3: d 'soon' is not a date"),
    (
        "1\n37\n5\n",
        {"range": (0, 36)},
        "f, line 2: 37 is outside --range 0..36. The file holds 1..37; if it counts from one, "
        "pass --range 1..37.",
    ),
    ("2024-01-05 3\n2024-01-06 1 2\n2024-01-07 5 6 4\n", {}, "f, line 1: the lines start with a"),
    (SPINS, {"range": (0, 9)}, "is outside --range 0..9. The file holds 0..36"),
    ("1\n256\n", {"bits": 8}, "f, line 2: 256 does not fit in 8 bits"),
    ("5\n999999999\n", {}, "Pass --range LO..HI for scaled values, or --bits W"),
    ("7\n7\n7\n", {}, "f: every value is 7"),
    ("0.5\n0.25\n0.75\n1.5\n", {}, "f, line 4: '1.5' is neither a whole number nor a float"),
    ("0.5\n0.25\n0.75\nnan\n", {}, "f, line 4: 'nan' is not a number"),
    ("0.5\n0.25\n", {"range": (0, 36)}, "f: the file holds floats"),
    ("As Kd\n2c 3h\n1s 4d\n", {}, "f, line 3: '1s' is not a card"),
    (HEX + "12g4\n", {}, "f, line 21: 'g' is not a hex digit"),
    (HEX + "123\n\n", {}, "f, line 21: the hex data ends in the middle of a byte"),
    ("deadbeef\nfacade\nabcdef12\nfeedf00d\n", {}, "f: the hex groups differ in length"),
    ("01101001\n" * 20 + "01201001\n", {}, "f, line 21: '2' is not a bit"),
    (DIEHARDER + "1\n2\n", {}, "f, line 2: the header promises 3 values, but 2 follow"),
    (DIEHARDER + "1\n300\n2\n", {}, "f, line 5: 300 does not fit in 8 bits"),
    (b"\x01\xff", {}, "f: the data is 2 bytes long, less than one word"),
    (struct.pack("<3I", 1, 99, 2), {"range": (1, 6)}, "f: word 2, 99, is outside --range 1..6"),
    (NOISE, {"bits": 31}, "pass --bits 32 --range 0..2147483647"),
    (SPINS, {"format": "binary"}, "f: this is text, not binary"),
    (b"%PDF-1.7" + NOISE, {}, "f: this is a PDF document"),
    (gzip.compress(SPINS.encode())[:-30], {}, "f: the gzip data is cut short"),
    (zstd(SPINS.encode())[:-30], {}, "f: the zstd data is cut short"),
    (zipped({"a": SPINS})[:-30], {}, "f: the zip data is cut short"),
    (zipped({"a": SPINS, "b": "1\n2\nx\n3\n"}), {}, "f/b, line 3: 'x' is not a number"),
    (parquet(v=[1, 2, 3])[:-30], {}, "f: the Parquet data is cut short"),
    (parquet(v=[1, 2, None, 4]), {}, "f, row 3: there is no value under v"),
    (xlsx(s=[["v"], [1], [2], ["x"], [3]]), {}, "f, sheet s, line 4: 'x' is not a number"),
    (xlsx(s=[[2.0**60], [5]]), {"bits": 64}, "may have lost digits"),
    ("[1,\n2,\nnull,\n3]", {}, "f, line 3: 'null' is not a number"),
    ("[1,\n2,\n3", {}, "f, line 3: the JSON ends before it is complete"),
    ("// run 7\n[1, 2, 3]", {}, "f, line 1: text stands before the JSON"),
    ("[1,\n2,\n3]\n4", {}, "f, line 4: text follows the end of the JSON"),
    ('{"v":1}\n{"v":2}\n{"w":\n', {}, "the JSON ends before it is complete"),
    ('{"v":1}\n{"v":2}\n{"v" 3}\n', {}, "f, line 3: the JSON is broken or cut short"),
    ('{"v":1}\n{"v":5}\n{}\n{"v":2}\n', {}, "f, line 3: there is no value under v"),
    (json.dumps({"a": [1, 2, 3], "b": [4, 5, 6]}), {}, "both 'a' and 'b' could hold the values"),
    ("[" * 100_000, {}, "f, line 1: the JSON is nested over 32 deep"),
    ('{"a":' * 100_000, {}, "f, line 1: the JSON is nested over 32 deep"),
    ("words\n" * 150 + SPINS, {}, "f, line 151: over 100 lines of text"),
    ("1," * 20_000, {"columns": ("1",)}, "f: a table may have 10,000 columns at most"),
    (TABLE + "500," + "x" * (9 << 20), {}, "f, line 502: a row or value runs on for over 8 MiB"),
    (SPINS + "1" * (9 << 20), {"range": (0, 36)}, "f, line 2001: '1111111111111111"),
]


@pytest.mark.parametrize(("content", "hints", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_the_message(refusal, content, hints, message):
    assert message in refusal(content, **hints)


def test_lines_are_counted_across_chunks_and_quoted_breaks(refusal, tiny_chunks):
    tiny_chunks(5)
    table = 'v,note\r\n1,"a\r\nb"\r\n\r\n2,c\r\n3,c\r\n9,c\r\n'
    assert refusal(table, range=(1, 6)).startswith("f, line 7: 9 is outside")


def test_archives_may_not_nest_without_end(refusal):
    content = SPINS.encode()
    for _ in range(5):
        content = gzip.compress(content)
    assert "nested over 4 deep" in refusal(content)


@pytest.mark.parametrize("pack", [gzip.compress, zstd, lambda content: zipped({"a": content})])
def test_archives_may_not_expand_without_end(refusal, monkeypatch, pack):
    monkeypatch.setattr("certify.inputs.limits.FREE_EXPANSION_BYTES", 1 << 20)
    assert "unpacks to over 200 times its size" in refusal(pack(bytes(4 << 20)))


def test_a_sheet_with_one_distant_cell_is_refused_before_it_is_loaded(refusal):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["Z200000"] = 1
    book.save(file)
    assert "the workbook is too large" in refusal(file.getvalue())


def test_only_so_many_rows_are_sorted(refusal, monkeypatch):
    monkeypatch.setattr("certify.inputs.ordering.MAX_ORDERED_ROWS", 499)
    assert "--order-by sorts at most 499 rows" in refusal(TABLE, order_by="id")

"""Every form of file, and what it is taken to hold."""

import base64
import json
import pickle
import random
import struct

import numpy as np
import pyarrow as pa
import pytest

from tests.certify.inputs.savers import column, lines, parquet, xlsx

BYTES = random.Random(1).randbytes(960)
WORDS = list(struct.unpack("<240I", BYTES))
BITS = "".join(f"{byte:08b}" for byte in BYTES)


def wrapped(text, width):
    return column(text[at : at + width] for at in range(0, len(text), width))


@pytest.mark.parametrize(("bits", "code"), [(8, "B"), (16, "H"), (32, "I"), (64, "Q")])
@pytest.mark.parametrize(("endian", "mark"), [("little", "<"), ("big", ">")])
def test_binary_words(read, bits, code, endian, mark):
    data = read(BYTES, bits=bits, endian=endian)
    words = data.rows.read(0, data.count)
    assert (data.kind, data.bits, data.size, words.itemsize) == ("raw", bits, 2**bits, bits // 8)
    assert words.tolist() == [word for (word,) in struct.iter_unpack(mark + code, BYTES)]


def test_a_plain_binary_file_is_used_in_place_and_its_spare_bytes_are_noted(read):
    data = read(BYTES + b"xyz")
    assert (data.rows.file.url, data.count, data.line_of(0)) == (data.name, 240, None)
    assert data.notes == ["Left out 3 bytes after the last whole word."]


def test_a_range_on_binary_gives_narrow_words_or_draws(read):
    narrow = read(struct.pack("<3I", 1, 2**15 - 1, 7), range=(0, 2**15 - 1))
    assert (narrow.kind, narrow.bits, narrow.rows.read(0, 3).dtype) == ("raw", 15, np.uint16)
    dice = read(bytes([1, 6, 3, 2]), bits=8, range=(1, 6), per_draw=2)
    assert (dice.kind, dice.rows.read(0, 2).tolist()) == ("draws", [[0, 5], [2, 1]])


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("bits", BITS),
        ("bits", wrapped(BITS, 1)),
        ("bits", "Bits from run 7\n" + wrapped(BITS, 25)),
        ("hex", BYTES.hex()),
        ("hex", "value\n" + wrapped(BYTES.hex().upper(), 61)),
        ("hex", BYTES.hex(" ")),
        ("hex", BYTES.hex(":")),
        ("base64", base64.encodebytes(BYTES)),
        ("base64", "data\n" + wrapped(base64.urlsafe_b64encode(BYTES).decode(), 50)),
        ("base64", b"\n".join(base64.b64encode(BYTES[at : at + 32]) for at in range(0, 960, 32))),
        ("base64", b"-----BEGIN X-----\n" + base64.encodebytes(BYTES) + b"-----END X-----\n"),
        ("dieharder", "#==\n# mt\ntype: d\ncount: 240\nnumbit: 32\n" + column(WORDS)),
        ("text", column(WORDS)),
        ("text", column(f"0x{word:X}" for word in WORDS)),
        ("text", column(word - 2**32 * (word >= 2**31) for word in WORDS)),
        ("json", json.dumps(WORDS)),
    ],
    ids=lambda case: case if len(case) < 10 else "",
)
def test_the_same_words_in_every_spelling(read, form, text):
    data = read(text)
    assert (data.format, data.kind, data.bits, data.range_source) == (form, "raw", 32, "implied")
    assert data.rows.read(0, 999).tobytes() == BYTES


@pytest.mark.parametrize("bits", [15, 16, 24, 31, 48, 53, 63, 64])
def test_a_filled_width_is_implied(read, bits):
    source = random.Random(bits)
    words = [source.getrandbits(bits) for _ in range(500)]
    data = read(column(words))
    assert (data.bits, data.rows.read(0, 500).tolist()) == (bits, words)


def test_a_range_just_short_of_a_width_is_not_taken_for_it(read):
    source = random.Random(2)
    data = read(column([0, 59_999, *(source.randrange(60_000) for _ in range(3000))]))
    assert (data.kind, data.size, data.range_source) == ("draws", 60_000, "inferred")


def test_wide_words_are_split_in_byte_order(values, read):
    assert values(column([2**64 * 5 + 7]), bits=128) == [7, 5]
    assert values(column([2**64 * 5 + 7]), bits=128, endian="big") == [5, 7]
    assert values(column([0x0102]), bits=72) == [2, 1, 0, 0, 0, 0, 0, 0, 0]
    assert [read("5\n7\n", bits=128).line_of(row) for row in range(4)] == [1, 1, 2, 2]


def test_values_at_the_edge_of_64_bits_are_exact(values):
    edges = [2**63, 10**19 - 1, 10**19, 2**64 - 1, 2**64, 2 * 10**19, 3 * 10**19, 2**256 - 1, 5]
    assert values(column(edges), range=(0, 2**256 - 1)) == [[edge] for edge in edges]


def test_zeros_and_ones_with_a_range_are_draws(values):
    assert values("0\n1\n1\n", range=(0, 1)) == values("011", range=(0, 1)) == [[0], [1], [1]]
    assert values("3141\n59\n", range=(0, 9)) == [[3], [1], [4], [1], [5], [9]]
    assert values("01\n06\n03\n", range=(1, 6)) == [[1], [6], [3]]


def test_floats_with_few_places_are_exact(read):
    data = read("0.29\n0.575\n1.000\n5.8e-1\n0\n")
    assert (data.size, data.coarse, data.values) == (1000, False, "floats")
    assert data.rows.read(0, 5).ravel().tolist() == [290, 575, 0, 580, 0]
    assert "1 value of exactly 1" in data.notes[0]


def test_long_floats_give_their_53_bits(read):
    words = [word * 2**21 + 12345 for word in WORDS]
    data = read(column(word / 2**53 for word in words))
    assert (data.size, data.coarse, data.range_source) == (2**53, True, "implied")
    assert data.rows.read(0, 240).ravel().tolist() == words


@pytest.mark.parametrize(
    "text",
    [
        "0,25\n0,5\n0,125\n0,75\n",
        "u\n0,25\n5,0E-01\n0,125\n0,75\n",
        "n;u\n1;0,25\n2;0,5\n3;0,125\n4;0,75\n",
        'n,u\n1,"0,25"\n2,"0,5"\n3,"0,125"\n4,"0,75"\n',
        "0,25 0,5 0,125 0,75",
        "0.25,.5,0.125,0.750",
        parquet(u=pa.array([0.25, 0.5, 0.125, 0.75], pa.float32())),
        xlsx(one=[[0.25], [0.5], [0.125], [0.75]]),
    ],
    ids=range(8),
)
def test_floats_with_either_decimal_mark(values, text):
    assert values(text) == [[250], [500], [125], [750]]


@pytest.mark.parametrize(
    "hand", ["Ac 10h Td Ks", "AC,TH,10D,KS", "a♣|10♥|t♦|K♠", "A♣\ufe0f-♥10-T♢-K♤", "Ac\xa0Th Td Ks"]
)
def test_cards(read, hand):
    data = read(column([hand] * 3))
    assert (data.values, data.size, data.range_source) == ("cards", 52, "implied")
    assert data.rows.read(0, 3).tolist() == [[0, 38, 37, 51]] * 3


def test_one_decimal_place_after_a_comma_is_not_a_pair(values):
    tenths = [word % 10 for word in WORDS]
    assert values(column(f"0,{tenth}" for tenth in tenths)) == [[tenth] for tenth in tenths]
    assert values("0,1\n1,0\n0,0\n") == [[0, 1], [1, 0], [0, 0]]


def test_wide_hex_numbers_are_not_a_string_of_bytes(values):
    numbers = [int.from_bytes(BYTES[at : at + 32]) for at in range(0, 960, 32)]
    assert values(column(map(hex, numbers)), range=(0, 2**256 - 1)) == [[n] for n in numbers]


def test_a_field_that_comes_late_is_noted(read):
    records = [{"v": word % 37} for word in WORDS] + [{"v": 1, "w": 2}]
    (sentence,) = read(column(map(json.dumps, records))).left_out
    assert "w holds 1 draw from line 241" in sentence


def test_double_zero_is_its_own_pocket_unless_all_are_padded(values):
    assert values("0\n00\n5\n36\n") == [[0], [37], [5], [36]]
    assert values("00\n05\n36\n") == [[0], [5], [36]]


def test_a_dash_is_a_sign_only_before_a_value(values):
    assert values("-1 2 -3\n4-5-6\n7 - 8 - 9\n") == [[-1, 2, -3], [4, 5, 6], [7, 8, 9]]


def test_ragged_and_long_lines_are_a_stream(read, values):
    assert values("4 1 3\n9\n2 6\n") == [[4], [1], [3], [9], [2], [6]]
    assert values("4 1 3\n9\n2 6\n", per_draw=2) == [[4, 1], [3, 9], [2, 6]]
    assert values("4,1\n3,9\n2\n", format="integers") == [[4], [1], [3], [9], [2]]
    shoes = lines([[word % 52 for word in WORDS]] * 3)
    assert (read(shoes).per_draw, read(shoes, copies=8).per_draw) == (1, 240)


def test_a_counter_that_is_the_data_is_kept(values):
    counter = [[n] for n in range(100, 130)]
    assert values(lines(counter)) == counter
    assert values("id,value\n" + lines((at, n) for at, (n,) in enumerate(counter))) == counter
    assert values("time,value\n" + lines(("2024-01-01", n) for (n,) in counter)) == counter
    triples = [[n, n + 1, n + 2] for n in range(0, 90, 3)]
    assert values(lines(triples)) == triples


def test_columns_and_positions(values):
    table = "Ball 2,x,Ball 10,Ball 1,cell\n5,0,6,4,7 8 9\n2,0,3,1,3 2 1\n"
    assert values(table, columns=("ball*",)) == [[4, 5, 6], [1, 2, 3]]
    assert values(table, columns=("BALL_10", "1")) == [[6, 5], [3, 2]]
    assert values(table, columns=("cell",), positions=(2, 3)) == [[8, 9], [2, 1]]
    assert values("Winning Numbers\n1 2\n4 3\n", columns=("winning numbers",)) == [[1, 2], [4, 3]]
    assert values("n,h\n1,deadbee0\n2,000000f1\n", columns=("h",), bits=32) == [0xDEADBEE0, 0xF1]


@pytest.mark.parametrize(
    "keys",
    [
        ["10", "-2", "9.5", "10"],
        [2**62 + 1, 5, 2**62, 2**62 + 1],
        ["2024-02-01", "2023-12-31", "2024-01-02", "2024-02-01"],
        ["01/02/2024", "31/12/2023", "02/01/2024", "01/02/2024"],
        ["2/1/24", "12/31/23", "1/2/24", "2/1/24"],
        ["1.2.2024", "1.12.2023", "2.1.2024", "1.2.2024"],
        ["Feb 1, 2024", "31-Dec-23", "Tue 2 January 2024", "1 févr. 2024"],
        ["1:00 PM", "12:30 AM", "11:59:59.5", "13:00"],
        ["2024-01-01T10:00Z", "2024-01-01T11:00+02:00", "1 Jan 2024 09:30", "2024-01-01 10:00"],
    ],
)
def test_order_by_is_stable_and_remembers_lines_and_keys(read, keys):
    data = read("key;v\n" + lines(zip(keys, [3, 1, 2, 0], strict=True), ";"), order_by="key")
    assert data.rows.read(0, 4).ravel().tolist() == [1, 2, 3, 0]
    assert [data.line_of(row) for row in range(4)] == [3, 4, 2, 5]
    assert data.key_of(0) == str(keys[1])


def test_sorting_in_several_passes(values, monkeypatch):
    monkeypatch.setattr("certify.inputs.ordering._BLOCK_BYTES", 40)
    rows = [(word, word % 1000, word % 7) for word in WORDS]
    assert values("k,a1,a2\n" + lines(rows), order_by="k") == [[a, b] for _, a, b in sorted(rows)]


def test_lines_of_values(read):
    data = read("title\n\n1 2 3\n\n4\n5 6\n", per_draw=2)
    places = [(row, place) for row in range(3) for place in range(2)]
    assert [data.line_of(*place) for place in places] == [3, 3, 3, 5, 6, 6]
    pretty = read(json.dumps([[1, 2], [4, 3], [5, 6]], indent=1))
    assert [pretty.line_of(row) for row in range(3)] == [2, 6, 10]
    sheet = read(xlsx(one=[[], [], [None, "v"], [None, 4], [], [None, 2]]))
    assert [sheet.line_of(row) for row in range(2)] == [4, 6]


def test_rows_are_fresh_and_travel_between_processes(read):
    rows = pickle.loads(pickle.dumps(read("1 2\n4 3\n5 6\n").rows))
    first = rows.read(1, 5)
    assert first.flags.c_contiguous
    first[:] = 0
    assert rows.read(1, 5).tolist() == [[3, 2], [4, 5]]
    assert rows.read(3, 1).shape == (0, 2)


def test_the_account_of_a_table(read):
    data = read("Dice\nid;date;d1;d2\n1;2024-01-01;3;4\n2;2024-01-02;6;1\n".encode("utf-16"))
    assert dict(data.description) == {
        "Encoding": "UTF-16",
        "Separator": "semicolon",
        "Header": "line 2",
        "Columns used": "d1, d2",
        "Columns ignored": "id (row number); date (date or time)",
        "Values": "whole numbers",
    }
    assert data.notes == ["Skipped 1 line of text above the values, from line 1: 'Dice'."]

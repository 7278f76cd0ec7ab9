"""The readers' kernels and quick paths, each against a plain version."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify.errors import InputError
from certify.inputs.arrow import pa
from certify.inputs.cards import hand
from certify.inputs.cells import Cells, buffers
from certify.inputs.dates import _each_cell, both_readings
from certify.inputs.documents import Document
from certify.inputs.faults import Fault
from certify.inputs.splitting import cuts_in, split
from certify.inputs.spool import runs_of
from certify.inputs.tokens import _short_numbers
from certify.logs.names import keys_of
from certify.logs.rows import _hands
from games.cards import NO_CARD


def column(texts):
    return pa.array(texts, pa.string())


@given(st.text("a,\né", max_size=20), st.integers(1, 20))
def test_cuts_are_the_line_ends_and_separators(some, times):
    text = (some * times).encode()
    cuts, lines = cuts_in(np.frombuffer(text, np.uint8), ord(","))
    assert cuts.tolist() == [0, *(each.start() for each in re.finditer(b"[,\n]", text))]
    assert lines == text.count(b"\n")


@given(st.lists(st.lists(st.text("ab é", max_size=30), min_size=2, max_size=4), min_size=1))
def test_lines_are_split_only_if_all_have_one_width(rows):
    def found(rows):
        columns = split("".join(f"{';'.join(row)}\n" for row in rows).encode(), ";", 3, [2, 0, 1])
        return columns and [each.to_pylist() for each in columns]

    alike = [[*row, ""][:3] for row in rows]
    assert found(alike) == [[row[place] for row in alike] for place in (2, 0, 1)]
    assert found(rows) == (found(alike) if rows == alike else None)


def test_many_lines_are_split_with_cells_of_any_length():
    sizes = np.random.default_rng(1).geometric([0.9, 0.2, 0.05], (1000, 3)) - 1
    rows = [[(f"{n}é" * size)[:size] for size in row] for n, row in enumerate(sizes)]
    columns = split("".join(f"{','.join(row)}\n" for row in rows).encode(), ",", 3, range(3))
    assert [(*each.to_pylist(),) for each in columns] == [*zip(*rows, strict=True)]


@given(st.lists(st.from_regex(r"\n?[0-9]{0,8}[ x/:]?", fullmatch=True), min_size=1))
def test_short_numbers_are_read_up_to_the_first_other_row(rows):
    odd = [not re.fullmatch(r"\n?\d{1,7}", row) for row in rows]
    plain = [int(row) for row in rows[: [*odd, True].index(True)]]
    assert _short_numbers(*buffers(column(rows))).tolist() == plain


@given(
    st.lists(st.tuples(st.sampled_from([0, 7, 8, 14, 21]), st.text("a\0", max_size=3))), st.data()
)
def test_distinct_cells_are_numbered_in_the_order_met(parts, data):
    texts = ["x" * size + end for size, end in parts]
    skipped = data.draw(st.integers(0, len(texts)))
    lines = np.arange(skipped, len(texts))
    distinct, codes = Cells("bet", column(texts)[skipped:], lines).distinct()
    met = list(dict.fromkeys(texts[skipped:]))
    assert distinct.array.to_pylist() == met
    assert distinct.lines.tolist() == [texts.index(text, skipped) for text in met]
    assert codes.tolist() == [met.index(text) for text in texts[skipped:]]


def test_many_distinct_cells_stay_apart():
    numbers = np.random.default_rng(1).integers(0, 5000, 20_000)
    texts = [f"{number:>{number % 12}}" for number in numbers]
    distinct, codes = Cells("stake", column(texts), numbers).distinct()
    assert (len(distinct), distinct.array.take(codes).to_pylist()) == (len({*texts}), texts)


@given(st.lists(st.tuples(st.sampled_from([0, 2, 2, 3]), st.integers(0, 2))), st.integers(1, 40))
def test_runs_give_back_each_rows_line(some, times):
    counts = np.array([count for count, _ in some], np.int32).repeat(times)
    lines = np.cumsum(np.array([step for _, step in some], int).repeat(times))
    found = [
        (first + n * length, line + n * step, length)
        for first, line, step, length, rows in runs_of(counts, lines).tolist()
        for n in range(rows)
    ]
    rows = zip(np.cumsum(counts) - counts, lines, counts, strict=True)
    assert found == [row for row in rows if row[2]]


@given(st.lists(st.lists(st.sampled_from(["Ah", "td", "10c", "K♠", "0s", "x", " ", " ", ","]))))
def test_hands_are_read_as_by_the_exact_rule_or_left_to_it(parts):
    texts = ["Ah Td", "Ah,Td 5c", "Ah Td 5x", "AhxTd", "Ah 0s", *map("".join, parts)]
    rows, odd = _hands(*buffers(column(texts)), 8, NO_CARD)
    assert odd[:5].tolist() == [False, False, True, True, True]
    for at in np.flatnonzero(~odd):
        cards = hand(NO_CARD, texts[at])
        assert rows[at].tolist() == cards + [NO_CARD] * (8 - len(cards))


@given(st.lists(st.sampled_from(["T7", "7", "07"]) | st.text("019T", max_size=9)), st.booleans())
def test_an_id_has_one_key_whatever_stands_around_it(ids, by_width):
    def keys(texts):
        found = keys_of(Cells("round", column(texts), np.arange(len(texts))), by_width)
        return [*zip(*found, strict=True)]

    assert keys(ids) == [keys([f" {each}"])[0] for each in ids]


DAYS = [
    "2024-02-29 ",
    "2024-02-29T",
    "2024-03-29 ",
    "01/02/2024 ",
    "13/02/2024 ",
    "1 Feb 2024, ",
    "",
]
CLOCKS = [
    "00:00:00",
    "23:59:59",
    "09:10:11",
    "24:00:00",
    "10:00:60",
    "9:10:11",
    "10:00 pm",
    "10:11",
]
SPOILT = ["10:60:00", "25:00:00", "1a:00:00", "10;00:00", "10:0::00", "10:00:0/"]


@given(st.lists(st.tuples(st.sampled_from(DAYS), st.lists(st.sampled_from(CLOCKS * 9 + SPOILT)))))
def test_the_times_of_one_day_are_read_as_each_would_be_alone(days):
    texts = ["", *(day + clock for day, clocks in days for clock in clocks)]

    def outcome(read):
        try:
            return read(Cells("time", column(texts), np.arange(len(texts))), None).tolist()
        except Fault as fault:
            return str(fault), fault.line

    assert outcome(both_readings) == outcome(_each_cell)


def records(late, between=",\n", brackets="[]"):
    rows = [json.dumps({"note": "a b", "v": n % 7}) for n in range(60)]
    return brackets[:1] + between.join([*rows[:50], late, *rows[50:]]) + brackets[1:]


@pytest.mark.parametrize("form", [(",\n", "[]"), (",", "[]"), (",\n\n", "[]"), ("\n", "")])
@pytest.mark.parametrize(
    "late",
    [
        *(f'{{"v": {v}}}' for v in ("5", "5.0", '"5"', "5.5", "true", "null", "[5]", "9", 2**64)),
        *(f'{{"note": {note}, "v": 5}}' for note in ("1x", '"\\udc00"', "[1 2]", "{}", '"7"')),
        '{"v": 1, "v": 5}',
        '\n{"v": 9}',
        "{}",
        "null",
        "5",
    ],
)
def test_arrow_reads_json_records_as_python_does(read, tiny_chunks, monkeypatch, form, late):
    def outcome():
        try:
            data = read(records(late, *form), range=(0, 6))
        except InputError as error:
            return str(error).partition("/f")[2]
        return data.rows.read(0, 99).tolist(), [*map(data.line_of, range(61))], data.left_out

    tiny_chunks(200)
    taken, by_arrow = [], Document._typed_like
    monkeypatch.setattr(Document, "_typed_like", lambda *a: taken.append(by_arrow(*a)) or taken[-1])
    quick = outcome()
    assert any(taken) or isinstance(quick, str)
    monkeypatch.setattr(Document, "_typed_like", lambda *_: None)
    monkeypatch.setattr("certify.inputs.outline._note_spacing", lambda *_: None)
    assert outcome() == quick


@pytest.mark.parametrize("brackets", ["[]", '{"a":}'])
def test_json_may_be_nested_32_deep(read, refusal, brackets):
    def nested(depth):
        inner = "[" * (depth - 2) + "]" * (depth - 2)
        if brackets == "[]":
            return f'[{{"v": 1, "x": {inner}}}, {{"v": 2}}]'
        return f'{{"x": {{"y": {inner}}}, "v": [1, 2, 1]}}'

    assert read(nested(32), columns=("v",)).size == 2
    assert "nested over 32 deep" in refusal(nested(33), columns=("v",))

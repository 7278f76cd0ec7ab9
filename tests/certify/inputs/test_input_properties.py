"""Any bytes end in a result or a clear error, and any values survive every format."""

import base64
import gzip
import json
import os
import re

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from certify.errors import InputError
from certify.inputs import FORMATS
from certify.inputs.containers import _SIGNATURES
from games.cards import spell
from tests.certify.inputs.savers import column, lines, parquet, xlsx, zipped, zstd

thorough = settings(max_examples=int(os.environ.get("CERTIFY_EXAMPLES", 250)))

HINTS = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "format": st.sampled_from(FORMATS),
        "bits": st.sampled_from([1, 8, 31, 32, 64, 72, 128]),
        "endian": st.just("big"),
        "range": st.sampled_from([(0, 1), (1, 6), (0, 255), (-5, 99), (0, 2**64 - 1), (1, 2**70)]),
        "per_draw": st.integers(1, 3),
        "copies": st.just(1),
        "columns": st.sampled_from([("a",), ("*",), ("2", "1")]),
        "positions": st.sampled_from([(1, 1), (2, 3)]),
        "order_by": st.sampled_from(["a", "1"]),
    },
).flatmap(
    lambda hints: st.sets(st.sampled_from([*hints, ""]), max_size=3).map(
        lambda kept: {name: hints[name] for name in kept if name}
    )
)
PIECES = [*'0123456789,,;; \t\n\n\n\r"|-.e[]{}:=#ab\0\x1e♠é²', "As", "10h", "0.5", "0,25", "00"]
PIECES += [
    "2024-01-02",
    "1/2/24",
    "null",
    '"a":',
    "9" * 20,
    "0x1f",
    "1e999",
    "numbit: 8\ntype: d\n",
]
TABLE = [["a", "b1", "b2"], *([at, at * 7 % 5, at * 3 % 4] for at in range(15))]
SOUND = [
    lines(TABLE).encode(),
    lines(TABLE, "; ").encode("utf-16"),
    lines(TABLE[1:], " ").encode(),
    json.dumps({"a": TABLE[1:]}).encode(),
    column(json.dumps({"a": a, "b": [b, c]}) for a, b, c in TABLE[1:]).encode(),
    b"type: d\ncount: 3\nnumbit: 8\n1\n2\n3\n",
    base64.encodebytes(bytes(range(0, 256, 3))),
    gzip.compress(lines(TABLE).encode(), mtime=0),
    zstd(lines(TABLE).encode()),
    zipped({"a": lines(TABLE)}),
    parquet(a=[1, 2, 3], b=[[1, 2], [3, 4], [5, 6]]),
    xlsx(one=TABLE),
]


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SOUND))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(content)))
        patch = draw(st.binary(max_size=3) | st.sampled_from(PIECES).map(str.encode))
        content = (
            content[:at] + patch + content[at + draw(st.sampled_from([0, 1, len(patch), 999])) :]
        )
    return content


def ends_well(read_all, content, hints):
    try:
        sets = read_all(content, **hints)
    except InputError as error:
        message = str(error)
    else:
        for data in sets:
            rows = data.rows.read(0, data.count)
            assert len(rows) == data.count > 0
            assert int(rows.max()) < data.size
            assert (data.line_of(data.count - 1) or 1) >= 1
        return
    assert message.isprintable()


@thorough
@given(st.binary(max_size=200) | damaged(), HINTS)
def test_any_bytes(read_all, content, hints):
    ends_well(read_all, content, hints)


@thorough
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), HINTS)
def test_any_text(read_all, content, hints):
    ends_well(read_all, content, hints)


@st.composite
def draws(draw):
    low = draw(st.sampled_from([0, 1, -3, 1000, -(2**70)]))
    high = low + draw(st.sampled_from([1, 5, 36, 255, 256, 2**32, 2**64 - 1, 2**64, 2**255]))
    length = draw(st.integers(1, 5))
    row = st.lists(st.integers(low, high), min_size=length, max_size=length)
    return low, high, draw(st.lists(row, min_size=1, max_size=8))


def names(rows):
    return [f"v{place}" for place in range(len(rows[0]))]


def as_text(rows):
    return [[str(value) for value in row] for row in rows]


SAVERS = [
    lambda rows: lines([names(rows), *rows]),
    lambda rows: lines([names(rows), *rows], "\t", "\r\n").encode("utf-16"),
    lambda rows: "at;draw\n" + lines((("2024-01-01", "|".join(r)) for r in as_text(rows)), ";"),
    lambda rows: zstd(lines(rows, " ").encode()),
    lambda rows: " ".join(str(value) for row in rows for value in row),
    lambda rows: json.dumps(rows, indent=1),
    lambda rows: json.dumps([value for row in rows for value in row]),
    lambda rows: json.dumps([{"draw": row} for row in rows]),
    lambda rows: parquet(draw=as_text(rows)),
    lambda rows: xlsx(one=[names(rows), *as_text(rows)]),
]


@thorough
@given(draws(), st.sampled_from(SAVERS))
def test_draws_survive(values, drawn, save):
    low, high, rows = drawn
    assert values(save(rows), range=(low, high), per_draw=len(rows[0])) == rows


ENCODERS = {
    "binary": bytes,
    "hex": lambda content: content.hex("\n", 5),
    "base64": base64.encodebytes,
    "bits": lambda content: " ".join(f"{byte:08b}" for byte in content),
    "dieharder": lambda content: f"type: d\ncount: {len(content)}\nnumbit: 8\n{column(content)}",
    "text": column,
    "parquet": lambda content: parquet(v=pa.array(list(content), pa.uint8())),
}


@thorough
@given(st.binary(min_size=1, max_size=150), st.sampled_from(list(ENCODERS)))
@example(b"PK\x05\x06", "binary")
def test_bytes_survive(values, content, form):
    if form == "binary" and any(re.match(sign, content, re.S) for sign in _SIGNATURES.values()):
        # Packed data looks random, so what may be a damaged archive is never tested as raw bytes.
        with pytest.raises(InputError):
            values(content, format=form, bits=8)
    else:
        assert values(ENCODERS[form](content), format=form, bits=8) == list(content)


@given(st.lists(st.integers(0, 2**53 - 1), max_size=20), st.sampled_from(".,"))
def test_floats_survive(values, words, mark):
    words = [2**52 + 1, *words]
    text = column(word / 2**53 for word in words).replace(".", mark)
    assert values(text, format="floats") == [[word] for word in words]


@given(st.lists(st.permutations(range(52)), min_size=2, max_size=3), st.sampled_from(" ,;|-\t"))
@settings(max_examples=25)
def test_decks_survive(values, decks, separator):
    assert values(column(spell(deck).replace(" ", separator) for deck in decks)) == decks


def outcome(read, content, hints):
    try:
        data = read(content, **hints)
    except InputError as error:
        return re.sub(r"^\S*/f", "", str(error))
    places = [data.line_of(row) for row in range(data.count)]
    return data.rows.read(0, data.count).tolist(), places, data.notes, len(data.left_out)


REMARKS = ["", "ok", '"a, b"', '"one\n7,8,9\n"', '"""x""\r\n"', '5" tall', '"x" y']


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 36), st.sampled_from(REMARKS)), min_size=3, max_size=25),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["", "9,x,", "9,37,", '9,1,"open', "9"]),
    st.integers(1, 30),
)
def test_neither_values_nor_lines_nor_errors_depend_on_the_cuts(read, rows, end, spoilt, size):
    body = [f"{at},{value},{remark}" for at, (value, remark) in enumerate(rows)]
    text = end.join(["id,v,note", *["0,0,"] * 3, *body, spoilt])
    hints = {"range": (0, 36), "columns": ("v",)}
    whole = outcome(read, text, hints)
    if not spoilt:
        assert whole[0][3:] == [[value] for value, _ in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("certify.inputs.scanning.SPAN_BYTES", (2 * size, 2 * size))
        patch.setattr("certify.inputs.delimited._BATCH_BYTES", size)
        assert outcome(read, text, hints) == whole


@pytest.mark.parametrize("joint", [" ", ",", ", ", "\t", "-", " - ", ";"])
def test_a_line_too_long_to_hold_is_read_in_pieces(read, monkeypatch, joint):
    rows = [[at * 7 % 11 + row for at in range(9000)] for row in range(3)]
    monkeypatch.setattr("certify.inputs.delimited._BATCH_BYTES", 3000)
    monkeypatch.setattr("certify.inputs.scanning.SPAN_BYTES", (7000, 7000))
    monkeypatch.setattr("certify.inputs.delimited._LONG_LINE", 5000)
    data = read(lines(rows, joint), range=(0, 20), copies=1000)
    assert (data.rows.read(0, 3).tolist(), data.line_of(2, 8999)) == (rows, 3)

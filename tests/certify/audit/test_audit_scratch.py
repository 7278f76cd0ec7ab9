"""What an audit puts in the temporary folder comes back as it was."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify.columns import order_by
from certify.inputs.spool import runs_of
from certify.logs.row_index import RowIndex
from certify.scratch import sorting
from certify.scratch.files import Scratch
from certify.scratch.spill import SpillFile


@given(st.data(), st.integers(1, 60), st.integers(0, 62), st.integers(-(2**62), 2**62))
def test_any_rows_come_back_from_a_spill_file(tmp_path_factory, data, count, bits, base):
    chance = np.random.default_rng(count)
    hands = np.full((count, 24), 255, np.uint8)
    hands[:, : bits % 24] = chance.integers(0, 52, (count, bits % 24))
    columns = {
        "amount": base + chance.integers(0, 1 << bits, count),
        "hand": hands,
        "bet": chance.integers(0, 2, count).astype(bool),
        "cards": hands[:, :6],
    }
    start = data.draw(st.integers(0, count - 1))
    stop = data.draw(st.integers(start, count))
    spill_file = SpillFile.of(columns, Scratch(str(tmp_path_factory.mktemp("spill_file"))))
    for name, column in columns.items():
        found = spill_file.column(name, start, stop)
        np.testing.assert_array_equal(found, column[start:stop], strict=True)


def test_a_spill_file_leaves_out_shared_bytes_and_notices_when_it_is_short(tmp_path):
    rows = {"id": (7 << 40) + np.arange(1000), "same": np.full(1000, -3)}
    spill_file = SpillFile.of(rows, Scratch(str(tmp_path)))
    (path,) = tmp_path.iterdir()
    assert path.stat().st_size == 2000 + 8
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(OSError, match="cut short"):
        spill_file.column("id", 0, 1000)


def test_rounds_and_lines_are_found_again_in_any_order(tmp_path):
    places, ids = RowIndex(), ["7", "tisch-ü-0001", "x" * 200, "12345678", "9", "10"]
    lines = np.array([2, 3, 7, 8, 2, 3])
    for part in (slice(0, 3), slice(3, 4), slice(4, 6)):
        runs = runs_of(np.ones(len(ids[part]), np.int32), lines[part] - 2)
        places.add(len(ids[part]), 2, Scratch(str(tmp_path)).put((pa.array(ids[part]), runs)))
    for rows in ([5, 0, 3, 1, 5, 2], [4], [2, 1]):
        rounds, found = places.of(np.array(rows, np.int32))
        assert rounds.to_pylist() == [ids[row] for row in rows]
        assert found.tolist() == lines[rows].tolist()


@given(st.lists(st.lists(st.integers(-5, 60), min_size=1, max_size=40), min_size=1, max_size=5))
def test_blocks_are_those_of_a_plain_sort_however_the_rows_came(tmp_path_factory, keys):
    scratch, runs, rows = Scratch(str(tmp_path_factory.mktemp("runs"))), [], []
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (("BLOCK_ROWS", 7), ("_FENCE", 3), ("_FENCES_AT_ONCE", 4)):
            patch.setattr(sorting, name, value)
        for own in keys:
            run = sorting.Run.of({"key": np.array(own), "row": np.arange(len(own))}, "key", scratch)
            runs.append(replace(run, added={"row": len(rows)}))
            rows += [(key, len(rows) + at) for at, key in enumerate(own)]
        blocks = sorting.blocks_between(runs, sorting.block_edges(runs, "round"))
        found = [block.load()["row"].tolist() for block in blocks]
    expected, last = [[]], None
    for key, row in sorted(rows):
        if len(expected[-1]) >= 7 and key != last:
            expected.append([])
        expected[-1].append(row)
        last = key
    assert found == expected


@pytest.mark.parametrize("group", [3, 2000])
def test_rows_near_their_place_or_far_from_it_are_ordered_alike(group):
    chance = np.random.default_rng(1)
    keys = np.arange(2000) // group * 10 + chance.integers(0, 3, 2000)
    ties = chance.integers(-2, 2, 2000)
    assert order_by(keys, ties).tolist() == sorted(range(2000), key=lambda i: (keys[i], ties[i]))

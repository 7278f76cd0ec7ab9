"""What an audit puts in the temporary folder comes back as it was."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify.logs.cells import Cells
from certify.logs.row_index import RowIndex
from certify.logs.sorting import order_by
from certify.logs.spill import SpillFile


@given(st.data(), st.integers(1, 60), st.integers(0, 62), st.integers(-(2**62), 2**62))
def test_any_rows_come_back_from_the_shelf(tmp_path_factory, data, count, bits, base):
    chance = np.random.default_rng(count)
    hands = np.full((count, 24), 255, np.uint8)
    hands[:, : bits % 24] = chance.integers(0, 52, (count, bits % 24))
    columns = {
        "amount": base + chance.integers(0, 1 << bits, count),
        "hand": hands,
        "bet": chance.integers(0, 2, count).astype(bool),
        "cards": hands[:, :6],
    }
    cut, start = data.draw(st.integers(1, count)), data.draw(st.integers(0, count - 1))
    stop = data.draw(st.integers(start, count))
    parts = [slice(cut), slice(cut, None)][: 1 + (cut < count)]
    spill_file = SpillFile(tmp_path_factory.mktemp("spill_file") / "rows")
    spill_file.put([columns])
    segment = spill_file.put(
        [{name: each[part] for name, each in columns.items()} for part in parts]
    )
    for name, column in spill_file.get(segment, start, stop).items():
        np.testing.assert_array_equal(column, columns[name][start:stop], strict=True)


def test_the_shelf_leaves_out_shared_bytes_and_notices_a_short_file(tmp_path):
    spill_file = SpillFile(path := tmp_path / "rows")
    segment = spill_file.put([{"id": (7 << 40) + np.arange(1000), "same": np.full(1000, -3)}])
    assert path.stat().st_size == 2000
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(OSError, match="cut short"):
        spill_file.get(segment, 0, 1000)


def test_rounds_and_lines_are_found_again_in_any_order(tmp_path):
    places, ids = (
        RowIndex(tmp_path / "places"),
        ["7", "tisch-ü-0001", "x" * 200, "12345678", "9", "10"],
    )
    lines = np.array([2, 3, 7, 8, 2, 3])
    for part in (slice(0, 3), slice(3, 4), slice(4, 6)):
        spelt = [each.encode() for each in ids[part]]
        stops = np.cumsum([len(each) for each in spelt], dtype=np.int32)
        starts = np.append(0, stops[:-1]).astype(np.int32)
        text = np.frombuffer(b"".join(spelt), np.uint8)
        places.add(Cells("round", text, starts, stops, lines[part]))
    for rows in ([5, 0, 3, 1, 5, 2], [4], [2, 1]):
        rounds, found = places.of(np.array(rows, np.int32))
        assert rounds.to_pylist() == [ids[row] for row in rows]
        assert found.tolist() == lines[rows].tolist()


@pytest.mark.parametrize("group", [3, 2000])
def test_rows_near_their_place_or_far_from_it_are_ordered_alike(group):
    chance = np.random.default_rng(1)
    keys = np.arange(2000) // group * 10 + chance.integers(0, 3, 2000)
    ties = chance.integers(-2, 2, 2000)
    assert order_by(keys, ties).tolist() == sorted(range(2000), key=lambda i: (keys[i], ties[i]))

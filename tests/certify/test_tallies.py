"""Typed tallies, as they are stored and added."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from certify.folder import Folder
from certify.pipeline.fixed_point import digits_of, from_floats, to_floats
from certify.pipeline.tallies import WORKING_ROWS, BlockTally, stored_as
from rng.arrays import Array


@dataclass(frozen=True)
class Inner:
    words: str
    columns: dict[str, Array]


@dataclass(frozen=True)
class Outer(BlockTally):
    count: int = field(metadata=stored_as("the count"))
    absent: Array | None
    rows: list[Inner] = field(metadata=WORKING_ROWS)


def test_a_tally_comes_back_from_its_folder_as_it_was(tmp_path):
    tally = Outer(3, None, [Inner("a/b", {"x/y": np.array([5], np.uint8)}), Inner("", {})])
    folder = Folder.at(tmp_path)
    folder.write_tally("block", tally.arrays())
    folder.write_working_rows("block", tally.working_rows())
    assert list(folder.read_tally("block")) == ["the count"]
    assert Outer.read(folder.read_tally("block") | folder.read_working_rows("block")) == tally
    assert Outer.read(folder.read_tally("block")) is None


@given(st.lists(st.floats(-(2.0**140), 2.0**140), min_size=1, max_size=20))
def test_fixed_point_numbers_add_up_exactly(values):
    numbers = from_floats(np.array(values))
    digits = digits_of(numbers).sum(axis=0).tolist()
    steps = sum(digit << 48 * place for place, digit in enumerate(digits))
    assert steps == sum(int(Fraction(value) * 2**48) for value in values)
    assert np.abs(to_floats(numbers) - values).max() < 2.0**-48

"""Data sets that are columns of one file."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product, starmap

from certify.errors import InputError
from certify.inputs import Data, Hints
from certify.inputs.faults import listed
from certify.inputs.where import exclude_each_other


def refuse_overlap(sets: Sequence[tuple[str, Data, Hints]]) -> None:
    """Of the data sets of one file, with their names. A column that is tested twice would seem to
    copy itself, and the vendor would fail for the lab's slip."""
    for (name, one, own), (other, two, theirs) in combinations(sets, 2):
        shared = [column for column in one.columns if column in two.columns]
        if one.columns and two.columns and not shared:
            continue
        if any(starmap(exclude_each_other, product(own.where, theirs.where))):
            continue
        if own.positions and theirs.positions:
            starts, ends = zip(own.positions, theirs.positions, strict=True)
            if max(starts) > min(ends):
                continue
        if (own.positions or theirs.positions) and one.columns != two.columns:
            continue  # positions count from different columns
        what = f"{listed(shared)} of {one.name}" if shared else f"the values of {one.name}"
        raise InputError(
            f"{name} and {other} both read {what}, so each would seem to copy the other. Declare "
            "each file and column once."
        )


def left_out(sets: Sequence[tuple[str, Data, Hints]]) -> Iterator[str]:
    """What none of one file's data sets reads, as sentences for page one. They use the data sets'
    names, which a replay keeps wherever the file has moved."""
    name, first, _ = sets[0]
    yield from (f"{own}: {sentence}" for own, data, _ in sets for sentence in data.left_out)
    used = {column for _, data, _ in sets for column in data.columns}
    if unused := [column for column in first.unused_columns if column not in used]:
        yield f"{name}: these columns hold values, and were not tested: {listed(unused)}."
    if all(hints.positions for *_, hints in sets):
        spans = [" to ".join(map(str, dict.fromkeys(h.positions or ()))) for *_, h in sets]
        yield f"{name}: only these positions of each row were tested: {listed(spans)}."

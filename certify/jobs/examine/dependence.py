"""Compares the columns of a data set with each other, and data sets with each other.

The comparisons read a bounded number of rows, so they all run as one task. What they leave out is
said beside the verdict.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from certify.jobs.examine.sample import Sample
from rng.arrays import Array
from rng.battery import Flaw
from rng.catalogue import records_in
from rng.outcomes import BLOCK_VALUES, columns
from rng.outcomes.block import Block
from rng.outcomes.columns import LEAST_ROWS, ColumnComparison, ColumnTest, ComparedColumn
from rng.outcomes.design import Design
from rng.record import StatisticalTest
from rng.stats import tails
from rng.stats.result import Result, too_few

MOST_COLUMNS = 64
_MOST_ROWS, _MOST_PAIRED_ROWS, _STRETCHES = 1 << 20, 1 << 26, 16
_MOST_NAMED = 8
_CERTAIN = math.log(1e-9)
_COLUMNS, _OTHERS = "its columns", "other data sets"
_TESTS = records_in("rng.outcomes", ColumnTest)
_WITHIN_DRAWS = [test for test in _TESTS if test.within_draws]

STREAM_COVERAGE = StatisticalTest(
    id="stream-coverage",
    version=2,
    description="Not a test. It marks columns or data sets that were never compared.",
    source="",
    topic="independence",
    flaw="dependence",
    least_data="None",
    only_marks_a_gap=True,
)


@dataclass
class Compared:
    """What was learnt of one data set. Each test comes with the flaw that its rejection means."""

    columns: list[tuple[Result, Flaw]] = field(default_factory=list)
    others: list[tuple[Result, Flaw]] = field(default_factory=list)
    not_run: list[Result] = field(default_factory=list)
    not_covered: list[str] = field(default_factory=list)

    @property
    def tests(self) -> list[Result]:
        return [*(test for test, _ in (*self.columns, *self.others)), *self.not_run]

    def leaves_out(self, about: str, sentence: str) -> None:
        """Columns that were never compared. The test that was not run keeps clauses off them."""
        self.not_covered.append(sentence)
        if all(test.about != about for test in self.not_run):
            self.not_run.append(Result(STREAM_COVERAGE.id, 0, reason=sentence, about=about))


def _width(sample: Sample) -> int:
    """Sorted draws give one column, of their middle values."""
    design = sample.design
    return 1 if design.unordered else design.shape.per_draw


def _has_columns(sample: Sample) -> bool:
    return sample.design.flat and _width(sample) > 1


def _stretches(count: int, pairs: int) -> list[range]:
    """The rows that are compared: all, or else evenly spaced stretches."""
    if count <= (most := min(_MOST_ROWS, _MOST_PAIRED_ROWS // pairs)):
        return [range(count)]
    length = most // _STRETCHES
    starts = ((count - length) * n // (_STRETCHES - 1) for n in range(_STRETCHES))
    return [range(start, start + length) for start in starts]


def _read(sample: Sample, stretches: Sequence[range], width: int, singly: bool = False) -> Block:
    """The first `width` values of the draws in these stretches. `singly` takes each value as a
    draw of its own."""
    design, view, parts = sample.design, sample.designed_rows, []
    per_draw = design.shape.per_draw
    together, step = per_draw if singly else 1, max(1, BLOCK_VALUES // per_draw)
    for stretch in stretches:
        stop = min(design.count, -(-stretch.stop // together))
        for start in range(stretch.start // together, stop, step):
            rows = view.read(start, min(step, stop - start))
            rows = rows[:, None] if rows.ndim == 1 else rows
            if singly:
                skip = start * together
                rows = rows.reshape(-1, 1, *rows.shape[2:])
                rows = rows[max(0, stretch.start - skip) : stretch.stop - skip]
            elif design.unordered:
                rows = Block(design, start, rows).rows[:, design.term_position :]
            parts.append(rows[:, :width].copy())
    values: Array = np.concatenate(parts)
    return Block(Design(design.shape, len(values)), 0, values)


def _columns(sample: Sample, block: Block, names: Sequence[str]) -> list[ComparedColumn]:
    values = block.rows if block.rows.ndim == 2 else block.rows[:, :, 0]
    return [
        ComparedColumn(name, sample.design, block.cells[:, place].copy(), values[:, place].copy())
        for place, name in enumerate(names)
    ]


def _result(
    test: ColumnTest, comparisons: Sequence[ColumnComparison], about: str
) -> tuple[Result, ColumnComparison]:
    worst = min(comparisons, key=lambda found: found.log_p)
    log_p = tails.bonferroni(worst.log_p, len(comparisons))
    return Result(test.id, worst.rows, log_p, about=about), worst


def _sampled(stretches: Sequence[range], count: int, what: str) -> list[str]:
    if (rows := sum(map(len, stretches))) == count:
        return []
    return [f"{what} were compared with each other on only {rows:,} of {count:,} rows."]


def _triples_only(count: int, what: str) -> list[str]:
    if count <= columns.EVERY_SET_UP_TO:
        return []
    most = "three" if count <= columns.EVERY_TRIPLE_UP_TO else "two"
    return [f"A rule that ties more than {most} {what} together could go unseen."]


def planned(sample: Sample, alone: bool) -> dict[str, str | None]:
    """As a battery's, for the tests that any comparison runs."""
    if sample.nist_only or (alone and not _has_columns(sample)):
        return {}
    short = too_few("", sample.reading.count, LEAST_ROWS, "rows").reason
    return {test.id: short if sample.reading.count < LEAST_ROWS else None for test in _WITHIN_DRAWS}


def compare_columns(sample: Sample, compared: Compared) -> None:
    """Only values that are replaced are independent within a draw."""
    count, width = sample.reading.count, min(_width(sample), MOST_COLUMNS)
    if not _has_columns(sample) or count < LEAST_ROWS:
        return
    stretches = _stretches(count, math.comb(width, 2))
    names = [f"position {place + 1}" for place in range(width)]
    own = _columns(sample, _read(sample, stretches, width), names)
    for test in _WITHIN_DRAWS:
        result, worst = _result(test, [*test.compare(own, lambda i, j: i != j)], _COLUMNS)
        message = f"The positions of a draw depend on each other: {worst.evidence}."
        compared.columns.append((result, Flaw(test.flaw, message)))
    compared.not_covered += _sampled(stretches, count, f"{sample.name}: positions")
    compared.not_covered += _triples_only(width, "positions of a draw")
    if width < _width(sample):
        compared.leaves_out(
            _COLUMNS, f"{sample.name}: only the first {width} positions were compared in pairs."
        )


def _share_a_shoe(one: Sample, two: Sample) -> bool:
    """As a lottery's balls and its bonus ball may, or two hands of cards. Honest ones would then
    depend on each other."""
    same_file = one.source is not None and one.source == two.source
    same_range = one.reading.range == two.reading.range
    return same_file and same_range and (one.from_a_shoe or two.from_a_shoe)


def compare_data_sets(samples: Sequence[Sample], compared: dict[str, Compared]) -> None:
    if len(samples) < 2:
        return
    ready = [each for each in samples if each.reading.count >= LEAST_ROWS and not each.nist_only]
    groups = -(-len(ready) // MOST_COLUMNS)
    for number in range(groups):
        group = ready[len(ready) * number // groups : len(ready) * (number + 1) // groups]
        _compare_group(group, compared)
        if groups > 1:
            sentence = (
                f"Data sets were compared for dependence only within {groups} groups of up to "
                f"{MOST_COLUMNS}, taken in order."
            )
            for sample in group:
                compared[sample.name].leaves_out(_OTHERS, sentence)
    for sample in samples:
        if sample.nist_only:
            sentence = "The NIST battery does not compare data sets with each other."
            compared[sample.name].not_covered.append(sentence)
        elif sample.reading.count < LEAST_ROWS:
            sentence = f"{sample.name} has too few rows to be compared with the other data sets."
            compared[sample.name].leaves_out(_OTHERS, sentence)


def _widths(group: Sequence[Sample]) -> list[int]:
    """Narrow data sets give all their columns, and wide ones share the room that is left."""
    widths = [_width(sample) for sample in group]
    most = max(
        n for n in range(1, MOST_COLUMNS + 1) if sum(min(n, w) for w in widths) <= MOST_COLUMNS
    )
    return [min(most, width) for width in widths]


def _short_names(group: Sequence[Sample]) -> list[str]:
    """Columns of one file go by their own names, as in "reel2" for "reels.csv: reel2"."""
    stems, _, own = zip(*(sample.name.rpartition(": ") for sample in group), strict=True)
    return list(own) if len(set(stems)) == 1 else [sample.name for sample in group]


def _compare_group(group: Sequence[Sample], compared: dict[str, Compared]) -> None:
    apart = set()
    for (i, one), (j, two) in combinations(enumerate(group), 2):
        if one.reading.kind != two.reading.kind:
            apart |= {(i, j), (j, i)}
            compared[one.name].not_covered.append(
                "Raw output was not compared with outcomes, which may honestly be scaled from it."
            )
        elif _share_a_shoe(one, two):
            apart |= {(i, j), (j, i)}
            sentence = f"{one.name} and {two.name} may share a shoe, so they were not compared."
            for sample in (one, two):
                compared[sample.name].leaves_out(_OTHERS, sentence)
    if len(apart) == len(group) * (len(group) - 1):
        return
    widths, count = _widths(group), sorted(each.reading.count for each in group)[-2]
    stretches = _stretches(count, sum(a * b for a, b in combinations(widths, 2)))
    short = _short_names(group)
    own: list[ComparedColumn] = []
    owners: list[int] = []
    for number, (sample, width) in enumerate(zip(group, widths, strict=True)):
        names = [f"position {place + 1} of {short[number]}" for place in range(width)]
        block = _read(sample, stretches, width)
        own += _columns(sample, block, names if _width(sample) > 1 else [short[number]])
        # One generator's values may fill rows of different lengths.
        if _has_columns(sample) and any(_width(each) != _width(sample) for each in group):
            block = _read(sample, stretches, 1, singly=True)
            own += _columns(sample, block, [f"{short[number]} (value by value)"])
        owners += [number] * (len(own) - len(owners))
        if width < _width(sample):
            compared[sample.name].leaves_out(
                _OTHERS,
                f"{sample.name}: only the first {width} of each draw's {_width(sample):,} values "
                "were compared with other data sets.",
            )

    def comparable(i: int, j: int) -> bool:
        return owners[i] != owners[j] and (owners[i], owners[j]) not in apart

    for test in _TESTS:
        by_owner: dict[int, list[ColumnComparison]] = {}
        for found in test.compare(own, comparable):
            for owner in {owners[i] for i in found.columns}:
                by_owner.setdefault(owner, []).append(found)
        told = []
        for owner, comparisons in sorted(by_owner.items()):
            result, worst = _result(test, comparisons, _OTHERS)
            certain = [worst, *(found for found in comparisons if found.log_p < _CERTAIN)]
            tied = sorted({owners[i] for found in certain for i in found.columns})
            message = _between([short[each] for each in tied], None if tied in told else worst)
            told.append(tied)
            compared[group[owner].name].others.append((result, Flaw(test.flaw, message)))
    first = compared[group[0].name]
    first.not_covered.append(
        f"Data sets were compared row by row, only up to {columns.FURTHEST_OFFSET:,} rows apart."
    )
    first.not_covered += _sampled(stretches, count, "Data sets")
    first.not_covered += _triples_only(len(own), "columns of different data sets")


def _between(names: list[str], worst: ColumnComparison | None) -> str:
    """The evidence is given once, under the first of the data sets."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    message = f"{', '.join(names[:-1])} and {names[-1]} depend on each other"
    if worst:
        message += (
            f": {worst.evidence}. Samples that were made from the same numbers, or from one seed, "
            "do this too"
        )
    return f"{message}."

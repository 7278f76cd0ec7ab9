"""The battery for final outcomes: spins, dice, lottery draws and shuffles."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Merge, Piece, Tally, merged
from rng.catalogue import records_in
from rng.outcomes.block import Block, in_order
from rng.outcomes.counts import FIRST_SEEN
from rng.outcomes.design import Design
from rng.outcomes.diagnosis import diagnose
from rng.outcomes.labels import Labels
from rng.outcomes.record import DrawTest
from rng.stats import tails
from rng.stats.result import Result, too_few

_REPORT_ORDER = (
    "counts", "sequence", "patterns", "repeats", "positions", "shuffles", "waits", "windows", "lags"
)  # fmt: skip
DRAW_TESTS = records_in(__name__, DrawTest, first=_REPORT_ORDER)
BLOCK_VALUES = 1 << 22
_MOST_LISTED = 10
_MOST_ASKED_FOR_NORMALITY = 10**6


def _first_few(earlier: Array, later: Array) -> Array:
    return np.append(earlier, later)[:_MOST_LISTED]


_MERGES: dict[str, Merge] = {
    "first overfull": _first_few,
    "first unsorted": _first_few,
    **{key: merge for test in DRAW_TESTS for key, merge in test.merges.items()},
}


@lru_cache(maxsize=64)
def _needs(design: Design) -> dict[DrawTest, int]:
    """A normal curve fits lopsided weights only in a huge sample. The exact tests of waits, windows
    and columns look for the same faults, so such a test applies only if the data is there."""
    needs = {test: test.needs(design) for test in DRAW_TESTS}
    most = max(design.count, _MOST_ASKED_FOR_NORMALITY / design.shape.per_draw)
    return {
        test: math.ceil(least)
        for test, least in needs.items()
        if least is not None and not (test.normal and design.weights and least > most)
    }


@dataclass(frozen=True)
class OutcomeBattery:
    design: Design
    labels: Labels = field(default_factory=Labels)

    def planned(self) -> dict[str, str | None]:
        count = self.design.count
        return {
            test.id: too_few(test.id, count, least, "draws").reason if count < least else None
            for test, least in _needs(self.design).items()
        }

    def pieces(self) -> Iterator[Piece]:
        count, step = self.design.count, max(1, BLOCK_VALUES // self.design.shape.per_draw)
        return (Piece(start, min(step, count - start)) for start in range(0, count, step))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        design = self.design
        block = Block(design, piece.start, rows)
        tally: Tally = {}
        ready = [test.tally for test, least in _needs(design).items() if least <= design.count]
        for count in dict.fromkeys(ready):
            tally |= count(block)
        if not design.replaced:
            tally |= _listed("overfull", block.most_copies > (design.shape.copies or 1), piece)
        if design.unordered:
            tally |= _listed("unsorted", ~np.logical_or(*in_order(rows)), piece)
        return tally

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return merged(total, tally, _MERGES)

    def results(self, total: Tally) -> list[Result]:
        design = self.design
        return [
            test.judge(design, total)
            if least <= design.count
            else too_few(test.id, design.count, least, "draws")
            for test, least in _needs(design).items()
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        design, flaws = self.design, []
        if overfull := int(total.get("overfull", 0)):
            row, copies = int(total["first overfull"][0]) + 1, design.shape.copies or 1
            held = "a value twice" if copies == 1 else f"a value more than {copies} times"
            message = (
                f"Draw {row:,} holds {held}, which the declared draw without replacement cannot "
                f"give. Such draws: {overfull:,} of {design.count:,}."
            )
            flaws.append(Flaw("impossible-draw", message, row))
        if (barred := np.flatnonzero((design.chances == 0) & (total["counts"] > 0))).size:
            message = (
                f"{self.labels.cells(design, barred)} came up, with a declared weight of zero."
            )
            flaws.append(Flaw("impossible-draw", message, int(total[FIRST_SEEN][barred].min()) + 1))
        return flaws

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        tests = {test.id: test for test in DRAW_TESTS}
        return diagnose(
            self.design, self.labels, total, {tests[each.id]: each for each in rejected}
        )


def _listed(name: str, flagged: Array, piece: Piece) -> Tally:
    rows = np.flatnonzero(flagged)
    return {name: np.array(len(rows)), f"first {name}": rows[:_MOST_LISTED] + piece.start}


def chance_in_order(design: Design) -> float:
    """That the values of a draw never fall, at most. That they never rise is as likely."""
    rising = np.eye(1, min(design.shape.per_draw, 30) + 1)[0]  # by length: that it never falls
    for chance in design.classes(256).chances.tolist():
        for length in range(1, len(rising)):
            rising[length] += rising[length - 1] * chance
    return float(rising[-1])


def with_order_detected(design: Design, sample: Array) -> Design:
    """Rows that were sorted for publication carry no order. But a shuffle that leaves its deck in
    order is a flaw, and so is a minority of sorted rows: those are left for the tests to find."""
    if design.shape.per_draw == 1 or design.whole_shoe:
        return design
    chance, found = chance_in_order(design), max(int(way.sum()) for way in in_order(sample))
    mostly = found >= len(sample) * (1 + chance) / 2
    if mostly and tails.binomial_log_at_least(found, len(sample), min(chance, 1 - 1e-9)) < math.log(
        0.02
    ):
        return replace(design, unordered=True)
    return design


def least_draws(design: Design, values: int, hits: int) -> int:
    """For a pass: so many values, and so many expected hits on each, or on each in each position
    of a whole shuffle."""
    chances = design.chances[:-1] if design.shift else design.chances  # the last bin may be thin
    rarest = float(chances[chances > 0].min())
    per_draw = 1 if design.whole_shoe else design.shape.per_draw
    least = max(
        -(-values // design.shape.per_draw), math.ceil(round(hits / (rarest * per_draw), 6))
    )
    # Lopsided weights can leave a test short of data even then.
    needs = _needs(replace(design, count=least)).values() if design.weights else ()
    return max([least, *needs])

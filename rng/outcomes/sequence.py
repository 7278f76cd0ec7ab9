"""Whether each value is independent of those before it.

These tests read a sequence of independent terms: every value, where values are replaced and in
their own order; otherwise one position of each draw.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block, classed
from rng.outcomes.design import Classes, Design
from rng.outcomes.record import DrawTest
from rng.stats import tails
from rng.stats.frequency import chi_square, worst_of
from rng.stats.result import Result
from rng.stats.runs import RUNS, RUNS_UP_DOWN, up_and_down, wald_wolfowitz

SCORES = 256
_LAGS = 16
_LAGS_IN_DRAWS = 4
_PER_CELL = 20
_ENDS = "list ends"
"""A key of the tally: whether each block's first term is high, and whether its last is."""


def in_terms(least: Callable[[Design], float]) -> Callable[[Design], float | None]:
    """From a need counted in terms to one in draws. A sequence that cannot vary has no tests."""

    def needs(design: Design) -> float | None:
        if len(design.classes(2, of_terms=True)) < 2:
            return None
        return least(design) / design.terms_per_draw

    return needs


def rarer_half(design: Design) -> float:
    return float(design.classes(2, of_terms=True).chances.min())


def _tally_runs(block: Block) -> Tally:
    high = classed(block.terms, block.design.classes(2, of_terms=True)) != 0
    scores = classed(block.terms, block.design.classes(SCORES, of_terms=True))
    before, middle, after = scores[:-2], scores[1:-1], scores[2:]
    turns = ((middle > before) & (middle > after)) | ((middle < before) & (middle < after))
    return {
        "runs": np.array([np.count_nonzero(high), np.count_nonzero(high[1:] != high[:-1])]),
        _ENDS: high[[0, -1]],
        "turns": np.array([np.count_nonzero(turns), len(turns), len(turns) > 0]),
    }


def runs(design: Design, total: Tally) -> Result:
    """Runs of low and of high values, over the whole file. See `wald_wolfowitz`."""
    (high, changes), ends = total["runs"].tolist(), total[_ENDS]
    changes += int((ends[1:-1:2] != ends[2::2]).sum())
    return wald_wolfowitz(high, design.terms - high, changes + 1)


def runs_up_and_down(design: Design, total: Tally) -> Result:
    turns, triples, blocks = total["turns"].tolist()
    chances = design.classes(SCORES, of_terms=True).chances
    return up_and_down(turns, triples + 2 * blocks, chances, blocks)


def _lags(design: Design) -> list[int]:
    k = design.shape.per_draw
    if design.flat or design.unordered:
        return sorted({*range(1, _LAGS + 1), *([k] if design.flat else [])})
    return [k * draws for draws in range(1, _LAGS_IN_DRAWS + 1)]


def _tally_products(block: Block) -> Tally:
    design = block.design
    cells = block.terms if design.unordered else block.cells.ravel()
    scores = classed(cells, design.classes(SCORES, of_terms=True)).astype(np.uint8)
    whole, rows = int(scores.sum(dtype=np.int64)), []
    for lag in _lags(design):
        ends = int(scores[:lag].sum(dtype=np.int64) + scores[-lag:].sum(dtype=np.int64))
        pairs = max(0, len(scores) - lag)
        rows.append([pairs, 2 * whole - ends, dot(scores[:pairs], scores[lag:])])
    return {"products": np.array(rows)}


@kernel
def dot(first: Array, second: Array) -> int:
    """The sum of the products of two arrays of bytes. It adds in 32 bits, over parts that are too
    short to overflow."""
    total = 0
    for start in range(0, len(first), 1 << 15):
        part = np.int32(0)  # narrow sums fit twice as many to a vector
        for i in range(start, min(len(first), start + (1 << 15))):
            part = np.int32(part + np.int32(first[index(i)]) * np.int32(second[index(i)]))
        total += int(part)
    return total


def serial_correlation(design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: the largest correlation between values 1 to 16 places
    apart, or one draw apart; normal, allowing for the number of lags (Knuth, TAOCP 2, 3.3.2 K).

    Without replacement, each position is compared with itself in the next four draws. Positions
    are correlated by r, which raises the variance by a factor of 1 + (k - 1) r^2.
    """
    classes, k = design.classes(SCORES, of_terms=True), design.shape.per_draw
    factor = 1.0 if design.unordered else 1 + (k - 1) * design.correlation**2
    results = []
    for lag, (pairs, sums, products) in zip(_lags(design), total["products"].tolist(), strict=True):
        if pairs:
            r = (products - classes.mean * sums + pairs * classes.mean**2) / (
                pairs * classes.moment(2)
            )
            log_p = tails.normal_log_two_sided(
                r, 0, factor / pairs, step=1 / (pairs * classes.moment(2))
            )
            about = f"lag {lag}"
            results.append(Result(SERIAL_CORRELATION.id, pairs, log_p, r, expected=0, about=about))
    return worst_of(results)


def _tuple_classes(design: Design, length: int) -> Classes:
    most = math.floor((design.terms / (length * _PER_CELL)) ** (1 / length))
    return design.classes(min(most, 128 if length == 2 else 24), of_terms=True)


def _tally_tuples(length: int, block: Block) -> Tally:
    classes = _tuple_classes(block.design, length)
    counts = np.zeros((length, len(classes) ** length), np.int64)
    _count_tuples(classed(block.terms, classes), len(classes), counts)
    return {f"tuples of {length}": counts}


@kernel
def _count_tuples(terms: Array, base: int, counts: Array) -> None:
    """Counts the pairs or triples that do not overlap: by the offset at which they start, and by
    their terms read as a number in `base`."""
    length = len(counts)
    for offset in range(length):
        row = counts[offset]
        for i in range(offset, len(terms) - length + 1, length):
            cell = base * terms[index(i)] + terms[index(i + 1)]
            if length == 3:
                cell = base * cell + terms[index(i + 2)]
            row[index(cell)] += 1


def serial_tuples(length: int, design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: Pearson's, on pairs or triples that do not overlap,
    at the worst of the places where they can start (Knuth, TAOCP 2, 3.3.2 B). Values are joined
    into as many classes as leave 20 to a cell.
    """
    test = SERIAL_PAIRS if length == 2 else SERIAL_TRIPLES
    chances = reduce(np.multiply.outer, [_tuple_classes(design, length).chances] * length).ravel()
    result = worst_of(
        [chi_square(counts, chances, test.id) for counts in total[f"tuples of {length}"]]
    )
    return replace(result, sample_size=design.terms)


def pair_table(design: Design, total: Tally) -> tuple[Classes, Array, Floats]:
    """How often each class of value was followed by each, and how often that is expected."""
    classes = _tuple_classes(design, 2)
    counts = total["tuples of 2"].sum(axis=0).reshape(len(classes), -1)
    return classes, counts, np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def _tuple_needs(length: int) -> Callable[[Design], float | None]:
    return in_terms(lambda design: length * _PER_CELL * 2 ** (length - 1) / rarer_half(design))


def _turn_needs(design: Design) -> float:
    chances = design.classes(SCORES, of_terms=True).chances
    below = np.cumsum(chances) - chances
    return 4 + 500 / float(chances @ (below**2 + (1 - below - chances) ** 2))


HIGH_AND_LOW_RUNS = DrawTest(
    **vars(RUNS),
    needs=in_terms(lambda design: 10 / rarer_half(design)),
    tally=_tally_runs,
    merges={_ENDS: np.append},
    judge=runs,
    evidence="high and low values come in {:,.0f} runs, where about {:,.0f} are expected",
)
TURNS = DrawTest(
    **vars(RUNS_UP_DOWN),
    needs=in_terms(_turn_needs),
    tally=_tally_runs,
    merges={_ENDS: np.append},
    judge=runs_up_and_down,
    evidence="values turn up or down {:,.0f} times, where about {:,.0f} are expected",
)
SERIAL_CORRELATION = DrawTest(
    id="serial-correlation",
    version=2,
    description="Takes the strongest correlation between values up to 16 places apart, or at the "
    "same position of successive draws.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 K",
    topic="independence",
    flaw="dependence",
    least_data="500 independent values, or more for a rare prize",
    reads_order=True,
    needs=in_terms(lambda design: design.classes(SCORES, of_terms=True).least_for_products),
    tally=_tally_products,
    judge=serial_correlation,
    normal=True,
    evidence="values are correlated by {:.4f}, where {:.0f} is expected",
)
SERIAL_PAIRS = DrawTest(
    id="serial-pairs",
    description="Compares how often each pair of successive values came up with its chance.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 B",
    topic="independence",
    flaw="dependence",
    least_data="About 160 independent values",
    reads_order=True,
    needs=_tuple_needs(2),
    tally=partial(_tally_tuples, 2),
    judge=partial(serial_tuples, 2),
)
SERIAL_TRIPLES = DrawTest(
    id="serial-triples",
    description="Compares how often each triple of successive values came up with its chance.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 B",
    topic="independence",
    flaw="dependence",
    least_data="About 480 independent values",
    reads_order=True,
    needs=_tuple_needs(3),
    tally=partial(_tally_tuples, 3),
    judge=partial(serial_tuples, 3),
)

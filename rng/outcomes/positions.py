"""Whether the positions of a draw are alike, and as independent as its shape allows."""

import math
from dataclasses import replace

import numpy as np

from rng.arrays import Array
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block, classed
from rng.outcomes.counts import least_likely_count
from rng.outcomes.design import Classes, Design
from rng.outcomes.record import DrawTest
from rng.outcomes.sequence import SCORES, dot
from rng.stats import tails
from rng.stats.frequency import LEAST_EXPECTED, table_chi_square
from rng.stats.result import Result

MOST_POSITIONS = 512
_FURTHEST_APART = 8


def table_classes(design: Design) -> Classes:
    return design.classes(512)


def _positions(design: Design) -> int:
    return min(design.shape.per_draw, MOST_POSITIONS)


def tally_table(block: Block) -> Tally:
    classes = table_classes(block.design)
    table = np.zeros((_positions(block.design), len(classes)), np.int32)
    _count_by_position(classed(block.cells, classes), table)
    return {"by position": table.astype(np.int64)}


@kernel
def _count_by_position(cells: Array, table: Array) -> None:
    """Adds each draw's cells to `table`, which is by position and then by cell."""
    for row in range(len(cells)):
        for place in range(len(table)):
            table[index(place), cells[index(row), index(place)]] += 1


def _table_id(design: Design) -> str:
    return CARD_BY_POSITION.id if design.whole_shoe else POSITION_FREQUENCY.id


def by_position(design: Design, total: Tally) -> Result:
    """Null: every position has the same chances. Statistic: Pearson's, on the table of position by
    value, about each value's mean over the positions.

    Without replacement from n it is multiplied by (n - 1) / n, whatever the number of decks, and
    has (positions - 1)(values - 1) degrees of freedom. Values are joined until a cell expects 10.
    """
    fine, coarse = table_classes(design), design.classes(min(512, design.count / LEAST_EXPECTED))
    # Each fine class goes where its first cell does, so the joined chances are still exact.
    joined = coarse.of_cell[np.unique(fine.of_cell, return_index=True)[1]]
    joined = np.unique(joined, return_inverse=True)[1]
    table = total["by position"] @ np.eye(joined.max() + 1)[joined]
    expected = design.count * np.bincount(joined, fine.chances)
    statistic = float(((table - table.mean(axis=0)) ** 2 / expected).sum()) / (
        1 - design.correlation
    )
    degrees = (len(table) - 1) * (len(expected) - 1)
    return table_chi_square(_table_id(design), design.count, statistic, degrees, expected.min())


def worst_cell(design: Design, total: Tally) -> tuple[Result, int, int]:
    """With its position and class."""
    table = total["by position"]
    result, cell = least_likely_count(
        POSITION_CELLS.id, table, design.count, table_classes(design).chances
    )
    place, value = divmod(cell, table.shape[1])
    return replace(result, about=f"position {place + 1}"), place, value


def each_cell(design: Design, total: Tally) -> Result:
    """Null: as above. Statistic: the least likely single cell, by the exact binomial."""
    return worst_cell(design, total)[0]


def _pairs(design: Design) -> list[tuple[int, int]]:
    places = _positions(design)
    return [
        (a, b) for a in range(places) for b in range(a + 1, min(places, a + _FURTHEST_APART + 1))
    ]


def _tally_interplay(block: Block) -> Tally:
    design = block.design
    scores = classed(block.cells, design.classes(SCORES))[:, : _positions(design)]
    columns = scores.T.astype(np.uint8, order="C")
    return {"interplay": _products(columns, np.array(_pairs(design)))}


@kernel
def _products(columns: Array, pairs: Array) -> Array:
    """For each pair of positions, the sum over all draws of the product of their scores."""
    out = np.empty(len(pairs), np.int64)
    for i in range(len(pairs)):
        out[i] = dot(columns[pairs[i, 0]], columns[pairs[i, 1]])
    return out


def _tally_sums(block: Block) -> Tally:
    scores = classed(block.cells, block.design.classes(SCORES))
    return {"position sums": _column_sums(scores)}


@kernel
def _column_sums(scores: Array) -> Array:
    """For each position, the sum of its scores over all draws."""
    sums = np.zeros(scores.shape[1], np.int64)
    for row in range(len(scores)):
        for place in range(len(sums)):
            sums[index(place)] += scores[index(row), index(place)]
    return sums


def _product_variance(design: Design) -> float:
    """Of the product of two positions' standard scores."""
    classes, r = design.classes(SCORES), design.correlation
    return 1 + r * (classes.moment(4) / classes.moment(2) ** 2 - 1) - r * r


def interplay(design: Design, total: Tally) -> Result:
    """Null: positions are independent, or correlated by just -1 / (n - 1) without replacement.

    Statistic: the correlation furthest from that, among positions up to eight apart. Normal, with
    the exact variance, allowing for the number of pairs.
    """
    classes, n, pairs = design.classes(SCORES), design.count, np.array(_pairs(design))
    sums = total["position sums"][pairs].sum(axis=1)
    rs = (total["interplay"] - classes.mean * sums + n * classes.mean**2) / (n * classes.moment(2))
    worst = int(np.abs(rs - design.correlation).argmax())
    step = 1 / (n * classes.moment(2))
    log_p = tails.normal_log_two_sided(
        rs[worst], design.correlation, _product_variance(design) / n, step
    )
    return Result(
        INTERPLAY_CORRELATION.id,
        n,
        tails.bonferroni(log_p, len(pairs)),
        float(rs[worst]),
        expected=design.correlation,
        about=f"positions {pairs[worst, 0] + 1} and {pairs[worst, 1] + 1}",
    )


def position_trend(design: Design, total: Tally) -> Result:
    """Null: as for the table. Statistic: the covariance of value with position, as a normal score.
    For one whole shuffle it is Spearman's test, so a single long draw is enough.
    """
    k = design.shape.per_draw
    places = np.arange(k) - (k - 1) / 2
    spread = design.count * float(places @ places) * (1 - design.correlation)
    sd = math.sqrt(spread * design.classes(SCORES).moment(2))
    z = float(total["position sums"] @ places) / sd
    log_p = tails.normal_log_two_sided(z, 0, 1, step=1 / sd)
    return Result(POSITION_TREND.id, design.values, log_p, z, expected=0)


def _table_needs(design: Design, whole: bool) -> float | None:
    if not design.has_positions or design.whole_shoe != whole:
        return None
    return 2 * LEAST_EXPECTED / float(design.classes(2).chances.min())


def _interplay_needs(design: Design) -> float | None:
    if not design.has_positions or _product_variance(design) < 1e-9:
        return None
    # From a handful of cards, a product of two is skewed.
    return design.classes(SCORES).least_for_products * max(1, 150 * design.correlation**2)


def _trend_needs(design: Design) -> float | None:
    classes = design.classes(SCORES)
    least = 15 * (classes.moment(4) / classes.moment(2) ** 2) ** 2
    return least / design.shape.per_draw if design.has_positions else None


POSITION_FREQUENCY = DrawTest(
    id="position-frequency",
    description="Compares the values' frequencies between the positions of a draw.",
    source="Pearson's chi-square test",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="About 40 draws of several values",
    needs=lambda design: _table_needs(design, whole=False),
    tally=tally_table,
    judge=by_position,
)
CARD_BY_POSITION = DrawTest(
    id="card-by-position",
    description="Compares how often each card lands in each position of the shuffle.",
    source="Pearson's chi-square test",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="About 40 whole shuffles",
    needs=lambda design: _table_needs(design, whole=True),
    tally=tally_table,
    judge=by_position,
)
POSITION_CELLS = DrawTest(
    id="position-cells",
    description="Takes the single value and position whose count is least likely.",
    source="The exact binomial test",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="One draw of several values",
    needs=lambda design: 1 if design.has_positions else None,
    tally=tally_table,
    judge=each_cell,
)
POSITION_TREND = DrawTest(
    id="position-trend",
    version=2,
    description="Looks for values that rise or fall with their position in the draw.",
    source="For one whole shuffle, Spearman's test",
    topic="distribution",
    flaw="trend",
    least_data="About 50 values, in draws of several",
    needs=_trend_needs,
    tally=_tally_sums,
    judge=position_trend,
    normal=True,
)
# Its judge also reads the sums of POSITION_TREND, which needs fewer draws and so always runs too.
INTERPLAY_CORRELATION = DrawTest(
    id="interplay-correlation",
    version=2,
    description="Takes the strongest correlation between two positions of a draw, beyond what "
    "drawing without replacement brings.",
    source="Named by GLI-19. The definition is our own",
    topic="independence",
    flaw="dependence",
    least_data="500 draws of several values",
    needs=_interplay_needs,
    tally=_tally_interplay,
    judge=interplay,
    normal=True,
    evidence="two positions are correlated by {:.4f}, where {:.4f} is expected",
)

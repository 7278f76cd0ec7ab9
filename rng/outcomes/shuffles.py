"""Traces that a poor shuffle leaves of the order that it began with."""

import math

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block, classed
from rng.outcomes.design import Classes, Design
from rng.outcomes.record import DrawTest
from rng.record import OUR_OWN
from rng.stats.frequency import chi_square, table_chi_square
from rng.stats.result import Result

_MOST_FIXED, _MOST_CYCLES = 16, 48
_PER_CELL = 20


def _pair_classes(design: Design) -> Classes:
    pairs = design.count * (design.shape.per_draw - 1)
    return design.classes(min(128, max(4, math.sqrt(pairs / (2 * _PER_CELL)))))


def _tally_neighbours(block: Block) -> Tally:
    classes = _pair_classes(block.design)
    table = np.zeros((len(classes),) * 2, np.int64)
    _count_neighbours(classed(block.cells, classes), table)
    return {"neighbours": table}


@kernel
def _count_neighbours(cells: Array, table: Array) -> None:
    """Adds each two neighbouring cards to `table`, which is by the first and then the second."""
    for row in range(len(cells)):
        for place in range(1, cells.shape[1]):
            table[cells[index(row), index(place - 1)], cells[index(row), index(place)]] += 1


def adjacent_cards(design: Design, total: Tally) -> Result:
    """Null: every order is as likely. Statistic: Pearson's, on which card follows which, less
    what the cards' own frequencies explain.

    The table's symmetric and antisymmetric parts have different variances, s = 1 and s = -1 in
    (k - 1) - 2s (k - 2) / (n - 2) + (1 + s)(k - 2)(k - 3) / ((n - 2)(n - 3)), for k cards from n.
    Each part is scaled by its own. Cards are joined until a cell expects 20.
    """
    shares, k, n = _pair_classes(design).chances, design.shape.per_draw, float(design.shape.pool)
    chances = (np.outer(shares, shares) - np.diag(shares) / n) * n / (n - 1)
    chances[chances < 1e-9 / n] = 0
    possible, pairs = chances > 0, design.count * (k - 1)
    excess = np.where(possible, total["neighbours"] - pairs * chances, 0)
    statistic = 0.0
    for sign in (1, -1):
        part = (excess + sign * excess.T) / 2
        margins = part.sum(axis=1)
        effects = np.linalg.lstsq(np.diag(shares) + sign * chances, margins, rcond=1e-10)[0]
        square = (part[possible] ** 2 / chances[possible]).sum() - 2 * effects @ margins
        variance = k - 1 - 2 * sign * (k - 2) / (n - 2)
        variance += (1 + sign) * (k - 2) * (k - 3) / ((n - 2) * (n - 3))
        statistic += float(square) / (design.count * variance)
    degrees = int(possible.sum()) - 2 * len(shares) + 1
    least = pairs * float(chances[possible].min())
    return table_chi_square(ADJACENT_CARDS.id, pairs, statistic, degrees, least)


def _adjacent_needs(design: Design) -> float | None:
    if design.replaced or not design.has_positions or design.shape.pool < 4:
        return None
    return max(30, 32 * _PER_CELL / (design.shape.per_draw - 1))


def _tally_fixed(block: Block) -> Tally:
    fixed = np.count_nonzero(
        block.cells == np.arange(block.cells.shape[1], dtype=np.uint16), axis=1
    )
    return {"fixed": np.bincount(np.minimum(fixed, _MOST_FIXED), minlength=_MOST_FIXED + 1)}


def fixed_point_chances(size: int, drawn: int) -> Floats:
    """By inclusion and exclusion, from the mean number of sets of j fixed points."""
    most = min(drawn, 4 * _MOST_FIXED)
    sets = [math.comb(drawn, j) / math.perm(size, j) for j in range(most + 1)]
    law = [
        math.fsum((-1) ** (j - n) * math.comb(j, n) * sets[j] for j in range(n, most + 1))
        for n in range(_MOST_FIXED + 1)
    ]
    return np.where(np.array(law) > 1e-15, law, 0)


def fixed_points(design: Design, total: Tally) -> Result:
    """Null: every order is as likely. Statistic: Pearson's, on how many cards of each draw lie
    where a fresh deck has them. For one deck.
    """
    law = fixed_point_chances(design.shape.size, design.shape.per_draw)
    return chi_square(total["fixed"], law, FIXED_POINTS.id)


def _one_deck(design: Design) -> bool:
    return design.has_positions and design.shape.copies == 1 and not design.shift


def _tally_cycles(block: Block) -> Tally:
    return {"cycles": _count_cycles(block.cells)}


@kernel
def _count_cycles(cells: Array) -> Array:
    """Counts the shuffles by their number of cycles. A cycle leads from a place to the place of its
    card in a fresh deck, and so on until it closes.

    `visited` holds the last row that reached each place, so it never needs clearing.
    """
    counts, visited = np.zeros(_MOST_CYCLES + 1, np.int64), np.full(cells.shape[1], -1)
    for row in range(len(cells)):
        cycles = 0
        for start in range(cells.shape[1]):
            cycles += visited[index(start)] != row
            card = index(start)
            while visited[card] != row:
                visited[card] = row
                card = index(cells[index(row), card])
        counts[min(cycles, _MOST_CYCLES)] += 1
    return counts


def cycle_chances(size: int) -> Floats:
    """The i-th card closes a cycle with chance 1 / i, whatever the others do."""
    law: Floats = np.eye(1, _MOST_CYCLES + 1)[0]
    for i in range(1, size + 1):
        law = law * (1 - 1 / i) + np.append(0, law[:-1]) / i
    return law


def cycles(design: Design, total: Tally) -> Result:
    """Null: every order is as likely. Statistic: Pearson's, on the number of cycles in each
    shuffle (Feller, An Introduction to Probability Theory 1, X.6). For one whole deck.
    """
    return chi_square(total["cycles"], cycle_chances(design.shape.size), CYCLES.id)


def _fixed_needs(design: Design) -> float | None:
    return 60 * design.shape.size / design.shape.per_draw if _one_deck(design) else None


ADJACENT_CARDS = DrawTest(
    id="adjacent-cards",
    description="Compares how often each card follows each other card.",
    source=OUR_OWN,
    topic="distribution",
    flaw="biased-shuffle",
    least_data="30 draws without replacement, and 640 pairs of neighbours",
    needs=_adjacent_needs,
    tally=_tally_neighbours,
    judge=adjacent_cards,
)
FIXED_POINTS = DrawTest(
    id="fixed-points",
    description="Counts the cards that a shuffle leaves where they began.",
    source="Pearson's chi-square test",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="As many cards as 60 shuffles of one deck hold",
    needs=_fixed_needs,
    tally=_tally_fixed,
    judge=fixed_points,
)
CYCLES = DrawTest(
    id="cycles",
    description="Counts the cycles into which each shuffle falls, as a permutation.",
    source="Feller, An Introduction to Probability Theory 1, X.6",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="60 whole shuffles of one deck",
    needs=lambda design: 60 if _one_deck(design) and design.whole_shoe else None,
    tally=_tally_cycles,
    judge=cycles,
)

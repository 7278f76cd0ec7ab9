"""How long each value takes to come again. The test is exact however rare the value is."""

from functools import lru_cache

import numpy as np

from rng.arrays import Array
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.outcomes.record import DrawTest
from rng.outcomes.sequence import in_terms
from rng.stats.binomials import Extreme, least_likely
from rng.stats.result import Result

MOST_TRACKED = 256
LIMITS = np.unique(np.rint(2 ** (np.arange(41) / 2)).astype(np.int64))
"""1, 2, 3, 4, 6, 8, 11, 16 and so on, to about a million."""
_SHORT = 4096
_STEP_OF_SHORT_WAIT = np.searchsorted(LIMITS, np.arange(_SHORT)).astype(np.uint8)
_MEAN_WAITS_FOLLOWED = 12


@lru_cache(maxsize=64)
def tracked_cells(design: Design, most: int = MOST_TRACKED) -> tuple[Array, Array]:
    """The cells that are followed one by one: the rarest, and among equals those nearest an end
    of the range. Also each cell's place among them, which is one past the last for the others."""
    chances = design.term_chances
    cells = np.flatnonzero(chances > 1e-13)
    from_end = np.minimum(cells, len(chances) - 1 - cells)
    chosen = np.sort(cells[np.lexsort((from_end, chances[cells].round(15)))][:most])
    places = np.full(len(chances), len(chosen), np.uint16)
    places[chosen] = np.arange(len(chosen))
    return chosen, places


def _longest(design: Design) -> Array:
    """For each tracked cell, the longest wait that is told apart from longer ones."""
    means = 1 / design.term_chances[tracked_cells(design)[0]]
    most = np.minimum(_MEAN_WAITS_FOLLOWED * means, max(1, design.terms // 4))
    return LIMITS[np.searchsorted(LIMITS, most, side="right") - 1]


def _tally_waits(block: Block) -> Tally:
    cells, places = tracked_cells(block.design)
    # A wait counts only if it starts early enough for its end to be seen, whatever its length.
    stops = np.append(len(block.terms) - _longest(block.design), 0)
    counts = np.zeros((len(cells), len(LIMITS) + 1), np.int64)
    _count_waits(block.terms, places, stops, _STEP_OF_SHORT_WAIT, LIMITS, counts)
    return {"waits": counts}


@kernel
def _count_waits(
    terms: Array, places: Array, stops: Array, short: Array, limits: Array, counts: Array
) -> None:
    """Counts each tracked value's waits that start before its stop, by the first limit that they
    do not pass. One that never ends goes in the last column."""
    last = np.full(len(stops), len(terms))
    for i in range(len(terms)):
        place = places[terms[index(i)]]
        before = last[place]
        last[place] = i
        if before < stops[place]:
            if i - before < _SHORT:
                counts[place, short[index(i - before)]] += 1
            else:
                step = 0
                while step < len(limits) and limits[index(step)] < i - before:
                    step += 1
                counts[place, index(step)] += 1
    for place in range(len(counts)):
        counts[place, -1] += last[place] < stops[place]


def least_likely_wait(design: Design, total: Tally) -> tuple[Extreme, int, int]:
    """With its cell and limit."""
    cells, counts = tracked_cells(design)[0], total["waits"]
    within = -np.expm1(LIMITS * np.log1p(-design.term_chances[cells, None]))
    trials = counts.sum(axis=1, keepdims=True) * (_longest(design)[:, None] >= LIMITS)
    worst = least_likely(counts.cumsum(axis=1)[:, :-1], trials, within)
    return worst, int(cells[worst.place[0]]), int(LIMITS[worst.place[1]])


def waits(design: Design, total: Tally) -> Result:
    """Null: terms are independent, so a value's waits are geometric (Knuth, TAOCP 2, 3.3.2 C).

    Statistic: for each value and each limit, how many of its waits are no longer than that. The
    least likely count is judged by the exact binomial, allowing for their number. Needs 20 terms.
    """
    worst = least_likely_wait(design, total)[0]
    return Result(SERIAL_WAITS.id, design.terms, worst.log_p, worst.hits, expected=worst.expected)


SERIAL_WAITS = DrawTest(
    id="serial-waits",
    version=2,
    description="Compares the waits for each value with their exact chances, however rare the "
    "value is. It finds a prize that is evenly spaced, clustered or held back.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 C",
    topic="independence",
    flaw="dependence",
    least_data="20 independent values",
    reads_order=True,
    needs=in_terms(lambda design: 20),
    tally=_tally_waits,
    judge=waits,
)

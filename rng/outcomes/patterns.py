"""Gaps, poker hands and coupon collecting, in the same sequence that the serial tests read.

All three are from Knuth, TAOCP 2, 3.3.2, with the chances worked out for unequal classes. Each
starts afresh in every block.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block, classed
from rng.outcomes.design import Classes, Design
from rng.outcomes.record import DrawTest
from rng.outcomes.sequence import in_terms, rarer_half
from rng.stats.frequency import chi_square
from rng.stats.result import Result

_HAND = 5
_MOST_CLASSES = 64
_RAREST_COUPON = 1 / 128


def _gap_target(design: Design) -> tuple[Classes, int]:
    classes = design.classes(8, of_terms=True)
    return classes, min(4096, math.ceil(12 / classes.chances[0]))


def _tally_gaps(block: Block) -> Tally:
    classes, longest = _gap_target(block.design)
    gaps = np.diff(np.flatnonzero(classed(block.terms, classes) == 0)) - 1
    return {"gaps": np.bincount(np.minimum(gaps, longest), minlength=longest + 1)}


def gaps(design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: Pearson's, on the waits between values in the lowest
    eighth or so of the range, which are geometric. Needs about 60 waits.
    """
    classes, longest = _gap_target(design)
    unfinished = (1 - classes.chances[0]) ** np.arange(longest + 1)
    return chi_square(total["gaps"], -np.diff(unfinished, append=0), GAPS.id)


def _poker_classes(design: Design) -> Classes:
    return design.classes(16 if design.terms < 100_000 else _MOST_CLASSES, of_terms=True)


def _tally_hands(block: Block) -> Tally:
    return {"hands": _count_hands(classed(block.terms, _poker_classes(block.design)))}


@kernel
def _count_hands(terms: Array) -> Array:
    """Counts the groups of five terms by how many different classes they hold. `held` has one bit
    for each class that the group has shown."""
    counts = np.zeros(_HAND + 1, np.int64)
    for start in range(0, len(terms) - _HAND + 1, _HAND):
        held = distinct = 0
        for i in range(start, start + _HAND):
            distinct += ~held >> terms[index(i)] & 1
            held |= 1 << terms[index(i)]
        counts[index(distinct)] += 1
    return counts


def distinct_chances(chances: Floats, drawn: int) -> Floats:
    """That so many independent terms hold 0, 1, 2... different values."""
    ways = np.zeros((drawn + 1, drawn + 1))  # by terms and by values, over the terms' factorial
    ways[0, 0] = 1
    for chance in chances.tolist():
        before = ways.copy()
        for copies in range(1, drawn + 1):
            ways[copies:, 1:] += before[:-copies, :-1] * chance**copies / math.factorial(copies)
    law: Floats = ways[drawn] * math.factorial(drawn)
    return law


def poker(design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: Pearson's, on the number of different values in each
    five. Needs about 60 hands.
    """
    return chi_square(
        total["hands"], distinct_chances(_poker_classes(design).chances, _HAND), POKER.id
    )


def _coupons(design: Design) -> Classes:
    # A set of m coupons takes about m ln m terms, and the test wants a few hundred sets.
    most = next((m for m in (_MOST_CLASSES, 16, 8) if 300 * m * math.log(m) <= design.terms), 4)
    return design.classes(most, of_terms=True)


def _longest_collection(classes: Classes) -> int:
    return math.ceil((6 + math.log(len(classes))) / float(classes.chances.min()))


def _tally_collections(block: Block) -> Tally:
    classes = _coupons(block.design)
    counts = np.zeros(_longest_collection(classes) + 1, np.int64)
    _collect(classed(block.terms, classes), np.uint64(2 ** len(classes) - 1), counts)
    return {"collections": counts}


@kernel
def _collect(terms: Array, full: np.uint64, counts: Array) -> None:
    """Counts the sets by how many terms it took to see every class. `held` has one bit for each
    class seen so far, and the set is complete when it equals `full`."""
    held, start = np.uint64(0), -1
    for i in range(len(terms)):
        held |= np.uint64(1) << np.uint64(terms[index(i)])
        if held == full:
            counts[min(i - start, len(counts) - 1)] += 1
            held, start = np.uint64(0), i


@lru_cache(maxsize=16)
def collection_chances(chances: tuple[float, ...], longest: int) -> Floats:
    """That the set is first complete at 0, 1, 2... terms; the last is for `longest` or more."""
    terms = np.arange(longest)
    log_factorials = special.gammaln(terms + 1)
    # With a Poisson number of terms, classes are independent. Each length is read off where the
    # Poisson mean is near enough to it that no digits are lost.
    complete = np.zeros(longest)
    for mean in np.geomspace(1, longest, 12).tolist():
        joint = np.eye(1, longest)[0]
        for chance in chances:
            own = np.exp(special.xlogy(terms, mean * chance) - mean * chance - log_factorials)
            joint = np.convolve(joint, own * (terms > 0))[:longest]
        poisson = np.exp(terms * math.log(mean) - mean - log_factorials)
        np.divide(joint, poisson, out=complete, where=poisson > 1e-200)
    return np.maximum(np.diff(complete, prepend=0, append=1), 0)


def coupon_collector(design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: Pearson's, on how many terms it takes to see every
    value, or every one of up to 64 classes. Needs about 60 sets.
    """
    classes = _coupons(design)
    law = collection_chances(tuple(classes.chances.tolist()), _longest_collection(classes))
    return chi_square(total["collections"], law, COUPON_COLLECTOR.id)


def _coupon_needs(design: Design) -> float | None:
    if _coupons(design).chances.min() < _RAREST_COUPON:
        return None
    return in_terms(lambda design: max(500, 200 / rarer_half(design)))(design)


def _poker_needs(design: Design) -> float:
    return max(600 if len(design.chances) > 3 else 1000, 60 / rarer_half(design))


def _gap_needs(design: Design) -> float:
    first = float(_gap_target(design)[0].chances[0])
    return 60 / min(first, 1 - first)


GAPS = DrawTest(
    id="gaps",
    description="Compares the waits between low values with their geometric distribution.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2",
    topic="independence",
    flaw="dependence",
    least_data="About 60 waits",
    reads_order=True,
    needs=in_terms(_gap_needs),
    tally=_tally_gaps,
    judge=gaps,
)
POKER = DrawTest(
    id="poker",
    description="Counts how many different values there are in each group of five.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2",
    topic="independence",
    flaw="dependence",
    least_data="600 independent values, or 1,000 in a range of two or three",
    reads_order=True,
    needs=in_terms(_poker_needs),
    tally=_tally_hands,
    judge=poker,
)
COUPON_COLLECTOR = DrawTest(
    id="coupon-collector",
    description="Counts how long it takes, time after time, until every value has come up.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2",
    topic="coverage",
    flaw="dependence",
    least_data="500 independent values",
    reads_order=True,
    needs=_coupon_needs,
    tally=_tally_collections,
    judge=coupon_collector,
)

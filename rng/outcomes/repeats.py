"""Values that come again: within a draw, in the next draw, and whole draws anywhere."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.fingerprints import fingerprints
from rng.jit import index, kernel
from rng.outcomes.block import Block
from rng.outcomes.design import Design, hypergeometric
from rng.outcomes.record import DrawTest
from rng.stats import tails
from rng.stats.frequency import chi_square, hit_count, worst_of
from rng.stats.result import Result

KEYS, COLLISIONS = "keys", "collisions"
"""A tally's sorted fingerprints are too many to merge. The job counts the equal ones among all
blocks, and puts in the total: how many repeat an earlier one, and how many pairs are equal."""

_MOST_COMPARED = 64
_LEAST_SPACE = math.log(1 << 16)
_FINGERPRINT_CLASH = -64 * math.log(2)


def chance_of_a_repeat(design: Design) -> float:
    k, size = design.shape.per_draw, design.shape.size
    if k > size:
        return 1.0
    if not design.weights:
        return -math.expm1(math.fsum(math.log1p(-i / size) for i in range(k)))
    unlike = np.eye(1, k + 1)[0]  # by number of terms: that all differ
    for chance in design.chances.tolist():
        unlike[1:] = unlike[1:] + unlike[:-1] * chance * np.arange(1, k + 1)
    return 1 - float(unlike[k])


def _within_needs(design: Design) -> float | None:
    applies = design.replaced and design.shape.per_draw > 1
    return 1 if applies and chance_of_a_repeat(design) < 1 - 1e-9 else None


def _tally_within(block: Block) -> Tally:
    return {"with repeats": np.array(np.count_nonzero(block.most_copies > 1))}


def repeats_within(design: Design, total: Tally) -> Result:
    """Null: values are replaced. Statistic: the draws that hold a value twice; exact binomial."""
    hits = int(total["with repeats"])
    return hit_count(hits, design.count, chance_of_a_repeat(design), REPEATS_WITHIN_DRAW.id)


def _compared(design: Design) -> tuple[int, int]:
    """How many leading values of a draw, and of the next, are compared."""
    k = design.shape.per_draw
    later = k if design.unordered else min(k, _MOST_COMPARED, max(1, design.shape.size // 2))
    return 1 if design.weights else later, later


def _tally_overlaps(block: Block) -> Tally:
    design = block.design
    earlier, later = _compared(design)
    counts = np.zeros((2, later + 1), np.int64)
    if design.shape.per_draw == 1:
        again = block.identities[1:, 0] == block.identities[:-1, 0]
        for parity in (0, 1):
            hits = np.count_nonzero(again[parity::2])
            counts[parity] = len(again[parity::2]) - hits, hits
    elif design.shift:
        _overlaps_by_search(block.identities, earlier, counts)
    else:
        _overlaps_by_table(block.cells, earlier, design.shape.size, counts)
    return {"overlaps": counts}


@kernel
def _overlaps_by_table(cells: Array, earlier: int, size: int, counts: Array) -> None:
    """Counts pairs of successive draws: by whether the first draw's number is odd, and by how many
    of the second's values are among the `earlier` leading values of the first.

    A table holds the last row in which each value came up, so it never needs clearing.
    """
    last_row = np.full(size, -1, np.int32)
    for row in range(len(cells) - 1):
        for place in range(earlier):
            last_row[cells[index(row), index(place)]] = row
        shared = 0
        for place in range(counts.shape[1] - 1):
            shared += last_row[cells[index(row + 1), index(place)]] == row
        counts[index(row & 1), index(shared)] += 1


@kernel
def _overlaps_by_search(values: Array, earlier: int, counts: Array) -> None:
    """As `_overlaps_by_table`, for a range too large for a table. It compares every two values."""
    for row in range(len(values) - 1):
        shared = 0
        for place in range(counts.shape[1] - 1):
            found = False
            for other in range(earlier):
                found |= values[index(row), index(other)] == values[index(row + 1), index(place)]
            shared += found
        counts[row & 1, shared] += 1


def overlap_chances(design: Design) -> Floats:
    """Given how many different values the first draw holds, the second's hits follow a binomial
    or a hypergeometric law."""
    (earlier, later), size = _compared(design), design.shape.size
    copies, pool = design.shape.copies or 1, float(design.shape.pool)
    distinct = np.arange(earlier + 1, dtype=float)
    mixture = np.eye(1, earlier + 1)[0]
    for drawn in range(earlier):
        again = distinct / size if design.replaced else (distinct * copies - drawn) / (pool - drawn)
        again = np.clip(again, 0, 1)
        mixture = mixture * again + np.append(0, (mixture * (1 - again))[:-1])
    held = mixture > 0
    if not design.replaced:
        laws = hypergeometric(design.shape.pool, distinct[held] * copies, later)
        return np.asarray(mixture[held] @ laws)
    mixture, covered = mixture[held], distinct[held] / size
    if design.weights:
        mixture = covered = design.chances
    hits, covered = np.arange(later + 1), covered[:, None]
    logs = special.xlogy(hits, covered) + special.xlog1py(later - hits, -covered)
    law: Floats = mixture @ (np.exp(logs) * special.comb(later, hits))
    return law


def overlaps(design: Design, total: Tally) -> Result:
    """Null: draws are independent. Statistic: how many of a draw's values were in the draw before.

    Pearson's test is run on odd and on even pairs of draws, each of which are independent. Where
    overlaps are too rare for that, the pairs with any get the exact binomial. Long draws are
    compared on their leading values, and weighted ones with the earlier draw's first value.
    """
    law, results = overlap_chances(design), []
    fewest = int(np.flatnonzero(law)[0])
    for counts in total["overlaps"]:
        result = chi_square(counts, law, OVERLAPS.id)
        if result.log_p is None:
            hits, rare = int(counts[fewest + 1 :].sum()), float(law[fewest + 1 :].sum())
            result = hit_count(hits, int(counts.sum()), min(rare, 1 - 1e-15), OVERLAPS.id)
        results.append(result)
    return replace(worst_of(results), sample_size=design.count)


def _overlap_needs(design: Design) -> float | None:
    too_long = design.unordered and (design.weights or design.shape.per_draw > 4 * _MOST_COMPARED)
    return None if too_long or np.count_nonzero(overlap_chances(design)) < 2 else 3


def draws_per_key(design: Design) -> int:
    """Short draws, such as spins, are bound to repeat. Runs of them are compared instead."""
    information = -design.log_likeliest
    if design.equally_likely:
        space = max(_LEAST_SPACE, math.log(design.count))
        return 1 if information >= _LEAST_SPACE else math.ceil(space / information)
    return math.ceil(math.log(30 * design.count) / information)


def keys_of(block: Block) -> Array:
    group = draws_per_key(block.design)
    whole = len(block.rows) // group
    return fingerprints(block.rows[: whole * group].reshape(whole, block.rows[0].size * group))


def _tally_keys(block: Block) -> Tally:
    keys = np.sort(keys_of(block))
    return {KEYS: keys, "key count": np.array(len(keys))}


def duplicates(design: Design, total: Tally) -> Result:
    """Null: draws are independent. Statistic: repeats of whole draws, anywhere in the file.

    Where few are expected, their number is Poisson. Otherwise the number of equal pairs is a form
    of Pearson's statistic, whose first three moments are known (Knuth, TAOCP 2, 3.3.2 I). Where
    draws are not equally likely, the mean is an upper bound, and only too many can fail.
    """
    n, (repeats, pairs) = int(total["key count"]), total[COLLISIONS].tolist()
    group = draws_per_key(design)
    q = math.exp(np.logaddexp(group * design.log_likeliest, _FINGERPRINT_CLASH))
    mean, about = n * (n - 1) / 2 * q, f"runs of {group} draws" if group > 1 else None
    if not design.equally_likely:
        log_p = tails.poisson_log_at_least(repeats, mean)
    elif mean <= 100:
        mean *= 1 - (n - 2) * q / 3 + (n - 2) * (n - 3) * q * q / 12
        sides = tails.poisson_log_at_least(repeats, mean), tails.poisson_log_at_most(repeats, mean)
        log_p = tails.two_sided(min(sides))
    else:
        repeats, variance = pairs, mean * (1 - q)
        third = variance * (1 - 2 * q + 2 * (n - 2) * q)
        if pairs > mean:
            log_p = tails.two_sided(tails.skewed_log_sf(pairs - 0.5, mean, variance, third))
        else:
            log_p = tails.two_sided(tails.skewed_log_cdf(pairs + 0.5, mean, variance, third))
    return Result(DUPLICATES.id, n, log_p, repeats, expected=mean, about=about)


def _duplicate_needs(design: Design) -> float | None:
    return 2 * draws_per_key(design) if design.log_likeliest < -0.01 else None


REPEATS_WITHIN_DRAW = DrawTest(
    id="repeats-within-draw",
    description="Counts the draws that hold a value twice, where values are replaced.",
    source="The exact binomial test",
    topic="distribution",
    flaw="no-repeats",
    least_data="One draw of several values, with replacement",
    needs=_within_needs,
    tally=_tally_within,
    judge=repeats_within,
    evidence="{:,.0f} draws hold a value twice, where about {:,.0f} are expected",
)
OVERLAPS = DrawTest(
    id="overlaps",
    description="Counts the values that each draw shares with the one before.",
    source="Named by GLI-19. The definition is our own",
    topic="independence",
    flaw="dependence",
    least_data="3 draws",
    reads_order=True,
    needs=_overlap_needs,
    tally=_tally_overlaps,
    judge=overlaps,
)
DUPLICATES = DrawTest(
    id="duplicates",
    description="Counts repeats of whole draws anywhere in the data. Draws too short for that to "
    "mean anything are compared in runs of several.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 I",
    topic="independence",
    flaw="repeated-block",
    least_data="Two draws, or two runs of short draws",
    reads_order=True,
    needs=_duplicate_needs,
    tally=_tally_keys,
    judge=duplicates,
)

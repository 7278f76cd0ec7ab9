"""Dependence between values that lie far apart, or that no correlation shows.

These searches cost more than the other tests, so they read only the start of a long file.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rng.arrays import Array
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block, classed
from rng.outcomes.design import Design
from rng.outcomes.positions import MOST_POSITIONS
from rng.outcomes.record import DrawTest
from rng.outcomes.sequence import SCORES, dot, in_terms
from rng.stats import tails
from rng.stats.result import Result

MOST_READ = 1 << 20
LONGEST_LAG = 8192
_TRANSFORM = 1 << 16
_FOLLOWED = 64
_MOST_COMPARISONS = 1 << 27
_MOST_DRAWS = (1 << 16) - 1
_SAME_SUCCESSOR = (
    "a value has the same sequel as last time in {:,.0f} cases, where about {:,.0f} are expected"
)


def _at_start(tally: Callable[[Block], Tally]) -> Callable[[Block], Tally]:
    return lambda block: {} if block.start else tally(block)


def _searched(design: Design) -> range:
    """Without replacement, a lag must reach the next draw."""
    per_draw = 1 if design.unordered else design.shape.per_draw
    longest = min(LONGEST_LAG, design.count * per_draw // 4)
    return range(1 if design.replaced else per_draw, longest + 1)


def _tally_lags(block: Block) -> Tally:
    """Fourier transforms find the strongest lag, whose sums are then taken exactly."""
    design, lags = block.design, _searched(block.design)
    classes = design.classes(SCORES, of_terms=True)
    cells = block.terms if design.unordered else block.cells.ravel()
    scores = classed(cells[:MOST_READ], classes).astype(np.uint8)
    size = min(_TRANSFORM, 1 << (len(scores) + lags.stop).bit_length())
    power, step = np.zeros(size // 2 + 1), size - lags[-1]
    for start in range(0, len(scores), step):
        spectrum = np.fft.rfft(scores[start : start + step] - classes.mean, size)
        power += spectrum.real**2 + spectrum.imag**2
    sizes = np.abs(np.fft.irfft(power)[lags.start : lags.stop])
    lag = lags[int(sizes.round(3).argmax())]
    before, after = scores[:-lag], scores[lag:]
    sums = int(before.sum(dtype=np.int64) + after.sum(dtype=np.int64))
    return {"strongest lag": np.array([lag, len(before), sums, dot(before, after)])}


def long_lags(design: Design, total: Tally) -> Result:
    """Null: draws are independent. Statistic: the strongest correlation between values up to 8,192
    places apart; normal, allowing for the number of lags (Knuth, TAOCP 2, 3.3.2 K).

    Without replacement the variance is at most 1 + (k - 1) r^2 times as large, as for
    `serial_correlation`. So many lags need 16 times as much data as that test does.
    """
    lag, pairs, sums, products = total["strongest lag"].tolist()
    classes = design.classes(SCORES, of_terms=True)
    factor = 1.0 if design.unordered else 1 + (design.shape.per_draw - 1) * design.correlation**2
    scale = pairs * classes.moment(2)
    r = (products - classes.mean * sums + pairs * classes.mean**2) / scale
    log_p = tails.normal_log_two_sided(r, 0, factor / pairs, step=1 / scale)
    log_p = tails.bonferroni(log_p, len(_searched(design)))
    return Result(SERIAL_LAGS.id, pairs, log_p, r, expected=0, about=f"lag {lag}")


def _lag_needs(design: Design) -> float | None:
    if len(classes := design.classes(SCORES, of_terms=True)) < 2:
        return None
    per_draw, least = design.shape.per_draw, 16 * classes.least_for_products
    if design.unordered:
        return least if least <= min(MOST_READ, 4 * MOST_READ // per_draw) else None
    if least > MOST_READ or (not design.replaced and per_draw > LONGEST_LAG):
        return None
    return max(8, least / per_draw)


def _tally_successors(block: Block) -> Tally:
    """A value's successors, or sequels, are the terms that follow it."""
    terms, cells = block.terms[:MOST_READ], len(block.design.chances)
    matches = np.zeros(_FOLLOWED, np.int64)
    trials = _match_successors(terms, cells, matches)
    counts = np.bincount(terms)
    return {"sequels": matches, "sequel trials": np.array([trials, len(terms), counts @ counts])}


@kernel
def _match_successors(terms: Array, cells: int, matches: Array) -> int:
    """Compares the terms after each value with those after its last occurrence, and counts the
    equal ones by lag. Narrow counts fit more to a vector, and are emptied before they overflow."""
    last, trials = np.full(cells, -1), 0
    recent = np.zeros(_FOLLOWED, np.uint16)
    for i in range(len(terms) - _FOLLOWED):
        before = last[terms[index(i)]]
        last[terms[index(i)]] = i
        if before >= 0:
            for lag in range(_FOLLOWED):
                recent[lag] += terms[index(before + 1 + lag)] == terms[index(i + 1 + lag)]
            trials += 1
        if not (i + 1) % (1 << 15) or i == len(terms) - _FOLLOWED - 1:
            for lag in range(_FOLLOWED):
                matches[lag] += recent[lag]
                recent[lag] = 0
    return trials


def successor_matches(design: Design, total: Tally) -> Result:
    """Null: terms are independent. Statistic: when a value comes again, how often the term 1 to 64
    places on is the same as last time. Any rule that ties the two raises that count, as it does
    the index of coincidence (Friedman, Riverbank Publication 22, 1922).

    The count is at most binomial, with the chance that two of the terms read are equal. Only too
    many can fail. Needs 1,000 terms. Where one value is most of the draws, it does not apply.
    """
    trials, terms, squares = total["sequel trials"].tolist()
    lag, chance = int(total["sequels"].argmax()), squares / terms**2
    hits = int(total["sequels"][lag])
    log_p = tails.bonferroni(tails.binomial_log_at_least(hits, trials, chance), _FOLLOWED)
    about = f"lag {lag + 1}"
    return Result(SERIAL_MATCHES.id, trials, log_p, hits, expected=trials * chance, about=about)


def _successor_needs(design: Design) -> float | None:
    return in_terms(lambda design: 1000)(design) if design.term_chances.max() <= 0.75 else None


class _PositionMatch(NamedTuple):
    """Of `trials` pairs of draws that agree in position `first`, `hits` agree in `second`."""

    first: int
    second: int
    hits: int
    trials: int


def draws_matched(design: Design) -> int:
    """How many leading draws have their positions compared."""
    places = min(design.shape.per_draw, MOST_POSITIONS)
    return min(_MOST_DRAWS, _MOST_COMPARISONS // places**2, 4 * MOST_READ // design.shape.per_draw)


def _draws_apart(design: Design, within: bool) -> range:
    if within:
        return range(1)
    return range(1, 5 if design.shape.per_draw <= 20 else 2)


def _tally_positions(block: Block, within: bool) -> Tally:
    design, found = block.design, []
    cells = np.ascontiguousarray(block.cells[: draws_matched(design), :MOST_POSITIONS])
    for apart in _draws_apart(design, within):
        matches = np.zeros((cells.shape[1],) * 2, np.uint16)
        trials = _match_positions(cells, len(design.chances), apart, matches)
        if within:
            np.fill_diagonal(matches, 0)
        excess = matches.max(axis=1) - trials * _match_chance(design, within)
        first = int((excess / np.sqrt(trials + 1)).argmax())
        second = int(matches[first].argmax())
        found.append(_PositionMatch(first, second, matches[first, second], trials[first]))
    return {f"position matches {within:d}": np.array(found, np.int64)}


@kernel
def _match_positions(cells: Array, size: int, apart: int, matches: Array) -> Array:
    """For each position: pairs each draw with the last that had the same value there, and counts
    by position the equal values in the draws `apart` after those two. Returns how many pairs."""
    trials = np.zeros(cells.shape[1], np.int64)
    for place in range(cells.shape[1]):
        last, counts = np.full(size, -1), matches[place]
        for row in range(len(cells) - apart):
            before = last[cells[row, place]]
            last[cells[row, place]] = row
            if before >= 0:
                one, two = cells[index(before + apart)], cells[index(row + apart)]
                for other in range(len(counts)):
                    counts[other] += one[other] == two[other]
                trials[place] += 1
    return trials


def _match_chance(design: Design, within: bool) -> float:
    """At most. Within a draw, the position that is matched on has taken one from the shoe."""
    likeliest = float(design.chances.max())
    return likeliest / (1 - 1 / design.shape.pool) if within else likeliest


def position_matches(design: Design, total: Tally, within: bool) -> Result:
    """Null: draws are independent, and every order is as likely.

    Statistic: when two draws have the same value in one position, how often they agree in another;
    or how often the draws after them do. The highest count over all pairs of positions is judged
    by the binomial, allowing for their number. Needs 100 draws.
    """
    places, chance = min(design.shape.per_draw, MOST_POSITIONS), _match_chance(design, within)
    rows = [_PositionMatch(*row) for row in total[f"position matches {within:d}"].tolist()]
    log_p, apart, (first, second, hits, trials) = min(
        (tails.binomial_log_at_least(row.hits, row.trials, chance), apart, row)
        for apart, row in zip(_draws_apart(design, within), rows, strict=True)
    )
    about = f"positions {first + 1} and {second + 1}"
    if apart:
        about += f", at lag {apart} in draws"
    log_p = tails.bonferroni(log_p, len(rows) * places**2)
    test = POSITION_PAIRS if within else SERIAL_POSITIONS
    return Result(test.id, trials, log_p, hits, expected=trials * chance, about=about)


def _position_needs(design: Design, within: bool) -> float | None:
    applies = design.has_positions and not design.replaced
    return 100 if applies and _match_chance(design, within) < math.nextafter(1, 0) else None


SERIAL_LAGS = DrawTest(
    id="serial-lags",
    version=2,
    description="Takes the strongest correlation between values up to 8,192 places apart.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 K",
    topic="independence",
    flaw="dependence",
    least_data="8,000 values, or more for a rare prize",
    reads_order=True,
    needs=_lag_needs,
    tally=_at_start(_tally_lags),
    judge=long_lags,
    evidence="values are correlated by {:.4f}, where {:.0f} is expected",
)
SERIAL_MATCHES = DrawTest(
    id="serial-matches",
    version=2,
    description="When a value comes again, counts how often the next 64 values are the same as "
    "last time. Any rule that ties a value to an earlier one raises that count.",
    source="Friedman, Riverbank Publication 22, 1922",
    topic="independence",
    flaw="dependence",
    least_data="1,000 independent values",
    reads_order=True,
    needs=_successor_needs,
    tally=_at_start(_tally_successors),
    judge=successor_matches,
    evidence=_SAME_SUCCESSOR,
)
POSITION_PAIRS = DrawTest(
    id="position-pairs",
    version=2,
    description="Where two draws have the same card in one position, counts how often they agree "
    "in each other position.",
    source="Friedman, Riverbank Publication 22, 1922",
    topic="distribution",
    flaw="biased-shuffle",
    least_data="100 draws without replacement",
    needs=partial(_position_needs, within=True),
    tally=_at_start(partial(_tally_positions, within=True)),
    judge=partial(position_matches, within=True),
)
SERIAL_POSITIONS = DrawTest(
    id="serial-positions",
    version=2,
    description="Where two draws have the same card in one position, counts how often the draws "
    "after them agree in each position.",
    source="Friedman, Riverbank Publication 22, 1922",
    topic="independence",
    flaw="dependence",
    least_data="100 draws without replacement",
    reads_order=True,
    needs=partial(_position_needs, within=False),
    tally=_at_start(partial(_tally_positions, within=False)),
    judge=partial(position_matches, within=False),
    evidence=_SAME_SUCCESSOR,
)

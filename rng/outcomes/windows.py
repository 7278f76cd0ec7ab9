"""Errors that cancel over the whole file, and errors that last for only a short stretch.

The file is cut into windows, and again into windows 4, 16, 64... times as long. Several events are
counted in each. Every count is binomial, so both tests are exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy import special

from rng.arrays import Array, Floats
from rng.battery import Merge, Tally
from rng.jit import index, kernel, ones_in
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.outcomes.positions import MOST_POSITIONS
from rng.outcomes.record import DrawTest
from rng.outcomes.sequence import in_terms
from rng.outcomes.waits import tracked_cells
from rng.stats import tails
from rng.stats.binomials import Extreme, least_likely
from rng.stats.result import Result

_WORD, _LONG = 64, 1024
"""The shortest windows. The events that cost more to count get the longer one."""
_LONGEST = 1 << 22
_LAGS = range(1, 17)
_MOST_VALUES = 64
_BANDS = np.array([0.5, 1.5, 2.5])
"""In standard deviations, to each side of a window's expected count."""
_PLACE_BITS = 40
_PLACES = (1 << _PLACE_BITS) - 1
_HIGHEST, _LOWEST = 0, 1
_COUNT, _WINDOW = 0, 1
"""The slots of the extremes that `_summarise_windows` finds: which extreme, and then what of it."""
_EventName: TypeAlias = Literal["halves", "pairs", "values", "positions"]
_MERGES: dict[str, Merge] = {
    f"{extreme} of {name}": merge
    for extreme, merge in (("max", np.maximum), ("min", np.minimum))
    for name in get_args(_EventName)
}


@dataclass(frozen=True, eq=False)
class Events:
    """Events that are counted in the same windows."""

    name: _EventName
    window: int
    """The shortest, in terms or in draws."""
    per_draw: int
    """How many of those make a draw."""
    trials: Array
    """For each event, in the shortest window."""
    chances: Floats
    count: Callable[[Block], Array]
    """By window and event."""
    describe: Callable[[Labels, int], str]
    of_pairs: bool = False

    def lengths(self, design: Design) -> Array:
        """Of each size of window, in shortest ones."""
        longest = min(design.count, _LONGEST // design.shape.per_draw) * self.per_draw
        return 4 ** np.arange(((longest // self.window).bit_length() + 1) // 2)

    def bands(self, design: Design) -> tuple[Array, Array]:
        """The lowest and highest count within each band, by size of window, band and event."""
        mean = self.lengths(design)[:, None, None] * self.trials * self.chances
        reach = _BANDS[:, None] * np.sqrt(mean * (1 - self.chances))
        low, high = np.ceil((mean - reach).round(6)), np.floor((mean + reach).round(6))
        return low.astype(np.int64), high.astype(np.int64)


def _middle(design: Design) -> tuple[int, float]:
    """The first cell of the upper half, and that half's chance."""
    below = np.cumsum(design.term_chances)[:-1]
    cut = int(np.abs(below - 0.5).round(12).argmin()) + 1
    return cut, float(design.term_chances[cut:].sum())


def _words(flags: Array) -> Array:
    whole = len(flags) // _WORD * _WORD
    return np.packbits(flags[:whole], bitorder="little").view(np.uint64)


def _pair_mask(lag: int, phase: int = 0) -> int:
    """The places in a word that start pairs so far apart, of which no two share a place."""
    return sum(1 << i for i in range(_WORD - lag) if i // lag % 2 == phase)


@kernel
def _count_masked_bits(words: Array, lags: Array, masks: Array) -> Array:
    """For each long window and each mask: counts the masked bits that are set. With a lag, counts
    those that differ from the bit so much later. A word holds the flags of 64 terms."""
    together = _LONG // _WORD
    out = np.zeros((len(masks), len(words) // together), np.int32)
    ones = np.empty(len(words), np.int32)
    for event in range(len(masks)):
        lag, mask = lags[event], masks[event]
        other = mask if lag else np.uint64(0)
        for i in range(len(words)):
            ones[i] = ones_in((words[i] & mask) ^ (words[i] >> lag & other))
        for window in range(out.shape[1]):
            for i in range(window * together, (window + 1) * together):
                out[event, window] += ones[index(i)]
    return out.T.copy()


def _count_events(flags: Array, *events: tuple[int, int]) -> Array:
    """Each event is a lag and a mask."""
    lags, masks = (np.array(each, np.uint64) for each in zip(*events, strict=True))
    return _count_masked_bits(_words(flags), lags, masks)


def _halves(design: Design) -> Events:
    cut, high = _middle(design)

    def count(block: Block) -> Array:
        odd = block.terms.astype(np.uint8)
        odd &= 1
        ones = [np.bitwise_count(_words(each)) for each in (block.terms >= cut, odd.view(bool))]
        return np.stack(ones, axis=1, dtype=np.int32)

    def describe(labels: Labels, event: int) -> str:
        if event:
            return f"every second value, from {labels.cells(design, np.array([1]))} up"
        return f"the values {labels.span(design.edges[cut], design.shape.size)}"

    chances = np.array([high, design.term_chances[1::2].sum()])
    per_draw = design.terms_per_draw
    return Events("halves", _WORD, per_draw, np.full(2, _WORD), chances, count, describe)


def _pairs(design: Design) -> Events:
    cut, high = _middle(design)
    repeats = [(0, _pair_mask(1, phase)) for phase in (0, 1)]
    changes = [(1, _pair_mask(1, 1)), *((lag, _pair_mask(lag)) for lag in _LAGS)]

    def count(block: Block) -> Array:
        again = np.append(block.terms[:-1] == block.terms[1:], False)
        return np.hstack(
            [
                _count_events(again, *repeats),
                _count_events(block.terms >= cut, *changes),
            ]
        )

    def describe(labels: Labels, event: int) -> str:
        if event < len(repeats):
            return "a value that repeats the one before"
        return f"a change between low and high at lag {changes[event - len(repeats)][0]}"

    trials = np.array([mask.bit_count() for _, mask in repeats + changes]) * (_LONG // _WORD)
    same = float(design.term_chances @ design.term_chances)
    chances = np.repeat([same, 2 * high * (1 - high)], [len(repeats), len(changes)])
    return Events("pairs", _LONG, design.terms_per_draw, trials, chances, count, describe, True)


@kernel
def _count_values(terms: Array, places: Array, values: int) -> Array:
    """How often each tracked value comes up in each long window."""
    out = np.zeros((len(terms) // _LONG, values + 1), np.int32)
    for window in range(len(out)):
        row = out[window]
        for i in range(window * _LONG, (window + 1) * _LONG):
            row[places[terms[index(i)]]] += 1
    return out[:, :values].copy()


def _values(design: Design) -> Events:
    cells, places = tracked_cells(design, _MOST_VALUES)
    return Events(
        "values",
        _LONG,
        design.terms_per_draw,
        np.full(len(cells), _LONG),
        design.term_chances[cells],
        lambda block: _count_values(block.terms, places, len(cells)),
        lambda labels, event: f"the value {labels.cells(design, cells[event : event + 1])}",
    )


def _positions(design: Design) -> Events:
    (cut, high), places = _middle(design), min(design.shape.per_draw, MOST_POSITIONS)

    def count(block: Block) -> Array:
        flags = block.cells[: len(block.cells) // _WORD * _WORD, :places] >= cut
        by_window = flags.view(np.uint8).reshape(-1, _WORD, places)
        return np.asarray(by_window.sum(axis=1, dtype=np.uint8), np.int32)

    def describe(labels: Labels, event: int) -> str:
        values = labels.span(design.edges[cut], design.shape.size)
        return f"the values {values} in position {event + 1}"

    trials, chances = np.full(places, _WORD), np.full(places, high)
    return Events("positions", _WORD, 1, trials, chances, count, describe)


@lru_cache(maxsize=64)
def events_of(design: Design) -> list[Events]:
    every = [_halves(design), _pairs(design), _values(design)]
    if design.has_positions:
        every.append(_positions(design))
    return [events for events in every if len(events.lengths(design))]


@kernel
def _summarise_windows(
    counts: Array, low: Array, high: Array, outside: Array, extremes: Array
) -> None:
    """For each size of window and each event: counts the windows outside each band, and finds the
    highest and the lowest count, each with its window.

    Four windows are added in place to make one of the next size, so `counts` is overwritten.
    """
    windows = len(counts)
    for size in range(len(low)):
        for event in range(counts.shape[1] if windows else 0):
            top = bottom = 0
            for band in range(low.shape[1]):
                least, most, beyond = low[size, band, event], high[size, band, event], 0
                for window in range(windows):
                    beyond += (counts[window, event] < least) | (counts[window, event] > most)
                outside[size, band, event] = beyond
            highest = lowest = counts[0, event]
            for window in range(windows):
                if counts[window, event] > highest:
                    top, highest = window, counts[window, event]
                if counts[window, event] < lowest:
                    bottom, lowest = window, counts[window, event]
            extremes[_HIGHEST, _COUNT, size, event] = highest
            extremes[_HIGHEST, _WINDOW, size, event] = top
            extremes[_LOWEST, _COUNT, size, event] = lowest
            extremes[_LOWEST, _WINDOW, size, event] = bottom
            for window in range(windows // 4):
                added = 0
                for part in range(4 * window, 4 * window + 4):
                    added += counts[index(part), event]
                counts[window, event] = added
        windows //= 4


def _tally_windows(block: Block) -> Tally:
    design, tally = block.design, {}
    for events in events_of(design):
        counts, lengths = events.count(block), events.lengths(design)[:, None]
        low, high = events.bands(design)
        outside, extremes = np.zeros_like(low), np.zeros((2, 2, len(low), low.shape[2]), np.int64)
        _summarise_windows(counts, low, high, outside, extremes)
        windows = len(counts) // lengths
        # With its first draw in the low bits, an extreme count keeps its place through a merge.
        draws = block.start + extremes[:, _WINDOW] * lengths * events.window // events.per_draw
        highest, lowest = extremes[:, _COUNT] << _PLACE_BITS | draws
        tally[f"windows of {events.name}"] = windows
        tally[f"outside for {events.name}"] = outside
        tally[f"max of {events.name}"] = highest
        tally[f"min of {events.name}"] = np.where(windows > 0, lowest, np.iinfo(np.int64).max)
    return tally


@dataclass(frozen=True)
class WindowExtreme:
    events: Events
    extreme: Extreme
    """Its place ends with the event."""
    draws: int
    """In a window."""
    detail: float
    """The band of a spread, or the first draw of a stretch, from 0."""


def _least_likely_of(found: list[WindowExtreme]) -> tuple[WindowExtreme, float]:
    worst = min(found, key=lambda outlier: outlier.extreme.log_p)
    return worst, tails.bonferroni(worst.extreme.log_p, len(found))


def _draws_in(events: Events, size: int) -> int:
    return -(-(events.window << 2 * size) // events.per_draw)


def least_likely_spread(design: Design, total: Tally) -> tuple[WindowExtreme, float]:
    """With its log p-value."""
    found = []
    for events in events_of(design):
        low, high = events.bands(design)
        trials, chance = events.lengths(design)[:, None, None] * events.trials, events.chances
        below = special.betainc(np.maximum(trials - low + 1, 1), np.maximum(low, 1), 1 - chance)
        above = special.betainc(high + 1, np.maximum(trials - high, 1), chance)
        beyond = np.where(low > 0, below, 0) + np.where(high < trials, above, 0)
        windows = total[f"windows of {events.name}"][:, None] * (low <= high)
        worst = least_likely(total[f"outside for {events.name}"], windows, beyond)
        size, band, _ = worst.place
        found.append(WindowExtreme(events, worst, _draws_in(events, size), float(_BANDS[band])))
    return _least_likely_of(found)


def least_likely_stretch(design: Design, total: Tally) -> tuple[WindowExtreme, float]:
    """With its log p-value."""
    found = []
    for events in events_of(design):
        ends = np.stack([total[f"max of {events.name}"], total[f"min of {events.name}"]])
        trials = events.lengths(design)[:, None] * events.trials
        windows = total[f"windows of {events.name}"]
        worst = least_likely(ends >> _PLACE_BITS, trials, events.chances, windows)
        start = int(ends[worst.place]) & _PLACES
        found.append(WindowExtreme(events, worst, _draws_in(events, worst.place[1]), start))
    return _least_likely_of(found)


def _result(test: str, design: Design, outlier: WindowExtreme, log_p: float) -> Result:
    return Result(
        test, design.terms, log_p, outlier.extreme.hits, expected=outlier.extreme.expected
    )


def spread(design: Design, total: Tally) -> Result:
    """Null: terms are independent, with the same chances all through.

    Statistic: for each event and size of window, how many windows have a count more than 0.5, 1.5
    or 2.5 standard deviations from its mean. Too many mean errors that cancel, and too few mean
    results that are evened out. The least likely number is judged by the exact binomial, allowing
    for how many there are (Feller, An Introduction to Probability Theory 1, VI.2). Needs 64 terms.
    """
    return _result(SERIAL_SPREAD.id, design, *least_likely_spread(design, total))


def stretch(design: Design, total: Tally) -> Result:
    """Null, source and needs as for `spread`. Statistic: the least likely count in any one window,
    by the exact binomial, allowing for the number of windows, sizes and events."""
    return _result(SERIAL_WINDOWS.id, design, *least_likely_stretch(design, total))


def _needs(design: Design) -> float | None:
    block_terms = _LONGEST // design.shape.per_draw * design.terms_per_draw
    return in_terms(lambda design: _WORD)(design) if block_terms >= _WORD else None


SERIAL_SPREAD = DrawTest(
    id="serial-spread",
    version=2,
    description="Cuts the data into windows of many lengths, and counts those in which values, "
    "repeats or changes stray from their mean. It finds errors that cancel over all.",
    source="Feller, An Introduction to Probability Theory 1, VI.2",
    topic="independence",
    flaw="dependence",
    least_data="64 independent values",
    reads_order=True,
    needs=_needs,
    tally=_tally_windows,
    merges=_MERGES,
    judge=spread,
)
SERIAL_WINDOWS = DrawTest(
    id="serial-windows",
    version=2,
    description="Cuts the data into windows of many lengths, and takes the least likely one, to "
    "find a short rigged stretch.",
    source="Feller, An Introduction to Probability Theory 1, VI.2",
    topic="independence",
    flaw="dependence",
    least_data="64 independent values",
    reads_order=True,
    needs=_needs,
    tally=_tally_windows,
    merges=_MERGES,
    judge=stretch,
)

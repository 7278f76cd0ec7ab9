"""What a slot's logged rounds are counted by, and the chances of those counts."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import combinations

import numpy as np

from games.slots import counts
from games.slots.law import analysis_of, featured_wins
from games.slots.log_columns import first_stops
from games.slots.outcomes import classes_for
from games.slots.rules import Slot
from games.wins import Chances, Counted, WinLaw
from rng.arrays import Array, Counts, Floats

SHOWN, BLANK, WITH_FREE_SPINS, HIDDEN, BONUSES, ROUGH, LEFT_OFF = (
    "rounds that show their spins",
    "rounds that show no spin",
    "rounds that show free spins",
    "rounds that hide their free spins",
    "rounds with a bonus",
    "rounds whose wins were rounded",
    "rounds left unfinished",
)
"""Each is a single number."""
VOID_WINS = "wins of void rounds"
"""By band, and then those that start a feature."""
_MOST_IN_A_PAIR = 64
LEAST_ESTIMATED = 1000
"""An estimate's chance is tested by itself only if it was counted so often."""


def number(counted: Counted, name: str) -> int:
    return int(np.sum(counted.get(name, 0)))


def reel_weights(table: Slot, strips: int, reel: int, by_window: bool) -> Array:
    """By stop. With `by_window`, the first stop of each window has the weight of them all."""
    weights = np.array(table.stop_weights(bool(strips))[reel], float)
    if by_window:
        return np.bincount(first_stops(table, strips, reel), weights, len(weights))
    return weights


def _pair_name(strips: int, pair: tuple[int, int], what: str) -> str:
    return counts.on_strips(strips, f"{what} of reels {pair[0] + 1} and {pair[1] + 1} together")


def _in_window(table: Slot, strips: int) -> Iterator[tuple[str, list[Array]]]:
    """Near misses show in how many of a feature's symbols come together. So for each of those: the
    name of that count, and by reel and stop how many the window shows."""
    windows = [table.windows(bool(strips), reel) for reel in range(len(table.reels))]
    for symbol in dict.fromkeys(table.feature_symbols):
        name = counts.on_strips(strips, f"{symbol} in the window")
        yield name, [np.array([each.count(symbol) for each in own]) for own in windows]


def _stretches(length: int) -> Array:
    """By stop: its part of the strip. A long strip has too many pairs of stops to count apart."""
    return np.arange(length) * min(length, _MOST_IN_A_PAIR) // length


def of_reels(
    table: Slot, strips: int, stops: Array, by_window: bool
) -> Iterator[tuple[str, Counts]]:
    what, parts = "windows" if by_window else "stops", []
    for reel, strip in enumerate(table.strips(bool(strips))):
        yield counts.reel_name(strips, reel, what), np.bincount(stops[:, reel], None, len(strip))
        parts.append(_stretches(len(strip))[stops[:, reel]])
    for pair in combinations(range(len(parts)), 2):
        cells = parts[pair[0]] * _MOST_IN_A_PAIR + parts[pair[1]]
        yield _pair_name(strips, pair, what), np.bincount(cells, None, _MOST_IN_A_PAIR**2)
    for name, shown in _in_window(table, strips):
        totals = np.sum([own[stops[:, reel]] for reel, own in enumerate(shown)], axis=0)
        yield name, np.bincount(totals, None, sum(table.heights) + 1)


def by_band(table: Slot, credits: Array, chances: Floats | None = None) -> Array:
    classes = classes_for(table.stake)
    return np.bincount(classes.bands[classes.of(credits)], chances, len(classes.band_names))


def laws(table: Slot, law: WinLaw, counted: Counted) -> dict[str, Chances]:
    if shows_only_some(counted):
        return {}
    found = {
        name: law.counted[name]
        for name in (*counts.EVENTS, counts.EXPANDING)
        if name in law.counted
    }
    for by_window, strips in np.ndindex(2, 2):
        found |= _of_reels(table, strips, bool(by_window))
    if table.bought:
        return found
    names, featured = classes_for(table.stake).band_names, featured_wins(table)
    chances, plain = by_band(table, *featured), by_band(table, *analysis_of(table).plain)
    if law.estimate:
        for each in (chances, plain):
            each[each * law.estimate.rounds < LEAST_ESTIMATED] = 0
    if chances.any():
        found[counts.FEATURE_WINS] = Chances(chances / chances.sum(), names.__getitem__)
    cells = np.append(plain, featured.chances.sum())
    found[VOID_WINS] = Chances(cells / cells.sum(), [*names, "a feature"].__getitem__)
    return found


def shows_only_some(counted: Counted) -> bool:
    """A log may show the spins of only its wins, say, and those are no fair sample."""
    return 16 * number(counted, BLANK) ** 2 > number(counted, SHOWN)


def _of_reels(table: Slot, strips: int, by_window: bool) -> Iterator[tuple[str, Chances]]:
    what, reels = "windows" if by_window else "stops", range(len(table.reels))
    chances = [(e := reel_weights(table, strips, reel, by_window)) / e.sum() for reel in reels]
    for reel, own in enumerate(chances):
        cell = partial(_cell, table, strips, reel, by_window)
        yield counts.reel_name(strips, reel, what), Chances(own, cell)
    parts = [np.bincount(_stretches(len(own)), own, _MOST_IN_A_PAIR) for own in chances]
    for pair in combinations(reels, 2):
        both: Array = np.outer(parts[pair[0]], parts[pair[1]]).ravel()
        yield _pair_name(strips, pair, what), Chances(both)
    for name, shown in _in_window(table, strips):
        by_reel = map(np.bincount, shown, chances, [height + 1 for height in table.heights])
        together: Array = reduce(np.convolve, by_reel)
        yield name, Chances(together, "{} of them".format)


def _cell(table: Slot, strips: int, reel: int, by_window: bool, stop: int) -> str:
    if by_window:
        return " ".join(table.windows(bool(strips), reel)[stop])
    return f"stop {table.stop_number(bool(strips), reel, stop)}"

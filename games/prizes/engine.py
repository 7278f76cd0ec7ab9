"""Picks a row by a random word. The rows lie end to end in the order of their pays, and each has a
stretch of words in proportion to its weight."""

from bisect import bisect_right

import numpy as np

from games.odds import Strategy
from games.prizes.rules import PrizeRows
from games.rounds import Draws, Engine, Rounds
from rng.arrays import Array
from rng.jit import index, kernel

_AT_ONCE = 1 << 16
_LEAST_GUIDE_BITS, _MOST_GUIDE_BITS = 12, 22


def _words_used(rows: PrizeRows) -> int:
    """Of 32 bits, a whole multiple of the total weight, so that the chances are exact. Of 64 bits,
    all of them, which puts a chance out by under 2^-64."""
    return (1 << 32) // rows.total * rows.total if rows.shape.per_draw == 1 else 1 << 64


def draws_per_round(rows: PrizeRows) -> float:
    return (1 << 32 * rows.shape.per_draw) / _words_used(rows)


def _laid_out(rows: PrizeRows) -> tuple[Array, Array]:
    """The rows in order, and the weight up to the end of each."""
    order = np.argsort(rows.outcomes, kind="stable")
    return order, np.cumsum(rows.weights[order])


def row_of(rows: PrizeRows, deal: bytes) -> int:
    (order, ends), used = _laid_out(rows), _words_used(rows)
    word = int.from_bytes(deal, "little")
    return int(order[bisect_right(ends, word, key=lambda end: -(-end * used // rows.total))])


def engine(rows: PrizeRows, strategy: Strategy) -> Engine:
    shape, (order, ends) = rows.shape, _laid_out(rows)
    bits, word = 32 * shape.per_draw, np.dtype(f"<u{4 * shape.per_draw}")
    last_rows = np.searchsorted(rows.outcomes[order], range(len(rows.pays)), "right") - 1
    stops = -(-ends[last_rows] * _words_used(rows) // rows.total)
    lasts = np.append(stops - 1, (1 << bits) - 1).astype(object).astype(word)
    shift = bits - min(max(len(lasts).bit_length() + 4, _LEAST_GUIDE_BITS), _MOST_GUIDE_BITS)
    starts = np.arange(1 << bits - shift, dtype=word) << word.type(shift)
    code = np.uint16 if len(lasts) <= 1 << 16 else np.uint32
    guide = np.searchsorted(lasts, starts).astype(code)

    def play(draws: Draws, rounds: int) -> Rounds:
        kept = 0
        while not kept:
            words = draws.draws(shape, min(rounds, _AT_ONCE)).view(word).ravel()
            outcomes, kept = _look_up(words, lasts, guide, word.type(shift))
        deals = words[:kept].view(np.uint8).reshape(kept, -1)
        return Rounds(outcomes[:kept].reshape(-1, 1), deals)

    return play


@kernel
def _look_up(words: Array, lasts: Array, guide: Array, shift: np.generic) -> tuple[Array, int]:
    """Each word's outcome, and how many are kept. The kept words move to the front.

    `lasts` has each outcome's last word, and then that of the words that are not used. `guide` has,
    by a word's top bits, the first outcome that it could be, so the search is mostly over at once.
    """
    outcomes, kept = np.empty(len(words), guide.dtype), 0
    for at in range(len(words)):
        outcomes[index(at)] = guide[index(words[index(at)] >> shift)]
    for at in range(len(words)):
        word, outcome = words[index(at)], int(np.int64(outcomes[index(at)]))
        while word > lasts[index(outcome)]:
            outcome += 1
        words[index(kept)], outcomes[index(kept)] = word, outcome
        kept += outcome < len(lasts) - 1
    return outcomes, kept

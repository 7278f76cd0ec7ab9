"""Each card, against the cards that had not yet been seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from games.cards import DECK, RANKS
from rng.arrays import Array, Bytes, Counts
from rng.jit import index, kernel
from rng.record import StatisticalTest
from rng.stats.frequency import chi_square
from rng.stats.result import Result

DEPTHS = tuple(f"{nth} quarter of the shoe" for nth in ("first", "second", "third", "last"))
_QUARTERS = len(DEPTHS)
_ONE = 1 << 30
# The chances depend on the cards seen, so pooling thin cells by them would pool the lucky ones.
_LEAST_PER_CELL = 30

LOG_CARDS = StatisticalTest(
    id="log-cards",
    version=2,
    description="Compares each card with those of its deck or shoe that the log had not yet "
    "shown, by its part in the round and depth in the shoe.",
    source="Hall and Heyde, Martingale Limit Theory, 1980, chapter 3",
    topic="outcomes",
    flaw="biased-shuffle",
    least_data="1,560 cards",
    shifted_by_cut_card=True,
)
LOG_RANKS = StatisticalTest(
    id="log-ranks",
    version=2,
    description="Compares each card's rank with those of its deck or shoe that the log had not "
    "yet shown.",
    source="Hall and Heyde, Martingale Limit Theory, 1980, chapter 3",
    topic="outcomes",
    flaw="biased-shuffle",
    least_data="390 cards",
    shifted_by_cut_card=True,
)


def no_cards(kinds: int) -> Counts:
    return np.zeros((2, DECK, kinds + _QUARTERS), np.int64)


def tally_cards(
    cards: Bytes, roles: Bytes, shuffled: Array, decks: int, kinds: int
) -> tuple[Counts, Array]:
    """Cards seen and expected (in parts of 2^30), by card and by role and then depth. Also, the
    hands with a card too many. `shuffled` marks each hand that opens a fresh shoe."""
    counts, overdrawn = no_cards(kinds), np.zeros(len(cards), bool)
    _walk(cards, roles, shuffled, decks, counts[0], counts[1], overdrawn)
    return counts, overdrawn


def card_tests(counts: Counts, names: Sequence[str | None]) -> Iterator[Result]:
    """Null: each card is equally likely to be any of those that the log has not yet shown from its
    shoe. That holds whatever went unlogged: burnt cards, other seats, rounds without a bet.

    Statistic: Pearson's, of the cards and of their ranks, against the sum of those chances. The
    differences form a martingale whose variance is at most the multinomial's, so the upper tail is
    cautious and the lower is not used (Hall and Heyde, Martingale Limit Theory, 1980, chapter 3).
    Needs 30 cards a cell; a thinner role is covered by the test of all cards alone.
    """
    roles = [i for i, name in enumerate(names[: counts.shape[2] - _QUARTERS]) if name]
    parts = {name: counts[:, :, i] for i, name in enumerate(names) if name}
    if len(roles) > 1:
        parts = {"all cards": counts[:, :, roles].sum(axis=2), **parts}
    for name, (seen, expected) in parts.items():
        if not seen.any():
            continue
        chances = expected / expected.sum(dtype=float)
        for test, cells in ((LOG_CARDS.id, DECK), (LOG_RANKS.id, len(RANKS))):
            if seen.sum() >= _LEAST_PER_CELL * cells:
                counted, shares = (each.reshape(cells, -1).sum(axis=1) for each in (seen, chances))
                yield replace(chi_square(counted, shares, test), about=name)


@kernel
def _walk(
    cards: Bytes,
    roles: Bytes,
    shuffled: Array,
    decks: int,
    seen: Array,
    expected: Array,
    overdrawn: Array,
) -> None:
    """Counts each card as `seen`, and adds to `expected` the chance that every unseen card had.

    To spare a pass over the deck for each card, one running sum of chances serves for all. A copy
    gets that sum as it stood when the copy was drawn, or else at the shoe's end.
    """
    size, kinds = DECK * decks, seen.shape[1]
    chance = _ONE // np.arange(size, 0, -1)
    depth = kinds - _QUARTERS + _QUARTERS * np.arange(size) // size
    so_far, in_all = np.zeros(kinds, np.int64), np.zeros(kinds, np.int64)
    gone, drawn, count = np.zeros(DECK, np.int64), np.empty(size, np.uint8), 0
    for row in range(len(cards)):
        for place in range(cards.shape[1]):
            card = cards[index(row), index(place)]
            if card >= DECK:
                continue
            if gone[card] == decks:
                overdrawn[row] = True
                continue
            for kind in (index(roles[index(row), index(place)]), index(depth[index(count)])):
                seen[card, kind] += 1
                so_far[kind] += chance[index(count)]
            for kind in range(kinds):
                expected[card, index(kind)] += so_far[index(kind)]
            gone[card] += 1
            drawn[index(count)] = card
            count += 1
        if row + 1 == len(cards) or shuffled[row + 1]:
            for at in range(count):
                gone[drawn[at]] = 0
                for kind in range(kinds):
                    expected[drawn[at], index(kind)] -= so_far[index(kind)]
            for kind in range(kinds):
                in_all[kind] += so_far[kind]
                so_far[kind] = 0
            count = 0
    for card in range(DECK):
        for kind in range(kinds):
            expected[card, kind] += decks * in_all[kind]

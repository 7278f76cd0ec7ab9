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

    To spare a pass over the deck for each card, every copy is first given every chance. Each shoe
    is then read backwards, and a copy that was drawn gives back the chances that came later. For
    the roles, that is done two at a time. For the quarters, a chance hangs only on the place, so
    it is enough to count where copies were drawn and where their shoes ended.
    """
    size, kinds = DECK * decks, seen.shape[1] - _QUARTERS
    chance = _ONE // np.arange(size, 0, -1)
    in_all, given_back = np.zeros(kinds + 1, np.int64), np.zeros((kinds + 1, DECK), np.int64)
    drawn_at, ended_at = np.zeros((size + 1, DECK), np.int32), np.zeros((size + 1, DECK), np.int32)
    lengths, gone = np.zeros(size + 1, np.int64), np.zeros(256, np.int32)
    drawn, role, count = np.empty(size + 1, np.uint8), np.empty(size + 1, np.uint8), 0
    for row in range(len(cards)):
        for place in range(cards.shape[1]):
            card = cards[row, place]
            if gone[card] == decks:
                overdrawn[row] = True
                continue
            # An empty place is written too, and then written over. That spares a branch.
            drawn[index(count)], role[index(count)] = card, roles[row, place]
            gone[card] += card < DECK
            count += card < DECK
        if row + 1 < len(cards) and not shuffled[row + 1]:
            continue
        for at in range(count):
            card = drawn[at]
            gone[card] = 0
            seen[card, role[at]] += 1
            drawn_at[at, card] += 1
            ended_at[index(count), card] += 1
        for kind in range(0, kinds, 2):
            later = later_of_next = 0
            for back in range(count):
                at = index(count - 1 - back)
                card, own, share = drawn[at], role[at], chance[at]
                given_back[index(kind), card] += later
                given_back[index(kind + 1), card] += later_of_next
                later += share * (own == kind)
                later_of_next += share * (own == kind + 1)
            in_all[kind] += later
            in_all[kind + 1] += later_of_next
        lengths[count] += 1
        count = 0
    for card in range(DECK):
        expected[card, :kinds] = decks * in_all[:kinds] - given_back[:kinds, card]
        left = decks * lengths.sum()
        for at in range(size):
            left -= decks * lengths[at] - ended_at[at, card]
            depth = kinds + _QUARTERS * at // size
            seen[card, depth] += drawn_at[at, card]
            expected[card, depth] += left * chance[at]
            left -= drawn_at[at, card]

"""The cards of a shoe that a log has not shown, when some of them are hole cards.

A peek that finds no blackjack tells something about the hole card: under an ace it is no ten, and
under a ten it is no ace. So until that card is shown, the shoe's other cards are a little more
likely to be tens or aces. Over millions of rounds, a test that ignored this would fail a fair shoe.
"""

import numpy as np

from games.blackjack.rules import Blackjack
from games.cards import DECK, NO_CARD
from games.made_up import mixed
from rng.arrays import Array, Bytes, Floats
from rng.jit import inline, kernel

RANKS = 13
KINDS = DECK + RANKS
"""Counts of unseen cards are by card, and then again by rank."""
UNDER_ACE, UNDER_TEN, NO_PEEK = range(3)
"""The first two are the slots of `hidden`, which counts the hole cards that were not shown."""
SHOWN, HOLE = 0, 3
"""Where a ruling's row of cards has the dealer's first card, and a hole card that was peeked at."""
_TEN = 9
"""The lowest rank that counts ten."""


@inline
def peek_under(card: int) -> int:
    """UNDER_ACE, UNDER_TEN or NO_PEEK, for the dealer's first card."""
    return UNDER_ACE if card < 4 else UNDER_TEN if 4 * _TEN <= card < DECK else NO_PEEK


@inline
def take(card: int, unseen: Floats) -> None:
    """Takes a card out of the counts, unless none is left."""
    if unseen[card]:
        unseen[card] -= 1
        unseen[DECK + (card >> 2)] -= 1


@kernel
def _hidden_shares(unseen: Floats, hidden: Array) -> tuple[float, float]:
    """The chance that a hole card under an ace is an ace, and that one under a ten is a ten.

    Every way to pick the hidden cards from the unseen ones is equally likely, if it makes no
    blackjack. This counts those ways by how many aces and tens they hold.
    """
    size, holes = max(1.0, unseen[DECK:].sum()), hidden[UNDER_ACE] + hidden[UNDER_TEN]
    aces, tens = unseen[DECK], unseen[DECK + _TEN :].sum()
    of_others = np.ones(holes + 1)
    for n in range(holes):
        of_others[n + 1] = of_others[n] * max(0.0, size - aces - tens - n) / size
    total = with_aces = with_tens = 0.0
    of_aces = 1.0
    for i in range(hidden[UNDER_ACE] + 1):
        of_both = of_aces
        for j in range(hidden[UNDER_TEN] + 1):
            ways = of_both * of_others[holes - i - j]
            total, with_aces, with_tens = total + ways, with_aces + i * ways, with_tens + j * ways
            of_both *= (hidden[UNDER_TEN] - j) / (j + 1) * (tens - j) / size
        of_aces *= (hidden[UNDER_ACE] - i) / (i + 1) * (aces - i) / size
    if total <= 0:
        return 0.0, 0.0
    return (
        with_aces / total / max(1, hidden[UNDER_ACE]),
        with_tens / total / max(1, hidden[UNDER_TEN]),
    )


@kernel
def _share_out(unseen: Floats, aces: float, tens: float, others: float, out: Floats) -> None:
    """Shares so many aces, tens and other cards evenly among the unseen ones of each group."""
    aces /= max(1.0, unseen[DECK])
    tens /= max(1.0, unseen[DECK + _TEN :].sum())
    others /= max(1.0, unseen[DECK + 1 : DECK + _TEN].sum())
    for kind in range(KINDS):
        rank = kind >> 2 if kind < DECK else kind - DECK
        out[kind] = unseen[kind] * (aces if rank == 0 else tens if rank >= _TEN else others)


@kernel
def weigh_next_card(unseen: Floats, hidden: Array, weights: Floats) -> None:
    """Fills in how many of each kind are expected to be in the shoe, and not among the hidden."""
    ace, ten = _hidden_shares(unseen, hidden)
    aces, tens = ace * hidden[UNDER_ACE], ten * hidden[UNDER_TEN]
    _share_out(unseen, aces, tens, hidden[UNDER_ACE] + hidden[UNDER_TEN] - aces - tens, weights)
    for kind in range(KINDS):
        weights[kind] = max(0.0, unseen[kind] - weights[kind])


@kernel
def weigh_hole_card(unseen: Floats, hidden: Array, under: int, weights: Floats) -> None:
    """Fills in the chance of each kind, for one of the hidden cards."""
    ace, ten = _hidden_shares(unseen, hidden)
    ace, ten = (ace, 0.0) if under == UNDER_ACE else (0.0, ten)
    _share_out(unseen, ace, ten, 1 - ace - ten, weights)


def with_hole_cards(table: Blackjack, cards: Bytes, shuffled: Array, salt: Array) -> Bytes:
    """A ruling's cards, with a stand-in for each hole card that was peeked at and never shown. It
    is drawn by its exact chances, so a fair shoe stays exactly fair."""
    if not table.peeks:
        return cards
    filled = cards.copy()
    starts = np.append(np.flatnonzero(shuffled), len(cards))
    _fill(filled, starts, salt.astype(np.uint64), table.decks)
    return filled


@inline
def _uniform(salt: int) -> float:
    """A number from 0 to 1 that the salt fixes, by the mixing function of SplitMix64."""
    word = mixed((np.uint64(salt) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15))
    return float(word >> np.uint64(11)) / 2.0**53


@kernel
def _fill(cards: Bytes, starts: Array, salt: Array, decks: int) -> None:
    """For each shoe: counts the cards that it never shows, and draws its hidden ones from those."""
    unseen, chances, hidden = np.empty(KINDS), np.empty(KINDS), np.zeros(NO_PEEK + 1, np.int64)
    for shoe in range(len(starts) - 1):
        rows = range(starts[shoe], starts[shoe + 1])
        hidden[:] = 0
        for row in rows:
            hidden[peek_under(cards[row, SHOWN])] += cards[row, HOLE] == NO_CARD
        if not 0 < hidden[UNDER_ACE] + hidden[UNDER_TEN] < DECK * decks:
            continue
        unseen[:DECK], unseen[DECK:] = decks, 4 * decks
        for row in rows:
            for card in cards[row]:
                if card < DECK:
                    take(card, unseen)
        for row in rows:
            under = peek_under(cards[row, SHOWN])
            if under == NO_PEEK or cards[row, HOLE] != NO_CARD:
                continue
            weigh_hole_card(unseen, hidden, under, chances)
            hidden[under] -= 1
            lot = _uniform(salt[row])
            for card in range(DECK):
                lot -= chances[card]
                if lot < 0:
                    cards[row, HOLE] = card
                    take(card, unseen)
                    break

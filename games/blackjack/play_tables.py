"""The engine's look-up tables, built from the strategy and the rules in `play`.

A hand is one small number, its state: the total with aces as one, plus 32 if it holds an ace. Above
that lies its mode, which says how it is being played or how it stopped. Each card is then one
look-up.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.outcomes import digits, outcomes_of
from games.blackjack.rules import (
    DEALER_ENDS,
    DOUBLE,
    HIT,
    SURRENDER,
    SURRENDERED,
    Blackjack,
)
from games.cards import DECK
from games.odds import Strategy
from rng.arrays import Array, Bytes

_ACE, _STATES = 32, 64
# Modes: four of stopped hands, then of hands that draw. The last is one for each dealer's card.
_DREW, _TWO_CARDS, _DOUBLED, _GAVE_UP, _DOUBLING, _DEALER_SHOWS, _DEALER_DRAWS, _HITTING = range(8)
STRIDE = 16
DRAWING = _DOUBLING * _STATES * STRIDE
NO_PLAY = 0
"""In place of the dealer's card, for hands that must stand."""
POINTS = np.array([play.points(card) for card in range(DECK)], np.uint8)
ACES = np.array([_ACE * (card < 4) for card in range(DECK)], np.uint8)
SHOWING = np.array(
    [(_DEALER_SHOWS * _STATES + up + _ACE * (up == 1)) * STRIDE for up in range(11)], np.uint16
)
"""By the points of the dealer's card: his hand's place in the table of steps."""
SPLITS = 0xFFFF
"""In place of a seat's hand, or of its end."""


class PlayTables(NamedTuple):
    steps: Array
    """By mode, state and the next card's points. Entries are places in this same table."""
    starts: Array
    """The same for two cards: by whether they come from a split, the dealer's card and state."""
    firsts: Array
    """A seat's start, or SPLITS: by the dealer's card and its two ranks, in four bits each."""
    after_peek: Bytes
    """By the points of the dealer's card and the hole card: the former, or NO_PLAY."""
    classes: Bytes
    """By card. Two cards of one class may be split."""
    most_hands: Bytes
    """By the dealer's card and a pair's points. It is 0 where the strategy does not split."""
    dealer_ends: Bytes
    unsplit_codes: Array
    """An ending's code, by stopped mode and state, and by the dealer's end."""
    stakes: Array
    """The digits of a split hand's stakes: by whether it is not the first, and then likewise."""
    ending_codes: Array
    kinds: Array
    """By a seat's two cards: a row of `opening_codes`. Few rows differ, so they fit the cache."""
    opening_codes: Array


def _machine(table: Blackjack, strategy: Strategy) -> tuple[Array, Array]:
    hands = [(state % _ACE, state >= _ACE) for state in range(_STATES)]
    totals = np.array([min(21, play.best_total(*hand)) for hand in hands])
    states, ups = np.arange(_STATES), np.arange(11)[:, None]
    soft = (totals > states % _ACE).astype(int)
    first = play.first_plays(table, strategy)[:, :, soft, totals]
    later = strategy["later"][:, soft, totals]
    dealer = np.array([play.dealer_hits(table, *hand) for hand in hands])

    # By drawing mode, and by the state that a card leads to: the mode after that card.
    after = np.vstack(
        [
            np.full(_STATES, _DOUBLED),
            np.where(dealer, _DEALER_DRAWS, _TWO_CARDS),
            np.where(dealer, _DEALER_DRAWS, _DREW),
            np.where(later == HIT, _HITTING + ups, _DREW),
        ]
    )
    points = np.arange(STRIDE)
    grown = np.minimum(states[:, None] % _ACE + points, _ACE - 1)
    grown |= states[:, None] & _ACE | _ACE * (points == 1)
    stopped = np.arange(_DOUBLING * _STATES).repeat(STRIDE)
    steps = np.append(stopped, after[:, grown] * _STATES + grown)
    choices = [first == HIT, first == DOUBLE, first == SURRENDER]
    modes = np.select(choices, [_HITTING + ups, _DOUBLING, _GAVE_UP], _TWO_CARDS)
    modes[:, NO_PLAY] = _TWO_CARDS
    starts = modes * _STATES + states
    return (STRIDE * steps).astype(np.uint16), (STRIDE * starts).astype(np.uint16)


def play_tables(table: Blackjack, strategy: Strategy) -> PlayTables:
    stopped, points = list(product(range(_DOUBLING), range(_STATES))), range(11)

    def end(mode: int, state: int, split: bool) -> int:
        total = play.finished(state % _ACE, state >= _ACE, mode == _TWO_CARDS, split)
        return SURRENDERED if mode == _GAVE_UP else total

    def stakes(split: bool, second: bool) -> Array:
        fates = [
            play.settle(table, end(mode, state, split), 1 + (mode == _DOUBLED), dealer, second)
            for (mode, state), dealer in product(stopped, DEALER_ENDS)
        ]
        return np.array(list(map(digits, fates)), np.uint16).reshape(-1, len(DEALER_ENDS))

    after_peek = [
        [NO_PLAY if play.ends_at_peek(table, up, hole) else up for hole in points] for up in points
    ]
    most_hands = np.where(strategy["split"], [table.most_hands(each) for each in points], 0)
    most_hands[NO_PLAY] = 0
    steps, starts = _machine(table, strategy)
    classes = np.array([play.split_class(table, card) for card in range(DECK)], np.uint8)
    firsts = np.zeros((len(points), 16, 16), np.uint16)
    for one, two in product(range(0, DECK, 4), repeat=2):
        splits = (most_hands[:, POINTS[one]] > 0) & (classes[one] == classes[two])
        state = POINTS[one] + POINTS[two] | ACES[one] | ACES[two]
        firsts[:, one >> 2, two >> 2] = np.where(splits, SPLITS, starts[0, :, state])
    listed = outcomes_of(table)
    by_two_cards = listed.opening_codes.reshape(-1, DECK)
    rows: dict[bytes, int] = {}
    kinds = [rows.setdefault(row.tobytes(), len(rows)) for row in by_two_cards]
    return PlayTables(
        steps,
        starts,
        firsts.ravel(),
        np.array(after_peek, np.uint8),
        classes,
        most_hands.astype(np.uint8),
        np.array([max(0, end(*each, False) - DEALER_ENDS[0]) for each in stopped], np.uint8),
        np.take_along_axis(listed.ending_codes[0], stakes(False, False), axis=0),
        np.array([stakes(True, False), stakes(True, True)]),
        listed.ending_codes,
        np.array(kinds, np.uint16).reshape(DECK, DECK),
        by_two_cards[np.unique(kinds, return_index=True)[1]],
    )

"""Deals blackjack from shuffled shoes.

The kernel keeps a hand as one small number, its state: the total with aces as one, plus 32 if it
holds an ace. Above that lies its mode, which says how it is being played or how it stopped. Each
card is then one look-up in a table that is built from the strategy and the rules in `play`.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.outcomes import digits, outcomes_of
from games.blackjack.rules import (
    DEALER_ENDS,
    DEALERS_HAND,
    DOUBLE,
    HIT,
    MOST_HANDS,
    NEXT_HAND,
    SURRENDER,
    SURRENDERED,
    Blackjack,
)
from games.cards import DECK
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, ShoeRanOutError, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load, store

_ACE, _STATES = 32, 64
# Modes: four of stopped hands, then of hands that draw. The last is one for each dealer's card.
_DREW, _TWO_CARDS, _DOUBLED, _GAVE_UP, _DOUBLING, _DEALER_SHOWS, _DEALER_DRAWS, _HITTING = range(8)
_STRIDE = 16
_DRAWING = _DOUBLING * _STATES * _STRIDE
_NO_PLAY = 0
"""In place of the dealer's card, for hands that must stand."""
_POINTS = np.array([play.points(card) for card in range(DECK)], np.uint8)
_ACES = np.array([_ACE * (card < 4) for card in range(DECK)], np.uint8)
_LONGEST_ROW = 128
_LONGEST_ROUND = 8 * _LONGEST_ROW
_HANDS, _START, _STOP, _ENDS = range(4)
"""The slots of a seat's `notes`: how many hands it has, where its draws start and stop, and then
each hand's stopped mode and state. The draws lie in the shoe. If the seat split, all of its cards
lie in its row of `laid_out` instead."""


class _Tables(NamedTuple):
    steps: Array
    """By mode, state and the next card's points. Entries are places in this same table."""
    starts: Array
    """The same for two cards: by whether they come from a split, the dealer's card and state."""
    after_peek: Bytes
    """By the points of the dealer's card and the hole card: the former, or _NO_PLAY."""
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
    points = np.arange(_STRIDE)
    grown = np.minimum(states[:, None] % _ACE + points, _ACE - 1)
    grown |= states[:, None] & _ACE | _ACE * (points == 1)
    stopped = np.arange(_DOUBLING * _STATES).repeat(_STRIDE)
    steps = np.append(stopped, after[:, grown] * _STATES + grown)
    choices = [first == HIT, first == DOUBLE, first == SURRENDER]
    modes = np.select(choices, [_HITTING + ups, _DOUBLING, _GAVE_UP], _TWO_CARDS)
    modes[:, _NO_PLAY] = _TWO_CARDS
    starts = modes * _STATES + states
    return (_STRIDE * steps).astype(np.uint16), (_STRIDE * starts).astype(np.uint16)


def _tables(table: Blackjack, strategy: Strategy) -> _Tables:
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
        [_NO_PLAY if play.ends_at_peek(table, up, hole) else up for hole in points] for up in points
    ]
    most_hands = np.where(strategy["split"], [table.most_hands(each) for each in points], 0)
    most_hands[_NO_PLAY] = 0
    listed = outcomes_of(table)
    by_two_cards = listed.opening_codes.reshape(-1, DECK)
    rows: dict[bytes, int] = {}
    kinds = [rows.setdefault(row.tobytes(), len(rows)) for row in by_two_cards]
    return _Tables(
        *_machine(table, strategy),
        np.array(after_peek, np.uint8),
        np.array([play.split_class(table, card) for card in range(DECK)], np.uint8),
        most_hands.astype(np.uint8),
        np.array([max(0, end(*each, False) - DEALER_ENDS[0]) for each in stopped], np.uint8),
        np.take_along_axis(listed.ending_codes[0], stakes(False, False), axis=0),
        np.array([stakes(True, False), stakes(True, True)]),
        listed.ending_codes,
        np.array(kinds, np.uint16).reshape(DECK, DECK),
        by_two_cards[np.unique(kinds, return_index=True)[1]],
    )


def engine(table: Blackjack, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Blackjack, strategy: Strategy) -> Dealer:
    tables, seats = _tables(table, strategy), table.seats
    opening, cut = table.opening_rounds, table.cut_card or 0
    longest = max(opening, cut // (2 * seats + 2) + 1)

    def deal(shoes: Array) -> Rounds:
        most = len(shoes) * longest
        # The kernel looks for an empty shoe only between rounds, so the last shoe is padded.
        cards = np.concatenate([shoes.ravel(), np.zeros(_LONGEST_ROUND, np.uint8)])
        outcomes, places = np.empty((most, seats), np.uint16), np.empty(most, np.uint8)
        deals = np.empty(seats * (len(cards) + MOST_HANDS * most) + _LONGEST_ROW, np.uint8)
        lengths = np.empty(most * seats, np.uint8)
        rounds, size = _deal(
            cards,
            len(shoes),
            shoes.shape[1],
            opening,
            cut,
            int(table.peeks),
            tuple(range(seats)),  # its length is part of its type, so the loops over seats unroll
            tables,
            outcomes,
            places,
            deals,
            lengths,
        )
        if rounds < 0:
            raise ShoeRanOutError(f"a shoe of {table.name} ran out. Deal less of it.")
        kept = places[:rounds] if cut else None
        return Rounds(outcomes[:rounds], deals[:size], lengths[: rounds * seats], kept)

    return deal


@inline
def _add(state: int, card: int) -> int:
    """A hand's state after one more card."""
    return int(state + _POINTS[index(card)] | _ACES[index(card)])


@inline
def _draw(steps: Array, hand: int, cards: Bytes, at: int, offers: int) -> tuple[int, int]:
    """Plays a hand out. A stopped hand ignores cards, so a few are offered without asking: a
    branch on each would be mispredicted about once a hand."""
    while True:
        start = at
        for offer in range(offers):
            at += hand >= _DRAWING
            hand = steps[index(hand) + index(_POINTS[cards[index(start + offer)]])]
        if hand < _DRAWING:
            return hand // _STRIDE, at


@inline
def _append(source: Bytes, start: int, stop: int, target: Bytes, size: int) -> int:
    """Eight bytes at a time. What spills past the end is written over by the next. The first eight
    are copied without asking: a branch on whether a hand drew at all would be mispredicted."""
    store(target, size, load(source, start, np.uint64))
    for at in range(start + 8, stop, 8):
        store(target, size + at - start, load(source, at, np.uint64))
    return size + stop - start


@inline
def _split(
    tables: _Tables, one: int, two: int, up: int, cards: Bytes, at: int, notes: Array, row: Bytes
) -> int:
    """Plays the hands of a split in turn, lays their cards out in `row`, and returns the place of
    the shoe's next card. A second card that is split off again starts a hand after the others."""
    most, points = tables.most_hands[up, _POINTS[one]], _POINTS[one]
    starts = tables.starts[1, _NO_PLAY if points == 1 else up]
    # Until a hand is played, the slot for its end holds its first card.
    notes[_ENDS], notes[_ENDS + 1] = one, two
    hand, hands, size = 0, 2, 0
    while hand < hands:
        if hands < most and tables.classes[cards[at]] == tables.classes[one]:
            notes[_ENDS + hands] = cards[at]
            hands, at = hands + 1, at + 1
            continue
        first, second = notes[_ENDS + hand], at
        begun = starts[index(_add(_add(0, first), cards[at]))]
        notes[_ENDS + hand], at = _draw(tables.steps, begun, cards, at + 1, 3)
        row[size] = first
        size = _append(cards, second, at, row, size + 1)
        row[size] = NEXT_HAND
        hand, size = hand + 1, size + 1
    notes[_HANDS], notes[_STOP] = hands, size - 1
    return at


@kernel
def _deal(
    cards: Bytes,
    shoes: int,
    depth: int,
    opening: int,
    cut: int,
    hole_cards: int,
    each_seat: tuple[int, ...],
    tables: _Tables,
    outcomes: Array,
    places: Bytes,
    deals: Bytes,
    lengths: Bytes,
) -> tuple[int, int]:
    """Plays `shoes` shoes of `depth` cards each, for `opening` rounds and on up to the `cut` card.

    Each seat plays by the strategy, then the dealer draws, and then each seat is settled. It fills
    the last four arrays, which are the fields of `Rounds`. It returns how many rounds and bytes of
    deals there are, or -1 rounds if a shoe ran out.
    """
    steps, starts, after_peek, classes, most_hands, dealer_ends = tables[:6]
    unsplit_codes, stakes, ending_codes, kinds, opening_codes = tables[6:]
    seats = len(each_seat)
    notes = np.empty((seats, _ENDS + MOST_HANDS), np.int64)
    laid_out = np.empty((seats, _LONGEST_ROW), np.uint8)
    rounds = size = 0
    for shoe in range(shoes):
        at, place = shoe * depth, 0
        while place < opening or at < shoe * depth + cut:
            start, shown = at, cards[index(at + seats)]
            at += 2 * seats + 1
            hole, up = cards[index(at)], _POINTS[shown]
            dealers = (_DEALER_SHOWS * _STATES + _add(0, shown)) * _STRIDE
            if hole_cards:
                at += 1
                dealers = steps[index(dealers) + index(_POINTS[hole])]
                up = after_peek[up, _POINTS[hole]]
            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                if most_hands[up, _POINTS[one]] * (classes[one] == classes[two]):
                    at = _split(tables, one, two, up, cards, at, notes[seat], laid_out[seat])
                    continue
                notes[index(seat), _HANDS], notes[index(seat), _START] = 1, at
                begun = starts[0, up, index(_add(_add(0, one), two))]
                notes[index(seat), _ENDS], at = _draw(steps, begun, cards, at, 3)
                notes[index(seat), _STOP] = at

            drawn = at
            state, at = _draw(steps, dealers, cards, at, 4)
            if at > (shoe + 1) * depth:
                return -1, 0
            dealer = dealer_ends[index(state)]

            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                hands, stop, row = notes[index(seat), _HANDS], notes[index(seat), _STOP], size
                if hands == 1:
                    ending = unsplit_codes[index(notes[index(seat), _ENDS]), dealer]
                    deals[index(size)], deals[index(size + 1)] = one, two
                    size = _append(cards, notes[index(seat), _START], stop, deals, size + 2)
                else:
                    money = 0
                    for hand in range(hands):
                        money += stakes[min(hand, 1), notes[seat, _ENDS + hand], dealer]
                    ending = ending_codes[int(hands > 2), money, dealer]
                    size = _append(laid_out[seat], 0, stop, deals, size)
                deals[index(size)], deals[index(size + 1)] = DEALERS_HAND, shown
                deals[index(size + 2)] = hole  # written over if it is no hole card
                size = _append(cards, drawn, at, deals, size + 2 + hole_cards)
                lengths[index(rounds * seats + seat)] = size - row
                outcomes[index(rounds), index(seat)] = (
                    ending + opening_codes[kinds[one, two], shown]
                )
            places[index(rounds)] = place
            place += 1
            rounds += 1
    return rounds, size

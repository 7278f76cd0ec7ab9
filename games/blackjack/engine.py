"""Deals blackjack from shuffled shoes.

The kernel keeps a hand as one small number, its state: the total with aces as one, plus 32 if it
holds an ace. Above that lies its mode, which says how it is being played or how it stopped. Each
card is then one look-up in a table that is built from the strategy and the rules in `play`.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.rules import (
    DEALER_ENDS,
    DEALERS_HAND,
    DOUBLE,
    HIT,
    NEXT_HAND,
    PAIRS,
    STAKES,
    Blackjack,
    Stakes,
)
from games.cards import DECK
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, ShoeRanOutError, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load, store

_ACE, _STATES = 32, 64
# Modes: three of stopped hands, then of hands that draw. The last is one for each dealer's card.
_DREW, _TWO_CARDS, _DOUBLED, _DOUBLING, _DEALER_SHOWS, _DEALER_DRAWS, _HITTING = range(7)
_STRIDE = 16
_DRAWING = _DOUBLING * _STATES * _STRIDE
_POINTS = np.array([min(10, card // 4 + 1) for card in range(DECK)], np.uint8)
_ACES = np.array([_ACE * (card < 4) for card in range(DECK)], np.uint8)
_PER_STAKES = len(DEALER_ENDS) * 2 * len(PAIRS)
_LONGEST_ROW = 96
_LONGEST_ROUND = 8 * _LONGEST_ROW
_FIRST_DRAWS, _SECOND_DRAWS, _STOP, _FIRST_END, _SECOND_END = range(5)
"""The slots of a seat's `spans`: where in the shoe each hand's draws start, where the last hand's
stop, and each hand's place in the table of stakes. A seat that did not split has no second end."""


class _Tables(NamedTuple):
    steps: Array
    """By mode, state and the next card's points. Entries are places in this same table."""
    starts: Array
    """The same for two cards, by dealer's card and state. Row 0 is for hands that must stand."""
    split: Bytes
    dealer_ends: Bytes
    stakes: Array
    """By unsplit, first or second hand; by stopped mode and state; and by the dealer's end.
    They are digits to base five, so that two hands add up."""
    codes: Array
    pairs: Bytes


def _digits(stakes: Stakes) -> int:
    return sum(count * 5**place for place, count in enumerate(stakes))


def _machine(table: Blackjack, strategy: Strategy) -> tuple[Array, Array]:
    hands = [(state % _ACE, state >= _ACE) for state in range(_STATES)]
    totals = np.array([min(21, play.best_total(*hand)) for hand in hands])
    states, ups = np.arange(_STATES), np.arange(11)[:, None]
    soft = (totals > states % _ACE).astype(int)
    first, later = (strategy[name][:, soft, totals] for name in ("first", "later"))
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
    modes = np.select([first == HIT, first == DOUBLE], [_HITTING + ups, _DOUBLING], _TWO_CARDS)
    modes[0] = _TWO_CARDS
    starts = modes * _STATES + states
    return (_STRIDE * steps).astype(np.uint16), (_STRIDE * starts).astype(np.uint16)


def _tables(table: Blackjack, strategy: Strategy) -> _Tables:
    stopped = list(product((_DREW, _TWO_CARDS, _DOUBLED), range(_STATES)))

    def end(mode: int, state: int, split: bool) -> int:
        return play.finished(state % _ACE, state >= _ACE, mode == _TWO_CARDS, split)

    stakes = [
        play.settle(table, end(mode, state, hand > 0), 1 + (mode == _DOUBLED), dealer, hand == 2)
        for hand, (mode, state), dealer in product(range(3), stopped, DEALER_ENDS)
    ]
    codes = np.zeros(5**4, np.uint16)
    codes[list(map(_digits, STAKES))] = _PER_STAKES * np.arange(len(STAKES))
    return _Tables(
        *_machine(table, strategy),
        np.array(strategy["split"], np.uint8),
        np.array([max(0, end(*each, False) - DEALER_ENDS[0]) for each in stopped], np.uint8),
        np.array(list(map(_digits, stakes)), np.uint16).reshape(-1, len(DEALER_ENDS)),
        codes,
        np.array([[play.pair_of(a, b) for b in range(DECK)] for a in range(DECK)], np.uint8),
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
        deals = np.empty(seats * (len(cards) + 2 * most) + _LONGEST_ROW, np.uint8)
        lengths = np.empty(most * seats, np.uint8)
        rounds, size = _deal(
            cards,
            len(shoes),
            shoes.shape[1],
            opening,
            cut,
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
    """Eight bytes at a time. What spills past the end is written over by the next."""
    for at in range(start, stop, 8):
        store(target, size + at - start, load(source, at, np.uint64))
    return size + stop - start


@kernel
def _deal(
    cards: Bytes,
    shoes: int,
    depth: int,
    opening: int,
    cut: int,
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
    steps, starts, split, dealer_ends, stakes, codes, pairs = tables
    seats = len(each_seat)
    spans = np.empty((seats, _SECOND_END + 1), np.int64)
    rounds = size = 0
    for shoe in range(shoes):
        at, place = shoe * depth, 0
        while place < opening or at < shoe * depth + cut:
            start, shown = at, cards[index(at + seats)]
            up = _POINTS[shown]
            at += 2 * seats + 1
            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                splits = one >> 2 == two >> 2 and split[up, _POINTS[one]] != 0
                spans[index(seat), _SECOND_END] = 0
                for hand in range(1 + splits):
                    spans[index(seat), index(_FIRST_DRAWS + hand)] = at
                    state = _add(_add(0, one), cards[index(at)] if splits else two)
                    at += splits
                    begun = starts[index(0 if splits and one < 4 else up), index(state)]
                    state, at = _draw(steps, begun, cards, at, 3)
                    spans[index(seat), index(_FIRST_END + hand)] = (
                        _DOUBLING * _STATES * (splits + hand) + state
                    )
                spans[index(seat), _STOP] = at

            drawn, begun = at, (_DEALER_SHOWS * _STATES + _add(0, shown)) * _STRIDE
            state, at = _draw(steps, begun, cards, at, 4)
            if at > (shoe + 1) * depth:
                return -1, 0
            dealer = dealer_ends[index(state)]

            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                money, row = stakes[index(spans[index(seat), _FIRST_END]), dealer], size
                draws, stop = spans[index(seat), _FIRST_DRAWS], spans[index(seat), _STOP]
                deals[index(size)] = one
                size += 1
                if spans[index(seat), _SECOND_END]:
                    money += stakes[spans[seat, _SECOND_END], dealer]
                    size = _append(cards, draws, spans[seat, _SECOND_DRAWS], deals, size)
                    deals[size], draws = NEXT_HAND, spans[seat, _SECOND_DRAWS]
                    size += 1
                deals[index(size)] = two
                size = _append(cards, draws, stop, deals, size + 1)
                deals[index(size)], deals[index(size + 1)] = DEALERS_HAND, shown
                size = _append(cards, drawn, at, deals, size + 2)
                lengths[index(rounds * seats + seat)] = size - row
                rest = 8 * dealer + 4 * (up == 1) + pairs[one, two]
                outcomes[index(rounds), index(seat)] = codes[index(money)] + rest
            places[index(rounds)] = place
            place += 1
            rounds += 1
    return rounds, size

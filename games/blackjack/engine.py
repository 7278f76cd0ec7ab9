"""Deals blackjack from shuffled shoes, by the look-ups in `play_tables`."""

from typing import NamedTuple

import numpy as np

from games.blackjack.play_tables import (
    ACES,
    DRAWING,
    NO_PLAY,
    POINTS,
    SHOWING,
    SPLITS,
    STRIDE,
    PlayTables,
    play_tables,
)
from games.blackjack.rules import (
    DEALERS_HAND,
    MOST_HANDS,
    NEXT_HAND,
    Blackjack,
)
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, ShoeRanOutError, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, inline, inline_compiled, kernel
from rng.unaligned import load, store

_LONGEST_ROW, _ABREAST = 128, 8
_LONGEST_ROUND = 8 * _LONGEST_ROW
_HANDS, _SIZE, _ENDS = range(3)
"""The notes on a split: how many hands it has, how many bytes they take when laid out, and then
each hand's stopped mode and state."""


class _Shoes(NamedTuple):
    count: int  # type: ignore[assignment]  # hides tuple.count
    depth: int
    opening: int
    cut: int
    longest: int
    """The most rounds that one shoe can yield."""
    hole_cards: int


class _Notes(NamedTuple):
    """On the shoes that are played abreast. Each round has a slot for each seat, and then one for
    the dealer."""

    points: Bytes
    """Of each card."""
    next_card: Array
    """By shoe."""
    ends: Array
    """By slot: the hand's stopped mode and state."""
    stops: Array
    """By slot: the place of the next card, after its draws."""
    splits: Array
    laid_out: Bytes
    """Both by slot, for a seat that split: its notes, and all of its cards as they are stored."""


class _Output(NamedTuple):
    """The fields of `Rounds`."""

    outcomes: Array
    deals: Bytes
    lengths: Bytes
    places: Bytes


def engine(table: Blackjack, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Blackjack, strategy: Strategy) -> Dealer:
    tables, seats = play_tables(table, strategy), table.seats
    opening, cut = table.opening_rounds, table.cut_card or 0
    longest = max(opening, cut // (2 * seats + 2) + 1)

    def deal(shoes: Array) -> Rounds:
        (count, depth), most = shoes.shape, len(shoes) * longest
        # The kernel looks for an empty shoe only between rounds, so the last shoe is padded.
        cards = np.append(shoes, np.zeros(_ABREAST * depth + _LONGEST_ROUND, np.uint8))
        out = _Output(
            outcomes=np.empty(most * seats, np.uint16),
            deals=np.empty(seats * (len(cards) + MOST_HANDS * most) + _LONGEST_ROW, np.uint8),
            lengths=np.empty(most * seats, np.uint8),
            places=np.empty(most, np.uint8),
        )
        rounds, size = _deal(
            cards,
            _Shoes(count, depth, opening, cut, longest, int(table.peeks)),
            tuple(range(seats)),  # its length is part of its type, so the loops over seats unroll
            tables,
            out,
        )
        if rounds < 0:
            raise ShoeRanOutError(f"a shoe of {table.name} ran out. Deal less of it.")
        outcomes, lengths = out.outcomes[: rounds * seats], out.lengths[: rounds * seats]
        places = out.places[:rounds] if cut else None
        return Rounds(outcomes.reshape(-1, seats), out.deals[:size], lengths, places)

    return deal


@inline
def _add(state: int, card: int) -> int:
    """A hand's state after one more card."""
    return int(state + POINTS[index(card)] | ACES[index(card)])


@inline
def _draw(steps: Array, hand: int, points: Bytes, at: int, offers: int) -> tuple[int, int]:
    """Plays a hand out. A stopped hand ignores cards, so a few are offered without asking: a
    branch on each would be mispredicted about once a hand."""
    while True:
        start = at
        for offer in range(offers):
            at += hand >= DRAWING
            hand = steps[index(hand) + index(points[index(start + offer)])]
        if hand < DRAWING:
            return hand // STRIDE, at


@inline
def _append(source: Bytes, start: int, stop: int, target: Bytes, size: int) -> int:
    """Eight bytes at a time. What spills past the end is written over by the next. The first eight
    are copied without asking: a branch on whether a hand drew at all would be mispredicted."""
    store(target, size, load(source, start, np.uint64))
    if stop - start > 8:
        for at in range(start + 8, stop, 8):
            store(target, size + at - start, load(source, at, np.uint64))
    return size + stop - start


@inline
def _split(
    tables: PlayTables,
    one: int,
    two: int,
    up: int,
    cards: Bytes,
    at: int,
    all_notes: _Notes,
    slot: int,
) -> int:
    """Plays the hands of a split in turn, lays their cards out, and returns the place of
    the shoe's next card. A second card that is split off again starts a hand after the others."""
    notes, row = all_notes.splits[slot], all_notes.laid_out[slot]
    most, points = tables.most_hands[up, POINTS[one]], POINTS[one]
    starts = tables.starts[1, NO_PLAY if points == 1 else up]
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
        notes[_ENDS + hand], at = _draw(tables.steps, begun, all_notes.points, at + 1, 3)
        row[size] = first
        size = _append(cards, second, at, row, size + 1)
        row[size] = NEXT_HAND
        hand, size = hand + 1, size + 1
    notes[_HANDS], notes[_SIZE] = hands, size - 1
    return at


@inline_compiled
def _play_abreast(
    cards: Bytes, shoes: _Shoes, each_seat: tuple[int, ...], tables: PlayTables, notes: _Notes
) -> bool:
    """Plays a few shoes, for `opening` rounds and on up to the `cut` card, and takes notes. Each
    seat plays by the strategy, and then the dealer draws. Returns whether the cards sufficed.

    Each card waits on the one before, so the shoes take turns, and the processor overlaps them.
    """
    seats, steps, points, next_card = len(each_seat), tables.steps, notes.points, notes.next_card
    for at in range(len(points)):
        points[index(at)] = min(10, (cards[index(at)] >> 2) + 1)
    for lane in range(shoes.count):
        next_card[lane] = lane * shoes.depth
    for place in range(shoes.longest):
        for lane in range(shoes.count):
            start = next_card[index(lane)]
            if place >= shoes.opening and start >= lane * shoes.depth + shoes.cut:
                continue
            up, at = points[index(start + seats)], start + 2 * seats + 1
            dealers, slot = SHOWING[up], (lane * shoes.longest + place) * (seats + 1)
            if shoes.hole_cards:
                dealers = steps[index(dealers) + index(points[index(at)])]
                up, at = tables.after_peek[up, points[index(at)]], at + 1
            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                end = tables.firsts[index(up << 8 | one >> 2 << 4 | two >> 2)]
                if end == SPLITS:
                    at = _split(tables, one, two, up, cards, at, notes, slot + seat)
                else:
                    end, at = _draw(steps, end, points, at, 3)
                notes.ends[index(slot + seat)], notes.stops[index(slot + seat)] = end, at
            notes.ends[index(slot + seats)], at = _draw(steps, dealers, points, at, 5)
            notes.stops[index(slot + seats)] = next_card[index(lane)] = at
            if at > (lane + 1) * shoes.depth:
                return False
    return True


@inline_compiled
def _settle(
    cards: Bytes,
    shoes: _Shoes,
    each_seat: tuple[int, ...],
    tables: PlayTables,
    notes: _Notes,
    out: _Output,
    rounds: int,
    size: int,
) -> tuple[int, int]:
    """Settles each seat from the notes, and writes the rounds out in order. It takes and returns
    how many rounds and bytes of deals `out` holds."""
    seats, deals = len(each_seat), out.deals
    for lane in range(shoes.count):
        start, place = lane * shoes.depth, 0
        while start < notes.next_card[lane]:
            slot, shown = (lane * shoes.longest + place) * (seats + 1), cards[index(start + seats)]
            hole, at = cards[index(start + 2 * seats + 1)], start + 2 * seats + 1 + shoes.hole_cards
            drawn, last = notes.stops[index(slot + seats - 1)], notes.stops[index(slot + seats)]
            dealer = tables.dealer_ends[notes.ends[index(slot + seats)]]
            for seat in range(seats):
                one, two = cards[index(start + seat)], cards[index(start + seats + 1 + seat)]
                end, stop = notes.ends[index(slot + seat)], notes.stops[index(slot + seat)]
                row = size
                if end == SPLITS:
                    split, money = notes.splits[slot + seat], 0
                    for hand in range(split[_HANDS]):
                        money += tables.stakes[min(hand, 1), split[_ENDS + hand], dealer]
                    ending = tables.ending_codes[int(split[_HANDS] > 2), money, dealer]
                    size = _append(notes.laid_out[slot + seat], 0, split[_SIZE], deals, size)
                else:
                    ending = tables.unsplit_codes[end, dealer]
                    deals[index(size)], deals[index(size + 1)] = one, two
                    size = _append(cards, at, stop, deals, size + 2)
                deals[index(size)], deals[index(size + 1)] = DEALERS_HAND, shown
                deals[index(size + 2)] = hole  # written over if it is no hole card
                size, at = _append(cards, drawn, last, deals, size + 2 + shoes.hole_cards), stop
                out.lengths[index(rounds * seats + seat)] = size - row
                opened = tables.opening_codes[tables.kinds[one, two], shown]
                out.outcomes[index(rounds * seats + seat)] = ending + opened
            out.places[index(rounds)] = place
            start, place, rounds = last, place + 1, rounds + 1
    return rounds, size


@kernel
def _deal(
    cards: Bytes, shoes: _Shoes, each_seat: tuple[int, ...], tables: PlayTables, out: _Output
) -> tuple[int, int]:
    """Plays and settles all of the shoes, a few at a time. It returns how many rounds and bytes of
    deals there are, or -1 rounds if a shoe ran out."""
    count, depth, opening, cut, longest, hole_cards = shoes
    slots = _ABREAST * longest * (len(each_seat) + 1)
    notes = _Notes(
        points=np.empty(_ABREAST * depth + _LONGEST_ROUND, np.uint8),
        next_card=np.empty(_ABREAST, np.int64),
        ends=np.empty(slots, np.uint16),
        stops=np.empty(slots, np.int64),
        splits=np.empty((slots, _ENDS + MOST_HANDS), np.int64),
        laid_out=np.empty((slots, _LONGEST_ROW), np.uint8),
    )
    rounds = size = int(np.int64(0))  # for a literal, Numba would compile `_settle` twice
    for first in range(0, count, _ABREAST):
        few = _Shoes(min(_ABREAST, count - first), depth, opening, cut, longest, hole_cards)
        if not _play_abreast(cards[first * depth :], few, each_seat, tables, notes):
            return -1, 0
        rounds, size = _settle(
            cards[first * depth :], few, each_seat, tables, notes, out, rounds, size
        )
    return rounds, size

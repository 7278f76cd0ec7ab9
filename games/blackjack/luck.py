"""The luck of a logged hand of blackjack: the sum of each card's effect on what its bets are worth.

Worths are those of best play from an endless shoe. The chance of each card is exact, from the cards
that the log has not yet shown. So neither poor play nor card counting moves the mean from zero.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.rules import BLACKJACK, DEALER_ENDS, NEXT_HAND, PAIRS, Blackjack
from games.cards import DECK, NO_CARD
from games.luck import DOWN, FIGURES, LUCK, STEPS, UP, VARIANCE
from games.referee import Luck
from rng.arrays import Array, Bytes, Floats
from rng.jit import inline, kernel

WIDTH = 24
"""Of a logged hand."""
FAULT, END, STAKE, RECORD = 2 * WIDTH, 2 * WIDTH + 1, 2 * WIDTH + 2, 2 * WIDTH + 8
"""A hand's record: the player's cards, the dealer's, whether it broke a rule, and its end and
stakes. Those of a split's second hand follow."""

_BETS = ("main", "insurance", "pairs")
_MAIN, _INSURANCE, _PAIRS = range(len(_BETS))
_HIT, _DOUBLE, _AFTER_SPLIT = range(3)
_POINTS = tuple(min(10, rank + 1) for rank in range(13))
_RANKS = range(len(_POINTS))


class _Worths(NamedTuple):
    """What the main bet is worth after each rank, which is every table's last axis."""

    up: Floats
    first: Floats
    """By the dealer's rank."""
    second: Floats
    """By the dealer's rank and the player's first."""
    draw: Floats
    """By the dealer's rank, the hand of a split, the kind of draw, the hard total and an ace."""
    dealer: Floats
    """By the hand of a split, its end and its stakes; then by the dealer's hard total, an ace, and
    whether this is the dealer's second card."""


def luck_with(table: Blackjack) -> Luck:
    worths = _worths(table)
    insured = np.array([float(table.pays["insurance"]) if p == 10 else -1 for p in _POINTS])
    nets = np.array([-1, *(float(table.pays[f"pairs.{kind}"]) for kind in PAIRS[1:])])
    paired = nets[
        [[play.pair_of(first, second) for second in range(DECK)] for first in range(DECK)]
    ]

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        figures = np.zeros((len(_BETS), len(records), FIGURES))
        starts = np.append(np.flatnonzero(opens), len(records))
        _follow(records, starts, shuffled, table.decks, worths, insured, paired, figures)
        return dict(zip(_BETS, figures, strict=True))

    return luck


def _after(hard: int, ace: bool) -> list[tuple[int, bool]]:
    return [(hard + points, ace or points == 1) for points in _POINTS]


def _worths(table: Blackjack) -> _Worths:
    nets = np.zeros((2, BLACKJACK + 1, 3, len(DEALER_ENDS)))
    for second, end, stake, theirs in product((0, 1), range(BLACKJACK + 1), (1, 2), DEALER_ENDS):
        fate = play.settle(table, end, stake, theirs, bool(second))
        net = fate.blackjacks * table.pays["blackjack"] + fate.won * table.pays["main"] - fate.lost
        nets[second, end, stake, theirs - DEALER_ENDS[0]] = net

    @cache
    def dealer_ends(hard: int, ace: bool, second_card: bool) -> Floats:
        """By the dealer's next rank: the chance of each of DEALER_ENDS."""
        return np.array(
            [
                dealer_ends(*state, False).mean(axis=0)
                if play.dealer_hits(table, *state)
                else np.equal(DEALER_ENDS, play.finished(*state, second_card, False))
                for state in _after(hard, ace)
            ],
            float,
        )

    either = (False, True)
    ends = np.array([dealer_ends(*each) for each in product(range(1, 17), either, either)])
    dealer = np.zeros((*nets.shape[:3], 17, 2, 2, len(_POINTS)))
    dealer[:, :, :, 1:] = np.einsum("abcd,efghd->abcefgh", nets, ends.reshape(16, 2, 2, 13, -1))
    standing = [dealer[:, :, :, points, int(points == 1), 1].mean(axis=-1) for points in _POINTS]

    @cache
    def draws(up: int, second: int, kind: int, hard: int, ace: bool) -> list[float]:
        split, stake = kind == _AFTER_SPLIT, 1 + (kind == _DOUBLE)
        if kind == _DOUBLE or (split and ace):
            finals = (play.finished(*state, split, split) for state in _after(hard, ace))
            return [standing[up][second, end, stake] for end in finals]
        return [best(up, second, *state, split, split) for state in _after(hard, ace)]

    def mean(up: int, second: int, kind: int, hard: int, ace: bool) -> float:
        return sum(draws(up, second, kind, hard, ace)) / len(_POINTS)

    def best(up: int, second: int, hard: int, ace: bool, two_cards: bool, split: bool) -> float:
        stand: float = standing[up][second, play.finished(hard, ace, two_cards, split), 1]
        kinds = [] if hard >= 21 else [_HIT, _DOUBLE] if two_cards else [_HIT]
        return max([stand, *(mean(up, second, kind, hard, ace) for kind in kinds)])

    def dealt(up: int, one: int, two: int) -> float:
        kept = best(up, 0, _POINTS[one] + _POINTS[two], 0 in (one, two), True, False)
        if one != two:
            return kept
        return max(
            kept, sum(mean(up, hand, _AFTER_SPLIT, _POINTS[one], one == 0) for hand in (0, 1))
        )

    second_card = np.array([dealt(*ranks) for ranks in product(_RANKS, repeat=3)]).reshape(
        13, 13, 13
    )
    draw = np.array([draws(*each) for each in product(_RANKS, (0, 1), range(3), range(22), either)])
    return _Worths(
        second_card.mean(axis=(1, 2)),
        second_card.mean(axis=2),
        second_card,
        draw.reshape(13, 2, 3, 22, 2, 13),
        dealer,
    )


@kernel
def _step(worths: Floats, left: Array, drawn: int, figures: Floats) -> None:
    """Adds one card's luck. `left` counts the unseen cards of each kind that `worths` lists."""
    count, mean, square, high, low = 0, 0.0, 0.0, worths[drawn], worths[drawn]
    for kind in range(len(worths)):
        count += left[kind]
        mean += left[kind] * worths[kind]
        square += left[kind] * worths[kind] ** 2
        high, low = max(high, worths[kind]), min(low, worths[kind])
    if count and high - low > 1e-9:
        mean /= count
        figures[LUCK] += worths[drawn] - mean
        figures[VARIANCE] += max(0.0, square / count - mean**2)
        figures[STEPS] += 1
        figures[UP], figures[DOWN] = max(figures[UP], high - mean), max(figures[DOWN], mean - low)


@inline
def _take(card: int, cards: Array, ranks: Array) -> None:
    """Takes a card out of the counts of unseen cards and ranks, unless none is left."""
    if cards[card]:
        cards[card] -= 1
        ranks[card >> 2] -= 1


@inline
def _points(card: int) -> int:
    """An ace counts 1, and a face card 10."""
    return min(10, (card >> 2) + 1)


@kernel
def _follow(
    records: Bytes,
    starts: Array,
    shuffled: Array,
    decks: int,
    after: _Worths,
    insured: Floats,
    paired: Floats,
    figures: Floats,
) -> None:
    """Takes each round's cards in the order in which players learn of them: the dealer's first,
    every seat's two, each seat's draws, and the dealer's. A round with a fault is passed over."""
    after_up, after_first, after_second, after_draw, after_dealer = after
    cards, ranks, worths = np.zeros(DECK, np.int64), np.zeros(13, np.int64), np.empty(13)
    main = figures[_MAIN]
    for number in range(len(starts) - 1):
        first, stop = starts[number], starts[number + 1]
        if shuffled[first]:
            cards[:], ranks[:] = decks, 4 * decks
        if records[first:stop, FAULT].any():
            continue
        dealer = records[first, WIDTH:FAULT]
        up = dealer[0] >> 2
        for row in range(first, stop):
            _step(after_up, ranks, up, main[row])
        _take(dealer[0], cards, ranks)

        for row in range(first, stop):
            one, two = records[row, 0], records[row, 1]
            for at in range(WIDTH - 1):
                two = records[row, at + 1] if records[row, at] == NEXT_HAND else two
            _step(after_first[up], ranks, one >> 2, main[row])
            _take(one, cards, ranks)
            _step(after_second[up, one >> 2], ranks, two >> 2, main[row])
            _step(paired[one], cards, two, figures[_PAIRS, row])
            _take(two, cards, ranks)

        for row in range(first, stop):
            split, hand, held, hard, ace = NEXT_HAND in records[row, :WIDTH], 0, 0, 0, 0
            for card in records[row, :WIDTH]:
                if card == NO_CARD:
                    break
                if card == NEXT_HAND:
                    hand, held, hard, ace = 1, 0, 0, 0
                    continue
                if held >= 2 - split:
                    doubled = records[row, STAKE + 2 * hand] == 2
                    kind = _AFTER_SPLIT if held == 1 else _DOUBLE if doubled else _HIT
                    _step(after_draw[up, hand, kind, hard, ace], ranks, card >> 2, main[row])
                    _take(card, cards, ranks)
                held, hard, ace = held + 1, hard + _points(card), ace | (card < 4)

        hard, ace = _points(dealer[0]), int(up == 0)
        for at in range(1, WIDTH):
            card = dealer[at]
            if card >= DECK:
                break
            for row in range(first, stop):
                worths[:] = 0
                for hand in range(2):
                    end, stake = records[row, END + 2 * hand], records[row, STAKE + 2 * hand]
                    for rank in range(13):
                        worths[rank] += after_dealer[
                            hand, end, stake, hard, ace, int(at == 1), rank
                        ]
                _step(worths, ranks, card >> 2, main[row])
                if at == 1 and up == 0:
                    _step(insured, ranks, card >> 2, figures[_INSURANCE, row])
            _take(card, cards, ranks)
            hard, ace = hard + _points(card), ace | (card < 4)

"""The luck of a logged hand of blackjack: the sum of each card's effect on what its bets are worth.

Worths are those of best play from an endless shoe. The chance of each card is exact, from the cards
that the log has not yet shown and from what the dealer's peeks have told. So neither poor play nor
card counting moves the mean from zero.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from games.bets import Settlement
from games.blackjack.following import END, FAULT, NOTES, POINTS, RESPLITS, STAKE
from games.blackjack.rules import MOST_HANDS, NEXT_HAND, Blackjack
from games.blackjack.unseen import (
    KINDS,
    NO_PEEK,
    RANKS,
    UNDER_ACE,
    UNDER_TEN,
    peek_under,
    take,
    weigh_hole_card,
    weigh_next_card,
)
from games.blackjack.worths import (
    AFTER_SPLIT,
    TO_DOUBLE,
    TO_HIT,
    MainWorths,
    SideWorths,
    main_worths,
    side_worths,
)
from games.cards import DECK, NO_CARD
from games.luck import DOWN, FIGURES, LUCK, STEPS, UP, VARIANCE
from games.referee import Luck
from rng.arrays import Array, Bytes, Floats
from rng.jit import inline, kernel

PLAYED_BETS = ("main", "insurance")
_MAIN, _INSURANCE, _SIDE_BETS = range(3)
_TWO = 1
"""A rank that makes no blackjack."""


def luck_with(table: Blackjack, bets: Sequence[Settlement]) -> Luck:
    sides = [each for each in bets if each.bet not in PLAYED_BETS]
    names = [*PLAYED_BETS, *(each.bet for each in sides)]
    worths = main_worths(table), side_worths(table, sides)

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        figures = np.zeros((len(names), len(records), FIGURES))
        starts = np.append(np.flatnonzero(opens), len(records))
        _follow(records, starts, shuffled, table.decks, table.peeks, *worths, figures)
        return dict(zip(names, figures, strict=True))

    return luck


@kernel
def _step(worths: Floats, weights: Floats, drawn: int, figures: Floats) -> None:
    """Adds one card's luck. Each kind that `worths` lists comes in proportion to its weight."""
    count, mean, square, high, low = 0.0, 0.0, 0.0, worths[drawn], worths[drawn]
    for kind in range(len(worths)):
        count += weights[kind]
        mean += weights[kind] * worths[kind]
        square += weights[kind] * worths[kind] ** 2
        high, low = max(high, worths[kind]), min(low, worths[kind])
    if count and high - low > 1e-9:
        mean /= count
        figures[LUCK] += worths[drawn] - mean
        figures[VARIANCE] += max(0.0, square / count - mean**2)
        figures[STEPS] += 1
        figures[UP], figures[DOWN] = max(figures[UP], high - mean), max(figures[DOWN], mean - low)


@inline
def _dealt_for(record: Bytes, hand: int) -> int:
    """The first card of a later hand of a split. If there is none, the seat's second card."""
    if record[STAKE + hand]:
        for at in range(NOTES, len(record)):
            hand -= record[at] == NEXT_HAND
            if not hand:
                return int(record[at + 1])
    return int(record[NOTES + 1])


@kernel
def _follow(
    records: Bytes,
    starts: Array,
    shuffled: Array,
    decks: int,
    peeks: bool,
    after: MainWorths,
    sides: SideWorths,
    figures: Floats,
) -> None:
    """Takes each round's cards in the order in which players learn of them: the dealer's first,
    every seat's two, the peek, each seat's draws, and the dealer's. A round with a fault is passed
    over. A record holds the referee's notes, the player's cards and the dealer's."""
    after_up, after_first, after_second, after_peek, after_draw, after_dealer, insured = after
    side_up, side_first, side_second, early = sides
    unseen, weights, hidden = np.zeros(KINDS), np.zeros(KINDS), np.zeros(NO_PEEK, np.int64)
    ranks, worths, main = weights[DECK:], np.empty(RANKS), figures[_MAIN]
    width = (records.shape[1] - NOTES) // 2

    def show(card: int) -> None:
        """Takes a card out of the unseen ones, and brings the next card's weights up to date."""
        take(card, unseen)
        if hidden[UNDER_ACE] or hidden[UNDER_TEN]:
            weigh_next_card(unseen, hidden, weights)
        else:
            weights[card], ranks[card >> 2] = unseen[card], unseen[DECK + (card >> 2)]

    for number in range(len(starts) - 1):
        rows, first = range(starts[number], starts[number + 1]), starts[number]
        if shuffled[first]:
            unseen[:DECK], unseen[DECK:], hidden[:] = decks, 4 * decks, 0
            weights[:DECK], weights[DECK:] = decks, 4 * decks
        if records[first : starts[number + 1], FAULT].any():
            continue
        dealer = records[first, NOTES + width :]
        shown, up = dealer[0], dealer[0] >> 2
        for row in rows:
            _step(after_up, ranks, up, main[row])
            for bet in range(len(early)):
                if early[bet]:
                    _step(side_up[bet], weights, shown, figures[_SIDE_BETS + bet, row])
        show(shown)

        for row in rows:
            one, two = records[row, NOTES], _dealt_for(records[row], 1)
            _step(after_first[up], ranks, one >> 2, main[row])
            for bet in range(len(early)):
                if early[bet]:
                    _step(side_first[bet, shown], weights, one, figures[_SIDE_BETS + bet, row])
            show(one)
            _step(after_second[up, one >> 2], ranks, two >> 2, main[row])
            for bet in range(len(early)):
                _step(side_second[bet, shown, one], weights, two, figures[_SIDE_BETS + bet, row])
            show(two)

        under = peek_under(shown) if peeks else NO_PEEK
        if under != NO_PEEK:
            blackjack = dealer[1] < DECK and POINTS[shown] + POINTS[dealer[1]] == 11
            told = POINTS[dealer[1]] - 1 if blackjack else _TWO
            for row in rows:
                one, two = records[row, NOTES], _dealt_for(records[row], 1)
                _step(after_peek[up, one >> 2, two >> 2], ranks, told, main[row])
                if under == UNDER_ACE:
                    _step(insured, ranks, told, figures[_INSURANCE, row])
            if blackjack:
                show(dealer[1])
                continue
            hidden[under] += 1
            weigh_next_card(unseen, hidden, weights)

        for row in rows:
            split, hand, made, held, hard, ace = records[row, STAKE + 1] > 0, 0, 2, 0, 0, 0
            for card in records[row, NOTES : NOTES + width]:
                if card == NO_CARD:
                    break
                if card == NEXT_HAND:
                    hand, held, hard, ace = hand + 1, 0, 0, 0
                    continue
                if held >= 2 - split:
                    doubled = records[row, STAKE + hand] == 2
                    kind = AFTER_SPLIT if held == 1 else TO_DOUBLE if doubled else TO_HIT
                    drawing = after_draw[up, min(hand, 1), kind, hard, ace]
                    for _ in range(records[row, RESPLITS + hand] if held == 1 else 0):
                        split_off, made = _dealt_for(records[row], made), made + 1
                        _step(drawing, ranks, split_off >> 2, main[row])
                        show(split_off)
                    _step(drawing, ranks, card >> 2, main[row])
                    show(card)
                held, hard, ace = held + 1, hard + POINTS[card], ace | (card < 4)

        hard, ace = POINTS[shown], int(up == 0)
        for at in range(1, width):
            card, second = dealer[at], int(at == 1)
            if card >= DECK:
                break
            peeked = second and under != NO_PEEK
            if peeked:
                weigh_hole_card(unseen, hidden, under, weights)
            for row in rows:
                worths[:] = 0
                for hand in range(MOST_HANDS):
                    end, stake = records[row, END + hand], records[row, STAKE + hand]
                    for rank in range(RANKS if stake else 0):
                        worths[rank] += after_dealer[
                            min(hand, 1), end, stake, hard, ace, second, rank
                        ]
                _step(worths, ranks, card >> 2, main[row])
                if second and up == 0 and not peeked:
                    _step(insured, ranks, card >> 2, figures[_INSURANCE, row])
            if peeked:
                hidden[under] -= 1
                weigh_next_card(unseen, hidden, weights)
            show(card)
            hard, ace = hard + POINTS[card], ace | (card < 4)

"""A logged hand of blackjack, followed card by card beside its actions."""

from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.rules import (
    BLACKJACK,
    DOUBLE,
    HIT,
    MOST_HANDS,
    NEXT_HAND,
    STAND,
    SURRENDER,
    SURRENDERED,
)
from games.blackjack.unseen import HOLE, NO_PEEK, SHOWN, peek_under
from games.cards import DECK, NO_CARD
from rng.arrays import Array, Bytes
from rng.jit import inline, kernel

_H, _S, _D, _P, _R = b"HSDPR"
POINTS = np.array([play.points(card) for card in range(256)], np.int64)
FAULTS = (
    "A hand lacks its first cards",
    WRONG_SPLIT := "A hand was split against the rules",
    "A split ace took more than one card",
    "A double was not on two cards, or did not take exactly one",
    "A bust hand took a card",
    "A hand's cards do not match its actions",
    OVERDRAWN := "The dealer drew where the rules say stand",
    WRONG_DOUBLE := "A hand was doubled against the rules",
    WRONG_SURRENDER := "A hand was surrendered against the rules",
    PLAYED_ON := "A seat played on although the dealer had blackjack",
)
SHORT, _SPLIT, _ACES, _DOUBLE, _BUST, _ACTIONS, _OVERDREW = range(1, 8)
_BARRED_DOUBLE, _BARRED_SURRENDER, _PLAYED_ON = range(8, len(FAULTS) + 1)
STRAYED = "A disconnected seat was not played by basic strategy"
_STIFF = ("under 12", "12", "13", "14", "15", "16 or more")
ROLES = (
    "players' first cards",
    "players' second cards",
    "dealer's first card",
    "dealer's second card",
    *(f"{who} draws to hard {total}" for who in ("players'", "dealer's") for total in _STIFF),
)
_PLAYER_FIRST, _PLAYER_SECOND, _DEALER_FIRST, _DEALER_SECOND, _PLAYER_DRAW = range(5)
_DEALER_DRAW = _PLAYER_DRAW + len(_STIFF)
FIRST_CARD, SECOND_CARD = 1, 2
"""Where a ruling's row of cards has the player's first two."""
FAULT, _STRAYED, _DEALER_END, _DEALER_CARDS, RESPLIT_AT_ONCE = range(5)
END, STAKE, RESPLITS, NOTES = range(5, 6 + 3 * MOST_HANDS, MOST_HANDS)
"""The slots of a seat's notes, and how many there are. RESPLIT_AT_ONCE says that the actions let
the first hand be the one resplit. END, STAKE and RESPLITS have a slot for each hand: how it ended,
its stakes, and how many second cards are taken to have been split off it."""
_TWO_RESPLITS = np.array([(0, 0), (0, 1), (1, 1), (0, 2), (1, 2)])
"""The hands that two resplits can come from, in order of the later one."""


class PlayRules(NamedTuple):
    """The rules of `play`, and then the strategy."""

    ends: Array
    """By hard total, an ace, whether the hand has two cards, and whether it was split."""
    hits: Array
    totals: Array
    """These two are by hard total and an ace."""
    doubles: Array
    surrenders: Array
    """These two are by whether the hand was split, and by total."""
    classes: Array
    most_hands: Array
    """These two are by card."""
    peeks: bool
    first: Array
    later: Array
    splits: Array


@inline
def _stiffness(hard: int) -> int:
    """A place in _STIFF."""
    return min(max(hard, 11), 16) - 11


@inline
def _find_hands(player: Bytes, starts: Array) -> int:
    """Counts the seat's hands. It fills in where each starts, and where one more would."""
    size, hands = 0, 1
    while player[size] != NO_CARD:
        size += 1
        if player[size - 1] == NEXT_HAND:
            starts[hands], hands = size, hands + 1
    starts[hands] = size + 1
    return hands


@inline
def _place_resplits(
    player: Bytes, starts: Array, hands: int, classes: Array, lot: int, notes: Bytes
) -> None:
    """Notes which hands were resplit. Few logs tell, and a fixed guess would put the cards in an
    order that a fair shoe does not give. Every order that fits the cards is equally likely, so one
    is drawn by `lot`. No resplit comes after a hand that kept a pair."""
    latest = 0
    while latest < hands - 2 and classes[player[starts[latest] + 1]] != classes[player[0]]:
        latest += 1
    if hands == 3:
        notes[RESPLITS + lot % (latest + 1)] = 1
    elif hands == 4:
        for hand in _TWO_RESPLITS[lot % (2 * latest + 1)]:
            notes[RESPLITS + hand] += 1


@inline
def _follow_dealer(
    dealer: Bytes, ends: Array, hits: Array, peeked: bool, cards: Bytes, roles: Bytes, notes: Bytes
) -> int:
    """Lists the dealer's later cards, notes the end, and returns any fault. The end is 0 if the
    hand stops short. A hole card that was `peeked` at is listed before the players' draws, since
    they come only if it makes no blackjack."""
    fault = hard = ace = drawn = 0
    while dealer[drawn] < DECK:
        if drawn:
            fault = fault or _OVERDREW * (not hits[hard, ace])
            at = HOLE if peeked and drawn == 1 else len(dealer) + drawn
            cards[at] = dealer[drawn]
            roles[at] = _DEALER_DRAW + _stiffness(hard) if drawn > 1 else _DEALER_SECOND
        hard, ace = min(31, hard + POINTS[dealer[drawn]]), ace | (dealer[drawn] < 4)
        drawn += 1
    notes[_DEALER_CARDS] = drawn
    notes[_DEALER_END] = 0 if hits[hard, ace] else ends[hard, ace, int(drawn == 2), 0]
    return fault


@kernel
def follow(
    players: Bytes,
    dealers: Bytes,
    letters: Bytes,
    disconnected: Array,
    lots: Array,
    rules: PlayRules,
    cards: Bytes,
    roles: Bytes,
    notes: Bytes,
) -> None:
    """Checks each logged hand against the rules, card by card, and notes the first fault. It also
    lists the hand's `cards` in the order dealt, each with its role.

    The last place of a logged row is always empty. A stand may be left out of the actions, since
    the cards show it.
    """
    ends, hits, totals, doubles, surrenders, classes, most_hands, peeks, first, later, splits = (
        rules
    )
    starts = np.zeros(players.shape[1] + 1, np.int64)
    for row in range(len(players)):
        player, dealer, actions = players[row], dealers[row], letters[row]
        hands = _find_hands(player, starts)
        split, size, last = int(hands > 1), starts[hands] - 1, starts[hands - 1]
        notes[row, STAKE] = 1
        if size - last < 2 or dealer[0] == NO_CARD or 0 < last < 3 or player[0] == NEXT_HAND:
            notes[row, FAULT] = SHORT
            continue
        one, up = player[0], POINTS[dealer[0]]
        fault = 0 if hands <= most_hands[one] else _SPLIT
        two = player[last if fault else starts[1] if split else 1]
        for hand in range(0 if fault else hands):
            if starts[hand + 1] - starts[hand] < 3:
                fault = SHORT
            elif classes[player[starts[hand]]] != classes[one]:
                fault = fault or _SPLIT
        if fault != SHORT:
            cards[row, SHOWN], cards[row, FIRST_CARD], cards[row, SECOND_CARD] = dealer[0], one, two
            roles[row, SHOWN] = _DEALER_FIRST
            roles[row, FIRST_CARD], roles[row, SECOND_CARD] = _PLAYER_FIRST, _PLAYER_SECOND
        if fault:
            notes[row, FAULT] = fault
            continue
        peeked = peeks and peek_under(dealer[0]) != NO_PEEK
        overdrew = _follow_dealer(dealer, ends, hits, peeked, cards[row], roles[row], notes[row])
        roles[row, HOLE] = _DEALER_SECOND  # also for a card that stands in for a hidden one
        no_play = peeked and notes[row, _DEALER_END] == BLACKJACK

        unsaid, gives_up = disconnected[row] and actions[0] == NO_CARD, False
        for letter in actions:
            if letter == NO_CARD:
                break
            gives_up |= letter == _R
        if no_play and (size > 2 or gives_up):
            fault = _PLAYED_ON
        elif gives_up:
            total = totals[POINTS[one] + POINTS[two], int(min(one, two) < 4)]
            alone = size == 2 and actions[1] == NO_CARD
            fault = 0 if alone and surrenders[split, total] else _BARRED_SURRENDER

        would_split = splits[up, POINTS[one]] != 0
        strayed = split != (would_split and classes[one] == classes[two])
        _place_resplits(player, starts, hands, classes, lots[row], notes[row])
        said, shown, made, split_off = int(gives_up), HOLE + peeks, 1, 2
        for hand in range(hands):
            while made < hands and (unsaid or actions[said] == _P):
                said, made = said + (not unsaid), made + 1
            notes[row, RESPLIT_AT_ONCE] |= hand == 0 and made > 2
            for _ in range(notes[row, RESPLITS + hand]):
                cards[row, shown], roles[row, shown] = player[starts[split_off]], _PLAYER_DRAW
                shown, split_off = shown + 1, split_off + 1
            if split and made <= max(hand, 1):
                fault = fault or _ACTIONS
            start, stop = starts[hand], starts[hand + 1] - 1
            if split and hands < most_hands[one]:
                strayed |= classes[player[start + 1]] == classes[one]
            hard, ace, stake, frozen = 0, 0, 1, split and one < 4
            for at in range(start, stop + 1):
                if at >= start + 2:
                    total = totals[hard, ace]
                    soft, advice = int(total > hard), STAND
                    if total < 21 and not frozen:
                        opens = at == start + 2
                        advice = first[split, up, soft, total] if opens else later[up, soft, total]
                    if at == stop:
                        gives_up |= unsaid and advice == SURRENDER
                        strayed |= stake == 1 and advice != (SURRENDER if gives_up else STAND)
                        break
                    letter = (_D if advice == DOUBLE else _H) if unsaid else actions[said]
                    said += actions[said] != NO_CARD
                    strayed |= advice != (DOUBLE if letter == _D else HIT)
                    if frozen or hard > 21:
                        fault = fault or (_ACES if frozen else _BUST)
                    elif letter == _D:
                        stake, fault = 2, fault or (0 if stop - start == 3 else _DOUBLE)
                        fault = fault or (0 if doubles[split, total] else _BARRED_DOUBLE)
                    elif letter != _H:
                        fault = fault or _ACTIONS
                if at >= start + 2 - split:
                    cards[row, shown] = player[at]
                    roles[row, shown] = _PLAYER_DRAW + _stiffness(hard)
                    shown += 1
                hard, ace = min(31, hard + POINTS[player[at]]), ace | (player[at] < 4)
            said += actions[said] == _S
            end = SURRENDERED if gives_up else ends[hard, ace, int(stop - start == 2), split]
            notes[row, END + hand], notes[row, STAKE + hand] = end, stake
        if actions[said] != NO_CARD:
            fault = fault or _ACTIONS
        notes[row, FAULT], notes[row, _STRAYED] = fault or overdrew, strayed and not no_play

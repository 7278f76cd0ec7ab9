"""A logged hand of blackjack, followed card by card beside its actions."""

from itertools import product
from typing import NamedTuple

import numpy as np

from games.blackjack import play
from games.blackjack.luck import END, FAULT, RECORD, WIDTH
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    DOUBLE,
    HIT,
    NEXT_HAND,
    OUTCOMES,
    PAIRS,
    STAND,
    Blackjack,
)
from games.cards import DECK, NO_CARD
from games.log_spec import DealLaw
from games.odds import Strategy
from games.referee import Breach, Hands, Referee, Ruling, settled
from rng.arrays import Array, Bytes
from rng.jit import inline, kernel

_H, _S, _D, _P = b"HSDP"
_POINTS = np.array([min(10, card // 4 + 1) for card in range(256)], np.int64)
_FAULTS = (
    "A hand lacks its first cards",
    "A hand was split against the rules",
    "A split ace took more than one card",
    "A double was not on two cards, or did not take exactly one",
    "A bust hand took a card",
    "A hand's cards do not match its actions",
    "The dealer drew where the rules say stand",
)
_SHORT, _SPLIT, _ACES, _DOUBLE, _BUST, _ACTIONS, _OVERDREW = range(1, len(_FAULTS) + 1)
_STIFF = ("under 12", "12", "13", "14", "15", "16 or more")
ROLES = (
    "players' first cards",
    "players' second cards",
    "dealer's first card",
    "dealer's second card",
    *(f"{who} draws to hard {total}" for who in ("players'", "dealer's") for total in _STIFF),
)
_FAULT, _STRAYED, _DEALER_END, _DEALER_CARDS, _HAND_END, _HAND_STAKES = range(6)
"""The slots of a hand's `notes`. The last two come again for the second hand of a split."""
_PLAYER_DRAW, _DEALER_DRAW = 4, 4 + len(_STIFF)


class _Rules(NamedTuple):
    """The rules of `play`, by hard total and whether a hand has an ace. Then the strategy."""

    ends: Array
    """Also by whether the hand has two cards, and whether it was split."""
    hits: Array
    totals: Array
    first: Array
    later: Array
    splits: Array


def _openings(table: Blackjack) -> tuple[Array, DealLaw]:
    """The code of a player's two cards and the dealer's first, and the chance of each code."""
    deck = range(DECK)
    pairs = np.array([[play.pair_of(a, b) for b in deck] for a in deck])
    totals = np.array(
        [[play.best_total(_POINTS[a] + _POINTS[b], min(a, b) < 4) for b in deck] for a in deck]
    )
    shape = (22, len(PAIRS), 11)
    codes = np.ravel_multi_index((totals[..., None], pairs[..., None], _POINTS[:DECK]), shape)
    a, b, up = np.ogrid[:DECK, :DECK, :DECK]
    ways = (table.decks - (a == b)) * (table.decks - (up == a) - (up == b)).clip(min=0)
    chances = np.bincount(codes.ravel(), ways.ravel() / ways.sum(), np.prod(shape))
    total, pair, shown = np.indices(shape).reshape(3, -1)
    events = {
        "blackjack dealt": total == 21,
        "dealer shows an ace or a ten": (shown == 1) | (shown == 10),
        "17 or more dealt": total >= 17,
        "pair dealt": pair > 0,
    }
    return codes, DealLaw(chances.astype(float), total, "player's first two cards", str, events)


def referee_for(table: Blackjack, strategy: Strategy) -> tuple[Referee, DealLaw]:
    """With the law of the first three cards, which no choice of a player can move."""
    either = (False, True)
    states = list(product(range(32), either))
    ends = np.array([play.finished(*s, *rest) for s in states for rest in product(either, either)])
    hits = np.array([play.dealer_hits(table, *state) for state in states])
    totals = np.array([play.best_total(*state) for state in states])
    charts = (np.array(strategy[name]) for name in ("first", "later", "split"))
    rules = _Rules(ends.reshape(32, 2, 2, 2), hits.reshape(32, 2), totals.reshape(32, 2), *charts)

    # Stakes are digits to base five, so that the two hands of a split add up.
    digits = 5 ** np.arange(4)
    stakes = np.zeros((2, BLACKJACK + 1, 3, len(DEALER_ENDS)), np.int64)
    for second, end, stake, dealer in product((0, 1), range(BLACKJACK + 1), (1, 2), DEALER_ENDS):
        fate = play.settle(table, end, stake, dealer, bool(second))
        stakes[second, end, stake, dealer - DEALER_ENDS[0]] = digits @ fate
    code_of = np.zeros((5**4, len(DEALER_ENDS), 2, len(PAIRS)), np.int32)
    for code, (fate, dealer, ace, pair) in enumerate(OUTCOMES):
        code_of[digits @ fate, dealer - DEALER_ENDS[0], int(ace), pair] = code
    openings, law = _openings(table)

    def referee(hands: Hands) -> Ruling:
        count = len(hands.opens)
        cards = np.full((count, 2 * WIDTH), NO_CARD, np.uint8)
        roles, notes = np.zeros_like(cards), np.zeros((count, 8), np.int64)
        logged = hands.player, hands.dealer, hands.actions, hands.disconnected
        _follow(*logged, rules, cards, roles, notes)
        fault, strayed, dealer, drawn, end, stake, other_end, other_stake = notes.T[:, :, None]
        draws = np.where(fault == _SHORT, np.arange(3, dtype=np.uint8), cards[:, [1, 2, 0]])
        dealt, up = openings[tuple(draws.T)], _POINTS[draws[:, 2:]]
        cards[~hands.opens, 0] = cards[~hands.closes, WIDTH + 1 :] = NO_CARD

        # A dealer's hand that stops short could still end in any of these ways.
        best = np.where((drawn == 1) & ((up == 1) | (up == 10)), BLACKJACK, BUST)
        open_ends = np.hstack([np.broadcast_to([17, 21, BUST], (count, 3)), best])
        place = np.where(dealer > 0, dealer, open_ends) - DEALER_ENDS[0]
        fates = stakes[0, end, stake, place] + stakes[1, other_end, other_stake, place]
        pair = dealt[:, None] // 11 % len(PAIRS)
        outcomes = code_of[fates, place, (up == 1).astype(int), pair]
        breaches = [Breach("wrong-draw", why, fault[:, 0] == n) for n, why in enumerate(_FAULTS, 1)]
        astray = hands.disconnected & (strayed > fault * 2)[:, 0]
        cause = "A disconnected seat was not played by basic strategy"
        breaches.append(Breach("wrong-strategy", cause, astray))
        records = np.zeros((count, RECORD), np.uint8)
        records[:, :WIDTH], records[:, WIDTH:FAULT] = hands.player, hands.dealer
        records[:, FAULT], records[:, END : END + 4] = notes[:, _FAULT], notes[:, _HAND_END:]
        outcomes = settled(outcomes, breaches)
        return Ruling(outcomes, breaches, dealt, draws, cards, roles, records=records)

    return referee, law


@inline
def _stiffness(hard: int) -> int:
    """A place in _STIFF."""
    return min(max(hard, 11), 16) - 11


@kernel
def _follow(
    players: Bytes,
    dealers: Bytes,
    letters: Bytes,
    disconnected: Array,
    rules: _Rules,
    cards: Bytes,
    roles: Bytes,
    notes: Array,
) -> None:
    """Checks each logged hand against the rules, card by card, and notes the first fault. It also
    lists the hand's `cards` in the order dealt, each with its role.

    The dealer's end is noted as 0 if the hand stops short. The last place of a logged row is always
    empty. A stand may be left out of the actions, since the cards show it.
    """
    ends, hits, totals, first, later, splits = rules
    for row in range(len(players)):
        player, dealer, actions = players[row], dealers[row], letters[row]
        size = bars = bar = 0
        while player[size] != NO_CARD:
            if player[size] == NEXT_HAND:
                bars, bar = bars + 1, size
            size += 1
        split = int(bars > 0)
        notes[row, _HAND_STAKES] = 1
        if size < 2 or dealer[0] == NO_CARD or (split and not 2 <= bar <= size - 3):
            notes[row, _FAULT] = _SHORT
            continue
        one, two, up = player[0], player[bar + 1], _POINTS[dealer[0]]
        if one == NEXT_HAND or two == NEXT_HAND:
            notes[row, _FAULT] = _SHORT
            continue
        cards[row, 0], cards[row, 1], cards[row, 2] = dealer[0], one, two
        roles[row, 0], roles[row, 1], roles[row, 2] = 2, 0, 1
        if bars > 1 or (split and one >> 2 != two >> 2):
            notes[row, _FAULT] = _SPLIT
            continue

        unsaid = disconnected[row] and actions[0] == NO_CARD
        fault = 0 if unsaid or split == (actions[0] == _P) else _ACTIONS
        strayed = split != (one >> 2 == two >> 2 and splits[up, _POINTS[one]] != 0)
        said, shown = split, 3
        for hand in range(1 + split):
            start, stop = (bar + 1, size) if hand else (0, bar if split else size)
            hard, ace, stake, frozen = 0, 0, 1, split and one < 4
            for at in range(start, stop + 1):
                if at >= start + 2:
                    total = totals[hard, ace]
                    chart = first if at == start + 2 else later
                    advice = STAND if frozen or total >= 21 else chart[up, int(total > hard), total]
                    if at == stop:
                        strayed |= stake == 1 and advice != STAND
                        break
                    letter = (_D if advice == DOUBLE else _H) if unsaid else actions[said]
                    said += actions[said] != NO_CARD
                    strayed |= advice != (DOUBLE if letter == _D else HIT)
                    if frozen or hard > 21:
                        fault = fault or (_ACES if frozen else _BUST)
                    elif letter == _D:
                        stake, fault = 2, fault or (0 if stop - start == 3 else _DOUBLE)
                    elif letter != _H:
                        fault = fault or _ACTIONS
                if at >= start + 2 - split:
                    cards[row, shown] = player[at]
                    roles[row, shown] = _PLAYER_DRAW + _stiffness(hard)
                    shown += 1
                hard, ace = min(31, hard + _POINTS[player[at]]), ace | (player[at] < 4)
            said += actions[said] == _S
            notes[row, _HAND_END + 2 * hand] = ends[hard, ace, int(stop - start == 2), split]
            notes[row, _HAND_STAKES + 2 * hand] = stake
        if actions[said] != NO_CARD:
            fault = fault or _ACTIONS

        hard = ace = drawn = 0
        while dealer[drawn] < DECK:
            if drawn:
                fault = fault or _OVERDREW * (not hits[hard, ace])
                cards[row, WIDTH + drawn] = dealer[drawn]
                roles[row, WIDTH + drawn] = _DEALER_DRAW + _stiffness(hard) if drawn > 1 else 3
            hard, ace = min(31, hard + _POINTS[dealer[drawn]]), ace | (dealer[drawn] < 4)
            drawn += 1
        notes[row, _FAULT], notes[row, _STRAYED], notes[row, _DEALER_CARDS] = fault, strayed, drawn
        notes[row, _DEALER_END] = 0 if hits[hard, ace] else ends[hard, ace, int(drawn == 2), 0]

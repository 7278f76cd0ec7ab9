"""Rules on logged hands of blackjack: their faults, their outcomes, and their cards in order."""

from itertools import product

import numpy as np

from games.blackjack import play
from games.blackjack.following import (
    END,
    FAULT,
    FAULTS,
    FIRST_CARD,
    NOTES,
    POINTS,
    RESPLIT_AT_ONCE,
    SECOND_CARD,
    SHORT,
    STAKE,
    STRAYED,
    PlayRules,
    follow,
)
from games.blackjack.outcomes import digits, outcomes_of, pairs_and_totals
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    MOST_HANDS,
    NEXT_HAND,
    PAIRS,
    SURRENDERED,
    Blackjack,
)
from games.blackjack.unseen import HOLE, SHOWN
from games.cards import DECK, NO_CARD
from games.log_spec import DealLaw
from games.odds import Strategy
from games.referee import Breach, Hands, Referee, Ruling, settled
from rng.arrays import Array, Bytes


def width_for(table: Blackjack) -> int:
    """Of a logged row of cards."""
    return 24 if table.split_hands == 2 else 16 * table.split_hands


def _openings(table: Blackjack) -> tuple[Array, DealLaw]:
    """The code of a player's two cards and the dealer's first, and the chance of each code."""
    pairs, totals = pairs_and_totals()
    shape = (22, len(PAIRS), 11)
    codes = np.ravel_multi_index((totals[..., None], pairs[..., None], POINTS[:DECK]), shape)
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


def _rules(table: Blackjack, strategy: Strategy) -> PlayRules:
    either = (False, True)
    states = list(product(range(32), either))
    ends = np.array([play.finished(*s, *rest) for s in states for rest in product(either, either)])
    doubles, surrenders = (
        np.array([[may(table, total, split) for total in range(32)] for split in either])
        for may in (play.may_double, play.may_surrender)
    )
    return PlayRules(
        ends.reshape(32, 2, 2, 2),
        np.array([play.dealer_hits(table, *state) for state in states]).reshape(32, 2),
        np.array([play.best_total(*state) for state in states]).reshape(32, 2),
        doubles,
        surrenders,
        np.array([play.split_class(table, card) for card in range(DECK)]),
        np.array([table.most_hands(play.points(card)) for card in range(DECK)]),
        table.peeks,
        play.first_plays(table, strategy),
        np.array(strategy["later"]),
        np.array(strategy["split"]),
    )


def referee_for(table: Blackjack, strategy: Strategy) -> tuple[Referee, DealLaw]:
    """With the law of the first three cards, which no choice of a player can move."""
    rules, listed, width = _rules(table, strategy), outcomes_of(table), width_for(table)
    stakes = np.zeros((2, SURRENDERED + 1, 3, len(DEALER_ENDS)), np.int64)
    for second, end, stake, dealer in product((0, 1), range(SURRENDERED + 1), (1, 2), DEALER_ENDS):
        fate = play.settle(table, end, stake, dealer, bool(second))
        stakes[second, end, stake, dealer - DEALER_ENDS[0]] = digits(fate)
    openings, law = _openings(table)

    def referee(hands: Hands) -> Ruling:
        count = len(hands.opens)
        cards = np.full((count, 2 * width), NO_CARD, np.uint8)
        roles, notes = np.zeros_like(cards), np.zeros((count, NOTES), np.uint8)
        logged = hands.player, hands.dealer, hands.actions, hands.disconnected
        follow(*logged, (hands.salt >> 16).astype(np.int64), rules, cards, roles, notes)
        fault, strayed, dealer, drawn = notes.T[:RESPLIT_AT_ONCE, :, None]
        draws = np.where(
            fault == SHORT, np.arange(3, dtype=np.uint8), cards[:, [FIRST_CARD, SECOND_CARD, SHOWN]]
        )
        dealt, up = openings[tuple(draws.T)], POINTS[draws[:, 2:]]
        cards[~hands.opens, SHOWN] = cards[~hands.closes, width + 1 :] = NO_CARD
        if table.peeks:
            cards[~hands.opens, HOLE] = NO_CARD

        # A dealer's hand that stops short could still end in any of these ways. A dealer who
        # peeks and finds a blackjack shows it.
        unpeeked = (drawn == 1) & ((up == 1) | (up == 10)) & (not table.peeks)
        best = np.where(unpeeked, BLACKJACK, BUST)
        open_ends = np.hstack([np.broadcast_to([17, 21, BUST], (count, 3)), best])
        place = np.where(dealer > 0, dealer, open_ends) - DEALER_ENDS[0]
        fates = sum(
            stakes[min(hand, 1), notes[:, END + hand, None], notes[:, STAKE + hand, None], place]
            for hand in range(table.split_hands)
        )
        endings = listed.ending_codes[np.sign(notes[:, STAKE + 2, None]), fates, place]
        breaches = [Breach("wrong-draw", why, fault[:, 0] == n) for n, why in enumerate(FAULTS, 1)]
        astray = hands.disconnected & ((strayed > 0) & (fault == 0))[:, 0]
        breaches.append(Breach("wrong-strategy", STRAYED, astray))
        outcomes = settled(endings + listed.opening_codes[tuple(draws.T)][:, None], breaches)
        others = None
        if table.split_hands > 2:
            seconds = _other_seconds(hands.player, notes, draws[:, 1])
            others = endings[:, :1] + listed.opening_codes[draws[:, :1], seconds, draws[:, 2:]]
        records = np.hstack([notes, hands.player, hands.dealer])
        return Ruling(
            outcomes, breaches, dealt, draws, cards, roles, records=records, other_readings=others
        )

    return referee, law


def _other_seconds(players: Bytes, notes: Bytes, second: Bytes) -> Bytes:
    """By seat: what else its second card may have been. Some games put a new hand after the others,
    and some next to the hand that it came from. So once the first hand has been resplit, any later
    hand may hold that card."""
    seconds = np.repeat(second[:, None], MOST_HANDS - 2, axis=1)
    (resplit,) = np.nonzero((notes[:, RESPLIT_AT_ONCE] > 0) & (notes[:, FAULT] == 0))
    bars = players[resplit] == NEXT_HAND
    rows, places = np.nonzero(bars)
    hand = bars.cumsum(axis=1)[rows, places]
    later = resplit[rows[hand > 1]]
    seconds[later, hand[hand > 1] - 2] = players[later, places[hand > 1] + 1]
    return seconds

"""A table's list of outcomes, how each is put in words, and the look-ups that give their codes.

An outcome's code is the sum of two numbers: one for its opening, and one for its ending.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from games import cards
from games.blackjack import play
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    DEALERS_HAND,
    MOST_HANDS,
    NEXT_HAND,
    NO_BLACKJACK,
    ONE_HAND,
    PAIRS,
    POKER_HANDS,
    Blackjack,
    Ending,
    Hand,
    Opening,
    Stakes,
    has_plain_outcomes,
)
from games.cards import DECK
from games.documents import DocumentError
from rng.arrays import Array

MOST_OUTCOMES = 1 << 16
_MOST_STAKES = 2 * MOST_HANDS
_DIGITS = Stakes(won=1, returned=9, lost=81, surrendered=729, blackjacks=1458)
_SUMS = (MOST_HANDS + 1) * _DIGITS.blackjacks
_RESPLIT_SCORE = 9
"""Above that of any two hands."""


@dataclass(frozen=True, eq=False)
class OutcomeList:
    hands: tuple[Hand, ...]
    opening_codes: Array
    """By the seat's first card, its second and the dealer's first."""
    ending_codes: Array
    """By whether the seat resplit, the `digits` of its stakes, and the dealer's end."""


def digits(stakes: Stakes) -> int:
    """The stakes as one number, so that a seat's hands add up."""
    return sum(count * digit for count, digit in zip(stakes, _DIGITS, strict=True))


def outcomes_of(table: Blackjack) -> OutcomeList:
    if has_plain_outcomes(table):
        return _plain_list()
    listed = _brief_list(table.details, table.split_hands > 2)
    if listed is None:
        raise DocumentError(
            f"pay_rules: the bets turn on {', '.join(sorted(table.details))}. With "
            f"split_hands = {table.split_hands}, that makes over {MOST_OUTCOMES:,} outcomes. Give "
            "the bets on dealer_card and those on player_total a table each."
        )
    return listed


@cache
def _plain_list() -> OutcomeList:
    counts = product(range(3), range(5), range(5), range(5))
    stakes = [Stakes(*each) for each in counts if 1 <= sum(each) <= 4]
    endings = [Ending(*each) for each in product(stakes, DEALER_ENDS)]
    openings = [Opening(*each) for each in product((False, True), range(len(PAIRS)))]
    found, found_at = _openings(frozenset())
    return OutcomeList(
        tuple(Hand(*each) for each in product(endings, openings)),
        np.array([openings.index(each) for each in found], np.uint16)[found_at],
        len(openings) * _places(endings),
    )


@cache
def _brief_list(details: frozenset[str], resplits: bool) -> OutcomeList | None:
    """An opening that cannot be split takes only the endings of one hand, which come first."""
    # The very first is a blackjack that is paid against the dealer's, which cannot happen. So
    # an ending that is not listed, and thus gets code 0, shows as impossible.
    single = [Ending(*each) for each in product(ONE_HAND, reversed(DEALER_ENDS))]
    split = _split_endings(range(2, 5), False)
    split += _split_endings(range(3, _MOST_STAKES + 1), True) if resplits else []
    endings = list(dict.fromkeys([*single, *split]))
    openings, opening_at = _openings(details)
    points = np.array([play.points(card) for card in range(DECK)])
    sizes = np.full(len(openings), len(single))
    sizes[opening_at[np.equal.outer(points, points)]] = len(endings)
    if sizes.sum() > MOST_OUTCOMES:
        return None
    return OutcomeList(
        tuple(
            Hand(ending, opening)
            for opening, size in zip(openings, sizes, strict=True)
            for ending in endings[:size]
        ),
        (sizes.cumsum() - sizes).astype(np.uint16)[opening_at],
        _places(endings),
    )


def _split_endings(staked: range, resplit: bool) -> list[Ending]:
    stakes = [Stakes(0, *each) for each in product(range(staked.stop), repeat=3)]
    stakes = [each for each in stakes if sum(each) in staked]
    taken = [each for each in stakes if each.lost == sum(each) or (each.won, each.lost) == (0, 1)]
    return [
        *(Ending(each, BUST, resplit).in_brief() for each in stakes),
        *(Ending(each, BLACKJACK, resplit) for each in taken),
    ]


def _places(endings: list[Ending]) -> Array:
    places = np.zeros((2, _SUMS, len(DEALER_ENDS)), np.uint16)
    for place, (stakes, dealer, resplit) in enumerate(endings):
        ends = slice(-1) if dealer == NO_BLACKJACK else DEALER_ENDS.index(dealer)
        places[int(resplit), digits(stakes), ends] = place
    return places


def pairs_and_totals() -> tuple[Array, Array]:
    """By a seat's two cards: their place in PAIRS, and their total."""
    deck = range(DECK)
    points = [play.points(card) for card in deck]
    return (
        np.array([[play.pair_of(a, b) for b in deck] for a in deck]),
        np.array([[play.best_total(a + b, 1 in (a, b)) for b in points] for a in points]),
    )


def _openings(details: frozenset[str]) -> tuple[list[Opening], Array]:
    """Every opening, and the place among them of each three cards."""
    one, two, shown = np.ogrid[:DECK, :DECK, :DECK]
    points = np.array([play.points(card) for card in range(DECK)])
    pairs, totals = pairs_and_totals()
    suited = one % 4 == two % 4
    fields = {
        "ace_shown": shown < 4,
        "pair": pairs[one, two],
        "dealer_card": points[shown],
        "player_total": totals[one, two],
        "suited": suited,
        "blackjack": totals[one, two] == 21,
    }
    if "three_card_hand" in details:
        ranks = product(range(13), repeat=3)
        poker = np.array([[play.poker_hand(r, flush) for flush in (False, True)] for r in ranks])
        flush = (suited & (one % 4 == shown % 4)).astype(int)
        fields["three_card_hand"] = poker[one // 4 * 169 + two // 4 * 13 + shown // 4, flush]
    names = [name for name in Opening._fields if name in {"ace_shown", "pair", *details}]
    columns = [each.ravel() for each in np.broadcast_arrays(*(fields[name] for name in names))]
    keys = np.ravel_multi_index([each.astype(int) for each in columns], [22] * len(names))
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    rows = zip(*(column[firsts].tolist() for column in columns), strict=True)
    openings = [Opening(**dict(zip(names, row, strict=True))) for row in rows]
    return openings, places.reshape(DECK, DECK, DECK)


def describe(hand: Hand) -> str:
    (stakes, end, resplit), opening = hand
    fates = ("paid as blackjack", "won", "returned", "lost", "surrendered")
    money = ", ".join(f"{n} {fate}" for n, fate in zip(stakes, fates, strict=True) if n)
    ends = {BUST: "busts", BLACKJACK: "has blackjack", NO_BLACKJACK: "has no blackjack"}
    dealer = ends.get(end, f"has {end}")
    if opening.ace_shown or opening.dealer_card:
        dealer += f" from {'an ace' if opening.ace_shown else opening.dealer_card}"
    parts = [f"stakes{' after a resplit' if resplit else ''}: {money}", f"dealer {dealer}"]
    parts.append(PAIRS[opening.pair])
    if opening.player_total or opening.blackjack:
        parts.append(f"dealt {opening.player_total or 'blackjack'}")
    if opening.suited:
        parts.append("suited")
    if opening.three_card_hand:
        parts.append(f"three cards: {POKER_HANDS[opening.three_card_hand]}")
    return "; ".join(parts)


def spell(deal: bytes) -> str:
    player, dealer = deal.split(bytes([DEALERS_HAND]))
    hands = " | ".join(map(cards.spell, player.split(bytes([NEXT_HAND]))))
    return f"player {hands}, dealer {cards.spell(dealer)}"


def score(hand: Hand) -> int:
    """In half stakes, at the usual pays. Resplits make one class, whose chance is exact."""
    stakes = hand.ending.stakes
    if hand.ending.resplit:
        return _RESPLIT_SCORE
    return 3 * stakes.blackjacks + 2 * (stakes.won - stakes.lost) - stakes.surrendered


def score_label(table: Blackjack, halves: int) -> str:
    resplit = table.split_hands > 2 and halves == _RESPLIT_SCORE
    return "resplit" if resplit else f"{halves / 2:g}"


def estimated(hand: Hand) -> Hashable | None:
    """Theory has the exact chance of a resplit, but not of each way for its hands to end."""
    return (hand.opening, hand.ending.dealer) if hand.ending.resplit else None

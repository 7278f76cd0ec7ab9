"""The chance of every outcome under basic strategy, from a full shoe.

All is exact, but for how the hands of a resplit fare together. Each of those hands has its exact
chances, and so every mean is exact. They are taken as independent, given the dealer's end.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from games.blackjack.analyser import Analyser
from games.blackjack.draws import VALUES, Cards, count, dealer_chances
from games.blackjack.hands import RESULTS, Plays, law_of, played, shoe_without
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    DOUBLE,
    HIT,
    POKER_HANDS,
    Blackjack,
    Ending,
    Hand,
    Opening,
    Stakes,
    has_plain_outcomes,
)
from games.blackjack.splits import SplitPair
from games.odds import Chart, Theory

_PRECISION = 1 << 60
_SHOWN = (*VALUES[1:], 1)
_KEY = "H hit, S stand, D double or else hit, d double or else stand, P split."
_STRAIGHTS = [{low, low + 1, (low + 1) % 13 + 1} for low in range(1, 13)]
"""From A-2-3 to Q-K-A. Ranks run from 1 to 13."""
_WON, _TIED, _LOST = 81, 9, 1
"""A seat's stakes are counted as digits to base nine, so that its hands add up."""

Chances = Iterator[tuple[Ending, float]]


class FirstCards(NamedTuple):
    """All that the play takes from the first three cards."""

    shown: int
    cards: Cards
    split: bool
    same_rank: bool
    """Whether split tens have the rank of the dealer's ten, where that leaves fewer to resplit."""


def theory(table: Blackjack) -> Theory:
    plays = {shown: Analyser(table, shown).best() for shown in VALUES}
    return Theory(
        ways_under(table, plays),
        math.perm(52 * table.decks, 4) * _PRECISION,
        counted=False,
        strategy={
            name: np.array([vars(plays[max(1, shown)])[name] for shown in range(11)], np.uint8)
            for name in ("first", "later", "surrender", "split")
        },
        strategy_text="Total-dependent basic strategy, derived for these rules. It never insures.",
        charts=_charts(table, plays),
    )


def ways_under(table: Blackjack, plays: Mapping[int, Plays]) -> Counter[Hand]:
    """`plays` are by the dealer's card."""
    ways: Counter[Hand] = Counter()
    for start, openings in _first_cards(table, plays).items():
        weights = _weights(table, start, play_out(table, start, plays[start.shown]))
        for (opening, dealt), (ending, weight) in product(openings.items(), weights.items()):
            ways[Hand(ending, opening)] += dealt * weight
    return +ways


def _first_cards(
    table: Blackjack, plays: Mapping[int, Plays]
) -> dict[FirstCards, Counter[Opening]]:
    """The ways to deal two cards to the player, and one to the dealer."""
    ways: dict[FirstCards, Counter[Opening]] = defaultdict(Counter)
    decks, details, ranks = table.decks, table.details, range(1, 14)
    for (low, high), up in product(combinations_with_replacement(ranks, 2), ranks):
        cards, shown = (min(low, 10), min(high, 10)), min(up, 10)
        alike = cards[0] == cards[1] if table.split_by == "value" else low == high
        split = alike and bool(plays[shown].split[cards[0]])
        by_rank = table.split_by == "rank" and table.split_hands > 2
        start = FirstCards(shown, cards, split, split and by_rank and low == up >= 10)
        total = count(cards)[0]
        # The first card has suit 0, and stands for all four. Suit 1 has the same colour.
        for suit, up_suit in product(range(4), repeat=2):
            one, two, three = (low, 0), (high, suit), (up, up_suit)
            dealt = 4 * decks * (decks - (two == one)) * (decks - (one, two).count(three))
            pair = (3, 2, 1, 1)[suit] if low == high else 0
            poker = _poker_hand({low, high, up}, suit == up_suit == 0)
            opening = Opening(up == 1, pair, poker, shown, total, suit == 0, total == 21)
            ways[start][opening.only(details)] += dealt if low == high else 2 * dealt
    return ways


def _poker_hand(ranks: set[int], one_suit: bool) -> int:
    mixed, suited = "none", "flush"
    if len(ranks) == 1:
        mixed, suited = "three-of-a-kind", "suited-trips"
    elif ranks in _STRAIGHTS:
        mixed, suited = "straight", "straight-flush"
    return POKER_HANDS.index(suited if one_suit else mixed)


def play_out(table: Blackjack, start: FirstCards, plays: Plays) -> Chances:
    """A hole card is reckoned as if it came last, which changes no chance. Where a peek would have
    found a blackjack, the play is then struck out."""
    shown, cards, split, same_rank = start
    shoe = shoe_without(table, shown, *cards)
    if split:
        pair = SplitPair(table, shown, cards[0], plays, same_rank)
        yield from _split_once(table, pair)
        yield from _resplit(table, pair)
    elif cards == (1, 10) or plays.surrenders(cards):
        (dealer,) = dealer_chances(shown, table.hit_soft_17, shoe[None]).tolist()
        usual, against_blackjack = Stakes(0, 0, 0, 0, 1), Stakes(0, 0, 0, 1)
        if cards == (1, 10):
            usual, against_blackjack = Stakes(1, 0, 0, 0), Stakes(0, 0, 1, 0)
        for end, chance in zip(DEALER_ENDS, dealer, strict=True):
            yield Ending(against_blackjack if end == BLACKJACK else usual, end), chance
    else:
        law = law_of(table, shown, shoe, played(table, cards, plays)).sum(axis=0)
        for result, place in np.argwhere(law).tolist():
            end = DEALER_ENDS[place]
            yield _ending(table, _fate(result, end), end, False), law[result, place]


def _split_once(table: Blackjack, pair: SplitPair) -> Chances:
    law = pair.two_hands()
    for first, second, place in np.argwhere(law).tolist():
        end = DEALER_ENDS[place]
        fate = _fate(first, end) + _fate(second, end)
        yield _ending(table, fate, end, False), law[first, second, place]


def _resplit(table: Blackjack, pair: SplitPair) -> Chances:
    for (orders, laws), (place, end) in product(pair.resplits(), enumerate(DEALER_ENDS)):
        if not all(law[:, place].any() for law in laws):
            continue
        fates = [_fate(result, end) for result in range(len(RESULTS))]
        each = [np.bincount(fates, law[:, place] / law[:, place].sum()) for law in laws]
        together = orders * laws[0][:, place].sum() * reduce(np.convolve, each)
        for fate in np.flatnonzero(together).tolist():
            yield _ending(table, fate, end, True), together[fate]


def _fate(result: int, dealer: int) -> int:
    total, stake = RESULTS[result]
    to_beat = 0 if dealer == BUST else dealer
    return stake * (_WON if to_beat < total < BUST else _TIED if total == to_beat else _LOST)


def _ending(table: Blackjack, fate: int, dealer: int, resplit: bool) -> Ending:
    won, tied, lost = fate // _WON, fate % _WON // _TIED, fate % _TIED
    if dealer == BLACKJACK and table.hole_card == "peek":
        return Ending(Stakes(0, 0, 0, 1), dealer)
    if dealer == BLACKJACK and table.dealer_blackjack_takes == "original":
        tied, lost = lost - 1, 1
    return Ending(Stakes(0, won, tied, lost), dealer, resplit)


def _weights(table: Blackjack, start: FirstCards, found: Chances) -> dict[Ending, int]:
    """Whole numbers that give a dealer's blackjack its exact share, so that the side bets' figures
    stay exact fractions. The analyser's own sums must agree with those shares."""
    chances: dict[Ending, float] = defaultdict(float)
    plain = has_plain_outcomes(table)
    for ending, chance in found:
        if chance:
            chances[ending if plain else ending.in_brief()] += float(chance)
    shown, cards = start.shown, start.cards
    shoe = shoe_without(table, shown, *cards)
    left, completing = int(shoe.sum()), int(shoe[10 - shown]) if shown in (1, 10) else 0
    weights: dict[Ending, int] = {}
    for blackjack, share in ((True, completing), (False, left - completing)):
        part = {key: p for key, p in chances.items() if (key.dealer == BLACKJACK) == blackjack}
        if abs(sum(part.values()) - share / left) > 1e-11:
            raise ArithmeticError(f"the chances of {cards} against {shown} do not add up")
        whole = {key: math.ceil(each * left * _PRECISION) for key, each in part.items()}
        if whole:
            whole[max(whole, key=whole.__getitem__)] += share * _PRECISION - sum(whole.values())
        weights |= whole
    return weights


def _charts(table: Blackjack, plays: dict[int, Plays]) -> list[Chart]:
    def letter(shown: int, soft: int, total: int) -> str:
        hits = plays[shown].later[soft, total] == HIT
        if plays[shown].surrender[soft, total]:
            return "rR"[int(hits)]
        return ("dD" if plays[shown].first[soft, total] == DOUBLE else "SH")[int(hits)]

    def totals(soft: int, lowest: int) -> dict[str, list[str]]:
        return {str(n): [letter(shown, soft, n) for shown in _SHOWN] for n in range(lowest, 21)}

    names = {value: "A" if value == 1 else str(value) for value in VALUES}
    pairs = {
        f"{names[value]}-{names[value]}": ["-P"[int(plays[up].split[value])] for up in _SHOWN]
        for value in VALUES
    }
    columns = [names[shown] for shown in _SHOWN]
    key = f"Columns are the dealer's card. {_KEY}"
    if table.surrender == "late":
        key += " R surrender or else hit, r surrender or else stand."
    return [
        Chart(title, columns, rows, key)
        for title, rows in (("Hard", totals(0, 4)), ("Soft", totals(1, 12)), ("Pair", pairs))
    ]

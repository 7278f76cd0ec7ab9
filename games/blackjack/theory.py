"""The chance of every outcome under basic strategy, from a full shoe, both split hands included."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, product

import numpy as np

from games.blackjack.analyser import Analyser, Plays, endings, shoe_without
from games.blackjack.draws import VALUES, chance_in_order, dealer_chances
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    DOUBLE,
    HIT,
    Blackjack,
    Hand,
    Stakes,
)
from games.odds import Chart, Theory

_PRECISION = 1 << 60
_PLACES = 32 ** np.arange(10)
_SHOWN = (*VALUES[1:], 1)
_KEY = "H hit, S stand, D double or else hit, d double or else stand, P split."

Chances = dict[tuple[Stakes, int], float]


def theory(table: Blackjack) -> Theory:
    plays = {shown: Analyser(table, shown).best() for shown in VALUES}
    ways: Counter[Hand] = Counter()
    for shown, (low, high) in product(VALUES, combinations_with_replacement(VALUES, 2)):
        played: dict[bool, dict[tuple[Stakes, int], int]] = {}
        for pair, dealt in _first_cards(table.decks, shown, low, high):
            split = bool(pair and plays[shown].split[low])
            if split not in played:
                chances = _play_out(table, shown, (low, high), plays[shown], split)
                played[split] = _weights(table, shown, (low, high), chances)
            for (stakes, dealer), weight in played[split].items():
                ways[Hand(stakes, dealer, shown == 1, pair)] += dealt * weight
    return Theory(
        +ways,
        math.perm(52 * table.decks, 4) * _PRECISION,
        counted=False,
        strategy={
            name: np.array([vars(plays[max(1, shown)])[name] for shown in range(11)], np.uint8)
            for name in ("first", "later", "split")
        },
        strategy_text="Total-dependent basic strategy, derived for these rules. It never insures.",
        charts=_charts(plays),
    )


def _first_cards(decks: int, shown: int, low: int, high: int) -> Iterator[tuple[int, int]]:
    """Ways to deal the player these values and then the dealer that one, by the kind of pair."""
    ranks = {value: 4 if value == 10 else 1 for value in VALUES}
    stock = {value: 4 * decks * ranks[value] for value in VALUES}
    dealer = stock[shown] - (low, high).count(shown)
    if low != high:
        yield 0, 2 * stock[low] * stock[high] * dealer
        return
    for pair, seconds in enumerate((stock[low] - 4 * decks, 2 * decks, decks, decks - 1)):
        yield pair, stock[low] * seconds * dealer


def _play_out(
    table: Blackjack, shown: int, cards: tuple[int, int], plays: Plays, split: bool
) -> Chances:
    shoe = shoe_without(table, shown, *cards)
    ends = endings(cards[:1] if split else cards, plays)
    results, kinds = np.unique(
        [np.maximum(ends.totals, 16), ends.stakes], axis=1, return_inverse=True
    )
    keys, orders, kinds = ends.drawn @ _PLACES, ends.orders, kinds.ravel()
    if split:
        keys, orders = np.add.outer(keys, keys).ravel(), np.outer(orders, orders).ravel()
        kinds = np.add.outer(kinds * results.shape[1], kinds).ravel()
    # Many pairs of hands take the same cards between them, and leave the dealer the same shoe.
    unions, union_of = np.unique(keys, return_inverse=True)
    drawn = unions[:, None] // _PLACES % 32
    chance = chance_in_order(shoe, drawn)
    dealer = np.zeros((len(drawn), len(DEALER_ENDS)))
    dealer[chance > 0] = dealer_chances(shown, table.hit_soft_17, shoe - drawn[chance > 0])

    chances: Chances = {}
    hands = list(product(results.T.tolist(), repeat=1 + split))
    for place, end in enumerate(DEALER_ENDS):
        sums = np.bincount(kinds, orders * (chance * dealer[:, place])[union_of], len(hands))
        for held, share in zip(hands, sums.tolist(), strict=True):
            if share:
                key = _fate(table, held, end), end
                chances[key] = chances.get(key, 0) + share
    return chances


def _fate(table: Blackjack, hands: tuple[list[int], ...], dealer: int) -> Stakes:
    staked = sum(stake for _, stake in hands)
    if hands[0][0] == BLACKJACK:
        return Stakes(0, 0, 1, 0) if dealer == BLACKJACK else Stakes(1, 0, 0, 0)
    if dealer == BLACKJACK:
        lost = 1 if table.dealer_blackjack_takes == "original" else staked
        return Stakes(0, 0, staked - lost, lost)
    to_beat = 0 if dealer == BUST else dealer
    won = sum(stake for total, stake in hands if to_beat < total < BUST)
    tied = sum(stake for total, stake in hands if total == to_beat)
    return Stakes(0, won, tied, staked - won - tied)


def _weights(
    table: Blackjack, shown: int, cards: tuple[int, int], chances: Chances
) -> dict[tuple[Stakes, int], int]:
    """Whole numbers that give a dealer's blackjack its exact share, so that the side bets' figures
    stay exact fractions. The analyser's own sums must agree with those shares."""
    shoe = shoe_without(table, shown, *cards)
    left, completing = int(shoe.sum()), int(shoe[10 - shown]) if shown in (1, 10) else 0
    weights: dict[tuple[Stakes, int], int] = {}
    for blackjack, share in ((True, completing), (False, left - completing)):
        part = {key: each for key, each in chances.items() if (key[1] == BLACKJACK) == blackjack}
        if abs(sum(part.values()) - share / left) > 1e-11:
            raise ArithmeticError(f"the chances of {cards} against {shown} do not add up")
        whole = {key: math.ceil(each * left * _PRECISION) for key, each in part.items()}
        if whole:
            whole[max(whole, key=whole.__getitem__)] += share * _PRECISION - sum(whole.values())
        weights |= whole
    return weights


def _charts(plays: dict[int, Plays]) -> list[Chart]:
    def letter(shown: int, soft: int, total: int) -> str:
        hits = plays[shown].later[soft, total] == HIT
        return ("dD" if plays[shown].first[soft, total] == DOUBLE else "SH")[int(hits)]

    def totals(soft: int, lowest: int) -> dict[str, list[str]]:
        return {str(n): [letter(shown, soft, n) for shown in _SHOWN] for n in range(lowest, 21)}

    names = {value: "A" if value == 1 else str(value) for value in VALUES}
    pairs = {
        f"{names[value]}-{names[value]}": ["-P"[int(plays[up].split[value])] for up in _SHOWN]
        for value in VALUES
    }
    columns = [names[shown] for shown in _SHOWN]
    return [
        Chart(title, columns, rows, f"Columns are the dealer's card. {_KEY}")
        for title, rows in (("Hard", totals(0, 4)), ("Soft", totals(1, 12)), ("Pair", pairs))
    ]

"""Decides each hand against each dealer's card for the table's pays, and adds up the deals."""

import math
from fractions import Fraction

import numpy as np

from games.odds import Strategy, Theory
from games.showdown import End, Showdown
from games.stud.counting import Deals, count_deals, worth
from games.stud.rules import HANDS, Stud
from games.stud.strategy import BY_SUITS, FOLD, RAISE
from rng.arrays import Array

_KINDS = 2 * math.comb(13 + 4, 5)
_AKJ83 = worth((0, 2, 7, 10, 12), flush=False)


def theory(table: Stud) -> Theory:
    deals = count_deals()
    possible = deals.ends.sum(axis=2, dtype=np.int32)
    if table.strategy == "optimal":
        raises = _worth_raising(table, deals)
        rule = "raise where that loses less than folding, given the dealer's card and these pays"
    else:
        raises = (deals.worths >= _AKJ83)[:, None] & (possible > 0)
        rule = "raise with A-K-J-8-3 or better"

    by_hand = np.column_stack(
        [
            (possible * ~raises).sum(axis=1, dtype=np.int64),
            (deals.ends * raises[:, :, None]).sum(axis=1, dtype=np.int64),
        ]
    )
    ways = {
        Showdown(hand, end): int(count)
        for hand in range(len(HANDS))
        for end, count in zip(End, (deals.copies * (deals.classes == hand)) @ by_hand, strict=True)
        if count
    }
    total = math.comb(52, 5) * 47 * math.comb(46, 4)
    raised = 1 - int(deals.copies @ by_hand[:, End.FOLD]) / total
    return Theory(
        ways,
        total,
        strategy=_as_data(deals, raises, (possible > 0) & ~raises),
        strategy_text=f"Strategy {table.strategy}: {rule}. That is {raised:.2%} of deals.",
    )


def _worth_raising(table: Stud, deals: Deals) -> Array:
    raises = np.zeros(deals.ends.shape[:2], bool)
    for hand, name in enumerate(HANDS):
        # What each end gains over the ante that a fold gives up, in whole numbers.
        ante = 1 + table.pays["ante"]
        gains = [ante, ante + 2 * table.pays[name], Fraction(1), Fraction(-2)]
        unit = math.lcm(*(gain.denominator for gain in gains))
        whole = [int(gain * unit) for gain in gains]
        rows = deals.classes == hand
        raises[rows] = deals.ends[rows] @ np.array(whole, int if max(whole) < 2**40 else object) > 0
    return raises


def _as_data(deals: Deals, raises: Array, folds: Array) -> Strategy:
    def anywhere(chosen: Array) -> Array:
        found = np.zeros((_KINDS, 13), bool)
        hands, ranks = np.nonzero(chosen.reshape(-1, 13, 4).any(axis=2))
        found[deals.kinds[hands], ranks] = True
        return found

    decisions = np.where(anywhere(raises), np.where(anywhere(folds), BY_SUITS, RAISE), FOLD)
    by_suits = (decisions == BY_SUITS)[deals.kinds].repeat(4, axis=1)
    return {
        "decisions": decisions.astype(np.uint8),
        "raises": np.unique(deals.situations[by_suits & raises]),
    }

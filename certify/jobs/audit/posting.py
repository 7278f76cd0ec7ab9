"""Adds up settled bets: into accounts by bet, day, stake and channel, and into groups by luck."""

from dataclasses import dataclass, field

import numpy as np

from certify.jobs.audit.exposure import EXPECTED, FALL, RISE, SD, TURNS, risks, tally_view
from certify.jobs.audit.luck.groups import BlockLuck, luck_of_block
from certify.jobs.audit.money import Money
from certify.jobs.audit.rulebook import bets_among
from certify.logs.moments import DAY
from certify.logs.shelf import Columns
from certify.logs.sorting import picked
from games import luck
from games.layout import Layout
from rng.arrays import Array, Floats
from rng.battery import Tally

CHARTED_CHANNELS = 200
"""Of more channels than this, RTP is not shown for each. Their luck is still tested."""
_CARRIED = "bets' "
_AMOUNTS = ("stake", "staked", "paid", "fair")
_LABELS = ("account", "seat", "channel", "currency")


@dataclass(frozen=True)
class Posted:
    accounts: dict[tuple[str, int], Tally] = field(default_factory=dict)
    """By view and currency."""
    luck: BlockLuck | None = None


def post_bets(layout: Layout, bets: Columns, channels: int) -> Posted:
    """`bets` are in order of `round`. `channels` is how many the log has."""
    terms, money = layout.progressive, Money.of(layout.table)
    edges = money.one * 10 ** np.arange(18 - money.decimals)
    accounts = {
        ("bet", currency): tally_view(layout, own, own["bet"].astype(np.int64))
        for currency, own in by_currency(bets).items()
    }
    if terms:
        bets = among(bets, ~bets_among(layout, [terms.bet]).take(bets["bet"]))
    for currency, own in (parts := by_currency(bets)).items():
        cells = {"day": own["time"] // DAY, "band": np.zeros(len(own["bet"]), np.int64)}
        for edge in edges[edges <= own["stake"].max()]:
            cells["band"] += own["stake"] >= edge
        if 0 < channels <= CHARTED_CHANNELS:
            cells["channel"] = own["channel"].astype(np.int64)
        accounts |= {
            (view, currency): tally_view(layout, own, cell) for view, cell in cells.items()
        }
    return Posted(accounts, luck_of_block(risks(layout), bets, parts) if parts else None)


def by_currency(bets: Columns) -> dict[int, Columns]:
    currency = bets["currency"]
    if len(currency) and not currency.any():
        return {0: bets}
    return {each: among(bets, currency == each) for each in np.unique(currency).tolist()}


def among(bets: Columns, chosen: Array) -> Columns:
    return bets if chosen.all() else picked(bets, chosen)


def with_own_luck(
    layout: Layout, bets: Columns, hand: Array, hands: Columns, shuffled: Array
) -> Columns:
    """For a game whose hands are played: gives each bet the luck of its `hand`, and its risk."""
    assert layout.referee.luck
    by_bet = layout.referee.luck(hands["records"], hands["opens"], shuffled, layout.probabilities)
    figures: Floats = np.zeros((len(hand), luck.FIGURES))
    for place, settlement in enumerate(layout.settlements):
        if settlement.bet in by_bet:
            own = bets["bet"] == place
            figures[own] = by_bet[settlement.bet][hand[own]]
    stake, risk = bets["stake"], np.empty((len(hand), EXPECTED + 1))
    surprise = stake * figures[:, luck.LUCK]
    risk[:, SD], risk[:, TURNS] = stake * np.sqrt(figures[:, luck.VARIANCE]), figures[:, luck.STEPS]
    risk[:, RISE], risk[:, FALL] = stake * figures[:, luck.UP], stake * figures[:, luck.DOWN]
    risk[:, EXPECTED] = bets["fair"] - surprise
    return bets | {"surprise": surprise, "risk": risk}


def by_hand(layout: Layout, bets: Columns, hand: Array, hands: int) -> Columns:
    """A hand's luck hangs on the cards before it in its shoe, so its bets travel with it until the
    shoes are in order. Each column has a place for every bet of the table."""
    carried = {}
    for name in (*_AMOUNTS, *(each for each in _LABELS if each in bets)):
        column = np.zeros((hands, len(layout.settlements)), np.int64)
        (np.add if name in _AMOUNTS else np.maximum).at(column, (hand, bets["bet"]), bets[name])
        carried[_CARRIED + name] = column
    return carried


def post_carried(layout: Layout, hands: Columns, shuffled: Array, channels: int) -> Posted:
    """Posts the bets of `by_hand`, once their hands are in the order played."""
    hand, bet = np.nonzero(hands.get(_CARRIED + "stake", np.zeros((0, 0))))
    if not len(hand):
        return Posted()
    bets = {
        name.removeprefix(_CARRIED): column[hand, bet]
        for name, column in hands.items()
        if name.startswith(_CARRIED)
    }
    bets |= {"bet": bet.astype(np.uint8), "time": hands["time"][hand]}
    bets["round"] = np.cumsum(hands["opens"])[hand]
    return post_bets(layout, with_own_luck(layout, bets, hand, hands, shuffled), channels)

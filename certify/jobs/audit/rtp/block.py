"""Adds up settled bets: into turnover by bet, day, stake and channel, and into groups by luck."""

from dataclasses import dataclass, field

import numpy as np

from certify.columns import Columns, picked
from certify.inputs.dates import DAY
from certify.jobs.audit.rtp.luck.groups import BlockLuck, luck_of_block
from certify.jobs.audit.rtp.risks import EXPECTED, FALL, RISE, SD, TURNS, risks
from certify.jobs.audit.rtp.turnover import Breakdown, TurnoverTally, tally_turnover
from certify.jobs.money import Money, jackpot_bets
from games import luck
from games.model import Model
from rng.arrays import Array, Floats
from rng.jit import kernel

CHARTED_CHANNELS = 200
"""Of more channels than this, RTP is not shown for each. Their luck is still tested."""
_AMOUNTS = ("stake", "staked", "paid", "fair")
_LABELS = ("account", "seat", "channel", "currency")
_CARRIED = {name: f"bets' {name}" for name in (*_AMOUNTS, *_LABELS)}
"""The columns of bets that travel with their hands, and the name that each has there."""


@dataclass(frozen=True)
class Returns:
    """What some of a block's bets returned."""

    turnover: TurnoverTally = field(default_factory=TurnoverTally)
    luck: BlockLuck | None = None


def returns_of(model: Model, bets: Columns, channels: int) -> Returns:
    """`bets` are in order of `round`. They have an `outcome` only if all of a round's bets share
    it. `channels` is how many the log has."""
    money, risk = Money.of(model.table), risks(model)
    edges = money.one * 10 ** np.arange(18 - money.decimals)
    tallies = [
        tally_turnover(risk, own, currency, Breakdown.BET, own["bet"].astype(np.int64))
        for currency, own in by_currency(bets).items()
    ]
    if model.jackpot:
        bets = among(bets, ~jackpot_bets(model).take(bets["bet"]))
    for currency, own in (parts := by_currency(bets)).items():
        bands = _bands(own["stake"], edges[edges <= own["stake"].max()])
        cells = {Breakdown.DAY: own["time"] // DAY, Breakdown.STAKE: bands}
        if 0 < channels <= CHARTED_CHANNELS:
            cells[Breakdown.CHANNEL] = own["channel"].astype(np.int64)
        tallies += [tally_turnover(risk, own, currency, *each) for each in cells.items()]
    if parts and "outcome" in bets:
        placed = np.flatnonzero(np.bincount(bets["bet"]))
        risk = risk._replace(nets=risk.nets.among(placed))
    return Returns(
        TurnoverTally.total(tallies), luck_of_block(risk, bets, parts) if parts else None
    )


@kernel
def _bands(stakes: Array, edges: Array) -> Array:
    """How many of the `edges` each stake reaches."""
    bands = np.zeros(len(stakes), np.int64)
    for edge in edges:
        for row in range(len(stakes)):
            bands[row] += stakes[row] >= edge
    return bands


def by_currency(bets: Columns) -> dict[int, Columns]:
    currency = bets["currency"]
    if len(currency) and not currency.any():
        return {0: bets}
    return {each: among(bets, currency == each) for each in np.unique(currency).tolist()}


def among(bets: Columns, chosen: Array) -> Columns:
    return bets if chosen.all() else picked(bets, chosen)


def with_own_luck(
    model: Model, bets: Columns, hand: Array, hands: Columns, shuffled: Array
) -> Columns:
    """For a game whose hands are played: gives each bet the luck of its `hand`, and its risk."""
    assert model.log.luck
    by_bet = model.log.luck(hands["records"], hands["opens"], shuffled, model.probabilities)
    figures: Floats = np.zeros((len(hand), max(each.shape[1] for each in by_bet.values())))
    for place, settlement in enumerate(model.settlements):
        if settlement.bet in by_bet:
            own = bets["bet"] == place
            figures[own] = by_bet[settlement.bet][hand[own]]
    stake, risk = bets["stake"], np.empty((len(hand), EXPECTED + 1))
    residual = stake * figures[:, luck.LUCK]
    risk[:, SD], risk[:, TURNS] = stake * np.sqrt(figures[:, luck.VARIANCE]), figures[:, luck.STEPS]
    risk[:, RISE], risk[:, FALL] = stake * figures[:, luck.UP], stake * figures[:, luck.DOWN]
    risk[:, EXPECTED] = bets["fair"] - residual
    if (clipped := figures[:, luck.FIGURES :]).size:
        own = clipped[:, luck.LUCK], np.sqrt(clipped[:, luck.VARIANCE]), clipped[:, luck.UP :]
        risk = np.hstack([risk, stake[:, None] * np.column_stack(own)])
    return bets | {"residual": residual, "risk": risk}


def by_hand(model: Model, bets: Columns, hand: Array, hands: int) -> Columns:
    """A hand's luck depends on the earlier cards of its shoe, so its bets travel with it until the
    shoes are in order. Each column has a place for every bet of the table."""
    carried = {}
    for name in (*_AMOUNTS, *(each for each in _LABELS if each in bets)):
        column = np.zeros((hands, len(model.settlements)), np.int64)
        (np.add if name in _AMOUNTS else np.maximum).at(column, (hand, bets["bet"]), bets[name])
        carried[_CARRIED[name]] = column
    return carried


def returns_of_carried(model: Model, hands: Columns, shuffled: Array, channels: int) -> Returns:
    """Adds up the bets of `by_hand`, once their hands are in the order played."""
    hand, bet = np.nonzero(hands.get(_CARRIED["stake"], np.zeros((0, 0))))
    if not len(hand):
        return Returns()
    bets = {name: hands[there][hand, bet] for name, there in _CARRIED.items() if there in hands}
    bets |= {"bet": bet.astype(np.uint8), "time": hands["time"][hand]}
    bets["round"] = np.cumsum(hands["opens"])[hand]
    return returns_of(model, with_own_luck(model, bets, hand, hands, shuffled), channels)

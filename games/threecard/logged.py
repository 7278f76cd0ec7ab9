"""A logged round of Three Card Poker."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from games import cards
from games.log_spec import LogSpec
from games.model import Model
from games.numbers import spell_amount
from games.showdown import Showdown
from games.showdown_log import poker_log, poker_referee
from games.threecard.engine import dealer_for
from games.threecard.luck import luck_with
from games.threecard.rules import SIX_CARDS, ThreeCardPoker
from games.variants import LoggedFault

_MINI_ROYALS = [{*cards.cards(f"A{suit} K{suit} Q{suit}")} for suit in cards.SUITS]


def log_spec(table: ThreeCardPoker, model: Model[Showdown]) -> LogSpec:
    best = dealer_for(table, model.theory.strategy)
    always = dealer_for(table, {"lowest_play": np.zeros(1, int)})
    chosen = ("ante", "pair-plus")  # a fold forfeits Pair Plus, so that too hangs on the player
    spec = poker_log(
        model,
        table.HAND,
        poker_referee(model, table.HAND, best, always, shows=False),
        chosen=chosen,
        luck=luck_with(table, [bet for bet in model.bets if bet.name in chosen]),
        poor_play={"lowest_play": np.array([14, 4, 2])},  # only from an ace up
        beside={},
    )
    return replace(spec, variants=partial(_variants, model), unknown_bet=partial(_bonus, table))


def _bonus(table: ThreeCardPoker, bet: str) -> str | None:
    if table.has_bonus or not re.search(r"(six|6).?card", bet):
        return None
    return f"Give its pays as pays.{SIX_CARDS}.HAND, or pass --game three-card-poker-bonus."


def _variants(model: Model[Showdown], fault: LoggedFault) -> Iterator[str]:
    """A mini royal that was paid more than a straight flush."""
    bet = next(bet for bet in model.bets if bet.name == fault.bet)
    key = {"ante": "ante-bonus", "pair-plus": "pair-plus"}.get(bet.name)
    if key and fault.outcome and {*fault.deal["player"]} in _MINI_ROYALS:
        pays, line = model.table.pays, bet.settle(fault.outcome)
        due = pays.get(f"{key}.mini-royal", pays[f"{key}.straight-flush"])
        if line and fault.returned > line.returned:
            pay = spell_amount(due + fault.returned - line.returned)
            yield f"a mini royal (pays.{key}.mini-royal = {pay})"

"""The bets that a partial log cannot settle, and what the payouts of the others still show."""

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.suits import hidden_bets
from certify.jobs.money import bets_among, jackpot_bets
from games.model import Model
from games.referee import UNSETTLED
from rng.arrays import Array


def unseen_bets(setup: LogSetup) -> Array:
    """By bet. With no deal, a low return could come from poor play, and a jackpot has no odds."""
    model = setup.model
    if not setup.has_deal:
        with_choices = bets_among(model, [*model.log.chosen, *model.log.limits.halves])
        unseen: Array = with_choices | jackpot_bets(model)
        return unseen
    if setup.suitless:
        return hidden_bets(model, setup.suitless)
    return np.zeros(len(model.settlements), bool)


def outcomes_by_payout(model: Model, rows: Columns, capped: Array | bool) -> Array:
    """By row: an outcome on which its bet pays most nearly what it was paid. For a payout that is
    `capped`, it is the least that pays as much."""
    outcomes = np.full(len(rows["bet"]), UNSETTLED, np.int32)
    ratio = rows["payout"] / np.maximum(1, rows["stake"])
    for place in np.unique(rows["bet"]).tolist():
        bet, own = model.settlements[place], rows["bet"] == place
        codes = np.flatnonzero((bet.line_of >= 0) & (model.probabilities > 0))
        returns = np.array([float(line.returned) for line in bet.lines])[bet.line_of[codes]]
        returns, firsts = np.unique(returns, return_index=True)
        nearest = np.searchsorted((returns[1:] + returns[:-1]) / 2, ratio[own])
        least = np.searchsorted(returns[:-1], ratio[own])
        outcomes[own] = codes[firsts[np.where((own & capped)[own], least, nearest)]]
    return outcomes

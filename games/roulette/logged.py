"""A logged spin."""

import re
from functools import partial

import numpy as np

from games.log_columns import numbers_in, spell_result
from games.log_spec import DealColumn, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.roulette.rules import DOUBLE_ZERO, POCKET_NAMES, Roulette
from rng.arrays import Counts

_LEAST_ZEROS = 10
"""An honest wheel gives so many zeros, and none of them 00, in about one log of a thousand."""


def log_spec(table: Roulette, model: Model[int]) -> LogSpec:
    def referee(hands: Hands) -> Ruling:
        off = (lengths(hands.player) != 1) | (hands.player[:, 0] >= len(table.pockets))
        pockets = np.where(off[:, None], 0, hands.player[:, :1])
        breaches = [Breach("impossible-draw", "The result is not a pocket of the wheel", off)]
        return Ruling(settled(pockets, breaches), breaches, pockets[:, 0], pockets)

    names = POCKET_NAMES if table.zeros == 2 else ()
    return LogSpec(
        columns=(DealColumn("result", "player", _pocket, POCKET_NAMES),),
        referee=referee,
        spell=partial(spell_result, names=names),
        law=outcome_law(model, wins_of_bets(model)),
        misread=_double_zero_lost,
        draw=table.shape,
        draw_name="pockets",
        value_names=names,
        write=lambda rounds, strategy: {"player": rounds.deals},
    )


def _pocket(text: str) -> list[int]:
    """
    >>> _pocket("17 black"), _pocket("17.0")
    ([17], [17])
    """
    return numbers_in(re.sub(r"(?i)[.,]0+$|\s*\b(red|black|green)\b\s*", "", text), "17")


def _double_zero_lost(counts: Counts) -> str | None:
    """A spreadsheet saves 00 as 0. Then 0 comes up twice in 38 spins, where a wheel that really
    has no 00 gives it once in 37."""
    if len(counts) <= DOUBLE_ZERO or counts[DOUBLE_ZERO] or counts[0] < _LEAST_ZEROS:
        return None
    if counts[0] < 1.4 * counts.sum() / 38:
        return None
    return (
        f"the log shows 0 in {counts[0]:,} of {counts.sum():,} spins, and never 00. A spreadsheet "
        "saves 00 as 0, so ask for the log as it was exported. If the wheel really gave these "
        "results, it is not fair."
    )

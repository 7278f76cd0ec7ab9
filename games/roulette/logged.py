"""A logged spin."""

import math
import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from games.log_columns import numbers_in, spell_result
from games.log_spec import DealColumn, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.roulette.rules import DOUBLE_ZERO, POCKET_NAMES, Roulette
from rng.arrays import Counts

_LEAST_ZEROS = 10
"""An honest wheel gives so many zeros, and none of them 00, in about one file of a thousand.
Each further zero halves that."""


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
        misread=_double_zero_lost if table.zeros == 2 else None,
        unknown_bet=lambda bet: _other_wheel(bet) if table.zeros == 1 else None,
        draw=table.shape,
        draw_name="pockets",
        value_names=names,
        write=lambda rounds, strategy: {"player": rounds.deals},
    )


def _pocket(text: str) -> list[int]:
    """
    >>> _pocket("17 black"), _pocket("17.0"), _pocket('="00"'), _pocket("'00")
    ([17], [17], [37], [37])
    """
    text = re.sub(r"^([='])?\"*(\d+)\"*$", r"\2", text)  # as people guard 00 from a spreadsheet
    return numbers_in(re.sub(r"(?i)[.,]0+$|\s*\b(red|black|green)\b\s*", "", text), "17")


def _other_wheel(bet: str) -> str | None:
    return (
        "It needs a wheel with 00: pass --set zeros=2."
        if re.search(r"\b00\b|top.?line", bet)
        else None
    )


def _double_zero_lost(files: Sequence[str], spins: Counts, mispaid: Counts) -> str | None:
    """A spreadsheet saves 00 as 0. Then 0 comes up twice in 38 spins, where a wheel that really
    has no 00 gives it once in 37. In a short file, only the spins of 0 seem mispaid."""
    lacking = spins[:, DOUBLE_ZERO] == 0
    only_zeros_mispaid = 0 < mispaid[lacking, 0].sum() == mispaid.sum()
    suspects = [(files[at], spins[at], mispaid[at]) for at in np.flatnonzero(lacking).tolist()]
    if lacking.all():
        suspects.insert(0, ("the log", spins.sum(axis=0), mispaid.sum(axis=0)))
    for name, counts, wrong in suspects:
        zeros, if_merged = counts[0], 2 * counts.sum() / 38
        too_many = zeros >= max(_LEAST_ZEROS + math.log2(len(files)), 0.7 * if_merged)
        could_be_merged = zeros > if_merged - 4 * math.sqrt(if_merged)
        if too_many or (could_be_merged and only_zeros_mispaid and wrong[0]):
            return (
                f"{name} shows 0 in {zeros:,} of {counts.sum():,} spins, and never 00. A "
                "spreadsheet saves 00 as 0, so ask for the log as it was exported. If the wheel "
                "really gave these results, the game is not fair."
            )
    return None

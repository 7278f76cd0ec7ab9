"""A logged spin."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from games.log_columns import numbers_in, spell_result
from games.log_spec import DealColumn, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.roulette.rules import DOUBLE_ZERO, POCKET_NAMES, TRIPLE_ZERO, Roulette, bets
from games.variants import LoggedFault, by_pays
from rng.arrays import Counts

_ON_ONE_ZERO = (*POCKET_NAMES[:DOUBLE_ZERO], "00 or 37")
"""Both are read as one value."""
_LEAST_ZEROS = 10
"""An honest wheel gives so many zeros, and none of them 00, in about one file of a thousand.
Each further zero halves that."""


def log_spec(table: Roulette, model: Model[int]) -> LogSpec:
    def referee(hands: Hands) -> Ruling:
        off = (lengths(hands.player) != 1) | (hands.player[:, 0] >= len(table.pockets))
        pockets = np.where(off[:, None], 0, hands.player[:, :1])
        breaches = [Breach("impossible-draw", "The result is not a pocket of the wheel", off)]
        return Ruling(settled(pockets, breaches), breaches, pockets[:, 0], pockets)

    def variants(fault: LoggedFault) -> Iterator[str]:
        for zeros, pocket in enumerate((DOUBLE_ZERO, TRIPLE_ZERO), 2):
            if zeros > table.zeros and fault.deal["player"] in (
                bytes([DOUBLE_ZERO]),
                bytes([pocket]),
            ):
                yield f"zeros = {zeros}"
        yield from by_zero_rule(fault)

    others = {rule: table.model_copy(update={"zero_rule": rule}) for rule in ("lose", "la-partage")}
    by_zero_rule = by_pays({f'zero_rule = "{rule}"': bets(each) for rule, each in others.items()})
    names = POCKET_NAMES[: len(table.pockets)] if table.zeros > 1 else ()
    return LogSpec(
        columns=(DealColumn("result", "player", partial(_pocket, table.zeros), POCKET_NAMES),),
        referee=referee,
        spell=partial(spell_result, names=POCKET_NAMES if names else _ON_ONE_ZERO),
        law=outcome_law(model, wins_of_bets(model)),
        misread=partial(_zeros_lost, table) if table.zeros > 1 else None,
        unknown_bet=partial(_other_wheel, table),
        variants=variants,
        draw=table.shape,
        draw_name="pockets",
        value_names=names,
        write=lambda rounds, strategy: {"player": rounds.deals},
    )


def _pocket(zeros: int, text: str) -> list[int]:
    """
    >>> [_pocket(2, text) for text in ("17 black", "17.0", '="00"', "'00", "000")]
    [[17], [17], [37], [37], [38]]
    """
    text = re.sub(r"^([='])?\"*(\d+)\"*$", r"\2", text)  # as people guard 00 from a spreadsheet
    text = re.sub(r"(?i)[.,]0+$|\s*\b(red|black|green)\b\s*", "", text)
    # A wheel with one zero may have its pockets written as 000 to 036.
    return [TRIPLE_ZERO] if text == "000" and zeros > 1 else numbers_in(text, "17")


def _other_wheel(table: Roulette, bet: str) -> str | None:
    if table.zeros < 3 and re.search(r"\b000\b", bet):
        return "It needs a wheel with 000: pass --set zeros=3."
    if table.zeros < 2 and re.search(r"\b00\b|top.?line", bet):
        return "It needs a wheel with 00: pass --set zeros=2."
    return None


def _zeros_lost(
    table: Roulette, files: Sequence[str], spins: Counts, mispaid: Counts
) -> str | None:
    """A spreadsheet saves 00 as 0. Then 0 comes up twice in 38 spins, where a wheel that really
    has no 00 gives it once in 37. In a short file, only the spins of 0 seem mispaid."""
    lacking = ~spins[:, DOUBLE_ZERO:].any(axis=1)
    only_zeros_mispaid = 0 < mispaid[lacking, 0].sum() == mispaid.sum()
    suspects = [(files[at], spins[at], mispaid[at]) for at in np.flatnonzero(lacking).tolist()]
    if lacking.all():
        suspects.insert(0, ("the log", spins.sum(axis=0), mispaid.sum(axis=0)))
    for name, counts, wrong in suspects:
        zeros, if_merged = counts[0], table.zeros * counts.sum() / len(table.pockets)
        too_many = zeros >= max(_LEAST_ZEROS + math.log2(len(files)), 0.7 * if_merged)
        could_be_merged = zeros > if_merged - 4 * math.sqrt(if_merged)
        if too_many or (could_be_merged and only_zeros_mispaid and wrong[0]):
            return (
                f"{name} shows 0 in {zeros:,} of {counts.sum():,} spins, and never 00. A "
                "spreadsheet saves 00 as 0, so ask for the log as it was exported. If the wheel "
                "really gave these results, the game is not fair."
            )
    return None

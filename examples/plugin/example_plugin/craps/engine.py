"""Plays many rounds side by side. Each throws again until it is decided."""

import numpy as np

from certify.plugins import Draws, Rounds
from example_plugin.craps.rules import MOST_THROWS, NATURALS, OUTCOMES, POINTS, THROW

_AT_ONCE = 100_000
_CODES = np.zeros((13, 2), int)
"""By come-out total, and whether the round passes."""
for _code, _decision in enumerate(OUTCOMES):
    _CODES[_decision.come_out, int(_decision.passes)] = _code


def play(draws: Draws, rounds: int) -> Rounds:
    count = min(rounds, _AT_ONCE)
    throws, of_round = [draws.draws(THROW, count) + 1], [np.arange(count)]
    come_out = throws[0].sum(axis=1)
    passes, undecided = np.isin(come_out, NATURALS), np.flatnonzero(np.isin(come_out, POINTS))
    while len(undecided):
        if len(throws) == MOST_THROWS:
            raise ValueError(f"a round is still open after {MOST_THROWS} throws")
        throws.append(draws.draws(THROW, len(undecided)) + 1)
        of_round.append(undecided)
        totals = throws[-1].sum(axis=1)
        made = totals == come_out[undecided]
        passes[undecided[made]] = True
        undecided = undecided[~made & (totals != 7)]
    rows = np.concatenate(of_round)
    return Rounds(
        outcomes=_CODES[come_out, passes.astype(int)],
        deals=np.concatenate(throws)[np.argsort(rows, kind="stable")],
        lengths=2 * np.bincount(rows),
    )

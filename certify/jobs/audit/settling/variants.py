"""Whether a known variant of the game would explain all the faults of one cause."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.settling.examples import logged_deal
from certify.jobs.money import Money, pay_table
from games.model import Model
from games.numbers import spell_amount
from games.variants import LoggedFault
from rng.arrays import Counts

_MOST_TRIED = 5000
_NEARLY_ALL = 0.9
_LEAST_AMOUNTS = 3
"""A cap shows as one payout for so many different amounts due. Fewer may be a wrong pay."""


@dataclass
class VariantSearch:
    """Takes the rows of one cause, a part at a time."""

    _left: list[str] | None = None
    _caps: set[str] = field(default_factory=set)
    _due: set[int] = field(default_factory=set)
    _lines: set[int] = field(default_factory=set)
    _tried: int = 0

    def add(self, model: Model, cause: str, rows: Columns) -> None:
        if not {"bet", "stake", "player"} <= rows.keys():
            self._left = []
        self._lines.update(np.unique(rows.get("line", [])).astype(int).tolist())
        for at in range(min(len(rows["row"]), _MOST_TRIED - self._tried)):
            if self._left == []:
                return
            row = {name: column[at] for name, column in rows.items()}
            own = [*model.log.variants(_fault(model, cause, row)), *self._caps_for(model, row)]
            self._left = own if self._left is None else [e for e in self._left if e in own]
            self._tried += 1

    def found(self, mispaid: Counts, settled: Counts) -> str | None:
        """Both count rows by line. A change of `pays` would have made nearly all the rows of its
        lines wrong. Rounding can leave a few of them right."""
        left, lines = self._left or [], sorted(self._lines)
        caps = [each for each in left if each in self._caps]
        if caps and len(self._due) >= _LEAST_AMOUNTS:
            return " or ".join(caps)
        whole = bool((mispaid[lines] >= _NEARLY_ALL * settled[lines]).all())
        fitting = (e for e in left if e not in caps and (whole or not e.startswith("pays.")))
        return next(fitting, None)

    def _caps_for(self, model: Model, row: Mapping[str, Any]) -> Iterator[str]:
        if "outcome" not in row:
            return
        staked = int(row["stake"] * pay_table(model).staked[row["line"]])
        if staked < (paid := int(row["payout"])) < row["due"]:
            self._due.add(int(row["due"]))
            caps = {"max_payout": paid, "max_win": paid - staked}
            found = [
                f"{k} = {Money.of(model.table).spell(n, 0, comma='')}" for k, n in caps.items()
            ]
            if model.own_wins:  # its cap is a multiple of the stake
                found = [f"max_win = {spell_amount(Fraction(paid, staked))}"]
            self._caps.update(found)
            yield from found


def _fault(model: Model, cause: str, row: Mapping[str, Any]) -> LoggedFault:
    stake = max(1, int(row["stake"]))
    return LoggedFault(
        cause,
        logged_deal(model, row),
        model.settlements[row["bet"]].bet,
        Fraction(int(row["payout"]), stake),
        Fraction(Money.of(model.table).unit, stake),
        model.outcomes[row["outcome"]] if "outcome" in row else None,
    )

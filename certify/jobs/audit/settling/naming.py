"""What the rows of one cause have in common, in the words that a test of an engine would use."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling.examples import logged_deal
from certify.jobs.choosers import chooser_for
from certify.jobs.naming import shared_traits
from certify.jobs.naming.trait_table import TraitTable, round_traits
from games.documents import DocumentError
from games.forcing.traits import Trait, fact_traits
from games.model import Model
from games.registry import for_one_seat

_MOST_ROWS, _FAIR_ROUNDS = 5000, 4000


@dataclass
class SharedTraitSearch:
    """Takes the rows of one cause, a part at a time. It compares them with fair rounds of ours."""

    _rows: list[list[Trait]] = field(default_factory=list)
    _misdealt: bool = False

    def add(self, setup: LogSetup, kind: str, rows: Columns) -> None:
        self._misdealt = kind == "wrong-draw"
        if "player" not in rows or not (self._misdealt or "outcome" in rows):
            return
        if not (setup.has_deal and _fair_rounds(model := for_one_seat(setup.model.table))):
            return
        spec = model.forcing
        assert spec.logged_traits
        for at in range(min(len(rows["row"]), _MOST_ROWS - len(self._rows))):
            row = {name: column[at] for name, column in rows.items()}
            traits = [*spec.logged_traits(logged_deal(setup.model, row))]
            if "outcome" in row:
                traits += fact_traits(spec.facts, setup.model.outcomes[row["outcome"]])
            # Suits that the log does not show were made up, and no rule of drawing hangs on them.
            self._rows.append([e for e in traits if e.subject.takes or not setup.suitless])

    def found(self, setup: LogSetup, count: int) -> str | None:
        """A sentence, if every row has a part in it. `count` is that of all the cause's rows."""
        if len(self._rows) < 2:
            return None
        table = TraitTable.of([*self._rows, *_fair_rounds(for_one_seat(setup.model.table))])
        wrong = np.arange(len(self._rows) + _FAIR_ROUNDS) < len(self._rows)
        faults = shared_traits([(table, np.ones(len(wrong)))], wrong, ~wrong, self._misdealt)
        if not all(fault.conditions for fault in faults):
            return None
        among = "each of them" if count == len(self._rows) else f"the {_MOST_ROWS:,} examined"
        return f"In {among}, {'; or '.join(fault.in_words() for fault in faults)}."


@lru_cache(maxsize=8)
def _fair_rounds(model: Model) -> list[list[Trait]]:
    """Empty for a game whose logs show no traits."""
    try:
        if model.own_wins or not model.forcing.logged_traits:
            return []
    except DocumentError:
        return []
    rounds = model.forcing.at_random(chooser_for("fair", "naming", 0), _FAIR_ROUNDS)
    return list(round_traits(model, rounds))

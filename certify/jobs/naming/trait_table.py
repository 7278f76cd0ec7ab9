"""The traits of many rounds or bets, as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from games.forcing.rounds import ForcedRounds, Lists
from games.forcing.traits import Trait, fact_traits
from games.model import Model
from rng.arrays import Array


@dataclass(frozen=True)
class TraitTable:
    traits: list[Trait]
    of_item: Lists
    """By round or bet: places in `traits`."""

    @classmethod
    def of(cls, items: Iterable[Iterable[Trait]]) -> "TraitTable":
        return cls([], Lists.of([])).followed_by(items)

    def followed_by(self, items: Iterable[Iterable[Trait]]) -> "TraitTable":
        places = {trait: place for place, trait in enumerate(self.traits)}
        more = Lists.of([sorted({places.setdefault(e, len(places)) for e in own}) for own in items])
        return TraitTable([*places], Lists.joined([self.of_item, more]))

    def __getitem__(self, items: Array) -> "TraitTable":
        return TraitTable(self.traits, self.of_item[items])

    def counts(self, among: Array) -> Array:
        """By trait: how many of these items have it."""
        held = self.of_item.values[among.repeat(np.diff(self.of_item.starts))]
        return np.bincount(held, minlength=len(self.traits))


def round_traits(model: Model, rounds: ForcedRounds) -> Iterator[list[Trait]]:
    spec, codes = model.forcing, np.unique(rounds.outcome).tolist()
    facts = {code: [*fact_traits(spec.facts, model.outcomes[code])] for code in codes}
    return ([*spec.traits(each), *facts[each.outcome]] for each in rounds)

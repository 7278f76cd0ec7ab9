"""Where forced rounds get their choices from, and their traits."""

from collections.abc import Iterator

import numpy as np

from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRounds
from games.forcing.traits import Trait, fact_traits
from games.model import Model
from rng.stream import DEFAULT_GENERATOR, open_stream


def chooser_for(seed: str, stage: str, block: int) -> Chooser:
    return Chooser(open_stream(DEFAULT_GENERATOR, seed, f"engine {stage}", block))


def round_traits(model: Model, rounds: ForcedRounds) -> Iterator[list[Trait]]:
    spec, codes = model.forcing, np.unique(rounds.outcome).tolist()
    facts = {code: [*fact_traits(spec.facts, model.outcomes[code])] for code in codes}
    return ([*spec.traits(each), *facts[each.outcome]] for each in rounds)

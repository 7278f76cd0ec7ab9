"""Where forced rounds get their choices from."""

from games.forcing.chooser import Chooser
from rng.stream import DEFAULT_GENERATOR, open_stream


def chooser_for(seed: str, stage: str, block: int) -> Chooser:
    return Chooser(open_stream(DEFAULT_GENERATOR, seed, f"engine {stage}", block))

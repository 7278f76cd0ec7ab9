"""Samples of the work on data sets, by which other processes compile its kernels."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from certify.jobs.examine import tally_piece
from certify.jobs.examine.plugin_tests import PluginBattery
from certify.jobs.examine.sample import Sample, View
from certify.precompiling import WarmUp
from rng.battery import Battery, Piece
from rng.predict.calls import readings_of
from rng.predict.seeds import MOST_CALLS, FirstCalls, SeedRange, SeedsToTry
from rng.shape import Shape


def warm_ups_of(samples: Sequence[Sample]) -> Iterator[WarmUp]:
    """The pieces that start at the first row, of each battery of ours."""
    for sample in samples:
        for battery, view in sample.batteries:
            pieces = () if isinstance(battery, PluginBattery) else battery.pieces()
            for piece in takewhile(lambda piece: piece.start == 0, pieces):
                name = f"{type(battery).__name__} {piece.work} {sample.design.shape}"
                yield WarmUp("rng", name, partial(_tally, battery, piece, view))


def _tally(battery: Battery, piece: Piece, view: View) -> None:
    tally_piece(battery, piece, view.read(piece.start, piece.count))


def _try_a_seed() -> None:
    coins = np.arange(MOST_CALLS).reshape(-1, 1) % 2
    if first := FirstCalls.of(readings_of(coins, Shape(2)), 2):
        first.search(SeedRange(0, 0, 1), SeedsToTry())


SEED_SEARCH_WARM_UP = WarmUp("rng", "seed search", _try_a_seed)

"""Samples of the work on data sets, by which other processes compile its kernels."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from certify.jobs.examine import tally_piece
from certify.jobs.examine.plugin_tests import PluginBattery
from certify.jobs.examine.sample import Sample, View
from certify.precompiling import WarmUp
from rng.battery import Battery, Piece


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

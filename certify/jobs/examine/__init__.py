"""Puts data sets through their batteries, block by block. `verify`, `run` and `audit` do this."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from certify.columns import for_kernels
from certify.jobs.examine.dependence import Compared
from certify.jobs.examine.merging import StoredTally, compare_all, find_repeats, totals_of
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import RepeatGroup, RepeatSearch, groups_of
from certify.jobs.examine.tally import DIGEST, PieceTally
from certify.pipeline.blocks import BlockWork, DataBlock, Unread
from certify.pipeline.context import JobContext
from rng.arrays import Array
from rng.battery import Battery, Flaw, Piece, Tally
from rng.outcomes import BLOCK_VALUES
from rng.outcomes.repeats import KEYS
from rng.stats.result import Result


@dataclass
class Examined:
    sample: Sample
    totals: list[Tally]
    """For each of the sample's batteries."""
    hashes: list[bytes] = field(default_factory=list)
    stretches: list[tuple[Result, Flaw | None]] = field(default_factory=list)
    compared: Compared = field(default_factory=Compared)

    @property
    def digest(self) -> bytes:
        reading = self.sample.reading
        shape = f"{reading.kind} {reading.bits or reading.range} {reading.per_draw or 1}\n"
        return hashlib.sha256(shape.encode() + b"".join(self.hashes)).digest()


@dataclass(frozen=True)
class _Scan:
    """The pass over every row that takes the digest and looks for repeats."""

    count: int
    step: int
    searches: tuple[RepeatSearch, ...]

    def pieces(self) -> Iterator[Piece]:
        return (
            Piece(at, min(self.step, self.count - at)) for at in range(0, self.count, self.step)
        )

    def tally(self, piece: Piece, rows: Array) -> PieceTally:
        digest = np.frombuffer(hashlib.sha256(rows.data).digest(), np.uint8)
        anchors = [search.anchors(piece.start, rows) for search in self.searches]
        return PieceTally({DIGEST: digest}, anchors=anchors)


def tally_piece(battery: Battery | _Scan, piece: Piece, rows: Array) -> PieceTally:
    """What a worker runs."""
    rows = for_kernels(rows)
    if isinstance(battery, _Scan):
        return battery.tally(piece, rows)
    counts = battery.tally(piece, rows)
    return PieceTally(counts, keys=counts.pop(KEYS, None))


_TESTING = BlockWork(PieceTally, tally_piece)


def block_hashes(sample: Sample) -> list[bytes]:
    """Those that `examine` would find, with no test run."""
    scan, rows = _passes(sample, ())[0]
    tallies = (tally_piece(scan, piece, rows.read(*piece[:2])) for piece in scan.pieces())
    return [each.counts[DIGEST].tobytes() for each in tallies]


def examine(
    samples: Sequence[Sample], context: JobContext, jointly: bool = False
) -> list[Examined]:
    """`jointly` is for samples that are claimed to be independent of each other, as a vendor's
    are. It adds the tests between data sets of any range and shape."""
    workspace, bare = context.workspace, [sample.for_worker() for sample in samples]
    groups = groups_of(bare, across_shapes=jointly)
    searches: dict[str, dict[RepeatGroup, RepeatSearch]] = {sample.name: {} for sample in samples}
    for group in groups:
        for member, sample in enumerate(group.samples):
            searches[sample.name][group] = group.search(member)
    readable = all(workspace.shared if s.on_workers is None else s.on_workers for s in samples)
    passes = [_passes(sample, searches[sample.name].values()) for sample in samples]
    tested = dict(zip(searches, _tested(passes, context, readable), strict=True))

    context.progress("Adding up, and comparing columns and data sets", 0, 0)
    start = partial(workspace.start, on_workers=readable and workspace.shared)
    comparing, searching = start(compare_all, bare, jointly), []
    for group in groups:
        scans = [([*searches[s.name]].index(group), tested[s.name][0]) for s in group.samples]
        searching.append(start(find_repeats, group, scans))
    merges: list[tuple[Battery, list[StoredTally]]] = []
    for sample in samples:
        merges += zip((each for each, _ in sample.batteries), tested[sample.name][1:], strict=True)
    totals, examined = totals_of(merges, workspace), {}
    for sample in samples:
        hashes = [each.digest for each in tested[sample.name][0]]
        examined[sample.name] = Examined(sample, [next(totals) for _ in sample.batteries], hashes)
    for name, compared in comparing().items():
        examined[name].compared = compared
    for group, search in zip(groups, searching, strict=True):
        for sample, outcome in zip(group.samples, search(), strict=True):
            examined[sample.name].stretches.append(outcome)
    return list(examined.values())


def _passes(sample: Sample, searches: Iterable[RepeatSearch]) -> list[tuple[Battery | _Scan, View]]:
    step = max(1, BLOCK_VALUES // (sample.reading.per_draw or 1))
    return [(_Scan(sample.reading.count, step, tuple(searches)), sample.rows), *sample.batteries]


def _tested(
    passes: Sequence[Sequence[tuple[Battery | _Scan, View]]], context: JobContext, readable: bool
) -> list[list[list[StoredTally]]]:
    """By data set, pass and piece."""
    tasks = (
        (DataBlock(number, which, block), (battery, piece, Unread(partial(view.read, *piece[:2]))))
        for number, own in enumerate(passes, 1)
        for which, (battery, view) in enumerate(own)
        for block, piece in enumerate(battery.pieces())
    )
    sizes = [[sum(1 for _ in battery.pieces()) for battery, _ in own] for own in passes]
    total, hand_on = sum(map(sum, sizes)), partial(StoredTally.of, context.workspace.scratch)

    context.progress("Testing the data", 0, total)
    tallies: list[StoredTally] = []
    for each in context.handed_on(_TESTING, tasks, total, hand_on, readable):
        tallies.append(each)
        context.progress("Testing the data", len(tallies), total)
    found = iter(tallies)
    return [[list(islice(found, size)) for size in own] for own in sizes]

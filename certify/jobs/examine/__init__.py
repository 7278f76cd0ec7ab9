"""Puts data sets through their batteries, block by block. Both `verify` and `run` do this."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from certify.jobs.examine.collisions import Collisions
from certify.jobs.examine.dependence import Compared, compare_columns, compare_data_sets
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import RepeatGroup, RepeatSearch, groups_of
from certify.jobs.examine.tally import PieceTally
from certify.pipeline.blocks import BlockWork, DataBlock, Task
from certify.pipeline.context import JobContext
from rng.arrays import Array
from rng.battery import Battery, Flaw, Piece, Tally
from rng.outcomes import BLOCK_VALUES
from rng.outcomes.repeats import COLLISIONS, KEYS
from rng.stats.result import Result

_DIGEST = "digest"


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
        return PieceTally({_DIGEST: digest}, anchors=anchors)


def tally_piece(battery: Battery | _Scan, piece: Piece, rows: View | Array) -> PieceTally:
    """What a worker runs."""
    if isinstance(rows, View):
        rows = rows.read(piece.start, piece.count)
    else:
        rows = np.require(rows, requirements=["C", "W", "A"])
    if isinstance(battery, _Scan):
        return battery.tally(piece, rows)
    counts = battery.tally(piece, rows)
    return PieceTally(counts, keys=counts.pop(KEYS, None))


_TESTING = BlockWork(PieceTally, tally_piece)


def examine(
    samples: Sequence[Sample], context: JobContext, jointly: bool = False
) -> list[Examined]:
    """`jointly` is for samples that are claimed to be independent of each other, as a vendor's
    are. It adds the tests between data sets of any range and shape."""
    groups = groups_of(samples, across_shapes=jointly)
    places: dict[str, list[tuple[RepeatGroup, int]]] = {sample.name: [] for sample in samples}
    for group in groups:
        for member, sample in enumerate(group.samples):
            places[sample.name].append((group, member))
    examined = {sample.name: Examined(sample, [{} for _ in sample.batteries]) for sample in samples}
    passes: list[tuple[int, int, Battery | _Scan, View]] = []
    for number, sample in enumerate(samples):
        searches = tuple(group.search(member) for group, member in places[sample.name])
        step = max(1, BLOCK_VALUES // (sample.reading.per_draw or 1))
        scan = _Scan(sample.reading.count, step, searches)
        passes.append((number, 0, scan, sample.rows))
        passes += [(number, i, *each) for i, each in enumerate(sample.batteries, 1)]

    def tasks() -> Iterator[Task]:
        for number, which, battery, view in passes:
            for block, piece in enumerate(battery.pieces()):
                # Another machine cannot see the spooled file, so it is sent the rows.
                rows = view if context.executor.embedded else view.read(piece.start, piece.count)
                yield DataBlock(number + 1, which, block), (battery, piece, rows)

    tallies = context.tallies(_TESTING, tasks())
    done, total = 0, sum(1 for *_, battery, _ in passes for _ in battery.pieces())
    for number, which, battery, _ in passes:
        found, collisions = examined[samples[number].name], None
        for piece in battery.pieces():
            context.progress("Testing the data", done, total)
            tally, done = next(tallies), done + 1
            if isinstance(battery, _Scan):
                found.hashes.append(tally.counts[_DIGEST].tobytes())
                for (group, member), anchors in zip(
                    places[found.sample.name], tally.anchors, strict=True
                ):
                    group.add(member, *anchors)
                continue
            found.totals[which - 1] = battery.merge(found.totals[which - 1], piece, tally.counts)
            if tally.keys is not None:
                collisions = collisions or Collisions(context.scratch, found.sample.reading.count)
                collisions.add(tally.keys)
        if collisions:
            found.totals[which - 1][COLLISIONS] = collisions.count()
    for group in groups:
        for sample, outcome in zip(group.samples, group.results(), strict=True):
            examined[sample.name].stretches.append(outcome)
    context.progress("Comparing columns and data sets", 0, 0)
    for found in examined.values():
        compare_columns(found.sample, found.compared)
    if jointly:
        compare_data_sets(samples, {name: each.compared for name, each in examined.items()})
    return list(examined.values())

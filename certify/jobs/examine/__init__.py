"""Puts data sets through their batteries, block by block. Both `verify` and `run` do this."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from operator import call

import numpy as np

from certify.interrupts import stop_if_interrupted
from certify.jobs.examine.collisions import StoredKeys, count_collisions, parts_of
from certify.jobs.examine.dependence import Compared, compare_columns, compare_data_sets
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import RepeatGroup, RepeatSearch, groups_of
from certify.jobs.examine.tally import PieceTally
from certify.pipeline.blocks import BlockWork, DataBlock, Task, Unread
from certify.pipeline.context import JobContext
from certify.scratch.files import Scratch, Stored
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


def tally_piece(battery: Battery | _Scan, piece: Piece, rows: Array) -> PieceTally:
    """What a worker runs."""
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
    workspace, bare = context.workspace, [sample.without_file() for sample in samples]
    groups = groups_of(bare, across_shapes=jointly)
    places: dict[str, list[tuple[RepeatGroup, int]]] = {sample.name: [] for sample in samples}
    for group in groups:
        for member, sample in enumerate(group.samples):
            places[sample.name].append((group, member))
    examined = {sample.name: Examined(sample, []) for sample in samples}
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
                rows = Unread(partial(view.read, piece.start, piece.count))
                yield DataBlock(number + 1, which, block), (battery, piece, rows)

    readable = all(workspace.shared if s.on_workers is None else s.on_workers for s in samples)
    done, total = 0, sum(1 for *_, battery, _ in passes for _ in battery.pieces())
    context.progress("Testing the data", done, total)
    tallies = context.handed_on(
        _TESTING, tasks(), total, partial(_hand_on, workspace.scratch), readable
    )
    scans: dict[str, list[Stored[PieceTally]]] = {}
    merges = []
    for number, _, battery, _ in passes:
        found, stored, keys = examined[samples[number].name], [], []
        for _ in battery.pieces():
            digest, own, tally = next(tallies)
            keys += [own] if own else []
            found.hashes += [digest] if digest else []
            stored.append(tally)
            context.progress("Testing the data", done := done + 1, total)
        if isinstance(battery, _Scan):
            scans[found.sample.name] = stored
        else:
            parts = [(count_collisions, part) for part in parts_of(keys)] if keys else []
            merges.append((found, [(_merged, battery, stored), *parts]))
    context.progress("Adding up, and comparing columns and data sets", 0, 0)
    searches_of = [
        [([g for g, _ in places[s.name]].index(group), scans[s.name]) for s in group.samples]
        for group in groups
    ]
    repeats = [(_repeats, *each) for each in zip(groups, searches_of, strict=True)]
    calls = [(_compared, bare, jointly), *repeats, *(task for _, own in merges for task in own)]
    results = workspace.map(call, calls, on_workers=readable and workspace.shared)
    for name, compared in next(results).items():
        examined[name].compared = compared
    for group in groups:
        for sample, outcome in zip(group.samples, next(results), strict=True):
            examined[sample.name].stretches.append(outcome)
    for found, own_tasks in merges:
        merged, *counted = islice(results, len(own_tasks))
        found.totals.append(merged | ({COLLISIONS: sum(counted)} if counted else {}))
    return list(examined.values())


def _hand_on(
    scratch: Scratch, tally: PieceTally
) -> tuple[bytes, StoredKeys | None, Stored[PieceTally]]:
    keys = None if tally.keys is None else StoredKeys.of(tally.keys, scratch)
    return bytes(tally.counts.get(_DIGEST, b"")), keys, scratch.put(replace(tally, keys=None))


def _merged(battery: Battery, tallies: Sequence[Stored[PieceTally]]) -> Tally:
    total: Tally = {}
    for piece, tally in zip(battery.pieces(), map(Stored.load, tallies), strict=True):
        stop_if_interrupted()
        total = battery.merge(total, piece, tally.counts)
    return total


def _repeats(
    group: RepeatGroup, scans: Sequence[tuple[int, Sequence[Stored[PieceTally]]]]
) -> list[tuple[Result, Flaw | None]]:
    """`scans` has, for each member, which of its searches is this group's, and its tallies."""
    for member, (search, tallies) in enumerate(scans):
        for tally in tallies:
            group.add(member, *tally.load().anchors[search])
    return list(group.results())


def _compared(samples: Sequence[Sample], jointly: bool) -> dict[str, Compared]:
    compared = {sample.name: Compared() for sample in samples}
    for sample in samples:
        compare_columns(sample, compared[sample.name])
    if jointly:
        compare_data_sets(samples, compared)
    return compared

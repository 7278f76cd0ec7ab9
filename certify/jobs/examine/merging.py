"""What workers make of a data set's tallies, once those are all in the scratch folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import call

from certify.interrupts import stop_if_interrupted
from certify.jobs.examine.collisions import StoredKeys, count_collisions, parts_of
from certify.jobs.examine.dependence import Compared, compare_columns, compare_data_sets
from certify.jobs.examine.sample import Sample
from certify.jobs.examine.stretches import RepeatGroup
from certify.jobs.examine.tally import DIGEST, PieceTally
from certify.scratch.files import Scratch, Stored
from certify.scratch.workspace import Workspace
from rng.battery import Battery, Flaw, Tally
from rng.outcomes.repeats import COLLISIONS
from rng.stats.result import Result


@dataclass(frozen=True)
class StoredTally:
    tally: Stored[PieceTally]
    keys: StoredKeys | None
    digest: bytes
    """Of the rows, for a piece of the scan."""

    @classmethod
    def of(cls, scratch: Scratch, tally: PieceTally) -> "StoredTally":
        keys = None if tally.keys is None else StoredKeys.of(tally.keys, scratch)
        return cls(
            scratch.put(replace(tally, keys=None)), keys, bytes(tally.counts.get(DIGEST, b""))
        )


def totals_of(
    batteries: Sequence[tuple[Battery, Sequence[StoredTally]]], workspace: Workspace
) -> Iterator[Tally]:
    """For each battery, one task adds up the tallies, and others count any equal fingerprints."""
    tasks = []
    for battery, pieces in batteries:
        keys = [each.keys for each in pieces if each.keys]
        parts = [(count_collisions, part) for part in parts_of(keys)] if keys else []
        tasks.append([(_merged, battery, [each.tally for each in pieces]), *parts])
    results = workspace.map(call, (task for own in tasks for task in own))
    for own in tasks:
        total, *counted = islice(results, len(own))
        yield total | ({COLLISIONS: sum(counted)} if counted else {})


def _merged(battery: Battery, tallies: Sequence[Stored[PieceTally]]) -> Tally:
    total: Tally = {}
    for piece, tally in zip(battery.pieces(), map(Stored.load, tallies), strict=True):
        stop_if_interrupted()
        total = battery.merge(total, piece, tally.counts)
    return total


def find_repeats(
    group: RepeatGroup, scans: Sequence[tuple[int, Sequence[StoredTally]]]
) -> list[tuple[Result, Flaw | None]]:
    """`scans` has, for each member, which of its searches is this group's, and its tallies."""
    for member, (search, tallies) in enumerate(scans):
        for each in tallies:
            group.add(member, *each.tally.load().anchors[search])
    return list(group.results())


def compare_all(samples: Sequence[Sample], jointly: bool) -> dict[str, Compared]:
    compared = {sample.name: Compared() for sample in samples}
    for sample in samples:
        compare_columns(sample, compared[sample.name])
    if jointly:
        compare_data_sets(samples, compared)
    return compared

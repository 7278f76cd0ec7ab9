"""Puts data sets through their batteries, block by block. Both `verify` and `run` do this."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from certify.evidence import Folder
from certify.execution import Cluster
from certify.jobs.examine.collisions import Collisions
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import Search, groups_of
from certify.jobs.job import Progress
from rng.arrays import Array
from rng.battery import Battery, Flaw, Piece, Tally
from rng.outcomes import BLOCK_VALUES
from rng.outcomes.repeats import COLLISIONS, KEYS
from rng.stats.result import Result


@dataclass
class Examined:
    sample: Sample
    totals: list[Tally]
    """For each of the sample's batteries."""
    hashes: list[bytes] = field(default_factory=list)
    stretches: tuple[Result, Flaw | None] | None = None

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
    search: Search | None

    def pieces(self) -> Iterator[Piece]:
        return (Piece(at, min(self.step, self.count - at)) for at in range(0, self.count, self.step))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        tally = {"digest": np.frombuffer(hashlib.sha256(rows.data).digest(), np.uint8)}
        if self.search:
            tally[KEYS], tally["starts"] = self.search.anchors(piece.start, rows)
        return tally


def tally_piece(battery: Battery | _Scan, piece: Piece, rows: View | Array) -> Tally:
    """What a worker runs."""
    if isinstance(rows, View):
        return battery.tally(piece, rows.read(piece.start, piece.count))
    return battery.tally(piece, np.require(rows, requirements="CWA"))


def examine(
    samples: Sequence[Sample], cluster: Cluster, folder: Folder, scratch: Path, progress: Progress
) -> list[Examined]:
    groups = groups_of(samples)
    place = {each.name: (group, i) for group in groups for i, each in enumerate(group.samples)}
    examined = {sample.name: Examined(sample, [{} for _ in sample.batteries]) for sample in samples}
    passes: list[tuple[int, int, Battery | _Scan, View]] = []
    for number, sample in enumerate(samples):
        group, member = place.get(sample.name, (None, 0))
        step = max(1, BLOCK_VALUES // (sample.reading.per_draw or 1))
        scan = _Scan(sample.reading.count, step, group.search(member) if group else None)
        passes += [(number, i, *each) for i, each in enumerate([(scan, sample.rows), *sample.batteries])]

    def tasks() -> Iterator[tuple[Any, ...]]:
        for *_, battery, view in passes:
            for piece in battery.pieces():
                # Another machine cannot see the spooled file, so it is sent the rows.
                yield battery, piece, view if cluster.embedded else view.read(piece.start, piece.count)

    tallies = cluster.map(tally_piece, tasks())
    done, total = 0, sum(1 for *_, battery, _ in passes for _ in battery.pieces())
    for number, which, battery, _ in passes:
        found, collisions = examined[samples[number].name], None
        for block, piece in enumerate(battery.pieces()):
            progress("Testing the data", done, total)
            tally, done = next(tallies), done + 1
            keys, starts = tally.pop(KEYS, None), tally.pop("starts", None)
            folder.write_tally(f"data.{number + 1}/{which}", block, tally | {"format": np.array(1)})
            if isinstance(battery, _Scan):
                found.hashes.append(tally["digest"].tobytes())
                if keys is not None and starts is not None:
                    group, member = place[found.sample.name]
                    group.add(member, keys, starts)
                continue
            found.totals[which - 1] = battery.merge(found.totals[which - 1], piece, tally)
            if keys is not None:
                collisions = collisions or Collisions(scratch, found.sample.reading.count)
                collisions.add(keys)
        if collisions:
            found.totals[which - 1][COLLISIONS] = collisions.count()
    for group in groups:
        for sample, outcome in zip(group.samples, group.results(), strict=True):
            examined[sample.name].stretches = outcome
    return list(examined.values())

"""Puts data sets through their batteries, block by block. Both `verify` and `run` do this."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from certify.jobs.examine.collisions import Collisions
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import Search, groups_of
from certify.jobs.job import Task, Venue
from rng.arrays import Array
from rng.battery import Battery, Flaw, Piece, Tally
from rng.outcomes import BLOCK_VALUES
from rng.outcomes.repeats import COLLISIONS, KEYS
from rng.stats.result import Result

_STARTS, _PARTIAL = "anchor starts", "without keys"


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
        return (
            Piece(at, min(self.step, self.count - at)) for at in range(0, self.count, self.step)
        )

    def tally(self, piece: Piece, rows: Array) -> Tally:
        tally = {"digest": np.frombuffer(hashlib.sha256(rows.data).digest(), np.uint8)}
        if self.search:
            tally[KEYS], tally[_STARTS] = self.search.anchors(piece.start, rows)
        return tally


def tally_piece(battery: Battery | _Scan, piece: Piece, rows: View | Array) -> Tally:
    """What a worker runs."""
    if isinstance(rows, View):
        return battery.tally(piece, rows.read(piece.start, piece.count))
    return battery.tally(piece, np.require(rows, requirements=["C", "W", "A"]))


def _is_whole(kept: Tally, *arguments: Any) -> bool:
    """Fingerprints are too many to keep, so a block that has them is always done again."""
    return _PARTIAL not in kept


def examine(samples: Sequence[Sample], venue: Venue) -> list[Examined]:
    groups = groups_of(samples)
    place = {each.name: (group, i) for group in groups for i, each in enumerate(group.samples)}
    examined = {sample.name: Examined(sample, [{} for _ in sample.batteries]) for sample in samples}
    passes: list[tuple[int, int, Battery | _Scan, View]] = []
    for number, sample in enumerate(samples):
        group, member = place.get(sample.name, (None, 0))
        step = max(1, BLOCK_VALUES // (sample.reading.per_draw or 1))
        scan = _Scan(sample.reading.count, step, group.search(member) if group else None)
        passes.append((number, 0, scan, sample.rows))
        passes += [(number, i, *each) for i, each in enumerate(sample.batteries, 1)]

    def name(number: int, which: int, block: int) -> str:
        return f"data.{number + 1}/{which}-{block:06}"

    def tasks() -> Iterator[Task]:
        for number, which, battery, view in passes:
            for block, piece in enumerate(battery.pieces()):
                # Another machine cannot see the spooled file, so it is sent the rows.
                rows = view if venue.cluster.embedded else view.read(piece.start, piece.count)
                yield name(number, which, block), (battery, piece, rows)

    tallies = venue.blocks(tally_piece, tasks(), _is_whole)
    done, total = 0, sum(1 for *_, battery, _ in passes for _ in battery.pieces())
    for number, which, battery, _ in passes:
        found, collisions = examined[samples[number].name], None
        for block, piece in enumerate(battery.pieces()):
            venue.progress("Testing the data", done, total)
            tally, done = next(tallies), done + 1
            keys, starts = tally.pop(KEYS, None), tally.pop(_STARTS, None)
            mark = {} if keys is None else {_PARTIAL: np.array(True)}
            venue.keep(name(number, which, block), tally | mark)
            if isinstance(battery, _Scan):
                found.hashes.append(tally["digest"].tobytes())
                if keys is not None and starts is not None:
                    group, member = place[found.sample.name]
                    group.add(member, keys, starts)
                continue
            found.totals[which - 1] = battery.merge(found.totals[which - 1], piece, tally)
            if keys is not None:
                collisions = collisions or Collisions(venue.scratch, found.sample.reading.count)
                collisions.add(keys)
        if collisions:
            found.totals[which - 1][COLLISIONS] = collisions.count()
    for group in groups:
        for sample, outcome in zip(group.samples, group.results(), strict=True):
            examined[sample.name].stretches = outcome
    return list(examined.values())

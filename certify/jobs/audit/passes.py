"""The two passes over a log: by round, on the workers, and then in the order played."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from certify.jobs.audit.block import VIEWS, audit_block, follows_shoes
from certify.jobs.audit.exposure import post
from certify.jobs.audit.listing import Listing
from certify.jobs.audit.meter import Meter
from certify.jobs.audit.misreading import check_rounds
from certify.jobs.audit.money import RULES, Money
from certify.jobs.audit.monitoring import Book
from certify.jobs.audit.seating import MARKS
from certify.jobs.audit.sequence import NEAR, Sequence, by_time, law_of
from certify.jobs.job import Venue
from certify.logs.reader import LogReader
from certify.logs.shelf import Columns
from certify.logs.sorting import BLOCK_ROWS, Sorter
from games.layout import Layout
from rng.battery import Tally

_SUMMED = (
    "rounds",
    "void",
    "hands shown",
    "torn",
    "crowded",
    "wins",
    "blind",
    "cards",
    "fits",
    "lines",
)


@dataclass
class Totals:
    listing: Listing
    meter: Meter | None
    sums: Tally = field(default_factory=dict)
    books: dict[str, Book] = field(
        default_factory=lambda: {"shown": {}, "tested": {}, "refunded": {}}
    )
    moved: list[int] = field(default_factory=lambda: [0] * len(RULES))
    hashes: list[bytes] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    """The first and last of each block."""

    def count(self, name: str) -> int:
        return int(np.sum(self.sums.get(name, 0)))

    @property
    def blind(self) -> bool:
        """Whether so many hands hide a card that the player saw, that the rest are no fair sample.
        A few move a count by a small part of its SD, and must not switch any test off."""
        return self.count("blind") > math.sqrt(self.count("rounds")) / 10

    @property
    def numbered(self) -> bool:
        """Whether the rounds' ids give their order."""
        return not self.keys or max(self.keys) - min(self.keys) < NEAR

    def add(self, tally: Tally) -> None:
        for name in tally.keys() & _SUMMED:
            self.sums[name] = self.sums.get(name, 0) + tally[name]
        for name, book in self.books.items():
            for view in VIEWS:
                prefix = f"{name} {view} "
                if own := {
                    k.removeprefix(prefix): v for k, v in tally.items() if k.startswith(prefix)
                }:
                    post(book.setdefault(view, {}), own)


def both_passes(
    layout: Layout, reader: LogReader, rows: Sorter, venue: Venue
) -> tuple[Totals, Sequence]:
    listing, terms = Listing(layout, reader, venue.scratch / "marks at fault"), layout.progressive
    totals = Totals(listing, Meter(terms, Money.of(layout.table), listing) if terms else None)
    by_shoe = follows_shoes(layout, reader.columns)
    played = Sorter(venue.scratch / "played", "shoe" if by_shoe else "moment", "shoe")
    tasks = ((layout.table, block) for block in _blocks(reader, rows))
    for number, found in enumerate(venue.cluster.map(audit_block, tasks)):
        venue.progress("Settling the rounds", number, -(-rows.rows // BLOCK_ROWS))
        venue.keep(f"log/rounds-{number:06}", found.tally)
        totals.add(found.tally)
        totals.hashes.append(found.tally["digest"].tobytes())
        totals.marks = sorted([*totals.marks, *found.tally["marks"].tolist()])[:MARKS]
        totals.moved = [a + b for a, b in zip(totals.moved, found.moved, strict=True)]
        for cause, marks in found.marks:
            listing.add(cause, marks)
        if totals.meter:
            totals.meter.note(found.prizes)
        if found.hands:
            totals.keys += found.hands["key"][[0, -1]].tolist()
            played.add(found.hands if by_shoe else by_time(found.hands, played.rows))

    check_rounds(totals.sums, layout.referee.own_hands and "seat" not in reader.columns)
    law = law_of(layout, totals.blind)
    sequence = Sequence(layout, law, listing, totals.meter, venue.scratch / "draws")
    for number, hands in enumerate(played.blocks()):
        venue.progress("Following the deal", number, -(-played.rows // BLOCK_ROWS))
        writable = {
            name: np.require(each, requirements=["C", "W", "A"]) for name, each in hands.items()
        }
        venue.keep(f"log/deal-{number:06}", tally := sequence.add(writable))
        totals.add(tally)
    return totals, sequence


def _blocks(reader: LogReader, rows: Sorter) -> Iterator[Columns]:
    # Seats and channels were numbered as they were met. Now they are numbered by name.
    numbers = {}
    for name, labels in reader.labels.items():
        place = {label: i for i, label in enumerate(sorted(labels, key=lambda x: (len(x), x)))}
        numbers[name] = np.array([place[label] for label in labels], np.int32)
    for block in rows.blocks():
        yield block | {name: each[block[name]] for name, each in numbers.items()}


def channels_of(reader: LogReader) -> list[str]:
    return sorted(reader.labels.get("channel", {}), key=lambda name: (len(name), name))

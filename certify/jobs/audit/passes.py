"""The two passes over a log: by round, on the workers, and then in the order played."""

from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from certify.jobs.audit.block import Audited, audit_block, follows_shoes
from certify.jobs.audit.exposure import post
from certify.jobs.audit.listing import Listing
from certify.jobs.audit.luck.groups import Groups
from certify.jobs.audit.meter import Meter
from certify.jobs.audit.misreading import check_currencies, check_rounds
from certify.jobs.audit.money import Money
from certify.jobs.audit.monitoring import Book
from certify.jobs.audit.posting import Posted, post_carried
from certify.jobs.audit.seating import MARKS
from certify.jobs.audit.sequence import NEAR, Sequence, as_played, by_time, law_of
from certify.jobs.job import Venue
from certify.logs.reader import LogReader
from certify.logs.sorting import BLOCK_ROWS, Sorter
from games.layout import Layout
from games.showdown_log import hides_too_many
from rng.battery import Tally

_SUMMED = {"rounds", "void", "hands shown", "torn", "crowded", "wins", "blind", "unordered"}
_SUMMED |= {"barred", "behind", "unlabelled", "jackpot bets", "cards", "fits", "lines"}
_BOOKS = ("settled", "refunded")


@dataclass
class Totals:
    listing: Listing
    meter: Meter | None
    luck: dict[str, Groups]
    """By book."""
    sums: Tally = field(default_factory=dict)
    books: dict[str, dict[int, Book]] = field(default_factory=lambda: {book: {} for book in _BOOKS})
    """Each by currency."""
    money: dict[int, list[int]] = field(default_factory=dict)
    moved: dict[int, list[int]] = field(default_factory=dict)
    """These two are as in `Audited`."""
    hashes: list[bytes] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    """The first and last of each block."""

    def count(self, name: str) -> int:
        return int(np.sum(self.sums.get(name, 0)))

    @property
    def blind(self) -> bool:
        return hides_too_many(self.count("blind"), self.count("rounds"))

    @property
    def currencies(self) -> list[int]:
        """The one with the most bets comes first."""
        return sorted(self.money, key=lambda currency: (-self.money[currency][0], currency))

    @property
    def main_book(self) -> Book:
        return self.books["settled"].get(self.currencies[0], {})

    @property
    def numbered(self) -> bool:
        """Whether the rounds' ids give their order."""
        return not self.keys or max(self.keys) - min(self.keys) < NEAR

    def add(self, tally: Tally) -> None:
        for name in tally.keys() & _SUMMED:
            self.sums[name] = self.sums.get(name, 0) + tally[name]

    def post(self, book: str, posted: Posted) -> None:
        for (view, currency), tally in posted.accounts.items():
            post(self.books[book].setdefault(currency, {}).setdefault(view, {}), tally)
        if posted.luck:
            self.luck[book].add(posted.luck)

    def add_block(self, found: Audited) -> None:
        self.add(found.tally)
        self.hashes.append(found.tally["digest"].tobytes())
        self.marks = sorted([*self.marks, *found.tally["marks"].tolist()])[:MARKS]
        for ours, theirs in ((self.money, found.money), (self.moved, found.moved)):
            for currency, amounts in theirs.items():
                ours[currency] = [
                    *map(sum, zip(amounts, ours.get(currency, repeat(0)), strict=False))
                ]
        for book, posted in found.books.items():
            self.post(book, posted)
        for cause, marks in found.marks:
            self.listing.add(cause, marks)
        if self.meter:
            self.meter.note(found.prizes)


def both_passes(
    layout: Layout, reader: LogReader, rows: Sorter, venue: Venue
) -> tuple[Totals, Sequence]:
    listing, terms = Listing(layout, reader, venue.scratch / "marks at fault"), layout.progressive
    money, channels = Money.of(layout.table), len(channels_of(reader))
    luck = {book: Groups(money, reader.columns, venue.scratch / book) for book in _BOOKS}
    totals = Totals(listing, Meter(terms, money, listing) if terms else None, luck)
    by_shoe = follows_shoes(layout, reader.columns)
    played = Sorter(venue.scratch / "played", "shoe" if by_shoe else "moment", "shoe")
    tasks = ((layout.table, block, channels) for block in reader.numbered(rows.blocks()))
    for number, found in enumerate(venue.cluster.map(audit_block, tasks)):
        venue.progress("Settling the rounds", number, -(-rows.rows // BLOCK_ROWS))
        venue.keep(f"log/rounds-{number:06}", found.tally)
        totals.add_block(found)
        if found.hands:
            totals.keys += found.hands["key"][[0, -1]].tolist()
            played.add(found.hands if by_shoe else by_time(found.hands, played.rows))

    check_rounds(totals.sums, layout.referee.own_hands and "seat" not in reader.columns)
    if terms:
        fed = [name for n, name in enumerate(reader.currencies) if totals.sums["jackpot bets"][n]]
        check_currencies("the jackpot's stake and prizes", fed)
    law = law_of(layout, totals.blind)
    sequence = Sequence(layout, law, listing, totals.meter, venue.scratch / "draws")
    for number, hands in enumerate(played.blocks()):
        venue.progress("Following the deal", number, -(-played.rows // BLOCK_ROWS))
        writable = {
            name: np.require(each, requirements=["C", "W", "A"]) for name, each in hands.items()
        }
        if by_shoe:
            writable = as_played(writable)
            totals.post("settled", post_carried(layout, writable, writable["fresh"], channels))
        venue.keep(f"log/deal-{number:06}", tally := sequence.add(writable))
        totals.add(tally)
    return totals, sequence


def channels_of(reader: LogReader) -> list[str]:
    return reader.labels["channel"].names() if "channel" in reader.labels else []

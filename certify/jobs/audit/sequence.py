"""Takes the rounds in the order played: runs, shoes, the days, and draws for the battery."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from certify.jobs.audit.block import shares_shoes
from certify.jobs.audit.dealing import tally_cards
from certify.jobs.audit.listing import Listing
from certify.jobs.audit.meter import Meter
from certify.jobs.audit.misreading import check_shoes
from certify.jobs.audit.rulebook import OVERDRAWN, Cause
from certify.jobs.audit.seating import Groups
from certify.logs.moments import DAY, SECOND
from certify.logs.shelf import Columns
from certify.logs.sorting import picked, starts_of
from games.layout import Layout
from games.referee import DealLaw
from rng.arrays import Array, Counts
from rng.battery import Tally
from rng.stats.series import Series, SeriesCounter

NEAR = 10**15
"""Keys closer than this come from ids that differ only in their closing number."""
WATCHED = 3
"""So many of a law's events are followed day by day."""
_SERIAL_BITS = 30
_RETURNED_EARLY = Cause("wrong-payout", "A bet was handed back while it was still on offer")


def law_of(layout: Layout, blind: bool) -> DealLaw:
    """With `blind`, the log hides a card that players saw, so only their own hands are tested."""
    if law := layout.referee.law:
        return law
    game, suffix = layout.game, " at best play" * bool(layout.referee.chosen)
    events = {
        f"{each.bet} wins{suffix}": each.wins
        for each in layout.settlements
        if ":" not in each.bet and not blind and not layout.jackpot_on(each)
    }
    if layout.referee.own_hands:
        events["a pair or better"] = layout.scores > 0
    events = {name: hit for name, hit in events.items() if 0 < layout.probabilities @ hit < 1}
    events = events or {"a high result": layout.scores > np.median(layout.scores)}
    return DealLaw(layout.probabilities, layout.scores, game.score_name, game.score_label, events)


def by_time(hands: Columns, before: int) -> Columns:
    """Adds a key to sort by: the second, and within it the order of the rounds' ids."""
    serial = np.arange(before, before + len(hands["key"]))
    return hands | {"moment": hands["time"] // SECOND << _SERIAL_BITS | serial}


def as_played(hands: Columns) -> Columns:
    """Hands that are sorted by shoe, with each shoe's in order of time if they all have one.

    It adds whether times or ids show that the shoe is `ordered`, and whether a hand is held against
    a `fresh` shoe. If the order is unknown, so are the cards that were gone, and each round is.
    """
    shoes = Groups.at(shuffled := starts_of(hands["shoe"]))
    timed = ~shoes.any(hands["time"] == 0)
    times = hands["time"] * timed[shoes.of_row]
    if ((times[1:] < times[:-1]) & ~shuffled[1:]).any():
        hands = picked(hands, np.lexsort((times, shoes.of_row)))
    span = shoes.reduce(np.maximum, hands["key"]) - shoes.reduce(np.minimum, hands["key"])
    tied = shoes.any(hands["opens"] & ~starts_of(hands["shoe"], hands["time"]))
    ordered = (timed & ~tied | (span < NEAR))[shoes.of_row]
    return hands | {"ordered": ordered, "fresh": shuffled | hands["opens"] & ~ordered}


@dataclass
class Sequence:
    layout: Layout
    law: DealLaw
    listing: Listing
    meter: Meter | None
    path: Path
    """Of the draws for the battery."""
    draws: int = 0
    series: Series | None = None
    days: dict[int, Counts] = field(default_factory=dict)
    """Rounds, and then the hits of each watched event."""
    tied: int = 0
    """The rounds that have no time, or that of the round before."""
    unordered: int = 0
    """The rounds of shoes whose order neither times nor ids show."""

    def __post_init__(self) -> None:
        self._hits = np.array(list(self.law.events.values()))
        self.counter = SeriesCounter(self._hits, self.law.scores, 1)
        self.counts = np.zeros(len(self.law.chances), np.int64)

    def add(self, hands: Columns) -> Tally:
        tally: Tally = {}
        if "shoe" in hands:
            hands, tally = self._shoes(hands)
            apart = hands["shoe"] > 0
            first = apart & (hands["place"] == 0)
        else:
            self.tied += int((~starts_of(hands["time"] // SECOND) | (hands["time"] == 0)).sum())
            if self.meter and "stakes" in hands:
                self.meter.follow(hands)
            hands = picked(hands, hands["tested"])
            apart = first = np.full(len(hands["key"]), not shares_shoes(self.layout))
        tally["dealt"] = np.bincount(hands["dealt"], minlength=len(self.counts))
        self.counts += tally["dealt"]
        self._count_days(hands["time"] // DAY, hands["dealt"])
        if apart.any():
            series = self.counter.count(hands["dealt"][apart])
            self.series = self.counter.join(self.series, series) if self.series else series
        with self.path.open("ab") as file:
            file.write(hands["draws"][first].tobytes())
        self.draws += int(first.sum())
        return tally

    def _count_days(self, days: Array, dealt: Array) -> None:
        if days.any():
            low = int(days.min())
            # Rounds are counted by day and by which of the watched events they hit.
            watched = self._hits[:WATCHED]
            bits = np.arange(len(watched))
            kinds, span = 1 << len(bits), int(days.max()) - low + 1
            cells = (days - low) * kinds + ((1 << bits) @ watched).take(dealt)
            counts = np.bincount(cells, minlength=span * kinds).reshape(span, kinds)
            hits = counts @ (np.arange(kinds)[:, None] >> bits & 1)
            table = np.column_stack([counts.sum(axis=1), hits])
            for day in np.flatnonzero(table[:, 0]).tolist():
                self.days[low + day] = self.days.get(low + day, 0) + table[day]

    def _shoes(self, hands: Columns) -> tuple[Columns, Tally]:
        """The rounds that theory holds for: each shoe's first, then each shoe's second, and so on,
        so that neighbours never share a shoe."""
        referee = self.layout.referee
        shoes = Groups.at(shuffled := starts_of(hands["shoe"]))
        logged, sizes = (
            (hands["cards"], hands["roles"]),
            (referee.draw.copies or 1, len(referee.roles)),
        )
        cards, overdrawn = tally_cards(*logged, shuffled, *sizes)
        if unordered := int((hands["opens"] & ~hands["ordered"]).sum()):
            cards = tally_cards(*logged, hands["fresh"], *sizes)[0]
            self.unordered += unordered
        if overdrawn.any():
            check_shoes(hands["cards"], shoes.firsts, referee.draw.copies or 1)
        self.listing.add(OVERDRAWN, {name: hands[name][overdrawn] for name in ("row", "time")})
        number = np.cumsum(hands["opens"])
        place = number - number[shoes.firsts][shoes.of_row]
        if referee.closes_after:
            whole = shoes.count(hands["opens"]) >= self.layout.table.opening_rounds
            self._closings(hands, place, hands["ordered"], whole[shoes.of_row])
        kept = np.flatnonzero(hands["tested"] & (place < self.layout.table.opening_rounds))
        kept = kept[np.argsort(place[kept].astype(np.uint16), kind="stable")]
        slim = {name: hands[name] for name in ("shoe", "time", "dealt", "draws")}
        return picked(slim | {"place": place}, kept), {"cards": cards}

    def _closings(self, hands: Columns, place: Array, ordered: Array, whole: Array) -> None:
        """Rounds without a bet may be missing, so a round is at least as late as it seems."""
        last = max(self.layout.referee.closes_after.values())
        late = Cause("late-bet", f"A bet that closes after round {last} of the shoe was settled")
        for name, cause, when in (
            ("taken", late, place >= last),
            ("returned", _RETURNED_EARLY, whole & (place < last)),
        ):
            marks = {"time": hands["time"]}
            marks |= {
                n: hands[f"{name} {n}"] for n in ("row", "bet", "stake", "payout", "currency")
            }
            marks |= {"due": marks["stake"]} if cause is late else {}
            self.listing.add(cause, picked(marks, when & ordered & (marks["row"] >= 0)))

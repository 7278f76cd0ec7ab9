"""Each shoe's rounds in the order played, and what only that order can show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from certify.columns import Columns, picked, starts_of
from certify.jobs.audit.deal.cards import tally_cards
from certify.jobs.audit.misreading import check_shoes
from certify.jobs.audit.row_groups import RowGroups, numbered
from certify.jobs.audit.settling.rulebook import OVERDRAWN, Cause
from certify.jobs.audit.settling.tally import RETURNED, TAKEN, FaultyRows
from certify.jobs.audit.suits import with_suits
from certify.logs.suitless import Suitless
from games.model import Model
from rng.arrays import Array, Counts
from rng.jit import kernel

NEAR = 10**15
"""Keys closer than this come from ids that differ only in their closing number."""
RETURNED_EARLY = Cause("wrong-payout", "A bet was handed back while it was still on offer")


class FollowedShoes(NamedTuple):
    rounds: Columns
    """Those that theory holds for: each shoe's first, then each shoe's second, and so on. So
    neighbours never share a shoe."""
    cards: Counts
    unordered: int
    faults: list[FaultyRows]
    headless: int | None
    """The rounds of shoes whose start is missing, if the log numbers its rounds."""


def as_played(hands: Columns) -> Columns:
    """Hands that are sorted by shoe, with each shoe's in order of time if they all have one.

    It adds whether times or ids show that the shoe is `ordered`, and whether a hand is held against
    a `fresh` shoe. If the order is unknown, so are the cards that were gone, and each round is.
    """
    shoes = RowGroups.at(shuffled := starts_of(hands["shoe"]))
    timed = ~shoes.any(hands["time"] == 0)
    times = hands["time"] if timed.all() else hands["time"] * timed[shoes.of_row]
    if ((times[1:] < times[:-1]) & ~shuffled[1:]).any():
        hands = picked(hands, np.lexsort((times, shoes.of_row)))
    span = shoes.reduce(np.maximum, hands["key"]) - shoes.reduce(np.minimum, hands["key"])
    tied = shoes.any(hands["opens"] & ~starts_of(hands["shoe"], hands["time"]))
    ordered = (timed & ~tied | (span < NEAR)).take(shoes.of_row)
    return hands | {"ordered": ordered, "fresh": shuffled | hands["opens"] & ~ordered}


def follow_shoes(model: Model, hands: Columns, suitless: Suitless | None) -> FollowedShoes:
    """`hands` come from `as_played`."""
    log, opening_rounds = model.log, model.table.opening_rounds
    shoes = RowGroups.at(shuffled := starts_of(hands["shoe"]))

    def tally(fresh: Array) -> tuple[Counts, Array]:
        cards, decks = hands["cards"], log.draw.copies or 1
        cards = with_suits(cards, fresh, hands["key"], decks, suitless) if suitless else cards
        filled = log.fill_in(cards, fresh, hands["key"])
        return tally_cards(filled, hands["roles"], fresh, decks, len(log.roles))

    cards, overdrawn = tally(shuffled)
    if unordered := int((hands["opens"] & ~hands["ordered"]).sum()):
        cards = tally(hands["fresh"])[0]
    if overdrawn.any():
        check_shoes(hands["cards"], shoes.firsts, log.draw.copies or 1)
    faults = [FaultyRows(OVERDRAWN, {name: hands[name][overdrawn] for name in ("row", "time")})]
    number = numbered(hands["opens"])
    place = number - number[shoes.firsts].take(shoes.of_row)
    tested, headless = hands["tested"], None
    if "shoe_round" in hands:
        # How late in its shoe a round is can hang on its cards. Theory holds only from the start.
        logged = hands["shoe_round"].astype(np.int64) - 1
        place = np.where(logged >= 0, logged, place)
        late = (shoes.reduce(np.minimum, place) > 0)[shoes.of_row]
        tested, headless = tested & ~late, int((late & hands["opens"]).sum())
    if log.limits.closes_after:
        whole = shoes.count(hands["opens"]) >= opening_rounds
        last = max(log.limits.closes_after.values())
        faults += _closed_bets(hands, place, last, whole[shoes.of_row])
    kept = _by_place(place, tested, opening_rounds)
    slim = {name: hands[name] for name in ("shoe", "time", "dealt", "draws")}
    return FollowedShoes(picked(slim | {"place": place}, kept), cards, unordered, faults, headless)


@kernel
def _by_place(place: Array, chosen: Array, places: int) -> Array:
    """The `chosen` rows whose place is under `places`, in a stable order of place. Counting them
    first shows where each goes."""
    starts = np.zeros(places + 1, np.int64)
    for row in range(len(place)):
        if chosen[row] and place[row] < places:
            starts[place[row] + 1] += 1
    starts = np.cumsum(starts)
    order = np.empty(starts[-1], np.int64)
    for row in range(len(place)):
        if chosen[row] and place[row] < places:
            order[starts[place[row]]] = row
            starts[place[row]] += 1
    return order


def _closed_bets(hands: Columns, place: Array, last: int, whole: Array) -> Iterator[FaultyRows]:
    """Rounds without a bet may be missing, so a round is at least as late as it seems. It is
    known to be early only in a `whole` shoe."""
    late = Cause("late-bet", f"A bet that closes after round {last} of the shoe was settled")
    for columns, cause, when in (
        (TAKEN, late, place >= last),
        (RETURNED, RETURNED_EARLY, whole & (place < last)),
    ):
        rows = {"time": hands["time"]} | {name: hands[there] for name, there in columns.items()}
        if cause is late:
            rows["due"] = rows["stake"]
        yield FaultyRows(cause, picked(rows, when & hands["ordered"] & (rows["row"] >= 0)))

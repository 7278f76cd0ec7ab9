"""The table's own rules: which bets may take part, and which rounds may be believed."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from certify.jobs.audit.money import Money
from certify.jobs.audit.seating import Seating
from certify.logs.rows import UNCONFIRMED, VOID
from games.layout import Layout
from rng.arrays import Array


class Cause(NamedTuple):
    kind: str
    words: str


DOUBLED = Cause("duplicate-round", "A round is logged twice, bet for bet")
OVERDRAWN = Cause("impossible-draw", "A card came up more often than the deck or shoe holds it")


def bets_among(layout: Layout, names: Iterable[str]) -> Array:
    """By bet."""
    wanted = set(names)
    return np.array([each.bet in wanted for each in layout.settlements])


def bars(layout: Layout, seating: Seating) -> Iterator[tuple[Cause, Array]]:
    """The rows that should have taken no part, for each reason. Their stakes are owed back."""
    table, referee, money = layout.table, layout.referee, Money.of(layout.table)
    rows, seats, status = seating.rows, seating.seats, seating.status
    stake, bet = rows["stake"], rows["bet"]
    jackpot = [layout.progressive.bet] if layout.progressive else []

    def among(names: Iterable[str]) -> Array:
        chosen: Array = bets_among(layout, names).take(bet)
        return chosen

    yield Cause("wrong-payout", "A void bet was not refunded"), status == VOID
    yield Cause("late-bet", "An unconfirmed bet was settled"), status == UNCONFIRMED
    standing = (status != VOID) & (status != UNCONFIRMED)
    if "time" in rows and "closed_at" in rows:
        late = (rows["time"] > rows["closed_at"]) & (rows["closed_at"] > 0)
        yield Cause("late-bet", "A bet placed after betting closed was settled"), late
        standing &= ~late
    if table.max_stake is not None:
        most = math.floor(table.max_stake * money.one)
        words = f"A stake over the maximum of {money.spell(most, 0)} was settled"
        yield Cause("over-limit", words), stake > most
        pairs, back = among(referee.pairs) & standing, stake == rows["payout"]
        placed_in_all, kept = (
            seats.reduce(np.add, stake * each) for each in (pairs, pairs & ~back)
        )
        together = np.where(back, placed_in_all[seats.of_row], kept[seats.of_row])
        if "seat" not in rows:  # several main bets may then be several players'
            mains = seats.count(among(main for each in referee.beside.values() for main in each))
            together = np.where(
                ((mains > 1) | seats.any(seating.repeats))[seats.of_row], 0, together
            )
        over = among(referee.pairs) & (np.maximum(stake, together) > most // 10)
        words = f"Pair bets over {money.spell(most // 10, 0)}, a tenth of the maximum, were settled"
        yield Cause("over-limit", words), over
    if table.min_stake is not None:
        least = math.ceil(table.min_stake * money.one)
        words = f"A stake under the minimum of {money.spell(least, 0)} was settled"
        yield Cause("over-limit", words), (stake < least) & ~among(referee.beside)
    for side, mains_of in referee.beside.items():
        if (placed := among([side])).any():
            main = seats.reduce(np.maximum, stake * (among(mains_of) & standing))[seats.of_row]
            yield (
                Cause("over-limit", "A side bet with no main bet was settled"),
                placed & (main == 0),
            )
            if side in referee.halves:
                uneven = placed & (np.abs(2 * stake - main) >= 2 * money.unit)
                yield Cause("over-limit", f"A bet on {side} was not half the main stake"), uneven
    if terms := layout.progressive:
        fixed = terms.stake * money.one // 100
        words = f"A jackpot stake other than {money.spell(fixed)} was settled"
        yield Cause("jackpot-mismatch", words), among(jackpot) & (stake != fixed)


def contradictions(layout: Layout, seating: Seating) -> Iterator[tuple[Cause, Array]]:
    """The rows that show a round to occur twice or to disagree with itself, for each reason: a
    seat's repeated bets, or else one row of the round."""
    rounds, own = seating.rounds, layout.referee.own_hands
    hint = " (if they are several players' hands, the log needs a seat column)"
    words = "The rows of one round tell different deals" + hint * (
        own and "seat" not in seating.rows
    )
    yield Cause("duplicate-round", words), rounds.firsts[seating.torn]
    partly = rounds.any(seating.status == VOID) & ~seating.void
    yield (
        Cause("duplicate-round", "A round is void for only some of its bets"),
        rounds.firsts[partly],
    )
    if own or "seat" in seating.rows:
        # A bet that was handed back may have been placed again.
        kept = (seating.status != UNCONFIRMED) & np.roll(seating.status != UNCONFIRMED, 1)
        again = (seating.repeats if own else seating.copies) & kept & ~seating.torn[rounds.of_row]
        yield Cause("duplicate-round", "A seat's bet is logged twice"), again
    else:
        yield DOUBLED, rounds.firsts[doubled(seating)] + 1  # the later of the first twins


def doubled(seating: Seating) -> Array:
    """By round: whether each of its rows has a twin."""
    return ~seating.rounds.any(~(seating.copies | np.roll(seating.copies, -1)))

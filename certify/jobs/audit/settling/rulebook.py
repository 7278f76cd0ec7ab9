"""The table's own rules: which bets may take part, and which rounds may be believed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from certify.jobs.audit.settling.seating import Seating
from certify.jobs.money import Money, bets_among
from certify.logs.money_columns import NO_BET
from certify.logs.rows import UNCONFIRMED, VOID
from games.model import Model
from rng.arrays import Array
from rng.jit import kernel


@dataclass(frozen=True, order=True)
class Cause:
    """Why a row is at fault."""

    kind: str
    words: str


DOUBLED = Cause("duplicate-round", "A round is logged twice, bet for bet")
OVERDRAWN = Cause("impossible-draw", "A card came up more often than the deck or shoe holds it")


@kernel
def by_row(by_bet: Array, bets: Array) -> Array:
    """`by_bet[bets]`. NumPy would first widen each of `bets` to eight bytes."""
    found = np.empty(len(bets), by_bet.dtype)
    for row in range(len(bets)):
        found[row] = by_bet[bets[row]]
    return found


def bars(model: Model, seating: Seating) -> Iterator[tuple[Cause, Array]]:
    """The rows that should have taken no part, for each reason. Their stakes are owed back."""
    table, limits, money = model.table, model.log.limits, Money.of(model.table)
    rows, seats, status = seating.rows, seating.seats, seating.status
    stake, bet = rows["stake"], rows["bet"]

    def among(names: Iterable[str]) -> Array:
        return by_row(bets_among(model, names), bet)

    @cache
    def main_stake(mains: tuple[str, ...]) -> Array:
        """By row: the largest stake that its seat has standing on one of these bets."""
        return seats.reduce(np.maximum, stake * (among(mains) & standing)).take(seats.of_row)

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
        if shared := limits.shared:
            limit = math.floor(most * shared.share)
            words = (
                f"{shared.name} over {money.spell(limit, 0)}, {shared.share_in_words} of the "
                "maximum, were settled"
            )
            mains = among(main for each in limits.beside.values() for main in each)
            together = _staked_together(seating, among(shared.bets) & standing, mains)
            over = among(shared.bets) & (np.maximum(stake, together) > limit)
            yield Cause("over-limit", words), over
    if table.min_stake is not None:
        least = math.ceil(table.min_stake * money.one)
        words = f"A stake under the minimum of {money.spell(least, 0)} was settled"
        yield Cause("over-limit", words), (stake < least) & ~among(limits.beside)
    for side, mains_of in limits.beside.items():
        if (placed := among([side])).any():
            main = main_stake(tuple(mains_of))
            yield (
                Cause("over-limit", "A side bet with no main bet was settled"),
                placed & (main == 0),
            )
            if side in limits.halves:
                uneven = placed & (np.abs(2 * stake - main) >= 2 * money.unit)
                yield Cause("over-limit", f"A bet on {side} was not half the main stake"), uneven
    if terms := model.jackpot:
        fixed = terms.stake * money.one // 100
        words = f"A jackpot stake other than {money.spell(fixed)} was settled"
        yield Cause("jackpot-mismatch", words), among([terms.bet]) & (stake != fixed)


def _staked_together(seating: Seating, chosen: Array, mains: Array) -> Array:
    """By row: what its seat staked on the `chosen` bets. Zero where that is unknown."""
    stake, seats = seating.rows["stake"], seating.seats
    back = stake == seating.rows["payout"]
    placed, kept = (seats.reduce(np.add, stake * each) for each in (chosen, chosen & ~back))
    together = np.where(back, placed[seats.of_row], kept[seats.of_row])
    if "seat" in seating.rows:
        return together
    several_players = (seats.count(mains) > 1) | seats.any(seating.repeats)
    return np.where(several_players[seats.of_row], 0, together)


def contradictions(model: Model, seating: Seating) -> Iterator[tuple[Cause, Array]]:
    """The rows that show a round to occur twice or to disagree with itself, for each reason: a
    seat's repeated bets, or else one row of the round."""
    rounds, own = seating.rounds, model.log.own_hands
    hint = " (if they are several players' hands, the log needs a seat column)"
    words = "The rows of one round tell different deals"
    if own and "seat" not in seating.rows:
        words += hint
    yield Cause("duplicate-round", words), rounds.firsts[seating.conflicting]
    partly = rounds.any(seating.status == VOID) & ~seating.void
    yield (
        Cause("duplicate-round", "A round is void for only some of its bets"),
        rounds.firsts[partly],
    )
    if own or "seat" in seating.rows:
        # A bet that was handed back may have been placed again.
        placed = (seating.status != UNCONFIRMED) & ~seating.rows.get(NO_BET, np.False_)
        kept = placed & np.roll(placed, 1)
        again = (
            (seating.repeats if own else seating.copies)
            & kept
            & ~seating.conflicting[rounds.of_row]
        )
        yield Cause("duplicate-round", "A seat's bet is logged twice"), again
    else:
        twice = doubled(seating)
        if NO_BET in seating.rows:  # a result that is told twice counts once, and harms nobody
            twice &= rounds.any(~seating.rows[NO_BET])
        yield DOUBLED, rounds.firsts[twice] + 1  # the later of the first twins


def doubled(seating: Seating) -> Array:
    """By round: whether each of its rows has a twin."""
    return ~seating.rounds.any(~(seating.copies | np.roll(seating.copies, -1)))

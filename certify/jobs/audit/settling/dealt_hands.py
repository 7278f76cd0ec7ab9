"""What the tests of the deal need of each hand of a settled block."""

from typing import NamedTuple

import numpy as np

from certify.columns import Columns, picked, starts_of
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling.seating import Seating
from certify.jobs.audit.settling.tally import RETURNED, TAKEN
from certify.jobs.money import UNKNOWN
from certify.logs.rows import SETTLED
from games.referee import UNSETTLED, Hands, Ruling
from rng.arrays import Array

LATEST = np.iinfo(np.int64).max


class JudgedHands(NamedTuple):
    places: Array
    """Among all of the block's hands."""
    hands: Hands
    ruling: Ruling


class RowFacts(NamedTuple):
    """What the settling found of each row."""

    barred: Array
    refunded: Array
    on_jackpot: Array
    closable: Array
    currency: Array


def hands_for_deal(
    setup: LogSetup,
    seating: Seating,
    judged: JudgedHands,
    times: Array,
    facts: RowFacts,
    carried: Columns,
) -> Columns:
    """`times` are by round. `carried` are the bets that wait for their shoes."""
    model, rows, rounds, (places, hands, ruling) = setup.model, seating.rows, seating.rounds, judged
    barred = facts.barred
    firsts = seating.hands.firsts.take(places)
    of_round = rounds.of_row.take(firsts)
    stands = hands.opens
    if not stands.all():
        # Seats share a dealer, so one of them, picked blindly, stands for the round.
        openers = np.flatnonzero(hands.opens)
        lots = (hands.salt[openers] >> 40).astype(int) % np.diff(openers, append=len(firsts))
        stands = np.zeros(len(firsts), bool)
        stands[openers + lots] = True
    out = {"row": rows["row"].take(firsts), "key": rows["key"].take(firsts)}
    out |= {"draws": ruling.draws, "time": times.take(of_round)}
    out["dealt"] = ruling.dealt.astype(np.uint16)
    out["tested"] = stands & (ruling.outcomes[:, 0] != UNSETTLED)
    if ruling.untested is not None:
        out["tested"] &= ~ruling.untested

    def by_round(marked: Array, values: Array, how: np.ufunc = np.maximum) -> Array:
        blank = UNKNOWN if how is np.maximum else LATEST
        reduced: Array = rounds.reduce(how, np.where(marked, values, blank))[of_round]
        return np.where(reduced == LATEST, UNKNOWN, reduced)

    if model.jackpot and "meter" in rows:
        staked = facts.on_jackpot & ~barred
        out["stakes"], shown = rounds.count(staked)[of_round], staked & (rows["meter"] >= 0)
        out["low"] = by_round(shown, rows["meter"], np.minimum)
        out["high"] = by_round(shown, rows["meter"])
    if not setup.by_shoe or ruling.cards is None or ruling.roles is None:
        return picked(out, stands)
    shoe = rounds.reduce(np.maximum, rows["shoe"]).take(of_round)
    out |= {"shoe": np.where(shoe > 0, shoe, -out["key"]), "opens": starts_of(of_round)}
    out |= {"cards": ruling.cards, "roles": ruling.roles, **carried}
    if "shoe_round" in rows:
        out["shoe_round"] = rounds.reduce(np.maximum, rows["shoe_round"]).take(of_round)
    if model.log.limits.closes_after:
        every, standing = np.arange(len(barred)), seating.status == SETTLED
        cells = rows | {"currency": facts.currency}
        for columns, chosen in ((TAKEN, ~barred), (RETURNED, facts.refunded & standing)):
            at = by_round(facts.closable & chosen, every)
            for name, there in columns.items():
                out[there] = np.where(at >= 0, cells[name][at].astype(int), UNKNOWN)
    return out

"""Follows a jackpot's meter from round to round."""

from collections import defaultdict

import numpy as np

from certify.columns import Columns, picked
from certify.jobs.audit.settling.block import WRONG_PRIZE
from certify.jobs.audit.settling.fault_list import FaultList
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.money import UNKNOWN, Money
from games.progressive import Ledger, Progressive

READINGS = ("before the round's stakes go in", "after the round's stakes go in")
ADRIFT = Cause("jackpot-mismatch", "The meter does not follow from the round before")


class Meter:
    """A log may show the meter at either of READINGS. Both are tried, and the better is kept."""

    def __init__(self, terms: Progressive, money: Money, faults: FaultList) -> None:
        self._terms, self._fault_list, self._cent = terms, faults, money.one // 100
        self._prizes: dict[int, list[dict[str, int]]] = defaultdict(list)
        self._closing = [(UNKNOWN, False)] * len(READINGS)
        """In cents, and whether it is only the least that the meter can hold."""
        self._stakes, self._restarted = 0, False
        self.faults = [0] * len(READINGS)
        self.shares_won = self.shares_checked = 0
        self.followed = 0
        """The rounds whose meter was held against that of the round before."""
        self.reserve_seen = False
        """Whether a meter showed what the reserve had moved to it."""

    def note(self, prizes: Columns) -> None:
        for values in zip(*(column.tolist() for column in prizes.values()), strict=True):
            prize = dict(zip(prizes, values, strict=True))
            self._prizes[prize["key"]].append(prize)
            self.shares_won += bool(self._terms.prizes[prize["outcome"]].share)

    def follow(self, rounds: Columns) -> None:
        """Takes the rounds that staked on the jackpot, in the order played."""
        if not len(stakes := rounds["stakes"]):
            return
        known, added = rounds["low"] >= 0, stakes * self._terms.to_meter
        openings = rounds["low"] // self._cent, rounds["high"] // self._cent - added
        closings = [opening + added for opening in openings]
        at_least, since = np.zeros(len(stakes), bool), self._stakes + np.cumsum(stakes)
        for at in np.flatnonzero(np.isin(rounds["key"], list(self._prizes))).tolist():
            won = self._prizes.pop(int(rounds["key"][at]), [])
            kinds = [self._terms.prizes[prize["outcome"]] for prize in won]
            if known[at]:
                self.shares_checked += sum(bool(kind.share) for kind in kinds)
            for reading in range(len(READINGS) if known[at] else 0):
                ledger = Ledger(self._terms, max(len(won), int(stakes[at])))
                ledger.meter = int(openings[reading][at])
                ledger.reserve = int(since[at] - stakes[at]) * self._terms.to_reserve
                ledger.play(1, enumerate(prize["outcome"] for prize in won))
                closings[reading][at] = ledger.meter
                for prize, kind, cents in zip(won, kinds, ledger.prizes, strict=False):
                    if kind.share and prize["payout"] != cents * self._cent:
                        rows = prize | {"due": cents * self._cent, "time": rounds["time"][at]}
                        self._fault(
                            WRONG_PRIZE, {n: np.array([v]) for n, v in rows.items()}, reading
                        )
            if any(kind.restarts for kind in kinds):
                # The log does not show what the reserve held when it began.
                at_least[at], self._restarted = not self._restarted, True
                since[at:] -= since[at]
                self.reserve_seen |= bool(known[at : at + 2].sum() == 2)
        self._stakes = int(since[-1])
        self.followed += int((known[1:] & known[:-1]).sum())
        for reading, opening in enumerate(openings):
            closing = np.where(known, closings[reading], UNKNOWN)
            due = np.append(self._closing[reading][0], closing[:-1])
            loose = np.append(self._closing[reading][1], at_least[:-1])
            adrift = known & (due != UNKNOWN) & np.where(loose, opening < due, opening != due)
            shown = {"shown": opening + added * reading, "meter": due + added * reading}
            meters = {name: each * self._cent for name, each in shown.items()}
            every = meters | {name: rounds[name] for name in ("row", "time")}
            self._fault(ADRIFT, picked(every, adrift), reading)
            self._closing[reading] = int(closing[-1]), bool(at_least[-1])

    def _fault(self, cause: Cause, rows: Columns, reading: int) -> None:
        self.faults[reading] += len(rows["row"]) * (1 if cause == ADRIFT else 2)
        self._fault_list.add(cause, rows, READINGS[reading])

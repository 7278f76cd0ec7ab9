"""The tests of luck, and what their least likely groups mean."""

import hashlib
import hmac
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from certify.jobs.audit.rtp.luck.groups import (
    BY_ACCOUNT,
    BY_CLOCK,
    BY_HISTORY,
    BY_LABEL,
    BY_SEAT,
    BY_TIME,
    LogLuck,
)
from certify.jobs.audit.rtp.luck.search import WAYS, Group
from certify.jobs.audit.rtp.luck.sums import (
    BEFORE,
    LAST,
    MAIN,
    MONEY,
    PAID,
    ROUNDS,
    SIGN,
    STAKED,
    UP,
    VARIANCE,
)
from certify.jobs.money import Money
from certify.logs.reader import LogReader
from reports.audit import GroupMoney, LuckGroup
from reports.audit_words import luck_in_words, main_bet_in_words, refunds_in_words, signs_in_words
from reports.results import Finding
from reports.wording import plural
from rng.arrays import Floats
from rng.record import OUR_OWN, StatisticalTest
from rng.stats.frequency import worst_of
from rng.stats.result import Result

_TIMED = (BY_TIME.id, BY_CLOCK.id)
_LABEL_OF = {test.id: label for label, test in BY_LABEL.items()}
_CERTAIN = 1e-6
_DISTINCT = 3
"""In standard deviations."""

REFUNDED_GROUPS = StatisticalTest(
    id="refunded-groups",
    version=4,
    description="Runs the tests of luck on what the bets that were voided or handed back would "
    "have won.",
    source=OUR_OWN,
    topic="refunds",
    flaw="selective-refund",
    least_data="One such bet",
)


@dataclass(frozen=True, eq=False)
class LuckTest:
    result: Result
    worst: LuckGroup | None
    """None if every group is within two standard deviations."""
    groups: list[Group]
    selective: bool = False
    """Whether the worst group's luck differs from that of the other bets."""
    opposite: tuple[Group, LuckGroup] | None = None
    """The least likely group whose luck goes the other way."""

    def failing_alone(self, log_level: float) -> list[Group]:
        """One group for each name, as an account can fail in all and in a stretch of its play."""
        failing = [each for each in self.groups[1:] if -each.log_e <= log_level]
        return list({each.name: each for each in [*self.groups[:1], *failing]}.values())


def luck_tests(luck: LogLuck, reader: LogReader, money: Money, secret: bytes) -> Iterator[LuckTest]:
    """`secret` keys the hashes that stand for accounts' names."""

    def account(number: int) -> Group:
        if not (key := int(reader.accounts.keys[number])):
            return Group("bets with no account", None)
        hashed = hmac.digest(secret, str(key).encode(), hashlib.sha256).hex()[:10]
        return Group(f"account {hashed}", None, account=number)

    def labelled(column: str, number: int) -> Group:
        name = spellings[column][number]
        return Group(f"{column} {name}" if name else f"bets with no {column}", None)

    spellings = {column: labels.spellings() for column, labels in reader.labels.items()}
    named = {column: partial(labelled, column) for column in spellings}
    for search in luck.searches({**named, "account": account}):
        if not (outcome := search.outcome()):
            continue
        result, groups = outcome
        if not groups:
            yield LuckTest(result, None, [])
            continue
        worst, sums = _record(result.id, groups[0], luck, reader.currencies, money), groups[0].sums
        apart = _apart(sums, luck.everything(groups[0].currency))
        other = next((each for each in groups if each.lucky != groups[0].lucky), None)
        opposite = None
        if other:
            opposite = other, _record(result.id, other, luck, reader.currencies, money)
        result = replace(result, statistic=_money_z(sums), expected=0)
        yield LuckTest(result, worst, groups, apart > _DISTINCT, opposite)


def _money_z(sums: Floats) -> float:
    """A hedge can leave the money no variance at all."""
    return float(sums[MONEY] / math.sqrt(sums[VARIANCE])) if sums[VARIANCE] > 1 else 0.0


def _in_words(group: Group, record: LuckGroup) -> str:
    """The money tells the story, unless it is another measure that shows the fault."""
    _, total, variance, _ = WAYS[group.way]
    z = _money_z(group.sums) * (1 if group.lucky else -1)
    if total == SIGN and z < _DISTINCT:
        return signs_in_words(record, float(group.sums[SIGN]))
    if total == MAIN and z < _DISTINCT:
        return main_bet_in_words(record, group.sums[MAIN] / math.sqrt(group.sums[variance]))
    return luck_in_words(record, group.lucky)


def refund_test(tests: Sequence[LuckTest]) -> LuckTest:
    """Voids that favour some players can cancel those that harm others. This makes one test of all
    the tests of luck, as run on what the bets that were handed back would have won."""
    # Naming the account says more than the history that its voids gave it.
    named = [t for t in tests if t.result.id == BY_ACCOUNT.id and t.result.p_value < _CERTAIN]
    worst = min(named or tests, key=lambda test: test.result.log_p or 0)
    return replace(
        worst, result=replace(worst_of([test.result for test in tests]), id=REFUNDED_GROUPS.id)
    )


def explain_refunds(test: LuckTest, part: str) -> Finding:
    assert test.worst
    message = f"Bets were not voided or handed back by chance. {refunds_in_words(test.worst)}"
    return Finding(kind=REFUNDED_GROUPS.flaw, part=part, message=message + _whose(test))


def _whose(test: LuckTest) -> str:
    return "" if test.groups[0].account is None else " findings.csv has the account's name."


def _apart(group: Floats, everything: Floats) -> float:
    """How far the group's luck is from that of the rest, in standard deviations."""
    rest, gaps = everything[:UP] - group[:UP], [0.0]
    for _, total, variance, _ in WAYS:
        if min(group[variance], rest[variance]) > 1e-9 * max(1, everything[variance]):
            gap = group[total] / group[variance] - rest[total] / rest[variance]
            gaps.append(abs(gap) / math.sqrt(1 / group[variance] + 1 / rest[variance]))
    return max(gaps)


def _record(
    test: str, group: Group, luck: LogLuck, currencies: Sequence[str | None], money: Money
) -> LuckGroup:
    def moment(microseconds: float) -> datetime | None:
        if not 0 < microseconds < np.inf:
            return None
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=microseconds // 1e6)

    def spelt(amount: float, currency: int) -> str:
        return money.in_currency(currency).spell(round(amount / money.unit) * money.unit, comma="")

    if group.currency is None:
        parts = {each: luck.during(each, group.sums) for each in luck.currencies}
    else:
        parts = {group.currency: group.sums}
    return LuckGroup(
        test=test,
        name=group.name or "all bets",
        rounds=round(group.sums[ROUNDS]),
        first=moment(-group.sums[BEFORE]),
        last=moment(group.sums[LAST]),
        money=[
            GroupMoney(
                currency=currencies[currency],
                staked=spelt(sums[STAKED], currency),
                paid=spelt(sums[PAID], currency),
                luck=spelt(sums[MONEY], currency),
            )
            for currency, sums in parts.items()
            if sums[STAKED]
        ],
    )


def explain(tests: Sequence[LuckTest], part: str, log_level: float) -> Iterator[Finding]:
    """`tests` rejected. A group whose luck is no different from the rest shows a general drift."""
    tests = sorted(tests, key=lambda test: test.result.log_p or 0)
    selective = [test for test in tests if test.selective and test.result.id not in _TIMED]
    # Players who are cheated fall behind, so their history adds nothing to naming them.
    if any(test.result.id in (BY_ACCOUNT.id, BY_SEAT.id) for test in selective):
        selective = [test for test in selective if test.result.id != BY_HISTORY.id]
    timed = [test for test in tests if test.result.id in _TIMED]
    for test in [*selective, *(timed or [each for each in tests if not each.selective])[:1]]:
        assert test.worst
        kind = "selective-rigging" if test.selective and test not in timed else "rtp-drift"
        message = _in_words(test.groups[0], test.worst)
        if (label := _LABEL_OF.get(test.result.id)) and kind == "selective-rigging":
            if others := len(test.failing_alone(log_level)) - 1:
                message += f" The same test fails {plural(others, f'other {label}')}."
            message += _whose(test)
        elif test.opposite and -test.opposite[0].log_e <= log_level:
            message += f" {_in_words(*test.opposite)}"
        if kind == "rtp-drift" and selective:
            message += " These may be rounds of the group that was rigged."
        yield Finding(kind=kind, part=part, message=message)

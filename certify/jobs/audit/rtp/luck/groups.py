"""The groups whose luck is tested: by stake, time, account, seat and channel."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from certify.columns import Columns, joined, picked
from certify.inputs.dates import SECOND
from certify.jobs.audit.rtp.luck.histories import Histories, records_of
from certify.jobs.audit.rtp.luck.search import Group, Search
from certify.jobs.audit.rtp.luck.sums import (
    BEFORE,
    LAST,
    ROUNDS,
    accumulated,
    by_group,
    merged,
    whole,
)
from certify.jobs.audit.rtp.risks import Risks
from certify.jobs.money import Money
from certify.scratch.files import Scratch
from certify.scratch.sorting import Run
from rng.arrays import Array, Floats
from rng.jit import kernel
from rng.record import OUR_OWN, StatisticalTest, Topic

LABELS = ("account", "seat", "channel")
ALL = -1
"""In place of a currency."""
_QUARTER = 900 * SECOND
_LADDER = np.array([0, *(step * 10**power for power in range(18) for step in (1, 2, 5))])
"""In the smallest steps of money."""
_DAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
"""From 1 January 1970."""
_WEEK = 24 * len(_DAYS)
_MERGE_AFTER = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupTest(StatisticalTest):
    """The record of a test of the luck of one kind of group."""

    version: int = 4
    source: str = OUR_OWN
    topic: Topic = "rtp"


BY_STAKE = GroupTest(
    id="luck-by-stake",
    description="Adds up what bets paid beyond their expected return, in each band of stakes, and "
    "from each step up: 1, 2, 5, 10, ...",
    flaw="selective-rigging",
    least_data="One bet",
)
BY_TIME = GroupTest(
    id="luck-by-time",
    description="Adds up what bets paid beyond their expected return, in windows of every length, "
    "from a quarter of an hour up.",
    flaw="rtp-drift",
    least_data="A time column",
)
BY_CLOCK = GroupTest(
    id="luck-by-clock",
    description="Adds up what bets paid beyond their expected return, in the same hours of every "
    "day, and of every week.",
    flaw="rtp-drift",
    least_data="A time column",
)
BY_ACCOUNT = GroupTest(
    id="luck-by-account",
    description="Adds up what bets paid beyond their expected return, for each account, in all "
    "and in each stretch of its play.",
    flaw="selective-rigging",
    least_data="An account column",
)
BY_SEAT = GroupTest(
    id="luck-by-seat",
    description="Adds up what bets paid beyond their expected return, for each seat, in all and "
    "in each stretch of its play.",
    flaw="selective-rigging",
    least_data="A seat column",
)
BY_CHANNEL = GroupTest(
    id="luck-by-channel",
    description="Adds up what bets paid beyond their expected return, for each channel, in all "
    "and in each stretch of its play.",
    flaw="selective-rigging",
    least_data="A channel column",
)
BY_HISTORY = GroupTest(
    id="luck-by-history",
    description="Adds up what bets paid beyond their expected return, by the player's past: "
    "rounds played, place in a visit, streak, luck so far and usual stake.",
    flaw="selective-rigging",
    least_data="A time column, and an account or seat column",
)
BY_LABEL = dict(zip(LABELS, (BY_ACCOUNT, BY_SEAT, BY_CHANNEL), strict=True))


class Grouping(IntEnum):
    """The ways in which bets are grouped, other than by a label."""

    TIME = 0
    """By quarter of an hour."""
    BAND = 1
    """By the step of the ladder that the stake reaches."""
    LADDER = 2
    """All stakes from each step up."""


@dataclass(frozen=True)
class GroupingLuck:
    grouping: Grouping
    currency: int
    groups: Columns
    """Their keys and their sums."""


@dataclass(frozen=True)
class BlockLuck:
    groupings: list[GroupingLuck]
    records: dict[str, Columns]
    """By column of labels."""


@dataclass(frozen=True)
class SortedLuck:
    """A block's luck, with its records in the scratch folder."""

    groupings: list[GroupingLuck]
    records: dict[str, Run]


def sorted_luck(block: BlockLuck | None, scratch: Scratch) -> SortedLuck | None:
    if block is None:
        return None
    runs = {name: Run.of(each, "key", scratch) for name, each in block.records.items()}
    return SortedLuck(block.groupings, runs)


def players_column(columns: Mapping[str, object] | list[str]) -> str | None:
    """The column that best tells players apart."""
    return next((name for name in ("account", "seat") if name in columns), None)


def luck_of_block(risks: Risks, bets: Columns, by_currency: Mapping[int, Columns]) -> BlockLuck:
    def along(own: Columns, groups: Array, nested: bool = False) -> Columns:
        return dict(zip(("key", "sums"), by_group(risks, own, groups, nested), strict=True))

    by_time = along(bets, bets["time"] // _QUARTER)
    groupings = [GroupingLuck(Grouping.TIME, ALL, by_time)]
    for currency, own in by_currency.items():
        steps = _steps_of(own["stake"])
        own_times = by_time if len(by_currency) == 1 else along(own, own["time"] // _QUARTER)
        groupings += [
            GroupingLuck(Grouping.BAND, currency, along(own, steps)),
            GroupingLuck(Grouping.LADDER, currency, along(own, -steps, nested=True)),
            GroupingLuck(Grouping.TIME, currency, own_times),
        ]
    players = players_column(bets)
    labelled = {
        name: records_of(risks, bets, name, name == players) for name in LABELS if name in bets
    }
    return BlockLuck(groupings, labelled)


class LogLuck:
    """The luck of a whole log."""

    def __init__(self, money: Money, columns: list[str]) -> None:
        self._money, self._players = money, players_column(columns)
        self._groupings: dict[tuple[Grouping, int], list[Columns]] = {}
        self._histories = {
            name: Histories(name == self._players) for name in LABELS if name in columns
        }

    def add(self, block: SortedLuck | None) -> None:
        if block is None:
            return
        for each in block.groupings:
            key = each.grouping, each.currency
            self._groupings.setdefault(key, []).append(each.groups)
            if len(self._groupings[key]) > _MERGE_AFTER:
                self._merged(*key)
        for name, records in block.records.items():
            self._histories[name].add(records)

    def _merged(self, grouping: Grouping, currency: int) -> Columns:
        parts = joined(self._groupings[grouping, currency])
        keys, groups = np.unique(parts["key"], return_inverse=True)
        self._groupings[grouping, currency] = [
            {"key": keys, "sums": merged(parts["sums"], groups, len(keys))}
        ]
        return self._groupings[grouping, currency][0]

    @property
    def currencies(self) -> list[int]:
        return sorted(
            currency for grouping, currency in self._groupings if grouping is Grouping.BAND
        )

    def everything(self, currency: int | None) -> Floats:
        return whole(self._merged(Grouping.TIME, ALL if currency is None else currency)["sums"])

    def during(self, currency: int, sums: Floats) -> Floats:
        """The sums of one currency, from a group's first time to its last."""
        own = self._merged(Grouping.TIME, currency)["sums"]
        return whole(
            own[
                (own[:, BEFORE] <= sums[BEFORE]) & (own[:, LAST] > 0) & (own[:, LAST] <= sums[LAST])
            ]
        )

    def searches(self, named: Mapping[str, Callable[[int], Group]]) -> Iterator[Search]:
        """`named` takes a label's number, for each column of labels."""
        if not self._groupings:
            return
        rounds = int(self.everything(None)[ROUNDS])

        def search(test: GroupTest) -> Search:
            return Search(test.id, self._money.unit, rounds)

        stake, time, clock, history = map(search, (BY_STAKE, BY_TIME, BY_CLOCK, BY_HISTORY))
        for currency in self.currencies:
            self._by_stake(stake, currency)
        for currency in [*self.currencies, *([ALL] if len(self.currencies) > 1 else [])]:
            quarters = self._merged(Grouping.TIME, currency)
            timed, pooled = quarters["key"] > 0, None if currency == ALL else currency
            if timed.any():
                window = Group("", pooled)
                owners = np.zeros(timed.sum(), np.int64)
                time.add_windows(quarters["sums"][timed], owners, [window].__getitem__)
            if timed.any() and currency != ALL:
                untimed = [replace(window, name="rounds with no time")]
                time.add("untimed", quarters["sums"][~timed], untimed.__getitem__)
                _by_clock(clock, picked(quarters, timed), currency)
        yield from (stake, time, clock)
        for name, histories in self._histories.items():
            histories.search(own := search(BY_LABEL[name]), history, named[name])
            yield own
        yield history

    def _by_stake(self, search: Search, currency: int) -> None:
        def spelt(step: int) -> str:
            return self._money.in_currency(currency).spell(int(_LADDER[step]), 0)

        ladder = self._merged(Grouping.LADDER, currency)
        bands = self._merged(Grouping.BAND, currency)
        names = [f"stakes of {spelt(-step)} or more" for step in ladder["key"]]
        search.add("ladder", accumulated(ladder["sums"]), lambda row: Group(names[row], currency))
        spans = [f"stakes of {spelt(step)} to under {spelt(step + 1)}" for step in bands["key"]]
        search.add("bands", bands["sums"], lambda row: Group(spans[row], currency))


def _by_clock(search: Search, quarters: Columns, currency: int) -> None:
    """The same hours of every day, and the same hours or days of every week."""
    hours = quarters["key"] // 4

    def hour_of_week(hour: int) -> str:
        return f"{_DAYS[hour // 24 % 7]} {hour % 24:02}:00"

    for period, lengths in ((24, range(1, 13)), (_WEEK, (1, 2, 4, 8, 16, 24, 36, 48, 72))):
        sums = merged(quarters["sums"], hours % period, period)
        spans = accumulated(sums[(np.arange(max(lengths))[:, None] + np.arange(period)) % period])

        def named(row: int, period: int = period, lengths: tuple[int, ...] = (*lengths,)) -> Group:
            start = int(row % period)
            stop = start + lengths[row // period]
            if period == _WEEK:
                return Group(
                    f"{hour_of_week(start)} to {hour_of_week(stop)} UTC, every week", currency
                )
            return Group(f"{start:02}:00 to {stop % 24:02}:00 UTC, every day", currency)

        search.add(f"every {period} hours", np.vstack([spans[n - 1] for n in lengths]), named)


@kernel
def _steps_of(stakes: Array) -> Array:
    """The highest step of the ladder that each stake reaches. An octave holds at most one step."""
    lowest = np.searchsorted(_LADDER, 1 << np.arange(63), "right") - 1
    steps, bits = np.empty(len(stakes), np.int64), np.zeros(1)
    as_integer = bits.view(np.int64)
    for row in range(len(stakes)):
        bits[0] = stakes[row]
        step = lowest[max(0, (as_integer[0] >> 52) - 1023)]
        steps[row] = step + (stakes[row] >= _LADDER[step + 1])
    return steps

"""Settles a sample of a table's rows, to see what its columns and its names for bets could mean."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from certify.errors import InputError
from certify.inputs.arrow import Arrow, pa, pc
from certify.inputs.cells import Cells, strings
from certify.inputs.conventions import Convention
from certify.inputs.faults import Fault
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling.block import dues_of, outcomes_of
from certify.jobs.layout.names import bet_by_name
from certify.jobs.money import UNKNOWN, Money, pay_table
from certify.logs.amounts import BLANK, Amounts
from certify.logs.bet_names import BetNames
from certify.logs.export_layout import ExportLayout
from certify.logs.header import known_columns
from certify.logs.money_columns import MoneyReader
from certify.logs.rows import RowReader, times_staked
from certify.logs.suitless import suitless_in
from games.log_spec import CardList
from games.referee import UNSETTLED
from games.registry import compile_table
from games.table import Table
from rng.arrays import Array

NEARLY_ALL = 0.98
_LEAST_WINS = 5
MEANINGS = ("payout", "net", "house_net")


class Fit(NamedTuple):
    right: int
    tried: int
    wins: int
    """Among those that are right. Losses fit almost any reading."""

    @property
    def convincing(self) -> bool:
        return self.right >= NEARLY_ALL * self.tried and self.wins >= _LEAST_WINS


@dataclass(frozen=True)
class SettledSample:
    """The rows of one table, settled by one game."""

    table: Table
    sample: Arrow
    names: Array
    """By row: the export's name for its bet."""
    dues: Array
    """By our bet and row: what it would have been paid, or UNKNOWN."""
    staked: Array
    """The same: all that it would have staked."""

    @classmethod
    def of(
        cls, table: Table, sample: Arrow, columns: Mapping[str, Sequence[str]]
    ) -> "SettledSample | None":
        """None if this game cannot read the rows."""
        with suppress(Fault, InputError):
            if settled := _settled(table, sample, columns):
                names = strings(sample[columns["bet"][0]]) if "bet" in columns else ""
                return cls(table, sample, np.broadcast_to(names, len(sample)), *settled)
        return None

    def _right(self, column: str, meaning: str) -> tuple[Array, Array]:
        """By our bet and row: whether it was paid that, but for rounding; and if it can tell."""
        try:
            size, negative = _amounts(self.table).read_signed(
                _cells(self.sample, [column], meaning)
            )
        except Fault:  # the audit will name the cell
            size, negative = np.full(len(self.sample), BLANK), np.zeros(len(self.sample), bool)
        signed = np.where(negative, -size, size)
        paid = {"payout": signed, "net": self.staked + signed, "house_net": self.staked - signed}
        money, known = Money.of(self.table), (self.dues != UNKNOWN) & (size != BLANK)
        unit = money.unit if (size[size != BLANK] % money.one).any() else money.one
        return known & (abs(paid[meaning] - self.dues) < unit), known

    def _groups(self) -> Iterator[tuple[str, Array, int | None]]:
        """Each name, its rows, and the bet that it sounds like."""
        bets = BetNames(compile_table(self.table))
        for name in np.unique(self.names).tolist():
            yield name, self.names == name, 0 if len(self.dues) == 1 else bet_by_name(bets, name)

    def fit(self, column: str, meaning: str) -> Fit:
        """A name that sounds like none of our bets counts as the bet that suits it best."""
        right_in_all = tried = wins = 0
        right, known = self._right(column, meaning)
        for _, rows, bet in self._groups():
            counts = right[:, rows].sum(axis=1)
            best = int(counts.argmax()) if bet is None else bet
            right_in_all += int(counts[best])
            tried += int(known[best, rows].sum())
            wins += int((right & (self.dues > 0))[best, rows].sum())
        return Fit(right_in_all, tried, wins)

    def bets_shown(self, column: str, meaning: str) -> Iterator[tuple[str, str]]:
        """The names that only one of our bets explains, with enough wins to show it."""
        right, known = self._right(column, meaning)
        settlements = compile_table(self.table).settlements
        for name, rows, _ in self._groups():
            tried, won = known[:, rows].sum(axis=1), (right & (self.dues > 0))[:, rows].sum(axis=1)
            fitting = (right[:, rows].sum(axis=1) >= NEARLY_ALL * tried) & (won >= _LEAST_WINS)
            if fitting.sum() == 1:
                yield name, settlements[int(fitting.argmax())].bet


def _amounts(table: Table) -> Amounts:
    money = Money.of(table)
    return Amounts(money.decimals, money.unit, Convention(), None)


def _cells(sample: Arrow, names: Sequence[str], ours: str) -> Cells:
    text = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*(sample[n] for n in names), " "))
    return Cells(ours, text, np.arange(len(sample)))


def _settled(
    table: Table, sample: Arrow, columns: Mapping[str, Sequence[str]]
) -> tuple[Array, Array] | None:
    """Each row is taken as a round of its own."""
    model = compile_table(table)
    log, known = model.log, known_columns(model.log.columns)
    given = {known[name]: own for name, own in columns.items() if name in known}
    deal = {e.name: _cells(sample, given[e.name], e.name) for e in log.columns if e.name in given}
    lacking = any(each.name not in deal and not each.if_absent for each in log.columns)
    if lacking or log.steps or "stake" not in given:
        return None
    hands = (deal[each.name] for each in log.columns if isinstance(each.parse, CardList))
    suitless = suitless_in(text for cells in hands for text in strings(cells.distinct()[0].text))
    stake, numbers = _cells(sample, given["stake"], "stake"), np.arange(1, len(sample) + 1)
    cells = deal | {
        "stake": stake,
        "payout": stake,
        "round": Cells("round", pa.array(numbers), numbers),
    }
    money = MoneyReader(_amounts(table), ExportLayout())
    rows = RowReader(model, money, Convention(), None, suitless).read(cells)
    setup = LogSetup(table, frozenset(cells), Money.of(table), suitless=suitless)
    if len(model.settlements) == 1 or log.tickets:
        return dues_of(setup, rows)[None], (rows["stake"] * times_staked(model, rows))[None]
    outcomes, pays = outcomes_of(setup, rows), pay_table(model)
    dues, staked = np.zeros((2, len(model.settlements), len(sample)), np.int64)
    for bet in range(len(model.settlements)):
        rows["bet"] = np.full(len(sample), bet, np.uint8)
        line = pays.lines_of(rows["bet"], outcomes)
        live = (outcomes != UNSETTLED) & (line >= 0) & (rows["stake"] > 0)
        dues[bet] = np.where(live, pays.exact(rows["stake"] * live, line)[0], UNKNOWN)
        staked[bet] = rows["stake"] * times_staked(model, rows)
    return dues, staked

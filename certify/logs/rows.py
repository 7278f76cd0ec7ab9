"""From a stretch of cells to columns of whole numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from certify.columns import Columns
from certify.inputs.cards import BETWEEN_CARDS, hand
from certify.inputs.cells import Cells, buffers
from certify.inputs.conventions import Convention
from certify.inputs.dates import DAY, times_in
from certify.inputs.faults import listed
from certify.inputs.tokens import card_in
from certify.logs.bet_names import BetNames
from certify.logs.export_layout import STAKE
from certify.logs.header import LABELS
from certify.logs.labels import LabelNumbers
from certify.logs.money_columns import KIND, NET, NO_BET, MoneyReader
from certify.logs.names import keys_of
from certify.logs.steps import with_steps
from certify.logs.suitless import Suitless, suitless_hand
from certify.logs.translation import in_utc
from certify.logs.unknown import UnknownValue, each_known
from games.cards import NO_CARD, RANKS, SUITS
from games.log_spec import CardList, DealColumn
from games.log_steps import StepList
from games.model import Model
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load

SETTLED, VOID, UNCONFIRMED, DISCONNECTED = range(4)
UNNAMED = "unnamed"
"""A column: whether a transaction does not say which bet it is for."""
STATUSES = {"void": VOID, "voided": VOID, "unconfirmed": UNCONFIRMED, "disconnected": DISCONNECTED}
STATUSES |= dict.fromkeys(
    ("", "ok", "settled", "confirmed", "complete", "completed", "normal", "valid", "resolved"),
    SETTLED,
)
STATUSES |= dict.fromkeys(("won", "win", "lost", "lose", "loss", "push", "tie"), SETTLED)


_IS_GAP, _BAR = np.isin(np.arange(256), list(BETWEEN_CARDS.encode())), ord("|")
_SHORT_CARDS = np.full(1 << 16, NO_CARD, np.uint8)
"""By their two bytes."""
for _name in map("".join, product(RANKS + RANKS.lower(), SUITS + SUITS.upper())):
    _SHORT_CARDS[int.from_bytes(_name.encode(), "little")] = hand(NO_CARD, _name)[0]
_YEAR_2200 = 84_037 * DAY


@dataclass
class RowReader:
    model: Model
    money: MoneyReader
    dates: Convention
    date_format: str | None
    suitless: Suitless | None = None
    unknown: list[UnknownValue] = field(default_factory=list)
    labels: dict[str, LabelNumbers] = field(default_factory=dict)
    """By column."""

    def __post_init__(self) -> None:
        self._bet = BetNames(self.model).place

    def read(self, cells: Mapping[str, Cells]) -> Columns:
        columns: Columns = {}
        columns["key"], columns["tag"] = keys_of(cells["round"])
        if not columns["key"].all():
            complaint = "is empty. Every row needs one; if this is a row of totals, remove it."
            raise cells["round"].fault(int(columns["key"].argmin()), complaint)
        columns["bet"] = np.zeros(len(cells["round"]), np.uint8)
        columns |= self.money.read(cells, self.unknown)
        if "bet" in cells and not self.model.log.tickets:
            columns |= self._bets(cells["bet"], columns)
        if "ticket" in cells:
            columns["ticket"] = keys_of(cells["ticket"], by_width=True)[0]
        if "shoe_round" in cells:
            columns["shoe_round"] = cells["shoe_round"].each(_shoe_round, np.int16)
        columns |= {
            name: self._times(cells[name]) for name in ("time", "closed_at") if name in cells
        }
        if "shoe" in cells:
            columns["shoe"] = keys_of(cells["shoe"], by_width=True)[0]
        if "status" in cells:
            columns["status"] = each_known(cells["status"], _status, self.unknown)
        for name in cells.keys() & {*LABELS}:
            labels = self.labels.setdefault(name, LabelNumbers(name))
            columns[name] = cells[name].each(labels.number, np.int32)
        if "account" in cells:
            columns["account"] = keys_of(cells["account"], by_width=True)[0]
        if self.model.log.steps:
            columns["row"] = np.arange(len(columns["key"]), dtype=np.int32)
            return with_steps(self.model.log, cells, self._with_payouts(columns))
        return self._with_payouts(columns | self._deal(cells, columns))

    def _bets(self, cells: Cells, columns: Columns) -> Columns:
        """A row that is no bet, or that only pays one, need not name it."""
        spare = columns[KIND] != STAKE if KIND in columns else columns[NO_BET]
        if not (KIND in columns or spare.any()):
            return {"bet": each_known(cells, self._bet, self.unknown)}
        named = ~spare | cells.each(bool, bool) & ~columns[NO_BET]
        bets = np.zeros(len(cells), np.uint8)
        if named.any():
            bets[named] = each_known(cells.only(np.flatnonzero(named)), self._bet, self.unknown)
        return {"bet": bets, UNNAMED: ~named} if KIND in columns else {"bet": bets}

    def _with_payouts(self, columns: Columns) -> Columns:
        if NET in columns:
            staked = columns["stake"] * times_staked(self.model, columns)
            columns["payout"] = columns.pop(NET) + staked
        return columns

    def _times(self, cells: Cells) -> Array:
        times = times_in(cells, self.dates, self.date_format)
        if (odd := (times != 0) & ((times <= DAY) | (times >= _YEAR_2200))).any():
            raise cells.fault(int(odd.argmax()), "is not a date and time between 1970 and 2200.")
        zone = self.money.layout.time_zone
        return in_utc(times, cells, zone) if zone else times

    def _deal(self, cells: Mapping[str, Cells], columns: Columns) -> Columns:
        log = self.model.log
        deal: Columns = {}
        placed = columns[KIND] == STAKE if KIND in columns else ~columns[NO_BET]
        for column in log.columns:
            if column.name not in cells:
                deal[column.side] = np.full((len(cells["round"]), log.width), NO_CARD, np.uint8)
                continue
            deal[column.side] = _read_column(cells[column.name], column, log.width, self.suitless)
            if log.tickets and column.side == "player":
                bets = log.tickets.bet_of(deal["player"])
                if ((bets := np.where(placed | (bets >= 0), bets, 0)) < 0).any():
                    offered = listed((each.bet for each in self.model.settlements), 20)
                    complaint = f"makes no bet of {self.model.table.name}, which has {offered}."
                    raise cells[column.name].fault(int(bets.argmin()), complaint)
                deal["bet"] = bets.astype(np.uint8)
            if column.if_blank and KIND not in columns and not self.unknown:
                blank = _is_main(self.model)[columns["bet"]] & (deal[column.side][:, 0] == NO_CARD)
                blank &= columns.get("status", SETTLED) == SETTLED
                if (blank := blank & _not_refunded(columns)).any():
                    complaint = f"is empty. {column.if_blank}"
                    raise cells[column.name].fault(int(blank.argmax()), complaint)
        if log.tickets and columns[NO_BET].any():  # the referee needs a ticket, and any will do
            deal["player"][columns[NO_BET]] = log.tickets.usual[0]
        return deal


def _not_refunded(columns: Columns) -> Array:
    changed: Array = columns[NET] != 0 if NET in columns else columns["stake"] != columns["payout"]
    return changed


def _is_main(model: Model) -> Array:
    """By bet: whether it is the one whose hand the player plays."""
    return np.array([each.bet == model.log.chosen[0] for each in model.settlements])


def times_staked(model: Model, rows: Columns) -> Array:
    """By row: 1, with 1 more for each stake that its `actions` add."""
    if not (added := model.log.added_stakes):
        return np.ones(len(rows["bet"]), np.int64)
    by_action = np.zeros(NO_CARD + 1, np.int64)
    by_action[list(added)] = list(added.values())
    times: Array = 1 + _is_main(model)[rows["bet"]] * by_action[rows["actions"]].sum(axis=1)
    return times


def _shoe_round(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,3}(\.0)?|", text):
        raise ValueError("is not a round's number in its shoe, counted from 1.")
    return int(float(text or 0))


def _read_column(cells: Cells, column: DealColumn, width: int, suitless: Suitless | None) -> Bytes:
    """A column that tells the deal, as rows of bytes that NO_CARD fills out."""

    def filled(values: Sequence[int]) -> list[int]:
        if len(values) >= width:
            raise ValueError(f"is too long: no round has over {width - 1} of these.")
        return [*values, *[NO_CARD] * (width - len(values))]

    parse = column.parse
    assert not isinstance(parse, StepList)
    if not isinstance(parse, CardList):
        return cells.each(lambda text: filled([*parse(text)]), np.uint8)
    bar = NO_CARD if parse.bar is None else parse.bar
    if suitless:
        return cells.each(lambda text: filled(suitless_hand(suitless, bar, text)), np.uint8)
    rows, odd = _hands(*buffers(cells.text), width, bar)
    if len(unread := np.flatnonzero(odd)):
        cards_in, other = partial(hand, bar), parse.other
        rows[unread] = cells.only(unread).each(
            lambda text: filled(other(text, cards_in) if other else cards_in(text)), np.uint8
        )
    return rows


@kernel
def _hands(text: Bytes, bounds: Array, width: int, bar: int) -> tuple[Bytes, Array]:
    """Reads cards written rank first, and marks the cells that hold anything else."""
    rows = np.full((len(bounds) - 1, width), NO_CARD, np.uint8)
    odd = np.zeros(len(bounds) - 1, np.bool_)
    for row in range(len(odd)):
        at, stop, count = bounds[row], bounds[row + 1], 0
        # Most are "Ah Td 5c" or less, and are read with no branch.
        if (stop - at < 9) & ((stop - at) % 3 == 2) & (width > 3):
            word, sound = load(text, at, np.int64), True
            for nth in range(3):
                found, shown = _SHORT_CARDS[index(word >> 24 * nth & 0xFFFF)], 3 * nth < stop - at
                spaced = (nth == 0) | _IS_GAP[word >> max(0, 24 * nth - 8) & 255]
                sound &= ((found != NO_CARD) & spaced) | (not shown)
                rows[index(row), nth] = found if shown else NO_CARD
            if sound:
                continue
            rows[index(row), :3] = NO_CARD
        while at < stop and not odd[row]:
            found, size = card_in(load(text, at, np.int64), stop - at)
            if found == NO_CARD:
                found, size = bar if text[index(at)] == _BAR and count > 1 else NO_CARD, 1
            if not _IS_GAP[text[index(at)]]:
                odd[row] = (found == NO_CARD) | (count == width - 1)
                rows[index(row), index(count)], count = found, count + 1
            at += size + _IS_GAP[text[index(at + size)]]
    return rows, odd


def _status(text: str) -> int:
    if text.lower() not in STATUSES:
        raise ValueError("is not void, unconfirmed or disconnected. Leave it empty otherwise.")
    return STATUSES[text.lower()]

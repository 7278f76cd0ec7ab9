"""From a stretch of cells to columns of whole numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from certify.logs import deals
from certify.logs.amounts import BLANK, Amounts
from certify.logs.cells import Cells
from certify.logs.labels import Accounts, Labels
from certify.logs.moments import Moments
from certify.logs.names import keys_of
from certify.logs.shelf import Columns
from games.cards import NO_CARD
from games.documents import choices
from games.layout import Layout

SETTLED, VOID, UNCONFIRMED, DISCONNECTED = range(4)
_STATUSES = {"void": VOID, "voided": VOID, "unconfirmed": UNCONFIRMED, "disconnected": DISCONNECTED}
_STATUSES |= dict.fromkeys(
    ("", "ok", "settled", "confirmed", "complete", "completed", "normal", "valid"), SETTLED
)
_STATUSES |= dict.fromkeys(("won", "win", "lost", "lose", "loss", "push", "tie"), SETTLED)


def _bet_key(name: str) -> str:
    """Spellings of one bet have one key.

    >>> _bet_key("Split 20/17") == _bet_key("split:17-20")
    True
    """
    words = re.findall(r"[^\W\d_]+", name.lower())
    return " ".join(["".join(words), *map(str, sorted(map(int, re.findall(r"\d{1,9}", name))))])


@dataclass
class RowReader:
    layout: Layout
    accounts: Accounts
    labels: dict[str, Labels] = field(default_factory=dict)
    """By column."""

    def __post_init__(self) -> None:
        place = {each.bet: i for i, each in enumerate(self.layout.settlements)}
        self._bets = {
            _bet_key(name): place[bet.name]
            for bet in self.layout.game.bets(self.layout.table)
            for name in (bet.name, *bet.aliases)
            if bet.name in place
        }

    def read(self, cells: Mapping[str, Cells], amounts: Amounts, moments: Moments) -> Columns:
        columns: Columns = {}
        columns["key"], columns["tag"] = keys_of(cells["round"])
        if not columns["key"].all():
            complaint = "is empty. Every row needs one; if this is a row of totals, remove it."
            raise cells["round"].fault(int(columns["key"].argmin()), complaint)
        columns["bet"] = cells["bet"].each(self._bet, np.uint8)
        money = [name for name in ("stake", "payout", "meter") if name in cells]
        columns |= zip(money, amounts.read([cells[name] for name in money]), strict=True)
        for name in ("stake", "payout"):
            if (blank := columns[name] == BLANK).any():
                raise cells[name].fault(int(blank.argmax()), "is empty. Write 0 for nothing.")
        columns |= {
            name: moments.read(cells[name]) for name in ("time", "closed_at") if name in cells
        }
        if "shoe" in cells:
            columns["shoe"] = keys_of(cells["shoe"], by_width=True)[0]
        if "status" in cells:
            columns["status"] = cells["status"].each(_status, np.uint8)
        for name in cells.keys() & {"seat", "channel", "currency"}:
            labels = self.labels.setdefault(name, Labels(name))
            columns[name] = cells[name].each(labels.number, np.int32)
        if "account" in cells:
            columns["account"] = self.accounts.read(cells["account"])
        return columns | self._deal(cells, columns)

    def _deal(self, cells: Mapping[str, Cells], columns: Columns) -> Columns:
        referee = self.layout.referee
        if "result" in referee.columns:
            return {"player": deals.results(cells["result"], referee.width, referee.draw.per_draw)}
        # Only blackjack has a law of its own, and only there is a hand played in several moves.
        moves = referee.law is not None
        deal = {
            "player": deals.hands(cells["player"], referee.width, moves),
            "dealer": deals.hands(cells["dealer"], referee.width, False),
        }
        if referee.own_hands:
            deal["actions"] = deals.actions(cells["actions"], referee.width, moves)
            main = [each.bet == referee.chosen[0] for each in self.layout.settlements]
            mute = np.array(main)[columns["bet"]] & (deal["actions"][:, 0] == NO_CARD)
            mute &= columns.get("status", SETTLED) == SETTLED
            if not moves and (mute := mute & (columns["stake"] != columns["payout"])).any():
                raise cells["actions"].fault(int(mute.argmax()), "is empty. Write play or fold.")
        return deal

    def _bet(self, text: str) -> int:
        if (place := self._bets.get(_bet_key(text))) is None:
            names = [each.bet for each in self.layout.settlements]
            raise ValueError(f"is not a bet of {self.layout.table.name}. {choices(text, names)}")
        return place


def _status(text: str) -> int:
    if text.lower() not in _STATUSES:
        raise ValueError("is not void, unconfirmed or disconnected. Leave it empty otherwise.")
    return _STATUSES[text.lower()]

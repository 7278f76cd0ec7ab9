"""One row at fault, in words."""

import re
from collections.abc import Mapping
from typing import Any

from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.money import pay_table
from games import cards
from games.model import Model
from games.referee import Side


def example(setup: LogSetup, row: Mapping[str, Any]) -> str:
    model, money = setup.model, setup.money.in_currency(row.get("currency", 0))
    if "meter" in row:
        shown, due = (money.spell(int(row[name])) for name in ("shown", "meter"))
        return f"the meter shows {shown}, where {due} follows"
    deal = model.log.spell(logged) if (logged := logged_deal(model, row)) else ""
    if setup.suitless:
        deal = re.sub(r"\b([2-9TJQKA])c\b", r"\1", deal)
    if "bet" not in row and "stake" in row:  # a transaction
        return f"it is for {money.spell(int(row['stake'] + row['payout']))}"
    if "bet" not in row:
        return deal
    bet, payout = model.settlements[row["bet"]].bet, money.spell(int(row["payout"]))
    if "due" in row and not setup.has_deal and "line" in row:
        return f"{money.spell(int(row['stake']))} on {bet} was paid {payout}, which no result gives"
    stake, paid = money.spell(int(row["stake"]), 0), f"{payout} was paid"
    if "due" not in row:
        return deal or f"{stake} was staked on {bet}; {paid}"
    due = money.spell(int(row["due"]))
    if "line" in row:
        line = pay_table(model).lines[row["line"]].name
        end = {"win": "won", "lose": "lost", "tie": "tied"}.get(line, f"ended as '{line}'")
        return f"{bet[0].upper()}{bet[1:]} {end}, so {stake} should return {due}; {paid} ({deal})"
    return f"{stake} on {bet} should return {due}; {paid}"


def logged_deal(model: Model, row: Mapping[str, Any]) -> dict[Side, bytes]:
    sides = [column.side for column in model.log.columns if column.side in row]
    return {side: row[side].tobytes().rstrip(bytes([cards.NO_CARD])) for side in sides}

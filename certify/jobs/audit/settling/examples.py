"""One row at fault, in words."""

from collections.abc import Mapping
from typing import Any

from certify.jobs.audit.money import Money, pay_table
from games import cards
from games.model import Model
from games.referee import Side


def example(model: Model, row: Mapping[str, Any]) -> str:
    money = Money.of(model.table)
    if "meter" in row:
        shown, due = (money.spell(int(row[name])) for name in ("shown", "meter"))
        return f"the meter shows {shown}, where {due} follows"
    deal = model.log.spell(logged) if (logged := logged_deal(model, row)) else ""
    if "bet" not in row:
        return deal
    bet, stake = model.settlements[row["bet"]].bet, money.spell(int(row["stake"]), 0)
    paid = f"{money.spell(int(row['payout']))} was paid"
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

"""One row at fault, in words."""

from collections.abc import Mapping
from typing import Any

from certify.jobs.audit.money import Money, pay_table
from games import cards
from games.blackjack.rules import NEXT_HAND
from games.layout import Layout


def example(layout: Layout, mark: Mapping[str, Any]) -> str:
    money = Money.of(layout.table)
    if "meter" in mark:
        shown, due = (money.spell(int(mark[name])) for name in ("shown", "meter"))
        return f"the meter shows {shown}, where {due} follows"
    deal = _deal(layout, mark)
    if "bet" not in mark:
        return deal
    bet, stake = layout.settlements[mark["bet"]].bet, money.spell(int(mark["stake"]), 0)
    paid = f"{money.spell(int(mark['payout']))} was paid"
    if "due" not in mark:
        return deal or f"{stake} was staked on {bet}; {paid}"
    due = money.spell(int(mark["due"]))
    if "line" in mark:
        line = pay_table(layout).lines[mark["line"]].name
        end = {"win": "won", "lose": "lost", "tie": "tied"}.get(line, f"ended as '{line}'")
        return f"{bet[0].upper()}{bet[1:]} {end}, so {stake} should return {due}; {paid} ({deal})"
    return f"{stake} on {bet} should return {due}; {paid}"


def _deal(layout: Layout, mark: Mapping[str, Any]) -> str:
    logged = {
        name: mark[name].tobytes().rstrip(bytes([cards.NO_CARD]))
        for name in ("player", "dealer", "actions")
        if name in mark
    }
    if "dealer" not in logged:
        return f"result {' '.join(map(str, logged['player'])) or 'missing'}" if logged else ""
    player = " | ".join(map(cards.spell, logged["player"].split(bytes([NEXT_HAND]))))
    other = "dealer" if layout.referee.own_hands else "banker"
    words = f"player {player or 'no cards'}, {other} {cards.spell(logged['dealer']) or 'no cards'}"
    if actions := logged.get("actions", b"").decode():
        words += (
            f", actions {actions if layout.referee.law else 'fold' if actions == 'F' else 'play'}"
        )
    return words

"""An adapter for `certify engine`, to copy. The protocol is in docs/protocol.md.

    certify engine --game baccarat -- python adapter.py

Keep the first part, and have it call your own game in place of the second.
"""

import json
import sys
from collections.abc import Callable
from decimal import ROUND_DOWN, Decimal
from typing import Any

# The protocol


class Deal:
    """Stands in for your game's shoe or generator."""

    def __init__(self, values: list[str]) -> None:
        self.values = values
        self.used = 0

    def draw(self) -> str:
        self.used += 1
        return self.values[self.used - 1]


def answer(request: dict[str, Any]) -> dict[str, Any]:
    deal = Deal(request["deal"])
    game = Baccarat(deal.draw)
    payouts = [game.payout(bet["bet"], Decimal(bet["stake"])) for bet in request["bets"]]
    return {"round": request["round"], "used": deal.used, "payouts": list(map(str, payouts))}


def main() -> None:
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)


# Your game. This stand-in plays one round of the table `baccarat`.

RANKS = "A23456789TJQK"
BONUS_BY_LEAD = {4: "1", 5: "2", 6: "4", 7: "6", 8: "10", 9: "30"}
LOSE, LOSE_HALF, PUSH = "-1", "-0.5", "0"


def rank(card: str) -> int:
    return RANKS.index(card[0]) + 1


def total(cards: list[str]) -> int:
    return sum(rank(card) for card in cards if rank(card) < 10) % 10


def banker_draws(banker: int, third: int) -> bool:
    against = {3: third != 8, 4: 2 <= third <= 7, 5: 4 <= third <= 7, 6: 6 <= third <= 7}
    return against.get(banker, banker <= 2)


class Baccarat:
    def __init__(self, draw: Callable[[], str]) -> None:
        self.player, self.banker = [draw()], [draw()]
        self.player.append(draw())
        self.banker.append(draw())
        self.natural = total(self.player) >= 8 or total(self.banker) >= 8
        if self.natural:
            return
        if total(self.player) <= 5:
            self.player.append(draw())
            if banker_draws(total(self.banker), total(self.player[2:])):
                self.banker.append(draw())
        elif total(self.banker) <= 5:
            self.banker.append(draw())

    def bonus(self, lead: int) -> str:
        if self.natural:
            return "1" if lead > 0 else PUSH if lead == 0 else LOSE
        return BONUS_BY_LEAD.get(lead, LOSE)

    def net_win(self, bet: str) -> str:
        """For a stake of 1. It is text, because a float cannot hold 0.95."""
        player, banker = self.player, self.banker
        lead = total(player) - total(banker)
        dragon_lead = rank(player[0]) - rank(banker[0])
        return {
            "player": "1" if lead > 0 else PUSH if lead == 0 else LOSE,
            "banker": "0.95" if lead < 0 else PUSH if lead == 0 else LOSE,
            "tie": "8" if lead == 0 else LOSE,
            "player-pair": "11" if rank(player[0]) == rank(player[1]) else LOSE,
            "banker-pair": "11" if rank(banker[0]) == rank(banker[1]) else LOSE,
            "player-bonus": self.bonus(lead),
            "banker-bonus": self.bonus(-lead),
            "big": "0.54" if len(player + banker) > 4 else LOSE,
            "small": "1.5" if len(player + banker) == 4 else LOSE,
            "dragon": "1" if dragon_lead > 0 else LOSE_HALF if dragon_lead == 0 else LOSE,
            "tiger": "1" if dragon_lead < 0 else LOSE_HALF if dragon_lead == 0 else LOSE,
            "dragon-tiger-tie": "10" if dragon_lead == 0 else LOSE,
        }[bet]

    def payout(self, bet: str, stake: Decimal) -> Decimal:
        exact = stake * (1 + Decimal(self.net_win(bet)))
        return exact.quantize(Decimal("0.01"), ROUND_DOWN)


if __name__ == "__main__":
    main()

"""Keno, the prize table and crash."""

from decimal import Decimal

from tests.engines.money import Game, settled

KENO = {
    1: (0, Decimal("3.7")),
    2: (0, 1, 9),
    3: (0, 0, 2, 46),
    4: (0, 0, 2, 5, 91),
    5: (0, 0, 0, 3, 12, 820),
    6: (0, 0, 0, 3, 4, 68, 1600),
    7: (0, 0, 0, 1, 2, 21, 400, 7000),
    8: (0, 0, 0, 0, 2, 12, 100, 1600, 10000),
    9: (0, 0, 0, 0, 1, 6, 44, 335, 4700, 10000),
    10: (0, 0, 0, 0, 0, 5, 24, 140, 1000, 4500, 10000),
}
PLINKO = ("5.6", "2.1", "1.1", "1", "0.5", "1", "1.1", "2.1", "5.6")
MAX_MULTIPLIER = 10000


class Keno(Game):
    def play(self, deal, actions, bets):
        drawn = set(deal.take(20))
        for bet in bets:
            caught = len(drawn.intersection(bet["picks"]))
            yield bet["stake"], bet["stake"] * KENO[len(bet["picks"])][caught]


class Prizes(Game):
    def play(self, deal, actions, bets):
        return settled(bets, {"spin": Decimal(PLINKO[deal.one() - 1])})


class Crash(Game):
    def play(self, deal, actions, bets):
        reached = min(Decimal(deal.one()), MAX_MULTIPLIER)
        for bet in bets:
            point = Decimal(bet.get("cash_out") or bet["bet"].partition(":")[2])
            point = min(point, MAX_MULTIPLIER)
            yield bet["stake"], bet["stake"] * (point if reached >= point else 0)

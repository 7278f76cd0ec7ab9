from functools import cache

from tests.engines.money import HALF, Game, odds

INSIDE = {"straight": 35, "split": 17, "street": 11, "trio": 11, "corner": 8, "six-line": 5}
RED = {1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36}


@cache
def bet_return(bet, pocket, la_partage):
    kind, _, which = bet.partition(":")
    number = int(pocket)
    if kind in INSIDE:
        return odds(pocket in which.split("-"), INSIDE[kind])
    if kind == "first-four":
        return odds(number <= 3, 8)
    if kind == "top-line":
        return odds(number <= 3, 6)
    if kind == "dozen":
        return odds((number + 11) // 12 == int(which), 2)
    if kind == "column":
        return odds(number > 0 and number % 3 == int(which) % 3, 2)
    if number == 0:
        return HALF if la_partage else 0
    wins = {
        "red": number in RED,
        "black": number not in RED,
        "odd": number % 2 == 1,
        "even": number % 2 == 0,
        "low": number <= 18,
        "high": number >= 19,
    }
    return odds(wins[kind], 1)


class Roulette(Game):
    def play(self, deal, actions, bets):
        pocket, halves = deal.one(), self.name == "french-roulette"
        return [(b["stake"], b["stake"] * bet_return(b["bet"], pocket, halves)) for b in bets]

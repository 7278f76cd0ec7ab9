from functools import cache
from itertools import combinations

from tests.engines.money import Game, odds, settled

TOTALS = {4: 60, 5: 30, 6: 17, 7: 12, 8: 8, 9: 6, 10: 6}


@cache
def sic_bo_returns(*dice):
    total, triple = sum(dice), len(set(dice)) == 1
    returns = {
        "small": odds(total <= 10 and not triple, 1),
        "big": odds(total >= 11 and not triple, 1),
        "any-triple": odds(triple, 30),
    }
    for called in range(4, 18):
        returns[f"total:{called}"] = odds(total == called, TOTALS[min(called, 21 - called)])
    for face in range(1, 7):
        shown = dice.count(face)
        returns[f"single:{face}"] = odds(shown > 0, shown)
        returns[f"double:{face}"] = odds(shown >= 2, 10)
        returns[f"triple:{face}"] = odds(shown == 3, 180)
    for one, two in combinations(range(1, 7), 2):
        returns[f"two-dice:{one}-{two}"] = odds(one in dice and two in dice, 5)
    return returns


class SicBo(Game):
    def play(self, deal, actions, bets):
        return settled(bets, sic_bo_returns(*deal.take(3)))


class Craps(Game):
    def play(self, deal, actions, bets):
        come_out = sum(deal.take(2))
        passes = come_out in (7, 11)
        if come_out in (4, 5, 6, 8, 9, 10):
            throw = None
            while throw not in (7, come_out):
                throw = sum(deal.take(2))
            passes = throw == come_out
        dont_pass = 1 if come_out == 12 else odds(not passes, 1)
        return settled(bets, {"pass": odds(passes, 1), "dont-pass": dont_pass})

"""Limits, caps and rounding."""

import decimal
from decimal import Decimal

ROUNDINGS = {
    "down": decimal.ROUND_DOWN,
    "up": decimal.ROUND_UP,
    "half-up": decimal.ROUND_HALF_UP,
    "half-even": decimal.ROUND_HALF_EVEN,
    "half-down": decimal.ROUND_HALF_DOWN,
    "none": None,
}
HALF = Decimal("0.5")


def odds(wins, pay):
    """What a stake of 1 gets back from a pay "to 1"."""
    return 1 + pay if wins else 0


class Game:
    main_bets = ()
    side_bets = ()  # these need a main bet, and have no minimum
    pair_bets = ()  # these share a tenth of the maximum

    def __init__(self, name, options):
        self.name = name


class Cashier:
    def __init__(self, options):
        self.rounding = ROUNDINGS[options.pop("rounding", "down")]
        self.unit = Decimal(options.pop("money_unit", "0.01"))
        self.min_stake = Decimal(options.pop("min_stake", 0))
        self.max_stake = Decimal(options.pop("max_stake", "inf"))
        self.max_payout = Decimal(options.pop("max_payout", "inf"))
        self.max_win = Decimal(options.pop("max_win", "inf"))

    def within_limits(self, stake):
        return self.min_stake <= stake <= self.max_stake

    def accepts(self, game, bet, bets):
        if bet["bet"] not in game.side_bets:
            return self.within_limits(bet["stake"])
        mains = [other["stake"] for other in bets if other["bet"] in game.main_bets]
        if not any(map(self.within_limits, mains)):
            return False
        if bet["bet"] in game.pair_bets:
            on_pairs = sum(other["stake"] for other in bets if other["bet"] in game.pair_bets)
            return on_pairs <= self.max_stake / 10
        return bet["stake"] <= self.max_stake

    def capped(self, staked, due):
        return min(due, max(self.max_payout, staked), staked + self.max_win)

    def rounded(self, amount):
        return amount.quantize(self.unit, self.rounding) if self.rounding else amount

    def pay(self, game, bets, results):
        payouts = []
        for bet, (staked, due) in zip(bets, results, strict=True):
            if not self.accepts(game, bet, bets):
                due = bet["stake"]
            elif bet["bet"] != "jackpot":
                due = self.rounded(self.capped(staked, due))
            payouts.append(f"{due:f}")
        return payouts


def settled(bets, returns):
    """For bets that never add to their stake. `returns` has each name's return on 1."""
    return [(bet["stake"], bet["stake"] * returns[bet["bet"]]) for bet in bets]

"""Three Card Poker's table, and what its bets pay."""

from fractions import Fraction

from pydantic import StrictStr, field_validator

from games.bets import LOSE, Bet, Line
from games.showdown import End, PokerTable, Showdown, showdowns

HANDS = ("high-card", "pair", "flush", "straight", "three-of-a-kind", "straight-flush")
OUTCOMES = showdowns(HANDS)

_LOW_TO_HIGH = "23456789TJQKA"


class ThreeCardPoker(PokerTable):
    HAND = 3

    strategy: StrictStr

    @field_validator("strategy")
    @classmethod
    def _a_high_card_hand(cls, strategy: str) -> str:
        ranks = strategy.upper().replace("-", "")
        if len(set(ranks) & set(_LOW_TO_HIGH)) == len(ranks) == 3:
            rising = "".join(sorted(ranks, key=_LOW_TO_HIGH.index))
            if rising not in _LOW_TO_HIGH and rising != "23A":
                return rising[::-1]
        raise ValueError("unknown strategy. Name the lowest high-card hand that plays, such as Q64")

    @property
    def lowest_play(self) -> tuple[int, ...]:
        """As heights, from 14 for an ace."""
        return tuple(2 + _LOW_TO_HIGH.index(rank) for rank in self.strategy)


def describe(outcome: Showdown) -> str:
    return f"{HANDS[outcome.hand]}, {outcome.end.words}"


def bets(table: ThreeCardPoker) -> list[Bet[Showdown]]:
    pays = table.pays
    nets = {
        End.UNQUALIFIED: pays["ante"],
        End.WIN: pays["ante"] + pays["play"],
        End.TIE: Fraction(0),
        End.LOSE: Fraction(-2),
    }

    def ante(outcome: Showdown) -> Line:
        if outcome.end is End.FOLD:
            return Line("fold", Fraction(-1))
        bonus = pays.get(f"ante-bonus.{HANDS[outcome.hand]}")
        name = outcome.end.words if bonus is None else describe(outcome)
        return Line(name, nets[outcome.end] + (bonus or 0), Fraction(2))

    def pair_plus(outcome: Showdown) -> Line:
        pay = pays.get(f"pair-plus.{HANDS[outcome.hand]}")
        return LOSE if pay is None or outcome.end is End.FOLD else Line(HANDS[outcome.hand], pay)

    return [Bet("ante", ante), Bet("pair-plus", pair_plus)]

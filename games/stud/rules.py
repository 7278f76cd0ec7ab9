"""The table of Caribbean Stud and 5 Card Stud, and what its bets pay."""

import math
from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from games.bets import Bet, Line
from games.facts import Fact
from games.numbers import Amount
from games.odds import codes
from games.progressive import Prize, Progressive
from games.showdown import FIVE_CARD_HANDS, End, PokerTable, Showdown, showdowns
from games.table import Section

HANDS = FIVE_CARD_HANDS
OUTCOMES = showdowns(HANDS)
FACTS: tuple[Fact[Showdown], ...] = (
    Fact("hand", "the player's hand", HANDS, lambda outcome: HANDS[outcome.hand]),
)

_LONG_RUN = 10_000_000
_STRAIGHTS = 10
_WAYS_TO_A_PRIZE = {
    "flush": 4 * (math.comb(13, 5) - _STRAIGHTS),
    "full-house": 13 * math.comb(4, 3) * 12 * math.comb(4, 2),
    "four-of-a-kind": 13 * 48,
    "straight-flush": 4 * (_STRAIGHTS - 1),
    "royal-flush": 4,
}


def _whole_cents(amount: Fraction) -> Fraction:
    if (100 * amount).denominator != 1:
        raise ValueError("must be in whole cents")
    return amount


def _part_of_meter(share: Fraction) -> Fraction:
    if not 0 < share <= 1:
        raise ValueError("is a share of the meter: above 0, and at most 1")
    return share


Money = Annotated[Amount, AfterValidator(_whole_cents)]
Share = Annotated[Amount, AfterValidator(_part_of_meter)]


class Jackpot(Section):
    to_meter: Money
    to_reserve: Money
    to_house: Money
    seed: Money
    straight_flush_share: Share
    royal_flush_share: Share


class Stud(PokerTable):
    HAND = 5
    PAY_KEYS = PokerTable.PAY_KEYS | {"jackpot"}

    strategy: Literal["optimal", "AKJ83"]
    jackpot: Jackpot

    @model_validator(mode="after")
    def _jackpot_can_be_paid(self) -> Self:
        if not self.jackpot.to_meter:
            raise ValueError("jackpot.to_meter must be above 0")
        if progressive(self).return_per_meter_stake * _LONG_RUN < 1:
            raise ValueError(
                "jackpot.straight_flush_share and jackpot.royal_flush_share are so small that the "
                f"meter would need over {_LONG_RUN:,} stakes to near its long-run return"
            )
        for key, pay in self.pays.items():
            if key.startswith("jackpot.") and (100 * pay).denominator != 1:
                raise ValueError(f"pays.{key} must be in whole cents")
        return self


def describe(outcome: Showdown) -> str:
    return f"{HANDS[outcome.hand]}, {outcome.end.words}"


def progressive(table: Stud) -> Progressive:
    terms = table.jackpot
    shares = {"straight-flush": terms.straight_flush_share, "royal-flush": terms.royal_flush_share}
    prizes = {
        HANDS.index(hand): Prize(
            hand,
            Fraction(ways, math.comb(52, 5)),
            int(100 * table.pays.get(f"jackpot.{hand}", 0)),
            shares.get(hand, Fraction(0)),
            restarts=hand == "royal-flush",
        )
        for hand, ways in _WAYS_TO_A_PRIZE.items()
    }
    return Progressive(
        "jackpot",
        to_meter=int(100 * terms.to_meter),
        to_reserve=int(100 * terms.to_reserve),
        to_house=int(100 * terms.to_house),
        seed=int(100 * terms.seed),
        prizes={code: prizes[o.hand] for code, o in enumerate(OUTCOMES) if o.hand in prizes},
    )


def bets(table: Stud) -> list[Bet[Showdown]]:
    pays, jackpot, code = table.pays, progressive(table), codes(OUTCOMES)
    nets = {End.UNQUALIFIED: pays["ante"], End.TIE: Fraction(0), End.LOSE: Fraction(-3)}

    def ante(outcome: Showdown) -> Line:
        hand = HANDS[outcome.hand]
        if outcome.end is End.FOLD:
            return Line("fold", Fraction(-1))
        if outcome.end is End.WIN:
            return Line(f"win with {hand}", pays["ante"] + 2 * pays[hand], Fraction(3))
        return Line(outcome.end.words, nets[outcome.end], Fraction(3))

    return [
        Bet("ante", ante, ruled=None),
        Bet(jackpot.bet, lambda each: jackpot.line(jackpot.prizes.get(code[each])), ruled=None),
    ]

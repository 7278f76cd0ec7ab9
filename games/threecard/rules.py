"""Three Card Poker's table, and what its bets pay."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Self

from pydantic import StrictStr, field_validator, model_validator

from games.bets import LOSE, Bet, Line
from games.facts import Fact, true_or_false
from games.showdown import FIVE_CARD_HANDS, End, PokerTable, Showdown, showdowns

HANDS = ("high-card", "pair", "flush", "straight", "three-of-a-kind", "straight-flush")
MINI_ROYAL = len(HANDS)
"""A suited A-K-Q is a hand of its own only at a table that pays for it."""
SIX_CARDS = "six-card-bonus"

_NAMES = (*HANDS, "mini-royal")
_USUAL_BONUS = dict(zip(FIVE_CARD_HANDS[3:], (5, 10, 15, 25, 50, 200, 1000), strict=True))
_LOW_TO_HIGH = "23456789TJQKA"


class ThreeCardPoker(PokerTable):
    HAND = 3
    OPTIONAL_KEYS = (
        *(f"pays.{bet}.mini-royal" for bet in ("ante-bonus", "pair-plus")),
        *(f"pays.{SIX_CARDS}.{hand}" for hand in FIVE_CARD_HANDS),
    )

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

    @model_validator(mode="after")
    def _pair_plus_is_on_three_cards(self) -> Self:
        if any(
            "six_card_hand" in rule.when for rule in (self.pay_rules or {}).get("pair-plus", ())
        ):
            raise ValueError("pay_rules.pair-plus can test only hand and mini_royal")
        return self

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """A table has the six-card bonus once it names it, in `bets` or in `pays`."""
        bets = given.get("bets")
        named = isinstance(bets, list | tuple) and SIX_CARDS in bets
        if not named and not any(key.startswith(f"pays.{SIX_CARDS}.") for key in given):
            return dict(shipped)
        return {f"pays.{SIX_CARDS}.{hand}": pay for hand, pay in _USUAL_BONUS.items()} | dict(
            shipped
        )

    @property
    def has_bonus(self) -> bool:
        return any(key.startswith(SIX_CARDS) for key in self.pays)

    @property
    def ranks_six_cards(self) -> bool:
        return self.has_bonus or "six_card_hand" in self.facts_used

    @property
    def hands(self) -> tuple[str, ...]:
        paid = any(key.endswith("mini-royal") for key in self.pays)
        return _NAMES if paid or "mini_royal" in self.facts_used else HANDS

    @property
    def outcomes(self) -> tuple[Showdown, ...]:
        return showdowns(self.hands, len(FIVE_CARD_HANDS) if self.ranks_six_cards else 1)

    @property
    def lowest_play(self) -> tuple[int, ...]:
        """As heights, from 14 for an ace."""
        return tuple(2 + _LOW_TO_HIGH.index(rank) for rank in self.strategy)


def describe(table: ThreeCardPoker, outcome: Showdown) -> str:
    both = f", {FIVE_CARD_HANDS[outcome.shared]} in six cards" if table.ranks_six_cards else ""
    return f"{_NAMES[outcome.hand]}, {outcome.end.words}{both}"


def _plain_hand(outcome: Showdown) -> str:
    return HANDS[min(outcome.hand, MINI_ROYAL - 1)]


FACTS: tuple[Fact[Showdown], ...] = (
    Fact("hand", "the player's hand", HANDS, _plain_hand),
    true_or_false(
        "mini_royal",
        "the player has a suited A-K-Q",
        "the player has no suited A-K-Q",
        lambda outcome: outcome.hand == MINI_ROYAL,
    ),
    Fact(
        "six_card_hand",
        "the best five of the player's and the dealer's cards",
        FIVE_CARD_HANDS,
        lambda outcome: FIVE_CARD_HANDS[outcome.shared],
    ),
)


def bets(table: ThreeCardPoker) -> list[Bet[Showdown]]:
    pays = table.pays
    nets = {
        End.UNQUALIFIED: pays["ante"],
        End.WIN: pays["ante"] + pays["play"],
        End.TIE: Fraction(0),
        End.LOSE: Fraction(-2),
    }

    def paid_as(bet: str, outcome: Showdown) -> tuple[str, Fraction | None]:
        """A mini royal with no pay of its own is a straight flush."""
        own = _NAMES[outcome.hand]
        hand = own if f"{bet}.{own}" in pays else _plain_hand(outcome)
        return hand, pays.get(f"{bet}.{hand}")

    def ante(outcome: Showdown) -> Line:
        if outcome.end is End.FOLD:
            return Line("fold", Fraction(-1))
        hand, bonus = paid_as("ante-bonus", outcome)
        name = outcome.end.words if bonus is None else f"{hand}, {outcome.end.words}"
        return Line(name, nets[outcome.end] + (bonus or 0), Fraction(2))

    def pair_plus(outcome: Showdown) -> Line:
        hand, pay = paid_as("pair-plus", outcome)
        return LOSE if pay is None or outcome.end is End.FOLD else Line(hand, pay)

    def six_cards(outcome: Showdown) -> Line:
        pay = pays.get(f"{SIX_CARDS}.{FIVE_CARD_HANDS[outcome.shared]}")
        return LOSE if pay is None else Line(FIVE_CARD_HANDS[outcome.shared], pay)

    return [
        Bet("ante", ante, ruled=None),
        Bet("pair-plus", pair_plus, ruled=lambda outcome: outcome.end is not End.FOLD),
        *([Bet(SIX_CARDS, six_cards, ("6-card-bonus",))] if table.has_bonus else []),
    ]

"""Blackjack's table, and the terms in which theory and the engine say how a round ended."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from games.table import Seats, ShoeTable

BUST, BLACKJACK, SURRENDERED = 22, 23, 24
"""How a hand can end, other than on a total."""
DEALER_ENDS = range(17, 24)
NO_BLACKJACK = 0
"""In place of the dealer's end, where an outcome says no more than this."""
PAIRS = ("no pair", "mixed-colours", "same-colour", "same-suit")
POKER_HANDS = ("none", "flush", "straight", "three-of-a-kind", "straight-flush", "suited-trips")
POKER_BET = "21+3"
MOST_HANDS = 4
DOUBLING_TOTALS = {"any": range(22), "9-11": range(9, 12), "10-11": range(10, 12)}

NEXT_HAND, DEALERS_HAND = 254, 255
"""Stand between the hands of a stored deal."""

STAND, HIT, DOUBLE, SURRENDER = range(4)
"""A strategy holds `first` and `later` plays by dealer's card, softness and total, for hands of
two cards and of more. A hand that may not double takes the `later` play. `surrender` has the same
axes, and comes before `first`. `split` is by dealer's card and pair, and comes before both.
Aces are 1 and tens 10."""

_ONE_POKER_PAY = f"pays.{POKER_BET}"
USUAL_POKER_PAYS = dict(zip(POKER_HANDS[1:], (5, 10, 30, 40, 100), strict=True))
_TAKES = "dealer_blackjack_takes"
_OTHER_RULES = (
    *("hole_card", "surrender", "split_hands", "split_by", "resplit_aces"),
    *("double_after_split", "double_on", "split_cards"),
)


class Blackjack(ShoeTable):
    NOT_IN_THEORY = ShoeTable.NOT_IN_THEORY | {"split_cards"}
    OPTIONAL_KEYS: ClassVar[tuple[str, ...]] = (
        _ONE_POKER_PAY,
        *(f"{_ONE_POKER_PAY}.{hand}" for hand in USUAL_POKER_PAYS),
    )

    seats: Seats
    hit_soft_17: StrictBool
    dealer_blackjack_takes: Literal["all", "original"] | None = None
    """None with a peek, which ends the round before any stake is added."""
    strategy: Literal["basic"]
    hole_card: Literal["none", "peek"] = "none"
    surrender: Literal["none", "late"] = "none"
    split_hands: Annotated[StrictInt, Field(ge=2, le=MOST_HANDS)] = 2
    split_by: Literal["rank", "value"] = "rank"
    resplit_aces: StrictBool = False
    double_after_split: StrictBool = True
    double_on: Literal["any", "9-11", "10-11"] = "any"
    split_cards: Literal["in-turn", "at-once"] | None = None
    """When split hands get their second cards. It moves no odds, so only a forced deal needs it."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.resplit_aces and self.split_hands == 2:
            raise ValueError(
                "resplit_aces = true contradicts split_hands = 2, which allows no resplit. "
                "Set split_hands to 3 or 4, or resplit_aces to false."
            )
        if self.peeks and self.dealer_blackjack_takes:
            raise ValueError(
                f'{_TAKES} means nothing with hole_card = "peek": a dealer\'s blackjack ends the '
                f'round before any double or split. Remove {_TAKES}, or set hole_card = "none".'
            )
        if not self.peeks and not self.dealer_blackjack_takes:
            raise ValueError(f'hole_card = "none" needs {_TAKES}. Choose from "all", "original".')
        return self

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        # The keys take one order, whatever the file's, so that a stored table loads as an equal.
        usual = {**shipped, **_poker_pays(shipped, given)}
        usual |= {key: given[key] for key in _OTHER_RULES if key in given}
        if given.get("hole_card") == "peek" and given.get(_TAKES) is None:
            usual[_TAKES] = None
            usual["assumed"] = [key for key in shipped.get("assumed", ()) if key != _TAKES]
        elif usual[_TAKES] is None:  # the table starts from one with a peek
            usual[_TAKES] = "all"
        return usual

    @property
    def peeks(self) -> bool:
        return self.hole_card == "peek"

    def most_hands(self, points: int) -> int:
        """How many hands a seat may split a pair of these cards into."""
        return 2 if points == 1 and not self.resplit_aces else self.split_hands

    @property
    def poker_pays(self) -> dict[str, Fraction]:
        """Of 21+3, by hand. Empty if the table has no such bet."""
        pays = {
            hand: self.pays.get(f"{POKER_BET}.{hand}", self.pays.get(POKER_BET))
            for hand in POKER_HANDS[1:]
        }
        return {hand: pay for hand, pay in pays.items() if pay is not None}

    @property
    def details(self) -> frozenset[str]:
        """Which of an opening's optional fields this table's bets need."""
        needed = {*self.facts_used, *(["three_card_hand"] if self.poker_pays else [])}
        return frozenset(needed & Opening._field_defaults.keys())

    def cards_for(self, rounds: int) -> int:
        """Not a hard limit, but one that 1e13 rounds will not reach. See docs/stream.md."""
        hands = rounds * (self.seats + 1)
        return (29 * hands + math.isqrt(8100 * hands)) // 10 + 13 + 8 * (self.split_hands - 2)

    def cards_likely(self, rounds: int) -> int:
        hands = rounds * (self.seats + 1)
        return (29 * hands + math.isqrt(2500 * hands)) // 10 + 6 + 3 * (self.split_hands - 2)

    @property
    def usual_rounds(self) -> int:
        return max(1, self.rounds_within(self.shoe_size))


def _poker_pays(shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A table keeps one pay for 21+3, or else one for every hand. The form given last counts."""
    by_hand = {f"{_ONE_POKER_PAY}.{hand}": pay for hand, pay in USUAL_POKER_PAYS.items()}
    named = [k for k, pay in given.items() if pay is not None and k in (_ONE_POKER_PAY, *by_hand)]
    one_pay, bets = given.get(_ONE_POKER_PAY, shipped.get(_ONE_POKER_PAY)), given.get("bets")
    if one_pay is not None:
        if not named or named[-1] == _ONE_POKER_PAY:
            return {**dict.fromkeys(by_hand), _ONE_POKER_PAY: one_pay}
        by_hand = dict.fromkeys(by_hand, one_pay)
    elif not named and not (isinstance(bets, list | tuple) and POKER_BET in bets):
        return {}
    # A rule sheet that lists no suited trips pays them as any other three of a kind.
    if (trips := f"{_ONE_POKER_PAY}.three-of-a-kind") in named:
        by_hand[f"{_ONE_POKER_PAY}.suited-trips"] = given[trips]
    return {_ONE_POKER_PAY: None, **by_hand}


class Stakes(NamedTuple):
    """What became of a seat's money, in initial stakes. Doubles and splits make up to eight."""

    blackjacks: int
    won: int
    returned: int
    lost: int
    surrendered: int = 0


ONE_HAND = (
    Stakes(1, 0, 0, 0),
    Stakes(0, 0, 0, 0, 1),
    *(Stakes(0, stake, 0, 0) for stake in (1, 2)),
    *(Stakes(0, 0, stake, 0) for stake in (1, 2)),
    *(Stakes(0, 0, 0, stake) for stake in (1, 2)),
    Stakes(0, 0, 1, 1),
)
"""All that can become of a seat that does not split."""


class Ending(NamedTuple):
    """How the play came out."""

    stakes: Stakes
    dealer: int
    """17 to 21, BUST, BLACKJACK or NO_BLACKJACK. The dealer always plays the hand out."""
    resplit: bool = False

    def in_brief(self) -> "Ending":
        """Without the dealer's total after most splits, which would make thousands more."""
        told = self.dealer == BLACKJACK or (self.stakes in ONE_HAND and not self.resplit)
        return self if told else self._replace(dealer=NO_BLACKJACK)


class Opening(NamedTuple):
    """A seat's two cards and the dealer's first. An optional field is named after the fact that
    needs it, and is None at a table whose bets do not."""

    ace_shown: bool
    pair: int
    """A place in PAIRS."""
    three_card_hand: int | None = None
    """A place in POKER_HANDS."""
    dealer_card: int | None = None
    """From 1 for an ace to 10."""
    player_total: int | None = None
    suited: bool | None = None
    blackjack: bool | None = None

    def only(self, details: frozenset[str]) -> "Opening":
        return Opening(self.ace_shown, self.pair, **{key: getattr(self, key) for key in details})


class Hand(NamedTuple):
    """An outcome: what one seat had in one round."""

    ending: Ending
    opening: Opening


def has_plain_outcomes(table: Blackjack) -> bool:
    """Whether the table needs no outcome that the table `blackjack` lacks, and so shares its list.
    Any other table lists its endings in brief."""
    return table.split_hands == 2 and table.surrender == "none" and not table.details

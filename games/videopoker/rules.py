"""A video poker table, and its one bet. An outcome is 0 for a hand that pays nothing, or else one
more than the hand's place among the table's `hands`."""

import math
from collections.abc import Mapping
from importlib.resources import files
from itertools import combinations
from typing import Any, Literal, Self

from pydantic import model_validator

from games import cards
from games.bets import LOSE, Bet, for_one_line
from games.documents import flatten, misspelt, parse_toml
from games.numbers import ForOne
from games.table import Table
from games.videopoker.hands import DEUCE, EVERY_RANK, KINDS, PLURALS, PayingHand, hand_named
from rng.shape import Shape

JOKER = cards.DECK
CARD_NAMES = (*cards.CARD_NAMES, "Jk")
NOTHING = "nothing"
_USUAL_TABLE = {"none": "video-poker", "deuces": "deuces-wild", "joker": "joker-poker"}
_NEEDS = {
    "five-of-a-kind": ("deuces", "joker"),
    "wild-royal-flush": ("deuces", "joker"),
    "four-deuces": ("deuces",),
}
_LARGEST_WHOLE_PAY = 10**11
"""Theory adds up pays in 64 bits."""


class VideoPoker(Table):
    OPTIONAL_KEYS = ("pays.*",)
    EQUIPMENT_KEYS = frozenset({"wild"})

    pays: dict[str, ForOne]
    wild: Literal["none", "deuces", "joker"]

    @model_validator(mode="after")
    def _pays_name_hands(self) -> Self:
        for name, pay in self.pays.items():
            if not (hand := hand_named(name, pay)):
                raise ValueError(f"unknown key pays.{name}. {_advice(name)}")
            if pay and (fault := self._fault_of(hand)):
                raise ValueError(f"pays.{name} {fault}")
        for a, b in combinations(self.hands, 2):
            nested = a.kind != "pair" and (a.cases < b.cases or b.cases < a.cases)
            if a.kind == b.kind and a.cases & b.cases and not nested:
                raise ValueError(
                    f"pays.{a.name} and pays.{b.name} both claim some hands. Set one of them to 0"
                )
        if not self.hands:
            raise ValueError("pays has no hand that pays anything")
        if max(self.whole_pays) > _LARGEST_WHOLE_PAY:
            raise ValueError("pays has too many decimals for its largest prize. Round them")
        return self

    def _fault_of(self, hand: PayingHand) -> str | None:
        if self.wild not in (needs := _NEEDS.get(hand.kind, (self.wild,))):
            fix = " Four twos that are not wild are pays.four-2" if len(needs) == 1 else ""
            choices = " or ".join(f'"{wild}"' for wild in needs)
            return f'can never be dealt with wild = "{self.wild}". It needs {choices}.{fix}'
        if self.wild != "none" and hand.kind == "four-of-a-kind" and hand.kickers != EVERY_RANK:
            return 'names a kicker, which needs wild = "none"'
        if self.wild == "deuces" and hand.kind != "four-deuces" and hand.ranks == {DEUCE}:
            return 'can never be dealt with wild = "deuces". Write pays.four-deuces'
        return None

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """Each kind of wild card has its own usual pays, and a table has one lowest pair."""
        usual, wild = dict(shipped), str(given.get("wild"))
        if wild != shipped["wild"] and wild in _USUAL_TABLE:
            usual = {key: value for key, value in usual.items() if not key.startswith("pays.")}
            usual |= {f"pays.{name}": pay for name, pay in usual_pays(wild).items()}
        if any(map(_is_pair, given)):
            usual = {key: pay for key, pay in usual.items() if key in given or not _is_pair(key)}
        return usual

    @property
    def hands(self) -> list[PayingHand]:
        """Those that pay, from the lowest kind. Within a kind, the narrowest comes last. A hand
        whose every case has a narrower one is left out."""
        named = [hand for name, pay in self.pays.items() if pay and (hand := hand_named(name, pay))]
        named.sort(key=lambda hand: (list(KINDS).index(hand.kind), -len(hand.cases), hand.name))
        return [
            hand
            for hand in named
            if hand.cases.difference(
                *(e.cases for e in named if e.kind == hand.kind and e.cases < hand.cases)
            )
        ]

    @property
    def whole_pays(self) -> list[int]:
        """By outcome, in a unit that makes them all whole."""
        unit = math.lcm(*(hand.pays.denominator for hand in self.hands))
        return [0, *(int(hand.pays * unit) for hand in self.hands)]

    @property
    def deck(self) -> int:
        return cards.DECK + (self.wild == "joker")

    @property
    def shape(self) -> Shape:
        """Five cards to deal, and five to draw from."""
        return Shape(self.deck, 10, 1)


def usual_pays(wild: str) -> dict[str, Any]:
    name = f"{_USUAL_TABLE[wild]}.toml"
    return flatten(parse_toml(files(__package__).joinpath(name).read_text("utf-8"), name)["pays"])


def _is_pair(key: str) -> bool:
    return key == "pays.pair" or key.endswith("-or-better")


def _advice(name: str) -> str:
    if meant := misspelt(name, [*KINDS, *(f"{ranks}-or-better" for ranks in PLURALS)]):
        return f"Did you mean pays.{meant}?"
    return (
        f"Choose from {', '.join(KINDS)}, a lowest pair such as jacks-or-better, or a four or five "
        "of a kind by rank, such as four-A, four-2-4 or four-2-4-with-A-4."
    )


def spell(hand: bytes) -> str:
    return " ".join(CARD_NAMES[card] for card in hand)


def bets(table: VideoPoker) -> list[Bet[int]]:
    lines = [LOSE, *(for_one_line(hand.name, hand.pays) for hand in table.hands)]
    return [Bet("hand", lines.__getitem__, aliases=("main",))]

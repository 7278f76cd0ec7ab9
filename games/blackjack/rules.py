"""Blackjack's table, its outcomes, and what each bet pays on them."""

import math
from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple

from pydantic import StrictBool

from games import cards
from games.bets import LOSE, Bet, Line
from games.numbers import spell_amount
from games.table import Seats, ShoeTable

BUST, BLACKJACK = 22, 23
DEALER_ENDS = range(17, 24)
PAIRS = ("no pair", "mixed-colours", "same-colour", "same-suit")

NEXT_HAND, DEALERS_HAND = 254, 255
"""Stand between the hands of a stored deal."""

STAND, HIT, DOUBLE = 0, 1, 2
"""A strategy holds `first` and `later` plays by dealer's card, softness and total, for hands of
two cards and of more; and `split` by dealer's card and pair. Aces are 1 and tens 10."""


class Blackjack(ShoeTable):
    seats: Seats
    hit_soft_17: StrictBool
    dealer_blackjack_takes: Literal["all", "original"]
    strategy: Literal["basic"]

    def cards_for(self, rounds: int) -> int:
        """Not a hard limit, but one that 1e13 rounds will not reach. See docs/stream.md."""
        hands = rounds * (self.seats + 1)
        return (29 * hands + math.isqrt(8100 * hands)) // 10 + 13

    def cards_likely(self, rounds: int) -> int:
        hands = rounds * (self.seats + 1)
        return (29 * hands + math.isqrt(2500 * hands)) // 10 + 6

    @property
    def usual_rounds(self) -> int:
        return max(1, self.rounds_within(self.shoe_size))


class Stakes(NamedTuple):
    """What became of a seat's money, in initial stakes. Doubles and splits make up to four."""

    blackjacks: int
    won: int
    returned: int
    lost: int


class Hand(NamedTuple):
    stakes: Stakes
    dealer: int
    """17 to 21, BUST or BLACKJACK. The dealer always plays the hand out."""
    ace_shown: bool
    pair: int
    """A place in PAIRS."""


STAKES = tuple(
    Stakes(*each) for each in product(range(3), range(5), range(5), range(5)) if 1 <= sum(each) <= 4
)
OUTCOMES = tuple(
    Hand(*fields) for fields in product(STAKES, DEALER_ENDS, (False, True), range(len(PAIRS)))
)


def describe(hand: Hand) -> str:
    fates = ("paid as blackjack", "won", "returned", "lost")
    stakes = ", ".join(f"{n} {fate}" for n, fate in zip(hand.stakes, fates, strict=True) if n)
    dealer = {BUST: "busts", BLACKJACK: "has blackjack"}.get(hand.dealer, f"has {hand.dealer}")
    ace = " from an ace" if hand.ace_shown else ""
    return f"stakes: {stakes}; dealer {dealer}{ace}; {PAIRS[hand.pair]}"


def spell(deal: bytes) -> str:
    player, dealer = deal.split(bytes([DEALERS_HAND]))
    hands = " | ".join(map(cards.spell, player.split(bytes([NEXT_HAND]))))
    return f"player {hands}, dealer {cards.spell(dealer)}"


def score(hand: Hand) -> int:
    """In half stakes, at the usual pays."""
    return 3 * hand.stakes.blackjacks + 2 * (hand.stakes.won - hand.stakes.lost)


def bets(table: Blackjack) -> list[Bet[Hand]]:
    pays = table.pays

    def line(stakes: Stakes) -> Line:
        net = stakes.blackjacks * pays["blackjack"] + stakes.won * pays["main"] - stakes.lost
        if stakes == (1, 0, 0, 0):
            return Line("blackjack", net)
        name = f"{'win' if net > 0 else 'lose'} {spell_amount(abs(net))}" if net else "tie"
        return Line(f"{name} on {sum(stakes)} staked", net, Fraction(sum(stakes)))

    main = {stakes: line(stakes) for stakes in STAKES}
    pairs = [LOSE, *(Line(kind, pays[f"pairs.{kind}"]) for kind in PAIRS[1:])]
    insured = Line("win", pays["insurance"])

    def insurance(hand: Hand) -> Line | None:
        return (insured if hand.dealer == BLACKJACK else LOSE) if hand.ace_shown else None

    return [
        Bet("main", lambda hand: main[hand.stakes]),
        Bet("insurance", insurance, note="Its figures are per offer."),
        Bet("pairs", lambda hand: pairs[hand.pair]),
    ]

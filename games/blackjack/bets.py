"""What each of blackjack's bets pays on an outcome, and the facts that a pay rule may test."""

from fractions import Fraction
from functools import cache

from games.bets import LOSE, Bet, Line
from games.blackjack.rules import BLACKJACK, PAIRS, POKER_BET, POKER_HANDS, Blackjack, Hand, Stakes
from games.facts import Fact, true_or_false
from games.numbers import spell_amount

_ESTIMATED = (
    "Its house edge and RTP are exact. Its SD and hit rate, and the chance of each result after a "
    "resplit, are close estimates."
)
_PAIR_VALUES = ("none", *PAIRS[1:])
_DEALER_CARDS: tuple[str | int, ...] = ("ace", *range(2, 11))
FACTS: tuple[Fact[Hand], ...] = (
    Fact("pair", "the seat's pair", _PAIR_VALUES, lambda hand: _PAIR_VALUES[hand.opening.pair]),
    Fact(
        "three_card_hand",
        "the poker hand of the seat's two cards and the dealer's first",
        POKER_HANDS,
        lambda hand: POKER_HANDS[hand.opening.three_card_hand or 0],
    ),
    Fact(
        "dealer_card",
        "the value of the dealer's first card",
        _DEALER_CARDS,
        lambda hand: _DEALER_CARDS[(hand.opening.dealer_card or 1) - 1],
    ),
    Fact(
        "player_total",
        "the total of the seat's first two cards",
        range(4, 22),
        lambda hand: hand.opening.player_total or 0,
    ),
    true_or_false(
        "suited",
        "the seat's first two cards have one suit",
        "the seat's first two cards have different suits",
        lambda hand: bool(hand.opening.suited),
    ),
    true_or_false(
        "blackjack",
        "the seat has blackjack",
        "the seat has no blackjack",
        lambda hand: bool(hand.opening.blackjack),
    ),
)
"""All are of the first three cards, which no choice can move. A table's outcomes hold only the
facts that its rules test."""


def net_win(table: Blackjack, stakes: Stakes) -> Fraction:
    won = stakes.blackjacks * table.pays["blackjack"] + stakes.won * table.pays["main"]
    return won - stakes.lost - Fraction(stakes.surrendered, 2)


def bets(table: Blackjack) -> list[Bet[Hand]]:
    @cache
    def main(stakes: Stakes, resplit: bool) -> Line:
        net = net_win(table, stakes)
        if stakes == Stakes(1, 0, 0, 0) or stakes.surrendered:
            return Line("surrender" if stakes.surrendered else "blackjack", net)
        name = f"{'win' if net > 0 else 'lose'} {spell_amount(abs(net))}" if net else "tie"
        # Resplits have lines of their own, so that the chance of every other line stays exact.
        after = " after a resplit" if resplit else ""
        return Line(f"{name} on {sum(stakes)} staked{after}", net, Fraction(sum(stakes)))

    pairs = [LOSE, *(Line(kind, table.pays[f"pairs.{kind}"]) for kind in PAIRS[1:])]
    poker = [LOSE, *(Line(*each) for each in table.poker_pays.items())]
    insured = Line("win", table.pays["insurance"])

    def insurance(hand: Hand) -> Line | None:
        if not hand.opening.ace_shown:
            return None
        return insured if hand.ending.dealer == BLACKJACK else LOSE

    offered: list[Bet[Hand]] = [
        Bet(
            "main",
            lambda hand: main(hand.ending.stakes, hand.ending.resplit),
            note=_ESTIMATED if table.split_hands > 2 else None,
            ruled=None,
        ),
        Bet("insurance", insurance, note="Its figures are per offer.", ruled=None),
        Bet("pairs", lambda hand: pairs[hand.opening.pair]),
    ]
    if table.poker_pays:
        offered.append(Bet(POKER_BET, lambda hand: poker[hand.opening.three_card_hand or 0]))
    return offered

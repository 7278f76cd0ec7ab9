"""One seat's round, card by card, with any choices that the rules allow."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from games.blackjack import play
from games.blackjack.outcomes import digits, outcomes_of
from games.blackjack.rules import BUST, DEALER_ENDS, SURRENDERED, Blackjack
from games.cards import DECK

POINTS = [play.points(card) for card in range(DECK)]


class PlayedRound(NamedTuple):
    hands: list[list[int]]
    dealer: list[int]
    letters: str
    outcome: int
    needed: int
    """How many cards it takes, if the dealer draws only while a hand hangs on that."""


def hard_and_ace(hand: Sequence[int]) -> tuple[int, bool]:
    return sum(POINTS[card] for card in hand), min(hand) < 4


def total_of(hand: Sequence[int]) -> int:
    return play.best_total(*hard_and_ace(hand))


def end_of(hand: Sequence[int], split: bool) -> int:
    return play.finished(*hard_and_ace(hand), len(hand) == 2, split)


def allowed(table: Blackjack, hand: Sequence[int], hands: int) -> str:
    """The letters of the player's choices, if there are any."""
    total, two, split = total_of(hand), len(hand) == 2, hands > 1
    pair = two and play.split_class(table, hand[0]) == play.split_class(table, hand[1])
    letters = "P" if pair and hands < table.most_hands(POINTS[hand[0]]) else ""
    if total >= 21 or (split and POINTS[hand[0]] == 1):
        return letters
    if two and play.may_double(table, total, split):
        letters += "D"
    if two and play.may_surrender(table, total, split):
        letters += "R"
    return f"SH{letters}"


def play_round(
    table: Blackjack,
    players_card: Callable[[], int],
    dealers_card: Callable[[], int],
    choose: Callable[[Sequence[int], str], str],
) -> PlayedRound:
    """`choose` takes a hand and the letters that are allowed, and gives one of those."""
    first, dealer, second = players_card(), [dealers_card()], players_card()
    if table.peeks:
        dealer.append(dealers_card())
    hands, letters, ends = [[first, second]], "", list[tuple[int, int]]()
    no_play = table.peeks and play.ends_at_peek(table, POINTS[dealer[0]], POINTS[dealer[1]])
    while len(ends) < len(hands):
        hand = hands[len(ends)]
        if len(hand) == 1:
            hand.append(players_card())
        choices = "" if no_play else allowed(table, hand, len(hands))
        letters += (letter := choose(hand, choices) if choices else "")
        if letter == "P" and table.split_cards == "at-once":
            moved, hand[1] = hand[1], players_card()
            hands.insert(len(ends) + 1, [moved, players_card()])
        elif letter == "P":
            hands.append([hand.pop()])
        elif letter in ("H", "D"):
            hand.append(players_card())
        if letter not in ("P", "H"):
            end = SURRENDERED if letter == "R" else end_of(hand, len(hands) > 1)
            ends.append((end, 2 if letter == "D" else 1))
    at_first = len(dealer)
    while play.dealer_hits(table, *hard_and_ace(dealer)):
        dealer.append(dealers_card())
    needed = sum(map(len, hands)) + (len(dealer) if min(ends)[0] < BUST else at_first)
    theirs, listed = end_of(dealer, False), outcomes_of(table)
    fates = sum(digits(play.settle(table, *e, theirs, n > 0)) for n, e in enumerate(ends))
    code = listed.ending_codes[int(len(hands) > 2), fates, theirs - DEALER_ENDS[0]]
    code += listed.opening_codes[first, second, dealer[0]]
    return PlayedRound(hands, dealer, letters, int(code), needed)

"""The keys under which a logged hand that breaks this table's rules would be right."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from games.bets import Line
from games.blackjack import following, play
from games.blackjack.rules import (
    BLACKJACK,
    DOUBLING_TOTALS,
    MOST_HANDS,
    NEXT_HAND,
    POKER_BET,
    POKER_HANDS,
    USUAL_POKER_PAYS,
    Blackjack,
    Hand,
    Stakes,
)
from games.cards import DECK
from games.variants import DEALER_UNFINISHED, LoggedFault


def other_table(table: Blackjack, bet: str) -> str | None:
    if table.poker_pays or not re.search(r"21\W*(\+|plus)\W*3|21\W3", bet):
        return None
    return (
        f"Give the table its pays, such as --set pays.{POKER_BET}=9, or one for each hand, such as "
        f"--set pays.{POKER_BET}.flush=5."
    )


def variants(table: Blackjack, fault: LoggedFault) -> Iterator[str]:
    if fault.outcome is not None:
        yield from _pays(fault, fault.outcome)
        return
    hands = [
        bytes(c for c in hand if c < DECK)
        for hand in fault.deal["player"].split(bytes([NEXT_HAND]))
    ]
    dealer = [play.points(card) for card in fault.deal["dealer"] if card < DECK]
    actions = bytes(letter for letter in fault.deal["actions"] if chr(letter) in "HDPR")
    if not dealer or min(map(len, hands)) < 2:
        return
    unplayed = len(hands) == 1 and len(hands[0]) == 2
    match fault.cause:
        case following.WRONG_SPLIT:
            yield from _splits(table, [hand[0] for hand in hands])
        case following.WRONG_DOUBLE:
            yield from _doubles(table, hands, actions)
        case following.WRONG_SURRENDER if (
            unplayed and actions == b"R" and table.surrender == "none"
        ):
            yield 'surrender = "late"'
        case following.PLAYED_ON:
            yield 'hole_card = "none"'
        case following.OVERDRAWN if not table.hit_soft_17:
            if any(_is_soft_17(dealer[:n]) for n in range(len(dealer))):
                yield "hit_soft_17 = true"
        case following.STRAYED if unplayed and sorted(dealer) == [1, 10] and not table.peeks:
            yield 'hole_card = "peek"'
        case cause if cause == DEALER_UNFINISHED:
            if table.hit_soft_17 and _is_soft_17(dealer):
                yield "hit_soft_17 = false"
            if dealer in ([1], [10]) and not table.peeks:
                yield 'hole_card = "peek"'


def _is_soft_17(points: Sequence[int]) -> bool:
    return sum(points) == 7 and 1 in points


def _with_any_more(needed: Sequence[str], others: Sequence[str]) -> Iterator[str]:
    """The fewest keys first. Other rows of the log may need the others too."""
    for size in range(1, len(others) + 1):
        for keys in combinations(others, size):
            if needed and set(needed) <= set(keys):
                yield " and ".join(keys)


def _splits(table: Blackjack, firsts: Sequence[int]) -> Iterator[str]:
    points = {play.points(card) for card in firsts}
    if len(points) > 1 or len(firsts) > MOST_HANDS:
        return
    lacking = {}
    if table.split_hands < MOST_HANDS:
        lacking[f"split_hands = {MOST_HANDS}"] = len(firsts) > table.split_hands
    if table.split_by == "rank":
        lacking['split_by = "value"'] = len({card // 4 for card in firsts}) > 1
    if not table.resplit_aces:
        lacking["resplit_aces = true"] = points == {1} and len(firsts) > 2
    yield from _with_any_more([key for key, needed in lacking.items() if needed], list(lacking))


def _doubles(table: Blackjack, hands: Sequence[bytes], actions: bytes) -> Iterator[str]:
    letters, totals = actions.replace(b"P", b""), set()
    for hand in hands:
        if len(hand) > 2 and letters.startswith(b"D"):
            two = [play.points(card) for card in hand[:2]]
            totals.add(play.best_total(sum(two), 1 in two))
        letters = letters[len(hand) - 2 :]
    now, after_split = DOUBLING_TOTALS[table.double_on], "double_after_split = true"
    for limit, allowed in reversed(DOUBLING_TOTALS.items()):
        if len(allowed) >= len(now) and totals <= set(allowed):
            keys = [] if limit == table.double_on else [f'double_on = "{limit}"']
            if keys and (table.double_after_split or len(hands) == 1):
                yield keys[0]
            if not table.double_after_split:
                yield " and ".join([*keys, after_split])


def _pays(fault: LoggedFault, outcome: Hand) -> Iterator[str]:
    stakes, staked = outcome.ending.stakes, Fraction(sum(outcome.ending.stakes))
    if fault.bet == "main" and stakes == Stakes(1, 0, 0, 0):
        for pay in ("1.2", "1.5", "1"):
            if fault.was_paid(Line("blackjack", Fraction(pay))):
                yield f"pays.blackjack = {pay}"
    if fault.bet == "main" and outcome.ending.dealer == BLACKJACK and staked > 1:
        for takes, lost in (("original", Fraction(1)), ("all", staked)):
            if fault.was_paid(Line("lose", -lost, staked)):
                yield f'dealer_blackjack_takes = "{takes}"'
    if fault.bet == POKER_BET and (place := outcome.opening.three_card_hand):
        by_hand = ", ".join(f"{hand} = {pay}" for hand, pay in USUAL_POKER_PAYS.items())
        for pays, won in (("9", 9), (f"{{ {by_hand} }}", USUAL_POKER_PAYS[POKER_HANDS[place]])):
            if fault.was_paid(Line("win", Fraction(won))):
                yield f'pays."{POKER_BET}" = {pays}'

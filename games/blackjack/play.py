"""The dealer's rules and the settling of hands, as the rule sheet has them."""

from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALERS_HAND,
    DOUBLE,
    NEXT_HAND,
    Blackjack,
    Hand,
    Stakes,
)
from games.odds import Strategy


def best_total(hard: int, has_ace: bool) -> int:
    return hard + 10 if has_ace and hard <= 11 else hard


def dealer_hits(table: Blackjack, hard: int, has_ace: bool) -> bool:
    total = best_total(hard, has_ace)
    return total <= 16 or (total == 17 and total != hard and table.hit_soft_17)


def is_blackjack(total: int, two_cards: bool, split: bool) -> bool:
    return total == 21 and two_cards and not split


def finished(hard: int, has_ace: bool, two_cards: bool, split: bool) -> int:
    """A hand's total, BUST or BLACKJACK."""
    total = best_total(hard, has_ace)
    return BLACKJACK if is_blackjack(total, two_cards, split) else min(total, BUST)


def settle(table: Blackjack, hand: int, stake: int, dealer: int, second: bool) -> Stakes:
    """One hand, on one stake or two. `second` is for the second hand of a split."""
    if dealer == BLACKJACK and hand != BLACKJACK:
        taken = stake if table.dealer_blackjack_takes == "all" else 0 if second else 1
        return Stakes(0, 0, stake - taken, taken)
    if hand == BUST:
        return Stakes(0, 0, 0, stake)
    if hand == dealer:
        return Stakes(0, 0, stake, 0)
    if hand == BLACKJACK:
        return Stakes(1, 0, stake - 1, 0)
    if dealer == BUST or hand > dealer:
        return Stakes(0, stake, 0, 0)
    return Stakes(0, 0, 0, stake)


def pair_of(first: int, second: int) -> int:
    """A place in PAIRS."""
    if first // 4 != second // 4:
        return 0
    red = [card % 4 in (1, 2) for card in (first, second)]
    return 3 if first == second else 2 if red[0] == red[1] else 1


def decisions(strategy: Strategy, deal: bytes, outcome: Hand) -> str:
    player, dealer = deal.split(bytes([DEALERS_HAND]))
    hands = [[min(10, card // 4 + 1) for card in hand] for hand in player.split(bytes([NEXT_HAND]))]
    shown, told = min(10, dealer[0] // 4 + 1), []
    for hand in hands:
        hard, total = sum(hand[:2]), best_total(sum(hand[:2]), 1 in hand[:2])
        doubled = len(hand) == 3 and strategy["first"][shown, int(total > hard), total] == DOUBLE
        final = best_total(sum(hand), 1 in hand)
        draws = ["double"] if doubled else ["hit"] * (len(hand) - 2)
        told.append(", ".join([*draws, f"{'bust' if final > 21 else 'stand'} on {final}"]))
    return "; ".join(["split", *told] if len(hands) > 1 else told)

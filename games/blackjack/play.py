"""The dealer's rules and the settling of hands, as the rule sheet has them."""

from collections.abc import Sequence

import numpy as np

from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALERS_HAND,
    DOUBLE,
    DOUBLING_TOTALS,
    NEXT_HAND,
    POKER_HANDS,
    STAND,
    SURRENDER,
    SURRENDERED,
    Blackjack,
    Hand,
    Stakes,
)
from games.odds import Strategy
from rng.arrays import Array


def points(card: int) -> int:
    """An ace counts 1, and a face card 10."""
    return min(10, card // 4 + 1)


def best_total(hard: int, has_ace: bool) -> int:
    return hard + 10 if has_ace and hard <= 11 else hard


def dealer_hits(table: Blackjack, hard: int, has_ace: bool) -> bool:
    total = best_total(hard, has_ace)
    return total <= 16 or (total == 17 and total != hard and table.hit_soft_17)


def ends_at_peek(table: Blackjack, shown: int, hole: int) -> bool:
    """Whether the dealer finds a blackjack, so that nobody plays. The cards are in points."""
    return table.peeks and {shown, hole} == {1, 10}


def split_class(table: Blackjack, card: int) -> int:
    """Two cards may be split if this is the same for both."""
    return points(card) if table.split_by == "value" else card // 4


def may_double(table: Blackjack, total: int, split: bool) -> bool:
    """On two cards. A soft hand counts its ace as eleven, so A-8 is not 9."""
    return total in DOUBLING_TOTALS[table.double_on] and (table.double_after_split or not split)


def may_surrender(table: Blackjack, total: int, split: bool) -> bool:
    """On two cards."""
    return table.surrender == "late" and total < 21 and not split


def is_blackjack(total: int, two_cards: bool, split: bool) -> bool:
    return total == 21 and two_cards and not split


def finished(hard: int, has_ace: bool, two_cards: bool, split: bool) -> int:
    """A hand's total, BUST or BLACKJACK."""
    total = best_total(hard, has_ace)
    return BLACKJACK if is_blackjack(total, two_cards, split) else min(total, BUST)


def settle(table: Blackjack, hand: int, stake: int, dealer: int, second: bool) -> Stakes:
    """One hand, on one stake or two. `second` is for each hand of a split but the first."""
    if dealer == BLACKJACK and hand != BLACKJACK:
        taken = stake if table.dealer_blackjack_takes == "all" else 0 if second else 1
        return Stakes(0, 0, stake - taken, taken)
    if hand == SURRENDERED:
        return Stakes(0, 0, 0, 0, 1)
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


def poker_hand(ranks: Sequence[int], flush: bool) -> int:
    """A place in POKER_HANDS. An ace, which is rank 0, plays high or low.

    >>> [POKER_HANDS[poker_hand(ranks, False)] for ranks in ((0, 1, 2), (11, 12, 0), (12, 0, 1))]
    ['straight', 'straight', 'none']
    """
    low, middle, high = sorted(ranks)
    if low == high:
        name = "suited-trips" if flush else "three-of-a-kind"
    elif (middle, high) == (low + 1, low + 2) or (low, middle, high) == (0, 11, 12):
        name = "straight-flush" if flush else "straight"
    else:
        name = "flush" if flush else "none"
    return POKER_HANDS.index(name)


def first_plays(table: Blackjack, strategy: Strategy) -> Array:
    """What the strategy does with two cards that it does not split, as far as the rules allow. By
    whether the hand comes from a split, the dealer's card, softness and total."""
    first, later = strategy["first"], strategy["later"]
    charts = []
    for split in (False, True):
        doubles, surrenders = (
            np.array([may(table, total, split) for total in range(22)])
            for may in (may_double, may_surrender)
        )
        chart = np.where((first == DOUBLE) & ~doubles, later, first)
        charts.append(np.where((strategy["surrender"] > 0) & surrenders, SURRENDER, chart))
    return np.array(charts, np.uint8)


def decisions(table: Blackjack, strategy: Strategy, deal: bytes, outcome: Hand) -> str:
    player, dealer = deal.split(bytes([DEALERS_HAND]))
    hands = [list(map(points, hand)) for hand in player.split(bytes([NEXT_HAND]))]
    shown, hole = map(points, dealer[:2])
    if ends_at_peek(table, shown, hole):
        return "no play: the dealer has blackjack"
    split = len(hands) > 1
    chart = first_plays(table, strategy)[int(split), shown]
    told = [f"split to {len(hands)} hands" if len(hands) > 2 else "split"] if split else []
    for hand in hands:
        hard, total = sum(hand[:2]), best_total(sum(hand[:2]), 1 in hand[:2])
        first = STAND if split and hand[0] == 1 else chart[int(total > hard), total]
        final = best_total(sum(hand), 1 in hand)
        draws = ["double"] if first == DOUBLE else ["hit"] * (len(hand) - 2)
        last = "surrender" if first == SURRENDER else "bust" if final > 21 else "stand"
        told.append(", ".join([*draws, f"{last} on {final}"]))
    return "; ".join(told)

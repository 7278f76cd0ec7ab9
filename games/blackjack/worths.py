"""What each bet is worth as its cards come, at best play from an endless shoe. Luck needs these
only to be roughly right."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from games.bets import Settlement
from games.blackjack import play
from games.blackjack.bets import net_win
from games.blackjack.outcomes import outcomes_of
from games.blackjack.rules import BLACKJACK, DEALER_ENDS, SURRENDERED, Blackjack
from games.cards import DECK
from rng.arrays import Array, Floats

TO_HIT, TO_DOUBLE, AFTER_SPLIT = range(3)
"""The kinds of draw."""
_POINTS = tuple(min(10, rank + 1) for rank in range(13))
_RANKS = range(len(_POINTS))
_EITHER = (False, True)


class MainWorths(NamedTuple):
    """What the main bet is worth after each rank, which is every table's last axis."""

    up: Floats
    first: Floats
    """By the dealer's rank."""
    second: Floats
    """By the dealer's rank and the player's first."""
    peek: Floats
    """By the dealer's rank and both of the player's. It is what a peek at the hole card tells."""
    draw: Floats
    """By the dealer's rank, whether the hand is a later one of a split, the kind of draw, the hard
    total and an ace."""
    dealer: Floats
    """By whether the hand is a later one, its end and its stakes; then by the dealer's hard total,
    an ace, and whether this is the dealer's second card."""
    insured: Floats
    """What insurance is worth, after the dealer's second card."""


class SideWorths(NamedTuple):
    """The same by bet and then by card, for the bets that the first three cards settle."""

    up: Floats
    first: Floats
    second: Floats
    early: Array
    """Whether the first two of those cards move the bet's worth at all."""


def side_worths(table: Blackjack, bets: Sequence[Settlement]) -> SideWorths:
    codes = outcomes_of(table).opening_codes.transpose(2, 0, 1)
    second = np.empty((len(bets), DECK, DECK, DECK))
    for place, bet in enumerate(bets):
        second[place] = np.array([float(line.net) for line in bet.lines])[bet.line_of[codes]]
    first = second.mean(axis=3)
    return SideWorths(first.mean(axis=2), first, second, np.ptp(first, axis=(1, 2)) > 1e-9)


def _after(hard: int, ace: bool) -> list[tuple[int, bool]]:
    return [(hard + points, ace or points == 1) for points in _POINTS]


def _after_dealers_cards(table: Blackjack) -> Floats:
    nets = np.zeros((2, SURRENDERED + 1, 3, len(DEALER_ENDS)))
    for second, end, stake, theirs in product((0, 1), range(SURRENDERED + 1), (1, 2), DEALER_ENDS):
        fate = play.settle(table, end, stake, theirs, bool(second))
        nets[second, end, stake, theirs - DEALER_ENDS[0]] = net_win(table, fate)

    @cache
    def dealer_ends(hard: int, ace: bool, second_card: bool) -> Floats:
        """By the dealer's next rank: the chance of each of DEALER_ENDS."""
        return np.array(
            [
                dealer_ends(*state, False).mean(axis=0)
                if play.dealer_hits(table, *state)
                else np.equal(DEALER_ENDS, play.finished(*state, second_card, False))
                for state in _after(hard, ace)
            ],
            float,
        )

    ends = np.array([dealer_ends(*each) for each in product(range(1, 17), _EITHER, _EITHER)])
    dealer = np.zeros((*nets.shape[:3], 17, 2, 2, len(_POINTS)))
    dealer[:, :, :, 1:] = np.einsum("abcd,efghd->abcefgh", nets, ends.reshape(16, 2, 2, 13, -1))
    return dealer


def main_worths(table: Blackjack) -> MainWorths:
    dealer = _after_dealers_cards(table)
    found = np.array([[play.ends_at_peek(table, up, hole) for hole in _POINTS] for up in _POINTS])
    standing = [
        dealer[:, :, :, points, int(points == 1), 1].compress(~found[up], axis=-1).mean(axis=-1)
        for up, points in enumerate(_POINTS)
    ]

    @cache
    def draws(up: int, second: int, kind: int, hard: int, ace: bool) -> list[float]:
        """With no resplit."""
        split, stake = kind == AFTER_SPLIT, 1 + (kind == TO_DOUBLE)
        if kind == TO_DOUBLE or (split and ace):
            finals = (play.finished(*state, split, split) for state in _after(hard, ace))
            return [standing[up][second, end, stake] for end in finals]
        return [best(up, second, *state, split, split) for state in _after(hard, ace)]

    def mean(up: int, second: int, kind: int, hard: int, ace: bool) -> float:
        return sum(draws(up, second, kind, hard, ace)) / len(_POINTS)

    def draws_or_resplits(up: int, second: int, kind: int, hard: int, ace: bool) -> list[float]:
        """However many hands the seat has. So the luck of a resplit hardly depends on which
        hand drew the card, which a log need not tell."""
        kept = draws(up, second, kind, hard, ace)
        if kind != AFTER_SPLIT or table.most_hands(hard) == 2:
            return kept
        again = mean(up, second, kind, hard, ace) + mean(up, 1, kind, hard, ace)
        return [max(w, again) if p == hard else w for w, p in zip(kept, _POINTS, strict=True)]

    def best(up: int, second: int, hard: int, ace: bool, two_cards: bool, split: bool) -> float:
        total, ends = play.best_total(hard, ace), [play.finished(hard, ace, two_cards, split)]
        if two_cards and play.may_surrender(table, total, split):
            ends.append(SURRENDERED)
        kinds = [TO_HIT] if hard < 21 else []
        if two_cards and play.may_double(table, total, split):
            kinds.append(TO_DOUBLE)
        stops: list[float] = [standing[up][second, end, 1] for end in ends]
        return max([*stops, *(mean(up, second, kind, hard, ace) for kind in kinds)])

    def dealt(up: int, one: int, two: int) -> float:
        kept = best(up, 0, _POINTS[one] + _POINTS[two], 0 in (one, two), True, False)
        if play.split_class(table, 4 * one) != play.split_class(table, 4 * two):
            return kept
        hands = (
            draws_or_resplits(up, hand, AFTER_SPLIT, _POINTS[one], one == 0) for hand in (0, 1)
        )
        return max(kept, sum(sum(each) / len(_POINTS) for each in hands))

    in_play = np.array([dealt(*ranks) for ranks in product(_RANKS, repeat=3)]).reshape(13, 13, 13)
    ends = [play.finished(a + b, 1 in (a, b), True, False) for a, b in product(_POINTS, repeat=2)]
    beaten = np.where(np.equal(ends, BLACKJACK), 0.0, -1.0).reshape(13, 13, 1)
    peek = np.where(found[:, None, None], beaten, in_play[..., None])
    second_card = in_play + (peek - in_play[..., None]).mean(axis=-1)
    states = product(_RANKS, (0, 1), range(3), range(22), _EITHER)
    return MainWorths(
        second_card.mean(axis=(1, 2)),
        second_card.mean(axis=2),
        second_card,
        peek,
        np.array([draws_or_resplits(*each) for each in states]).reshape(13, 2, 3, 22, 2, 13),
        dealer,
        np.array([float(table.pays["insurance"]) if p == 10 else -1 for p in _POINTS]),
    )

"""A logged round of poker against a dealer.

A dealer's cards that the log leaves out are made up from the rest of the deck, by a hash of the
round's id and cards. They settle no bet. But an honest deal, completed so, has exactly the odds
of theory, whichever hands the players chose to fold.
"""

import math
from collections.abc import Callable

import numpy as np

from games.cards import DECK, NO_CARD
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.rounds import Engine
from games.showdown import End
from rng.arrays import Array, Bytes
from rng.jit import inline, kernel

ROLES = ("players' cards", "dealer's cards")
COLUMNS = ("player", "dealer", "actions")
PLAY, FOLD = b"PF"
UP_CARD, FOLDED, PLAYED, AT_BEST, HIDES, SORTS = range(5, 11)
"""A hand's record, after the player's cards: the dealer's first card as logged, whether the player
folded, the outcome without a fold and at best play, and whether this log hides that first card or
sorts the dealer's hand."""

_CONTESTS = np.array([end for end in End if end is not End.FOLD])


def judge_with(size: int, best: Engine, always: Engine, shows: bool) -> Callable[[Hands], Ruling]:
    """`best` plays by the table's strategy, and `always` never folds. With `shows`, players see
    the dealer's first card before they choose."""

    def judge(hands: Hands) -> Ruling:
        held, shown = lengths(hands.player), lengths(hands.dealer)
        packets = np.hstack([hands.player[:, :size], hands.dealer[:, :size]])
        _complete(packets, np.append(np.flatnonzero(hands.opens), len(packets)), hands.salt)
        played = always(packets).outcomes.astype(np.int32)
        lowest = played - played % len(End)
        outcomes = np.where((shown == size)[:, None], played, lowest + _CONTESTS)
        outcomes = np.where(hands.actions[:, :1] == FOLD, lowest + End.FOLD, outcomes)
        breaches = [
            Breach("wrong-draw", f"A player's hand does not hold {size} cards", held != size),
            Breach("wrong-draw", f"The dealer's hand holds over {size} cards", shown > size),
        ]
        cards = packets.copy()
        cards[~hands.closes, size:] = NO_CARD
        roles = np.tile(np.arange(2, dtype=np.uint8).repeat(size), (len(cards), 1))
        dealt, blind = best(packets).outcomes[:, 0], int((shown == 0).sum()) * shows
        sorts = shows and _looks_sorted(hands.dealer[hands.opens & (shown == size), :size])
        records = np.zeros((len(packets), 16), np.uint8)
        records[:, :size], records[:, UP_CARD] = packets[:, :size], hands.dealer[:, 0]
        records[:, FOLDED], records[:, PLAYED] = hands.actions[:, 0] == FOLD, played[:, 0]
        records[:, AT_BEST], records[:, SORTS] = dealt, sorts
        records[:, HIDES] = hides_too_many(blind, len(packets))
        return Ruling(
            settled(outcomes, breaches),
            breaches,
            dealt,
            packets,
            cards,
            roles,
            blind,
            len(packets) * sorts,
            records,
        )

    return judge


def hides_too_many(hidden: int, hands: int) -> bool:
    """Whether so many hands hide a card that the player saw, that the rest are no fair sample.
    A few move a count by a small part of its SD, and must not switch any test off."""
    return hidden > math.sqrt(hands) / 10


def _looks_sorted(dealers: Bytes) -> bool:
    """In the order dealt, two ranks or suits stand as often one way round as the other. Sorted by
    any rule, they mostly stand one way. A few hands look sorted too, which is the safe side."""
    for kinds, count in ((dealers >> 2, 13), (dealers & 3, 4)):
        pairs = np.bincount(kinds[:, 1] * count + kinds[:, -1], minlength=count**2)
        pairs = pairs.reshape(count, count)
        if np.abs(pairs - pairs.T).sum() >= pairs.sum() - pairs.trace():
            return True
    return False


@inline
def _below(state: Array, bound: int) -> int:
    """SplitMix64. Its bias over so small a range is under one part in 2^58."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((word ^ word >> np.uint64(31)) % np.uint64(bound)))


@kernel
def _complete(packets: Bytes, starts: Array, salt: Array) -> None:
    """Also shuffles each hand, since a log may have sorted it."""
    size, state = packets.shape[1] // 2, np.zeros(1, np.uint64)
    for number in range(len(starts) - 1):
        first, stop = starts[number], starts[number + 1]
        used = 0
        for row in range(first, stop):
            for card in packets[row]:
                used |= 1 << card if card != NO_CARD else 0
        # Ids alone would give every log that counts from 1 the same made-up cards and orders.
        state[0] = salt[first] ^ np.uint64(used) * np.uint64(0xD6E8FEB86659FD93)
        for row in range(first, stop):
            for at in range(0, 2 * size if row == first else size, size):
                for place in range(size):
                    while packets[row, at + place] == NO_CARD:
                        card = _below(state, DECK)
                        if not used >> card & 1 or used == (1 << DECK) - 1:
                            packets[row, at + place], used = card, used | 1 << card
                    here, other = at + place, at + _below(state, place + 1)
                    packets[row, here], packets[row, other] = (
                        packets[row, other],
                        packets[row, here],
                    )
            for place in range(size, 2 * size):
                packets[row, place] = packets[first, place]

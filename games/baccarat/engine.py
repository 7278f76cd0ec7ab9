"""Deals baccarat from shuffled shoes."""

from itertools import product

import numpy as np

from games.baccarat.rules import Baccarat, finish
from games.cards import DECK
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load, store

_PLAYER_DRAWS, _BANKER_DRAWS = 2, 1
_ABREAST = 8


def _endings(table: Baccarat) -> Array:
    """By each side's first points added up, and the next two cards' points: the outcome's code,
    over twelve. The remainder is what the ranks of the first four cards decide."""
    endings = np.zeros((10, 10, 10, 10), np.uint16)
    for player, banker, fifth, sixth in product(range(10), repeat=4):
        coup = finish(table, player, banker, fifth, sixth)
        drew = _PLAYER_DRAWS * coup.player_drew + _BANKER_DRAWS * coup.banker_drew
        endings[player, banker, fifth, sixth] = 40 * coup.player + 4 * coup.banker + drew
    # Two cards' points add up to 18. Repeating the rows spares the kernel a division.
    return np.tile(endings, (2, 2, 1, 1))[:19, :19].ravel()


def _parts() -> Array:
    """By two cards read as one word: what they add to a place in the table of endings.

    Row 0 is for a card to each side, with Dragon's result in its two low bits. Row 1 is for the
    fifth and sixth cards.
    """
    later, earlier = np.ogrid[:DECK, :256]
    ranks = earlier // 4, later // 4
    first, second = (np.where(rank < 9, rank + 1, 0) for rank in ranks)
    dragon = 1 + np.sign(ranks[0] - ranks[1])
    rows = 4 * (1900 * first + 100 * second) + dragon, 10 * first + second
    return np.array(rows, np.uint32).reshape(2, -1)


def engine(table: Baccarat, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Baccarat, strategy: Strategy) -> Dealer:
    endings, parts = _endings(table), _parts()
    opening, cut = table.opening_rounds, table.cut_card or 0
    longest = max(opening, -(-cut // 4))

    def play(shoes: Array) -> Rounds:
        outcomes = np.empty((len(shoes), longest), np.uint16)
        deals = np.empty((len(shoes), longest, 6), np.uint8)
        played = np.zeros(len(shoes), np.int64)
        _play(shoes, endings, parts, opening, cut, outcomes, deals, played)
        if not cut:
            return Rounds(outcomes.reshape(-1, 1), deals.reshape(-1, 6))
        real = np.flatnonzero(np.arange(longest) < played[:, None])
        return Rounds(
            outcomes.reshape(-1, 1).take(real, axis=0),
            deals.reshape(-1, 6).take(real, axis=0),
            places=(real % longest).astype(np.uint8),
        )

    return play


@kernel
def _play(
    shoes: Bytes,
    endings: Array,
    parts: Array,
    opening: int,
    cut: int,
    out: Array,
    deals: Bytes,
    played: Array,
) -> None:
    """Plays each shoe by `rules.finish`, for `opening` rounds and on up to the `cut` card. It fills
    `out` and `deals` by shoe and round, and counts each shoe's rounds in `played`.

    A round is two look-ups: in `_parts` for its cards, and in `_endings` for how it ends. Where a
    round starts hangs on the round before, so several shoes are played abreast.
    """
    depth, longest = shoes.shape[1], out.shape[1]
    cards, codes, rows = shoes.ravel(), out.ravel(), deals.ravel()
    dealt = np.empty(_ABREAST, np.int64)
    for first in range(0, len(shoes), _ABREAST):
        dealt[:] = 0
        for place in range(longest):
            for lane in range(min(_ABREAST, len(shoes) - first)):
                if place >= opening and dealt[index(lane)] >= cut:
                    continue
                at = index((first + lane) * depth + dealt[index(lane)])
                four, two = load(cards, at, np.uint32), load(cards, at + index(4), np.uint16)
                first_two, next_two = parts[0, four & 0xFFFF], parts[0, four >> 16]
                ending = endings[index((first_two >> 2) + (next_two >> 2) + parts[1, two])]
                drawn = (ending & 1) + (ending >> 1 & 1)
                dealt[index(lane)] += 4 + drawn

                row = index((first + lane) * longest + place)
                unlike = four ^ four >> 16
                pairs = 6 * (unlike & 0x00FC == 0) + 3 * (unlike & 0xFC00 == 0)
                codes[row] = 12 * ending + pairs + (first_two & 3)
                store(rows, row * index(6), four)
                store(rows, row * index(6) + index(4), np.uint16(two | 0xFFFF << 8 * drawn))
                played[index(first + lane)] = place + 1

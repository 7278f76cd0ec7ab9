"""Deals baccarat from shuffled shoes."""

from itertools import product

import numpy as np

from games.baccarat.rules import Baccarat, finish
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load, store

_PLAYER_DRAWS, _BANKER_DRAWS = 2, 1
_ABREAST = 8
_UNDRAWN = np.array([0xFFFF, 0xFF00, 0], np.uint16)
"""By how many cards were drawn: what fills the rest of a stored deal."""
_B = np.uint8


def _endings(table: Baccarat) -> Array:
    """By each side's first total, and the next two cards' points: four times the outcome's code,
    plus how many cards were drawn. The ranks of the first four cards add up to 11 to the code."""
    endings = np.zeros((10, 10, 10, 10), np.uint16)
    for player, banker, fifth, sixth in product(range(10), repeat=4):
        coup = finish(table, player, banker, fifth, sixth)
        drew = _PLAYER_DRAWS * coup.player_drew + _BANKER_DRAWS * coup.banker_drew
        code = 12 * (40 * coup.player + 4 * coup.banker + drew)
        endings[player, banker, fifth, sixth] = 4 * code + coup.player_drew + coup.banker_drew
    return endings.ravel()


def engine(table: Baccarat, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Baccarat, strategy: Strategy) -> Dealer:
    endings = _endings(table)
    opening, cut = table.opening_rounds, table.cut_card or 0
    longest = max(opening, -(-cut // 4))

    def play(shoes: Array) -> Rounds:
        outcomes = np.empty((len(shoes), longest), np.uint16)
        deals = np.empty((len(shoes), longest, 6), np.uint8)
        played = np.zeros(len(shoes), np.int64)
        _play(shoes, endings, opening, cut, outcomes, deals, played)
        if not cut:
            return Rounds(outcomes.reshape(-1, 1), deals.reshape(-1, 6))
        real = np.flatnonzero(np.arange(longest) < played[:, None])
        return Rounds(
            outcomes.reshape(-1, 1).take(real, axis=0),
            deals.reshape(-1, 6).take(real, axis=0),
            places=(real % longest).astype(np.uint8),
        )

    return play


@inline
def _last_digit(total: np.uint8) -> np.uint8:
    """Of a total under 20. A byte that would fall below zero wraps round, and is then larger."""
    return min(total, _B(total - _B(10)))


@inline
def _read_ahead(cards: Bytes, points: Bytes, places: Array, extras: Bytes) -> None:
    """For a round that would start at each card: its place in `_endings`, and what the pairs and
    Dragon's result add to its code. Most go unused, but vector instructions do many at once."""
    for at in range(len(cards)):
        rank = _B(cards[index(at)] >> _B(2))
        points[index(at)] = _B(rank + _B(1)) if rank < _B(9) else _B(0)
    for at in range(len(cards) - 5):
        player = _last_digit(_B(points[index(at)] + points[index(at + 2)]))
        banker = _last_digit(_B(points[index(at + 1)] + points[index(at + 3)]))
        further = _B(_B(10) * points[index(at + 4)] + points[index(at + 5)])
        places[index(at)] = np.uint16(100) * _B(_B(10) * player + banker) + further
    for at in range(len(cards) - 5):
        one, two = _B(cards[index(at)] >> _B(2)), _B(cards[index(at + 1)] >> _B(2))
        pairs = 6 * (one == _B(cards[index(at + 2)] >> _B(2)))
        pairs += 3 * (two == _B(cards[index(at + 3)] >> _B(2)))
        extras[index(at)] = pairs + (one >= two) + (one > two)


@kernel
def _play(
    shoes: Bytes, endings: Array, opening: int, cut: int, out: Array, deals: Bytes, played: Array
) -> None:
    """Plays each shoe by `rules.finish`, for `opening` rounds and on up to the `cut` card. It fills
    `out` and `deals` by shoe and round, and counts each shoe's rounds in `played`.

    A round is one look-up in `_endings`. Where it starts hangs on the round before, so several
    shoes are played abreast.
    """
    depth, longest = shoes.shape[1], out.shape[1]
    points, extras = np.empty(_ABREAST * depth, _B), np.empty(_ABREAST * depth, _B)
    places, next_card = np.empty(_ABREAST * depth, np.uint16), np.empty(_ABREAST, np.uint64)
    for first in range(0, len(shoes), _ABREAST):
        lanes, cards = min(_ABREAST, len(shoes) - first), shoes.ravel()[first * depth :]
        codes, rows = out.ravel()[first * longest :], deals.ravel()[first * longest * 6 :]
        _read_ahead(cards[: lanes * depth], points, places, extras)
        for lane in range(lanes):
            next_card[lane], played[first + lane] = lane * depth, opening
        for place in range(longest):
            for lane in range(lanes):
                at, row = next_card[index(lane)], index(lane * longest + place)
                if place >= opening:
                    if at >= lane * depth + cut:
                        continue
                    played[first + lane] += 1
                ending = np.uint64(endings[places[at]])
                drawn = ending & np.uint64(3)
                next_card[index(lane)] = at + np.uint64(4) + drawn
                codes[row] = (ending >> np.uint64(2)) + extras[at]
                two = np.uint16(load(cards, at + index(4), np.uint16) | _UNDRAWN[drawn])
                store(rows, row * index(6), load(cards, at, np.uint32))
                store(rows, row * index(6) + index(4), two)

"""Counts every ordered deal of six cards from a full shoe."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import product

from games.baccarat.rules import Baccarat, Coup
from games.odds import Theory

_VALUE = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0)

Opening = tuple[tuple[int, ...], tuple[int, ...]]
"""The values of Player's two cards and of Banker's."""


def theory(table: Baccarat) -> Theory:
    ways: Counter[Coup] = Counter()
    for opening, side_bets in _openings(table.decks).items():
        for ending, later in _endings(table, opening).items():
            for sides, earlier in side_bets.items():
                ways[Coup(*ending, *sides)] += earlier * later
    return Theory(+ways, math.perm(52 * table.decks, 6))


def _openings(decks: int) -> dict[Opening, Counter[tuple[bool, bool, int]]]:
    """Ways to the first four cards, by their values and by what their ranks decide."""
    openings: dict[Opening, Counter[tuple[bool, bool, int]]] = {}
    for ranks in product(range(13), repeat=4):
        ways = math.prod(4 * decks - ranks[:i].count(rank) for i, rank in enumerate(ranks))
        p1, b1, p2, b2 = ranks
        player, banker = sorted((_VALUE[p1], _VALUE[p2])), sorted((_VALUE[b1], _VALUE[b2]))
        sides = (p1 == p2, b1 == b2, (p1 > b1) - (p1 < b1))
        openings.setdefault((tuple(player), tuple(banker)), Counter())[sides] += ways
    return openings


def _endings(table: Baccarat, opening: Opening) -> Counter[tuple[int, int, bool, bool]]:
    """Ways to the fifth and sixth cards, whether or not they are dealt, by how the hands end."""
    shoe = [4 * table.decks * _VALUE.count(value) for value in range(10)]
    for value in opening[0] + opening[1]:
        shoe[value] -= 1
    left = sum(shoe)
    player, banker = sum(opening[0]) % 10, sum(opening[1]) % 10

    def draw(total: int) -> Iterator[tuple[int, int, int]]:
        for value, copies in enumerate(shoe):
            shoe[value] -= 1
            yield value, (total + value) % 10, copies
            shoe[value] += 1

    ends: Counter[tuple[int, int, bool, bool]] = Counter()
    if player > 7 or banker > 7 or (player > 5 and banker > 5):
        ends[player, banker, False, False] = left * (left - 1)
    elif player > 5:
        for _, total, copies in draw(banker):
            ends[player, total, False, True] += copies * (left - 1)
    else:
        for third, final, copies in draw(player):
            if third not in table.banker_draws[str(banker)]:
                ends[final, banker, True, False] += copies * (left - 1)
                continue
            for _, total, more in draw(banker):
                ends[final, total, True, True] += copies * more
    return ends

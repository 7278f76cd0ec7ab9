"""A casino's log of one seat, made by our own engines: a main bet, and mostly one more."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from certify.jobs.run.blocks import deal_rounds
from certify.jobs.run.origins import Seeded
from games.blackjack.rules import DEALERS_HAND, DOUBLE, NEXT_HAND
from games.cards import DECK, NO_CARD, spell
from games.layout import Layout, lay_out
from games.odds import Strategy
from games.rounds import Rounds
from games.table import Table
from rng.arrays import Array
from rng.shape import Shape
from rng.stream import DEFAULT_GENERATOR, open_stream

BETS_A_ROUND = 2
_STAKES = np.array([1, 1, 2, 5, 5, 10, 25, 100])
_START, _SPAN = np.datetime64("2024-01-01", "s"), 90 * 86_400
_CARDS = pa.array([spell([card]) if card < DECK else None for card in range(256)])

Deals: TypeAlias = dict[str, Any]


def write_log(
    path: Path,
    table: Table,
    strategy: Strategy,
    origin: Seeded,
    rounds: int,
    tamper: Callable[[Any], Any] = lambda rows: rows,
) -> None:
    layout, players = lay_out(table), open_stream(DEFAULT_GENERATOR, origin.seed, "players", 0)
    names, cents = _pays(layout)
    engine, first = layout.game.engine(table, strategy), 0
    with path.open("wb") as file:
        for chunk in deal_rounds(table, engine, origin.stream(table, 0), rounds):
            at = np.arange(len(chunk)).repeat(BETS_A_ROUND)
            bet = players.draws(Shape(1 << 16), len(at)).ravel() % len(names)
            bet[::BETS_A_ROUND] = 0
            played = np.flatnonzero((bet > 0) | (np.arange(len(at)) % BETS_A_ROUND == 0))
            at, bet = at[played], bet[played]
            stake = _STAKES[players.draws(Shape(len(_STAKES)), len(at)).ravel()]
            paid = pa.array(stake * cents[bet, chunk.outcomes[at, 0]]).cast(pa.decimal128(20, 0))
            deals, number = DEALS[table.game](layout, strategy, chunk), first + at
            columns = {
                "round": number + 1,
                **(
                    {"shoe": number // table.opening_rounds + 1} if table.opening_rounds > 1 else {}
                ),
                "time": _START + number * _SPAN // rounds,
                **{name: pa.array(cells).take(at) for name, cells in deals.items()},
                "bet": names.take(bet),
                "stake": stake,
                "payout": paid.view(pa.decimal128(20, 2)),
            }
            options = pyarrow.csv.WriteOptions(include_header=not first, quoting_style="none")
            pyarrow.csv.write_csv(tamper(pa.table(columns)), file, options)
            first += len(chunk)


@lru_cache
def _pays(layout: Layout) -> tuple[Any, Array]:
    """The bets that need no meter and no offer, and the cents that each outcome hands back."""
    bets = [
        each
        for each in layout.settlements
        if not layout.jackpot_on(each) and each.bet != "insurance"
    ]
    cents = [np.array([int(100 * line.returned) for line in b.lines])[b.line_of] for b in bets]
    return pa.array([each.bet for each in bets]), np.array(cents)


def _joined(words: Any, places: Array) -> Any:
    return pc.binary_join_element_wise(*map(words.take, places), " ", null_handling="skip")


def _numbers(layout: Layout, strategy: Strategy, rounds: Rounds) -> Deals:
    return {"result": _joined(pa.array(map(str, range(256))), rounds.deals.T)}


def _baccarat(layout: Layout, strategy: Strategy, rounds: Rounds) -> Deals:
    drew = np.array([coup.player_drew for coup in layout.game.outcomes])[rounds.outcomes[:, 0]]
    deal = rounds.deals.T
    return {
        "player": _joined(_CARDS, np.array([deal[0], deal[2], np.where(drew, deal[4], NO_CARD)])),
        "banker": _joined(_CARDS, np.array([deal[1], deal[3], np.where(drew, deal[5], deal[4])])),
    }


def _poker(layout: Layout, strategy: Strategy, rounds: Rounds) -> Deals:
    player, dealer = np.split(rounds.deals.T, 2)
    actions = pa.array(["play" if each.end else "fold" for each in layout.game.outcomes])
    return {
        "player": _joined(_CARDS, player),
        "dealer": _joined(_CARDS, dealer),
        "actions": actions.take(rounds.outcomes[:, 0]),
    }


def _blackjack(layout: Layout, strategy: Strategy, rounds: Rounds) -> Deals:
    """A stored deal holds no decisions, but they follow from it and the strategy."""
    assert rounds.lengths is not None
    cards, size = rounds.deals, len(rounds.deals)
    ends = rounds.lengths.cumsum(dtype=np.int64)
    starts, turns = ends - rounds.lengths, np.flatnonzero(cards == DEALERS_HAND)
    breaks = np.flatnonzero(cards >= NEXT_HAND)
    hands = np.sort(np.concatenate([starts, np.flatnonzero(cards == NEXT_HAND) + 1]))
    points = np.minimum(10, cards // 4 + 1)
    hard = points[hands] + points[hands + 1]
    soft = (np.minimum(points[hands], points[hands + 1]) == 1) & (hard <= 11)
    shown = points[turns[np.searchsorted(turns, hands)] + 1]
    doubled = strategy["first"][shown, soft.astype(int), hard + 10 * soft] == DOUBLE

    # Each card after a hand's second stands for a letter, and a split for one at the round's start.
    letters = np.full(size, ord("H"), np.uint8)
    letters[np.concatenate([hands, hands + 1, breaks])] = 0
    letters[(hands + 2)[doubled & (cards[hands + 2] < DECK)]] = ord("D")
    letters[starts[np.searchsorted(turns, np.flatnonzero(cards == NEXT_HAND))]] = ord("P")

    def spans(words: Any, lows: Array, highs: Array, between: str) -> Any:
        edges = np.column_stack([lows, highs]).ravel().astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(edges, words), between)[::2]

    names = pc.fill_null(_CARDS, "|").take(cards)
    alphabet = pa.array([chr(code) * (code > 0) for code in range(128)])
    return {
        "player": spans(names, starts, turns, " "),
        "dealer": spans(names, turns + 1, ends, " "),
        "actions": spans(alphabet.take(letters), starts, turns, ""),
    }


DEALS: dict[str, Callable[[Layout, Strategy, Rounds], Deals]] = {
    "baccarat": _baccarat,
    "blackjack": _blackjack,
    "roulette": _numbers,
    "sic-bo": _numbers,
    "three-card-poker": _poker,
    "caribbean-stud": _poker,
    "five-card-stud": _poker,
}
"""The games whose logs are tried, each with the columns that tell its deal."""

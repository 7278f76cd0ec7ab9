"""Auditing a baccarat log from CSV, on one core."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of, speed_of
from games.cards import DECK, NO_CARD, spell
from games.layout import lay_out
from games.loading import shipped_table

_SHOES_AT_ONCE = 2000
_BETS_A_ROUND = 2
_STAKES = np.array([1, 2, 5, 10, 25, 100])
_START, _SPAN = np.datetime64("2024-01-01", "s"), 365 * 86_400


def write_log(path: Path, rows: int) -> None:
    """An honest year at one table: a main bet and a side bet on every round."""
    layout, rng = lay_out(shipped_table("baccarat")), np.random.default_rng(rows)
    play, per_shoe = layout.game.engine(layout.table, {}), layout.table.opening_rounds
    cents = np.array(
        [[int(100 * s.lines[at].returned) for at in s.line_of] for s in layout.settlements]
    )
    drew = np.array([coup.player_drew for coup in layout.game.outcomes])
    cards = pa.array([spell([card]) if card < DECK else None for card in range(256)])
    bets = pa.array([each.bet for each in layout.settlements])
    shoes = np.tile(np.arange(DECK, dtype=np.uint8), (_SHOES_AT_ONCE, 8))

    def hand(*places: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(*map(cards.take, places), " ", null_handling="skip")

    with path.open("wb") as file:
        for first in range(0, rows, step := _SHOES_AT_ONCE * per_shoe * _BETS_A_ROUND):
            played = play(rng.permuted(shoes, axis=1))
            row = np.arange(first, min(rows, first + step))
            number, at = row // _BETS_A_ROUND, (row - first) // _BETS_A_ROUND
            deal, outcome = played.deals[at].T, played.outcomes[at, 0]
            side = rng.integers(2, len(bets), len(row))
            bet = np.where(row % _BETS_A_ROUND, side, rng.integers(0, 2, len(row)))
            stake = rng.choice(_STAKES, len(row))
            paid = pa.array(stake * cents[bet, outcome]).cast(pa.decimal128(20, 0))
            columns = {
                "round": number + 1,
                "shoe": number // per_shoe + 1,
                "time": _START + number * _BETS_A_ROUND * _SPAN // rows,
                "player": hand(deal[0], deal[2], np.where(drew[outcome], deal[4], NO_CARD)),
                "banker": hand(deal[1], deal[3], np.where(drew[outcome], deal[5], deal[4])),
                "bet": bets.take(bet),
                "stake": stake,
                "payout": paid.view(pa.decimal128(20, 2)),
            }
            options = pyarrow.csv.WriteOptions(include_header=not first, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(columns), file, options)


@dataclass(frozen=True)
class Audit:
    name: str = "audit"
    target: float = 0.03
    small: int = 5_000_000
    large: int = 50_000_000

    def measure(self, bench: Bench) -> Speed:
        logs = {rows: bench.scratch / f"log-{rows}.csv" for rows in (self.small, self.large)}
        for rows, path in logs.items():
            write_log(path, rows)

        def run(rows: int) -> Cost:
            out = bench.scratch / "audit"
            flags = ["--game=baccarat", "--workers=1", "--out", out]
            cost = cost_of([*CERTIFY, "audit", logs[rows], *flags])
            shutil.rmtree(out)
            return cost

        try:
            return speed_of(run, self.small, self.large, bench.yardstick.rate, bench.repeats)
        finally:
            for path in logs.values():
                path.unlink()


AUDIT = Audit()

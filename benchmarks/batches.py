"""Batches, on one core."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import CERTIFY, Cost, Speed, Yardstick, cost_of, speed_of


@dataclass(frozen=True)
class Batch:
    game: str
    store: str
    target: float
    small: int = 10**8
    large: int = 10**9

    @property
    def name(self) -> str:
        return self.game + ("-parquet" if self.store == "rounds" else "")

    def measure(self, scratch: Path, yardstick: Yardstick, repeats: int) -> Speed:
        def run(rounds: int) -> Cost:
            out = scratch / "batch"
            flags = f"--game {self.game} --store {self.store} --rounds {rounds} --seed benchmark"
            cost = cost_of([*CERTIFY, "run", *flags.split(), "--workers=1", "--out", out])
            shutil.rmtree(out)
            return cost

        return speed_of(run, self.small, self.large, yardstick.rate, repeats)


BATCHES = (
    Batch("baccarat", "summary", 1.0),
    Batch("baccarat", "rounds", 0.4),
    Batch("blackjack", "summary", 0.45),
    Batch("three-card-poker", "summary", 0.6),
    Batch("caribbean-stud", "summary", 0.6),
    Batch("roulette", "summary", 3.0),
    Batch("sic-bo", "summary", 3.0),
)

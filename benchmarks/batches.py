"""Batches, on one core."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of, speed_of


@dataclass(frozen=True)
class Batch:
    game: str
    store: str
    target: float
    aim: float
    small: int = 10**8
    large: int = 10**9

    @property
    def name(self) -> str:
        return self.game + ("-parquet" if self.store == "rounds" else "")

    def measure(self, bench: Bench) -> Speed:
        def run(rounds: int) -> Cost:
            out = bench.scratch / "batch"
            flags = f"--game {self.game} --store {self.store} --rounds {rounds} --seed benchmark"
            cost = cost_of(
                [*CERTIFY, "run", *flags.split(), "--workers=1", "--no-report", "--out", out]
            )
            shutil.rmtree(out)
            return cost

        speed = speed_of(run, self.small, self.large, bench.yardstick.rate, bench.repeats)
        if self.game == "blackjack" and (program := bench.peers.get("freebj")):
            print(f"(blackjack is {speed.rate / _freebj(program):.1f} times FreeBJ)")
        return speed


def _freebj(program: Path, rounds: int = 50_000_000) -> float:
    """Rounds per CPU second, by the shipped table's rules."""
    rules = "-d 8 --enhc --h17 --das --db-any2 --no-surr --no-playAA --max-splits 2"
    return rounds / cost_of([program, "-j1", "-n", str(rounds), *rules.split()]).cpu


BATCHES = (
    Batch("baccarat", "summary", 1.0, 2),
    Batch("baccarat", "rounds", 0.4, 1),
    Batch("blackjack", "summary", 0.45, 1, 2 * 10**7, 4 * 10**8),
    Batch("three-card-poker", "summary", 0.6, 1.2, 2 * 10**7, 4 * 10**8),
    Batch("caribbean-stud", "summary", 0.6, 1.2, 2 * 10**7, 4 * 10**8),
    Batch("roulette", "summary", 3.0, 10),
    Batch("sic-bo", "summary", 3.0, 10),
)

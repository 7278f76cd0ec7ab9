"""Auditing a baccarat log from CSV, on one core."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of, speed_of
from certify.jobs.run.origins import Seeded
from certify.jobs.selftest.logs import write_log
from games.loading import shipped_table

_ROWS_A_ROUND = 1 + 11 / 12
"""A main bet, and one of the other eleven unless the pick falls on the main bet again."""


def baccarat_log(bench: Bench, rows: int) -> Path:
    if not (path := bench.scratch / f"log-{rows}.csv").exists():
        origin, rounds = Seeded("aes-256-ctr", "benchmark"), round(rows / _ROWS_A_ROUND)
        write_log(path, shipped_table("baccarat"), {}, origin, rounds)
    return path


@dataclass(frozen=True)
class Audit:
    name: str = "audit"
    target: float = 0.03
    aim: float = 0.2
    small: int = 5_000_000
    large: int = 50_000_000

    def measure(self, bench: Bench) -> Speed:
        logs = {rows: baccarat_log(bench, rows) for rows in (self.small, self.large)}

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

"""A client's engine, on one worker. The engine is `engine.c`, and its own time is counted too."""

import shutil
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of, speed_of


@dataclass(frozen=True)
class EngineRounds:
    name: str = "engine"
    target: float = 0.003
    aim: float = 0.01
    small: int = 200_000
    large: int = 4_000_000

    def measure(self, bench: Bench) -> Speed:
        program, out = bench.scratch / "engine", bench.scratch / "forced"
        source = Path(__file__).with_name("engine.c")
        subprocess.run(["cc", "-O2", source, "-o", program], check=True)

        def run(rounds: int, workers: int = 1, report: bool = False) -> Cost:
            flags = [f"--rounds={rounds}", f"--workers={workers}", "--seed=benchmark"]
            flags += [] if report else ["--no-report"]
            words = ["engine", "--game=baccarat", *flags, "--out", out, "--", program]
            cost = cost_of([*CERTIFY, *words], verdicts=(0,))
            shutil.rmtree(out)
            return cost

        speed = speed_of(run, self.small, self.large, bench.yardstick.rate, bench.repeats)
        covered = statistics.median(run(0, report=True).wall for _ in range(bench.repeats))
        print(f"(engine: baccarat's full coverage, with its PDF, takes {covered:.1f} s)")
        seconds = statistics.median(
            run(self.large, 2).wall - run(self.small, 2).wall for _ in range(bench.repeats)
        )
        each = (self.large - self.small) / seconds / 2 / bench.yardstick.rate()
        print(f"(engine: with two workers, each does {each:.4f} Y by the clock)")
        return speed


ENGINES = (EngineRounds(),)

"""Small jobs and a first run, beside another version. The ratio is its time over ours, by the
clock and on all cores. The two take turns, because each would use the other's core."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.measure import CERTIFY, Bench, Speed, cost_of
from benchmarks.reading import text


@dataclass(frozen=True)
class Starting:
    name: str
    command: Callable[[Bench], list[str | Path]]
    is_cold: bool = False
    target: float = 2
    aim: float = 4

    def measure(self, bench: Bench) -> Speed | None:
        if not (release := bench.peers["release"]):
            return None
        out, cache = bench.scratch / "started", bench.scratch / "start-up-cache"
        # An installed package has its bytecode, so both versions may write theirs.
        env = os.environ | {"CERTIFY_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""}

        def seconds(tree: Path | None) -> float:
            if self.is_cold:
                shutil.rmtree(cache, ignore_errors=True)
            wall = cost_of([*CERTIFY, *self.command(bench), "--out", out], cwd=tree, env=env).wall
            shutil.rmtree(out)
            return wall

        if not self.is_cold:
            seconds(None), seconds(release)  # both compile
        pairs = [(seconds(None), seconds(release)) for _ in range(bench.repeats)]
        ours, theirs = (median(each) for each in zip(*pairs, strict=True))
        ratios = [other / own for own, other in pairs]
        print(
            f"({self.name}: {ours:.2f} s, and the other version {theirs:.2f} s. "
            f"Ratios of {', '.join(f'{each:.3g}' for each in ratios)})"
        )
        return Speed(0, median(ratios), None, None)


STARTING = (
    Starting("small-file", lambda bench: text(bench, 10_000)),
    Starting(
        "small-batch", lambda _: ["run", "--game=roulette", "--rounds=1M", "--seed=benchmark"]
    ),
    Starting("first-run", lambda _: ["run", "--seed=benchmark"], is_cold=True),
)

"""Reading on a cluster, and on one core beside another version."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.batches import BATCHES, batch
from benchmarks.clusters import cluster
from benchmarks.files import generated
from benchmarks.logs import baccarat_log
from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of
from games.registry import DEFAULT_TABLES

Command = Callable[[Bench, int], list[str | Path]]


def text(bench: Bench, values: int) -> list[str | Path]:
    return ["verify", generated(bench, f"--range 0..36 --draws {values}"), "--range=0..36"]


def raw(bench: Bench, size: int) -> list[str | Path]:
    return ["verify", generated(bench, f"--bytes {size}")]


def audit(bench: Bench, rows: int) -> list[str | Path]:
    return ["audit", baccarat_log(bench, rows), "--game=baccarat"]


def records(bench: Bench, values: int) -> list[str | Path]:
    """One JSON list, with an id, a date and a value in each record."""
    if not (path := bench.scratch / f"records-{values}.json").exists():
        with Path(text(bench, values)[1]).open() as lines, path.open("w") as file:
            file.writelines(
                f'{"," if at else "["}\n{{"id": {at}, "date": "2024-01-01", "value": {int(line)}}}'
                for at, line in enumerate(lines)
            )
            file.write("]")
    return ["verify", path, "--range=0..36"]


def _run(bench: Bench, words: Sequence[str | Path], tree: Path | None = None) -> tuple[Cost, str]:
    """With the digest. `python -m` takes certify from the folder that it runs in."""
    out = bench.scratch / f"out-{time.monotonic_ns()}-{id(tree)}"
    cost = cost_of([*CERTIFY, *words, "--no-report", "--out", out], cwd=tree)
    digest = json.loads((out / "results.json").read_text())["digest"]
    shutil.rmtree(out)
    return cost, digest


@dataclass(frozen=True)
class SideBySide:
    """One rate over another. The two commands run at the same time, on a core each, so that they
    meet the same noise. Without `other`, the second is the same command in --release."""

    name: str
    command: Command
    small: int
    large: int
    target: float = 1
    aim: float = 2
    other: tuple[Command, int, int] | None = None

    def measure(self, bench: Bench) -> Speed | None:
        if not (self.other or (release := bench.peers["release"])):
            return None
        ours = (self.command, self.small, self.large)
        sides = [(ours, None), (self.other, None) if self.other else (ours, release)]

        def costs(size: int) -> list[Cost]:
            commands = [[*side[0](bench, side[size]), "--workers=1"] for side, _ in sides]
            with ThreadPoolExecutor(2) as pool:
                done = list(pool.map(_run, [bench] * 2, commands, [tree for _, tree in sides]))
            if not self.other and done[0][1] != done[1][1]:
                raise SystemExit(f"{self.name}: the two versions' digests differ")
            return [cost for cost, _ in done]

        costs(1)  # compiles
        speeds = []
        for _ in range(bench.repeats):
            short, long = costs(1), costs(2)
            rate, other = (
                (side[2] - side[1]) / (b.cpu - a.cpu)
                for (side, _), a, b in zip(sides, short, long, strict=True)
            )
            speeds.append(Speed(rate, rate / other, short[0], long[0]))
        print(f"({self.name}: ratios of {', '.join(f'{each.ratio:.3g}' for each in speeds)})")
        return sorted(speeds, key=lambda speed: speed.ratio)[len(speeds) // 2]


@dataclass(frozen=True)
class OnWorkers:
    """The workers' share of the CPU time, with the scheduler and each worker in its own process. It
    is taken between two sizes, so that start-up drops out."""

    name: str
    command: Command
    small: int
    large: int
    target: float = 0.95
    aim: float = 0.99

    def measure(self, bench: Bench) -> Speed:
        short, long = (self.command(bench, size) for size in (self.small, self.large))
        with cluster(bench) as (address, (scheduler, *workers)), ThreadPoolExecutor(1) as pool:

            def spent() -> list[float]:
                return [sum(each.cpu_times()[:2]) for each in (scheduler, *workers)]

            def run(words: Sequence[str | Path]) -> tuple[float, float, float, str]:
                """CPU time of the client and scheduler, and of all; wall time; the digest."""
                before, (cost, digest) = spent(), _run(bench, [*words, "--scheduler", address])
                used = [after - was for was, after in zip(before, spent(), strict=True)]
                return cost.cpu + used[0], cost.cpu + sum(used), cost.wall, digest

            run(short), run(short)  # each worker compiles
            pairs = [(run(short), run(long)) for _ in range(bench.repeats)]
            central, whole, wall, digest = pairs[-1][1]
            status = [Path(f"/proc/{each.pid}/status").read_text() for each in workers]
            peak = max(int(each.split("VmHWM:")[1].split()[0]) for each in status) * 1024 / 1e6
            job = pool.submit(_run, bench, [*long, "--scheduler", address])
            time.sleep(wall / 2)
            workers[0].kill()
            if job.done() or job.result()[1] != digest:
                raise SystemExit(
                    f"{self.name}: no worker was killed in time, or the digest changed"
                )
        print(
            f"({self.name}: {Path(long[1]).stat().st_size / 1e9:.2f} GB. With start-up, the client "
            f"and scheduler take {central:.1f} s of {whole:.1f} s. A worker peaks at {peak:.0f} "
            "MB. Killing one leaves the digest as it was.)"
        )
        share = median(1 - (b[0] - a[0]) / (b[1] - a[1]) for a, b in pairs)
        rate = median((self.large - self.small) / (b[1] - a[1]) for a, b in pairs)
        return Speed(rate, share, None, None)


_TEXT, _RAW, _AUDIT = (2_000_000, 500_000_000), (14_000_000, 2**30), (500_000, 16_000_000)
READING = (
    SideBySide("text-release", text, 2_000_000, 200_000_000),
    SideBySide("raw-release", raw, *_RAW),
    SideBySide("audit-release", audit, *_AUDIT),
    SideBySide(
        "json-text", records, 200_000, 10_000_000, 0.05, 0.2, (text, 2_000_000, 200_000_000)
    ),
    *(
        SideBySide(
            f"{row.name}-release",
            partial(batch, row.game, store=row.store),
            row.small,
            row.large,
            target=1.4 if row.store == "summary" else 1.2,
        )
        for row in BATCHES
        if row.game in DEFAULT_TABLES
    ),
    OnWorkers("text-cluster", text, *_TEXT),
    OnWorkers("raw-cluster", raw, *_RAW),
    OnWorkers("audit-cluster", audit, *_AUDIT),
)

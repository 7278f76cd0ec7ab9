"""Vendors' files, on one core."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of, speed_of


def generated(bench: Bench, flags: str) -> Path:
    path = bench.scratch / flags.replace(" ", "")
    if not path.exists():
        with path.open("wb") as file:
            command = [*CERTIFY, "generate", "--seed=benchmark", *flags.split()]
            subprocess.run(command, stdout=file, check=True)
    return path


def fast_sts(bench: Bench) -> float:
    """Bytes per CPU second. Without the peer: its usual rate, scaled by the yardstick."""
    if not (program := bench.peers.get("fast_sts")):
        return 2.5e6 / 30e6 * bench.yardstick.rate()
    data = generated(bench, "--bytes 12M")
    flags = "-binary -streams 96 -tests 111111111111111 -defaultpar -fileoutput"
    command = [program, "1000000", "-fast", "-file", data, *flags.split()]
    # User time alone, which favours the peer: it spends a third more in the kernel.
    return 12e6 / cost_of(command, cwd=program.parent).user


def practrand(bench: Bench) -> float:
    if not (program := bench.peers.get("practrand")):
        return 81e6 / 30e6 * bench.yardstick.rate()
    command = [program, "stdin32", "-tlmin", "1GB", "-tlmax", "1GB"]
    return 2**30 / cost_of(command, stdin=generated(bench, f"--bytes {2**30}")).cpu


def yardstick(bench: Bench) -> float:
    return bench.yardstick.rate()


@dataclass(frozen=True)
class Verification:
    name: str
    made_by: str
    read_by: str
    unit: Callable[[Bench], float]
    target: float
    aim: float
    small: int
    large: int

    def measure(self, bench: Bench) -> Speed:
        def run(size: int) -> Cost:
            data, out = generated(bench, f"{self.made_by} {size}"), bench.scratch / "verified"
            flags = [*self.read_by.split(), "--workers=1", "--no-report", "--out", out]
            cost = cost_of([*CERTIFY, "verify", data, *flags])
            shutil.rmtree(out)
            return cost

        return speed_of(run, self.small, self.large, lambda: self.unit(bench), bench.repeats)


FILES = (
    Verification(
        "text",
        "--range 0..36 --draws",
        "--range 0..36",
        yardstick,
        0.25,
        1,
        50_000_000,
        500_000_000,
    ),
    Verification("nist", "--bytes", "--battery nist", fast_sts, 3.0, 5, 12_000_000, 120_000_000),
    Verification("standard", "--bytes", "", practrand, 1.0, 3, 12_000_000, 2**30),
)

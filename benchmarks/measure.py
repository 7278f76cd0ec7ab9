"""Timing whole commands, and the yardstick that turns a timing into a ratio."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

CERTIFY = (sys.executable, "-m", "certify")
_VERDICTS = (0, 1, 3)


@dataclass(frozen=True)
class Cost:
    user: float
    cpu: float
    wall: float
    megabytes: float


def cost_of(
    command: Sequence[str | Path],
    stdin: Path | None = None,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    verdicts: Sequence[int] = _VERDICTS,
) -> Cost:
    started = time.perf_counter()
    with Path(stdin or os.devnull).open("rb") as source:
        process = subprocess.Popen(
            command, stdin=source, stdout=subprocess.DEVNULL, cwd=cwd, env=env
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in verdicts:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(
        usage.ru_utime, usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak / 1e6
    )


class Yardstick:
    def __init__(self, scratch: Path) -> None:
        self._program = scratch / "yardstick"
        source = Path(__file__).with_name("yardstick.c")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", self._program], check=True)

    def rate(self) -> float:
        """Y: rounds per CPU second, just now."""
        return float(subprocess.check_output([self._program, "50000000"]).split()[-1])


@dataclass(frozen=True)
class Speed:
    rate: float
    ratio: float
    small: Cost | None
    large: Cost | None


@dataclass(frozen=True)
class Bench:
    scratch: Path
    yardstick: Yardstick
    repeats: int
    peers: dict[str, Path | None]


def speed_of(
    run: Callable[[int], Cost], small: int, large: int, unit: Callable[[], float], repeats: int
) -> Speed:
    """The rate between two sizes, so that start-up drops out. The median of `repeats`."""
    run(small)  # compiles, and warms the disk's cache
    speeds, after = [], unit()
    for _ in range(repeats):
        before, short, long, after = after, run(small), run(large), unit()
        rate = (large - small) / (long.cpu - short.cpu)
        speeds.append(Speed(rate, rate / statistics.mean([before, after]), short, long))
    return sorted(speeds, key=lambda speed: speed.ratio)[len(speeds) // 2]

"""What the cluster gains and what it costs."""

import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.clusters import cluster
from benchmarks.measure import Bench, Speed
from benchmarks.stand_ins import ROUNDS, assignment_of
from certify.execution import Executor, connect
from certify.folder import Folder
from certify.jobs.run import play
from certify.jobs.run.request import BatchRequest
from certify.pipeline.context import JobContext
from certify.pipeline.plans import PlannedTable
from certify.pipeline.stores import FolderStore
from certify.profiles import DEFAULT_PROFILE, load_profile
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace


def _seconds_to_play(
    rounds: int, executor: Executor, bench: Bench, game: str = "baccarat"
) -> float:
    """As `certify run` plays it: through Dask, with every tally stored and merged."""
    assignment, out = assignment_of(game), bench.scratch / "scaling"
    shutil.rmtree(out, ignore_errors=True)
    tables = [PlannedTable(table=assignment.table, rounds=rounds)]
    request = BatchRequest(tables, assignment.origin, "summary", load_profile(DEFAULT_PROFILE))
    with closing(FolderStore(Folder.at(out), str(bench.scratch))) as store:
        plan = store.begin(request.plan())
        context = JobContext(executor, store, Workspace(Scratch(str(bench.scratch))))
        started = time.perf_counter()
        play(tables, [assignment], context, plan.merged_blocks)
        return time.perf_counter() - started


@dataclass(frozen=True)
class TwoWorkers:
    """Wall-clock rate with two workers, over that with one. A shared machine's speed drifts by a
    fifth within a minute, so the two take short turns."""

    name: str = "two-workers"
    target: float = 1.8
    aim: float = 2
    small: int = 3 * 10**8
    """Rounds for each worker in a turn."""
    large: int = small

    def measure(self, bench: Bench) -> Speed:
        seconds = {1: 0.0, 2: 0.0}
        turns = (1, 2, 2, 1) * 2 * bench.repeats
        for workers in turns:
            with connect(workers, None) as executor:
                _seconds_to_play(1000, executor, bench)
                seconds[workers] += _seconds_to_play(workers * self.small, executor, bench)
        one, two = (n * self.small * turns.count(n) / seconds[n] for n in seconds)
        return Speed(two, two / one, None, None)


@dataclass(frozen=True)
class Overhead:
    """The share of a batch's CPU time that goes on its blocks, rather than on Dask's scheduler,
    worker and client and on keeping and merging tallies."""

    name: str = "useful-work"
    target: float = 0.95
    aim: float = 1
    small: int = 10**9
    large: int = small

    def measure(self, bench: Bench) -> Speed:
        with connect(1, None) as executor:

            def worker_clock() -> float:
                return next(executor.map(time.thread_time, [()]))

            _seconds_to_play(1000, executor, bench)
            useful, whole = worker_clock(), time.process_time()
            _seconds_to_play(self.large, executor, bench)
            whole, useful = time.process_time() - whole, worker_clock() - useful
        print(f"({1e3 * (whole - useful) / (self.large / 1e7):.1f} ms of overhead a block)")
        return Speed(self.large / whole, useful / whole, None, None)


@dataclass(frozen=True)
class BatchOnWorkers:
    """The workers' share of the CPU time while a large batch of roulette is played, with the
    client, the scheduler and two workers each in its own process."""

    name: str = "roulette-cluster"
    target: float = 0.99
    aim: float = 0.999
    small: int = 5 * 10**10
    large: int = small
    settings: Path | None = None

    def measure(self, bench: Bench) -> Speed:
        with (
            cluster(bench, settings=self.settings) as (address, processes),
            connect(None, address) as executor,
        ):

            def spent() -> list[float]:
                return [sum(each.cpu_times()[:2]) for each in (psutil.Process(), *processes)]

            while executor.threads < 2:
                time.sleep(0.1)
            _seconds_to_play(4 * 10**8, executor, bench, "roulette")  # each worker compiles
            before = spent()
            time.sleep(10)
            idle = (spent()[1] - before[1]) / 10
            before, seconds = spent(), _seconds_to_play(self.large, executor, bench, "roulette")
            client, scheduler, *workers = (b - a for a, b in zip(before, spent(), strict=True))
        whole = client + scheduler + sum(workers)
        print(
            f"({self.name}: of {whole:.0f} s, the client takes {client:.2f} s and the scheduler "
            f"{scheduler:.2f} s. Left idle for as long, it would take {idle * seconds:.2f} s.)"
        )
        return Speed(self.large / whole, sum(workers) / whole, None, None)


@dataclass(frozen=True)
class ThousandCores:
    """How busy a real scheduler and client keep 200 stand-in workers of five threads."""

    name: str = "thousand-cores"
    target: float = 0.9
    aim: float = 1
    small: int = ROUNDS
    large: int = small

    def measure(self, bench: Bench) -> Speed:
        with cluster(bench, workers=0) as (address, (scheduler,)), ExitStack() as stack:
            command = [sys.executable, "-m", "benchmarks.stand_ins", address, "200", "5"]
            stand_ins = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(stand_ins.kill)
            task_seconds = float(stand_ins.stdout.readline())
            executor = stack.enter_context(connect(None, address))
            while executor.threads < 1000:
                time.sleep(0.1)
            before = time.process_time(), sum(scheduler.cpu_times()[:2])
            seconds = _seconds_to_play(self.large, executor, bench)
            own, its = time.process_time() - before[0], sum(scheduler.cpu_times()[:2]) - before[1]
            memory = [each.memory_info().rss / 1e6 for each in (psutil.Process(), scheduler)]
        sizes = [each.stat().st_size for each in (bench.scratch / "scaling").rglob("*.npz")]
        print(
            f"({self.name}: {len(sizes):,} tasks of {task_seconds:.1f} s take {seconds:.0f} s, and "
            f"leave {sum(sizes) / 1e6:.0f} MB of tallies. The client uses {own:.0f} s and "
            f"{memory[0]:.0f} MB, and the scheduler {its:.0f} s and {memory[1]:.0f} MB.)"
        )
        return Speed(self.large / seconds, len(sizes) * task_seconds / 1000 / seconds, None, None)


SCALING = (
    TwoWorkers(),
    Overhead(),
    BatchOnWorkers(),
    BatchOnWorkers(
        "roulette-tuned-cluster", settings=Path(__file__).parents[1] / "examples/dask.yaml"
    ),
    ThousandCores(),
)

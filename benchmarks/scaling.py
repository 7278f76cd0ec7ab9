"""What the cluster gains and what it costs."""

import shutil
import time
from dataclasses import dataclass

from benchmarks.measure import Bench, Speed
from certify.execution import Executor, connect
from certify.folder import Folder
from certify.jobs.run import play
from certify.jobs.run.blocks import Assignment
from certify.jobs.run.origins import Seeded
from certify.pipeline.context import JobContext
from certify.pipeline.plans import PlannedTable
from certify.pipeline.stores import FolderStore
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace
from games.loading import shipped_table
from games.registry import compile_table


def _seconds_to_play(rounds: int, executor: Executor, bench: Bench) -> float:
    """Of baccarat as `certify run` plays it: through Dask, with every tally stored and merged."""
    table, origin = shipped_table("baccarat"), Seeded("aes-256-ctr", "benchmark")
    assignment = Assignment(table, compile_table(table).theory.strategy, origin, None)
    store = FolderStore(Folder.at(out := bench.scratch / "scaling"), str(bench.scratch))
    started = time.perf_counter()
    play(
        [PlannedTable(table=table, rounds=rounds)],
        [assignment],
        JobContext(executor, store, Workspace(Scratch(str(bench.scratch)))),
    )
    seconds = time.perf_counter() - started
    shutil.rmtree(out)
    return seconds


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


SCALING = (TwoWorkers(), Overhead())

"""What the cluster gains and what it costs."""

import shutil
import time
from dataclasses import dataclass

from benchmarks.measure import CERTIFY, Bench, Cost, Speed, cost_of
from certify.evidence import Folder
from certify.execution import connect
from certify.jobs.job import Venue
from certify.jobs.run import play
from certify.jobs.run.blocks import Assignment, play_block
from certify.jobs.run.origins import Seeded
from certify.jobs.run.plan import Entry, Plan
from certify.profiles import load_profile
from games.layout import lay_out
from games.loading import shipped_table


@dataclass(frozen=True)
class TwoWorkers:
    """Wall-clock rate with two workers, over that with one."""

    name: str = "two-workers"
    target: float = 1.8
    aim: float = 2
    small: int = 10**8
    large: int = 10**9

    def measure(self, bench: Bench) -> Speed:
        def run(rounds: int, workers: int) -> Cost:
            flags = (
                f"--game baccarat --store summary --no-report --rounds {rounds} --workers {workers}"
            )
            cost = cost_of([*CERTIFY, "run", *flags.split(), "--out", bench.scratch / "scaled"])
            shutil.rmtree(bench.scratch / "scaled")
            return cost

        def rate(workers: int) -> tuple[float, Cost, Cost]:
            short, long = run(self.small, workers), run(self.large, workers)
            return (self.large - self.small) / (long.wall - short.wall), short, long

        run(1, 1)
        pairs = [(rate(1), rate(2)) for _ in range(bench.repeats)]
        speeds = [Speed(two[0], two[0] / one[0], *two[1:]) for one, two in pairs]
        return sorted(speeds, key=lambda speed: speed.ratio)[len(speeds) // 2]


@dataclass(frozen=True)
class Overhead:
    """The share of a batch's CPU time that goes on its blocks, rather than on Dask's scheduler,
    worker and client and on keeping and merging tallies."""

    name: str = "useful-work"
    target: float = 0.95
    aim: float = 1
    small: int = 10**9
    large: int = 10**9

    def measure(self, bench: Bench) -> Speed:
        table, origin = shipped_table("baccarat"), Seeded("aes-256-ctr", "benchmark")
        plan = Plan([Entry(table, self.large)], origin, "summary", load_profile("gli-19"))
        assignment = Assignment(table, lay_out(table).theory.strategy, origin, None)
        play_block(assignment, 0, 1000)
        with connect(1, None) as cluster:

            def worker_clock() -> float:
                return next(cluster.map(time.thread_time, [()]))

            venue = Venue(Folder.at(bench.scratch / "overhead"), cluster, bench.scratch)
            useful, whole = worker_clock(), time.process_time()
            play(plan, [assignment], venue)
            whole, useful = time.process_time() - whole, worker_clock() - useful
        print(f"({1e3 * (whole - useful) / (self.large / 1e7):.1f} ms of overhead a block)")
        return Speed(self.large / whole, useful / whole, None, None)


SCALING = (TwoWorkers(), Overhead())

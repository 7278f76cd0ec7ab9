"""python -m benchmarks.stand_ins ADDRESS WORKERS THREADS: many Dask workers that only wait.

One task of baccarat is really played, and timed. Every task then waits that long, and returns that
tally. All else is real: the scheduler, the client, the sockets and the stored tallies. The client
stores those, as it must when workers share no folder with it. That is the harder case for it.
"""

import asyncio
import logging
import sys
import time

import dask
from distributed import Worker

from certify.folder import Folder
from certify.jobs.run import blocks
from certify.jobs.run.origins import Seeded
from certify.jobs.run.sizes import block_rounds, blocks_to_merge
from games.loading import shipped_table
from games.registry import compile_table

ROUNDS = 10**13


def assignment_of(game: str) -> blocks.Assignment:
    table, origin = shipped_table(game), Seeded("aes-256-ctr", "benchmark")
    return blocks.Assignment(table, compile_table(table).theory.strategy, origin, None)


async def _serve(address: str, workers: int, threads: int) -> None:
    quiet = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    for _ in range(workers):
        await Worker(address, nthreads=threads, memory_limit=0, **quiet)
    await asyncio.Event().wait()


def main() -> None:
    assignment = assignment_of("baccarat")
    merged = blocks_to_merge(assignment.table, ROUNDS)
    blocks.play_blocks(assignment, 0, 1000)  # compiles
    started = time.thread_time()
    tally = blocks.play_blocks(assignment, merged, merged * block_rounds(assignment.table))
    print(seconds := time.thread_time() - started, flush=True)
    blocks.play_blocks = lambda *task: time.sleep(seconds) or tally
    Folder.out_of_reach = lambda _: "it shares no storage"
    logging.disable()
    # So many workers in one process could not each sample its stacks and watch its clock.
    idle = {"worker.profile.enabled": False, "admin.tick.interval": "5s"}
    idle |= {"admin.system-monitor.interval": "60s", "admin.system-monitor.gil.enabled": False}
    with dask.config.set({f"distributed.{key}": value for key, value in idle.items()}):
        asyncio.run(_serve(sys.argv[1], *map(int, sys.argv[2:])))


if __name__ == "__main__":
    main()

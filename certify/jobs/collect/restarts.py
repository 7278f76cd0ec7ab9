"""Starts a program again and again, and keeps how each run opens."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from certify.interrupts import stopping_once
from certify.jobs.collect.openings import RunOpening, starts_of
from certify.jobs.collect.output import Amount, output_of
from certify.pipeline.progress import Progress
from certify.programs.running import Launch

_TOGETHER = 4


def restarted(launch: Launch, amount: Amount, runs: int, progress: Progress) -> list[RunOpening]:
    """Several run at once, and the first of those just after the clock's second has turned. It ends
    in a later second, so that a seed from the clock can be told from a fixed one."""
    stopped, nothing = threading.Event(), amount._replace(count=0)

    def run(_: int) -> RunOpening:
        opening = RunOpening(amount)
        with stopping_once(stopped.is_set):
            for piece in output_of(launch, opening.amount, nothing, opening.is_enough):
                opening.take(piece)
        opening.close()
        return opening

    openings: list[RunOpening] = []
    with ThreadPoolExecutor(_TOGETHER) as pool:
        try:
            while len(openings) < runs:
                progress("Restarting", len(openings), runs)
                if not openings:
                    time.sleep(1 - time.time() % 1)
                openings += pool.map(run, range(min(_TOGETHER, runs - len(openings))))
                starts_of(openings[-_TOGETHER:])  # refuses at once what cannot be compared
        finally:
            stopped.set()
    if runs > 1:
        time.sleep(1 - time.time() % 1)
    return openings

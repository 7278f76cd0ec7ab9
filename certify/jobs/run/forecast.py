"""What a batch will take, and what it can reveal, before it is played."""

import io
import math
import time
from dataclasses import dataclass, replace
from datetime import timedelta

from certify.errors import InputError
from certify.folder import Folder
from certify.jobs.run.assess import tests_expected
from certify.jobs.run.blocks import Assignment, deal_rounds, play_block
from certify.jobs.run.figures import detectable
from certify.jobs.run.origins import Seeded, Supplied
from certify.jobs.run.parts import PartWriter
from certify.jobs.run.request import BatchRequest
from certify.jobs.run.sizes import block_rounds
from certify.pipeline.plans import PlannedTable
from games.registry import compile_table
from games.table import Table
from reports.data_sets import Outlook, Preview
from reports.wording import compact, plural
from rng.stream import DEFAULT_GENERATOR

_TRIAL_ROWS = 1_000_000
_BYTES_AT_MOST = 32
"""Of any shipped game's row, less a deal of any length. A job that fits at this rate is not
measured."""
_TALLY_BYTES = 16_000
_OWN_OUTPUT_TESTS = 250
"""About as many as the batch's own generator gets. The threshold hardly depends on it."""


@dataclass(frozen=True)
class _Trial:
    seconds: float
    size: float
    """Both for one round."""


def _trial_assignment(table: Table, generator: str = DEFAULT_GENERATOR) -> Assignment:
    return Assignment(table, compile_table(table).theory.strategy, Seeded(generator, "trial"), None)


def _trial(table: Table, request: BatchRequest, timed: bool) -> _Trial:
    generator = (
        request.origin.generator if isinstance(request.origin, Seeded) else DEFAULT_GENERATOR
    )
    trial = _trial_assignment(table, generator)
    rounds, seconds, file = _TRIAL_ROWS // table.seat_count, 0.0, io.BytesIO()
    play_block(trial, 1, 1000)  # loads the kernels
    if timed:
        started = time.process_time()
        play_block(trial, 1, rounds)
        seconds = time.process_time() - started
    if request.store == "rounds":
        chunks = list(deal_rounds(trial.engine, trial.origin.stream(table, 1), rounds))
        started, part = time.process_time(), PartWriter(file, 1)
        for chunk in chunks:
            part.write(chunk)
        part.flush()
        part.close()
        seconds += time.process_time() - started
    return _Trial(seconds / rounds, file.tell() / rounds + _TALLY_BYTES / block_rounds(table))


def _row_bytes(table: Table) -> float:
    wins = compile_table(table).own_wins
    return _BYTES_AT_MOST + (2 * wins.law.draws_per_round if wins else 0)


def check_room(request: BatchRequest, folder: Folder) -> None:
    free = folder.free_bytes()
    rows = sum(entry.rounds * entry.table.seat_count for entry in request.tables)
    stored = sum(e.rounds * e.table.seat_count * _row_bytes(e.table) for e in request.tables)
    if free is None or (stored if request.store == "rounds" else 0) + rows / 100 < free:
        return
    needed = sum(
        entry.rounds * _trial(entry.table, request, timed=False).size for entry in request.tables
    )
    if needed > free:
        fix = " --store summary keeps only the tallies, and any round can still be replayed."
        raise InputError(
            f"the batch would take {compact(needed)}B, but {folder.url} has {compact(free)}B free."
            + (fix if request.store == "rounds" else "")
        )


def _reach(request: BatchRequest) -> float:
    """In standard errors, the least error that the batch would catch 95 times in 100."""
    family = _OWN_OUTPUT_TESTS + sum(
        tests_expected(compile_table(entry.table)) for entry in request.tables
    )
    return detectable(request.profile.level, family)


def _tested_share(table: Table) -> float:
    """With a cut card, only the opening rounds are tested."""
    if not table.has_cut_card:
        return 1.0
    tally = play_block(_trial_assignment(table), 1, 100_000)
    return float(tally.counts.sum() / tally.all_rounds.sum())


def _main_sd(table: Table) -> float:
    model = compile_table(table)
    return model.exact(model.settlements[0]).rtp_sd / math.sqrt(_tested_share(table))


def for_precision(request: BatchRequest, error: float) -> BatchRequest:
    """With enough rounds to reveal this error in the RTP of each table's main bet."""
    reach, least = _reach(request), request.profile.minimum.rounds
    counts = [
        max(least, math.ceil((reach * _main_sd(e.table) / error) ** 2)) for e in request.tables
    ]
    if max(counts) > 10**15:
        raise InputError(
            f"--precision {error:g} would take {max(counts):.1e} rounds; the most is 1e15"
        )
    return replace(
        request,
        tables=[
            PlannedTable(table=e.table, rounds=n)
            for e, n in zip(request.tables, counts, strict=True)
        ],
    )


def preview(request: BatchRequest, cores: int, free: int | None) -> Preview:
    items, seconds, size, reach = [], 0.0, 0.0, _reach(request)
    for entry in request.tables:
        table, model, trial = (
            entry.table,
            compile_table(entry.table),
            _trial(entry.table, request, timed=True),
        )
        seconds, size = seconds + entry.rounds * trial.seconds, size + entry.rounds * trial.size
        error = reach * _main_sd(table) / math.sqrt(entry.rounds)
        facts = [
            ("Rounds", f"{entry.rounds:,}"),
            ("Time", f"{_duration(entry.rounds * trial.seconds)} on one core"),
            ("Disk", f"{compact(entry.rounds * trial.size)}B"),
            (
                "Reveals",
                f"an error of {100 * error:.2g} points in the RTP of {model.settlements[0].bet}",
            ),
        ]
        items.append(Outlook(name=table.name, facts=facts))
    room = "" if free is None else f", of {compact(free)}B free"
    notes = [
        f"In all: about {_duration(seconds / cores)} on {plural(cores, 'core')} like this one, "
        f"and {compact(size)}B{room}. Start-up and the tests of the generator add some seconds.",
        "An error of the size shown is caught 95 times in 100. --precision sets rounds from it.",
    ]
    if tests := request.profile.plugin_tests:
        notes.append(f"Plug-in tests, to be run on samples of the generator: {', '.join(tests)}.")
    if free is not None and size > free:
        notes.append("That does not fit. --store summary keeps only the tallies.")
    if isinstance(request.origin, Supplied):
        notes.append(f"The source can feed {request.origin.most_rounds:,} rounds of each table.")
    return Preview(items=items, notes=notes)


def _duration(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))

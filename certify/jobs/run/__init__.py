"""A certification batch: seeded rounds of each table, held against exact theory."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from certify.evidence import Folder
from certify.execution import Cluster
from certify.jobs.job import Job, Progress, conclude, hash_of, now, publish, storage_faults
from certify.jobs.run.assess import assess
from certify.jobs.run.blocks import Assignment, block_sizes, play_block
from certify.jobs.run.figures import bet_results, table_result
from certify.jobs.run.parts import write_pays
from certify.jobs.run.plan import Plan
from certify.jobs.run.tally import TableTally
from certify.verdict import family_size, judge
from games.layout import lay_out
from reports.results import Batch, Results
from rng.stream import GENERATORS


def run_batch(
    plan: Plan, folder: Folder, cluster: Cluster, report: bool, progress: Progress
) -> Job:
    started = now()
    folder.claim(plan.to_json())
    with storage_faults(folder):
        tallies = _play(plan, folder, cluster, progress)
        progress("Testing", 0, 0)
        return publish(_results(plan, tallies, started), folder, report, progress)


def _play(plan: Plan, folder: Folder, cluster: Cluster, progress: Progress) -> list[TableTally]:
    tallies = {entry.table.name: TableTally(lay_out(entry.table)) for entry in plan.tables}
    assignments = []
    for entry in plan.tables:
        progress(f"Working out the theory of {entry.table.name}", 0, 0)
        strategy = lay_out(entry.table).theory.strategy
        parts = folder if plan.store == "rounds" else None
        assignment = Assignment(entry.table, strategy, plan.generator, plan.seed, parts)
        assignments.append(cluster.share(assignment))
    if plan.store == "rounds":
        write_pays(folder, [tally.layout for tally in tallies.values()])

    def tasks() -> Iterator[tuple[Any, int, int]]:
        for entry, assignment in zip(plan.tables, assignments, strict=True):
            for block, rounds in enumerate(block_sizes(entry.table, entry.rounds)):
                yield assignment, block, rounds

    done, total = 0, sum(entry.rounds for entry in plan.tables)
    progress("Playing", done, total)
    for block in cluster.map(play_block, tasks()):
        tally = tallies[block.table]
        folder.write_tally(block.table, block.number, block.arrays() | tally.opening_state())
        tally.add(block)
        done += block.rounds
        progress("Playing", done, total)
    return list(tallies.values())


def _results(plan: Plan, tallies: list[TableTally], started: datetime) -> Results:
    profile = plan.profile
    parts = [assess(tally, profile) for tally in tallies]
    family = sum(family_size(part.tests) for part in parts)
    by_name = sorted(tallies, key=lambda tally: tally.layout.table.name)
    return conclude(
        judge(parts, profile),
        profile,
        minimum_sample=f"{profile.minimum.rounds:,} rounds of each table",
        digest=hash_of(tally.digest for tally in by_name),
        started=started,
        kind="run",
        batch=Batch(
            seed=plan.seed,
            generator=plan.generator,
            generator_title=GENERATORS[plan.generator].title,
            stream_version=plan.stream_version,
            store=plan.store,
        ),
        tables=[table_result(tally, profile.level) for tally in tallies],
        bets=[bet for tally in tallies for bet in bet_results(tally, profile.level, family)],
    )

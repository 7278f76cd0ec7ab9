"""A certification batch: seeded rounds of each table, held against exact theory."""

from collections.abc import Iterator
from dataclasses import replace

from certify.jobs.examine import Examined, examine
from certify.jobs.examine.figures import data_set_result
from certify.jobs.examine.findings import part_of
from certify.jobs.job import Job, Task, Venue, hash_of
from certify.jobs.run.assess import assess
from certify.jobs.run.blocks import Assignment, is_stored, play_block
from certify.jobs.run.figures import bet_results, table_result
from certify.jobs.run.origins import Supplied
from certify.jobs.run.own_output import own_output
from certify.jobs.run.pays import write_pays
from certify.jobs.run.plan import Plan
from certify.jobs.run.sizes import block_rounds, block_sizes
from certify.jobs.run.table_facts import table_caveats
from certify.jobs.run.tally import TableTally
from certify.retest import Item, source_item, table_item
from certify.verdict import Part, family_size
from games.layout import lay_out
from reports.results import Batch

# Dask spends about 5 ms on any task, so a batch sends several blocks as one. Near its end it sends
# fewer, so that each core still has some tasks to come and they all finish together.
_MOST_TOGETHER, _LEAST_TASKS = 4, 4


def run_batch(plan: Plan, venue: Venue) -> Job:
    profile, strategies = plan.profile, []
    for entry in plan.tables:
        venue.progress(f"Working out the theory of {entry.table.name}", 0, 0)
        strategies.append(lay_out(entry.table).theory.strategy)
    marks = [plan.origin.facts.checksums["sha256"]] if isinstance(plan.origin, Supplied) else []
    venue.refuse_reuse(set(marks), "the source")
    venue.begin(plan.document(), _items(plan))
    parts_folder = venue.folder if plan.store == "rounds" and venue.writes else None
    assignments = [
        Assignment(entry.table, strategy, plan.origin, parts_folder)
        for entry, strategy in zip(plan.tables, strategies, strict=True)
    ]
    if parts_folder:
        venue.workers_write()
        write_pays(parts_folder, [lay_out(entry.table) for entry in plan.tables])
    tallies, examined, parts = play_and_test(plan, assignments, venue)
    family = sum(family_size(part.tests) for part in parts)
    by_name = sorted(tallies, key=lambda tally: tally.layout.table.name)
    return venue.finish(
        parts,
        profile,
        digest=hash_of(tally.digest for tally in by_name),
        minimum_sample=f"{profile.minimum.rounds:,} rounds of each table",
        kind="run",
        marks=marks,
        batch=Batch(
            **plan.origin.described(), stream_version=plan.stream_version, store=plan.store
        ),
        tables=[table_result(tally, profile.level) for tally in tallies],
        bets=[bet for tally in tallies for bet in bet_results(tally, profile.level, family)],
        data_sets=[data_set_result(each, profile.level) for each in examined],
    )


def _items(plan: Plan) -> list[Item]:
    items = [
        table_item(table, [each.bet for each in lay_out(entry.table).settlements])
        for table, entry in zip(plan.document()["tables"], plan.tables, strict=True)
    ]
    if isinstance(plan.origin, Supplied):
        items.append(source_item(plan.origin.facts.size))
    return items


def play_and_test(
    plan: Plan, assignments: list[Assignment], venue: Venue, sampled: bool = True
) -> tuple[list[TableTally], list[Examined], list[Part]]:
    """With `sampled`, the generator's own output is tested beside the tables."""
    tallies = play(plan, assignments, venue)
    venue.progress("Sampling the generator", 0, 0)
    examined = examine(own_output(plan, venue.scratch), venue) if sampled else []
    venue.progress("Judging", 0, 0)
    parts = [*(assess(tally, plan.profile) for tally in tallies), *map(part_of, examined)]
    caveats = table_caveats([tally.layout for tally in tallies])
    parts[0] = replace(parts[0], not_covered=[*parts[0].not_covered, *caveats])
    return tallies, examined, parts


def play(plan: Plan, assignments: list[Assignment], venue: Venue) -> list[TableTally]:
    shared = list(map(venue.cluster.share, assignments))

    def tasks() -> Iterator[Task]:
        for entry, assignment in zip(plan.tables, shared, strict=True):
            for block, rounds in enumerate(block_sizes(entry.table, entry.rounds)):
                yield f"{entry.table.name}/{block:06}", (assignment, block, rounds)

    done, total = 0, sum(entry.rounds for entry in plan.tables)
    together = _lot_sizes(sum(-(-e.rounds // block_rounds(e.table)) for e in plan.tables), venue)
    blocks, tallies = venue.blocks(play_block, tasks(), is_stored, together), []
    venue.progress("Playing", done, total)
    for entry in plan.tables:
        tallies.append(tally := TableTally(lay_out(entry.table)))
        for number, rounds in enumerate(block_sizes(entry.table, entry.rounds)):
            block = next(blocks)
            venue.keep(f"{entry.table.name}/{number:06}", block | tally.opening_state())
            tally.add(block)
            venue.progress("Playing", done := done + rounds, total)
    return tallies


def _lot_sizes(blocks: int, venue: Venue) -> Iterator[int]:
    while True:
        spare = blocks // (_LEAST_TASKS * max(1, venue.cluster.threads))
        yield (size := max(1, min(_MOST_TOGETHER, spare)))
        blocks -= size

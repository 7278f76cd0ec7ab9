"""Testing a client's engine: force every rule on it, then random rounds, and check its replies."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

import numpy as np

from certify.errors import JobError
from certify.jobs.choosers import chooser_for
from certify.jobs.counting import count_on
from certify.jobs.engine.block import (
    FORCED_ROUNDS,
    FORCING,
    RANDOM_ROUNDS,
    EngineSetup,
    EngineTally,
    RandomRounds,
)
from certify.jobs.engine.conclusion import EngineTotals, conclude
from certify.jobs.engine.coverage import rule_counts
from certify.jobs.engine.exchange import Checked, Requests, joined, joined_requests, rounding_of
from certify.jobs.engine.faults import named_faults
from certify.jobs.engine.requests import request_line
from certify.jobs.engine.simplest import simpler_forms
from certify.jobs.engine.stakes import stake_tests, with_every_bet, with_more_tickets
from certify.jobs.naming.trait_table import TraitTable, round_traits
from certify.options import documents_as_input
from certify.pipeline.blocks import EngineBlock
from certify.pipeline.context import JobContext
from certify.pipeline.plans import EnginePlan
from certify.pipeline.retest import engine_item
from certify.programs.files import changed_file
from certify.programs.running import Launch
from games.model import Model
from games.registry import for_one_seat
from reports.data_sets import Outlook, Preview
from reports.programs import Program
from reports.results import Results

_MOST_EXAMINED = 20_000
"""Of the random rounds."""
_Block = tuple[EngineBlock, int, Requests | RandomRounds]
"""With the number of its first round."""


@lru_cache(maxsize=2)
def chosen_requests(model: Model) -> Requests:
    """They are the same in every job, so whether the rules are covered never hangs on luck."""
    chooser = chooser_for("cases", "forced", 0)
    cases = with_every_bet(model, model.forcing.cases(chooser))
    tests = stake_tests(model, cases)
    return joined_requests([cases, tests, *with_more_tickets(model, tests, chooser)])


@lru_cache(maxsize=2)
def _chosen_traits(model: Model) -> TraitTable:
    return TraitTable.of(round_traits(model, chosen_requests(model).rounds))


def force_engine(
    plan: EnginePlan, launch: Launch, program: Program, context: JobContext
) -> Results:
    """`program` is what `launch` starts. In a replay, the plan has that of the stored job."""
    model, store = for_one_seat(plan.table), context.store
    count_on(context.executor, model.table, context.progress)
    context.progress("Choosing the rounds", 0, 0)
    with documents_as_input():
        planned = chosen_requests(model)
    context.executor.require(partial(changed_file, launch, program))
    plan = context.begin(plan, [engine_item(plan)])
    if store.is_evidence:
        context.executor.require(store.files.out_of_reach)
    setup = EngineSetup(model.table, launch, store.files if store.is_evidence else None)
    totals = EngineTotals([], np.zeros((2, len(model.settlements)), np.int64))

    def play(stage: str, blocks: Iterable[_Block], rounds: int) -> Iterator[EngineTally]:
        """No block is started after one in which the engine broke down."""
        tasks, done = ((each[0], (setup, *each)) for each in blocks), 0
        context.progress(stage, 0, rounds)
        for tally in context.tallies(FORCING, () if totals.breakdown else tasks):
            totals.hashes.append(tally.digest.tobytes())
            context.progress(stage, done := done + tally.rounds, rounds)
            yield tally
            if tally.breakdown:
                totals.breakdown = tally.breakdown
                return

    kept = [each.kept for each in play("Forcing the rules", _forced(planned), len(planned))]
    forced = joined(kept)
    totals.forced, totals.payouts = len(forced.numbers), len(forced.payouts)
    totals.rounding, kept = rounding_of(model, forced), [forced]
    for tally in play("Playing at random", _at_random(plan, len(planned), totals), plan.rounds):
        totals.random += tally.rounds
        totals.payouts += tally.payouts
        totals.wrong_at_random += tally.wrong
        totals.gaps += tally.gaps if tally.gaps is not None else 0
        if tally.wrong and sum(len(each.numbers) for each in kept[1:]) < _MOST_EXAMINED:
            kept.append(tally.kept)
    context.progress("Judging", 0, 0)
    checked, again = Checked.of(model, joined(kept), totals.rounding), None
    others = checked.exchange.requests.rounds[np.arange(totals.forced, len(checked.wrong))]
    traits = _chosen_traits(model)[np.arange(totals.forced)].followed_by(
        round_traits(model, others)
    )
    faults = list(named_faults(model, checked, traits)) if checked.wrong.any() else []
    if faults:
        forms = simpler_forms(model, checked, faults)
        block = EngineBlock("simplest", 0), len(planned) + plan.rounds + 1, forms
        for tally in play("Reducing the faults", [block], len(forms)):
            again = None if tally.breakdown else Checked.of(model, tally.kept, totals.rounding)
    context.executor.drop_tasks()
    if change := changed_file(launch, program):
        raise JobError(f"the program changed while it was tested: this machine {change}")
    rules = list(rule_counts(model, planned, checked, traits))
    return context.finish(plan, conclude(plan, model, totals, checked, rules, faults, again))


def preview(plan: EnginePlan) -> Preview:
    model = for_one_seat(plan.table)
    planned = chosen_requests(model)
    facts = [
        ("Command", plan.program.command_line),
        *(("Hashed", file.path) for file in plan.program.files),
        ("Rounds", f"{len(planned):,} chosen to cover the rules, and {plan.rounds:,} at random"),
        ("First request", request_line(model, planned, np.array([1]), 0)),
    ]
    return Preview(items=[Outlook(name=plan.table.title, facts=facts)])


def _forced(planned: Requests) -> Iterator[_Block]:
    for number, start in enumerate(range(0, len(planned), FORCED_ROUNDS)):
        places = np.arange(start, min(start + FORCED_ROUNDS, len(planned)))
        yield EngineBlock("forced", number), start + 1, planned[places]


def _at_random(plan: EnginePlan, before: int, totals: EngineTotals) -> Iterator[_Block]:
    for number, start in enumerate(range(0, plan.rounds, RANDOM_ROUNDS)):
        rounds = RandomRounds(plan.seed, min(RANDOM_ROUNDS, plan.rounds - start), totals.rounding)
        yield EngineBlock("random", number), before + start + 1, rounds

"""The search for each data set's seed, in blocks on the cluster. It stops at the first hit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from certify.errors import InputError
from certify.interrupts import stop_if_interrupted
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.tally import PieceTally
from certify.pipeline.blocks import BlockWork, SeedBlock
from certify.pipeline.context import JobContext
from certify.verdict import Part
from reports.results import Finding
from rng.battery import Tally
from rng.predict.calls import Calls
from rng.predict.outcomes import OutcomePredictor
from rng.predict.proof import flaw_in, tally_of
from rng.predict.seeds import MOST_CALLS, SEED_SEARCH, FirstCalls, SeedRange, SeedsToTry
from rng.stats.result import Result

_LEAST_IN_A_BLOCK = 1 << 21


def _searched(
    first: FirstCalls, ranges: Sequence[SeedRange], tried: SeedsToTry, shuffled: bool
) -> PieceTally:
    for seeds in ranges:
        stop_if_interrupted()
        if proof := first.search(seeds, tried):
            return PieceTally(tally_of(SEED_SEARCH.id, proof, first.size, shuffled))
    return PieceTally({"ranges": np.array(ranges)})


_SEARCHING = BlockWork(PieceTally, _searched)


def _blocks(ranges: Iterable[SeedRange]) -> Iterator[list[SeedRange]]:
    block = list[SeedRange]()
    for seeds in ranges:
        block.append(seeds)
        if sum(each.stop - each.start for each in block) >= _LEAST_IN_A_BLOCK:
            yield block
            block = []
    yield from [block] if block else ()


def _hit(
    first: FirstCalls, shuffled: bool, number: int, name: str, tried: SeedsToTry, job: JobContext
) -> Tally:
    """The usual seeds are all tried. The long search stops early, so only this machine keeps its
    tallies, or a worker could still be writing one when the job has ended."""
    usual, others = [*_blocks(tried.usual_ranges())], [*_blocks(tried.other_ranges())]
    tasks = [
        (SeedBlock(number, at), (first, ranges, tried, shuffled))
        for at, ranges in enumerate(usual + others)
    ]
    job.progress(stage := f"Trying seeds for {name}", 0, len(tasks))
    known = [*job.handed_on(_SEARCHING, tasks[: len(usual)], len(usual), replace, True)]
    for done, tally in enumerate(chain(known, job.tallies(_SEARCHING, tasks[len(usual) :])), 1):
        job.progress(stage, done, len(tasks))
        if SEED_SEARCH.id in tally.counts:
            return tally.counts
    return {}


def predictor_of(sample: Sample) -> tuple[OutcomePredictor, View] | None:
    found = ((each, view) for each, view in sample.batteries if isinstance(each, OutcomePredictor))
    return next(found, None)


def _first_calls(sets: Sequence[tuple[OutcomePredictor, View]]) -> FirstCalls | None:
    """Of the first. Any others are the later columns of its file, such as a slot's reels."""
    predictor, rows = sets[0][0], [view.read(0, _first_draws(each)) for each, view in sets]
    readings = [*predictor.readings(rows[0])]
    sizes = np.array([each.shape.size for each, _ in sets])
    if sets[1:] and all(each.size == len(each) == len(rows[0]) for each in rows):
        values = np.column_stack(rows).astype(np.int64)
        readings.append(Calls(values, sizes, "one call for each column, from left to right"))
    return FirstCalls.of(iter(readings), predictor.shape.size)


def _first_draws(predictor: OutcomePredictor) -> int:
    return min(predictor.count, -(-MOST_CALLS // predictor.shape.per_draw))


def planned_search(sample: Sample) -> dict[str, str | None]:
    """Whether seeds can be tried hangs only on the shape, so any draws of that shape tell."""
    if not (found := predictor_of(sample)):
        return {}
    predictor, shape = found[0], found[0].shape
    rows = np.tile(np.arange(shape.per_draw) % shape.size, (_first_draws(predictor), 1))
    return {SEED_SEARCH.id: None} if FirstCalls.of(predictor.readings(rows), shape.size) else {}


def require_seeds(samples: Sequence[Sample]) -> None:
    if not any(map(planned_search, samples)):
        raise InputError(
            "--seed-search: no seed can be tried on this data. That needs draws that are equally "
            "likely and in the order drawn, from one deck or a range under 2^31."
        )


def with_seed_search(
    part: Part,
    sample: Sample,
    of_its_file: Sequence[Sample],
    number: int,
    tried: SeedsToTry,
    context: JobContext,
) -> Part:
    """`number` is that of the part's data set, from 1."""
    if not (found := predictor_of(sample)):
        return part
    predictor = found[0]
    sets = [*filter(None, map(predictor_of, of_its_file))] if of_its_file[0] is sample else [found]
    if not (first := context.workspace.start(_first_calls, sets, on_workers=sample.on_workers)()):
        return part
    hit = _hit(first, predictor.shuffled, number, sample.name, tried, context)
    _, predicted, log_chance = hit.get(SEED_SEARCH.id, np.zeros(3)).tolist()
    read = _first_draws(predictor) * predictor.shape.per_draw
    own = Result(SEED_SEARCH.id, read, log_chance, predicted, expected=0)

    def explain(rejected: list[Result]) -> list[Finding]:
        others = [each for each in rejected if each is not own]
        findings = part.explain(others) if others else []
        if len(others) < len(rejected):
            flaw = flaw_in(hit, SEED_SEARCH.id, SEED_SEARCH.flaw)
            named = {"message": flaw.message, "generator": flaw.generator}
            findings.append(Finding(kind=flaw.kind, part=part.name, **named))
        return findings

    return replace(part, tests=[*part.tests, own], explain=explain)

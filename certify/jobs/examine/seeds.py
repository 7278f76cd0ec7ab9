"""The search for each data set's seed, in blocks on the cluster. It stops at the first hit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from certify.interrupts import stop_if_interrupted
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.tally import PieceTally
from certify.pipeline.blocks import BlockWork, SeedBlock
from certify.pipeline.context import JobContext
from certify.verdict import Part
from reports.results import Finding
from rng.battery import Tally
from rng.predict.outcomes import OutcomePredictor
from rng.predict.proof import flaw_in, tally_of
from rng.predict.seeds import MOST_CALLS, SEED_SEARCH, FirstCalls, SeedRange, SeedsToTry
from rng.stats.result import Result

_SEEDS_IN_A_TASK = 1 << 23
_NOT_FOUND = (
    "Generators whose scaling hides their bits: Python's randint and shuffle, NumPy, Ruby's rand, "
    "PHP's mt_rand and Java's SplittableRandom. Only their seed can show them, and only in "
    "data that starts where the program did."
)


def _searched(
    first: FirstCalls, ranges: Sequence[SeedRange], tried: SeedsToTry, shuffled: bool
) -> PieceTally:
    for seeds in ranges:
        stop_if_interrupted()
        if proof := first.search(seeds, tried):
            return PieceTally(tally_of(SEED_SEARCH.id, proof, first.size, shuffled))
    return PieceTally({"ranges": np.array(ranges)})


_SEARCHING = BlockWork(PieceTally, _searched)


def _blocks(tried: SeedsToTry) -> Iterator[list[SeedRange]]:
    block = list[SeedRange]()
    for seeds in tried.ranges():
        block.append(seeds)
        if sum(each.stop - each.start for each in block) >= _SEEDS_IN_A_TASK // 4:
            yield block
            block = []
    yield from [block] if block else ()


def _predictor(sample: Sample) -> tuple[OutcomePredictor, View] | None:
    return next(
        ((e, view) for e, view in sample.batteries if isinstance(e, OutcomePredictor)), None
    )


def _first_draws(predictor: OutcomePredictor) -> int:
    return min(predictor.count, -(-MOST_CALLS // predictor.shape.per_draw))


def planned_search(sample: Sample) -> dict[str, str | None]:
    """Whether seeds can be tried hangs only on the shape, so any draws of that shape tell."""
    if not (found := _predictor(sample)):
        return {}
    predictor, shape = found[0], found[0].shape
    rows = np.tile(np.arange(shape.per_draw) % shape.size, (_first_draws(predictor), 1))
    return {SEED_SEARCH.id: None} if FirstCalls.of(predictor.readings(rows), shape.size) else {}


def with_seed_search(
    part: Part, sample: Sample, number: int, tried: SeedsToTry, context: JobContext
) -> Part:
    """`number` is the data set's, from 1."""
    if not (found := _predictor(sample)):
        return part
    predictor, view = found
    rows = view.read(0, _first_draws(predictor))
    if not (first := FirstCalls.of(predictor.readings(rows), predictor.shape.size)):
        return replace(part, not_covered=[*part.not_covered, f"{_NOT_FOUND} No seed was tried."])
    blocks, hit = list(_blocks(tried)), Tally()
    tasks = (
        (SeedBlock(number, at), (first, ranges, tried, predictor.shuffled))
        for at, ranges in enumerate(blocks)
    )
    for done, tally in enumerate(context.tallies(_SEARCHING, tasks), 1):
        context.progress(f"Trying seeds for {sample.name}", done, len(blocks))
        if SEED_SEARCH.id in tally.counts:
            hit = tally.counts
            break
    _, predicted, log_chance = hit.get(SEED_SEARCH.id, np.zeros(3)).tolist()
    own = Result(SEED_SEARCH.id, rows.size, log_chance, predicted, expected=0)

    def explain(rejected: list[Result]) -> list[Finding]:
        others = [each for each in rejected if each is not own]
        findings = part.explain(others) if others else []
        if len(others) < len(rejected):
            flaw = flaw_in(hit, SEED_SEARCH.id, SEED_SEARCH.flaw)
            named = {"message": flaw.message, "generator": flaw.generator}
            findings.append(Finding(kind=flaw.kind, part=part.name, **named))
        return findings

    gaps = [*part.not_covered, *([] if hit else [f"{_NOT_FOUND} We tried {tried.in_words()}."])]
    return replace(part, tests=[*part.tests, own], explain=explain, not_covered=gaps)

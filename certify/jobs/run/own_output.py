"""Samples of the batch's own generator: raw, and scaled or shuffled as its tables use it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from certify.inputs import Rows
from certify.jobs.examine.assembly import draws_needed, draws_sample, raw_sample
from certify.jobs.examine.sample import Sample, View
from certify.jobs.run.origins import Supplied
from certify.jobs.run.request import BatchRequest
from certify.profiles import Minimum
from certify.scratch.files import Scratch
from games.cards import CARD_NAMES, DECK
from games.registry import compile_table
from rng.arrays import Array
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.raw import Words
from rng.sampling import dtype_for
from rng.shape import Shape
from rng.stream import GENERATORS, open_stream

_CHUNK_VALUES = 1 << 20


def own_output(request: BatchRequest, scratch: Scratch) -> list[Sample]:
    """As much as a pass needs. A batch too short to pass gets a sample as much shorter."""
    minimum = request.profile.minimum
    if isinstance(origin := request.origin, Supplied):
        return [_vendors_bytes(origin, minimum)]
    share = min(1.0, max(entry.rounds for entry in request.tables) / minimum.rounds)

    def spooled(
        shape: tuple[int, ...], size: int, count: int, rows: Callable[[int], Array]
    ) -> View:
        step = max(1, _CHUNK_VALUES // math.prod(shape))
        file = scratch.write(rows(min(step, count - at)).data for at in range(0, count, step))
        return View(Rows(file, dtype_for(size).str, shape, count))

    def blank() -> dict[str, Any]:
        return {"file": None, "details": [], "notes": []}

    # A table's name holds no space, so these streams are no table's.
    bits = GENERATORS[origin.generator].bits
    width = dtype_for(1 << bits).itemsize
    stream = open_stream(origin.generator, origin.seed, "raw output", 0)
    words = Words(max(1, round(share * -(-minimum.raw_bits // bits))), bits)
    rows = spooled((), 1 << bits, words.count, lambda n: stream.read(n * width).view(f"<u{width}"))
    samples = [raw_sample("raw output", rows, words, minimum, **blank())]

    # An engine with wins of its own takes raw words, and its rounds test their scaling.
    models = (compile_table(each.table) for each in request.tables)
    shapes = (shape for model in models if not model.own_wins for shape in model.draws)
    for shape in dict.fromkeys(map(_whole, shapes)):
        name, labels, what = _name_of(shape), Labels(), None
        if _is_cards(shape):
            labels, what = Labels(names=CARD_NAMES), "52 cards"
        count = max(1, round(share * draws_needed(Design(shape, 1), minimum)))
        draws = partial(open_stream(origin.generator, origin.seed, name, 0).draws, shape)
        rows = spooled((shape.per_draw,), shape.size, count, draws)
        samples.append(
            draws_sample(
                name, rows, Design(shape, count), labels, minimum, what, None, False, **blank()
            )
        )
    return samples


def _vendors_bytes(source: Supplied, minimum: Minimum) -> Sample:
    """Too few to pass by themselves can still fail. They then support no clause."""
    words = Words(source.facts.size // 4, 32)
    enough = 32 * words.count >= minimum.raw_bits
    notes = [] if enough else ["Too few bytes to assess the generator; they can only fail it."]
    rows = View(Rows(source.file, "<u4", (), words.count))
    file = source.facts if enough else None
    sample = raw_sample("source bytes", rows, words, minimum, file=file, details=[], notes=notes)
    return replace(sample, shortfalls=[])


def _is_cards(shape: Shape) -> bool:
    return shape.size == DECK and shape.copies is not None


def _whole(shape: Shape) -> Shape:
    """A table may deal only the top of a shoe, but the whole shuffle is tested."""
    return replace(shape, per_draw=shape.pool) if _is_cards(shape) else shape


def _name_of(shape: Shape) -> str:
    """This also names the sample's stream."""
    if _is_cards(shape):
        return f"{shape.copies}-deck shuffles"
    words = [f"range of {shape.size}"]
    if shape.per_draw > 1:
        words.append(f"{shape.per_draw} a draw")
    if shape.copies:
        words.append(f"from a pool of {shape.pool}")
    return ", ".join(words)

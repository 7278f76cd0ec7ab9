"""Samples of the batch's own generator: raw, and scaled or shuffled as its tables use it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from certify.inputs import Rows
from certify.jobs.examine.assembly import blank_reading, draws_needed, draws_sample, raw_sample
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.warm_ups import warm_ups_of
from certify.jobs.run.origins import Seeded, Supplied
from certify.jobs.run.request import BatchRequest
from certify.precompiling import WarmUp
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


@dataclass(frozen=True)
class _Drawn:
    """Rows of one of the generator's streams: draws of a shape, or else raw words."""

    origin: Seeded
    name: str
    shape: Shape | None = None

    @property
    def row(self) -> tuple[int, ...]:
        return (self.shape.per_draw,) if self.shape else ()

    @property
    def kind(self) -> str:
        bits = GENERATORS[self.origin.generator].bits
        return dtype_for(self.shape.size if self.shape else 1 << bits).str

    def chunks(self, count: int, step: int) -> Iterator[Array]:
        # A table's name holds no space, so these streams are no table's.
        stream = open_stream(self.origin.generator, self.origin.seed, self.name, 0)
        for rows in (min(step, count - at) for at in range(0, count, step)):
            if self.shape:
                yield stream.draws(self.shape, rows)
            else:
                yield stream.read(rows * np.dtype(self.kind).itemsize).view(self.kind)

    def read(self, start: int, count: int) -> Array:
        return next(self.chunks(start + count, start + count))[start:]


def own_output(request: BatchRequest, scratch: Scratch) -> list[Sample]:
    """As much as a pass needs. A batch too short to pass gets a sample as much shorter."""
    if isinstance(origin := request.origin, Supplied):
        return [_vendors_bytes(origin, request.profile.minimum)]

    def spooled(drawn: _Drawn, count: int) -> View:
        step = max(1, _CHUNK_VALUES // math.prod(drawn.row))
        file = scratch.write(chunk.data for chunk in drawn.chunks(count, step))
        return View(Rows(file, drawn.kind, drawn.row, count))

    return [*_samples(request, origin, spooled)]


def own_output_warm_ups(request: BatchRequest) -> Iterator[WarmUp]:
    """They need no file, so they can start before the job has drawn its samples."""
    origin = request.origin
    if isinstance(origin, Seeded) and not GENERATORS.plugin(origin.generator):
        yield from warm_ups_of([*_samples(request, origin, lambda drawn, _: View(drawn))])


def _samples(
    request: BatchRequest, origin: Seeded, view_of: Callable[[_Drawn, int], View]
) -> Iterator[Sample]:
    minimum = request.profile.minimum
    share = min(1.0, max(entry.rounds for entry in request.tables) / minimum.rounds)

    bits = GENERATORS[origin.generator].bits
    words = Words(max(1, round(share * -(-minimum.raw_bits // bits))), bits)
    rows = view_of(_Drawn(origin, "raw output"), words.count)
    yield raw_sample("raw output", rows, words, minimum, **blank_reading())

    # An engine with wins of its own takes raw words, and its rounds test their scaling.
    models = (compile_table(each.table) for each in request.tables)
    shapes = (shape for model in models if not model.own_wins for shape in model.draws)
    for shape in dict.fromkeys(map(_whole, shapes)):
        name, labels, what = _name_of(shape), Labels(), None
        if _is_cards(shape):
            labels, what = Labels(names=CARD_NAMES), "52 cards"
        count = max(1, round(share * draws_needed(Design(shape, 1), minimum)))
        rows = view_of(_Drawn(origin, name, shape), count)
        design = Design(shape, count)
        yield draws_sample(
            name, rows, design, labels, minimum, what, name_generator=False, **blank_reading()
        )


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

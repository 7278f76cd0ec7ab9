"""Trials of several data sets at once, and of floats."""

from dataclasses import dataclass, replace

import numpy as np

from certify.inputs import Rows
from certify.jobs.examine import examine
from certify.jobs.examine.assembly import blank_reading, draws_sample
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.sample import Sample, View
from certify.jobs.selftest.trials import DrawsFile, profile
from certify.pipeline.context import JobContext
from certify.verdict import Judgement, judge
from rng.arrays import Array
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.sampling import dtype_for
from rng.shape import Shape
from rng.stream import open_stream

_MILLION = 10**6


def _stored(draws: Array, size: int, context: JobContext) -> View:
    file = context.workspace.scratch.write([np.ascontiguousarray(draws, dtype_for(size)).data])
    return View(Rows(file, dtype_for(size).str, draws.shape[1:], len(draws)))


def _verified(samples: list[Sample], context: JobContext) -> Judgement:
    return judge(list(map(part_of, examine(samples, context, jointly=True))), profile())


@dataclass(frozen=True)
class SeveralFiles(DrawsFile):
    """A data set of `shape`, and one of each of `others`, all as long. `weights` are those of every
    one, and `tamper` takes and gives the list of their draws."""

    others: tuple[Shape, ...] = ()

    def judged(self, seed: str, size: int, context: JobContext) -> Judgement:
        shapes, sets = (self.shape, *self.others), []
        for number, shape in enumerate(shapes):
            stream = open_stream(self.generator, seed, "file", number)
            sets.append(self.drawn(stream, shape, size).astype(np.int64))
        samples = []
        for number, (shape, draws) in enumerate(zip(shapes, self.tamper(sets), strict=True), 1):
            name, design = f"set {number}", Design(shape, size, weights=self.weights)
            rows = _stored(draws, shape.size, context)
            samples.append(
                draws_sample(name, rows, design, Labels(), profile().minimum, **blank_reading())
            )
        return _verified(samples, context)


@dataclass(frozen=True)
class FloatsFile(DrawsFile):
    """Floats with six decimals. `shape` is that of their bins, and `tamper` gets millionths."""

    def judged(self, seed: str, size: int, context: JobContext) -> Judgement:
        stream = open_stream(self.generator, seed, "file", 0)
        draws = self.tamper(stream.draws(Shape(_MILLION, self.shape.per_draw), size))
        bins = _MILLION // self.shape.size, self.shape.size
        rows = replace(_stored(draws, _MILLION, context), bins=bins)
        design, minimum = self.design(size), profile().minimum
        sample = draws_sample(
            "file", rows, design, Labels(), minimum, "floats", _MILLION, **blank_reading()
        )
        return _verified([sample], context)

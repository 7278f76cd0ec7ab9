"""One endless stream, as bytes or as lines of text."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

from certify.errors import InputError
from rng.flawed_sampling import BeyondReachError
from rng.shape import Shape
from rng.stream import open_stream

_NAME = "generate"
_CHUNK = 1 << 20


def raw_bytes(generator: str, seed: str, count: int) -> Iterator[memoryview]:
    stream = open_stream(generator, seed, _NAME, 0)
    for start in range(0, count, _CHUNK):
        yield stream.read(min(_CHUNK, count - start)).data


def draw_lines(
    generator: str, seed: str, shape: Shape, low: int, count: int
) -> Iterator[memoryview]:
    """A draw on each line, with spaces between its values."""
    stream = open_stream(generator, seed, _NAME, 0)
    step = max(1, _CHUNK // shape.per_draw)
    narrow = abs(low) + shape.size < 2**63 and shape.per_draw <= 1000
    for start in range(0, count, step):
        try:
            draws = stream.draws(shape, min(step, count - start))
        except BeyondReachError as error:
            raise InputError(f"--generator {generator}: {error}") from None
        if narrow:
            columns = list(draws.T.astype(np.int64, order="C") + low)
            table = pa.table(columns, names=list(map(str, range(len(columns)))))
            text = pa.BufferOutputStream()
            csv.write_csv(table, text, csv.WriteOptions(include_header=False, delimiter=" "))
            yield memoryview(text.getvalue())
        else:
            lines = (" ".join(str(value + low) for value in draw) for draw in draws.tolist())
            yield memoryview("\n".join([*lines, ""]).encode())

"""certify generate"""

import sys
from typing import Annotated

import typer

from certify.cli import common
from certify.cli.common import text_option
from certify.cli.exits import tell
from certify.errors import InputError


def generate(
    generator: common.Generator = None,
    seed: common.Seed = None,
    size: Annotated[
        str | None, text_option("--bytes", "N", "Write so many raw bytes: 12M, 1Gi.")
    ] = None,
    values: Annotated[
        str | None, text_option("--range", "LO..HI", "Write draws from this range, ends included.")
    ] = None,
    draws: Annotated[str | None, text_option("--draws", "N", "How many, one a line.")] = None,
    per_draw: Annotated[int | None, text_option("--per-draw", "K", "Values in a draw.")] = None,
    no_replacement: Annotated[
        bool, typer.Option("--no-replacement", help="No value twice in a draw.")
    ] = False,
) -> None:
    """Write raw bytes or draws, for other tools to test."""
    from certify import options
    from certify.jobs.generate import draw_lines, raw_bytes
    from rng.stream import DEFAULT_GENERATOR

    name = options.generator(generator or DEFAULT_GENERATOR)
    chosen = options.seed_or_new(seed)
    if size is not None and (values, draws, per_draw, no_replacement) == (None, None, None, False):
        chunks = raw_bytes(name, chosen, options.count(size, "--bytes"))
        if sys.stdout.isatty():
            raise InputError("raw bytes would garble the terminal. Send them to a file or a pipe.")
    elif size is None and values is not None and draws is not None:
        low, high = options.value_range(values)
        shape = options.shape(high - low + 1, per_draw, 1 if no_replacement else None)
        chunks = draw_lines(name, chosen, shape, low, options.count(draws, "--draws"))
    else:
        raise InputError("give either --bytes N, or --range LO..HI with --draws N")
    if seed is None:
        tell(f"seed: {chosen}")
    with common.closed_pipe_ends_quietly(), options.documents_as_input():
        for chunk in chunks:
            sys.stdout.buffer.write(chunk)

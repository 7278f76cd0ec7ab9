"""certify verify"""

from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option


def verify(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE... | SUBMISSION.toml",
            help="Files, folders or URLs; - for standard input.",
            show_default=False,
        ),
    ] = None,
    ranges: Annotated[
        list[str] | None,
        text_option(
            "--range", "LO..HI", "The values that can occur, ends included. Or one for each column."
        ),
    ] = None,
    per_draw: Annotated[int | None, text_option("--per-draw", "K", "Values in a draw.")] = None,
    no_replacement: Annotated[
        bool, typer.Option("--no-replacement", help="No value can come twice in a draw.")
    ] = False,
    with_replacement: Annotated[
        bool, typer.Option("--with-replacement", help="Named cards come from an endless shoe.")
    ] = False,
    decks: Annotated[
        int | None, text_option("--decks", "N", "Drawn from a shoe that holds each value N times.")
    ] = None,
    fold: Annotated[
        str | None,
        text_option(
            "--fold",
            "deck-after-deck|copy-after-copy",
            "Test cards numbered through a shoe as 52 cards.",
        ),
    ] = None,
    weights: Annotated[
        str | None, text_option("--weights", "W,W,...", "Each value's weight, as on a slot reel.")
    ] = None,
    columns: Annotated[
        list[str] | None, text_option("--column", "NAME", "A column, or a pattern like 'ball*'.")
    ] = None,
    positions: Annotated[
        str | None, text_option("--positions", "A..B", "Take only these values of a row or cell.")
    ] = None,
    order_by: Annotated[
        str | None, text_option("--order-by", "COLUMN", "Put the rows in this column's order.")
    ] = None,
    values: Annotated[
        str | None, text_option("--values", "NAME,NAME,...", "Named outcomes, as in red,black.")
    ] = None,
    counts: Annotated[
        bool, typer.Option("--counts", help="Each row holds a value and how often it came.")
    ] = False,
    where: common.Where = None,
    form: Annotated[
        str | None, text_option("--format", "NAME", "The file's form, if it is not recognised.")
    ] = None,
    bits: Annotated[
        int | None, text_option("--bits", "W", "The width of a raw word. In binary, 32 by default.")
    ] = None,
    endian: Annotated[
        str | None, text_option("--endian", "little|big", "Byte order. By default, little.")
    ] = None,
    bit_order: Annotated[
        str | None, text_option("--bit-order", "msb|lsb", "In a file of bits. By default, msb.")
    ] = None,
    encoding: common.Encoding = None,
    separator: common.Separator = None,
    date_format: common.DateFormat = None,
    battery: Annotated[
        str,
        text_option(
            "--battery",
            "standard|deep|nist",
            "For raw output: the usual tests, those and more for gigabytes, or NIST alone.",
        ),
    ] = "standard",
    nist: Annotated[
        list[str] | None,
        text_option("--nist", "KEY=VALUE", "A NIST parameter, such as sequence_length=100000."),
    ] = None,
    seed_search: Annotated[
        bool, typer.Option("--seed-search", help="Try every 32-bit seed of the known generators.")
    ] = False,
    profile: common.Profile = None,
    test: common.Tests = None,
    details: common.Details = None,
    out: common.Out = None,
    as_json: common.Json = False,
    no_report: common.NoReport = False,
    dry_run: common.DryRun = False,
    resume: common.Resume = False,
    retest_of: common.RetestOf = None,
    carry_over: Annotated[
        str | None,
        text_option(
            "--carry-over",
            "DECLARATION",
            "In a retest, keep the data sets that passed. Give the client's word that its fix did "
            "not touch them.",
        ),
    ] = None,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
    scratch: common.Scratch = None,
) -> None:
    """Test a vendor's RNG output files, and name any flaw."""
    from certify.jobs.verify.request import parse_weights

    common.carry_out(
        certify.verify,
        as_json,
        files or (),
        range=",".join(ranges) if ranges else None,
        per_draw=per_draw,
        no_replacement=no_replacement,
        with_replacement=with_replacement,
        decks=decks,
        fold=fold,
        weights=None if weights is None else parse_weights(weights),
        columns=columns or (),
        positions=positions,
        order_by=order_by,
        format=form,
        bits=bits,
        endian=endian,
        values=[name.strip() for name in values.split(",")] if values is not None else (),
        counts=counts,
        where=where or (),
        bit_order=bit_order,
        encoding=encoding,
        separator=separator,
        date_format=date_format,
        battery=battery,
        nist=common.parse_settings(nist, "--nist"),
        seed_search=seed_search,
        profile=profile,
        tests=test or (),
        details=details,
        out=out,
        report=not no_report,
        dry_run=dry_run,
        resume=resume,
        retest_of=retest_of,
        carry_over=carry_over,
        workers=workers,
        scheduler=scheduler,
        scratch=scratch,
    )

"""certify run"""

from pathlib import Path
from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option


def run(
    plan: Annotated[
        Path | None,
        typer.Argument(metavar="[PLAN.toml]", help="A plan file. Flags override it."),
    ] = None,
    game: Annotated[
        list[str] | None,
        text_option(
            "--game", "NAME", "A shipped table. Repeat for more. By default, a set of seven."
        ),
    ] = None,
    table: Annotated[
        list[Path] | None, text_option("--table", "FILE.toml", "A table of your own.")
    ] = None,
    settings: common.Settings = None,
    rounds: Annotated[
        str | None, text_option("--rounds", "N", "For each table: 1M (the default), 1e9, 50_000.")
    ] = None,
    precision: Annotated[
        str | None,
        text_option(
            "--precision", "ERROR", "Play enough to reveal this error in RTP, as in 0.01%."
        ),
    ] = None,
    seed: common.Seed = None,
    generator: common.Generator = None,
    source: Annotated[
        Path | None,
        text_option("--source", "FILE", "Play on a vendor's raw bytes, in place of a generator."),
    ] = None,
    store: Annotated[
        str | None,
        text_option(
            "--store", "rounds|summary", "Every round as Parquet (the default), or only tallies."
        ),
    ] = None,
    profile: common.Profile = None,
    test: common.Tests = None,
    details: common.Details = None,
    out: common.Out = None,
    as_json: common.Json = False,
    no_report: common.NoReport = False,
    dry_run: common.DryRun = False,
    resume: common.Resume = False,
    retest_of: common.RetestOf = None,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Play seeded rounds and hold them against exact theory."""
    common.carry_out(
        certify.run,
        as_json,
        plan,
        games=game or (),
        tables=table or (),
        settings=common.parse_settings(settings),
        rounds=rounds,
        precision=precision,
        seed=seed,
        generator=generator,
        source=source,
        store=store,
        profile=profile,
        tests=test or (),
        details=details,
        out=out,
        report=not no_report,
        dry_run=dry_run,
        resume=resume,
        retest_of=retest_of,
        workers=workers,
        scheduler=scheduler,
    )

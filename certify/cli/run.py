"""certify run"""

from pathlib import Path
from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option
from certify.cli.progress import showing_progress


def run(
    plan: Annotated[
        Path | None,
        typer.Argument(metavar="[PLAN.toml]", help="A plan file. Flags override it."),
    ] = None,
    game: Annotated[
        list[str] | None, text_option("--game", "NAME", "A shipped table. By default, all.")
    ] = None,
    table: Annotated[
        list[Path] | None, text_option("--table", "FILE.toml", "A table of your own.")
    ] = None,
    settings: common.Settings = None,
    rounds: Annotated[
        str | None, text_option("--rounds", "N", "For each table: 1M (the default), 1e9, 50_000.")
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
    out: common.Out = None,
    as_json: common.Json = False,
    no_report: common.NoReport = False,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Play seeded rounds and hold them against exact theory."""
    with showing_progress() as progress:
        job = certify.run(
            plan,
            games=game or (),
            tables=table or (),
            settings=common.parse_settings(settings),
            rounds=rounds,
            seed=seed,
            generator=generator,
            source=source,
            store=store,
            profile=profile,
            out=out,
            report=not no_report,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    common.finish(job, as_json)

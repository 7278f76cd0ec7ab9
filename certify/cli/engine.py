"""certify engine"""

from typing import Annotated

import certify
from certify.cli import common
from certify.cli.common import text_option


def engine(
    command: common.Command = None,
    game: Annotated[str | None, text_option("--game", "NAME", "A shipped table.")] = None,
    table: Annotated[
        str | None, text_option("--table", "FILE.toml", "A table of your own.")
    ] = None,
    settings: common.Settings = None,
    rounds: Annotated[
        str | None,
        text_option(
            "--rounds", "N", "Random rounds, after the rules are covered. By default, 100k."
        ),
    ] = None,
    seed: common.Seed = None,
    artifacts: common.Artifacts = None,
    timeout: common.Timeout = None,
    profile: common.Profile = None,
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
    """Force every rule on the client's own engine, and check its replies."""
    common.carry_out(
        certify.engine,
        as_json,
        command or (),
        game=game,
        table=table,
        settings=common.parse_settings(settings),
        rounds=rounds,
        seed=seed,
        artifacts=artifacts or (),
        timeout=timeout,
        profile=profile,
        details=details,
        out=out,
        report=not no_report,
        dry_run=dry_run,
        resume=resume,
        retest_of=retest_of,
        workers=workers,
        scheduler=scheduler,
    )

"""The commands. Heavy imports stay inside each, so that --help is quick."""

from typing import Annotated

import typer

from certify.cli import (
    audit,
    collect,
    engine,
    generate,
    layout,
    monitor,
    plugins,
    replay,
    report,
    run,
    selftest,
    submission,
    tables,
    theory,
    verify,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run.run)
app.command()(verify.verify)
app.command()(submission.submission)
app.command()(audit.audit)
app.command()(engine.engine)
app.command()(collect.collect)
app.command()(layout.layout)
app.command()(monitor.monitor)
app.command()(report.report)
app.command()(replay.replay)
app.command()(theory.theory)
app.command()(tables.tables)
app.command()(plugins.plugins)
app.command()(generate.generate)
app.command()(selftest.selftest)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"certify {version('certify-gaming')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Certify casino games and random number generators.

    Exit codes: 0 PASS, 1 FAIL, 2 bad input, 3 INCONCLUSIVE, 4 the job could not finish.
    """

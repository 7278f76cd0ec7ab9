"""The command line. Heavy imports stay inside the commands, so that --help is quick."""

import ctypes
import os
import sys
import traceback
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from certify.cli import audit, generate, replay, report, run, selftest, tables, theory, verify
from certify.cli.common import Exit, complain
from certify.errors import InputError, JobError

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run.run)
app.command()(verify.verify)
app.command()(audit.audit)
app.command()(report.report)
app.command()(replay.replay)
app.command()(theory.theory)
app.command()(tables.tables)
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


def set_up_process() -> None:
    # A block is one task on one core. A library's own threads would only fight over the others.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # glibc would hand each block's arrays back to the system, which clears them again for the next.
    with suppress(AttributeError, OSError, TypeError):  # other C libraries
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        mallopt(_M_TOP_PAD, 64 << 20)


def main() -> None:
    set_up_process()
    warnings.filterwarnings("ignore", module="pyhanko")  # its deprecations are not the user's
    warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
    try:
        app(prog_name="certify")
    except InputError as error:
        complain(str(error))
        sys.exit(Exit.BAD_INPUT)
    except (JobError, OSError) as error:
        complain(str(error))
        sys.exit(Exit.UNFINISHED)
    except Exception:  # exit 1 means FAIL, so a crash must never end with it
        traceback.print_exc()
        complain("this is a fault in certify. Please report it, with the lines above.")
        sys.exit(Exit.UNFINISHED)

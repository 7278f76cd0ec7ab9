"""Flags, output and exit codes that the commands share."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer

from certify.cli.exits import Exit, complain, tell
from certify.cli.progress import showing_progress
from certify.errors import InputError
from reports.wording import printable


def text_option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


Settings = Annotated[
    list[str] | None,
    text_option(
        "--set",
        "KEY=VALUE",
        "Change a key of the table: decks=6, pays.tie=9; with several tables, NAME.decks=6.",
    ),
]
Seed = Annotated[
    str | None, text_option("--seed", "TEXT", "Any text. By default a random one, which is shown.")
]
Generator = Annotated[
    str | None,
    text_option(
        "--generator",
        "NAME",
        "aes-256-ctr (the default), chacha20, pcg64dxsm, philox, mt19937; or a flawed one, such "
        "as randu, modulo or naive-shuffle; or a plug-in.",
    ),
]
Out = Annotated[
    str | None, text_option("--out", "DIR", "A new or empty folder. By default, one under runs/.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
NoReport = Annotated[bool, typer.Option("--no-report", help="Make no PDF.")]
Profile = Annotated[
    str | None,
    text_option(
        "--profile",
        "NAME",
        "gli-19 (the default), ukgc, nigc, pennsylvania, malta, or a TOML file.",
    ),
]
Tests = Annotated[
    list[str] | None, text_option("--test", "NAME", "A plug-in test to run too. Repeat for more.")
]
Details = Annotated[
    str | None, text_option("--details", "FILE.toml", "Lab, client, product, signatory and logo.")
]
Where = Annotated[
    list[str] | None,
    text_option("--where", "COLUMN=VALUE", "Keep only such rows. Also !=, <, <=, > and >=."),
]
Encoding = Annotated[
    str | None, text_option("--encoding", "NAME", "The text's encoding, such as cp1250.")
]
Separator = Annotated[
    str | None, text_option("--separator", "SIGN", "Between cells: tab, space, or a sign like ;")
]
DateFormat = Annotated[
    str | None, text_option("--date-format", "FORMAT", "How dates are written, as in %d/%m/%Y.")
]
Command = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="-- COMMAND...",
        help="What starts the program. No shell is used.",
        show_default=False,
    ),
]
Artifacts = Annotated[
    list[str] | None,
    text_option("--artifact", "FILE", "A further file or folder of the program, to be hashed."),
]
Timeout = Annotated[
    float | None, text_option("--timeout", "SECONDS", "How long it may be silent. By default, 20.")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with the unfinished job in --out.")]
RetestOf = Annotated[
    str | None,
    text_option("--retest-of", "DIR", "An earlier attempt, which the report then shows."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and stop.")]
Workers = Annotated[
    int | None, text_option("--workers", "N", "Cores to use on this machine. By default, all.")
]
Scratch = Annotated[
    str | None, text_option("--scratch", "DIR", "For temporary files. Workers should share it.")
]
Scheduler = Annotated[
    str | None, text_option("--scheduler", "ADDRESS", "Use a running Dask cluster instead.")
]


def parse_settings(pairs: list[str] | None, flag: str = "--set") -> dict[str, Any]:
    """A value is read as TOML where it is TOML, and as plain text otherwise."""
    from games.documents import DocumentError, parse_toml

    settings: dict[str, Any] = {}
    for pair in pairs or []:
        key, equals, value = (piece.strip() for piece in pair.partition("="))
        if not (key and equals):
            raise InputError(f"{flag} {pair}: write KEY=VALUE")
        key = key.replace('"', "")
        try:
            as_text = key.rpartition(".")[2] in ("name", "title", "strategy") and value[:1] != '"'
            settings[key] = value if as_text else parse_toml(f"value = {value}", "--set")["value"]
        except DocumentError:
            settings[key] = value
    return settings


@contextmanager
def closed_pipe_ends_quietly() -> Iterator[None]:
    """A reader such as `head` may stop listening. That is neither an error nor a FAIL."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
            raise
        # Python flushes once more on its way out, so give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(text: str, utf8: bool = False) -> None:
    """JSON and TOML are always UTF-8. Prose takes the terminal's encoding, as best it can."""
    with closed_pipe_ends_quietly():
        encoding = "utf-8" if utf8 else sys.stdout.encoding
        sys.stdout.buffer.write(text.encode(encoding, "backslashreplace"))


def watched(job: Callable[..., Any], *first: Any, **arguments: Any) -> Any:
    """Calls one of the API's jobs with its progress shown."""
    with showing_progress() as progress:
        try:
            return job(*first, progress=progress, **arguments)
        except KeyboardInterrupt as interrupt:
            complain(" ".join(getattr(interrupt, "__notes__", ["interrupted."])))
            raise


def conclude(done: Any, as_json: bool, sheet: Callable[[Any, str, str | None], str]) -> NoReturn:
    if as_json:
        show(done.results.to_json(), utf8=True)
        tell(printable(f"Results are in {done.folder}"))
    else:
        show(sheet(done.results, done.folder, done.report))
    raise typer.Exit(Exit[done.results.verdict.upper()])


def carry_out(job: Callable[..., Any], as_json: bool, *first: Any, **arguments: Any) -> NoReturn:
    """Runs a job or its dry run, prints what came of it, and exits."""
    from reports.terminal import outlook_sheet, summary

    done = watched(job, *first, **arguments)
    if arguments.get("dry_run"):
        show(done.to_json() if as_json else outlook_sheet(done), utf8=as_json)
        raise typer.Exit
    conclude(done, as_json, summary)

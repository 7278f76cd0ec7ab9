"""certify report"""

import getpass
import os
import sys
from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option
from certify.errors import InputError
from reports.wording import printable

_PASSPHRASE = "CERTIFY_PASSPHRASE"


def report(
    folders: Annotated[
        list[str],
        typer.Argument(metavar="DIR...", help="Finished jobs. Several are bound into one report."),
    ],
    out: Annotated[
        str | None, text_option("--out", "DIR", "Where the PDF goes. By default, the job's folder.")
    ] = None,
    details: common.Details = None,
    amend: Annotated[
        str | None, text_option("--amend", "REASON", "Issue the next revision, for this reason.")
    ] = None,
    annex: Annotated[
        bool, typer.Option("--annex", help="Print every item and test in full, after the report.")
    ] = False,
    sign: Annotated[
        str | None,
        text_option(
            "--sign", "KEY.p12", f"Sign it. The passphrase is asked for, or is {_PASSPHRASE}."
        ),
    ] = None,
) -> None:
    """Render a report again, bind several, amend or sign."""
    passphrase = os.environ.get(_PASSPHRASE)
    if sign and passphrase is None and sys.stdin.isatty():
        try:
            passphrase = getpass.getpass(printable(f"Passphrase for {sign}: "))
        except EOFError:
            raise InputError(f"no passphrase was typed. Type it, or set {_PASSPHRASE}.") from None
    path = certify.report(
        folders,
        out=out,
        details=details,
        amend=amend,
        annex=annex,
        sign=sign,
        passphrase=passphrase or "",
    )
    common.show(f"{printable(path)}\n")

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
            "--sign",
            "KEY",
            "Sign it, with a PKCS#12 file or a token's pkcs11: URI. The passphrase or PIN is "
            f"asked for, or is {_PASSPHRASE}.",
        ),
    ] = None,
    timestamp: Annotated[
        str | None,
        text_option("--timestamp", "URL", "An RFC 3161 authority, to date the signature."),
    ] = None,
    validation_data: Annotated[
        list[str] | None,
        text_option(
            "--validation-data",
            "FILE|URL",
            "Certificates, a CRL or an OCSP response to embed. Repeat for more.",
        ),
    ] = None,
    ocsp: Annotated[
        str | None,
        text_option(
            "--ocsp", "URL", "A responder to ask about the signer. Its answer is embedded."
        ),
    ] = None,
) -> None:
    """Render a report again, bind several, amend or sign."""
    passphrase = os.environ.get(_PASSPHRASE)
    if sign and passphrase is None and sys.stdin.isatty():
        on_token = sign.lower().startswith("pkcs11:")
        secret, owner = ("PIN", "the token") if on_token else ("passphrase", printable(sign))
        try:
            passphrase = getpass.getpass(f"The {secret} for {owner}: ")
        except EOFError:
            raise InputError(f"no {secret} was typed. Type it, or set {_PASSPHRASE}.") from None
    path = certify.report(
        folders,
        out=out,
        details=details,
        amend=amend,
        annex=annex,
        sign=sign,
        passphrase=passphrase or "",
        timestamp=timestamp,
        validation_data=validation_data or (),
        ocsp=ocsp,
    )
    common.show(f"{printable(path)}\n")

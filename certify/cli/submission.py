"""certify submission"""

from typing import Annotated

import typer

import certify
from certify.cli import common


def submission(
    files: Annotated[
        str,
        typer.Argument(
            metavar="ARCHIVE | FOLDER", help="The vendor's files, as they came.", show_default=False
        ),
    ],
) -> None:
    """Draft the submission file for a vendor's archive or folder."""
    common.show(common.watched(certify.submission, files), utf8=True)

"""Reads the results of a finished job back."""

import json
from pathlib import Path

from certify.errors import InputError
from certify.folder import PLAN, RESULTS, Folder
from reports.results import Results
from reports.validation import VALIDATION

_SCHEMA = 1


def parse_results(text: bytes, origin: str) -> Results:
    try:
        document = json.loads(text)
        if (schema := document["schema"]) > _SCHEMA:
            raise InputError(
                f"{origin} has format {schema}, which needs a newer version of certify"
            )
        return Results.model_validate_json(text)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = " ".join(str(error).split("\n")[:3]).partition(" [type=")[0]
        raise InputError(f"{origin} is damaged: {' '.join(cause.split())}") from None


def stored_results(folder: Folder) -> tuple[Results, bytes]:
    """With the bytes that they were read from. A folder from someone else is only data, so a link
    in it that leads outside is refused."""
    for path in folder.local.rglob("*") if folder.local else ():
        if path.is_symlink() and not path.resolve().is_relative_to(Path(folder.url).resolve()):
            raise InputError(f"{path} is a link that leads out of the folder. It is not followed.")
    names = folder.names()
    if VALIDATION in names:
        raise InputError(f"{folder.url} holds a self-test. To repeat it, run `certify selftest`.")
    if RESULTS not in names:
        fix = (
            "Its job is unfinished; go on with --resume."
            if PLAN in names
            else "Is it an output folder?"
        )
        raise InputError(f"{folder.url} has no {RESULTS}. {fix}")
    text = folder.read(RESULTS)
    return parse_results(text, folder.path(RESULTS)), text

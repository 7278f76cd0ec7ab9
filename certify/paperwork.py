"""What goes around a job: the lab's details, and stored results."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.evidence import PLAN, RESULTS, Folder
from certify.options import documents_as_input
from games.documents import read_toml, validate
from reports.details import Details
from reports.results import Results
from reports.validation import VALIDATION

_LARGEST_LOGO = 1 << 20
_SCHEMA = 1


def read_details(path: str | os.PathLike[str]) -> Details:
    with documents_as_input():
        return details_from(read_toml(Path(path)), Path(path))


def details_from(document: Mapping[str, Any] | str, origin: Path) -> Details:
    """From a table of the TOML file at `origin`, or the name of a file beside it."""
    if isinstance(document, str):
        return read_details(origin.parent / document)
    given = dict(document)
    if (name := given.get("logo")) is not None:
        given["logo"] = _logo(origin.parent / str(name), origin)
    with documents_as_input():
        return validate(Details, given, str(origin))


def _logo(path: Path, origin: Path) -> bytes:
    from reports.pdf import logo_fault

    try:
        with path.open("rb") as file:
            image = file.read(_LARGEST_LOGO + 1)
    except OSError as error:
        raise InputError(f"{origin}: the logo {path} cannot be read: {error.strerror}") from None
    if fault := "it is over 1 MiB" if len(image) > _LARGEST_LOGO else logo_fault(image):
        raise InputError(f"{origin}: the logo {path} cannot be used: {fault}")
    return image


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

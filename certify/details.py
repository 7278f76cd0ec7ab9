"""The lab's details for a report, from a TOML file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.options import documents_as_input
from games.documents import read_toml, validate
from reports.details import Details

_LARGEST_LOGO = 1 << 20


def read_details(path: str | os.PathLike[str]) -> Details:
    with documents_as_input():
        return details_from(read_toml(Path(path)), Path(path))


def details_from(document: Mapping[str, Any] | str, origin: Path) -> Details:
    """From a table of the TOML file at `origin`, or the name of a file beside it."""
    if isinstance(document, str):
        return read_details(origin.parent / document)
    given = dict(document)
    for key in ("logo", "accreditation_mark"):
        if (name := given.get(key)) is not None:
            given[key] = _image(origin.parent / str(name), f"{origin}: the {key.replace('_', ' ')}")
    with documents_as_input():
        return validate(Details, given, str(origin))


def _image(path: Path, what: str) -> bytes:
    from reports.pdf import logo_fault

    try:
        with path.open("rb") as file:
            image = file.read(_LARGEST_LOGO + 1)
    except OSError as error:
        raise InputError(f"{what} {path} cannot be read: {error.strerror}") from None
    if fault := "it is over 1 MiB" if len(image) > _LARGEST_LOGO else logo_fault(image):
        raise InputError(f"{what} {path} cannot be used: {fault}")
    return image

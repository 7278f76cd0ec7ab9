"""The validation report of a finished self-test: made again, given details, or signed."""

from collections.abc import Callable

from pydantic import ValidationError

from certify.errors import InputError
from certify.folder import Folder
from certify.issuing import keep_once
from reports.details import Details
from reports.validation import VALIDATION, Validation

REPORT, SIGNED = "validation.pdf", "validation-signed.pdf"
_COPY = "Pass --out with a new folder, for a copy of the self-test with its own report."


def issue(
    source: Folder,
    target: Folder,
    details: Details | None,
    signer: Callable[[bytes, Details], bytes] | None,
) -> str:
    """Returns the PDF's path. The `target` gets the results too, so that it stands by itself."""
    from reports.pdf.validation import render

    stored = source.read(VALIDATION)
    try:
        results = Validation.model_validate_json(stored)
    except ValidationError:
        raise InputError(f"{source.path(VALIDATION)} is damaged, or from a newer version") from None
    if details not in (None, results.details):
        results = results.model_copy(update={"details": details})
        stored = results.to_json().encode()
    files = {VALIDATION: stored, REPORT: render(stored)}
    if target.names() and not target.holds(VALIDATION):
        raise InputError(f"{target.url} holds something other than a self-test. {_COPY}")
    for name, fault in (
        (VALIDATION, "has other details or results"),
        (REPORT, "was laid out by another version of certify, or from other results"),
    ):
        if target.holds(name) and target.read(name) != files[name]:
            raise InputError(f"{target.path(name)} {fault}, and is never overwritten. {_COPY}")
    if signer:
        if target.holds(SIGNED):
            raise InputError(f"{target.path(SIGNED)} exists, and is never overwritten. {_COPY}")
        files[SIGNED] = signer(files[REPORT], results.details)
    with target.locked():
        for name, content in files.items():
            keep_once(target, name, content)
    return target.path(SIGNED if signer else REPORT)

"""Whether a PDF is the report of its results, and who signed it."""

import hashlib
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from certify.errors import InputError
from certify.folder import Folder
from certify.issuing import Edition, issued_in, renderer, same_typesetter, stem
from certify.jobs.replay import Comparison, signers
from reports import signature, updates
from reports.issue import Issue, IssuedFile
from reports.pdf import ISSUE, attachment_names
from reports.signature import stamp
from reports.signature.checking import Signature
from reports.validation import VALIDATION

_REPORT = re.compile(r"(report(?:-r\d+)?)(-signed)?\.pdf")


@dataclass(frozen=True)
class Opened:
    name: str
    pdf: bytes
    issue: Issue
    documents: list[bytes]


def opened(name: str, pdf: bytes) -> Opened | None:
    """None if it is no report of ours, or too damaged to tell."""
    try:
        files = signature.attachments(pdf)
        if VALIDATION in files:
            raise InputError(
                f"{name} is of a self-test. To repeat it, run the command that it gives."
            )
        issue = Issue.model_validate_json(files[ISSUE])
        return Opened(name, pdf, issue, [files[n] for n in attachment_names(len(issue.reports))])
    except InputError:
        raise
    except Exception:  # a PDF parser fails in more ways than it names
        return None


def check_pdf(
    report: Opened, record: IssuedFile | None, roots: list[Any], comparison: Comparison
) -> bool:
    """Returns whether it has a trusted signature."""
    name, pdf = report.name, report.pdf
    signatory = report.issue.details.without_placeholders().signatory.name
    try:
        signed = signature.signatures(pdf, roots)
        unsigned = updates.as_made(pdf) if signed else pdf
        trusted = [each.field.container_ref for each in signed if each.trusted]
        own = _own_stamp(report, signed[0], signatory, comparison) if signed else None
        changes = updates.changes_seen(pdf, trusted, own)
    except Exception:
        comparison.differences.append(f"{name}: its signature, or an addition to it, is damaged")
        return False
    comparison.differences += [f"{name}: what the reader sees has changed: {c}" for c in changes]
    altered = record is not None and hashlib.sha256(unsigned).hexdigest() != record.sha256
    remade = None
    if report.issue.renderer == renderer():
        with warnings.catch_warnings(action="ignore"):
            remade = Edition.of(report.documents, report.issue)
    if remade and remade.portable:
        altered |= remade.pdf != unsigned
    elif not altered and (remade is None or remade.pdf != unsigned):
        comparison.notes.append(
            f"{name} was laid out by another version, or with other fonts, so its pages could not "
            "be made again to compare. Only a trusted signature vouches for them."
        )
        remade = None
    what = (
        "is the report of these results, byte for byte" if remade else "has these results attached"
    )
    comparison.expect(not altered, f"{name} has been changed since it was made", f"{name} {what}")

    if changes:  # a signature that is valid for the earlier pages says nothing of these
        return False
    signers.describe(name, signed, signatory, comparison)
    return bool(trusted)


def _own_stamp(
    report: Opened, first: Signature, signatory: str | None, comparison: Comparison
) -> Any:
    """The first signature's field, if its stamp says only who signed and when."""
    if not first.intact or first.time is None or not stamp.is_in_its_box(first.field):
        return None
    if stamp.is_genuine(first.field, first.certificate, first.time, signatory):
        return first.field.container_ref
    if same_typesetter(report.issue) or first.trusted:
        return None
    comparison.notes.append(
        f"{report.name} was set by another version of Typst, so the picture of its signature "
        "could not be made again to compare. Only a trusted signature vouches for it."
    )
    return first.field.container_ref


def check_folder(folder: Folder, results: bytes, roots: list[Any], comparison: Comparison) -> bool:
    """Every revision in the folder. Returns whether the latest has a trusted signature."""
    history: Sequence[IssuedFile] = issued_in(folder)
    records = {stem(record.issue.revision): record for record in history}
    names, trusted = folder.names(), False
    if [record.issue.revision for record in history] != list(range(1, len(history) + 1)):
        comparison.differences.append("an earlier revision of the report is missing")
    if not history:
        comparison.notes.append("The folder holds no report.")
    for before, after in pairwise(history):
        if not after.issue.amendments or after.issue.amendments[-1].replaces != before.sha256:
            comparison.differences.append(
                f"revision {after.issue.revision} replaces another report"
            )
    comparison.differences += [
        f"{name}.pdf is missing" for name in records if f"{name}.pdf" not in names
    ]
    comparison.notes += [
        f"{name} is no report that certify issued here, and was not checked."
        for name in names
        if name.lower().endswith(".pdf") and not _REPORT.fullmatch(name)
    ]
    for match in filter(None, map(_REPORT.fullmatch, names)):
        name, record = match[0], records.get(match[1])
        report = opened(name, folder.read(name))
        if report is None or record is None or report.issue != record.issue:
            comparison.differences.append(
                f"{name} is damaged, or is not the one in {match[1]}.json"
            )
        elif report.documents != [results]:
            comparison.differences.append(f"{name} has other results attached than results.json")
        else:
            trusted |= check_pdf(report, record, roots, comparison) and record is history[-1]
    return trusted

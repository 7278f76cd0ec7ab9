"""Reports in a folder. An issued one is never overwritten: a correction stands beside it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from pydantic import ValidationError

from certify import build
from certify.errors import InputError
from certify.folder import RESULTS, Folder
from reports.details import Details
from reports.issue import Amendment, Issue, IssuedFile
from reports.results import Results

_RECORD = re.compile(r"report(?:-r([1-9]\d{0,5}))?\.json")


def stem(revision: int) -> str:
    return "report" if revision == 1 else f"report-r{revision}"


def signed_pdf(revision: int) -> str:
    return f"{stem(revision)}-signed.pdf"


def renderer() -> str:
    """Two reports of the same results have the same bytes if this is the same."""
    return f"{build.source_hash('reports')} typst {version('typst')}"


def same_typesetter(issue: Issue) -> bool:
    return issue.renderer.endswith(f" typst {version('typst')}")


def hashes_of(documents: Sequence[bytes]) -> list[str]:
    return [hashlib.sha256(document).hexdigest() for document in documents]


def first_issue(documents: Sequence[bytes], details: Details, date: datetime) -> Issue:
    return Issue(reports=hashes_of(documents), details=details, date=date, renderer=renderer())


def next_issue(last: IssuedFile, reason: str, details: Details | None, date: datetime) -> Issue:
    old = last.issue
    return Issue(
        reports=old.reports,
        details=details or old.details,
        date=date,
        renderer=renderer(),
        annex=old.annex,
        amendments=[*old.amendments, Amendment(date=date, reason=reason, replaces=last.sha256)],
    )


def issued_in(folder: Folder) -> list[IssuedFile]:
    """By revision."""
    records = []
    for name in filter(_RECORD.fullmatch, folder.names()):
        try:
            records.append(IssuedFile.model_validate_json(folder.read(name)))
        except ValidationError:
            raise InputError(f"{folder.path(name)} is damaged, or from a newer version") from None
    return sorted(records, key=lambda record: record.issue.revision)


@dataclass(frozen=True)
class Edition:
    """A PDF, made but not yet stored."""

    issue: Issue
    pdf: bytes
    portable: bool

    @classmethod
    def of(cls, documents: Sequence[bytes], issue: Issue) -> "Edition":
        from reports.pdf import render

        return cls(issue, *render(documents, issue))

    def store(self, folder: Folder) -> str:
        name, digest = stem(self.issue.revision), hashlib.sha256(self.pdf).hexdigest()
        record = IssuedFile(issue=self.issue, sha256=digest, portable=self.portable)
        for path, content in (
            (f"{name}.json", record.to_json().encode()),
            (f"{name}.pdf", self.pdf),
        ):
            keep_once(folder, path, content)
        return folder.path(f"{name}.pdf")


def check_same_layout(folder: Folder, edition: Edition, issued: IssuedFile) -> None:
    """An issued revision can be made again, or signed, only if it comes out as it did then."""
    if hashes_of([edition.pdf]) != [issued.sha256]:
        same_version = issued.issue.renderer == renderer()
        cause = "with other fonts" if same_version else "by another version of certify"
        raise InputError(
            f"{folder.path(stem(issued.issue.revision))}.pdf was laid out {cause}, and is never "
            "overwritten. Add --amend REASON to issue the next revision, which you can sign in "
            "the same command. Or pass --out to render a copy elsewhere."
        )


def issue_first_report(folder: Folder, results: Results) -> str:
    """The report of the results that a job has just stored. Returns the PDF's path."""
    documents = [folder.read(RESULTS)]
    issue = first_issue(documents, results.details, results.finished)
    return Edition.of(documents, issue).store(folder)


def keep_once(folder: Folder, name: str, content: bytes) -> None:
    if not folder.holds(name):
        folder.write(name, content)
    elif folder.read(name) != content:
        raise InputError(
            f"{folder.path(name)} exists, and an issued report is never overwritten. Pass --out "
            "to render elsewhere, or --amend to issue the next revision."
        )

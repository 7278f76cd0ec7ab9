"""certify.report"""

import os
from collections.abc import Callable, Sequence

from certify.api.locations import Location, several
from certify.catalogue import methods_of
from certify.details import read_details
from certify.errors import InputError
from certify.folder import RESULTS, Folder
from certify.issuing import (
    Edition,
    check_same_layout,
    first_issue,
    hashes_of,
    issued_in,
    keep_once,
    next_issue,
    renderer,
    signed_pdf,
)
from certify.jobs import validation_report
from certify.pipeline.progress import now
from certify.stored import stored_results
from reports.details import Details
from reports.issue import Issue, IssuedFile
from reports.results import Results
from reports.validation import VALIDATION


def report(
    folders: Sequence[Location] | Location,
    *,
    out: Location | None = None,
    details: Location | None = None,
    amend: str | None = None,
    annex: bool = False,
    sign: Location | None = None,
    passphrase: str = "",
    timestamp: str | None = None,
    validation_data: Sequence[Location] | Location = (),
    ocsp: str | None = None,
) -> str:
    """Render one finished job's report again, or bind several into one. Returns the PDF's path.

    Nothing is run again, and no file is overwritten.

    Args:
        folders: The output folder of each job, or that of one self-test.
        out: Where the PDF goes. By default that is the job's own folder, or a new one for several.
        details: A TOML file with the lab, the client, the product and the signatory.
        amend: The reason for a new revision, which the report prints.
        annex: Print every item and test in full, after the report. Later revisions keep it.
        sign: A PKCS#12 file with the key and certificate to sign with, or a token's `pkcs11:` URI.
        passphrase: Of that file, or the token's PIN.
        timestamp: The address of an RFC 3161 authority, which is asked to date the signature.
        validation_data: Files or addresses of certificates, CRLs and OCSP responses to embed.
        ocsp: The address of a responder, whose answer about the signer's certificate is embedded.

    Raises:
        InputError: The report cannot be made as asked. Nothing has been changed.

    Example:
        >>> import certify
        >>> job = certify.run(tables="table.toml", rounds=1000, out="job", report=False)
        >>> certify.report(job.folder).endswith("report.pdf")
        True
    """
    sources = [Folder.at(folder) for folder in several(folders)]
    if not sources:
        raise InputError("name the output folder of a job")
    if amend is not None and not amend.strip():
        raise InputError("--amend needs a reason, which the report prints")
    given = None if details is None else read_details(details)
    signer = _signer(sign, passphrase, timestamp, several(validation_data), ocsp)
    if len(sources) == 1 and VALIDATION in sources[0].names():
        if amend is not None or annex:
            raise InputError("a validation report has no revisions and no annex")
        target = sources[0] if out is None else Folder.at(out)
        return validation_report.issue(sources[0], target, given, signer)
    stored, documents = zip(*map(stored_results, sources), strict=True)
    if len(set(documents)) < len(documents):
        raise InputError("the same results are named twice")
    issued = {source: issued_in(source) for source in sources}
    for source, results, document in zip(sources, stored, documents, strict=True):
        _check_unchanged(source, issued[source], results, document)
    target = sources[0] if out is None and len(sources) == 1 else Folder.at(out)
    history = here = issued[target] if target in issued else issued_in(target)
    if not history and len(sources) == 1:
        history = issued[sources[0]]
        if history and amend is not None:  # or the folder could issue another of the same number
            raise InputError(
                "a revision stands beside the one that it replaces, so leave out --out"
            )
    # Each job's own report was checked above. This is for --out, and for a bound report.
    if history and history[-1].issue.reports != hashes_of(documents):
        raise InputError(
            "these results are not those of the report that was issued there. If it is another "
            "job's, choose another --out. If not, results.json has been changed."
        )
    last = history[-1] if history else None
    if annex and last and not last.issue.annex and amend is None:
        amend = "The annex is added."
    issue = _described(_issue(stored, documents, last, given, amend), stored)
    edition = Edition.of(documents, issue.model_copy(update={"annex": annex or issue.annex}))
    signed_name = signed_pdf(issue.revision)
    if signer and target.holds(signed_name):
        raise InputError(
            f"{target.path(signed_name)} exists, and is never overwritten. To sign again, add "
            "--amend REASON for the next revision, or pass --out to sign a copy elsewhere."
        )
    if here and here[-1].issue.revision == issue.revision:
        check_same_layout(target, edition, here[-1])
    signed = signer(edition.pdf, issue.details) if signer else None
    with target.locked():
        path = edition.store(target)
        if signed:
            keep_once(target, signed_name, signed)
    return target.path(signed_name) if signed else path


def _check_unchanged(
    folder: Folder, history: Sequence[IssuedFile], results: Results, document: bytes
) -> None:
    """As far as that shows without a replay."""
    issued = [each.issue.reports for each in history if len(each.issue.reports) == 1]
    if issued and issued[-1] != hashes_of([document]):
        fault = "they are not those of the report that was issued there"
    elif results.findings and results.verdict != "fail":
        fault = "their verdict does not follow from their findings"
    else:
        return
    raise InputError(f"{folder.path(RESULTS)} has been changed: {fault}")


def _signer(
    key: Location | None,
    passphrase: str,
    timestamp: str | None,
    validation_data: Sequence[Location],
    ocsp: str | None,
) -> Callable[[bytes, Details], bytes] | None:
    if key is None:
        if timestamp is not None or validation_data or ocsp is not None:
            raise InputError("--timestamp, --validation-data and --ocsp need --sign")
        return None
    # It takes longer to load than a short report does to render.
    from reports.signature import SigningError, signing

    sources = [os.fspath(each) for each in validation_data]
    request = signing.SigningRequest(os.fspath(key), passphrase, timestamp, sources, ocsp)

    def signed(pdf: bytes, details: Details) -> bytes:
        try:
            return signing.sign(pdf, request, details.without_placeholders().signatory.name)
        except SigningError as error:
            raise InputError(str(error)) from None

    return signed


def _issue(
    stored: Sequence[Results],
    documents: Sequence[bytes],
    last: IssuedFile | None,
    details: Details | None,
    amend: str | None,
) -> Issue:
    if last is None:
        if amend is not None:
            raise InputError("--amend: no report has been issued yet, so there is none to replace")
        own = next((each.details for each in stored if each.details != Details()), Details())
        date = now() if details or len(stored) > 1 else stored[0].finished
        return first_issue(documents, details or own, date)
    if amend is None and details not in (None, last.issue.details):
        if not last.issue.details.missing:
            raise InputError("the report is issued, so new --details need --amend and a reason")
        amend = "Details are supplied for the draft."
    if amend is None:
        return last.issue.model_copy(update={"renderer": renderer()})
    return next_issue(last, amend.strip(), details, now())


def _described(issue: Issue, stored: Sequence[Results]) -> Issue:
    """Results that do not describe their tests get today's descriptions. The issue keeps those,
    so that a replay can make the same PDF again after they have changed."""
    tests = [test.id for results in stored if not results.methods for test in results.tests]
    if issue.methods or not tests:
        return issue
    return issue.model_copy(update={"methods": methods_of(tests)})

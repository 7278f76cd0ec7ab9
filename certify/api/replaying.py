"""certify.replay and certify.show_round"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from certify import build, options
from certify.api.setting import Location, scratch_folder, several
from certify.errors import InputError
from certify.evidence import RESULTS, Folder
from certify.issuing import issued_in, stem
from certify.jobs.job import Progress, quiet
from certify.jobs.replay import Findings, Rehearing, one_round, pdfs
from certify.jobs.replay.rerun import ChangedInputError, again, batch_plan, checksum_of
from certify.paperwork import parse_results, stored_results
from reports import signature
from reports.replay import Replay, RoundShown
from reports.results import Results

if TYPE_CHECKING:
    from certify.execution import Scheduler


def replay(
    evidence: Location,
    *,
    inputs: Sequence[Location] = (),
    trust: Sequence[Location] = (),
    sample: int | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
) -> Replay:
    """Do a job again from its output folder or its PDF, and list what differs.

    `inputs` are the vendor's files, if the job read any. With `trust`, the report must carry a
    signature that leads to one of those certificates.
    """
    from certify.execution import connect

    if sample is not None and sample < 1:
        raise InputError(f"--sample must be at least 1, not {sample}")
    try:
        roots = signature.load_trust([Path(path) for path in several(trust)])
    except signature.KeyFileError as error:
        raise InputError(str(error)) from None
    findings, paths = Findings(), [os.fspath(path) for path in several(inputs)]
    folder, report, stored, documents = _open(evidence)
    if report:
        trusted = pdfs.check_pdf(report, None, roots, findings)
    elif folder:
        trusted = pdfs.check_folder(folder, documents[0], roots, findings)
    else:
        trusted = False
        findings.differences.append(f"{evidence} is damaged, or is no report of certify's")
    if roots and not trusted:
        findings.differences.append("the report has no signature that leads to --trust")

    with scratch_folder() as scratch, connect(workers, scheduler) as cluster:
        for results in stored:
            venue = Rehearing(
                Folder(str(scratch / "output")),
                cluster,
                scratch,
                progress or quiet,
                stored=results,
                findings=findings,
                evidence=folder,
            )
            try:
                with _plan_as_data():
                    again(venue, _own(paths, results) if len(stored) > 1 else paths, sample)
            except ChangedInputError as error:
                findings.differences.append(str(error))
    return Replay(verdicts=[results.verdict for results in stored], **vars(findings))


def show_round(
    evidence: Location, game: str | None, round: int | str, *, inputs: Sequence[Location] = ()
) -> RoundShown:
    """Deal one round of a batch again: its cards, decisions and payouts. Rounds count from 1."""
    folder, _, stored, _ = _open(evidence)
    batches = [results for results in stored if results.kind == "run"]
    if len(batches) != 1:
        raise InputError(
            f"--round needs the folder or report of one batch, which {evidence} is not"
        )
    try:
        with _plan_as_data():
            plan = batch_plan(batches[0], [os.fspath(path) for path in several(inputs)])
    except ChangedInputError as error:
        raise InputError(str(error)) from None
    return one_round.show(plan, game, options.count(round, "--round"), folder)


def _open(
    evidence: Location,
) -> tuple[Folder | None, pdfs.Opened | None, list[Results], list[bytes]]:
    """The results come with the bytes that they were read from."""
    name, folder, report = os.fspath(evidence), None, None
    if (
        Path(name).is_dir()
        and not Path(name, RESULTS).exists()
        and (bound := issued_in(Folder.at(name)))
    ):
        latest = stem(bound[-1].issue.revision)
        signed = Path(name, f"{latest}-signed.pdf")
        name = str(signed if signed.exists() else Path(name, f"{latest}.pdf"))
        if Path(name).is_symlink():
            raise InputError(f"{name} is a link. It is not followed.")
    if "://" not in name and Path(name).is_file():
        if not (pdf := Path(name).read_bytes()).startswith(b"%PDF"):
            raise InputError(f"{name} is neither an output folder nor a PDF")
        report = pdfs.opened(Path(name).name, pdf)
        documents = report.documents if report else []
        stored = [parse_results(text, f"the results in {name}") for text in documents]
    else:
        own, text = stored_results(folder := Folder.at(name))
        stored, documents = [own], [text]
    if any(results.method_version > build.METHOD_VERSION for results in stored):
        raise InputError(
            f"{name} was judged by newer methods. It needs a newer version of certify."
        )
    return folder, report, stored, documents


def _own(paths: list[str], results: Results) -> list[str]:
    """Of a bound report's inputs, those that one part read: by content, or else by name."""
    sums, own = {path: checksum_of(path) for path in paths}, []
    for file in results.files:
        same = [path for path in paths if sums[path] == file.checksums["sha256"]]
        own += (same or [path for path in paths if Path(path).name == Path(file.path).name])[:1]
    return list(dict.fromkeys(own))


@contextmanager
def _plan_as_data() -> Iterator[None]:
    """A plan from someone else may hold anything."""
    try:
        with options.documents_as_input():
            yield
    except KeyError as error:
        raise InputError(f"the stored plan is damaged: it has no {error}") from None

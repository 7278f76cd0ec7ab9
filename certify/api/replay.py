"""certify.replay and certify.show_round"""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from certify import options
from certify.api.locations import Inputs, Location, named, several
from certify.catalogue import method_version
from certify.errors import InputError
from certify.execution import connect
from certify.folder import RESULTS, Folder
from certify.inputs.contents import data_files
from certify.installed import changed_since
from certify.issuing import issued_in, signed_pdf, stem
from certify.jobs.replay import Comparison, one_round, pdfs
from certify.jobs.replay.matching import ChangedInputError, inputs_of
from certify.jobs.replay.rerun import batch_request, rerun
from certify.jobs.replay.store import ReplayStore
from certify.pipeline.context import JobContext
from certify.pipeline.plans import BatchPlan, read_plan
from certify.pipeline.progress import Progress, quiet
from certify.programs.files import launch_of
from certify.scratch.workspace import workspace_for
from certify.stored import parse_results, stored_results
from reports import signature
from reports.replay import Replay, RoundShown
from reports.results import Results
from reports.sentences import verdict_word

if TYPE_CHECKING:
    from certify.execution import Scheduler


def replay(
    evidence: Location,
    *,
    inputs: Inputs = (),
    trust: Sequence[Location] = (),
    sample: int | None = None,
    command: Sequence[Location] = (),
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
) -> Replay:
    """Do a job again from its output folder or its PDF, and list what differs.

    Args:
        evidence: The output folder, or the PDF.
        inputs: The vendor's files, if the job read any, or the objects that stood for them.
            An archive or a folder stands for the files in it.
        trust: Certificate files. The report must then carry a signature that leads to one of them.
        sample: Of a batch, play only so many blocks again, chosen at random.
        command: For a test of an engine: what starts it. The one in the evidence is never run.
        timeout: As for `certify.engine`.
        workers: How many cores of this machine to use. By default, all.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        progress: As for `certify.run`.

    Returns:
        A record whose `differences` is empty if the evidence is sound.

    Raises:
        InputError: The evidence cannot be read, or it needs a file or a plug-in that is missing.

    Example:
        >>> import certify
        >>> job = certify.run(tables="table.toml", rounds=1000, report=False)
        >>> certify.replay(job.folder).differences
        []
    """

    if sample is not None and sample < 1:
        raise InputError(f"--sample must be at least 1, not {sample}")
    try:
        roots = signature.load_trust([Path(path) for path in several(trust)])
    except signature.KeyFileError as error:
        raise InputError(str(error)) from None
    comparison, (paths, given) = Comparison(), named(inputs)
    folder, report, stored, documents = _open(evidence)
    if report:
        trusted = pdfs.check_pdf(report, None, roots, comparison)
    elif folder:
        trusted = pdfs.check_folder(folder, documents[0], roots, comparison)
    else:
        trusted = False
        comparison.differences.append(f"{evidence} is damaged, or is no report of certify's")
    if roots and not trusted:
        comparison.differences.append("the report has no signature that leads to --trust")

    plans = [read_plan(results.kind, results.plan) for results in stored]
    launch, engines = (
        launch_of(command, timeout) if command else None,
        [e for e in stored if e.engine],
    )
    if launch and not engines:
        raise InputError(f"{evidence} is no test of an engine, so it takes no command")
    if engines[1:]:
        raise InputError(
            "this report binds the tests of several engines. Replay each one's folder."
        )
    files = data_files(paths) if plans[1:] else []
    with ExitStack() as stack:
        executor = stack.enter_context(connect(workers, scheduler))
        workspace = stack.enter_context(workspace_for(executor, given=given))
        stack.callback(executor.drop_tasks)
        for results, plan in zip(stored, plans, strict=True):
            store = ReplayStore(
                results, plan, folder, Folder(f"{workspace.scratch.url}/output"), comparison
            )
            context = JobContext(executor, store, workspace, progress or quiet)
            known, changes = len(comparison.differences), changed_since(plan.plugins)
            try:
                with options.documents_as_input():
                    is_part = plans[1:] and not results.engine
                    own = inputs_of(results.files, paths, files) if is_part else paths
                    rerun(store, context, own, sample, launch)
            except ChangedInputError as error:
                comparison.differences.append(str(error))
                continue
            if changes and comparison.differences[known:]:
                raise InputError(
                    f"the replay differs ({comparison.differences[known]}), but the cause may be a "
                    f"plug-in. {' '.join(changes)} "
                    "Install the one that the job used, and replay again."
                )
            comparison.notes += [f"{change} It gives the same results." for change in changes]
    verdicts, words = [each.verdict for each in stored], list(map(verdict_word, stored))
    return Replay(verdicts=verdicts, words=words, **vars(comparison))


def show_round(
    evidence: Location, game: str | None, round: int | str, *, inputs: Sequence[Location] = ()
) -> RoundShown:
    """Deal one round of a batch again: its cards, decisions and payouts.

    Args:
        evidence: The batch's output folder, or its PDF.
        game: The table's name. It may be None if the batch has only one table.
        round: Its number, counted from 1.
        inputs: The vendor's file of bytes, if the batch was played on one.

    Raises:
        InputError: The evidence is not that of a batch, or it holds no such round.

    Example:
        >>> import certify
        >>> job = certify.run(tables="table.toml", rounds=1000, report=False)
        >>> certify.show_round(job.folder, None, 17).round
        17
    """
    folder, _, stored, _ = _open(evidence)
    plans = [read_plan(results.kind, results.plan) for results in stored if results.kind == "run"]
    if len(plans) != 1 or not isinstance(plan := plans[0], BatchPlan):
        raise InputError(
            f"--round needs the folder or report of one batch, which {evidence} is not"
        )
    if changes := changed_since(plan.plugins):
        raise InputError(f"a plug-in could deal another round now. {' '.join(changes)}")
    try:
        request = batch_request(plan, [os.fspath(path) for path in several(inputs)])
    except ChangedInputError as error:
        raise InputError(str(error)) from None
    with options.documents_as_input():
        return one_round.show(request, game, options.count(round, "--round"), folder)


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
        latest = bound[-1].issue.revision
        signed = Path(name, signed_pdf(latest))
        name = str(signed if signed.exists() else Path(name, f"{stem(latest)}.pdf"))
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
    if any(results.method_version > method_version() for results in stored):
        raise InputError(
            f"{name} was judged by newer methods. It needs a newer version of certify."
        )
    return folder, report, stored, documents

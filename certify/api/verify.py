"""certify.verify"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args, overload

from certify import options
from certify.api.locations import Inputs, Location, are_small, named, several
from certify.api.options import JobOptions
from certify.errors import InputError
from certify.jobs.examine.assembly import BatteryName
from certify.jobs.job import Job
from certify.jobs.verify import plan_files, preview, verify_files
from certify.jobs.verify.data_sets import DataSetReader
from certify.jobs.verify.request import is_submission, resolve
from certify.jobs.verify.resubmission import files_that_failed, resubmitted
from certify.pipeline.declaration import Declaration
from certify.pipeline.plans import VerifyPlan, read_plan
from certify.pipeline.progress import Progress, quiet
from certify.profiles import load_profile
from certify.scratch.workspace import Workspace
from games.documents import validate
from reports.data_sets import Preview
from reports.results import Results
from rng.raw import NistParameters

if TYPE_CHECKING:
    from certify.execution import Scheduler

_LONGEST_DECLARATION = 500
_Span = str | tuple[int, int]


@overload
def verify(
    files: Inputs,
    *,
    range: _Span | Sequence[_Span] | None = None,
    per_draw: int | None = None,
    no_replacement: bool = False,
    with_replacement: bool = False,
    decks: int | None = None,
    fold: str | None = None,
    weights: Sequence[float] | None = None,
    columns: Sequence[str] = (),
    positions: _Span | None = None,
    order_by: str | None = None,
    values: Sequence[str] = (),
    counts: bool = False,
    where: Sequence[str] = (),
    format: str | None = None,
    bits: int | None = None,
    endian: str | None = None,
    bit_order: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    battery: str = "standard",
    nist: Mapping[str, int] | None = None,
    seed_search: bool = False,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    carry_over: str | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: Literal[False] = False,
) -> Job: ...
@overload
def verify(
    files: Inputs,
    *,
    range: _Span | Sequence[_Span] | None = None,
    per_draw: int | None = None,
    no_replacement: bool = False,
    with_replacement: bool = False,
    decks: int | None = None,
    fold: str | None = None,
    weights: Sequence[float] | None = None,
    columns: Sequence[str] = (),
    positions: _Span | None = None,
    order_by: str | None = None,
    values: Sequence[str] = (),
    counts: bool = False,
    where: Sequence[str] = (),
    format: str | None = None,
    bits: int | None = None,
    endian: str | None = None,
    bit_order: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    battery: str = "standard",
    nist: Mapping[str, int] | None = None,
    seed_search: bool = False,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    carry_over: str | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: Literal[True],
) -> Preview: ...
def verify(
    files: Inputs,
    *,
    range: _Span | Sequence[_Span] | None = None,
    per_draw: int | None = None,
    no_replacement: bool = False,
    with_replacement: bool = False,
    decks: int | None = None,
    fold: str | None = None,
    weights: Sequence[float] | None = None,
    columns: Sequence[str] = (),
    positions: _Span | None = None,
    order_by: str | None = None,
    values: Sequence[str] = (),
    counts: bool = False,
    where: Sequence[str] = (),
    format: str | None = None,
    bits: int | None = None,
    endian: str | None = None,
    bit_order: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    battery: str = "standard",
    nist: Mapping[str, int] | None = None,
    seed_search: bool = False,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    carry_over: str | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: bool = False,
) -> Job | Preview:
    """Test a vendor's RNG output files, and name any flaw.

    Args:
        files: Files, folders or URLs, or one submission file. In place of a file: bytes, a
            binary file object, a NumPy array or a data frame. A dry run may name none, and then
            says how much to ask the vendor for.
        range: The values that can occur, ends included: "0..36" or (0, 36). Or one for each column.
        per_draw: How many values make one draw.
        no_replacement: No value can come twice in a draw.
        with_replacement: Named cards come from an endless shoe.
        decks: Draws come from a shoe that holds each value so many times.
        fold: Test cards that are numbered through a shoe, such as 0 to 311, as 52 cards. The
            numbers run "deck-after-deck" (n mod 52) or "copy-after-copy" (n div 6).
        weights: Each value's weight, as on a slot's reel.
        columns: The columns to read, by name or by a pattern such as "ball*".
        positions: Take only these values of a row or cell, counted from 1.
        order_by: The column that gives the order of the rows.
        values: The names of the outcomes, such as ["red", "black"], in the order of `weights`.
        counts: Each row holds a value and how often it came. Only tests of frequency apply.
        where: Keep only the rows that meet these conditions, such as "kind=main" or "day<=90".
        format: The file's form, if it is not recognised.
        bits: The width of a raw word. In a binary file it is 32 by default.
        endian: "little" (the default) or "big".
        bit_order: In a file of bits: "msb" (the default) or "lsb" comes first in each byte.
        encoding: The encoding of text, such as "cp1250", if it is not recognised.
        separator: What stands between the cells of a row, if it is not recognised.
        date_format: How dates are written, in strptime's codes, such as "%d/%m/%Y".
        battery: For raw output: "standard" runs the usual tests, "deep" adds those for
            gigabytes, and "nist" runs only those of NIST.
        nist: NIST's parameters, such as {"sequence_length": 100_000}.
        seed_search: Also try every 32-bit seed of the known generators, on each set of draws.
        profile: The standard to judge by: a shipped profile's name, or a TOML file.
        tests: Plug-in tests to run too, by name. `certify plugins` lists them.
        details: A TOML file with the lab, the client, the product and the signatory.
        out: A new or empty folder, or the URL of one. By default, a new one under runs/.
        report: Whether to make the PDF.
        resume: Go on with the unfinished job in `out`.
        retest_of: The output folder of the attempt that this job follows.
        carry_over: In a retest: the client's declaration that its fix did not touch the data sets
            that passed, which then need no new data. `files` may be only those that were fixed:
            each is then declared as before, and the others are read from where they were.
        workers: How many cores of this machine to use. By default, all.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        scratch: A folder or URL for temporary files, which a cluster's workers can reach.
        progress: Is called with the stage's name, the work done, and its total (0 if unknown).
        dry_run: Say what would be done, and write nothing.

    Returns:
        The finished `Job`, or a `Preview` for a dry run. A FAIL is a result, not an error.

    Raises:
        InputError: An argument or a file cannot be used. The message says what to do.
        JobError: The job could not finish. `resume=True` goes on with it.

    Example:
        >>> import certify
        >>> with open("dice.txt", "w") as file:
        ...     print(*[1, 2, 3, 4, 5, 6] * 1000, sep="\\n", file=file)
        >>> certify.verify("dice.txt", range="1..6", report=False).results.verdict
        'fail'
    """
    names, given = named(files)
    job = JobOptions(
        out=out,
        report=report,
        details=details,
        resume=resume,
        retest_of=retest_of,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
        scratch=scratch,
        given=given,
    )
    if not (names or dry_run):
        raise InputError("name the files to verify. With --dry-run alone, it says what to ask for.")
    declared = {
        "range": _spans(range),
        "per_draw": per_draw,
        "no_replacement": no_replacement or None,
        "with_replacement": with_replacement or None,
        "decks": decks,
        "fold": fold,
        "weights": weights,
        "columns": several(columns or ()) or None,
        "positions": _spans(positions),
        "order_by": order_by,
        "format": format,
        "bits": bits,
        "endian": endian,
        "values": (values.split(",") if isinstance(values, str) else values) or None,
        "counts": counts or None,
        "where": several(where or ()) or None,
        "bit_order": bit_order,
        "encoding": encoding,
        "separator": separator,
        "date_format": date_format,
    }
    flags = {key: value for key, value in declared.items() if value is not None}
    chosen = cast(BatteryName, options.one_of(battery, get_args(BatteryName), "battery"))
    parameters = _nist(nist or {})
    earlier = job.earlier.results if job.earlier else None
    before = _plan_carried_from(earlier, carry_over)
    with options.documents_as_input():
        request = resolve(names, flags, profile)
        standard = load_profile(request.profile, several(tests))
        blank = validate(Declaration, {"file": "", **flags}, "verify")
    sets = request.sets
    if earlier and before and not (flags or given or is_submission(names)):
        job.check_files()  # before any archive is hashed, or any file is asked for
        sets, seed_search = resubmitted(names, before, earlier), seed_search or before.seed_search
        chosen = before.battery if battery == "standard" else chosen
        parameters = parameters if nist else before.nist
        standard = standard if profile or tests else before.profile

    def reader(workspace: Workspace) -> DataSetReader:
        return DataSetReader(
            standard.minimum,
            chosen,
            parameters,
            workspace,
            progress or quiet,
            superseded=files_that_failed(earlier) if earlier else (),
        )

    stored = job.plan_to_resume()
    begun = read_plan("verify", stored) if stored and stored.get("kind") == "verify" else None
    assert begun is None or isinstance(begun, VerifyPlan)
    if dry_run:
        job.check()
        with job.workspace() as workspace, options.documents_as_input():
            own = reader(workspace)
            if not names:
                return preview.of_request(blank, own, standard.plugin_tests)
            planned = plan_files(sets, own, standard, seed_search, begun, earlier, carry_over)
            job.check_plan(planned.plan, planned.new_items)
            return preview.of_files(planned.samples, planned.plan)
    is_small = are_small(each.file for each in sets) and not seed_search
    with job.context(request.details, is_small) as context:
        own = reader(context.workspace)
        return job.finished(
            verify_files(sets, own, standard, context, seed_search, begun, carry_over)
        )


def _plan_carried_from(earlier: Results | None, carry_over: str | None) -> VerifyPlan | None:
    if carry_over is None:
        return None
    if not 0 < len(carry_over.strip()) <= _LONGEST_DECLARATION:
        raise InputError(
            f"--carry-over needs the client's declaration, in up to {_LONGEST_DECLARATION} "
            "characters. The report prints it."
        )
    if earlier and isinstance(plan := read_plan(earlier.kind, earlier.plan), VerifyPlan):
        return plan
    raise InputError(
        "--carry-over needs --retest-of, with the folder of an earlier `certify verify`"
    )


def _spans(given: Any) -> Any:
    """
    >>> _spans((1, 6)), _spans([(0, 63), "0..71"])
    ('1..6', '0..63,0..71')
    """
    if not isinstance(given, tuple | list):
        return given
    if all(isinstance(each, tuple | list) or ".." in str(each) for each in given):
        return ",".join(map(_spans, given))
    return "..".join(map(str, given))


def _nist(settings: Mapping[str, Any]) -> NistParameters:
    known = [field.name for field in fields(NistParameters)]
    counts = {
        options.one_of(key.replace("-", "_"), known, "--nist key"): options.count(
            value, f"--nist {key}"
        )
        for key, value in settings.items()
    }
    try:
        return NistParameters(**counts)
    except ValueError as error:
        raise InputError(f"--nist: {error}") from None

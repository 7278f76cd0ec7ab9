"""certify.verify"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from certify import options
from certify.api.setting import Common, Location, scratch_folder, several, venue_for
from certify.errors import InputError
from certify.jobs.job import Job, quiet
from certify.jobs.verify import plan_of, preview, verify_samples
from certify.jobs.verify.intake import Intake
from certify.jobs.verify.plan import Declaration, resolve
from certify.profiles import load_profile
from games.documents import validate
from reports.data_sets import Preview
from rng.raw import NistParameters


class Arguments(Common, total=False):
    format: str | None
    bits: int | None
    endian: str | None
    range: str | tuple[int, int] | Sequence[str | tuple[int, int]] | None
    per_draw: int | None
    no_replacement: bool
    with_replacement: bool
    decks: int | None
    weights: Sequence[float] | None
    columns: Sequence[str]
    positions: str | tuple[int, int] | None
    order_by: str | None
    battery: str
    nist: Mapping[str, int] | None
    profile: str | Path | None


@overload
def verify(
    files: Sequence[Location] | Location,
    *,
    dry_run: Literal[False] = False,
    **arguments: Unpack[Arguments],
) -> Job: ...
@overload
def verify(
    files: Sequence[Location] | Location, *, dry_run: Literal[True], **arguments: Unpack[Arguments]
) -> Preview: ...
def verify(files: Any, *, dry_run: bool = False, **arguments: Any) -> Job | Preview:
    """Test a vendor's RNG files, or a submission file's. The arguments are the flags of
    `certify verify`. Raises InputError for a file that cannot be read. A FAIL is a result."""
    names = [os.fspath(file) for file in several(files)]
    if not (names or dry_run):
        raise InputError("name the files to verify. With --dry-run alone, it says what to ask for.")
    flags = _flags(arguments)
    battery = options.one_of(arguments.pop("battery", "standard"), ("standard", "nist"), "battery")
    nist = _nist(arguments.pop("nist", None) or {})
    with options.documents_as_input():
        request = resolve(names, flags, arguments.pop("profile", None))
        profile = load_profile(request.profile)
        blank = validate(Declaration, {"file": "", **flags}, "verify")

    def intake(scratch: Path) -> Intake:
        kind: Literal["standard", "nist"] = "nist" if battery == "nist" else "standard"
        return Intake(profile.minimum, kind, nist, scratch, arguments.get("progress") or quiet)

    if dry_run:
        with scratch_folder() as scratch:
            if not names:
                return preview.of_request(blank, intake(scratch))
            return preview.of_files(intake(scratch).samples(request.sets))
    with venue_for(Common(**arguments), request.details) as venue:  # type: ignore[typeddict-item]
        samples = (reader := intake(venue.scratch)).samples(request.sets)
        return verify_samples(
            samples, plan_of(request.sets, samples, reader, profile), profile, venue
        )


def _flags(arguments: dict[str, Any]) -> dict[str, Any]:
    """Takes out those that describe the data, and keeps the ones that were given."""
    flags = {
        key: arguments.pop(key, None)
        for key in Declaration.model_fields
        if key in Arguments.__annotations__
    }
    for key in ("range", "positions"):
        flags[key] = _spans(flags[key])
    flags["columns"] = several(flags["columns"] or ()) or None
    return {key: value for key, value in flags.items() if value is not None and value is not False}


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

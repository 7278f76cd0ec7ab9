"""From flags or a submission file to what each file is declared to hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictStr

from certify.details import details_from
from certify.errors import InputError
from certify.pipeline.declaration import Declaration
from certify.profiles import DEFAULT_PROFILE
from games.documents import read_toml, validate
from games.table import Section
from reports.details import Details


class Submission(Section):
    format: Literal[1] = 1
    profile: StrictStr = DEFAULT_PROFILE
    details: dict[str, Any] | StrictStr | None = None
    data: Annotated[list[dict[str, Any]], Field(min_length=1)]


@dataclass(frozen=True)
class VerifyRequest:
    sets: Sequence[Declaration]
    profile: str | Path
    details: Details | None = None


def is_submission(files: Sequence[str]) -> bool:
    return any(file.lower().endswith(".toml") for file in files)


def resolve(
    files: Sequence[str], flags: Mapping[str, Any], profile: str | Path | None
) -> VerifyRequest:
    """`flags` holds those that were given. They override a submission's keys."""
    if not is_submission(files):
        sets = [validate(Declaration, {"file": file, **flags}, "verify") for file in files]
        return VerifyRequest(sets, profile or DEFAULT_PROFILE)
    if len(files) > 1:
        raise InputError("a submission file lists its own data sets, so it must be given alone")
    path = Path(files[0])
    submission = validate(Submission, read_toml(path), str(path))
    sets = []
    for number, entry in enumerate(submission.data, 1):
        declared = validate(Declaration, {**entry, **flags}, f"{path}, data set {number}")
        beside = declared.file if "://" in declared.file else str(path.parent / declared.file)
        sets.append(declared.model_copy(update={"file": beside}))
    own = submission.profile.lower().endswith(".toml")
    return VerifyRequest(
        sets,
        profile or (path.parent / submission.profile if own else submission.profile),
        None if submission.details is None else details_from(submission.details, path),
    )


def parse_weights(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(weight) for weight in re.split(r"[,;\s]+", text.strip()))
    except ValueError:
        raise InputError(
            f"--weights {text}: write numbers with commas between, as in 1,1,2"
        ) from None

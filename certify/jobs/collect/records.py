"""Finds the record that `certify collect` left beside a file, and adds it to a job's conclusion."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from certify.errors import InputError
from certify.inputs.sources import RECORD_SUFFIX
from certify.jobs.collect.seeds import seeding_part
from certify.pipeline.conclusion import Conclusion
from reports.data_sets import FileFacts
from reports.programs import Collection

_WITHOUT = "To test the file as one that the client supplied, move the record away."


def records_beside(files: Iterable[FileFacts]) -> tuple[Collection, ...]:
    """Only of files on this machine."""
    records = []
    for name, checksum in {file.path: file.checksums["sha256"] for file in files}.items():
        path = Path(f"{name}{RECORD_SUFFIX}")
        try:
            record = Collection.model_validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(f"{path} is damaged, or needs a newer certify. {_WITHOUT}") from None
        except PermissionError:
            raise InputError(f"{path} cannot be read. {_WITHOUT}") from None
        except OSError:
            continue
        if record.output.checksums.get("sha256") != checksum:
            raise InputError(f"{name} has changed since {path} recorded it. {_WITHOUT}")
        records.append(record)
    return tuple(records)


def with_records(conclusion: Conclusion, records: Sequence[Collection]) -> Conclusion:
    """Only restarts that failed make a part. Of the others, it says what they leave open."""
    (first, *others), parts = conclusion.parts, [*map(seeding_part, records)]
    gaps = [*first.not_covered, *(gap for part in parts for gap in part.not_covered)]
    every = [replace(first, not_covered=gaps), *others, *(part for part in parts if part.facts)]
    return replace(conclusion, parts=every, collected=records)

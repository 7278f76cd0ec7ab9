"""Collecting a program's output, with a record of how it was made."""

import platform
from pathlib import Path

from certify import build
from certify.errors import InputError, JobError
from certify.inputs.sources import RECORD_SUFFIX
from certify.jobs.collect.openings import RunOpening, starts_of
from certify.jobs.collect.output import Amount, output_of
from certify.jobs.collect.restarts import restarted
from certify.jobs.collect.seeds import seeding_part
from certify.pipeline.progress import Progress, now
from certify.programs.files import changed_file, facts_of
from certify.programs.running import Launch
from reports.collected import Collected
from reports.programs import Collection, Program

__all__ = ["Amount", "collect_output"]


def collect_output(
    launch: Launch, program: Program, out: Path, amount: Amount, runs: int, progress: Progress
) -> Collected:
    record_path, unfinished = (Path(f"{out}{end}") for end in (RECORD_SUFFIX, ".unfinished"))
    for path in (out, record_path, unfinished):
        if path.exists() or path.is_symlink():
            raise InputError(f"--out: {path} exists, and is never overwritten. Name a new file.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        file = unfinished.open("xb")
    except OSError as error:
        raise InputError(f"--out {out} cannot be written: {error.strerror}") from None
    started = now()
    try:
        with file:
            others, opening = restarted(launch, amount, runs - 1, progress), RunOpening(amount)
            wanted = max(amount, opening.amount) if others else amount
            left = amount
            for piece in output_of(launch, wanted, amount, opening.is_enough):
                opening.take(piece)
                kept, left = left.cut(piece)
                file.write(kept)
                progress("Collecting", file.tell(), 0 if amount.in_lines else amount.count)
        if change := changed_file(launch, program):
            raise JobError(f"the program changed while it ran: this machine {change}.")
        opening.close()
        starts = starts_of([opening, *others]) if others else []
    except BaseException as error:
        if not unfinished.stat().st_size:
            unfinished.unlink()
        elif isinstance(error, JobError):
            raise JobError(f"{error} What it gave is in {unfinished}, with no record.") from None
        raise
    unfinished.rename(out)
    record = Collection(
        certify=build.versions()["certify"],
        program=program,
        machine=platform.node(),
        started=started,
        finished=now(),
        output=facts_of(str(out)),
        lines=amount.count if amount.in_lines else None,
        starts=starts,
    )
    record_path.write_text(record.to_json(), encoding="utf-8")
    part = seeding_part(record)
    return Collected(
        record=record,
        record_path=str(record_path),
        findings=list(part.facts),
        not_covered=list(part.not_covered),
    )

"""An engine's test again, on the program that the user names. The plan's command is never run."""

from collections.abc import Sequence
from pathlib import Path

from certify.errors import InputError
from certify.jobs.engine import force_engine
from certify.jobs.engine.block import EngineTally
from certify.jobs.engine.parts import FOLDER, part_fault, part_name
from certify.jobs.replay import Comparison
from certify.jobs.replay.store import ReplayStore
from certify.pipeline.blocks import EngineBlock
from certify.pipeline.context import JobContext
from certify.pipeline.plans import EnginePlan
from certify.programs.files import program_of
from certify.programs.running import Launch
from reports.programs import Program
from reports.wording import plural


def rerun_engine(
    plan: EnginePlan,
    store: ReplayStore,
    context: JobContext,
    inputs: Sequence[str],
    launch: Launch | None,
) -> None:
    if launch is None:
        raise InputError(
            "a replay never starts a program that a report names. Give the command again, after "
            f"--. The report has: {plan.program.command_line}"
        )
    program = program_of(launch, inputs)
    _compare_files(plan.program, program, store.comparison)
    force_engine(plan, launch, program, context)
    if not (folder := store.evidence):
        return
    blocks = [block for block in store.blocks if isinstance(block, EngineBlock)]
    tallies = ((block, EngineTally.read(folder.read_tally(block.path))) for block in blocks)
    tasks = ((folder, block, tally.digest) for block, tally in tallies if tally)
    faults = [*filter(None, context.executor.map(part_fault, tasks))]
    # Other workers may have gone on for a while after the engine broke down.
    if not (store.stored.engine and store.stored.engine.error):
        others = {f"{FOLDER}/{name}" for name in folder.names(FOLDER)} - {*map(part_name, blocks)}
        faults += [f"{name} does not belong to this job" for name in sorted(others)]
    store.comparison.record(faults, f"the rounds in {plural(len(blocks), 'Parquet part')}, exactly")


def _compare_files(stored: Program, given: Program, comparison: Comparison) -> None:
    """An interpreter differs from machine to machine, so that gets only a note."""
    sums = {file.checksums["sha256"] for file in given.files}
    names = {Path(file.path).name for file in given.files}
    lacking = [file for file in stored.files if file.checksums.get("sha256") not in sums]
    interpreter = stored.files[:1] if stored.files[1:] else []
    changed = [e for e in lacking if Path(e.path).name in names and e not in interpreter]
    comparison.differences += [f"{e.path} is not the file that was tested" for e in changed]
    if same := len(stored.files) - len(lacking):
        comparison.checked.append(f"the hashes of {plural(same, 'file')} of the program")
    if unseen := [file.path for file in lacking if file not in changed]:
        named = ", ".join([*unseen[:3], "..."] if unseen[3:] else unseen)
        comparison.notes.append(
            f"No file given has the hash of {named}. "
            "To check a file that the command does not name, pass it with --input."
        )

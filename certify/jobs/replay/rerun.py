"""From a stored plan back to a job. A path in the plan is only a name: it is never opened."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

import pyarrow.parquet as pq

from certify.errors import InputError
from certify.evidence import Folder
from certify.inputs.sources import name_of
from certify.jobs.audit import audit_again
from certify.jobs.replay import Rehearing
from certify.jobs.run import run_batch
from certify.jobs.run.origins import Seeded, Supplied, share_out
from certify.jobs.run.parts import part_fault, part_name
from certify.jobs.run.pays import pays_fault
from certify.jobs.run.plan import Entry, Plan
from certify.jobs.run.sizes import block_sizes
from certify.jobs.verify import verify_samples
from certify.jobs.verify.intake import Intake
from certify.jobs.verify.plan import Declaration
from certify.options import count, one_of
from certify.profiles import Profile
from games.documents import validate
from games.layout import lay_out
from games.loading import build_table
from reports.data_sets import FileFacts
from reports.results import Results
from reports.wording import plural
from rng import stream
from rng.raw import NistParameters

_ORIGIN = "the stored plan"


class ChangedInputError(Exception):
    """A vendor's file is not the one that was tested."""


def batch_plan(stored: Results, inputs: Sequence[str]) -> Plan:
    plan = stored.plan
    if plan["stream_version"] != stream.VERSION:
        raise InputError(f"stream {plan['stream_version']} needs a newer version of certify")
    entries = [
        Entry(
            build_table({k: v for k, v in each.items() if k != "rounds"}, _ORIGIN),
            count(each["rounds"], _ORIGIN),
        )
        for each in plan["tables"]
    ]
    origin: Seeded | Supplied
    if "source" in plan:
        facts = FileFacts.model_validate(plan["source"])
        (path,) = _matched([facts.path], [facts], inputs)
        origin = share_out(Path(path), [e.table for e in entries], [e.rounds for e in entries])[0]
        if origin.facts.checksums != facts.checksums:
            raise ChangedInputError(f"{path} changed while it was being read")
    else:
        origin = Seeded(
            one_of(plan["generator"], stream.GENERATORS, "generator"), str(plan["seed"])
        )
    return Plan(entries, origin, plan["store"], validate(Profile, plan["profile"], _ORIGIN))


def again(venue: Rehearing, inputs: Sequence[str], sample: int | None) -> None:
    stored = venue.stored
    if stored.kind == "run":
        return _batch(venue, batch_plan(stored, inputs), sample)
    if sample is not None:
        venue.findings.notes.append("--sample is for batches. These files were read in full.")
    return (_logs if stored.kind == "audit" else _files)(venue, inputs)


def _batch(venue: Rehearing, plan: Plan, sample: int | None) -> None:
    blocks = [
        (entry.table, number, rounds)
        for entry in plan.tables
        for number, rounds in enumerate(block_sizes(entry.table, entry.rounds))
    ]
    chosen, folder = blocks, venue.evidence
    if sample is not None and sample < len(blocks):
        if folder is None:
            raise InputError(
                "--sample needs the output folder, whose tallies stand in for the rest"
            )
        chosen = secrets.SystemRandom().sample(blocks, sample)  # so that no forger can foresee it
        venue.played = frozenset(f"{table.name}/{number:06}" for table, number, _ in chosen)
        venue.findings.notes.append(f"Only {sample:,} of {len(blocks):,} blocks were played again.")
    run_batch(plan, venue)
    if folder is None or plan.store != "rounds":
        return
    expected = {part_name(table, number) for table, number, _ in blocks}
    found = {
        f"outcomes/{game}/{part}"
        for game in folder.names("outcomes")
        for part in folder.names(f"outcomes/{game}")
    }
    faults = [f"{name} is missing" for name in sorted(expected - found)]
    faults += [f"{name} does not belong to this job" for name in sorted(found - expected)]
    tasks = (
        (folder, table, number, rounds, tally)
        for table, number, rounds in chosen
        if part_name(table, number) in found
        and (tally := folder.read_tally(f"{table.name}/{number:06}"))
    )
    for done, fault in enumerate(venue.cluster.map(part_fault, tasks), 1):
        venue.progress("Checking the stored rounds", done, len(chosen))
        faults += filter(None, [fault])
    faults += filter(None, [pays_fault(folder, [lay_out(entry.table) for entry in plan.tables])])
    venue.findings.settle(faults, f"the rounds in {plural(len(chosen), 'Parquet part')}, exactly")


def _files(venue: Rehearing, inputs: Sequence[str]) -> None:
    stored, plan = venue.stored, venue.stored.plan
    sets = [validate(Declaration, each, _ORIGIN) for each in plan["data"]]
    names = list(dict.fromkeys(each.file for each in sets))
    facts = [each.file for each in stored.data_sets if each.file]
    paths = dict(zip(names, _matched(names, facts, inputs), strict=True))
    profile = validate(Profile, plan["profile"], _ORIGIN)
    battery, nist = plan["battery"], NistParameters(**plan["nist"])
    intake = Intake(profile.minimum, battery, nist, venue.scratch, venue.progress)
    intake = replace(intake, names=[each.name for each in stored.data_sets])
    samples = intake.samples([each.model_copy(update={"file": paths[each.file]}) for each in sets])
    verify_samples(samples, plan, profile, venue)


def _logs(venue: Rehearing, inputs: Sequence[str]) -> None:
    stored, evidence = venue.stored, venue.evidence
    names = [file.path for file in stored.files]
    fresh = audit_again(stored.plan, _matched(names, stored.files, inputs), venue).results
    if evidence is None or fresh.audit is None:
        return
    if stored.versions["certify"] != fresh.versions["certify"]:
        venue.findings.notes.append(
            "The lists of faults are in an older version's words: not compared."
        )
        return
    for name in fresh.audit.fault_files:
        try:
            same = all(
                old == new
                for old, new in zip_longest(*(_pieces(f, name) for f in (evidence, venue.folder)))
            )
        except (OSError, ValueError):
            same = False
        venue.findings.settle([f"{name} is missing or changed"] * (not same), name)


def _pieces(folder: Folder, name: str) -> Iterator[object]:
    """Parquet by its rows, since its bytes depend on the library's version."""
    with folder.reading(name) as file:
        if name.endswith(".parquet"):
            yield from pq.ParquetFile(file).iter_batches()
        else:
            yield from iter(partial(file.read, 1 << 20), b"")


def _matched(names: Sequence[str], facts: Sequence[FileFacts], inputs: Sequence[str]) -> list[str]:
    """The user's file for each that the job read: by content, else by name, else in order."""
    if len(inputs) != len(names):
        raise InputError(f"name each file that the job read with --input: {', '.join(names)}")
    known = {file.path: file.checksums["sha256"] for file in facts}
    sums = {path: checksum_of(path) for path in inputs}

    def base(path: str) -> str:
        return Path(name_of(path)).name

    paths, left = {}, list(inputs)
    ways: tuple[Callable[[str, str], bool], ...] = (
        lambda name, path: sums[path] is not None and sums[path] == known.get(name),
        lambda name, path: base(name) == base(path),
        lambda name, path: True,
    )
    for fits in ways:
        for name in names:
            if name not in paths and (path := next((p for p in left if fits(name, p)), None)):
                paths[name] = left.pop(left.index(path))
    for name, path in paths.items():
        if None not in (known.get(name), sums[path]) and sums[path] != known[name]:
            raise ChangedInputError(
                f"{path} is not the {name} that was tested: its SHA-256 is {sums[path]}, "
                f"not {known[name]}"
            )
    return [paths[name] for name in names]


def checksum_of(path: str) -> str | None:
    """Of a plain local file. Folders, pipes and URLs are checked as they are read."""
    if "://" in path or not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""Where a job's plan, tallies and results go. A replay has a store of its own, which compares."""

import json
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from certify.errors import InputError, JobError
from certify.folder import PLAN, RESULTS, Folder
from certify.installed import changed_since
from certify.pipeline.blocks import BlockId, Keeper
from certify.pipeline.plans import Plan, recorded_plugins
from certify.pipeline.tallies import BlockTally
from certify.stored import stored_results
from reports.details import Details
from reports.results import Results
from rng.battery import Tally

AnyPlan = TypeVar("AnyPlan", bound=Plan)


class Store(Keeper, Protocol):
    @property
    def files(self) -> Folder:
        """Where the job writes any files of its own, such as a list of faults."""

    @property
    def is_evidence(self) -> bool:
        """Whether `files` outlasts the job."""

    def begin(self, plan: AnyPlan) -> AnyPlan:
        """Returns the plan by which the job is judged."""

    def keeper(self) -> "FolderKeeper | None":
        """What a worker needs to keep tallies by itself. None if they must come to the client."""

    def withdraw(self) -> None:
        """Takes back all that this job stored."""

    def finish(self, results: Results, files: Mapping[str, bytes]) -> Results:
        """Returns the results as they are stored."""


@dataclass(frozen=True)
class NullStore:
    """Keeps no plan and no results: for a job that is never replayed, or a part of another."""

    files: Folder
    is_evidence: bool = False
    tallies: Keeper | None = None

    def begin(self, plan: AnyPlan) -> AnyPlan:
        return plan

    def kept(self, block: BlockId) -> Tally | None:
        return self.tallies.kept(block) if self.tallies else None

    def keep(self, block: BlockId, tally: BlockTally) -> None:
        if self.tallies:
            self.tallies.keep(block, tally)

    def keeper(self) -> None:
        return None

    def withdraw(self) -> None:
        pass

    def finish(self, results: Results, files: Mapping[str, bytes]) -> Results:
        return results


@dataclass(frozen=True)
class FolderKeeper:
    folder: Folder
    reads: bool
    writes: bool

    def kept(self, block: BlockId) -> Tally | None:
        if not self.reads or (tally := self.folder.read_tally(block.path)) is None:
            return None
        return tally | (self.folder.read_working_rows(block.path) or {})

    def keep(self, block: BlockId, tally: BlockTally) -> None:
        if self.writes:
            if rows := tally.working_rows():
                self.folder.write_working_rows(block.path, rows)
            self.folder.write_tally(block.path, tally.arrays())

    def keep_if_in_reach(self, block: BlockId, tally: BlockTally) -> bool:
        if self.folder.out_of_reach():
            return False
        self.keep(block, tally)
        return True

    def check_reach(self) -> None:
        if fault := self.folder.out_of_reach():
            raise JobError(f"a worker {fault}")


@dataclass
class FolderStore:
    """The output folder. It is locked from `begin` until `close`."""

    folder: Folder
    scratch: str
    resuming: bool = False
    details: Details = field(default_factory=Details)
    begun: bool = False
    is_evidence: bool = True
    """False once a resumed job proves to be finished. Its folder is never written again."""
    _lock: ExitStack = field(default_factory=ExitStack)
    _lock_lost: threading.Event = field(default_factory=threading.Event)

    @property
    def files(self) -> Folder:
        return self.folder if self.is_evidence else Folder(f"{self.scratch}/again")

    def begin(self, plan: AnyPlan) -> AnyPlan:
        document = plan.document()
        self._lock_lost = self._lock.enter_context(self.folder.locked())
        if not self.resuming:
            self.folder.check_unused()
            self.folder.write(PLAN, f"{json.dumps(document, indent=1)}\n".encode())
        else:
            check_same_job(self.folder, document)
        self.folder.sweep()
        self.begun = True
        if self.resuming and self.folder.holds(RESULTS):
            if self.details not in (Details(), stored_results(self.folder)[0].details):
                raise InputError(
                    "this job has finished. Give it new details with `certify report`."
                )
            self.is_evidence = False
        else:
            self.folder = self._lock.enter_context(self.folder.marked())
        return plan

    def keeper(self) -> FolderKeeper:
        if self._lock_lost.is_set():
            raise JobError(f"another job has taken over {self.folder.url}")
        return FolderKeeper(self.folder, self.resuming, self.is_evidence)

    def kept(self, block: BlockId) -> Tally | None:
        return self.keeper().kept(block)

    def keep(self, block: BlockId, tally: BlockTally) -> None:
        self.keeper().keep(block, tally)

    def withdraw(self) -> None:
        if not self.resuming:
            self.folder.withdraw()

    def finish(self, results: Results, files: Mapping[str, bytes]) -> Results:
        if not self.is_evidence:
            return stored_results(self.folder)[0]
        self.folder.sweep()  # of what lost workers left
        self.folder.remove_working_rows()
        for name, content in {**files, RESULTS: results.to_json().encode()}.items():
            self.folder.write(name, content)
        return results

    def close(self) -> None:
        self._lock.close()


def check_same_job(folder: Folder, document: dict[str, Any]) -> None:
    """For --resume: this plan must be the one in the folder."""
    stored = json.loads(folder.read(PLAN))
    if stored.get("method_version") != document["method_version"]:
        raise InputError(
            f"--resume: the job in {folder.url} was begun by a version of certify with "
            "other tests. Finish it with that version, or start it again with a new --out."
        )
    if changes := changed_since(recorded_plugins(stored)):
        raise InputError(
            f"--resume: {' '.join(changes)} Install the first again, or start the job again "
            "with a new --out."
        )
    if changed := _first_change(stored, document):
        raise InputError(
            f"--resume: this is not the job in {folder.url}: {changed}. Repeat the "
            "command that began it."
        )


def _first_change(old: Any, new: Any, key: str = "the plan") -> str | None:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if isinstance(old, dict) and isinstance(new, dict):
        prefix = "" if key == "the plan" else f"{key}."
        changes = (_first_change(old.get(k), new.get(k), f"{prefix}{k}") for k in {**old, **new})
        return next(filter(None, changes), None)
    if old == new:
        return None
    if len(f"{old}{new}") >= 160:
        return f"{key} differs"
    old, new = ("not set" if each is None else each for each in (old, new))
    return f"{key} was {old}, and is now {new}"

"""What every job has: a place to work, blocks that can be picked up again, and an ending."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, TypeAlias

from certify import build
from certify.errors import InputError, JobError
from certify.evidence import PLAN, RESULTS, Folder
from certify.interrupts import stop_if_interrupted
from certify.issuing import Edition, first_issue
from certify.paperwork import stored_results
from certify.profiles import Profile
from certify.retest import Item, as_retested, attempts_up_to, plan_retest
from certify.verdict import Part, judge
from reports.details import Details
from reports.results import Attempt, Results, Standard
from rng.battery import Tally

if TYPE_CHECKING:
    from certify.execution import Cluster

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is (0 if unknown)."""

Task: TypeAlias = tuple[str, tuple[Any, ...]]
"""The name under which a block's tally is kept, and the arguments that make it."""


@dataclass(frozen=True)
class Job:
    """A finished job."""

    results: Results
    folder: str
    report: str | None
    """The PDF's path, unless none was asked for."""


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def hash_of(hashes: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashes)).digest()


def band_of(level: float) -> float:
    """The standard errors outside which an honest figure falls with chance `level`."""
    return -NormalDist().inv_cdf(level / 2)


def quiet(stage: str, done: int, total: int) -> None:
    """Progress that nobody asked to see."""


@dataclass
class Venue:
    """Where a job works. It calls `begin`, then `blocks` and `keep`, then `finish`."""

    folder: Folder
    cluster: "Cluster"
    scratch: Path
    progress: Progress = quiet
    report: bool = True
    resuming: bool = False
    details: Details = field(default_factory=Details)
    retest_of: Results | None = None
    held: ExitStack = field(default_factory=ExitStack)
    """Whoever made the venue closes this, which unlocks the folder."""
    writes: bool = True
    started: datetime = field(default_factory=now)
    plan: dict[str, Any] = field(default_factory=dict)
    _finished: Folder | None = None
    _lock_lost: threading.Event = field(default_factory=threading.Event)

    @property
    def earlier(self) -> list[Attempt]:
        return attempts_up_to(self.retest_of) if self.retest_of else []

    def begin(self, plan: Mapping[str, Any], items: Sequence[Item] = ()) -> None:
        """Claims the folder. `plan` is all that decides the result, as JSON. In a retest, `items`
        must hold whatever failed."""
        retest = plan_retest(self.retest_of, plan, items) if self.retest_of else {}
        whole = {"format": 1, "method_version": build.METHOD_VERSION, **plan, **retest}
        text = json.dumps(whole, indent=1) + "\n"
        self._lock_lost = self.held.enter_context(self.folder.locked())
        if not self.resuming:
            self.folder.check_unused()
            self.folder.write(PLAN, text.encode())
        elif changed := _first_change(json.loads(self.folder.read(PLAN)), json.loads(text)):
            raise InputError(
                f"--resume: this is not the job in {self.folder.url}: {changed}. Repeat the "
                "command that began it."
            )
        self.folder.sweep()
        self.plan = json.loads(text)
        if self.resuming and self.folder.holds(RESULTS):
            if self.details not in (Details(), stored_results(self.folder)[0].details):
                raise InputError(
                    "this job has finished. Give it new details with `certify report`."
                )
            # Finished evidence is never written again, so what is redone goes to scratch.
            self._finished, self.folder, self.writes = (
                self.folder,
                Folder(str(self.scratch / "again")),
                False,
            )

    def workers_write(self) -> None:
        """For a job whose workers store files themselves."""
        self.cluster.require(partial(_out_of_reach, self.folder))

    def blocks(
        self,
        function: Callable[..., Tally],
        tasks: Iterable[Task],
        is_sound: Callable[..., bool] | None = None,
        together: Iterator[int] | None = None,
    ) -> Iterator[Tally]:
        """Each task's tally, in order. One that was kept earlier is used again, if a worker finds
        that `is_sound(tally, *arguments)`; without that function, none is. `together` keeps giving
        how many tasks go to a worker as one."""
        each = ((self.kept(name) if is_sound else None, *arguments) for name, arguments in tasks)
        lots = iter(lambda: list(islice(each, next(together) if together else 1)), [])
        calls = ((function, is_sound, len(lot[0]), *chain(*lot)) for lot in lots)
        return chain.from_iterable(self.cluster.map(_unless_done, calls))

    def kept(self, name: str) -> Tally | None:
        return (self._finished or self.folder).read_tally(name) if self.resuming else None

    def keep(self, name: str, tally: Tally) -> None:
        if self._lock_lost.is_set():
            raise JobError(f"another job has taken over {self.folder.url}")
        self.folder.write_tally(name, tally)

    def finish(
        self,
        parts: Sequence[Part],
        profile: Profile,
        *,
        digest: bytes,
        minimum_sample: str,
        extras: Mapping[str, bytes] | None = None,
        marks: Sequence[str] = (),
        **sections: Any,
    ) -> Job:
        """Judges the parts. `sections` are fields of the results, and `extras` further files."""
        stop_if_interrupted()
        self.refuse_reuse({digest.hex(), *marks})
        parts = [as_retested(part, self.plan, profile, sections.get("bets", ())) for part in parts]
        results = Results(
            id=f"{self.started:%Y%m%d-%H%M%S}-{digest.hex()[:8]}",
            digest=digest.hex(),
            started=self.started,
            finished=now(),
            method_version=build.METHOD_VERSION,
            versions=build.versions(),
            standard=Standard(
                name=profile.name,
                title=profile.title,
                source=profile.source,
                level=profile.level,
                rtp_floor=profile.rtp_floor,
                minimum_sample=minimum_sample,
                retest_rule=profile.retest.in_words(),
            ),
            details=self.details,
            earlier_attempts=self.earlier,
            marks=list(marks),
            plan=self.plan,
            **vars(judge(parts, profile)),
            **sections,
        )
        return self.publish(results, extras or {})

    def refuse_reuse(self, marks: set[str], what: str = "the data") -> None:
        for attempt in self.earlier:
            if marks & {attempt.digest, *attempt.marks}:
                raise InputError(
                    f"--retest-of: {what} overlaps that of attempt {attempt.id}. A retest needs "
                    "new data."
                )

    def publish(self, results: Results, extras: Mapping[str, bytes]) -> Job:
        """The results are stored before the PDF is made, so that a fault there loses no work."""
        folder, text = self._finished or self.folder, results.to_json().encode()
        if folder.holds(RESULTS):  # a finished job was resumed, and its results never change
            results, text = stored_results(folder)
        else:
            folder.sweep()  # of what lost workers left
            for name, content in {**extras, RESULTS: text}.items():
                folder.write(name, content)
        if not self.report:
            return Job(results, folder.url, None)
        if not folder.holds("report.pdf"):
            self.progress("Writing the report", 0, 0)
            issue = first_issue([text], results.details, results.finished)
            Edition.of([text], issue).store(folder)
        return Job(results, folder.url, folder.path("report.pdf"))


def _out_of_reach(folder: Folder) -> str | None:
    try:
        if folder.holds(PLAN):
            return None
        cause = "it is not there"
    except Exception as error:  # each storage library has errors of its own
        cause = type(error).__name__
    return (
        f"cannot reach {folder.url} ({cause}). Put --out on storage that all workers share, or "
        "pass --store summary"
    )


def _unless_done(
    function: Callable[..., Tally], is_sound: Callable[..., bool], step: int, *lot: Any
) -> list[Tally]:
    """`lot` holds each task's kept tally and arguments end to end, where Dask finds shared ones."""
    return [
        kept if kept is not None and is_sound(kept, *arguments) else function(*arguments)
        for kept, *arguments in (lot[at : at + step] for at in range(0, len(lot), step))
    ]


def _first_change(old: Any, new: Any, key: str = "the plan") -> str | None:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if isinstance(old, dict) and isinstance(new, dict):
        prefix = "" if key == "the plan" else f"{key}."
        changes = (_first_change(old.get(k), new.get(k), f"{prefix}{k}") for k in {**old, **new})
        return next(filter(None, changes), None)
    if old == new:
        return None
    return f"{key} was {old}, and is now {new}" if len(f"{old}{new}") < 160 else f"{key} differs"

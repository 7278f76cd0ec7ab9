"""What every job has: a place to work, blocks that can be picked up again, and an ending."""

import hashlib
import json
import platform
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, TypeAlias

from certify.errors import InputError
from certify.evidence import PLAN, REPORT, RESULTS, Folder
from certify.profiles import Profile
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

_LIBRARIES = ("cryptography", "distributed", "numba", "numpy", "pyarrow", "scipy")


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
    earlier: Sequence[Attempt] = ()
    started: datetime = field(default_factory=now)

    def begin(self, plan: Mapping[str, Any]) -> None:
        """Claims the folder. `plan` is all that decides the result, as JSON."""
        text = json.dumps({"format": 1, **plan}, indent=1) + "\n"
        if not self.resuming:
            self.folder.claim(text)
        elif changed := _first_change(json.loads(self.folder.read(PLAN)), json.loads(text)):
            raise InputError(
                f"--resume: this is not the job in {self.folder.url}: {changed}. Repeat the "
                "command that began it."
            )

    def blocks(
        self,
        function: Callable[..., Tally],
        tasks: Iterable[Task],
        is_sound: Callable[..., bool] | None = None,
    ) -> Iterator[Tally]:
        """Each task's tally, in order. One that was kept earlier is used again, if a worker finds
        that `is_sound(tally, *arguments)`; without that function, none is."""
        return self.cluster.map(
            _unless_done,
            (
                (function, is_sound, self.kept(name) if is_sound else None, *arguments)
                for name, arguments in tasks
            ),
        )

    def kept(self, name: str) -> Tally | None:
        return self.folder.read_tally(name) if self.resuming else None

    def keep(self, name: str, tally: Tally) -> None:
        self.folder.write_tally(name, tally)

    def finish(
        self,
        parts: Sequence[Part],
        profile: Profile,
        *,
        digest: bytes,
        minimum_sample: str,
        extras: Mapping[str, bytes] | None = None,
        **sections: Any,
    ) -> Job:
        """Judges the parts. `sections` are fields of the results, and `extras` further files."""
        results = Results(
            id=f"{self.started:%Y%m%d-%H%M%S}-{digest.hex()[:8]}",
            digest=digest.hex(),
            started=self.started,
            finished=now(),
            versions={
                "certify": version("certify-gaming"),
                "python": platform.python_version(),
                **{library: version(library) for library in _LIBRARIES},
            },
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
            earlier_attempts=list(self.earlier),
            **vars(judge(parts, profile)),
            **sections,
        )
        return self.publish(results, extras or {})

    def publish(self, results: Results, extras: Mapping[str, bytes]) -> Job:
        """The results are stored before the PDF is made, so that a fault there loses no work."""
        for name, content in extras.items():
            self.folder.write(name, content)
        self.folder.write(RESULTS, results.to_json().encode())
        if not self.report:
            return Job(results, self.folder.url, None)
        from reports.pdf import render

        self.progress("Writing the report", 0, 0)
        self.folder.write(REPORT, render(results))
        return Job(results, self.folder.url, self.folder.path(REPORT))


def _unless_done(
    function: Callable[..., Tally],
    is_sound: Callable[..., bool],
    kept: Tally | None,
    *arguments: Any,
) -> Tally:
    return kept if kept is not None and is_sound(kept, *arguments) else function(*arguments)


def _first_change(old: Any, new: Any, key: str = "the plan") -> str | None:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        short = len(f"{old}{new}") < 160
        return (
            None
            if old == new
            else f"{key} was {old}, and is now {new}"
            if short
            else f"{key} differs"
        )
    prefix = "" if key == "the plan" else f"{key}."
    changes = (_first_change(old.get(k), new.get(k), f"{prefix}{k}") for k in {**old, **new})
    return next(filter(None, changes), None)

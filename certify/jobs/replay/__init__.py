"""Doing a job again, and holding its evidence against what comes out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from certify import build
from certify.evidence import PLAN, Folder
from certify.jobs.job import Job, Venue
from certify.jobs.replay.compare import compare_results, tally_fault
from certify.retest import Item
from reports.results import Results
from rng.battery import Tally


@dataclass
class Findings:
    differences: list[str] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    verdicts_today: list[str] = field(default_factory=list)

    def settle(self, faults: Sequence[str], sound: str) -> None:
        self.differences += faults
        self.checked += [sound] * (not faults)


@dataclass(kw_only=True)
class Rehearing(Venue):
    """A venue that writes nothing. What a job would store, it compares with what is stored."""

    stored: Results
    findings: Findings
    evidence: Folder | None
    """None for a PDF alone."""
    played: frozenset[str] | None = None
    """With a sample: the blocks of tables to play. The others' tallies are taken as stored."""
    writes: bool = False
    _faults: list[str] = field(default_factory=list)
    _tallies: int = 0

    def begin(self, plan: Mapping[str, Any], items: Sequence[Item] = ()) -> None:
        self.plan = self.stored.plan
        if self.evidence is None:
            return
        try:
            same = json.loads(self.evidence.read(PLAN)) == self.stored.plan
        except (FileNotFoundError, ValueError):
            same = False
        self.findings.settle([f"{PLAN} is not the plan in the results"] * (not same), PLAN)

    def kept(self, name: str) -> Tally | None:
        skipped = self.played is not None and name not in self.played and "." not in name
        return self.evidence.read_tally(name) if skipped and self.evidence else None

    def keep(self, name: str, tally: Tally) -> None:
        # The tallies of a battery or a log change with the methods. A table's are fixed by the
        # stream. Either way, the results that follow from them are still compared.
        of_a_table = self.stored.kind == "run" and "." not in name
        revised = not of_a_table and self.stored.method_version < build.METHOD_VERSION
        if self.evidence is None or revised:
            return
        self._tallies += 1
        if fault := tally_fault(self.evidence.read_tally(name), tally):
            self._faults.append(f"tallies/{name}.npz {fault}")

    def publish(self, results: Results, extras: Mapping[str, bytes]) -> Job:
        if self.evidence:
            if self._tallies:
                self.findings.settle(self._faults, f"{self._tallies:,} tallies, exactly")
            for name, content in extras.items():
                held = self.evidence.holds(name) and self.evidence.read(name)
                same = held and _figures(held) == _figures(content)
                self.findings.settle([f"{name} is missing or changed"] * (not same), name)
        faults, notes = compare_results(self.stored, results)
        self.findings.notes += notes
        self.findings.verdicts_today.append(results.verdict)
        self.findings.settle(faults, f"the digest, {len(results.tests):,} tests and the verdict")
        return Job(results, "", None)


def _figures(text: bytes) -> list[bytes]:
    """Less the line that names the file, which may have moved."""
    return [line for line in text.splitlines() if b"generator is" not in line]

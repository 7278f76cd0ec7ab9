"""A store that writes nothing. What a job would store, it compares with what is stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from certify.catalogue import method_version
from certify.folder import PLAN, Folder
from certify.jobs.replay import Comparison
from certify.jobs.replay.compare import compare_results, tally_fault
from certify.pipeline.blocks import BlockId, EngineBlock, LogBlock, TableBlock
from certify.pipeline.plans import LOG_TALLY_FORMAT, AuditPlan, StoredPlan
from certify.pipeline.stores import AnyPlan
from certify.pipeline.tallies import BlockTally
from reports.results import Results
from rng.battery import Tally


@dataclass
class ReplayStore:
    stored: Results
    plan: StoredPlan
    evidence: Folder | None
    """None for a PDF alone."""
    files: Folder
    comparison: Comparison
    played: frozenset[TableBlock] | None = None
    """With a sample: the blocks to play. The other blocks of tables are taken as stored."""
    is_evidence: bool = False
    blocks: list[BlockId] = field(default_factory=list)
    """Those whose tallies were compared."""
    _faults: list[str] = field(default_factory=list)

    def begin(self, plan: AnyPlan) -> AnyPlan:
        if self.evidence:
            try:
                same = json.loads(self.evidence.read(PLAN)) == self.stored.plan
            except (FileNotFoundError, ValueError):
                same = False
            self.comparison.expect(same, f"{PLAN} is not the plan in the results", PLAN)
        retest = {"retest_of": self.plan.retest_of, "retest_items": self.plan.retest_items}
        return plan.model_copy(update=retest)

    def kept(self, block: BlockId) -> Tally | None:
        if self.evidence and self.played and isinstance(block, TableBlock):
            return None if block in self.played else self.evidence.read_tally(block.path)
        return None

    def keep(self, block: BlockId, tally: BlockTally) -> None:
        if self.evidence and self._can_compare(block):
            self.blocks.append(block)
            if fault := tally_fault(self.evidence.read_tally(block.path), tally.arrays()):
                self._faults.append(f"tallies/{block.path}.npz {fault}")

    def keeper(self) -> None:
        return None

    def _can_compare(self, block: BlockId) -> bool:
        """A table's tallies are fixed by the stream. The others change with the methods, and with
        their format. Either way, the results that follow from them are still compared."""
        if isinstance(block, TableBlock | EngineBlock):
            return True
        older = isinstance(self.plan, AuditPlan) and self.plan.tally_format != LOG_TALLY_FORMAT
        if older and isinstance(block, LogBlock):
            return False
        return self.stored.method_version == method_version()

    def withdraw(self) -> None:
        """Nothing was stored."""

    def finish(self, results: Results, files: Mapping[str, bytes]) -> Results:
        comparison = self.comparison
        if self.evidence:
            if self.blocks:
                comparison.record(self._faults, f"{len(self.blocks):,} tallies, exactly")
            reworded = (
                results.engine
                and self.stored.versions.get("certify") != results.versions["certify"]
            )
            for name, content in () if reworded else files.items():
                held = self.evidence.read(name) if self.evidence.holds(name) else b""
                same = _figures(held) == _figures(content)
                comparison.expect(same, f"{name} is missing or changed", name)
        faults, notes = compare_results(self.stored, results)
        comparison.notes += notes
        comparison.verdicts_today.append(results.verdict)
        ran = sum(test.status != "not-run" for test in results.tests)
        comparison.record(faults, f"the digest, {ran:,} tests and the verdict")
        return results


def _figures(text: bytes) -> list[bytes]:
    """Less the line that names the file, which may have moved."""
    return [line for line in text.splitlines() if b"generator is" not in line]

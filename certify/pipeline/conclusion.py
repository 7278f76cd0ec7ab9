"""From what a job found to its results. Nothing here reads a file or a clock."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from certify import build
from certify.catalogue import method_version, methods_of
from certify.pipeline.attempts import attempts_up_to, history_after
from certify.pipeline.plans import JudgedPlan
from certify.pipeline.retest import as_retested
from certify.verdict import Part, judge
from reports.audit import AuditResult
from reports.data_sets import DataSetResult
from reports.details import Details
from reports.engine import EngineResult
from reports.faults import action_for
from reports.monitor import RunningRecord
from reports.programs import Collection
from reports.results import Batch, Finding, Results, Standard
from reports.tables import BetResult, TableResult
from rng.plugins import Plugin


@dataclass(frozen=True)
class Conclusion:
    """What follows from a job's totals: the parts to judge, and the figures to report."""

    parts: Sequence[Part]
    digest: bytes
    minimum_sample: str
    marks: Sequence[str] = ()
    """Hashes of samples of the data, by which a retest can tell that it was sent again."""
    batch: Batch | None = None
    tables: Sequence[TableResult] = ()
    bets: Sequence[BetResult] = ()
    data_sets: Sequence[DataSetResult] = ()
    audit: AuditResult | None = None
    audits: Sequence[AuditResult] = ()
    monitor: RunningRecord | None = None
    engine: EngineResult | None = None
    collected: Sequence[Collection] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By name: further files for the output folder."""


@dataclass(frozen=True)
class Circumstances:
    """What the results record, but the verdict does not depend on."""

    started: datetime
    finished: datetime
    details: Details
    earlier: Results | None
    """The attempt that this one is a retest of."""


def results_of(plan: JudgedPlan, conclusion: Conclusion, circumstances: Circumstances) -> Results:
    profile, digest = plan.profile, conclusion.digest.hex()
    earlier = circumstances.earlier
    judgement = judge([as_retested(p, plan, conclusion.bets) for p in conclusion.parts], profile)
    columns = _sharing_a_file(conclusion.data_sets)
    return Results(
        kind=plan.kind,
        id=f"{circumstances.started:%Y%m%d-%H%M%S}-{digest[:8]}",
        verdict=judgement.verdict,
        digest=digest,
        started=circumstances.started,
        finished=circumstances.finished,
        method_version=method_version(),
        versions={plugin.package: plugin.version for plugin in plan.plugins} | build.versions(),
        standard=Standard(
            name=profile.name,
            title=profile.title,
            source=profile.source_in_words,
            checked_by=profile.checked_by,
            level=profile.level,
            rtp_floor=profile.rtp_floor,
            minimum_sample=conclusion.minimum_sample,
            retest_rule=profile.retest.in_words(),
        ),
        details=circumstances.details,
        earlier_attempts=attempts_up_to(earlier) if earlier else [],
        history=history_after(earlier, plan, judgement.parts, judgement.findings)
        if earlier
        else [],
        marks=list(conclusion.marks),
        shortfalls=judgement.shortfalls,
        not_covered=[*map(_caveat, plan.plugins), *judgement.not_covered],
        findings=[_with_action(each, plan.kind, columns) for each in judgement.findings],
        parts=judgement.parts,
        clauses=judgement.clauses,
        batch=conclusion.batch,
        tables=list(conclusion.tables),
        bets=list(conclusion.bets),
        data_sets=list(conclusion.data_sets),
        audit=conclusion.audit,
        audits=list(conclusion.audits),
        monitor=conclusion.monitor,
        engine=conclusion.engine,
        collected=list(conclusion.collected),
        tests=judgement.tests,
        methods=methods_of((test.id for test in judgement.tests), profile.plugin_tests),
        plan=plan.document(),
    )


def _sharing_a_file(data_sets: Sequence[DataSetResult]) -> set[str]:
    """As columns do. None of these can be sent again alone."""
    paths = {each.name: each.file.path for each in data_sets if each.file}
    sharing = Counter(paths.values())
    return {name for name in paths if sharing[paths[name]] > 1}


def _with_action(finding: Finding, job: str, columns: set[str]) -> Finding:
    item = "the whole file that holds it" if finding.part in columns else finding.part
    action = finding.action or action_for(finding.kind, item, job)
    return finding.model_copy(update={"action": action})


def _caveat(plugin: Plugin) -> str:
    return (
        f"Whether the {plugin.kind} {plugin.name} is programmed correctly. It is a plug-in from "
        f"the package {plugin.package}, and certify's own validation does not cover it."
    )

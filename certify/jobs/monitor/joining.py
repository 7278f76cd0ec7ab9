"""From the folders of finished audits to the plan of a record."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from certify.errors import InputError
from certify.folder import Folder
from certify.jobs.monitor.series import counts
from certify.logs.export_layout import SKIP, ExportLayout
from certify.pipeline.plans import AuditedTable, MonitorPlan, PlannedAudit, read_plan
from certify.profiles import Profile
from certify.stored import stored_results
from games.documents import validate
from reports.audit import MoneyTotal
from reports.results import Results

Rules = dict[str, dict[str, Any]]


def plan_of(folders: Sequence[str], profile: Profile) -> MonitorPlan:
    return plan_from(((name, *stored_results(Folder.at(name))) for name in folders), profile)


def plan_from(stored: Iterable[tuple[str, Results, bytes]], profile: Profile) -> MonitorPlan:
    """Takes each folder's name, with its results and their text. An earlier record stands for its
    audits. One that is named twice counts once."""
    audits, rules = dict[str, PlannedAudit](), Rules()
    for name, results, text in stored:
        if results.kind == "monitor":
            earlier = read_plan(results.kind, results.plan)
            assert isinstance(earlier, MonitorPlan)
            audits |= {each.sha256: each for each in earlier.audits}
            rules |= earlier.rules
        else:
            audit = _planned(name, results, hashlib.sha256(text).hexdigest(), rules)
            audits[audit.sha256] = audit
    return MonitorPlan(
        profile=profile.model_copy(update={"clauses": (), "required": (), "plugin_tests": ()}),
        audits=tuple(sorted(audits.values(), key=lambda each: (each.period, each.sha256))),
        rules=dict(sorted(rules.items())),
    )


def _planned(name: str, results: Results, sha256: str, rules: Rules) -> PlannedAudit:
    if not results.logs:
        raise InputError(f"{name} is not the folder of an audit.")
    if not any("months" in each.model_fields_set for each in results.logs):
        raise InputError(
            f"{name} was made by certify {results.versions.get('certify')}, which kept no sums by "
            "month. Audit its log again."
        )
    times = [time for each in results.logs for time in each.period or ()]
    if not (times and any(counts(sums) for each in results.logs for sums in each.months)):
        raise InputError(
            f"{name} has no settled bets with a time, so it has no place in a record by month. "
            "Leave it out, or audit its log again with --map time=NAME."
        )
    layout, tables = validate(ExportLayout, results.plan.get("layout", {}), name), []
    failed = {part.name for part in results.parts if part.verdict == "fail"}
    for each in results.logs:
        own: Mapping[str, Any] = results.plan.get("games", {}).get(
            layout.game_of(each.name), results.plan.get("table", {})
        )
        key = hashlib.sha256(json.dumps(own, sort_keys=True).encode()).hexdigest()[:16]
        rules[key] = dict(own)
        tables.append(
            AuditedTable(
                name=each.table_name or each.name,
                title=each.title,
                rules=key,
                period=each.period,
                months=tuple(each.months),
                failed=each.name in failed and results.verdict == "fail",
                unsettled=max(map(_unsettled, each.money), default=0),
            )
        )
    return PlannedAudit(
        id=results.id,
        sha256=sha256,
        verdict=results.verdict,
        period=(min(times), max(times)),
        tables=len(tables),
        sums=tuple(tables),
        skipped=tuple(table for table, game in layout.tables.items() if game == SKIP),
        where=results.plan.get("reading", {}).get("where") or (),
    )


def _unsettled(total: MoneyTotal) -> float:
    settled = float(total.settled.staked) if total.settled else 0
    return round(1 - settled / float(total.staked), 4) if float(total.staked) else 0

"""Auditing a vendor's game logs."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.jobs.audit import coverage, figures, monitoring
from certify.jobs.audit.dealing import card_tests as card_tests
from certify.jobs.audit.judging import Evidence
from certify.jobs.audit.listing import FILES
from certify.jobs.audit.luck.groups import players_column
from certify.jobs.audit.meter import ADRIFT, READINGS
from certify.jobs.audit.misreading import check_currencies
from certify.jobs.audit.money import Money
from certify.jobs.audit.passes import Totals, both_passes, channels_of
from certify.jobs.audit.rulebook import DOUBLED, Cause
from certify.jobs.audit.sequence import Sequence
from certify.jobs.job import Job, Progress, Venue, band_of, hash_of
from certify.jobs.theory import rules_of
from certify.logs.amounts import ONE_CURRENCY
from certify.logs.reader import LogReader, Spelling
from certify.logs.sorting import Sorter
from certify.options import documents_as_input
from certify.profiles import Profile
from certify.retest import log_item
from certify.verdict import family_size
from games.documents import validate
from games.layout import lay_out
from games.loading import build_table
from games.table import Table
from reports.audit import AuditResult
from reports.data_sets import Outlook, Preview
from reports.wording import plural


@dataclass(frozen=True)
class Request:
    logs: list[str]
    table: Table
    spelling: Spelling
    profile: Profile
    names: tuple[str, ...] = ()
    """For a replay: what the logs were called, since they may have moved."""


def audit_again(plan: Mapping[str, Any], logs: list[str], venue: Venue) -> Job:
    """Runs a stored plan on these files, which the caller holds against the plan's checksums."""
    with documents_as_input():
        table = build_table(plan["table"], "plan.json")
        profile = validate(Profile, plan["profile"], "plan.json")
    # Version 1 read neither of these columns, so they are no part of its digest.
    unread = {"account": "", "currency": ""} if plan["method_version"] < 2 else {}
    spelling = Spelling(plan["mapping"] | unread, plan["decimal"], plan["dates"])
    names = tuple(log["name"] for log in plan["logs"])
    return audit_logs(Request(logs, table, spelling, profile, names), venue)


def _read(request: Request, scratch: Path, progress: Progress, rows: Sorter | None) -> LogReader:
    layout = lay_out(request.table)
    reader = LogReader(layout, request.spelling, Money.of(request.table).decimals, scratch)
    for columns in reader.read(request.logs, lambda *done: progress("Reading the log", *done)):
        if layout.table.seat_count > 1 and not players_column(columns):
            raise InputError(
                f"{layout.table.name} has {layout.table.seat_count} seats, but the log has no seat "
                "column to tell their hands apart. Name one with --map seat=NAME."
            )
        if rows:
            rows.add(columns)
    if layout.table.min_stake is not None or layout.table.max_stake is not None:
        check_currencies("its limits on stakes", reader.currencies)
    if len(reader.signs) > 1 and not request.names:  # a stored audit must still replay
        signs = " and ".join(sorted(reader.signs))
        raise InputError(f"the logs' amounts are in {signs}. {ONE_CURRENCY}")
    if len(request.names) == len(reader.files):
        reader.call_files(request.names)
    return reader


def preview(request: Request, scratch: Path, progress: Progress) -> Preview:
    reader, layout = _read(request, scratch, progress, None), lay_out(request.table)
    facts = [
        *(("Log", file.path) for file in reader.files),
        ("Holds", plural(reader.places.rows, "bet")),
        ("Columns used", ", ".join(reader.columns)),
        ("Checked for", ", ".join(sorted(coverage.kinds_checked(layout, reader.columns)))),
        ("A pass needs", plural(request.profile.minimum.log_rounds, "round")),
    ]
    notes = [*reader.notes, *coverage.gaps_in(layout, reader.columns)]
    return Preview(items=[Outlook(name=request.table.name, facts=facts)], notes=notes)


def audit_logs(request: Request, venue: Venue) -> Job:
    layout, profile = lay_out(request.table), request.profile
    rows = Sorter(venue.scratch / "rows", "key", "round")
    reader = _read(request, venue.scratch, venue.progress, rows)
    marks = [file.checksums["sha256"] for file in reader.files]
    venue.refuse_reuse(set(marks), "the log")
    table = request.table.model_dump(mode="json", exclude_none=True)
    venue.begin(
        {
            "kind": "audit",
            "table": table,
            **asdict(request.spelling),
            "profile": profile.model_dump(mode="json"),
            "logs": [{"name": f.path, "sha256": f.checksums["sha256"]} for f in reader.files],
        },
        [log_item(table, reader.places.rows, reader.columns)],
    )
    try:
        totals, sequence = both_passes(layout, reader, rows, venue)
    except InputError:
        if not venue.resuming:  # the answer to the question changes the plan, so free the folder
            venue.folder.withdraw()
        raise
    notes = [*reader.notes, *coverage.notes_on(layout, reader, totals)]
    rule, rounding = figures.rounding_of(layout, totals)
    reading, waived = _doubts(totals, sequence, reader, notes)
    money, level = Money.of(layout.table), profile.level
    evidence = Evidence(reader, totals, sequence, profile, venue)
    groups = totals.listing.publish(venue.folder, rule, reading, waived, evidence.victims())
    part = evidence.part([figures.finding_of(group, layout.table.name) for group in groups], waived)
    venue.progress("Judging", 0, 0)
    windows = evidence.windows[totals.currencies[0]]
    sums = list(figures.money_totals(layout, totals, reader.currencies, rule, level))
    result = AuditResult(
        **dict(rules_of(layout)),
        files=reader.files,
        columns=reader.columns,
        rows=reader.places.rows,
        rounds=totals.count("rounds"),
        void_rounds=totals.count("void"),
        tested_rounds=int(sequence.counts.sum()),
        faults=groups,
        fault_files=list(FILES),
        rounding=rounding,
        with_choices=list(layout.referee.chosen),
        money=sums,
        luck=[test.worst for test in evidence.luck if test.worst],
        overall=sums[0].settled,
        daily=monitoring.charted(windows["rtp-daily"], money, level),
        rolling=monitoring.charted(windows["rtp-rolling"], money, level),
        by_stake=monitoring.charted(windows["rtp-by-stake"], money, level),
        by_channel=monitoring.charted(windows["rtp-by-channel"], money, level),
        band=band_of(level),
        frequencies=figures.frequencies(sequence, level),
        notes=notes,
    )
    names = [[each.bet for each in layout.settlements], money.decimals, channels_of(reader)]
    if {"account", "currency"} & {*reader.columns}:
        names += [hash_of([reader.accounts.keys.tobytes()]).hex(), reader.currencies]
    return venue.finish(
        [part],
        profile,
        digest=hash_of([json.dumps(names).encode(), *totals.hashes]),
        minimum_sample=f"{profile.minimum.log_rounds:,} rounds in a log",
        marks=[*marks, *(f"{mark:016x}" for mark in totals.marks)],
        kind="audit",
        audit=result,
        bets=list(figures.bet_results(layout, totals, level, family_size(part.tests))),
    )


def _doubts(
    totals: Totals, sequence: Sequence, reader: LogReader, notes: list[str]
) -> tuple[str | None, set[Cause]]:
    """How the meter is read, and the causes that this log cannot prove. Each adds to `notes`."""
    reading, waived = None, set()
    if totals.count("crowded") and "seat" not in reader.columns and DOUBLED in totals.listing:
        waived.add(DOUBLED)
        notes.append(
            "Some rounds hold each of their rows twice. Other rounds show that several players "
            "make the same bet, so without a seat column these cannot be called duplicates."
        )
    if totals.meter and "meter" in reader.columns:
        reading = READINGS[totals.meter.faults.index(min(totals.meter.faults))]
        notes.append(f"The meter was read as it stands {reading}.")
        if sequence.tied and not totals.numbered:
            waived.add(ADRIFT)
            notes.append("Neither times nor ids order the rounds, so the meter was not followed.")
    return reading, waived

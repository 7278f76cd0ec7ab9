"""What follows from an audit's totals."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import starmap

from certify.jobs.audit import coverage, figures, partial
from certify.jobs.audit.deal.shoes import RETURNED_EARLY
from certify.jobs.audit.judging import LogTests
from certify.jobs.audit.rtp.windows import (
    RTP_BY_CHANNEL,
    RTP_BY_STAKE,
    RTP_DAILY,
    RTP_ROLLING,
    charted,
)
from certify.jobs.audit.settling.fault_list import FILES
from certify.jobs.audit.settling.meter import ADRIFT, READINGS
from certify.jobs.audit.settling.rulebook import DOUBLED, Cause
from certify.jobs.audit.totals import LogTotals
from certify.jobs.job import band_of, hash_of
from certify.jobs.table_rules import rules_of
from certify.verdict import Part, family_size
from games.registry import compile_table
from reports.audit import AuditResult, FaultGroup
from reports.tables import BetResult

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_rules_of = lru_cache(maxsize=8)(rules_of)


@dataclass(frozen=True)
class Doubts:
    """What the log leaves open, and how that is settled in the vendor's favour."""

    meter_reading: str | None
    waived: set[Cause]
    """The faults that this log cannot prove."""
    notes: list[str]


def doubts_about(totals: LogTotals) -> Doubts:
    reading, waived, notes, columns = None, set(), [], totals.reader.columns
    if totals.counts.crowded and "seat" not in columns and DOUBLED in totals.faults:
        waived.add(DOUBLED)
        notes.append(
            "Some rounds hold each of their rows twice. Other rounds show that several players "
            "make the same bet, so without a seat column these cannot be called duplicates."
        )
    if totals.counts.void and "shoe_round" not in columns:
        waived.add(RETURNED_EARLY)
    if totals.meter and "meter" in columns:
        reading = READINGS[totals.meter.faults.index(min(totals.meter.faults))]
        notes.append(f"The meter was read as it stands {reading}.")
        if totals.deal.tied and not totals.numbered:
            waived.add(ADRIFT)
            notes.append("Neither times nor ids order the rounds, so the meter was not followed.")
    if steps := totals.model.log.steps:
        waived |= {*starmap(Cause, steps.not_proven(totals.joins.counted))}
        waived |= {*starmap(Cause, steps.cut_short if totals.joins.cut_off else ())}
    return Doubts(reading, waived | partial.not_proven(totals), notes)


@dataclass(frozen=True)
class TableAudit:
    part: Part
    result: AuditResult
    bets: list[BetResult]
    digest: bytes
    marks: list[str]


def conclude(
    totals: LogTotals, tests: LogTests, doubts: Doubts, faults: list[FaultGroup], level: float
) -> TableAudit:
    """The result's `files` are still to be filled in."""
    model, reader, setup = totals.model, totals.reader, totals.setup
    part = tests.part(
        [figures.finding_of(each, model.table.name) for each in faults], doubts.waived
    )
    money = setup.money.in_currency(totals.currencies[0])
    windows = tests.windows[totals.currencies[0]]
    sums = list(figures.money_totals(totals, level))
    result = AuditResult(
        **dict(_rules_of(compile_table(reader.table))),
        table_name=reader.table_name,
        files=[],
        columns=reader.columns,
        rows=reader.row_index.rows,
        rounds=totals.counts.rounds,
        void_rounds=totals.counts.void,
        tested_rounds=int(totals.deal.counts.sum()),
        settled_again=setup.has_deal and model.log.shows_deal(reader.columns),
        faults=faults,
        fault_files=list(FILES),
        rounding=figures.rounding_facts(totals),
        with_choices=list(model.log.chosen),
        money=sums,
        luck=[test.worst for test in tests.luck if test.worst],
        period=[_EPOCH + timedelta(microseconds=time) for time in reader.period] or None,
        months=list(figures.months(totals)),
        overall=sums[0].settled,
        daily=charted(windows[RTP_DAILY], money, level),
        rolling=charted(windows[RTP_ROLLING], money, level),
        by_stake=charted(windows[RTP_BY_STAKE], money, level),
        by_channel=charted(windows[RTP_BY_CHANNEL], money, level),
        band=band_of(level),
        frequencies=figures.frequencies(totals.deal, level),
        notes=[*reader.notes, *coverage.notes_on(totals), *doubts.notes],
    )
    bets = list(figures.bet_results(totals, level, family_size(part.tests)))
    return TableAudit(part, result, bets, _digest(totals), [f"{e:016x}" for e in totals.marks])


def _digest(totals: LogTotals) -> bytes:
    """The blocks' hashes are of numbers, so the names behind those numbers are hashed too."""
    model, reader, setup = totals.model, totals.reader, totals.setup
    bets = [each.bet for each in model.settlements]
    names = [bets, setup.money.decimals, reader.channels]
    if {"account", "currency"} & {*reader.columns}:
        names += [hash_of([reader.accounts.keys.tobytes()]).hex(), reader.currencies]
    names += filter(None, [setup.money.by_currency, setup.suitless])
    return hash_of([json.dumps(names).encode(), *totals.hashes])

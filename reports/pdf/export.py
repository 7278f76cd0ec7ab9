"""What the report says of an export of several tables. Only a few get pages of their own."""

from collections.abc import Iterator, Sequence

from reports.audit import AuditResult
from reports.export_words import TABLE_HEADER, export_facts, table_rows, worst_first
from reports.pdf import audit, blocks
from reports.pdf.blocks import Block
from reports.pdf.faults import other_findings
from reports.pdf.par_sheet import par_sheet
from reports.pdf.rules import rules_and_pays
from reports.results import Results
from reports.sentences import own_verdicts
from reports.wording import printable

_MOST_ON_PAGE_ONE, _MOST_IN_FULL = 8, 6


def overview(results: Results) -> Iterator[Block]:
    yield blocks.facts([("Log", audit.log_names(results)), *export_facts(results)])
    if len(results.audits) <= _MOST_ON_PAGE_ONE:
        yield from _table_list(results, results.audits)


def sections(results: Results) -> Iterator[Block]:
    ranked, verdicts = worst_first(results), own_verdicts(results)
    if len(ranked) > _MOST_ON_PAGE_ONE:
        yield blocks.heading("Every table")
        yield from _table_list(results, ranked)
    doubted = [each for each in ranked if verdicts[each.name].startswith("fail")]
    in_full = ranked if len(ranked) <= _MOST_IN_FULL else doubted[:_MOST_IN_FULL]
    if len(in_full) < len(ranked):
        yield blocks.note(
            f"Only tables that fail have pages of their own, and at most {_MOST_IN_FULL}. The "
            "attached results hold every figure and test of every table."
        )
    others = {each.name for each in ranked} - {each.name for each in in_full}
    yield from other_findings(results, others, "Findings at the other tables")
    for each in in_full:
        yield from audit.rounds_and_return(results, each, printable(each.name))
    yield from _rules(results.audits)


def _table_list(results: Results, audits: Sequence[AuditResult]) -> Iterator[Block]:
    rows = table_rows(results, audits)
    yield blocks.verdict_table(TABLE_HEADER, rows, "wwrrrrl")
    if any(each.money[1:] for each in audits):
        yield blocks.note("A table's money and RTP are of its currency with the most bets.")


def _rules(audits: Sequence[AuditResult]) -> Iterator[Block]:
    alike: dict[tuple[object, ...], list[AuditResult]] = {}
    for each in audits:
        alike.setdefault((each.title, *map(str, each.settings)), []).append(each)
    yield blocks.heading("The games' rules", new_page=True)
    for own in alike.values():
        yield blocks.heading(own[0].title, 2)
        yield blocks.note(f"Played at: {', '.join(printable(each.name) for each in own)}.")
        yield from rules_and_pays(own[0])
        yield from map(blocks.demoted, par_sheet(own[0], own[0].title))

"""Reading a vendor's logs for an audit, or for its dry run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from certify.errors import InputError
from certify.inputs.faults import listed, plain
from certify.inputs.where import left_out
from certify.jobs.audit import coverage, partial
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.misreading import check_currencies, of_table
from certify.jobs.audit.rtp.luck.groups import players_column
from certify.jobs.audit.settling.unseen import unseen_bets
from certify.jobs.money import Money, has_limits
from certify.logs.amounts import ONE_CURRENCY
from certify.logs.exports import Export, ExportForm, read_export
from certify.logs.header import Spelling
from certify.logs.money_columns import MoneyForm
from certify.logs.reader import LogReader, joined_period
from certify.pipeline.declaration import Overrides
from certify.pipeline.progress import Progress
from certify.profiles import Profile
from certify.scratch.workspace import Workspace
from games.table import Table
from reports.data_sets import Outlook, Preview
from reports.wording import plural

_ESTIMATE_TIMES = 100
"""With so many times the log's rounds, an estimate adds 1% to the variance of each test."""


@dataclass(frozen=True)
class AuditRequest:
    logs: list[str]
    games: Mapping[str, Table]
    """As in `ExportForm`."""
    spelling: Spelling
    profile: Profile
    names: tuple[str, ...] = ()
    """For a replay: what the logs were called, since they may have moved."""
    overrides: Overrides = field(default_factory=Overrides)


def _form_of(games: Mapping[str, Table], spelling: Spelling, overrides: Overrides) -> ExportForm:
    money = {
        name: MoneyForm((m := Money.of(each)).decimals, m.unit) for name, each in games.items()
    }
    return ExportForm(games, money, spelling, replace(overrides.hints(), rows=spelling.layout.rows))


def read_logs(
    request: AuditRequest, workspace: Workspace, progress: Progress
) -> tuple[Export, list[LogSetup]]:
    """With a setup for each of the export's logs."""
    form = _form_of(request.games, request.spelling, request.overrides)
    export, setups = read_export(request.logs, form, workspace, progress), []
    period = joined_period([log.period for log in export.logs])
    for log in export.logs:
        with of_table(log.name if len(export.logs) > 1 else None):
            setups.append(LogSetup.of(log, request.spelling.layout, period))
            _check(setups[-1], log, replayed=bool(request.names))
    if len(request.names) == len(export.files):
        export.rename_files(request.names)
    return export, setups


def _check(setup: LogSetup, reader: LogReader, replayed: bool) -> None:
    model, table = setup.model, setup.table
    unseen_bets(setup)  # which refuses a game that needs its suits
    if model.estimate and model.estimate.rounds < (need := _ESTIMATE_TIMES * reader.row_index.rows):
        raise InputError(
            f"the figures of {table.name} are estimates from {model.estimate.rounds:,} "
            f"rounds, too rough for a log of this size. Pass --set estimate_rounds={need}"
        )
    if table.seat_count > 1 and not players_column(reader.columns):
        raise InputError(
            f"{table.name} has {table.seat_count} seats, but the log has no seat "
            "column to tell their hands apart. Name one with --map seat=NAME."
        )
    if has_limits(table):
        check_currencies("its limits on stakes", reader.currencies)
    if table.cap:
        check_currencies("its cap on payouts", reader.currencies)
    if len(reader.signs) > 1 and not replayed:  # a stored audit must still replay
        signs = " and ".join(sorted(reader.signs))
        raise InputError(f"the logs' amounts are in {signs}. {ONE_CURRENCY}")


def rows_left_out(export: Export, overrides: Overrides) -> Iterator[str]:
    if overrides.where:
        yield f"The log: {left_out(overrides.where, export.left_out)}"
    if skipped := export.skipped:
        names, rows = listed(map(plain, sorted(skipped))), plural(sum(skipped.values()), "row")
        yield f"{plural(len(skipped), 'table')} that the layout skips, with {rows}: {names}."
    if export.ignored:
        yield f"{plural(export.ignored, 'transaction')} of the types that the layout ignores."


def preview(request: AuditRequest, export: Export, setups: Sequence[LogSetup]) -> Preview:
    items, notes = [], [*export.notes, *rows_left_out(export, request.overrides)]
    for reader, setup in zip(export.logs, setups, strict=True):
        one_each = setup.has_bets and not (setup.model.log.steps or "amount" in setup.columns)
        if len(setups) == 1:
            facts = [("Log", file.path) for file in export.files]
        else:
            facts = [("Game", setup.table.title)]
        facts += [
            ("Holds", plural(reader.row_index.rows, "bet" if one_each else "row")),
            ("Columns used", ", ".join(reader.columns)),
            ("Checked for", ", ".join(sorted(coverage.kinds_checked(setup)))),
            ("A pass needs", plural(request.profile.minimum.log_rounds, "round")),
        ]
        if tests := request.profile.plugin_tests:
            facts.append(("Plug-in tests", ", ".join(tests)))
        items.append(Outlook(name=reader.name, facts=facts))
        steps = setup.model.log.steps
        notes += [*reader.notes, *(steps.gaps(reader.columns) if steps else ())]
        notes += [*partial.parts_missing(setup), *coverage.gaps_in(setup)]
    return Preview(items=items, notes=list(dict.fromkeys(notes)))

"""Reads an operator's files, from any form that `verify` takes, into a log for each table."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from certify.errors import InputError
from certify.inputs.columns import Column
from certify.inputs.data import Hints
from certify.inputs.dates import DATE_ORDERS
from certify.inputs.faults import Fault, blamed_on, plain
from certify.inputs.nested import NestedDocument
from certify.inputs.opening import open_files
from certify.inputs.scanning import Scan, read_tables
from certify.inputs.sources import Source, files_in, name_of
from certify.inputs.tables import FileTable
from certify.inputs.where import Condition
from certify.logs.amounts import DECIMAL_MARKS
from certify.logs.export_layout import ANY_TABLE, SKIP
from certify.logs.header import NETS, Header, Spelling, find_header, tables_header
from certify.logs.money_columns import MoneyForm
from certify.logs.pieces import LogParser
from certify.logs.reader import LogReader, check_alike
from certify.logs.splitting import Excerpt, SplitTable, Splitter
from certify.logs.suitless import Suitless, suitless_in
from certify.logs.translation import Translation
from certify.logs.unknown import UnknownValue, question_about, texts_of
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace
from games.log_spec import CardList
from games.registry import compile_table
from games.table import Table
from reports.data_sets import FileFacts

_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class ExportForm:
    """All that decides how the files are read."""

    games: Mapping[str, Table]
    """By the layout's word for each."""
    money: Mapping[str, MoneyForm]
    """The same."""
    spelling: Spelling
    hints: Hints

    def game_of(self, table: str) -> str | None:
        return self.spelling.layout.game_of(table) or (
            ANY_TABLE if ANY_TABLE in self.games else None
        )


@dataclass
class Export:
    logs: list[LogReader] = field(default_factory=list)
    """In the order of their names."""
    files: list[FileFacts] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    by_table: bool = False
    """Whether a column of tables was read."""
    left_out: int = 0
    """The rows that --where did not keep."""
    ignored: int = 0
    """Transactions that the layout leaves out."""
    skipped: dict[str, int] = field(default_factory=dict)
    """The rows of each table that the layout skips."""

    def rename_files(self, names: Sequence[str]) -> None:
        renamed = {file.path: name for file, name in zip(self.files, names, strict=True)}
        self.files = [file.model_copy(update={"path": renamed[file.path]}) for file in self.files]
        for log in self.logs:
            log.rename_files(renamed)


def read_export(
    logs: Sequence[str],
    form: ExportForm,
    workspace: Workspace,
    progress: Callable[[str, int, int], None],
) -> Export:
    files = [file for location in logs for file in files_in(location)[0]]
    opened = open_files(files, form.hints, workspace, partial(_first_scan, form))
    scans = [(source, scan) for source, own in opened for scan in own.tables]
    export, split = Export(), [e for e in scans if isinstance(e[1].parser, Splitter)]
    if not split and scans:
        check_alike([scan for _, scan in scans])
    elif len(split) < len(scans):
        fix = "Audit them apart, or leave it out with --map table="
        raise InputError(f"only some of the logs have the column table. {fix}")
    read_tables(
        scans, workspace, partial(progress, "Sorting the tables" if split else "Reading the log")
    )
    for source, own in opened:
        if (sums := source.checksums()) in [file.checksums for file in export.files]:
            raise InputError(f"{plain(source.name, 500)} is given twice. Name each log once.")
        export.files.append(FileFacts(path=source.name, size=source.file.size, checksums=sums))
        export.notes += [
            f"{plain(e.name, 200)} has no log's header: not read." for e in own.other_sheets
        ]
    export.left_out = sum(scan.left_out for _, scan in scans)
    by_table, unknown = _by_table(split, form, export) if split else ({"": scans}, [])
    if split:
        every = [each for own in by_table.values() for each in own]
        read_tables(every, workspace, partial(progress, "Reading the tables"))
    for name, own_scans in sorted(by_table.items()):
        table = form.games[form.game_of(name) or ANY_TABLE]
        named = len(by_table) > 1 or form.spelling.layout.tables
        reader = LogReader.of(
            name or "(no table)" if named else table.name, table, [s for _, s in own_scans]
        )
        reader.table_name = name or None
        export.logs += [reader] if reader.runs else []
    if unknown := unknown + [each for log in export.logs for each in log.unknown]:
        raise question_about(unknown)
    if not export.logs:
        kept = " that --where keeps" if form.hints.where else ""
        kept = " of a table that the layout does not skip" if export.skipped else kept
        raise InputError(f"{plain(name_of(logs[0]), 500)}: the log holds no bets{kept}.")
    return export


def _first_scan(form: ExportForm, rows: FileTable, _: Scratch) -> Scan:
    if type(rows) is FileTable:
        raise Fault("this is not text. Save the log as CSV, xlsx, JSON or Parquet.")
    layout = form.spelling.layout
    if layout.tables:
        header = tables_header(rows, form.spelling)
    else:
        header = find_header(rows, compile_table(form.games[ANY_TABLE]), form.spelling)
    if "table" in header.origins or (layout.transactions and layout.transactions.ignore):
        splitter = _splitter(header, form)
        scan, header = Scan(header.table, splitter), _with_all_columns(header, form)
    else:
        scan = _scan_of(header, ANY_TABLE, form)
    header.table.check(scan.parser.places)
    _check_payouts_are_by_bet(header)
    # --where takes the log's name for a column, or ours.
    theirs = [Column(place, name, [], "text") for place, name in enumerate(header.names)]
    whole = {
        n: own[0].places[0] for n, own in header.origins.items() if len(own) == 1 and own[0].places
    }
    ours = [Column(place, name, [], "text") for name, place in whole.items()]
    conditions = [
        each.among(ours if each.column in whole and each.column not in header.names else theirs)
        for each in (Condition.of(written, form.hints.date_format) for written in form.hints.where)
    ]
    if {each.place for each in conditions} & Translation(layout, header.origins).private:
        raise Fault(
            "--where would put an account's name in the report. Choose the rows by another column."
        )
    return replace(scan, conditions=conditions, ways=_ways(form.spelling))


def _check_payouts_are_by_bet(header: Header) -> None:
    if (
        isinstance(header.table, NestedDocument)
        and (stake := header.first_place("stake")) is not None
    ):
        shared = header.table.outside(stake)
        for name in header.origins.keys() & {"payout", *NETS}:
            if (place := header.first_place(name)) is not None and place in shared:
                raise Fault(
                    f"{plain(header.names[place])} stands outside the list of bets, so it is no "
                    "one bet's payout. Ask for each bet's own, or check the results alone with "
                    "--map stake="
                )


def _ways(spelling: Spelling) -> list[int | None]:
    dates = spelling.dates or spelling.layout.dates
    decimal = spelling.decimal or spelling.layout.decimal
    told = ((dates, DATE_ORDERS), (decimal, DECIMAL_MARKS))
    return [ways.index(given) if given else None for given, ways in told]


def _headers(header: Header, form: ExportForm) -> list[Header]:
    """As each game would read the same names. One that cannot is asked again if it has rows."""
    found, bare = [header], SplitTable.of(header.table.name, header.names, [])
    for table in form.games.values():
        with suppress(Fault):
            found.append(find_header(bare, compile_table(table), form.spelling))
    return found


def _with_all_columns(header: Header, form: ExportForm) -> Header:
    origins = {name: own for each in _headers(header, form) for name, own in each.origins.items()}
    return replace(header, origins=origins)


def _splitter(header: Header, form: ExportForm) -> Splitter:
    layout, sorted_by = form.spelling.layout, {"table", "type"} & header.origins.keys()
    read = (
        {n: own for n, own in e.origins.items() if n != "table"} for e in _headers(header, form)
    )
    kept = {place for origins in read for place in Translation(layout, origins).places}
    translation = Translation(layout, {name: header.origins[name] for name in sorted_by})
    return Splitter(translation, (*sorted(kept),), (*header.names,))


def _scan_of(header: Header, game: str, form: ExportForm) -> Scan:
    table, origins = form.games[game], {n: e for n, e in header.origins.items() if n != "table"}
    translation = Translation(form.spelling.layout, origins)
    suitless = _suitless(header.table, table, translation)
    parser = LogParser(
        table,
        translation,
        form.money[game],
        form.hints.date_format,
        header.unit,
        suitless,
        header.notes,
    )
    return Scan(header.table, parser, (), _ways(form.spelling))


def _suitless(rows: FileTable, table: Table, translation: Translation) -> Suitless | None:
    """Each table of an export shows for itself whether its cards have suits."""
    columns = (e.name for e in compile_table(table).log.columns if isinstance(e.parse, CardList))
    if not (hands := [name for name in columns if name in translation.origins]):
        return None
    with suppress(Fault):  # the reading proper says what is wrong, and where
        for batch in rows.batches(rows.whole(), translation.places):
            sample = batch.only(np.arange(min(len(batch.lines), _SAMPLE_ROWS)))
            cells = [translation.cells(sample, name).distinct()[0] for name in hands]
            if texts := [text for own in cells for text in texts_of(own) if text]:
                return (found := suitless_in(texts)) and (translation.layout.cards or found)
    return None


def _by_table(
    split: Sequence[tuple[Source, Scan]], form: ExportForm, export: Export
) -> tuple[dict[str, list[tuple[Source, Scan]]], list[UnknownValue]]:
    """The scans of each table that has a game, and the tables that have none."""
    by_table, unknown = defaultdict(list), []
    for source, scan in split:
        splitter = scan.parser
        assert isinstance(splitter, Splitter)
        export.by_table |= "table" in splitter.translation.origins
        excerpts, headers = defaultdict(list), dict[str, Header]()
        for line, piece in scan.pieces:
            export.ignored += piece.ignored
            for name, share in piece.shares.items():
                excerpts[name].append(Excerpt(piece.content, piece.schema, share, line))
        for name, own in excerpts.items():
            count, first = sum(e.share.rows for e in own), own[0].line + own[0].share.first_line
            if (game := form.game_of(name)) is None:
                complaint = f'is not in the layout. Give each its game, a table file, or "{SKIP}".'
                unknown.append(
                    UnknownValue("table", name, complaint, count, first, scan.table.name)
                )
            elif game == SKIP:
                export.skipped[name] = export.skipped.get(name, 0) + count
            else:
                rows = SplitTable.of(scan.table.name, splitter.names, own)
                with blamed_on(f"{scan.table.name}, table {name}" if name else scan.table.name):
                    if game not in headers:
                        headers[game] = find_header(
                            rows, compile_table(form.games[game]), form.spelling
                        )
                    by_table[name].append(
                        (source, _scan_of(replace(headers[game], table=rows), game, form))
                    )
    for own_scans in by_table.values():
        check_alike([scan for _, scan in own_scans])
    return by_table, unknown

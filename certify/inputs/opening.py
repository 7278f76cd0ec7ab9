"""From a file to its tables. `verify` and `audit` both begin here."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from certify.inputs.checked import seen_in
from certify.inputs.containers import Member, Unpacker
from certify.inputs.data import Hints
from certify.inputs.delimited import Delimited
from certify.inputs.document_search import document_in
from certify.inputs.faults import Fault, NoValues, blamed_on, plain
from certify.inputs.formats import NOTATIONS, is_json, refuse_foreign
from certify.inputs.nested import nested_in
from certify.inputs.sources import Source
from certify.inputs.tables import FileTable
from certify.inputs.text import HEAD, encoding_of, in_utf_8
from certify.inputs.typed import Frame, Matrix, Parquet
from certify.inputs.workbooks import Sheet, sheets
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace

Prepared = TypeVar("Prepared")
_NUMERALS = b"0123456789abcdefABCDEF.,;- \t\r\n"


@dataclass(frozen=True)
class OpenedFile(Generic[Prepared]):
    tables: list[Prepared] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The covering documents of an archive."""
    other_sheets: list[Sheet] = field(default_factory=list)
    """Those that hold nothing for this job."""


def open_files(
    locations: Sequence[str],
    hints: Hints,
    workspace: Workspace,
    prepare: Callable[[FileTable, Scratch], Prepared],
) -> list[tuple[Source, OpenedFile[Prepared]]]:
    sources = [Source(location, workspace, hints.checksums) for location in locations]
    return open_sources(sources, hints, workspace, prepare)


def open_sources(
    sources: Sequence[Source],
    hints: Hints,
    workspace: Workspace,
    prepare: Callable[[FileTable, Scratch], Prepared],
) -> list[tuple[Source, OpenedFile[Prepared]]]:
    """A task for each file unpacks it, and has `prepare` look at the head of each of its tables."""
    scratch, given = workspace.scratch, workspace.given
    tasks = ((Member(e.name, e.file), hints, scratch, e.name in given, prepare) for e in sources)
    found = []
    for source, (opened, seen) in zip(sources, workspace.map(_open, tasks), strict=True):
        source.note(seen)
        found.append((source, opened))
    return found


def _open(
    source: Member, hints: Hints, scratch: Scratch, is_frame: bool, prepare: Callable[..., Any]
) -> tuple[OpenedFile[Any], set[tuple[int, int]]]:
    unpacker = Unpacker(source.file, scratch)
    opened: OpenedFile[Any] = OpenedFile(passed_over=unpacker.passed_over)
    for member in unpacker.walk(source):
        with blamed_on(member.name):
            for table in _tables_in(member, hints, scratch, is_frame):
                with blamed_on(table.name, table.unit):
                    try:
                        opened.tables.append(prepare(table, scratch))
                    except NoValues:
                        if not isinstance(table, Sheet):
                            raise
                        opened.other_sheets.extend([table] if table.stop else [])
    seen = set(seen_in(source.file))
    seen_in(source.file).clear()  # or the tables would carry it to every task
    return opened, seen


def _tables_in(
    member: Member, hints: Hints, scratch: Scratch, is_frame: bool
) -> Iterator[FileTable]:
    """One for each sheet of a workbook, and else just one. Raw bytes are a plain `FileTable`."""
    inside = " in ".join(reversed(member.containers))
    for table in _opened(member, hints, scratch, is_frame):
        kind = table.form and table.form.removesuffix("l")
        if kind and hints.format not in (None, kind, f"{kind}l", *NOTATIONS):
            raise Fault(f"the format is {table.form}, not {hints.format}. Leave out --format.")
        if hints.format in ("xlsx", "parquet", "npy") and table.form != hints.format:
            raise Fault(f"this is not in the {hints.format} format. Leave out --format.")
        told = {"Container": inside, "Sheet": plain(getattr(table, "title", ""))}
        yield replace(table, facts=(*(each for each in told.items() if each[1]), *table.facts))


def _opened(member: Member, hints: Hints, scratch: Scratch, is_frame: bool) -> Iterator[FileTable]:
    name, file, head = member.name, member.file, member.file.bytes_at(0, HEAD)
    raw = FileTable(name=name, file=file, stop=file.size)
    if not head:
        raise Fault("the file is empty. Ask for it again.")
    if member.is_workbook:
        yield from sheets(name, file, scratch)
    elif hints.format == "binary":
        # Bytes of a narrow range can look like text, but not like lines of digits.
        if len(head.split()) > 8 and not head.translate(None, _NUMERALS):
            raise Fault("this is text, not binary. Leave out --format.")
        yield raw
    elif is_frame and head.startswith(b"ARROW1"):  # others' could unpack without bound
        yield Frame.at(name, file)
    elif head.startswith((b"PAR1", b"\x93NUMPY")):
        yield (Parquet if head.startswith(b"PAR1") else Matrix).at(name, file)
    else:
        refuse_foreign(head)
        encoding = hints.encoding or encoding_of(file) or (hints.format and "utf-8")
        yield _text(raw, encoding, hints, scratch) if encoding else raw


def _text(raw: FileTable, encoding: str, hints: Hints, scratch: Scratch) -> FileTable:
    file = in_utf_8(raw.file, encoding, scratch)
    head = file.bytes_at(0, HEAD)
    start = len(head) - len(head := re.sub(rb"\A(\xef\xbb\xbf)+", b"", head))
    text = Delimited(
        name=raw.name,
        file=file,
        start=start,
        stop=file.size - (file.bytes_at(max(0, file.size - 1), 1) == b"\x1a"),  # DOS's Ctrl-Z
        facts=(("Encoding", encoding.upper().replace("CP", "Windows code page ")),),
        separator=hints.separator or ("\t" if hints.format == "tsv" else None),
    )
    undecided = hints.format in (None, *NOTATIONS) and not hints.separator
    if hints.format in ("json", "jsonl") or (undecided and is_json(head)):
        return nested_in(text, hints) if hints.rows else document_in(text, hints)
    return text

"""Reads tables on the workers, a span for each task. How they were cut changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from certify.inputs.cells import RowBatch
from certify.inputs.checked import seen_in
from certify.inputs.conventions import Convention, settled
from certify.inputs.faults import Fault, blamed_on
from certify.inputs.sources import Source
from certify.inputs.tables import FileTable, Span
from certify.inputs.where import Condition, kept
from certify.interrupts import stop_if_interrupted
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace

Progress = Callable[[int, int], None]
SPAN_BYTES = 1 << 22, 1 << 26
"""The least and the most. Between them, each thread gets a few spans."""


class Parser(Protocol):
    """Makes batches of rows into pieces of a data set, or of a log."""

    @property
    def places(self) -> Sequence[int]: ...
    def pieces(
        self, batches: Iterator[RowBatch], dates: Convention, decimals: Convention
    ) -> Iterator[Any]: ...
    def stored(self, piece: Any, scratch: Scratch) -> Any:
        """The piece, with its bulk moved to the scratch folder."""


@dataclass
class Scan:
    """The reading of one table."""

    table: FileTable
    parser: Parser
    conditions: Sequence[Condition] = ()
    ways: Sequence[int | None] = (None, None)
    """Of writing dates and decimals, where the user gave them."""
    pieces: list[tuple[int, Any]] = field(default_factory=list)
    """Each with what must be added to its lines."""
    left_out: int = 0


@dataclass
class _Scanned:
    span: Span
    conventions: list[Convention]
    pieces: list[Any] = field(default_factory=list)
    left_out: int = 0
    fault: Fault | None = None
    seen: set[tuple[int, int]] = field(default_factory=set)

    @property
    def waiting(self) -> bool:
        return any(each.waiting for each in self.conventions)

    def sound(self, line: int, source: Source) -> "_Scanned":
        if self.fault:
            raise self.fault.below(line)
        source.note(self.seen)
        return self


def _read(scan: Scan, span: Span, scratch: Scratch | None) -> _Scanned:
    """What a worker runs. The span may start inside a quoted cell, so a fault is only reported."""
    found, parser = _Scanned(span, [Convention(way) for way in scan.ways]), scan.parser
    places = sorted({*parser.places, *(each.place for each in scan.conditions)})

    def batches() -> Iterator[RowBatch]:
        for batch in scan.table.batches(span, places):
            stop_if_interrupted()
            own = kept(batch, scan.conditions, *found.conventions)
            found.left_out += len(batch.lines) - len(own.lines)
            if len(own.lines) and not (scan.conditions and found.conventions[0].waiting):
                yield own

    try:
        for piece in parser.pieces(batches(), *found.conventions):
            found.pieces.append(parser.stored(piece, scratch) if scratch else piece)
    except Fault as fault:
        found.fault = fault
    found.seen = seen_in(scan.table.file)
    return found


def read_tables(
    scans: Sequence[tuple[Source, Scan]], workspace: Workspace, progress: Progress
) -> None:
    """Fills in each scan's pieces."""
    tables, done = Counter(source for source, _ in scans), 0.0
    sent, total = sum(e.file.size for e in tables), sum(scan.table.file.size for _, scan in scans)
    size = min(max(SPAN_BYTES[0], total // (4 * workspace.threads)), SPAN_BYTES[1])
    # Without a shared scratch folder, workers can read only a file that is still as it was sent.
    as_sent = all(each.on_workers and each.file.url == scan.table.file.url for each, scan in scans)
    progress(0, sent)
    read = partial(_read_spans, workspace, as_sent)
    results = read([(scan, span) for _, scan in scans for span in scan.table.spans(size)])
    for source, scan in scans:
        found: list[tuple[int, _Scanned]] = []
        line, at, spans = scan.table.base_line, scan.table.start, scan.table.spans(size)
        with blamed_on(scan.table.name, scan.table.unit):
            for span in spans:
                if (each := next(results)).span.start != at:  # a quoted cell ran over the cut
                    (each,) = read([(scan, Span(at, span.stop, exact=True))])
                found.append((line, each.sound(line, source)))
                line, at = line + each.span.lines, each.span.stop
                progress(round(done := done + source.file.size / tables[source] / len(spans)), sent)
            ways = [settled([(n, each.conventions[k]) for n, each in found]) for k in (0, 1)]
            waiting = [Span(e.span.start, e.span.stop, exact=True) for _, e in found if e.waiting]
            again = read([(replace(scan, ways=ways), span) for span in waiting])
            for line, each in found:
                each = next(again).sound(line, source) if each.waiting else each
                scan.pieces += [(line, piece) for piece in each.pieces]
                scan.left_out += each.left_out


def _read_spans(
    workspace: Workspace, as_sent: bool, tasks: Sequence[tuple[Scan, Span]]
) -> Iterator[_Scanned]:
    """If workers can reach the file but not the scratch folder, the client stores their pieces."""
    scratch = None if as_sent and not workspace.shared else workspace.scratch
    calls = ((replace(scan, pieces=[]), span, scratch) for scan, span in tasks)
    results = workspace.map(_read, calls, on_workers=as_sent or workspace.shared)
    for (scan, _), found in zip(tasks, results, strict=True):
        if scratch is None:
            found.pieces = [scan.parser.stored(each, workspace.scratch) for each in found.pieces]
        yield found

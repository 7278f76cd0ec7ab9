"""A file's rows, whatever its form. A table is a small description, which any worker can read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import ClassVar, Self

from certify.inputs.arrow import pa
from certify.inputs.cells import RowBatch, as_text, strings
from certify.scratch.files import File

WHOLE_ROW = -1
"""In place of a column, where all that a row holds is values."""
SAMPLE_ROWS = 400
_SAMPLE_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class TextRecord:
    """One of a table's first rows."""

    line: int
    offset: int
    text: str
    cells: list[str]


@dataclass
class Span:
    """The rows for one task. In text, reading moves each end to where a row starts."""

    start: int
    stop: int
    exact: bool = False
    """Whether a row is known to begin at `start`."""
    lines: int = 0
    """In text: how many have been read. Lines are counted from the start of the span."""


@dataclass(frozen=True, kw_only=True)
class FileTable:
    name: str
    file: File
    start: int = 0
    stop: int
    """These two count bytes, rows or row groups."""
    first_line: int = 1
    facts: tuple[tuple[str, str], ...] = ()
    """How it was opened, for the report."""
    names: tuple[str, ...] | None = None
    """None if any header is among the rows."""
    separator: str | None = "\t"
    cell_counts: tuple[int, int] = (0, 0)
    """The fewest and the most cells that a sound row has."""
    form: ClassVar[str | None] = None
    unit: ClassVar[str] = "line"

    @property
    def base_line(self) -> int:
        """What to add to the lines of the first span."""
        return 0

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        raise NotImplementedError

    def records(self, separator: str) -> list[TextRecord]:
        """The first rows that hold anything."""
        batches = self.batches(self.whole(), range(len(self.names or ())))
        return first_few(records_of(batches, 0))

    def from_record(self, first: TextRecord, separator: str, cell_counts: tuple[int, int]) -> Self:
        """Without the titles and the header."""
        if self.names:
            return self
        start, line = first.offset, first.line
        return replace(
            self, start=start, first_line=line, separator=separator, cell_counts=cell_counts
        )

    def check(self, places: Collection[int]) -> None:
        """Refuses columns that have cells which would pass for empty, but are not."""

    def whole(self) -> Span:
        return Span(self.start, self.stop, exact=True)

    def spans(self, size: int) -> list[Span]:
        """Of about `size` bytes each."""
        count, length = -(-self.file.size // size), self.stop - self.start
        edges = sorted({self.start + length * n // count for n in range(count + 1)})
        return [Span(start, stop, start == self.start) for start, stop in pairwise(edges)]


def records_of(batches: Iterable[RowBatch], base_line: int) -> Iterator[TextRecord]:
    for batch in batches:
        columns = []
        for array in batch.columns.values():
            try:
                columns.append(strings(as_text(array[:SAMPLE_ROWS])))
            except pa.ArrowException:
                columns.append(["{object}"] * min(len(array), SAMPLE_ROWS))
        for line, *cells in zip(batch.lines[:SAMPLE_ROWS].tolist(), *columns, strict=True):
            yield TextRecord(base_line + line, 0, "\t".join(cells), cells)


def first_few(records: Iterable[TextRecord]) -> list[TextRecord]:
    kept, size = [], 0
    for record in islice(records, SAMPLE_ROWS):
        kept.append(record)
        size += len(record.text)
        if size > _SAMPLE_CHARACTERS * (1 if len(kept) >= 30 else 4):
            break
    return kept

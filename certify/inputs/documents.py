"""The rows of JSON and JSON Lines. A library parses them, a batch at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic_core import from_json

from certify.inputs.cells import RowBatch, array_of, spelt, text_array
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.outline import Place, items_in
from certify.inputs.tables import WHOLE_ROW, FileTable, Span, TextRecord, first_few
from rng.arrays import Array

_NOT_BARE = re.compile(rb'["{]|\[\s*\]|,\s*[],]')
"""Text, a record, or a place where a value is missing."""


@dataclass(frozen=True, kw_only=True)
class Document(FileTable):
    """The rows are the items of a list, the values of an object, or a file's JSON Lines."""

    brackets: bytes
    marks: tuple[Place, ...]
    """Items at which a batch starts."""
    fields: tuple[tuple[str, ...], ...] = ()
    """If the items are records: the keys that lead to each column."""
    bare: bool = True
    """Whether rows of bare numbers may go to our tokeniser as they are, which is quicker."""

    @property
    def form(self) -> str:  # type: ignore[override]
        return "json" if self.brackets else "jsonl"

    def _pieces(self, span: Span) -> Iterator[tuple[bytes, Array, Array, int]]:
        """Text, where its items start, their lines, and its own place."""
        later = (mark for mark in self.marks if mark[0] > self.start)
        marks = [(self.start, self.first_line), *later, (self.stop, 0)]
        for (at, line), (end, _) in pairwise(marks):
            if not span.start <= at < span.stop:
                continue
            text = self.file.bytes_at(at, end - at)
            starts, lines = items_in(text, line, self.brackets)
            if (sizes := np.diff(starts, append=len(text))).max() > MAX_LINE_BYTES:
                cause = f"one JSON record is over {MAX_LINE_BYTES >> 20} MiB long"
                fix = "Save the values as one list, or as JSON Lines."
                raise Fault(f"{cause}. {fix}", int(lines[sizes.argmax()]))
            yield text.rstrip().removesuffix(b",") if end < self.stop else text, starts, lines, at

    def parsed(self, text: bytes, starts: Array, line: int) -> list[Any]:
        if not self.brackets:
            text = np.insert(np.frombuffer(text, np.uint8), starts[1:], ord(",")).tobytes()
        whole = b"{%s}" % text if self.brackets == b"{}" else b"[%s]" % text
        try:
            try:
                items = from_json(whole)
            except ValueError:  # Python's parser is slower, but more lenient, and says where
                items = json.loads(whole.decode(errors="replace"), strict=False)
        except ValueError as error:
            place, cause = getattr(error, "pos", 0), getattr(error, "msg", "a number is too long")
            near = quoted(getattr(error, "doc", "")[max(1, place - 10) : place + 20].strip())
            raise Fault(
                f"the JSON is broken or cut short ({cause.lower()}, in {near}). Correct it.",
                line + getattr(error, "lineno", 1) - 1,
            ) from None
        if len(items) != len(starts):
            raise Fault("a key of the JSON comes twice, on or after this line. Correct it.", line)
        return list(items.values() if isinstance(items, dict) else items)

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        in_cells = self.names is None and WHOLE_ROW not in places
        for text, starts, lines, _ in self._pieces(span):
            if self.bare and not in_cells and not _NOT_BARE.search(text):
                cells = text_array(text, np.append(starts, len(text)))
                yield RowBatch(dict.fromkeys(places, cells), lines)
                continue
            items = self.parsed(text, starts, int(lines[0]))
            if in_cells:
                rows, most = [e if isinstance(e, list) else [e] for e in items], self.cell_counts[1]
                if long := [at for at, row in enumerate(rows) if len(row) > most]:
                    cause = f"the row has {len(rows[long[0]])} values where others have {most}"
                    raise Fault(f"{cause}. Correct or remove it.", int(lines[long[0]]))
                columns = [[row[n] if n < len(row) else None for row in rows] for n in places]
            else:
                columns = [_field(items, self.fields[n] if self.fields else ()) for n in places]
            yield RowBatch(dict(zip(places, map(array_of, columns), strict=True)), lines)

    def records(self, separator: str) -> list[TextRecord]:
        if self.names is not None:
            return FileTable.records(replace(self, bare=False), separator)

        def rows() -> Iterator[TextRecord]:
            for text, starts, lines, at in self._pieces(self.whole()):
                items = self.parsed(text, starts, int(lines[0]))
                for item, start, line in zip(items, starts.tolist(), lines.tolist(), strict=True):
                    cells = [*map(spelt, item if isinstance(item, list) else [item])] or ["null"]
                    yield TextRecord(line, at + start, "\t".join(cells), cells)

        return first_few(rows())


def _field(items: list[Any], keys: tuple[str, ...]) -> list[Any]:
    for key in keys:
        items = [item.get(key) if type(item) is dict else None for item in items]
    return items

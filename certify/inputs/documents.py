"""JSON and JSON Lines. One quick pass finds where the items are, and a library parses them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic_core import from_json

from certify.inputs.cells import RowBatch, array_of, spelt, text_array
from certify.inputs.columns import matches
from certify.inputs.data import Hints
from certify.inputs.faults import Fault, NoValues, listed, plain, quoted
from certify.inputs.kinds import VALUE_KINDS, kind_of
from certify.inputs.limits import MAX_COLUMNS, MAX_LINE_BYTES
from certify.inputs.outline import Outline, Place, items_in, outline_of
from certify.inputs.tables import WHOLE_ROW, FileTable, Span, TextRecord, first_few

_KEY = re.compile(rb'("(?:[^"\\]|\\.)*")\s*:\s*')
_SETTING = re.compile(rb"\[\s*(?:[^\s,\[\]{}]+\s*(?:,\s*[^\s,\[\]{}]+\s*)?)?\]")
_LEAST_KEYED = 12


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

    def _pieces(self, span: Span) -> Iterator[tuple[bytes, Any, Any, int]]:
        """Text, where its items start, their lines, and its own place."""
        later = (mark for mark in self.marks if mark[0] > self.start)
        for (at, line), (end, _) in pairwise(
            [(self.start, self.first_line), *later, (self.stop, 0)]
        ):
            if span.start <= at < span.stop:
                starts, lines = items_in(
                    text := self.file.bytes_at(at, end - at), line, self.brackets
                )
                if (sizes := np.diff(starts, append=len(text))).max() > MAX_LINE_BYTES:
                    raise Fault(
                        f"one JSON record is over {MAX_LINE_BYTES >> 20} MiB long. "
                        "Save the values as one list, or as JSON Lines.",
                        int(lines[sizes.argmax()]),
                    )
                if end < self.stop and self.brackets:
                    text = text.rstrip().removesuffix(b",")
                yield text, starts, lines, at

    def parsed(self, text: bytes, starts: Any, line: int) -> list[Any]:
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
            near = quoted(getattr(error, "doc", "")[place : min(place + 20, len(whole) - 1)])
            raise Fault(
                f"the JSON is broken or cut short ({cause.lower()} at {near}). Correct it.",
                line + getattr(error, "lineno", 1) - 1,
            ) from None
        if len(items) != len(starts):
            raise Fault("a key of the JSON comes twice, on or after this line. Correct it.", line)
        return list(items.values() if isinstance(items, dict) else items)

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        in_cells = self.names is None and WHOLE_ROW not in places
        for text, starts, lines, _ in self._pieces(span):
            if self.bare and not in_cells and not re.search(rb'["{]|\[\s*\]|,\s*[],]', text):
                yield RowBatch(
                    dict.fromkeys(places, text_array(text, np.append(starts, len(text)))), lines
                )
                continue
            items = self.parsed(text, starts, int(lines[0]))
            if in_cells:
                rows, most = [e if isinstance(e, list) else [e] for e in items], self.cell_counts[1]
                if long := [at for at, row in enumerate(rows) if len(row) > most]:
                    fix = f"where others have {most}. Correct or remove it."
                    raise Fault(
                        f"the row has {len(rows[long[0]])} values {fix}", int(lines[long[0]])
                    )
                columns = {n: [row[n] if n < len(row) else None for row in rows] for n in places}
            else:
                columns = {
                    n: _field(items, self.fields[n]) if self.fields else items for n in places
                }
            yield RowBatch({n: array_of(values) for n, values in columns.items()}, lines)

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


def _keys(record: Any, parents: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in record.items() if isinstance(record, dict) else ():
        yield from _keys(value, (*parents, key)) if isinstance(value, dict) else [(*parents, key)]


@dataclass
class _Search:
    """For the one list that holds the data, wherever in an object it is."""

    text: FileTable
    hints: Hints
    lists: list[tuple[str, Outline]] = field(default_factory=list)
    keyed: list[tuple[str, Outline]] = field(default_factory=list)
    """Objects whose keys are the numbers or dates of draws."""
    ignored: list[str] = field(default_factory=list)

    def within(self, outer: Outline, parents: tuple[str, ...]) -> None:
        members = []
        for at, line in outer.firsts:
            if not (key := _KEY.match(head := self.text.file.bytes_at(at, 4096))):
                raise Fault(
                    f"the JSON has {quoted(head[:20])} where a key belongs. Correct it.", line
                )
            name = key[1][1:-1].decode(errors="replace")
            with suppress(ValueError):
                name = json.loads(key[1])
            members.append((name, at + key.end(), line + key[0].count(b"\n"), head[key.end() :]))
            numbered = (
                kind_of(e) in ("numbers", "date") and e not in self.hints.columns
                for e, *_ in members
            )
            if len(members) == _LEAST_KEYED and all(numbered):
                self.keyed.append((".".join(parents), outer))
                return
        if len(members) > MAX_COLUMNS:
            raise Fault(f"an object has over {MAX_COLUMNS:,} keys. Save the values as a list.")
        for name, at, line, head in members:
            path, keys = ".".join([*parents, name]), (*parents, name)
            if head[:1] == b"{":
                self.within(outline_of(self.text, (at + 1, line), b"{}"), keys)
            elif head[:1] == b"[" and self._holds_data(head, name, path):
                label = name if any(matches(name, each) for each in self.hints.columns) else path
                self.lists.append((label, outline_of(self.text, (at + 1, line), b"[]")))
            else:
                self.ignored.append(plain(path))
            if len(self.lists) > 1:
                both = f"both {quoted(self.lists[0][0])} and {quoted(path)} could hold the values"
                raise Fault(f"{both}. Choose one with --column, or remove the other.", line)

    def _holds_data(self, head: bytes, name: str, path: str) -> bool:
        if re.match(rb"\[\s*\{", head):
            return True
        if self.hints.columns:
            return any(
                matches(each, pattern) for pattern in self.hints.columns for each in (name, path)
            )
        text = re.match(rb'\[\s*"([^"]*)"', head)
        is_value = (
            not text
            or kind_of(self.hints.numbered(text[1].decode(errors="replace"))) in VALUE_KINDS
        )
        return is_value and not _SETTING.match(head)  # such as "range": [0, 36]


def document_in(text: FileTable, hints: Hints) -> Document:
    as_lines = hints.format == "jsonl"
    top, path, facts = outline_of(text, (text.start, 1), b""), None, text.facts
    openings = [text.file.bytes_at(at, 1) for at, _ in top.firsts[:2]]
    if not as_lines and len(set(openings)) > 1:
        raise Fault("text follows the end of the JSON. Remove it.", top.firsts[1][1])
    if not as_lines and openings in ([b"["], [b"{"]):
        at, line = top.firsts[0]
        top = outline_of(text, (at + 1, line), b"[]" if openings == [b"["] else b"{}")
    if top.brackets == b"{}":
        (search := _Search(text, hints)).within(top, ())
        if len(search.keyed) > 1 and not search.lists:
            names = listed(plain(name) for name, _ in search.keyed)
            raise Fault(f"each of {names} could hold the values. Remove all but one.")
        path, top = (search.lists or search.keyed or [("", replace(top, firsts=[]))])[0]
        ignored = search.ignored + [plain(name) for name, own in search.keyed if own is not top]
        told = {"List used": plain(path), "Keys ignored": listed(ignored)}
        facts += tuple((label, words) for label, words in told.items() if words)
    if not top.firsts:
        fix = "Check --column." if hints.columns else "Ask for the file again."
        raise NoValues(f"the JSON holds no list of values. {fix}")
    (start, line), marks = top.firsts[0], tuple(top.marks)
    found = Document(
        name=text.name,
        file=text.file,
        start=start,
        stop=top.stop,
        first_line=line,
        facts=facts,
        brackets=top.brackets,
        marks=marks,
    )
    examples = []
    for at, line in top.shapes.values():  # so a field is found however late it first comes
        head = text.file.bytes_at(at, min(top.stop - at, 1 << 16))
        if len(starts := items_in(head, line, top.brackets)[0]) == 1:
            head = text.file.bytes_at(at, min(top.stop - at, MAX_LINE_BYTES))
            starts = items_in(head, line, top.brackets)[0]
        item = head[: np.append(starts, len(head))[1]].rstrip().removesuffix(b",")
        examples += found.parsed(item, starts[:1], line) if len(item) < MAX_LINE_BYTES - 9 else [[]]
    fields = tuple(dict.fromkeys(keys for example in examples for keys in _keys(example)))
    if len(fields) > MAX_COLUMNS:
        raise Fault(f"the records have over {MAX_COLUMNS:,} fields. Save the values as a list.")
    if isinstance(examples[0], dict):
        return replace(found, fields=fields, names=tuple(map(".".join, fields)))
    return replace(
        found, names=None if path is None and isinstance(examples[0], list) else (path or "",)
    )

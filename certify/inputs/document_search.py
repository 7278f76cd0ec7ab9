"""Finds the one list of a JSON document that holds the data, and the fields of its records."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from certify.inputs.columns import matches
from certify.inputs.data import Hints
from certify.inputs.documents import Document
from certify.inputs.faults import Fault, NoValues, listed, plain, quoted
from certify.inputs.kinds import VALUE_KINDS, kind_of
from certify.inputs.limits import MAX_COLUMNS, MAX_LINE_BYTES
from certify.inputs.outline import Outline, Place, items_in, outline_of
from certify.inputs.tables import FileTable

_KEY = re.compile(rb'("(?:[^"\\]|\\.)*")\s*:\s*')
_SETTING = re.compile(rb"\[\s*(?:[^\s,\[\]{}]+\s*(?:,\s*[^\s,\[\]{}]+\s*)?)?\]")
"""Such as "range": [0, 36]."""
_BRACKETS = {b"[": b"[]", b"{": b"{}"}
_LEAST_KEYED, _NEAR = 12, 4096


class _JsonMember(NamedTuple):
    key: str
    head: bytes
    """How its value starts."""
    inside: Place
    """Just after the first byte of that."""


@dataclass
class _Search:
    text: FileTable
    hints: Hints
    lists: list[tuple[str, Outline]] = field(default_factory=list)
    keyed: list[tuple[str, Outline]] = field(default_factory=list)
    """Objects whose keys are the numbers or dates of draws."""
    ignored: list[str] = field(default_factory=list)

    def within(self, outer: Outline, parents: tuple[str, ...]) -> None:
        members, asked = (member_at(self.text, place) for place in outer.firsts), self.hints.columns
        firsts = list(islice(members, _LEAST_KEYED))
        numbered = [kind_of(e.key) in ("numbers", "date") and e.key not in asked for e in firsts]
        if sum(numbered) == _LEAST_KEYED:
            self.keyed.append((".".join(parents), outer))
            return
        if len(outer.firsts) > MAX_COLUMNS:
            raise Fault(f"an object has over {MAX_COLUMNS:,} keys. Save the values as a list.")
        for key, head, inside in (*firsts, *members):
            path = ".".join([*parents, key])
            if head[:1] == b"{":
                self.within(outline_of(self.text, inside, b"{}"), (*parents, key))
            elif head[:1] == b"[" and self._holds_data(head, key, path):
                label = key if any(matches(key, each) for each in asked) else path
                self.lists.append((label, outline_of(self.text, inside, b"[]")))
            else:
                self.ignored.append(plain(path))
            if len(self.lists) > 1:
                both = f"both {quoted(self.lists[0][0])} and {quoted(path)} could hold the values"
                raise Fault(f"{both}. Choose one with --column, or remove the other.", inside[1])

    def _holds_data(self, head: bytes, *names: str) -> bool:
        if re.match(rb"\[\s*\{", head):
            return True
        if self.hints.columns:
            return any(matches(name, each) for each in self.hints.columns for name in names)
        text = re.match(r'\[\s*"([^"]*)"', head.decode(errors="replace"))
        is_value = not text or kind_of(self.hints.numbered(text[1])) in VALUE_KINDS
        return is_value and not _SETTING.match(head)


def member_at(text: FileTable, place: Place) -> _JsonMember:
    (at, line), head = place, text.file.bytes_at(place[0], _NEAR)
    if not (found := _KEY.match(head)):
        raise Fault(f"the JSON has {quoted(head[:20])} where a key belongs. Correct it.", line)
    key = found[1][1:-1].decode(errors="replace")
    with suppress(ValueError):
        key = json.loads(found[1])
    inside = at + found.end() + 1, line + found[0].count(b"\n")
    return _JsonMember(key, head[found.end() :], inside)


def top_of(text: FileTable, hints: Hints) -> Outline:
    """Of the file's one list or object, or else of its JSON Lines."""
    head = text.file.bytes_at(text.start, _NEAR) if hints.format != "jsonl" else b""
    # Most files are one list or object and nothing else, which one pass shows.
    if opening := re.match(rb"\s*([\[{])", head):
        inside = text.start + opening.end(), 1 + opening[0].count(b"\n")
        top = outline_of(text, inside, _BRACKETS[opening[1]])
        rest = text.stop - top.stop - 1
        if rest < _NEAR and not text.file.bytes_at(top.stop + 1, rest).strip():
            return top
    top = outline_of(text, (text.start, 1), b"")
    openings = [text.file.bytes_at(at, 1) for at, _ in top.firsts[:2] if hints.format != "jsonl"]
    if openings and openings[0] not in _BRACKETS:
        raise Fault("text stands before the JSON. Remove it.", top.firsts[0][1])
    if len(set(openings)) > 1:
        raise Fault("text follows the end of the JSON. Remove it.", top.firsts[1][1])
    if len(openings) != 1:
        return top
    at, line = top.firsts[0]
    return outline_of(text, (at + 1, line), _BRACKETS[openings[0]])


def document_of(text: FileTable, top: Outline) -> Document:
    """Its rows are the items of `top`, which must have some."""
    start, line = top.firsts[0]
    return Document(
        name=text.name,
        file=text.file,
        start=start,
        stop=top.stop,
        first_line=line,
        facts=text.facts,
        brackets=top.brackets,
        marks=tuple(top.marks),
        spacing=top.spacing,
    )


def document_in(text: FileTable, hints: Hints) -> Document:
    top, path, facts = top_of(text, hints), None, text.facts
    if top.brackets == b"{}":
        (search := _Search(text, hints)).within(top, ())
        if len(search.keyed) > 1 and not search.lists:
            names = listed(plain(name) for name, _ in search.keyed)
            raise Fault(f"each of {names} could hold the values. Remove all but one.")
        path, top = (search.lists or search.keyed or [("", Outline(b""))])[0]
        ignored = search.ignored + [plain(name) for name, own in search.keyed if own is not top]
        told = {"List used": plain(path), "Keys ignored": listed(ignored)}
        facts += tuple((label, words) for label, words in told.items() if words)
    if not top.firsts:
        fix = "Check --column." if hints.columns else "Ask for the file again."
        raise NoValues(f"the JSON holds no list of values. {fix}")
    found = replace(document_of(text, top), facts=facts)
    # One item of each shape, so that a field is found however late it first comes.
    examples = [item_at(found, place) for place in top.shapes.values()]
    fields = tuple(dict.fromkeys(keys for example in examples for keys in keys_in(example)))
    if len(fields) > MAX_COLUMNS:
        raise Fault(f"the records have over {MAX_COLUMNS:,} fields. Save the values as a list.")
    if isinstance(examples[0], dict):
        return replace(found, fields=fields, names=tuple(map(".".join, fields)))
    unnamed_rows = path is None and isinstance(examples[0], list)
    return replace(found, names=None if unnamed_rows else (path or "",))


def item_at(document: Document, place: Place) -> Any:
    """An item that is too long counts as a list, and is refused when it is read."""
    at, line = place
    for size in (1 << 16, MAX_LINE_BYTES):
        head = document.file.bytes_at(at, min(document.stop - at, size))
        starts = items_in(head, line, document.brackets)[0]
        if len(starts) > 1 or len(head) < size:
            item = head[: np.append(starts, len(head))[1]].rstrip().removesuffix(b",")
            return document.parsed(item, np.array([line]))[0]
    return []


def keys_in(record: Any, parents: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in record.items() if isinstance(record, dict) else ():
        yield from keys_in(value, (*parents, key)) if isinstance(value, dict) else [(*parents, key)]

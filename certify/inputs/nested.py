"""JSON whose rows lie in lists inside its records. Each row inherits the fields around it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from certify.inputs.cells import RowBatch, array_of
from certify.inputs.data import Hints
from certify.inputs.document_search import document_of, item_at, keys_in, member_at, top_of
from certify.inputs.documents import Document, field_of
from certify.inputs.faults import Fault, listed, plain, quoted
from certify.inputs.limits import MAX_COLUMNS, MAX_LINE_BYTES
from certify.inputs.outline import Outline, outline_of
from certify.inputs.tables import FileTable, Span

Keys = tuple[str, ...]
ANY_ROWS = "*"
"""In place of a path: the likeliest one."""
_LEAST_SAMPLE = 200
_TOWARDS_BETS = ("bet|wager|stake", "trans|entr|particip|player|seat", "round|game|data|item|rec")


@dataclass(frozen=True, kw_only=True)
class NestedDocument(Document):
    """A record with no inner items gives one row, whose inner fields are empty."""

    inner: tuple[Keys, ...]
    """The keys that lead from each level's records to the next level's list."""
    around: dict[str, Any]
    """The fields beside the outermost list. They are level 0."""
    levels: tuple[int, ...]
    """Of each of `fields`."""
    path: str

    def outside(self, place: int) -> set[int]:
        """The columns that are repeated for the rows of this one."""
        return {n for n, level in enumerate(self.levels) if level < self.levels[place]}

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        for text, starts, lines, _ in self._pieces(span):
            items = self.parsed(self._with_commas(text, starts), lines)
            records, parents = _levels(self.around, items, self.inner)
            columns = {
                n: array_of(field_of(records[self.levels[n]], self.fields[n])).take(
                    parents[self.levels[n]]
                )
                for n in places
            }
            yield RowBatch(columns, lines[parents[1]])


def _levels(
    around: dict[str, Any], items: list[Any], inner: Sequence[Keys]
) -> tuple[list[list[Any]], list[Any]]:
    """By level: its records, and for each row which of them it lies in."""
    records, parents = [[around], items], [np.zeros(len(items), int), np.arange(len(items))]
    for keys in inner:
        found = field_of(records[-1], keys)
        lists = [(e if isinstance(e, list) else [e]) or [None] for e in found]
        records.append([item for each in lists for item in each])
        parents = [each.repeat([*map(len, lists)]) for each in parents]
        parents.append(np.arange(len(records[-1])))
    return records, parents


def _outermost(
    text: FileTable, top: Outline, path: list[str], guess: bool
) -> tuple[Outline, dict[str, Any], list[str]]:
    """The first list on the path, the fields beside it, and its keys. Those leave `path`."""
    around: dict[str, Any] = {}
    keys = []
    while top.brackets == b"{}":
        if len(top.firsts) > MAX_COLUMNS:
            raise Fault(f"an object has over {MAX_COLUMNS:,} keys. Save the records as a list.")
        members = {each.key: each for each in (member_at(text, place) for place in top.firsts)}
        if guess:
            lists = [key for key, each in members.items() if re.match(rb"\[\s*\{", each.head)]
            objects = [key for key, each in members.items() if each.head[:1] == b"{"]
            path += _towards_bets(lists) or lists[:1] or _towards_bets(objects) or objects[:1]
        if not path or path[0] not in members or members[path[0]].head[:1] not in (b"[", b"{"):
            wanted = f"no list or object named {quoted(path[0])}" if path else "no list there"
            known = listed(map(plain, members), 20)
            raise Fault(f"the JSON has {wanted}, but {known}. Check the layout's rows.")
        keys.append(path.pop(0))
        _, head, inside = members.pop(keys[-1])
        for key, each in members.items():
            with suppress(ValueError):  # a long one is no field
                around[key] = json.JSONDecoder().raw_decode(each.head.decode())[0]
        top = outline_of(text, inside, b"[]" if head[:1] == b"[" else b"{}")
    return top, around, keys


def _towards_bets(names: Sequence[str]) -> list[str]:
    """The one whose name sounds most like it, if any does."""
    names = [name for name in names if "card" not in name.lower()]
    return [name for words in _TOWARDS_BETS for name in names if re.search(words, name, re.I)][:1]


def _likeliest_path(items: list[Any]) -> list[str]:
    lists = {
        ".".join(keys): inner
        for keys in dict.fromkeys(keys for each in items for keys in keys_in(each))
        for own in [[each for each in field_of(items, keys) if isinstance(each, list)]]
        if (inner := [item for each in own for item in each if isinstance(item, dict)])
    }
    chosen = _towards_bets(list(lists))
    return [*chosen[0].split("."), *_likeliest_path(lists[chosen[0]])] if chosen else []


def nested_in(text: FileTable, hints: Hints) -> Document:
    """`hints.rows` has the keys that lead to the rows, with points between them."""
    guess = hints.rows == ANY_ROWS
    path = hints.rows.split(".") if hints.rows and not guess else []
    top, around, outer_keys = _outermost(text, top_of(text, hints), path, guess)
    if not top.firsts:
        raise Fault("the JSON holds no records. Ask for the file again.")
    outer = document_of(text, top)
    places = dict.fromkeys([*top.firsts[:_LEAST_SAMPLE], *top.shapes.values()])
    items = [item_at(outer, place) for place in places]
    if [] in items:
        raise Fault(
            f"a JSON record is over {MAX_LINE_BYTES >> 20} MiB long. Save each round as one."
        )
    path = _likeliest_path(items) if guess else path
    inner, name = _inner_lists(items, path), "".join(outer_keys[-1:])
    fields: dict[str, tuple[int, Keys]] = {}
    levels = zip(["", name, *(e[-1] for e in inner)], _levels(around, items, inner)[0], strict=True)
    for level, (list_name, records) in reversed(list(enumerate(levels))):
        for keys in dict.fromkeys(keys for each in records for keys in keys_in(each)):
            # A name means the innermost field that has it. An outer one goes by its list's too.
            for prefix in ("", f"{list_name or 'outer'}."):
                if fields.setdefault(prefix + ".".join(keys), (level, keys)) == (level, keys):
                    break
    fields = {name: e for name, e in fields.items() if e not in enumerate(inner, 1)}
    return NestedDocument(
        **vars(replace(outer, fields=tuple(keys for _, keys in fields.values()), names=(*fields,))),
        inner=inner,
        around=around,
        path=".".join([*outer_keys, *path]),
        levels=tuple(level for level, _ in fields.values()),
    )


def _inner_lists(items: list[Any], path: list[str]) -> tuple[Keys, ...]:
    inner, keys = list[Keys](), list[str]()
    for key in path:
        keys.append(key)
        found = [each for each in field_of(items, (*keys,)) if each is not None]
        if not found:
            known = listed(dict.fromkeys(plain(".".join(k)) for e in items for k in keys_in(e)), 20)
            raise Fault(
                f"no record has {quoted('.'.join(keys))}, but {known}. Check the layout's rows."
            )
        if any(isinstance(each, list) for each in found):
            inner.append((*keys,))
            items, keys = [e for own in found if isinstance(own, list) for e in own], []
    return (*inner, (*keys,)) if keys else (*inner,)

"""JSON and JSON Lines, streamed into tab-separated rows that keep their line numbers."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from certify.inputs.columns import matches
from certify.inputs.data import ReadingState
from certify.inputs.faults import Fault, NoValues, listed, plain, quoted
from certify.inputs.kinds import VALUE_KINDS, kind_of
from certify.inputs.limits import MAX_COLUMNS, MAX_JSON_DEPTH, MAX_LINE_BYTES
from certify.inputs.streams import CHUNK, ByteStream
from certify.inputs.text import ROW_END, Text, as_cell

# Numbers stay as written, so that none passes through a float.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_SPACE = re.compile(r"\s*")
_NUMBERS = re.compile(r"(?:-?[0-9][0-9.eE+-]*+\s*+,\s*+)++")
_SETTING = re.compile(r"\[\s*(?:[^\s,\[\]{}]+\s*(?:,\s*[^\s,\[\]{}]+\s*)?)?\]")
_LOOK_AHEAD = 1 << 16
_MOST_NOTES = 10
_TOO_DEEP = f"the JSON is nested over {MAX_JSON_DEPTH} deep. Save the values as a plain list."


class _Numbers(str):
    """A stretch of a list of numbers, as written."""


Item = tuple[int, Any]


class _Cursor:
    def __init__(self, stream: ByteStream) -> None:
        self.line = 1
        self._chunks = codecs.iterdecode(iter(stream), "utf-8", "replace")
        self._text, self._at, self._ended = "", 0, False

    def next(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            while len(self._text) - self._at < _LOOK_AHEAD and not self._ended:
                self._extend()
            if not (character := self._text[self._at : self._at + 1]).isspace():
                return character
            self.take(_SPACE)

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self._text, self._at)

    def take(self, pattern: re.Pattern[str]) -> str:
        match = self.sees(pattern)
        if match:
            self._move(match.end())
        return match[0] if match else ""

    def expect(self, characters: str) -> str:
        character = self.next()
        if not character:
            raise Fault("the JSON ends before it is complete. Ask for the whole file.", self.line)
        if character not in characters:
            raise Fault(
                f"the JSON has {quoted(character)} where {' or '.join(map(quoted, characters))} "
                "belongs. Correct it, or pass --format text.",
                self.line,
            )
        self._at += 1
        return character

    def value(self) -> Any:
        self.next()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise Fault(_TOO_DEEP, self.line) from None
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self._text) - 10 or "Unterminated" in error.msg
                if self._ended or not may_go_on:
                    self._move(error.pos)
                    raise Fault(
                        f"the JSON is broken or cut short ({error.msg.lower()} at "
                        f"{quoted(self._text[error.pos : error.pos + 20])}). Correct it.",
                        self.line,
                    ) from None
                if len(self._text) - self._at > MAX_LINE_BYTES:
                    raise Fault(
                        f"one JSON record is over {MAX_LINE_BYTES >> 20} MiB long. "
                        "Save the values as one list, or as JSON Lines.",
                        self.line,
                    ) from None
                self._extend()
            else:
                self._move(end)
                return value

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _extend(self) -> None:
        if not self._ended:
            more = next(self._chunks, "")
            self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more


def json_text(stream: ByteStream, reading: ReadingState) -> tuple[Text, str]:
    """The rows, and whether the format is "json" or "jsonl"."""
    lines = _is_json_lines(stream) or reading.hints.format == "jsonl"
    cursor, paths = _Cursor(stream), list[str]()
    items = _sequence(cursor) if lines else _document(cursor, paths, reading)
    first = list(islice(items, 1))
    if not first:
        fix = "Check --column." if reading.hints.columns else "Ask for the file again."
        raise NoValues(f"the JSON holds no list of values. {fix}")
    names: tuple[str, ...] | None = None
    if isinstance(first[0][1], dict):
        size = 0
        for item in islice(items, 100):
            first.append(item)
            if (size := size + len(str(item))) > CHUNK:
                break
        records = (_fields(record, line) for line, record in first if isinstance(record, dict))
        names = tuple(dict.fromkeys(name for record in records for name in record))
        if len(names) > MAX_COLUMNS:
            raise Fault(f"a record has over {MAX_COLUMNS:,} fields. Save the values as a list.")
    elif paths or not isinstance(first[0][1], list):
        names = (paths[0] if paths else "",)
    rows = _rows(chain(first, items), names, reading)
    return Text(ByteStream(rows), "\t", names), "jsonl" if lines else "json"


def _is_json_lines(stream: ByteStream) -> bool:
    head = stream.peek(1 << 20).decode(errors="replace").lstrip()
    try:
        value, end = _DECODER.raw_decode(head)
    except (ValueError, RecursionError):
        return False
    return head[end:].lstrip()[:1] == head[0] and isinstance(value, dict | list)


def _sequence(cursor: _Cursor) -> Iterator[Item]:
    while cursor.next():
        yield cursor.line, cursor.value()


def _document(cursor: _Cursor, paths: list[str], reading: ReadingState) -> Iterator[Item]:
    ignored: list[str] = []
    if cursor.next() == "[":
        yield from _elements(cursor)
    else:
        yield from _members(cursor, (), paths, ignored, reading.hints.columns)
    if cursor.next():
        raise Fault("text follows the end of the JSON. Remove it.", cursor.line)
    if paths:
        reading.describe("List used", plain(paths[0]))
    if ignored:
        reading.describe("Keys ignored", listed(map(plain, ignored)))


def _elements(cursor: _Cursor) -> Iterator[Item]:
    cursor.expect("[")
    if cursor.next() == "]":
        cursor.expect("]")
        return
    while True:
        cursor.next()
        line = cursor.line
        if numbers := cursor.take(_NUMBERS):
            yield line, _Numbers(numbers)
            continue
        yield line, cursor.value()
        if cursor.expect(",]") == "]":
            return


def _members(
    cursor: _Cursor,
    parents: tuple[str, ...],
    paths: list[str],
    ignored: list[str],
    patterns: tuple[str, ...],
) -> Iterator[Item]:
    """The items of the one list that holds the data, wherever in an object it is."""
    if len(parents) > MAX_JSON_DEPTH:
        raise Fault(_TOO_DEEP, cursor.line)
    cursor.expect("{")
    more = cursor.next() != "}" or not cursor.expect("}")
    while more:
        keys = (*parents, str(cursor.value()))
        path = ".".join(keys)
        cursor.expect(":")
        if cursor.next() == "{":
            yield from _members(cursor, keys, paths, ignored, patterns)
        elif cursor.next() == "[" and _holds_data(cursor, keys, patterns):
            if paths:
                raise Fault(
                    f"both {quoted(paths[0])} and {quoted(path)} could hold the values. "
                    "Choose one with --column, or remove the other.",
                    cursor.line,
                )
            paths.append(keys[-1] if any(matches(keys[-1], p) for p in patterns) else path)
            yield from _elements(cursor)
        else:
            for _ in _elements(cursor) if cursor.next() == "[" else [cursor.value()]:
                pass
            if len(ignored) < MAX_COLUMNS:
                ignored.append(path)
        more = cursor.expect(",}") == ","


def _holds_data(cursor: _Cursor, keys: tuple[str, ...], patterns: tuple[str, ...]) -> bool:
    if cursor.sees(re.compile(r"\[\s*\{")):
        return True
    if patterns:
        return any(matches(name, p) for p in patterns for name in (keys[-1], ".".join(keys)))
    if cursor.sees(_SETTING):  # Such as "range": [0, 36].
        return False
    text = cursor.sees(re.compile(r'\[\s*"([^"]*)"'))
    return not text or kind_of(text[1]) in VALUE_KINDS


def _rows(
    items: Iterator[Item], names: tuple[str, ...] | None, reading: ReadingState
) -> Iterator[bytes]:
    end, line, size = ROW_END.decode(), 1, 0
    parts: list[str] = []
    known = set(names or ())
    for start, item in items:
        if isinstance(item, _Numbers):
            row = item.replace(",", end)
        elif isinstance(item, dict):
            fields = _fields(item, start)
            if not known.issuperset(fields) and len(reading.notes) < _MOST_NOTES:
                late = listed(plain(name) for name in fields if name not in known)
                reading.notes.append(f"Ignored {late}, first seen on line {start}.")
                known.update(fields)
            row = "\t".join([fields.get(name, "null") for name in names or ("",)]) + end
        elif isinstance(item, list) and names is None and item:
            row = "\t".join([_cell(value, start) for value in item]) + end
        else:
            row = _cell(item, start) + end
        parts += "\n" * (start - line), row
        line = start + row.count("\n")
        if (size := size + len(row)) > CHUNK:
            yield "".join(parts).encode(errors="replace")
            parts, size = [], 0
    yield "".join(parts).encode(errors="replace")


def _fields(record: dict[str, Any], line: int, prefix: str = "", depth: int = 0) -> dict[str, str]:
    if depth > MAX_JSON_DEPTH:
        raise Fault(_TOO_DEEP, line)
    fields: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= _fields(value, line, f"{prefix}{key}.", depth + 1)
        else:
            fields[prefix + key] = _cell(value, line)
    return fields


def _cell(value: Any, line: int, depth: int = 0) -> str:
    """Never empty, so that a missing value is reported and not taken for a blank line."""
    if isinstance(value, str):
        return value if value.isdigit() else as_cell(value).strip() or "null"
    if depth > MAX_JSON_DEPTH:
        raise Fault(_TOO_DEEP, line)
    if isinstance(value, list):
        with suppress(TypeError):
            if "".join(value).isdigit() and "" not in value:
                return "|".join(value)
        return "|".join([_cell(inner, line, depth + 1) for inner in value]) or "null"
    return "object" if isinstance(value, dict) else json.dumps(value)

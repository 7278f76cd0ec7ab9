"""The pieces that a report is made of. The template draws each by its `kind`."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

Block: TypeAlias = dict[str, Any]


def heading(text: str, level: int = 1, new_page: bool = False) -> Block:
    return {"kind": "heading", "text": text, "level": level, "new-page": new_page}


def label(text: str) -> Block:
    """A small heading that stays out of the contents."""
    return {"kind": "label", "text": text}


def paragraph(text: str, lead: str = "", sticky: bool = False) -> Block:
    """A `sticky` one stays on the page of what follows it."""
    return {"kind": "paragraph", "text": text, "lead": lead, "sticky": sticky}


def lines(each: Iterable[str]) -> Block:
    return {"kind": "lines", "lines": list(each)}


def note(text: str) -> Block:
    return {"kind": "note", "text": text}


def bullets(items: Iterable[str], small: bool = False) -> Block:
    return {"kind": "bullets", "items": list(items), "small": small}


def facts(pairs: Iterable[tuple[str, str]], code: Sequence[str] = ()) -> Block:
    """Names and values. Those named in `code` are set in a fixed-width font."""
    return {"kind": "facts", "rows": [(name, value, name in code) for name, value in pairs]}


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    align: str,
    marked: Iterable[int] = (),
) -> Block:
    """`align` has a letter a column: left, right, centre, or `w` for one that takes the spare
    width (a digit takes so many shares of it). The `marked` rows stand out."""
    cells = [list(row) for row in rows]
    return {"kind": "table", "header": header, "rows": cells, "align": align, "marked": [*marked]}


def verdict_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> Block:
    """A table whose last column holds verdicts. The rows that failed stand out."""
    return table(header, rows, align, [at for at, row in enumerate(rows) if row[-1] == "fail"])


def in_two_columns(pairs: Sequence[tuple[str, str]]) -> Block:
    """Keys and values."""
    height, filled = -(-len(pairs) // 2), [*pairs, ("", "")]
    rows = [filled[i] + filled[i + height] for i in range(height)]
    return table(("Key", "Value") * 2, rows, "wwww")


def columns(*blocks: Block) -> Block:
    return {"kind": "columns", "blocks": blocks}


def verdict(verdict: str, text: str, word: str = "") -> Block:
    """The `verdict` gives the colour, and is shown unless there is another `word`."""
    return {"kind": "verdict", "verdict": verdict, "word": word or verdict, "text": text}


def fault(title: str, words: str, action: str) -> Block:
    return {"kind": "fault", "title": title, "text": words, "action": action}


def files(rows: Iterable[tuple[str, str, str, str]], marked: Iterable[int]) -> Block:
    """For each: its name, its verdict, words about it, and its checksum."""
    return {"kind": "files", "rows": list(rows), "marked": [*marked]}


def bars(title: str, caption: str, rows: Sequence[tuple[str, float, str, bool]]) -> Block:
    """A chart of a few figures. Each row has a label, a value, that value in words, and whether it
    is at fault."""
    values = [0, *(value for _, value, _, _ in rows)]
    low, span = min(values), max(values) - min(values) or 1
    placed = [
        (label, (min(value, 0) - low) / span, abs(value) / span, words, faulty)
        for label, value, words, faulty in rows
    ]
    return {"kind": "chart", "title": title, "caption": caption, "bars": placed}


def in_pairs(charts: Sequence[Block]) -> list[Block]:
    return [columns(*charts[at : at + 2]) for at in range(0, len(charts), 2)]


def contents() -> Block:
    return {"kind": "contents"}


def demoted(block: Block) -> Block:
    """With a heading one level lower, for a section that stands inside another."""
    return block | {"level": block["level"] + 1} if block["kind"] == "heading" else block

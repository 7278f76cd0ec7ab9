"""Find a table's separator, its header and its first row of data, from the top of the text."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from certify.inputs.data import Hints
from certify.inputs.dates import is_date
from certify.inputs.delimited import Delimited, filled_cells
from certify.inputs.faults import Fault, NoValues, quoted
from certify.inputs.kinds import VALUE_KINDS, Kind, kind_of, tokens_in, usual_kind
from certify.inputs.limits import MAX_COLUMNS, MAX_TITLE_LINES
from certify.inputs.tables import FileTable, TextRecord

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "vertical bar", " ": "space"}

_DECIMAL_COMMA = re.compile(
    r"(?<![\d,.])(?:0,\d+|1,0+|\d,\d+[eE][-+]\d+|\d+,00?)(?:[eE][-+]?\d+)?(?![\d,.])"
)
_FAILED_VALUE = re.compile(r"[-+]?[\d.]+[^\s\d]?\d*|nan|-?inf\w*|n/a|null|#[a-z/0]+[!?]?", re.I)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: tuple[str, ...]
    """Empty if there is no header."""
    header_line: int | None
    titles: list[TextRecord]
    sample: list[TextRecord]
    """The first rows of data."""

    @property
    def cell_counts(self) -> tuple[int, int]:
        """The fewest and the most cells that a sound row has."""
        counts = Counter(len(record.cells) for record in self.sample)
        common = [n for n, rows in counts.items() if rows >= max(2, len(self.sample) / 10)]
        common = common or [counts.most_common(1)[0][0]]
        return min(*common, len(self.names) or common[0]), max(*common, len(self.names))


def find_layout(table: FileTable, hints: Hints) -> Layout:
    if not isinstance(table, Delimited) or table.separator:
        return _layout(table, table.separator or "\t", hints)
    if not table.head:
        raise NoValues("the file holds no values. Ask for it again.")
    separator = _separator(table, decimal_commas=hints.range is None)
    if separator == " " and any(" " in name for name in hints.values):
        separator = "\t"
    layout = _layout(table, separator, hints)
    # In "1. 06.01.2001 2,9,18" the first value shares a cell with its labels.
    hidden = sum(any(map(_hides_a_value, (r.cells[0], r.cells[-1]))) for r in layout.sample[:30])
    if 2 * hidden > len(layout.sample[:30]) and len(layout.names) < 2:
        return _layout(table, " ", hints)
    return layout


def _layout(table: FileTable, separator: str, hints: Hints) -> Layout:
    if not (records := numbered(table.records(separator), hints)):
        raise NoValues("the file holds no values. Ask for it again.")
    if table.names is not None:
        return Layout(separator, table.names, None, [], records)
    if hints.columns and not any(kind_of(c) in VALUE_KINDS for r in records[1:] for c in r.cells):
        start = min(1, len(records) - 1)  # the column may begin further down
    else:
        start = _first_data_row(records, separator)
    above, sample = records[:start], records[start:]
    header, names = _header(above, sample, separator)
    titles = [record for record in above if record is not header]
    return Layout(separator, names, header.line if header else None, titles, sample)


def numbered(records: list[TextRecord], hints: Hints) -> list[TextRecord]:
    return [replace(each, cells=[*map(hints.numbered, each.cells)]) for each in records]


def _hides_a_value(cell: str) -> bool:
    if len(words := cell[:200].split()) < 2 or kind_of(cell) == "date":
        return False
    splits = ((words[:-1], words[-1]), (words[1:], words[0]))
    return any(
        kind_of(value) in VALUE_KINDS
        and (label[-1][-1] in ":)" or any(map(is_date, [*label, " ".join(label)])))
        for label, value in splits
    )


def _separator(table: Delimited, decimal_commas: bool) -> str:
    lines = table.head
    if declared := re.fullmatch(r'"?sep=([\t;,|])"?\s*', lines[0].text):
        return declared[1]
    # Titles are at the top, so the lower half speaks for the data.
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(line.text for line in lines)).split("\n")
    lower = unquoted[len(unquoted) // 2 :]
    found = [s for s in "\t;,|" if 2 * sum(s in line.strip(" ") for line in lower) > len(lower)]
    for separator in found:
        cells = Counter(line.count(separator) + 1 for line in lower).most_common(1)[0][0]
        for record in table.records(separator)[:10]:
            if len(record.cells) == cells and all(_is_name(cell) for cell in record.cells):
                return separator
    if decimal_commas and has_decimal_commas(lower):
        found = [separator for separator in found if separator != ","]
    return found[0] if found else " "


def _is_name(cell: str) -> bool:
    return kind_of(cell) in ("text", "empty") and not re.search(r"\d[\t;,|]|[\t;,|]\d", cell)


def has_decimal_commas(texts: list[str]) -> bool:
    """Whether the commas here are those of 0,25 and 12,0, and do not part two values."""
    numbers = [number for text in texts for number in _DECIMAL_COMMA.findall(text)]
    commas = sum(text.count(",") for text in texts)
    if any(len(number) > 3 for number in numbers):
        return len(numbers) > 0.8 * commas
    return len(numbers) == commas >= 20  # A few of 0,1 and 1,0 may be pairs of coins.


def _first_data_row(records: list[TextRecord], separator: str) -> int:
    holding = [r for r in records if any(kind_of(cell) in VALUE_KINDS for cell in r.cells)]
    lower = holding[len(holding) // 2 :][:50]
    if not lower:
        raise NoValues(
            f"found no numbers or cards, only text such as {quoted(records[-1].text)}. "
            "For named outcomes, pass --values. If the values are encoded, pass --format.",
            records[-1].line,
        )
    width = Counter(len(record.cells) for record in lower).most_common(1)[0][0]
    rows = [record.cells for record in lower if len(record.cells) == width]
    usual = [usual_kind(column) for column in zip(*rows, strict=True)]
    start = next(
        (at for at, r in enumerate(records) if _is_data(r, usual)), records.index(lower[0])
    )
    # A spoilt first row must be reported, not passed over as a header.
    while start and _is_spoilt_data(records[start - 1], usual, separator):
        start -= 1
    under_a_name = len(usual) == 1 and start > 1 and records[start - 2].text.strip().isidentifier()
    if under_a_name and re.fullmatch(r"[^:=#]*\d[^:=]*", records[start - 1].text[:100]):
        start -= 1
    if start > MAX_TITLE_LINES:
        raise Fault(
            f"over {MAX_TITLE_LINES} lines of text come before the values. Remove them.",
            records[start].line,
        )
    return start


def _is_data(record: TextRecord, usual: list[Kind]) -> bool:
    kinds = [kind_of(cell) for cell in record.cells]
    if not set(kinds) & set(VALUE_KINDS) or _is_numbered_header(record, usual):
        return False
    if record.text.lstrip().startswith("# "):
        return False
    expected = usual if len(kinds) == len(usual) else ["numbers"] * len(kinds)
    return not any(
        kind == "text" and like != "text" for kind, like in zip(kinds, expected, strict=True)
    ) and (usual[0] not in VALUE_KINDS or kinds[0] != "date")


def _is_numbered_header(record: TextRecord, usual: list[Kind]) -> bool:
    """As in `draw,1,2,3`, or pandas's `,0,1,2`."""
    corner, *names = record.cells
    if set(usual) == {"cards"} and corner in ("0", "1"):
        corner, names = "", record.cells
    if kind_of(corner) not in {"empty", "text"} - {usual[0]} or (corner and len(names) < 2):
        return False
    return _counts_up(names)


def _counts_up(cells: list[str]) -> bool:
    counts = ([str(first + at) for at in range(len(cells))] for first in (0, 1))
    return bool(cells) and cells in counts


def _is_spoilt_data(record: TextRecord, usual: list[Kind], separator: str) -> bool:
    cells = record.cells
    if _is_numbered_header(record, usual) or re.match(r"\s*(# |//)", record.text):
        return False
    if len(cells) == 1:
        tokens = tokens_in(cells[0])
        values = sum(kind_of(token) in VALUE_KINDS for token in tokens)
        return bool(_FAILED_VALUE.fullmatch(cells[0][:100])) or values > len(tokens) / 2
    kinds = [kind_of(cell) for cell in cells]
    if len(cells) != len(usual):
        return sum(kind in VALUE_KINDS for kind in kinds) > len(cells) * 0.6
    alike = sum(
        k == like and k not in ("text", "empty") for k, like in zip(kinds, usual, strict=True)
    )
    return alike >= (len(cells) / 2 if separator == " " else 1)


def _header(
    above: list[TextRecord], sample: list[TextRecord], separator: str
) -> tuple[TextRecord | None, tuple[str, ...]]:
    width = Counter(len(record.cells) for record in sample).most_common(1)[0][0]
    filled = Counter(filled_cells(record.cells) for record in sample).most_common(1)[0][0]
    candidates = []
    # Units may stand under the names, and groups' names over them.
    for record in above[-3:]:
        cells = record.cells
        if separator == " " and len(cells) != width:
            cells = re.split(r"\s{2,}|\t", record.text.strip())
        if len(cells) > width and cells[0] == "#":
            cells = cells[1:]
        numbered = _counts_up(cells) or _counts_up(cells[1:])
        if sum(cell.isdigit() for cell in cells) * 2 > len(cells) and not numbered:
            continue
        if len(cells) == width or (separator != " " and len(cells) >= max(filled, 2)):
            candidates.append((record, tuple(cells)))
    if not candidates or width > MAX_COLUMNS:
        return None, ()
    record, names = max(reversed(candidates), key=lambda pair: len(set(pair[1]) - {""}))
    # A spreadsheet pads a title to the width of the table.
    return (record, names) if filled_cells(names) > 1 or filled == 1 else (None, ())

"""Choose the columns that hold the outcomes."""

import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise, zip_longest

from certify.inputs.data import Hints
from certify.inputs.faults import Fault, NoValues, listed, plain, quoted
from certify.inputs.kinds import VALUE_KINDS, Kind, kind_of, tokens_in, usual_kind
from certify.inputs.layout import Layout
from certify.inputs.numerals import whole_number

_COUNTER_NAME = re.compile(
    r"|#|n|i|no|nr|n°|unnamed 0|(.* )?(id|idx|index|seq|sequence|serial|nonce|counter)"
    r"|(row|line|draw|round|spin|game|hand|shoe|deck|shuffle|roll|throw|trial|sample)"
    r" ?(#|no|nr|num|number|id)?"
)
_TIME_NAME = re.compile(r"(.* )?(date|time|timestamp|datetime|ts|epoch|datum|fecha)( .*)?")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)?|\b(first|second|third|fourth|fifth|sixth|[a-z]$)\b")


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    cells: list[str]
    kind: Kind

    @property
    def label(self) -> str:
        return plain(self.name) or f"column {self.index + 1}"

    @property
    def family(self) -> str:
        """What ball1 and ball2 have in common."""
        return _ORDINAL.sub("*", folded(self.name))

    @property
    def width(self) -> int:
        if self.cells and all(re.fullmatch(r"0,\d+\S*", cell) for cell in self.cells[:5]):
            return 1
        widths = Counter(len(tokens_in(cell)) for cell in self.cells[:20] if cell)
        return widths.most_common(1)[0][0] if widths else 0

    @cached_property
    def numbers(self) -> list[int]:
        """The first cells' values, if this is a column of single whole numbers."""
        numbers, cells = [], self.cells[:100]
        for cell in cells if self.kind == "numbers" else ():
            with suppress(ValueError):
                numbers.append(whole_number(re.sub(r"^#|[:.)]$|[.,](?=\d{3}\b)", "", cell)))
        return numbers if len(numbers) >= 0.8 * len(cells) else []


@dataclass(frozen=True)
class Choice:
    used: list[Column]
    ignored: list[tuple[Column, str]]
    """Each with the reason."""
    key: Column | None


def folded(name: str) -> str:
    """
    >>> folded(" Draw_Date ") == folded("draw date")
    True
    """
    return " ".join(re.sub(r"[_.:-]", " ", unicodedata.normalize("NFKC", name)).casefold().split())


def matches(name: str, pattern: str) -> bool:
    if folded(name).replace(" ", "") == folded(pattern).replace(" ", ""):
        return True
    return fnmatchcase(name.casefold(), pattern.casefold()) or fnmatchcase(
        folded(name), folded(pattern)
    )


def columns_of(layout: Layout) -> list[Column]:
    count = layout.cell_counts[1]
    cells = zip_longest(*(record.cells[:count] for record in layout.sample), fillvalue="")
    return [
        Column(index, name or "", list(column or ()), usual_kind((column or ())[:60]))
        for index, (name, column) in enumerate(zip_longest(layout.names, cells))
    ]


def named(columns: list[Column], pattern: str, flag: str) -> list[Column]:
    """The columns that a name, a shell pattern or a number from 1 stands for."""
    found = [column for column in columns if column.name == pattern]
    found = found or [column for column in columns if column.name and matches(column.name, pattern)]
    found = found or [c for c in columns if matches(str(c.index + 1), pattern) and not c.name]
    found = found or [column for column in columns if str(column.index + 1) == pattern]
    if not found:
        known = listed((column.label for column in columns), 40)
        fix = "Name one of them" if any(c.name for c in columns) else "Give a column's number"
        raise Fault(f"{flag} {quoted(pattern)} matches none of: {known}. {fix}.")
    return _in_draw_order(found)


def choose(columns: list[Column], hints: Hints) -> Choice:
    key = None
    if hints.order_by is not None:
        key, *others = named(columns, hints.order_by, "--order-by")
        if others:
            raise Fault(f"--order-by {quoted(hints.order_by)} matches several columns. Name one.")
    if hints.columns:
        found = {
            c.index: c for pattern in hints.columns for c in named(columns, pattern, "--column")
        }
        ignored = [
            (c, "not asked for") for c in columns if c.index not in found and c.kind != "empty"
        ]
        return Choice(list(found.values()), ignored, key)
    reasons = _set_aside(columns, key)
    if hints.values:  # named outcomes look like cards by now
        reasons = {c.index: "not named outcomes" for c in columns if c.kind != "cards"} | reasons
    candidates = [column for column in columns if column.index not in reasons]
    if not candidates:
        raise NoValues(
            f"none of the columns holds numbers or cards: {listed(c.label for c in columns)}. "
            "Pass --column if one does, or --values for named outcomes."
        )
    _refuse_bare_row_number(candidates, columns)
    used = _in_draw_order(_one_draw(candidates, hints))
    chosen = {column.index for column in used}
    _refuse_hidden_values([c for c in columns if c.kind == "text"], used)
    ignored = [
        (column, reasons.get(column.index, "not part of the draw"))
        for column in columns
        if column.index not in chosen and (column.name or column.kind != "empty")
    ]
    return Choice(used, ignored, key)


def unused(choice: Choice) -> list[Column]:
    """The columns that were left out, though they could hold outcomes."""
    ignored = [column for column, _ in choice.ignored]
    reasons = _set_aside(sorted([*choice.used, *ignored], key=lambda c: c.index), choice.key)
    return [c for c in ignored if c.index not in reasons and c.kind in VALUE_KINDS]


def _set_aside(columns: list[Column], key: Column | None) -> dict[int, str]:
    """The columns that cannot be the outcomes, each with the reason."""
    words = {"empty": "empty", "date": "date or time", "text": "text"}
    families = Counter(c.family for c in columns if c.name and c.kind in VALUE_KINDS)
    # A ball's column with nothing in it is an error, not a smaller draw.
    kin = {c.index for c in columns if "*" in c.family[1:] and families[c.family] > 1}
    reasons = {c.index: words[c.kind] for c in columns if c.kind in words and c.index not in kin}
    if key is not None:
        reasons[key.index] = "sets the order"
    rest = [column for column in columns if column.index not in reasons]
    if len(rest) < 2:
        return reasons
    labels: dict[int, str] = {}
    for place, column in enumerate(rest):
        leading = len(labels) == place
        if column.index in kin or column.kind != "numbers":
            continue
        if _TIME_NAME.fullmatch(folded(column.name)):
            labels[column.index] = "date or time"
        elif (column.name or (leading and place < 2)) and _counts_rows(column, place):
            labels[column.index] = "row number"
    # When everything counts, the generator may be what is counting.
    if len(labels) == len(rest):
        labels.pop(rest[-1].index)
    if len(rest) > 1 and not rest[0].name and all(_counts_rows(c, 1) for c in rest[1:3]):
        steps = {b - a for a, b in pairwise(rest[0].numbers)}
        labels = {rest[0].index: "row number"} if steps == {1} else {}
    return reasons | labels


def _refuse_bare_row_number(candidates: list[Column], columns: list[Column]) -> None:
    """A counter beside a column that could not be read is more likely its label than the data."""
    only = candidates[0]
    others = [c for c in columns if c is not only and (c.name or c.kind != "empty")]
    if len(candidates) > 1 or not others or not _counts_rows(only, 0):
        return
    is_label = (
        bool(only.name) and len(only.numbers) >= 12 and _COUNTER_NAME.fullmatch(folded(only.name))
    )
    if is_label or any(c.kind != "date" and c.index > only.index for c in others):
        raise Fault(
            f"{only.label} looks like a row number, and no other column holds numbers or cards: "
            f"{listed(column.label for column in others)}. Name the values with --column."
        )


def _refuse_hidden_values(texts: list[Column], used: list[Column]) -> None:
    """A column of text may hold the draw with a remark, or one of its values with a label."""
    for column in texts:
        tokens = [tokens_in(cell[:2000]) for cell in column.cells[:60]]
        values = [[each for each in own if kind_of(each) in VALUE_KINDS] for own in tokens]
        mostly = sum(
            len(own) > max(1, len(every) / 2) for own, every in zip(values, tokens, strict=True)
        )
        side = {used[0].index - 1: -1, used[-1].index + 1: 0}.get(column.index)
        edges = [own[side] for own in tokens if own and side is not None and not column.name]
        edge = Column(0, "", edges, usual_kind(edges))
        alike = len(edges) >= 12 and 2 * len({*edges} & {*used[0].cells, *used[-1].cells}) > len(
            {*used[0].cells[:60]}
        )
        if 2 * mostly > len(tokens) or (alike and not _counts_rows(edge, 0)):
            raise Fault(
                f"{column.label} holds values among its text, as in {quoted(column.cells[0])}. If "
                "they belong to the draw, remove the text or pass --separator. If not, name the "
                "draw with --column."
            )


def _counts_rows(column: Column, place: int) -> bool:
    numbers = column.numbers
    steps = [after - before for before, after in pairwise(numbers)]
    steady = max(sum(step > 0 for step in steps), sum(step < 0 for step in steps))
    if len(steps) >= 11 and steady >= 0.9 * len(steps):
        return True
    if len(steps) >= 11 and min(steps) >= 0 and 10**9 <= numbers[0] <= numbers[-1] < 2 * numbers[0]:
        return numbers[0] < numbers[-1]  # Seconds since 1970, with several draws in each.
    if column.name and _COUNTER_NAME.fullmatch(folded(column.name)):
        repeating = len(steps) >= 11 and min(steps) >= 0 < max(steps)  # a row for each ball
        return bool(numbers) and (steady == len(steps) or repeating)
    return place == 0 and len(steps) >= 3 and set(steps) == {1}


def _one_draw(candidates: list[Column], hints: Hints) -> list[Column]:
    if len(candidates) == 1 or sum(column.width for column in candidates) == hints.per_draw:
        return candidates
    groups: dict[object, list[Column]] = defaultdict(list)
    outsized = _outsized(candidates)
    for column in candidates:
        apart = column.index == outsized and not column.name
        groups[column.family, column.kind if not column.name else "", apart].append(column)
    if len(groups) == 1 and (candidates[0].name or _alike(candidates)):
        return candidates
    options = list(groups.values()) if len(groups) > 1 else [[column] for column in candidates]
    widths = [sum(column.width for column in group) for group in options]
    if hints.positions:
        fitting = [
            g for g, n in zip(options, widths, strict=True) if n >= max(2, hints.positions[1])
        ]
    else:
        fitting = [g for g, n in zip(options, widths, strict=True) if n == hints.per_draw and n > 1]
    if len(fitting) == 1:
        return fitting[0]
    likeliest = max(options, key=lambda g: (sum(c.width for c in g), len(set(g[0].cells))))
    example = likeliest[0].name or str(likeliest[0].index + 1)
    if len(likeliest) > 1 and likeliest[0].name:
        example = re.sub(r"\d+", "*", example)
    raise Fault(
        f"several columns could hold the values: {listed((c.label for c in candidates), 40)}. "
        f"Choose with --column, as in --column {quoted(example)}, once for each column or pattern."
    )


def _alike(columns: list[Column]) -> bool:
    """Whether columns without names can be taken for one draw."""
    adjacent = columns[-1].index - columns[0].index == len(columns) - 1
    return adjacent and len({column.width for column in columns[:100]}) == 1


def _outsized(columns: list[Column]) -> int | None:
    """A column whose numbers dwarf all others', as a ticket's number does."""
    if len(columns) > 100 or len(columns[0].cells) < 12:
        return None
    numbers = [(sorted(column.numbers), column.index) for column in columns]
    if not all(values for values, _ in numbers):
        return None
    numbers.sort(key=lambda pair: pair[0][-1])
    (runner_up, _), (largest, index) = numbers[-2:]
    return index if largest[len(largest) // 2] > 10 * max(abs(runner_up[-1]), 10) else None


def _in_draw_order(columns: list[Column]) -> list[Column]:
    """ball2 comes before ball10, wherever an export put them."""
    numbers = [re.findall(r"\d{1,9}", column.name) for column in columns]
    if len({column.family for column in columns}) > 1 or any(len(n) != 1 for n in numbers):
        return columns
    return sorted(columns, key=lambda column: int(re.findall(r"\d{1,9}", column.name)[0]))

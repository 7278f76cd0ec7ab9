"""From the head of a table to how its values will be read."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from certify.inputs.columns import Choice, Column, choose, columns_of, folded, matches
from certify.inputs.conventions import Convention
from certify.inputs.counts import CountsParser, choose_counts, refuse_counts
from certify.inputs.data import Hints, ReadingState
from certify.inputs.delimited import Delimited, filled_cells
from certify.inputs.draws import TOTALS, DrawParser
from certify.inputs.faults import Fault, NoValues, counted_from, listed, quoted
from certify.inputs.layout import SEPARATORS, Layout, find_layout, numbered
from certify.inputs.limits import MAX_COLUMNS
from certify.inputs.notation import DOUBLE_ZERO, Notation, find_notation, refuse_thousands
from certify.inputs.ordering import is_key_number
from certify.inputs.scanning import Scan
from certify.inputs.tables import WHOLE_ROW, FileTable, first_few, records_of
from certify.inputs.where import Condition, kept
from reports.wording import plural


@dataclass(frozen=True)
class TablePlan:
    reading: ReadingState
    form: str | None
    """The name of the format, unless that depends on what the text turns out to hold."""
    scan: Scan
    layout: Layout | None = None
    """None for binary words."""
    choice: Choice | None = None
    promised: tuple[int, int] | None = None
    """How many values a header promises, and on which line."""


def plan_table(table: FileTable, form: str | None, reading: ReadingState) -> TablePlan:
    hints, layout = reading.hints, find_layout(table, reading.hints)
    fewest, most = layout.cell_counts
    if table.separator is None or hints.separator:
        name = SEPARATORS.get(layout.separator, layout.separator)
        reading.describe("Separator", name if most > 1 else "line ends")
    fewest = min(fewest, max(filled_cells(record.cells) for record in layout.sample))
    table = table.from_record(layout.sample[0], layout.separator, (fewest, most))
    where = [Condition.of(e, hints.date_format).among(columns_of(layout)) for e in hints.where]
    layout = _resampled(table, layout, where, hints) if where else layout
    choice = _choice(layout, hints)
    if choice and all(column.kind == "empty" for column in choice.used):
        filled = Condition(choice.used[0].label, "ne", "", None, choice.used[0].index)
        choice = _choice(layout := _resampled(table, layout, [*where, filled], hints), hints)
    notation = _notation(layout, choice, hints)
    _describe(layout, choice, notation, reading)
    parser = (CountsParser if hints.counts else DrawParser)(
        hints, notation, {WHOLE_ROW: "the list"}
    )
    in_cells = table.names or where or hints.counts
    if choice and (in_cells or _needs_cutting(layout, choice, notation)):
        parser = _of_columns(table, layout, choice, parser)
    elif isinstance(table, Delimited):
        parser = replace(parser, separator=layout.separator, skips_blanks=True)
        table = replace(table, may_cut_lines=not hints.positions)
    table.check([*parser.used, *(each.place for each in where)])
    return TablePlan(reading, form or table.form, Scan(table, parser, where), layout, choice)


def _resampled(table: FileTable, layout: Layout, where: list[Condition], hints: Hints) -> Layout:
    """With the first rows that meet the conditions, wherever they are."""
    batches, order = table.batches(table.whole(), range(layout.cell_counts[1])), Convention()
    with counted_from(table.base_line):
        sample = first_few(records_of((kept(e, where, order) for e in batches), table.base_line))
    if not sample:
        wanted = "what --where asks for" if hints.where else "a value in that column"
        raise NoValues(f"no row has {wanted}. Check the flags.")
    return replace(layout, sample=numbered(sample, hints))


def _of_columns(table: FileTable, layout: Layout, choice: Choice, parser: DrawParser) -> DrawParser:
    used = {column.index: column.label for column in choice.used}
    # A last row of totals is labelled so, or lacks the number or date that starts other rows.
    signs = [sign for sign in (TOTALS, "$") if not re.match(sign, layout.sample[0].cells[0], re.I)]
    others = [c for c in columns_of(layout) if c.index not in used and c.kind in ("empty", "text")]
    if key := choice.key:
        are_dates = bool(parser.hints.date_format) or not is_key_number(key.cells[0])
        parser = replace(parser, key=(key.index, key.label, are_dates))
    return replace(
        parser,
        used=used,
        watched={column.index: column.label for column in others},
        totals=None if table.names else "|".join(signs),
        width=0 if layout.names == ("",) else layout.cell_counts[1],
    )


def _choice(layout: Layout, hints: Hints) -> Choice | None:
    """None if the lines are not a table, and everything on them is a value."""
    asked = bool(hints.columns or hints.where or hints.counts) or hints.order_by is not None
    fewest, most = layout.cell_counts
    if most > MAX_COLUMNS:
        if asked:
            raise Fault(f"a table may have {MAX_COLUMNS:,} columns at most. Leave out --column.")
        return None
    if (
        len(hints.columns) == 1
        and not (hints.order_by or hints.where)
        and _heads_lines(layout, hints.columns[0])
    ):
        return None
    columns = columns_of(layout)
    if hints.counts:
        return choose_counts(columns, hints)
    refuse_counts(columns, hints)
    regular = sum(len(record.cells) == fewest for record in layout.sample)
    if asked or layout.names or (3 * regular >= 2 * len(layout.sample) and len(layout.sample) > 1):
        return choose(columns, hints)
    _refuse_labels(layout, columns[0])
    return None


def _refuse_labels(layout: Layout, first: Column) -> None:
    """In a stream, the date or number at the start of each line would be read as values."""
    numbered = len(first.numbers) >= 12 and {b - a for a, b in pairwise(first.numbers)} == {1}
    if numbered or first.kind == "date":
        raise Fault(
            f"the lines start with a date or row number, such as {quoted(first.cells[0])}, but "
            "are not rows of one length. Remove that column.",
            layout.sample[0].line,
        )


def _heads_lines(layout: Layout, pattern: str) -> bool:
    """One column whose cells hold whole draws looks like several, under a title or its words."""
    if layout.names:
        return (
            layout.header_line is not None
            and len(layout.names) > 1
            and folded(" ".join(layout.names)) == folded(pattern)
        )
    return bool(layout.titles) and matches(layout.titles[-1].text.strip().strip('"'), pattern)


def _needs_cutting(layout: Layout, choice: Choice, notation: Notation) -> bool:
    in_place = [column.index for column in choice.used] == list(range(len(choice.used)))
    quoted_commas = notation.decimal_comma and layout.separator == ","
    others = choice.ignored or any(layout.names[len(choice.used) :])
    return bool(others or choice.key or not in_place or quoted_commas)


def _notation(layout: Layout, choice: Choice | None, hints: Hints) -> Notation:
    places = [column.index for column in choice.used] if choice else None
    cells = [
        (record.line, record.cells[place])
        for record in layout.sample
        for place in places or range(len(record.cells))
        if place < len(record.cells) and record.cells[place]
    ][:5000]
    notation = find_notation(cells, hints)
    if notation.values == "numbers" and not (notation.decimal_comma or hints.counts):
        refuse_thousands(cells, hints)
        if len(layout.names) < 2 and layout.separator in ", ":
            refuse_thousands(
                [(record.line, record.text.strip()) for record in layout.sample], hints
            )
    bare_commas = layout.separator == "," and not any("," in cell for _, cell in cells)
    return replace(notation, decimal_comma=False) if bare_commas else notation


def _describe(
    layout: Layout, choice: Choice | None, notation: Notation, reading: ReadingState
) -> None:
    if notation.decimal_comma:
        reading.describe("Decimal mark", "comma")
    if notation.hexadecimal:
        reading.describe("Digits", "hex, a number in each cell")
    if layout.header_line is not None:
        reading.describe("Header", f"line {layout.header_line}")
    if choice and (layout.names or choice.ignored):
        reading.describe("Columns used", listed(column.label for column in choice.used))
    if choice and choice.ignored:
        by_reason = defaultdict(list)
        for column, reason in choice.ignored:
            by_reason[reason].append(column.label)
        reasons = (f"{listed(labels)} ({reason})" for reason, labels in by_reason.items())
        reading.describe("Columns ignored", "; ".join(reasons))
    if layout.titles:
        title = layout.titles[0]
        reading.notes.append(
            f"Skipped {plural(len(layout.titles), 'line')} of text above the values, "
            f"from line {title.line}: {quoted(title.text.strip())}."
        )
    top = layout.sample[0]
    if not layout.names and top.cells == [str(at) for at in range(max(3, len(top.cells)))]:
        reading.notes.append(
            f"Line {top.line} counts up from 0 and was read as values. If a header, remove it."
        )
    if notation.double_zero:
        reading.notes.append(f"00 was read as the double-zero pocket, and numbered {DOUBLE_ZERO}.")

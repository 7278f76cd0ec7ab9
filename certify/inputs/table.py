"""Read text whose values stand in lines or columns."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from certify.inputs.assembly import assemble
from certify.inputs.cells import Cut, cut_cells, totals_under
from certify.inputs.columns import Choice, Column, choose, columns_of, folded, matches, unused
from certify.inputs.data import Data, Hints, ReadingState
from certify.inputs.faults import Fault, NoValues, counted, listed, plain, quoted
from certify.inputs.layout import SEPARATORS, Layout, find_layout
from certify.inputs.lengths import Lengths, picked, values_per_draw
from certify.inputs.limits import MAX_COLUMNS
from certify.inputs.notation import DOUBLE_ZERO, Notation, find_notation, refuse_thousands
from certify.inputs.ordering import Keys, in_order
from certify.inputs.ranges import find_scale
from certify.inputs.spool import Spool
from certify.inputs.text import Text
from certify.inputs.tokens import batches


def read_table(text: Text, form: str | None, reading: ReadingState) -> Data:
    """`form` is the name of the format, unless that depends on what the text turns out to hold."""
    hints = reading.hints
    layout = find_layout(text, decimal_commas=hints.range is None)
    choice = _choice(layout, hints)
    notation = _notation(layout, choice, hints)
    _describe(text, layout, choice, notation, reading)

    first = layout.sample[0]
    text.stream.read(first.offset)
    chunks: Iterable[bytes] = text.stream
    separator = layout.separator
    keys = Keys(choice.key.label, reading.scratch) if choice and choice.key else None
    if choice and _needs_cutting(layout, choice, notation):
        labels = {column.index: column.label for column in choice.used}
        key = choice.key.index if choice.key else None
        cut = Cut(separator, labels, *layout.cell_counts, key, totals_under(first.text, separator))
        chunks, separator = cut_cells(chunks, first.line, cut, keys.add if keys else None), "\t"

    spool, lengths = Spool(reading.scratch), Lengths()
    for batch in batches(chunks, first.line, separator, notation, hints.positions is not None):
        lengths.add(batch)
        spool.add(
            *picked(batch, hints.positions) if hints.positions else (batch.values, batch.runs)
        )
    if not spool.count:
        raise NoValues("the file holds no values. Ask for it again.")

    per_draw = _per_draw(lengths, choice, notation, reading)
    scale = find_scale(spool, notation.values, per_draw, reading, words=form == "dieharder")
    data = assemble(spool, scale, per_draw, form or _form(layout, notation, per_draw), reading)
    if choice:
        used, others = (tuple(c.label for c in each) for each in (choice.used, unused(choice)))
        data = replace(data, columns=used, unused_columns=others)
    if keys is None:
        return data
    if not hints.positions:
        lengths.require(lengths.usual, ", since --order-by needs rows of one length")
    order, how = keys.order()
    reading.describe("Order", f"by {plain(hints.order_by)}, read as {how}")
    return in_order(data, keys.written, order, spool.count // len(order), reading.scratch)


def _choice(layout: Layout, hints: Hints) -> Choice | None:
    """None if the lines are not a table, and everything on them is a value."""
    asked = bool(hints.columns) or hints.order_by is not None
    fewest, most = layout.cell_counts
    if most > MAX_COLUMNS:
        if asked:
            raise Fault(f"a table may have {MAX_COLUMNS:,} columns at most. Leave out --column.")
        return None
    if (
        len(hints.columns) == 1
        and hints.order_by is None
        and _heads_lines(layout, hints.columns[0])
    ):
        return None
    columns = columns_of(layout)
    if asked or layout.names:
        return choose(columns, hints)
    regular = sum(len(record.cells) == fewest for record in layout.sample)
    if 3 * regular < 2 * len(layout.sample) or len(layout.sample) == 1:
        _refuse_labels(layout, columns[0])
        return None
    return choose(columns, hints)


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
        return len(layout.names) > 1 and folded(" ".join(layout.names)) == folded(pattern)
    return bool(layout.titles) and matches(layout.titles[-1].text.strip().strip('"'), pattern)


def _needs_cutting(layout: Layout, choice: Choice, notation: Notation) -> bool:
    in_place = [column.index for column in choice.used] == list(range(len(choice.used)))
    quoted_commas = notation.decimal_comma and layout.separator == ","
    return bool(choice.ignored or choice.key or not in_place or quoted_commas)


def _notation(layout: Layout, choice: Choice | None, hints: Hints) -> Notation:
    places = [column.index for column in choice.used] if choice else None
    cells = [
        (record.line, record.cells[place])
        for record in layout.sample
        for place in places or range(len(record.cells))
        if place < len(record.cells) and record.cells[place]
    ][:5000]
    notation = find_notation(cells, hints)
    if notation.values == "numbers" and not notation.decimal_comma:
        refuse_thousands(cells, hints)
        if len(layout.names) < 2 and layout.separator in ", ":
            refuse_thousands(
                [(record.line, record.text.strip()) for record in layout.sample], hints
            )
    bare_commas = layout.separator == "," and not any("," in cell for _, cell in cells)
    return replace(notation, decimal_comma=False) if bare_commas else notation


def _per_draw(
    lengths: Lengths, choice: Choice | None, notation: Notation, reading: ReadingState
) -> int:
    hints = reading.hints
    if hints.bits and not (hints.range or hints.per_draw or hints.copies or hints.positions):
        if lengths.usual == 1 and lengths.mostly_equal and hints.format != "integers":
            lengths.require(1, "; if lines may hold several words, pass --format integers")
        return 1
    named_columns = choice is not None and len(choice.used) > 1 and bool(choice.used[-1].name)
    hands = notation.values == "cards" and lengths.mostly_equal and lengths.rows.total() > 1
    per_draw = values_per_draw(lengths, hints, named_columns or hands or hints.copies is not None)
    length = lengths.usual
    if hints.positions:
        first, last = hints.positions
        reading.describe("Positions", f"{first} to {last} of each row")
        length = last - first + 1
    if hints.ranges and length != per_draw:
        raise Fault(
            f"--range gives {per_draw} ranges, but the rows hold {counted(length, 'value')}. Give "
            "one range for each column, or choose the columns with --column."
        )
    if hints.ranges and not hints.positions:
        lengths.require(length, ", since each column has its own range")
    if length != per_draw or (len(lengths.rows) > 1 and not hints.positions):
        grouping = f"draws of {per_draw:,}" if per_draw > 1 else "single values"
        reading.describe("Rows", f"run together, and read as {grouping}")
        if (
            lengths.rows.total() > 1
            and lengths.mostly_equal
            and length % per_draw
            and per_draw % length
        ):
            reading.notes.append(
                f"Rows hold {length:,} values, so draws of {per_draw:,} straddle them. "
                "To take part of each row, pass --positions."
            )
    return per_draw


def _form(layout: Layout, notation: Notation, per_draw: int) -> str:
    if len(layout.names) > 1 or (per_draw > 1 and layout.separator != " "):
        return {"\t": "tsv", " ": "text"}.get(layout.separator, "csv")
    return "text"


def _describe(
    text: Text, layout: Layout, choice: Choice | None, notation: Notation, reading: ReadingState
) -> None:
    if text.separator is None or text.separator == ",":
        several = layout.cell_counts[1] > 1
        reading.describe("Separator", SEPARATORS[layout.separator] if several else "line ends")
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
            f"Skipped {counted(len(layout.titles), 'line')} of text above the values, "
            f"from line {title.line}: {quoted(title.text.strip())}."
        )
    top = layout.sample[0]
    if not layout.names and top.cells == [str(at) for at in range(max(3, len(top.cells)))]:
        reading.notes.append(
            f"Line {top.line} counts up from 0 and was read as values. If a header, remove it."
        )
    if notation.double_zero:
        reading.notes.append(f"00 was read as the double-zero pocket, and numbered {DOUBLE_ZERO}.")

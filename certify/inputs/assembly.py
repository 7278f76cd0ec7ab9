"""From the pieces that workers read of a table to its data sets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from certify.inputs.columns import unused
from certify.inputs.data import Data, ReadingState, RowFile, Rows
from certify.inputs.draws import DrawParser, DrawsPiece
from certify.inputs.faults import Fault, NoValues, plain
from certify.inputs.layout import Layout
from certify.inputs.lengths import Lengths, values_per_draw
from certify.inputs.ordering import check_size, in_order
from certify.inputs.planning import TablePlan
from certify.inputs.ranges import ColumnRows, Scale, ScaledRows, check_range, find_scale
from certify.inputs.spool import Spool
from certify.inputs.tables import SAMPLE_ROWS
from certify.inputs.where import left_out
from certify.scratch.files import File
from certify.scratch.workspace import Workspace
from reports.wording import plural


def assemble(plan: TablePlan, workspace: Workspace) -> list[Data]:
    """One data set, or with a range for each column, one for each."""
    reading, hints, parser, choice = plan.reading, plan.reading.hints, plan.scan.parser, plan.choice
    assert isinstance(parser, DrawParser)
    if hints.counts:
        return [_counted(plan, parser)]
    pieces: list[tuple[int, DrawsPiece]] = plan.scan.pieces
    gaps = (*_left_out(plan, parser),)
    spool = Spool([replace(piece.spool, line=line) for line, piece in pieces if piece.spool])
    lengths = Lengths((line, each) for line, piece in pieces for each in piece.lengths)
    per_draw = _per_draw(lengths, plan, parser) if plan.layout else hints.per_draw or 1
    used = tuple(column.label for column in choice.used) if choice else ()
    labels = used if len(used) == per_draw else [f"value {n + 1}" for n in range(len(hints.ranges))]
    if (values := parser.notation.values) == "numbers":
        check_range(spool, hints, labels, in_words=not plan.layout)
    elif hints.ranges:
        raise Fault(f"it holds {values}, which need no --range. Leave it out.")
    scale = find_scale(spool, values, per_draw, reading, bool(plan.promised or not plan.layout))
    if scale.bits is None and (spare := spool.count % per_draw):
        raise Fault(
            f"the last draw has {plural(spare, 'value')}, not {per_draw:,}. "
            "Check --per-draw; if the file was cut short, ask for it again.",
            spool.line(spool.count - 1) if plan.layout else None,
        )
    if plan.promised and plan.promised[0] != spool.count:
        cause = f"the header promises {plan.promised[0]:,} values, but {spool.count:,} follow"
        raise Fault(f"{cause}. Ask for the whole file, or correct the count.", plan.promised[1])
    per_draw, words = 1 if scale.bits else per_draw, scale.words_per_value
    rows, count = ScaledRows(spool, scale, hints, per_draw), spool.count * words // per_draw
    form = plan.form or _form(plan.layout, per_draw)
    data = data_of(rows, count, scale, per_draw, form, reading)
    data = replace(data, columns=used, left_out=gaps, on_workers=workspace.shared)
    if choice:
        data = replace(data, unused_columns=tuple(column.label for column in unused(choice)))
    if plan.scan.table.unit == "line":
        data = replace(data, line_at=lambda value: spool.line(value // words))
    if parser.key:
        data = _ordered(data, lengths, plan, parser.key[2], workspace)
    return (
        [_column(data, n, hints.ranges[n], label) for n, label in enumerate(labels)]
        if hints.ranges
        else [data]
    )


def _counted(plan: TablePlan, parser: DrawParser) -> Data:
    (low, high), scan, found = parser.hints.range or (0, 0), plan.scan, Counter[int]()
    for _, piece in scan.pieces:
        found.update(piece.counts)
    if not (total := found.total()):
        raise Fault("every count is 0. Ask for the file again.")
    counts, no_rows = [found[n] for n in range(low, high + 1)], Rows(File("", 0), "u1", (1,), 0)
    scale = Scale(low, len(counts), "declared")
    data = data_of(no_rows, total, scale, 1, plan.form or "csv", plan.reading)
    rows = [left_out(parser.hints.where, scan.left_out)] if scan.conditions else []
    return replace(data, counts=(*counts,), columns=(*parser.used.values(),), left_out=(*rows,))


def _left_out(plan: TablePlan, parser: DrawParser) -> Iterator[str]:
    """Sentences for page one. A column may begin late, but after that it can have no gaps."""
    unit = plan.scan.table.unit
    label, *_ = parser.used.values()
    pieces: list[tuple[int, DrawsPiece]] = plan.scan.pieces
    if (first := next((n for n, (_, piece) in enumerate(pieces) if piece.spool), None)) is None:
        raise NoValues("the file holds no values. Ask for it again.")
    for line, piece in pieces[first + 1 :]:
        if piece.blank:
            raise Fault(parser.missing(label), line + piece.first_line)
    if totals := pieces[-1][1].totals:
        raise totals.below(pieces[-1][0])
    if plan.scan.conditions:
        yield left_out(parser.hints.where, plan.scan.left_out)
    if blank := sum(piece.blank for _, piece in pieces):
        yield f"the first {plural(blank, 'row')} had nothing under {label}."
    for place, column in parser.watched.items():
        if late := [
            (p.late[place][0], line + p.late[place][1]) for line, p in pieces if place in p.late
        ]:
            held = f"holds {plural(sum(count for count, _ in late), 'draw')} from {unit}"
            yield f"{column} {held} {late[0][1]}, which were not tested."


def _ordered(
    data: Data, lengths: Lengths, plan: TablePlan, are_dates: bool, workspace: Workspace
) -> Data:
    if not plan.reading.hints.positions:
        lengths.require(lengths.usual, ", since --order-by needs rows of one length")
    count, values = lengths.rows.total(), data.count * data.per_draw
    check_size(count, data.rows.read(0, 1).nbytes * data.count)
    keys = [(line, piece.keys) for line, piece in plan.scan.pieces if piece.keys]
    rows, order, written, how = workspace.start(
        in_order, data.rows, values, keys, are_dates, workspace.scratch
    )()
    plan.reading.describe("Order", f"by {plain(plan.reading.hints.order_by)}, read as {how}")
    length = values // count
    return replace(
        data,
        rows=rows,
        line_at=lambda at: data.line_at(int(order.read(at // length, 1)[0]) * length + at % length),
        key_at=lambda at: str(written.read(at // length, 1)[0].decode(errors="replace")),
    )


def _column(data: Data, place: int, bounds: tuple[int, int], label: str) -> Data:
    return replace(
        data,
        rows=ColumnRows(data.rows, place, bounds[0] - data.low, bounds[1] - bounds[0]),
        low=bounds[0],
        size=bounds[1] - bounds[0] + 1,
        per_draw=1,
        description=[*data.description, ("This data set", label)],
        line_at=lambda at: data.line_of(at, place),
        key_at=data.key_of,
        column=label,
    )


def data_of(
    rows: RowFile, count: int, scale: Scale, per_draw: int, form: str, reading: ReadingState
) -> Data:
    """The file's size and checksums are left for later."""
    bits = scale.word_bits
    reading.describe("Values", _in_words(scale, reading))
    return Data(
        name=reading.name,
        kind="raw" if bits else "draws",
        rows=rows,
        count=count,
        bits=bits,
        endian=reading.hints.endian,
        low=scale.low,
        size=2**bits if bits else scale.size,
        per_draw=per_draw,
        range_source=scale.source,
        values=scale.values,
        coarse=scale.coarse,
        format=form,
        description=reading.description,
        notes=reading.notes,
    )


def _in_words(scale: Scale, reading: ReadingState) -> str:
    if scale.values == "cards":
        return "named cards"
    if scale.coarse:
        return "floats in [0, 1), each scaled by 2^53 and rounded down"
    if scale.values == "floats":
        return f"floats in [0, 1) with {plural(len(str(scale.size)) - 1, 'decimal place')}"
    if scale.bits is None:
        return "named outcomes" if reading.hints.values else "whole numbers"
    words = f"{scale.bits}-bit words"
    if scale.bits != scale.word_bits:
        first = "least" if reading.hints.endian == "little" else "most"
        words += f", split into {scale.word_bits}-bit words, the {first} significant first"
    if reading.hints.bits is None and scale.source == "implied":
        words += ", since they fill that width"
    return words


def _per_draw(lengths: Lengths, plan: TablePlan, parser: DrawParser) -> int:
    reading, hints, choice, notation = plan.reading, parser.hints, plan.choice, parser.notation
    if hints.bits and not (hints.range or hints.per_draw or hints.copies or hints.positions):
        if lengths.usual == 1 and lengths.mostly_equal and hints.format != "integers":
            lengths.require(1, "; if lines may hold several words, pass --format integers")
        return 1
    named_columns = choice is not None and len(choice.used) > 1 and bool(choice.used[-1].name)
    hands = notation.values == "cards" and lengths.mostly_equal and lengths.rows.total() > 1
    # A column that begins late must not turn a table into a stream.
    table = bool(choice and len(choice.used[0].cells) > SAMPLE_ROWS / 2 and len(lengths.rows) == 2)
    known = named_columns or hands or table or hints.copies is not None
    per_draw = values_per_draw(lengths, hints, known)
    length = lengths.usual
    if hints.positions:
        first, last = hints.positions
        reading.describe("Positions", f"{first} to {last} of each row")
        if lengths.mostly_equal and (other := lengths.first_unlike(length)):
            rows, unit = lengths.rows.total() - lengths.rows[length], plan.scan.table.unit
            reading.notes.append(
                f"{plural(rows, 'row')} did not have the usual {length:,} values. The first has "
                f"{other[1]:,}, on {unit} {other[0]}."
            )
        length = last - first + 1
    if hints.ranges and length != per_draw:
        raise Fault(
            f"--range gives {per_draw} ranges, but the rows hold {plural(length, 'value')}. Give "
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


def _form(layout: Layout | None, per_draw: int) -> str:
    if layout and (len(layout.names) > 1 or (per_draw > 1 and layout.separator != " ")):
        return {"\t": "tsv", " ": "text"}.get(layout.separator, "csv")
    return "text"

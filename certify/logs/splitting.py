"""Sorts an export's rows by table, with their cells as they were. Each is then read as a log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from certify.inputs.arrow import Arrow, pa
from certify.inputs.cells import RowBatch, as_text, strings
from certify.inputs.conventions import Convention
from certify.inputs.tables import FileTable, Span
from certify.logs.export_layout import IGNORED, table_name
from certify.logs.packed_text import Packed, packed, unpacked
from certify.logs.translation import Translation
from certify.scratch.files import File, Scratch

MOST_TABLES = 5000
_PIECE_ROWS, _PIECE_BYTES, _BATCH_ROWS = 1 << 18, 1 << 26, 1 << 16


class Share(NamedTuple):
    """One table's rows in a piece: a record batch of Arrow's, with their lines and the columns that
    are not text; and then the lengths and the bytes of the text."""

    offset: int
    rows: int
    first_line: int
    starts: tuple[int, ...]
    """Of the lengths, and of each column of text; and its end."""

    @property
    def size(self) -> int:
        return self.starts[-1]


@dataclass(frozen=True)
class SplitPiece:
    content: Any
    """Buffers, until they are stored as a file."""
    schema: bytes
    shares: dict[str, Share]
    ignored: int
    """Transactions that the layout leaves out."""


@dataclass(frozen=True)
class Splitter:
    translation: Translation
    kept: tuple[int, ...]
    """The columns that some table's game could read."""
    names: tuple[str, ...]
    """Of all the file's columns."""

    @property
    def places(self) -> list[int]:
        return sorted({*self.kept, *self.translation.places})

    def pieces(
        self, batches: Iterator[RowBatch], dates: Convention, decimals: Convention
    ) -> Iterator[SplitPiece]:
        numbers: dict[str, int] = {}
        held, tables, count, size = list[Arrow](), list[Any](), 0, 0
        for batch in batches:
            columns = {str(n): _plain(batch.columns[n]) for n in self.kept}
            rows = pa.record_batch(columns | {"line": batch.lines.astype(np.uint32)})
            full = count >= _PIECE_ROWS or size >= _PIECE_BYTES
            if held and (full or rows.schema != held[0].schema):
                yield _piece(held, np.concatenate(tables), numbers)
                held, tables, count, size = [], [], 0, 0
            held.append(rows)
            tables.append(self._tables(batch, numbers))
            count, size = count + len(rows), size + rows.nbytes
        if held:
            yield _piece(held, np.concatenate(tables), numbers)

    def _tables(self, batch: RowBatch, numbers: dict[str, int]) -> Any:
        """By row: its table's number, or MOST_TABLES for a transaction that is ignored."""
        tables = np.full(len(batch.lines), MOST_TABLES, np.int16)
        kept = np.ones(len(batch.lines), bool)
        if (own := self.translation.layout.transactions) and own.ignore:
            types = self.translation.cells(batch, "type")
            kept = types.each(lambda text: own.kinds.get(text.casefold()) != IGNORED, bool, True)
            if not len((batch := batch.only(np.flatnonzero(kept))).lines):
                return tables
        if "table" not in self.translation.origins:
            tables[kept] = numbers.setdefault("", 0)
            return tables
        distinct, codes = self.translation.cells(batch, "table").distinct()
        names = map(table_name, strings(distinct.text))
        found = np.array([numbers.setdefault(name, len(numbers)) for name in names])
        if len(numbers) > MOST_TABLES:
            complaint = f"is one of over {MOST_TABLES:,}. To leave them out, pass --map table="
            raise distinct.fault(int(found.argmax()), complaint)
        tables[kept] = found.take(codes)
        return tables

    def stored(self, piece: SplitPiece, scratch: Scratch) -> SplitPiece:
        return replace(piece, content=scratch.write(piece.content))


def _plain(array: Arrow) -> Arrow:
    """A dictionary would have to be stored apart, and so would the gaps in a column of text."""
    is_text = pa.types.is_string(array.type) or "dictionary" in str(array.type)
    return as_text(array) if is_text else array


def _sorted_by_type(schema: Any) -> tuple[list[str], Any]:
    """The names of the columns of text, and the schema of the others."""
    texts = [each.name for each in schema if pa.types.is_string(each.type)]
    return texts, pa.schema([each for each in schema if each.name not in texts])


def _piece(held: list[Arrow], tables: Any, numbers: dict[str, int]) -> SplitPiece:
    order, counts = np.argsort(tables, kind="stable"), np.bincount(tables, None, MOST_TABLES + 1)
    edges, (texts, others) = [0, *counts.cumsum().tolist()], _sorted_by_type(held[0].schema)
    spans = {name: (edges[n], edges[n + 1]) for name, n in numbers.items() if counts[n]}
    rows = pa.concat_batches([each.select(others.names) for each in held]).take(order)
    groups, lines = [order[a:b] for a, b in spans.values()], rows["line"].to_numpy()
    packs = packed([[each[name] for each in held] for name in texts], groups)
    buffers, shares, offset = [], {}, 0
    for (name, (start, stop)), text in zip(spans.items(), packs, strict=True):
        batch = rows.slice(start, stop - start).serialize()
        starts = batch.size, *(batch.size + text.lengths.nbytes + at for at in text.edges)
        buffers += [batch, text.lengths, text.text]
        shares[name] = Share(offset, stop - start, int(lines[start]), starts)
        offset += starts[-1]
    schema = held[0].schema.serialize().to_pybytes()
    return SplitPiece(buffers, schema, shares, int(counts[MOST_TABLES]))


class Excerpt(NamedTuple):
    file: File
    schema: bytes
    share: Share
    line: int
    """What to add to its lines."""


@dataclass(frozen=True, kw_only=True)
class SplitTable(FileTable):
    """One table's rows of one file. Its spans count excerpts."""

    excerpts: Sequence[Excerpt] = field(repr=False)

    @classmethod
    def of(cls, name: str, names: Sequence[str], excerpts: Sequence[Excerpt]) -> "SplitTable":
        schemas: dict[bytes, bytes] = {}  # so that each is pickled only once
        excerpts = [e._replace(schema=schemas.setdefault(e.schema, e.schema)) for e in excerpts]
        file = File("", sum(each.share.size for each in excerpts))
        return cls(name=name, file=file, stop=len(excerpts), names=(*names,), excerpts=excerpts)

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        own = self.excerpts[span.start : span.stop]
        lots = np.cumsum([each.share.rows for each in own]) // _BATCH_ROWS
        lots[1:] += 1  # the first alone is enough for a glance at the table
        for _, lot in groupby(zip(lots, own, strict=True), lambda pair: (pair[0], pair[1].schema)):
            excerpts = [each for _, each in lot]
            texts, others = _sorted_by_type(pa.ipc.read_schema(pa.py_buffer(excerpts[0].schema)))
            batches, packs = zip(*(_loaded(each, others) for each in excerpts), strict=True)
            rows = pa.concat_batches(batches)
            columns = {
                n: unpacked(packs, texts.index(str(n))) if str(n) in texts else rows[str(n)]
                for n in places
            }
            added = np.repeat([e.line for e in excerpts], [e.share.rows for e in excerpts])
            yield RowBatch(columns, rows["line"].to_numpy() + added)


def _loaded(excerpt: Excerpt, schema: Any) -> tuple[Arrow, Packed]:
    offset, rows, _, (first, *edges) = excerpt.share
    content, width = excerpt.file.read(offset, excerpt.share.size), len(edges) - 1
    each = (edges[0] - first) // (rows * width) if width else 1
    lengths = content[first : edges[0]].view(f"u{each}").reshape(width, rows)
    batch = pa.ipc.read_record_batch(pa.py_buffer(content[:first]), schema)
    return batch, Packed(lengths, content, edges)

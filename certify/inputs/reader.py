"""From files to data sets: unpack them, plan how to read each table, read, and assemble."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from certify.errors import InputError
from certify.inputs.assembly import assemble
from certify.inputs.data import Data, Hints, Rows
from certify.inputs.faults import Fault, blamed_on, listed, plain
from certify.inputs.forms import prepare
from certify.inputs.limits import MAX_DRAW, MAX_VALUE_BITS
from certify.inputs.opening import open_sources
from certify.inputs.planning import TablePlan
from certify.inputs.scanning import Progress, read_tables
from certify.inputs.sources import Source
from certify.scratch.workspace import Workspace

PASSED_OVER = "Not read, because the names are not those of data"


def read_sources(
    name: str,
    sources: Sequence[Source],
    documents: Sequence[str],
    hints: Hints,
    workspace: Workspace,
    progress: Progress | None = None,
) -> list[Data]:
    """One data set for each file, member of an archive, or sheet. With a range for each column,
    one for each column of those.

    `documents` came with the files, and are not data. The values are kept in the workspace, which
    must outlive their use. `progress` is told how many bytes are done, and of how many.
    """
    _check(hints)
    passed_over = list(documents)
    opened = open_sources(sources, hints, workspace, partial(prepare, hints))
    plans = [
        (s, plan.scan) for s, own in opened for plan in own.tables if isinstance(plan, TablePlan)
    ]
    read_tables(plans, workspace, progress or (lambda done, total: None))
    found: list[Data] = []
    for source, own in opened:
        sets: list[Data] = []
        for each in own.tables:
            if isinstance(each, TablePlan):
                with blamed_on(each.scan.table.name, each.scan.table.unit):
                    sets += assemble(each, workspace)
            else:
                sets.append(_in_place(each, source, workspace))
        books = [data.name.rpartition(", sheet ")[0] for data in sets[:: len(hints.ranges) or 1]]
        size, sums = source.file.size, source.checksums()
        sums = {kind: sums[kind] for kind in ("sha256", *hints.checksums)}
        found += [replace(e, name=_name(e, books), file_size=size, checksums=sums) for e in sets]
        passed_over += own.passed_over
        if sheets := [plain(sheet.title) for sheet in own.other_sheets]:
            with blamed_on(source.name):
                if not sets:
                    raise Fault("no sheet holds numbers or cards. Ask for the file again.")
            sets[0].notes.append(f"Sheets without values were not read: {listed(sheets)}.")
    if not found:
        with blamed_on(name):
            raise Fault("there are no data files in it. Check the name, or ask for it again.")
    if passed_over:
        names = listed(plain(name, 200) for name in passed_over)
        found[0].notes.append(f"{PASSED_OVER}: {names}.")
    return found


def _in_place(data: Data, source: Source, workspace: Workspace) -> Data:
    """Raw words are read where they lie, and checked against the first reading of their source."""
    if isinstance(data.rows, Rows) and data.rows.file.url == source.file.url:
        return replace(
            data, rows=replace(data.rows, file=source.file), on_workers=source.on_workers
        )
    return replace(data, on_workers=workspace.shared)


def _name(data: Data, books: list[str]) -> str:
    """A sheet goes by its workbook's name, unless that has several."""
    if "Sheet" not in dict(data.description):
        return data.name
    book, _, sheet = data.name.rpartition(", sheet ")
    return f"{book}/{sheet}" if books.count(book) > 1 else book


def _check(hints: Hints) -> None:
    """The limits that a `Declaration` does not check itself."""
    if (bits := hints.bits) is not None and not (
        1 <= bits <= 64 or (64 < bits <= MAX_VALUE_BITS and bits % 8 == 0)
    ):
        raise InputError(f"--bits {bits}: give 1 to 64, or a multiple of 8 up to {MAX_VALUE_BITS}.")
    if hints.range and not 0 < hints.range[1] - hints.range[0] < 2**MAX_VALUE_BITS:
        raise InputError(f"--range must hold from 2 to 2^{MAX_VALUE_BITS} values.")
    if hints.per_draw is not None and not 1 <= hints.per_draw <= MAX_DRAW:
        raise InputError(f"--per-draw must be from 1 to {MAX_DRAW:,}, not {hints.per_draw}")
    if hints.positions and not 1 <= hints.positions[0] <= hints.positions[1] <= MAX_DRAW:
        raise InputError("--positions: write A..B, counting from 1, as in 1..5")

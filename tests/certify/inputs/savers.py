"""Values written out as vendors write them."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from certify.inputs.reader import read_sources
from certify.jobs.verify.delivery import open_declared
from certify.pipeline.declaration import Declaration
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace


def workspace(folder):
    (folder / "scratch").mkdir(exist_ok=True)
    return Workspace(Scratch(str(folder / "scratch")))


def data_sets_at(location, hints, folder, progress=None):
    """Opened and read as `certify verify` does. The scratch folder is made in `folder`."""
    declared = Declaration(file=location, **dict.fromkeys(hints.checksums, ""))
    (files,) = open_declared([declared], own := workspace(folder))
    return read_sources(declared.path, files.sources, files.documents, hints, own, progress)


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def column(values):
    return "".join(f"{value}\n" for value in values)


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=7)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)

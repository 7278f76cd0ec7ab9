"""The picture of a signature on page one: who signed, and when.

It follows from the certificate and the time alone, and uses only the built-in fonts. So a replay on
any machine can set it again, and tell it from a picture that says something else.
"""

import io
import json
import re
import warnings
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import typst
from asn1crypto import x509
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import BasePdfFileWriter, PageObject, PdfFileWriter
from pyhanko.sign import fields

from reports.pdf import SIGNATURE_BOX
from reports.signature import tags
from reports.signature.certificates import name_in, same_person
from reports.wording import printable

FIELD = "Authorised"
_TEMPLATE = Path(__file__).with_name("stamp.typ")
_STANDARDS: Any = ["a-3b"]
_LONGEST_NAME = 64
"""X.509's limit for a common name."""
_NOT_LATIN = re.compile("[^ -~\xa0-\u017f\u2026]")
_UNSEEN = {"/V", "/P", "/StructParent"}
"""The keys of a field that lead to its signature and its place, and draw nothing."""


def add_field(
    writer: BasePdfFileWriter, certificate: x509.Certificate, time: datetime, signatory: str | None
) -> None:
    """An empty signature field with its stamp, in the box that page one leaves free."""
    page = writer.find_page_for_modification(0)[0]
    tags.tag_field(writer, page, _stamped_field(writer, certificate, time, signatory))


def is_in_its_box(field: Any) -> bool:
    page = _first_page(field.container_ref.pdf)
    on_page = [each.reference for each in page["/Annots"]] if "/Annots" in page else []
    return field.container_ref in on_page and _alike(list(_box(page)), field.get("/Rect"))


def is_genuine(
    field: Any, certificate: x509.Certificate, time: datetime, signatory: str | None
) -> bool:
    """Whether a signed field is, in all that can be seen, the one that `add_field` makes."""
    paper = _first_page(field.container_ref.pdf)["/MediaBox"]
    blank = PdfFileWriter()
    blank.insert_page(PageObject([], paper))
    with warnings.catch_warnings(action="ignore"):
        expected = _stamped_field(blank, certificate, time, signatory).get_object()
    return _alike(*({k: each[k] for k in each if k not in _UNSEEN} for each in (expected, field)))


def _first_page(pdf: Any) -> Any:
    return pdf.find_page_for_modification(0)[0].get_object()


def _box(page: Any) -> tuple[int, int, int, int]:
    right, bottom = round(page["/MediaBox"][2]) - SIGNATURE_BOX["right"], SIGNATURE_BOX["bottom"]
    return right - SIGNATURE_BOX["width"], bottom, right, bottom + SIGNATURE_BOX["height"]


def _stamped_field(
    writer: BasePdfFileWriter, certificate: x509.Certificate, time: datetime, signatory: str | None
) -> Any:
    name, when = name_in(certificate), f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    name = printable(name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…")
    _, reference = fields.prepare_sig_field(
        FIELD, writer.root, writer, box=_box(_first_page(writer))
    )
    picture = PdfFileReader(io.BytesIO(_picture(name, when, signatory)))
    field = reference.get_object()
    field["/AP"] = generic.DictionaryObject({"/N": writer.import_page_as_xobject(picture)})
    field["/TU"] = generic.TextStringObject(f"Digitally signed by {name}, {when}")
    return reference


def _picture(name: str, when: str, signatory: str | None) -> bytes:
    def made(shown: str) -> bytes:
        stamp = json.dumps({"name": shown, "time": when, **SIGNATURE_BOX})
        return bytes(
            typst.compile(
                _TEMPLATE,
                sys_inputs={"stamp": stamp},
                ignore_system_fonts=True,
                pdf_standards=_STANDARDS,
            )
        )

    try:
        return made(name)
    except typst.TypstError:  # under PDF/A, a character that no font has is an error
        if signatory and same_person(name, signatory):
            return made("the signatory named here")  # beside the box, in the report's own fonts
    warnings.warn(
        f"the stamp's fonts lack some characters of {name}, so it shows their code points",
        stacklevel=2,
    )
    return made(_NOT_LATIN.sub(lambda found: f"<U+{ord(found[0]):04X}>", name))


def _alike(ours: Any, theirs: Any) -> bool:
    """Of two PDF objects, whatever their numbers. It goes no deeper than `ours`, which is sound."""
    ours, theirs = (
        each.get_object() if isinstance(each, generic.IndirectObject) else each
        for each in (ours, theirs)
    )
    if isinstance(ours, dict):
        return (
            isinstance(theirs, dict)
            and ours.keys() - {"/Length"} == theirs.keys() - {"/Length"}
            and getattr(ours, "encoded_data", None) == getattr(theirs, "encoded_data", None)
            and all(_alike(ours[key], theirs[key]) for key in ours.keys() - {"/Length"})
        )
    if isinstance(ours, list):
        return (
            isinstance(theirs, list) and len(ours) == len(theirs) and all(map(_alike, ours, theirs))
        )
    return bool(ours == theirs)

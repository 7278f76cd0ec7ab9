"""What was added to a report after it was made. Only signatures may be, and none may hide anything.

A PDF is changed by appending an update, which leaves earlier signatures valid. pyHanko lets an
update's signature show any picture anywhere, and does not look at the first signature's update.
"""

import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typst
from pyhanko.pdf_utils.generic import IndirectObject
from pyhanko.pdf_utils.reader import PdfFileReader

from reports.signature import tags

_Box = tuple[float, float, float, float]
_NO_SIGNATURE = "something other than a signature has been added to it"
_END = b"%%EOF"
_LONGEST_SIDE = 1000
"""In points. No paper of ours is larger."""
_OBJECT = re.compile(rb"(?<!\d)(\d{1,10})\s+\d+\s+obj")


def as_made(pdf: bytes) -> bytes:
    """The file without its updates."""
    reader = PdfFileReader(io.BytesIO(pdf))
    if reader.xrefs.total_revisions == 1:
        return pdf
    return pdf[: pdf.index(_END, reader.xrefs.get_startxref_for_revision(0)) + len(_END)]


def changes_seen(pdf: bytes, trusted_fields: Sequence[Any], own_field: Any = None) -> list[str]:
    """Each way in which the updates change what a reader sees. A trusted signer, whose field is
    among `trusted_fields`, may put a stamp where the page was empty. So may any signer in
    `own_field`, whose stamp the caller has found to be certify's own."""
    reader, original = PdfFileReader(io.BytesIO(pdf)), as_made(pdf)
    if original == pdf:
        return []
    made = PdfFileReader(io.BytesIO(original))
    if _rewrites_content(made, reader) or _has_unlisted_objects(reader, pdf[len(original) :]):
        return [_NO_SIGNATURE]
    changes = []
    pages = zip(_pages(made.root["/Pages"]), _pages(reader.root["/Pages"]), strict=True)
    for number, (old, new) in enumerate(pages, 1):
        known, taken = _annotations(old), list[_Box]()
        for stamp in (each for key, each in _annotations(new).items() if key not in known):
            left, bottom, right, top = box = _box(stamp)
            if stamp["/Subtype"] != "/Widget":
                return [_NO_SIGNATURE]
            if left == right and bottom == top:
                continue
            allowed = stamp.container_ref in (own_field, *trusted_fields)
            if not _is_blank(original, number, box) or any(_overlap(box, b) for b in taken):
                changes.append(f"a signature's picture covers part of page {number}")
            elif not allowed and _parent(stamp) not in trusted_fields:
                changes.append(
                    f"a picture has been added to page {number}, by no signer that leads to --trust"
                )
            taken.append(box)
    return changes


def _rewrites_content(made: Any, now: Any) -> bool:
    """Whether an object of the report has changed, other than as signing changes it."""
    if now.root_ref != made.root_ref or "/XFA" in _entry(now.root, "/AcroForm"):
        return True
    if not tags.only_fields_tagged(made, now):
        return True
    pages = list(_pages(made.root["/Pages"]))
    may_change = {page.container_ref: {"/Annots"} for page in pages} | tags.changed_by_tagging(made)
    may_change[made.root_ref] = {"/AcroForm", "/DSS", "/Extensions", "/Perms", "/Version"}
    unseen = [_entry(made.root, "/Metadata"), _entry(made.trailer_view, "/Info")]
    replaceable = {each.container_ref for each in unseen if each}
    # A page's list of annotations may be an object of its own. What it gains is checked elsewhere.
    lists = (page.raw_get("/Annots") for page in pages if "/Annots" in page)
    replaceable |= {each.reference for each in lists if isinstance(each, IndirectObject)}
    own = {reference.idnum for reference in made.xrefs.explicit_refs_in_revision(0)}
    for revision in range(1, now.xrefs.total_revisions):
        for reference in now.xrefs.explicit_refs_in_revision(revision) - replaceable:
            if reference.idnum not in own:
                continue
            if reference not in may_change:
                return True
            old, new = (dict.items(each.get_object(reference)) for each in (made, now))
            kept = [
                {k: v for k, v in each if k not in may_change[reference]} for each in (old, new)
            ]
            if kept[0] != kept[1]:
                return True
    return False


def _entry(dictionary: Any, key: str) -> Any:
    """`get` would not follow a reference."""
    return dictionary[key] if key in dictionary else {}  # noqa: SIM401


def _has_unlisted_objects(reader: PdfFileReader, updates: bytes) -> bool:
    """pyHanko reads only the objects that an update's index lists. A viewer that finds fault with
    the index rebuilds it from all that it can find, and so could show other pages."""
    listed = Counter(
        reference.idnum
        for revision in range(1, reader.xrefs.total_revisions)
        for reference in reader.xrefs.explicit_refs_in_revision(revision)
    )
    return bool(Counter(map(int, _OBJECT.findall(updates))) - listed)


def _pages(node: Any) -> Iterator[Any]:
    if "/Kids" in node:
        for child in node["/Kids"]:
            yield from _pages(child.get_object())
    else:
        yield node


def _annotations(page: Any) -> dict[int, Any]:
    """By object number."""
    return {each.idnum: each.get_object() for each in _entry(page, "/Annots")}


def _parent(stamp: Any) -> Any:
    return stamp.raw_get("/Parent").reference if "/Parent" in stamp else None


def _box(stamp: Any) -> _Box:
    """A PDF may give any two opposite corners."""
    x0, y0, x1, y1 = (float(each.get_object()) for each in stamp["/Rect"])
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _overlap(one: _Box, other: _Box) -> bool:
    return all(one[side] < other[side + 2] and other[side] < one[side + 2] for side in (0, 1))


def _is_blank(pdf: bytes, page: int, box: _Box) -> bool:
    """Whether nothing is printed in this box: left, bottom, right and top, in points from the
    page's lower left corner."""
    left, bottom, right, top = (min(max(each, 0), _LONGEST_SIDE) for each in box)
    frame = f"#set page(margin: 0pt, width: {right - left + 1}pt, height: {top - bottom + 1}pt)\n"
    shown = f"""#context {{
        let whole = image("report.pdf", page: {page})
        let (width, height) = measure(whole)
        let sized = box(width: width, height: height, whole)
        place(bottom + left, dx: {-left:f}pt, dy: {bottom:f}pt, sized)
    }}"""
    with tempfile.TemporaryDirectory(prefix="certify-") as folder:
        (root := Path(folder)).joinpath("report.pdf").write_bytes(pdf)
        pictures = set()
        for source in (frame, frame + shown):
            (root / "box.typ").write_text(source)
            pictures.add(typst.compile(root / "box.typ", ignore_system_fonts=True, format="png"))
    return len(pictures) == 1

"""The PDF. Python decides what it says, as plain data; the Typst templates decide how it looks."""

import json
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import typst

from reports.issue import Issue
from reports.pdf.document import compose
from reports.results import Results
from reports.wording import printable

ISSUE = "issue.json"
SIGNATURE_BOX = {"right": 57, "bottom": 62, "width": 240, "height": 40}
"""Left empty on page one. In points, with `right` and `bottom` from the edges of the paper."""
_TEMPLATES = Path(__file__).with_name("templates")
_STANDARDS: Any = ["a-3b", "ua-1"]
# All but the Latin, Greek and Cyrillic letters and the marks that the built-in fonts surely have.
_RARE = re.compile(
    "[^ -~\xa0-\u017f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u045f"
    "\u2013\u2014\u2018\u2019\u201c\u201d\u2020\u2026\u20ac\u2212\u2660-\u2667]"
)


def attachment_names(count: int) -> list[str]:
    return ["results.json"] if count == 1 else [f"results-{n}.json" for n in range(1, count + 1)]


def render(documents: Sequence[bytes], issue: Issue) -> tuple[bytes, bool]:
    """From the bytes of each results.json, which are attached as they are."""
    files = dict(zip(attachment_names(len(documents)), documents, strict=True))
    files[ISSUE] = issue.to_json().encode()
    document = compose([Results.model_validate_json(each) for each in documents], issue)
    return typeset(document, files, issue.date, issue.details.images)


def typeset(
    document: dict[str, Any], attached: dict[str, bytes], date: datetime, images: dict[str, bytes]
) -> tuple[bytes, bool]:
    """Tagged PDF/A-3b. The same input gives the same bytes. The second value says whether that
    holds on any machine, which it does unless the text needs a font from this one."""
    document = _each_text(
        document | {"attached": list(attached), "images": list(images), "signature": SIGNATURE_BOX},
        printable,
    )
    with _typst_root(attached | images) as root:

        def made(content: Any, system_fonts: bool) -> bytes:
            pdf = typst.compile(
                root / "report.typ",
                root=root,
                sys_inputs={"document": json.dumps(content)},
                ignore_system_fonts=not system_fonts,
                pdf_standards=_STANDARDS,
                timestamp=date,
            )
            return bytes(pdf)

        if not _RARE.search(json.dumps(document, ensure_ascii=False)):
            return made(document, False), True
        for system_fonts in (False, True):
            try:
                return made(document, system_fonts), not system_fonts
            except typst.TypstError:
                continue  # under PDF/A, a character that no font has is an error
        warnings.warn(
            "the report holds characters that no installed font has, and shows their code points "
            "instead. Install a font that has them, such as Noto Sans CJK, or name one as `font` "
            "in the details. Then issue the report again with `certify report --amend`.",
            stacklevel=2,
        )
        spelt = _each_text(document, lambda text: _RARE.sub(lambda m: f"<U+{ord(m[0]):04X}>", text))
        return made(spelt, False), False


def logo_fault(image: bytes) -> str | None:
    source = '#set document(title: "t")\n#image(read("logo", encoding: none), alt: "a")'
    with _typst_root({"logo": image, "trial.typ": source.encode()}) as root:
        try:
            typst.compile(
                root / "trial.typ", root=root, ignore_system_fonts=True, pdf_standards=_STANDARDS
            )
        except typst.TypstError as error:
            return f"{str(error).splitlines()[0]}. Use a PNG, JPEG or SVG image."
    return None


@contextmanager
def _typst_root(files: dict[str, bytes]) -> Iterator[Path]:
    """A folder with the templates and these files. Typst can read nothing outside it."""
    with tempfile.TemporaryDirectory(prefix="certify-") as folder:
        for template in _TEMPLATES.glob("*.typ"):
            shutil.copyfile(template, Path(folder, template.name))
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        yield Path(folder)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value

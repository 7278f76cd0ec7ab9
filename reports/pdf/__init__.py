"""The PDF. Python decides what it says, as plain data; the Typst templates decide how it looks."""

import json
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typst

from reports.pdf.document import compose
from reports.results import Results
from reports.wording import printable

_TEMPLATES = Path(__file__).with_name("templates")
# All but the Latin, Greek and Cyrillic letters and the marks that the built-in fonts surely have.
_RARE = re.compile(
    "[^ -~\xa0-\u017f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u045f"
    "\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u20ac\u2212\u2660-\u2667]"
)


def render(results: Results) -> bytes:
    """Tagged PDF/A-3b with the results attached. The same results give the same bytes."""
    document = _each_text(compose(results), printable)
    if not _RARE.search(json.dumps(document, ensure_ascii=False)):
        return _compile(document, results, system_fonts=False)
    for system_fonts in (False, True):
        try:
            return _compile(document, results, system_fonts)
        except typst.TypstError:
            continue  # under PDF/A, a character that no font has is an error
    warnings.warn(
        "the report holds characters that no installed font has, and shows their code points "
        "instead. Install a font that has them, such as Noto Sans CJK.",
        stacklevel=2,
    )
    spelt = _each_text(document, lambda text: _RARE.sub(lambda m: f"<U+{ord(m[0]):04X}>", text))
    return _compile(spelt, results, system_fonts=False)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _compile(document: Any, results: Results, system_fonts: bool) -> bytes:
    pdf = typst.compile(
        _TEMPLATES / "report.typ",
        root=_TEMPLATES,
        sys_inputs={"document": json.dumps(document), "results": results.to_json()},
        ignore_system_fonts=not system_fonts,
        pdf_standards=["a-3b", "ua-1"],
        timestamp=results.finished,
    )
    return bytes(pdf)

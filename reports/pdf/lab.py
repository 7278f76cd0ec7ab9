"""What a report says in the lab's name: its letterhead, its people and its own words."""

import re
from collections.abc import Iterator
from typing import Any

from reports.details import Details, Person
from reports.pdf import blocks
from reports.pdf.blocks import Block

NOT_GIVEN = "(not given)"


def letterhead(details: Details) -> dict[str, Any]:
    """The keys of a document that come from the details."""
    return {
        "paper": {"a4": "a4", "letter": "us-letter"}[details.paper],
        "font": details.font,
        "author": details.lab.name or "certify",
        "signatory": person(details.signatory),
    }


def given(first: object, *more: object) -> str:
    return ", ".join(str(each) for each in (first, *more) if each) if first else NOT_GIVEN


def person(who: Person) -> str:
    return given(who.name, who.role)


def statement(details: Details) -> Iterator[Block]:
    yield blocks.heading("From the laboratory")
    yield blocks.facts(
        [
            ("Its method", given(details.method)),
            ("Tested by", person(details.tester)),
            ("Reviewed by", person(details.reviewer)),
            ("Data collected by", given(details.collected_by)),
            *([] if details.deviations else [("Deviations", NOT_GIVEN)]),
        ]
    )
    if details.deviations:
        yield blocks.label("Deviations from the method")
        yield from _prose(details.deviations)
    if details.software:
        yield blocks.label("The software tested, as the laboratory identified it")
        hashes = [(each.name, each.hash) for each in details.software]
        yield blocks.facts(hashes, code=[name for name, _ in hashes])
    for section in details.sections:
        yield blocks.heading(section.title, 2)
        yield from _prose(section.text)
    if details.opinions:
        yield blocks.heading("Opinions and interpretations", 2)
        yield blocks.note("These are the laboratory's opinions. They are not test results.")
        yield from _prose(details.opinions)


def _prose(text: str) -> Iterator[Block]:
    """Line breaks are kept, and nothing else in the text has a meaning."""
    for paragraph in re.split(r"\n\s*\n", text.strip().expandtabs(4)):
        yield blocks.lines(paragraph.splitlines())

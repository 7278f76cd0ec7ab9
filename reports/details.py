"""Who tested what, for whom. Nothing here is made up: what is not given shows as missing."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from reports.record import Record

Words = Annotated[str, Field(min_length=1, max_length=300)]
Prose = Annotated[str, Field(min_length=1, max_length=50_000)]
"""Plain text. A blank line starts a new paragraph."""
# The example's are in angle brackets. Copies of its earlier editions hold the others.
_PLACEHOLDER = re.compile(
    r"\s*(<[^<>]*>|Name of the (lab|client|product|signatory)|Its address|Their role"
    r"|EXAMPLE-001)?\s*"
)


class _Given(Record):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")


class Party(_Given):
    name: Words | None = None
    address: Words | None = None


class Lab(Party):
    accreditation: Words | None = Field(None, description="Its number, with the body that gave it")


class Product(_Given):
    name: Words | None = None
    version: Words | None = None


class Person(_Given):
    name: Words | None = None
    role: Words | None = None


class SoftwareHash(_Given):
    name: Words
    hash: Words


class LabSection(_Given):
    title: Words
    text: Prose


class Details(_Given):
    format: Literal[1] = 1
    reference: Words | None = Field(None, description="The lab's own number for the report")
    lab: Lab = Lab()
    client: Party = Party()
    product: Product = Product()
    signatory: Person = Person()
    tester: Person = Person()
    reviewer: Person = Person()
    received: date | None = Field(None, description="When the lab received the item")
    method: Words | None = Field(None, description="The reference of the lab's own method")
    collected_by: Words | None = Field(None, description="Who collected the data, and how")
    deviations: Prose | None = Field(None, description="From the lab's method")
    opinions: Prose | None = Field(None, description="Printed apart from the results")
    software: list[SoftwareHash] = Field([], description="The files of the product tested")
    sections: list[LabSection] = Field([], description="In the lab's own words")
    logo: bytes | None = Field(None, description="The image itself, in URL-safe base64")
    accreditation_mark: bytes | None = Field(None, description="An image, as the logo is")
    paper: Literal["a4", "letter"] = "a4"
    font: Words | None = Field(None, description="A font family, for what the built-in one lacks")

    @model_validator(mode="after")
    def _reviewed_by_another(self) -> Self:
        tester, reviewer = (_filled_in(each.name) for each in (self.tester, self.reviewer))
        if tester and reviewer and tester.casefold().split() == reviewer.casefold().split():
            raise ValueError("the tester cannot be the reviewer too")
        return self

    def without_placeholders(self) -> "Details":
        given = _filled_in(self.model_dump())
        for key in ("software", "sections"):
            given[key] = [each for each in given[key] if None not in each.values()]
        return Details.model_validate(given)

    @property
    def images(self) -> dict[str, bytes]:
        both = {"logo": self.logo, "accreditation_mark": self.accreditation_mark}
        return {name: image for name, image in both.items() if image}

    @property
    def missing(self) -> list[str]:
        """A report that lacks any of these is a draft."""
        needed = {
            "lab": self.lab.name,
            "client": self.client.name,
            "product": self.product.name,
            "product's version": self.product.version,
            "date of receipt": self.received,
            "signatory": self.signatory.name,
        }
        if self.accreditation_mark:
            needed["accreditation number"] = self.lab.accreditation
        return [what for what, value in needed.items() if _filled_in(value) is None]


def _filled_in(value: Any) -> Any:
    """With None for each placeholder."""
    if isinstance(value, dict):
        return {key: _filled_in(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled_in(each) for each in value]
    return None if isinstance(value, str) and _PLACEHOLDER.fullmatch(value) else value

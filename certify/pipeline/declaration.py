"""What a vendor's file is declared to hold."""

import codecs
import io
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt, StrictStr

from certify import options
from certify.errors import InputError
from certify.inputs import FORMATS, Hints
from certify.inputs.faults import quoted
from certify.inputs.layout import SEPARATORS
from certify.inputs.limits import MAX_COUNTED_RANGE, MAX_DRAW, MAX_VALUE_BITS
from certify.inputs.sources import member_name, path_of
from certify.inputs.where import Condition
from games.table import Positive, Section

_NAME = r'[^\t\n,;|\[\](){}"]{1,60}'
_CHECKSUM_DIGITS = {"sha256": 64, "sha1": 40, "md5": 32}


def _joined(ranges: object) -> object:
    """A submission may list a range for each column."""
    if isinstance(ranges, list) and all(isinstance(each, str) for each in ranges):
        return ",".join(ranges)
    return ranges


class Overrides(Section):
    """How to read a file, where the user says so. `verify` and `audit` take the same."""

    where: tuple[StrictStr, ...] = ()
    encoding: StrictStr | None = None
    separator: StrictStr | None = None
    date_format: StrictStr | None = None

    def hints(self) -> Hints:
        by_name = {name: sign for sign, name in SEPARATORS.items()} | {"bar": "|", "\\t": "\t"}
        separator = self.separator and by_name.get(self.separator.lower(), self.separator)
        if separator is not None and not re.fullmatch(r"[\t !#-'*,/:;=?@\\^_`|~]", separator):
            raise InputError(
                f"--separator {quoted(separator)}: give tab, space, or one ASCII sign, as in ;"
            )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {quoted(self.encoding)} is not known. Give one such as utf-8, utf-16 "
                "or cp1252."
            ) from None
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(
                f"--date-format {quoted(self.date_format)}: use strptime's codes, as in %d/%m/%Y"
            )
        for each in self.where:
            Condition.of(each, self.date_format)
        return Hints(
            where=self.where,
            encoding=self.encoding and codecs.lookup(self.encoding).name,
            separator=separator,
            date_format=self.date_format,
        )


class Declaration(Overrides):
    """One data set. The keys are the flags of `certify verify`."""

    file: StrictStr
    member: Annotated[StrictStr, Field(min_length=1), AfterValidator(member_name)] | None = None
    name: Annotated[StrictStr, Field(min_length=1, max_length=200)] | None = None
    format: StrictStr | None = None
    bits: Annotated[StrictInt, Field(ge=1, le=MAX_VALUE_BITS)] | None = None
    endian: Literal["little", "big"] = "little"
    range: Annotated[StrictStr | None, BeforeValidator(_joined)] = None
    per_draw: Annotated[StrictInt, Field(ge=1, le=MAX_DRAW)] | None = None
    no_replacement: StrictBool = False
    with_replacement: StrictBool = False
    decks: Annotated[Positive, Field(le=1000)] | None = None
    fold: Literal["deck-after-deck", "copy-after-copy"] | None = None
    columns: tuple[StrictStr, ...] = ()
    positions: StrictStr | None = None
    order_by: StrictStr | None = None
    weights: tuple[float, ...] | None = None
    values: tuple[StrictStr, ...] = ()
    counts: StrictBool = False
    bit_order: Literal["msb", "lsb"] = "msb"
    sha256: StrictStr | None = None
    sha1: StrictStr | None = None
    md5: StrictStr | None = None

    @property
    def path(self) -> str:
        return path_of(self.file, self.member)

    @property
    def copies(self) -> int | None:
        """In the file. Where a shoe is folded, each card has a number of its own."""
        if self.fold:
            return 1
        return self.decks or (1 if self.no_replacement else None)

    @property
    def checksums(self) -> dict[str, str]:
        given = {kind: getattr(self, kind) for kind in _CHECKSUM_DIGITS}
        return {kind: text.strip().lower() for kind, text in given.items() if text is not None}

    def hints(self) -> Hints:
        """Raises InputError if the declaration contradicts itself."""
        ranges = [] if self.range is None else [*map(options.value_range, self.range.split(","))]
        bounds = (min(ranges)[0], max(high for _, high in ranges)) if ranges else None
        if self.values:
            self._check_values()
            bounds = 0, len(self.values) - 1
        if self.counts and (
            bounds is None or len(ranges) > 1 or bounds[1] - bounds[0] >= MAX_COUNTED_RANGE
        ):
            raise InputError(
                f"--counts needs --values, or one --range of at most {MAX_COUNTED_RANGE:,} values"
            )
        if self.counts and (self.positions or self.order_by or self.bits):
            raise InputError("--counts cannot go with --positions, --order-by or --bits")
        several = len(ranges) > 1
        others = self.with_replacement, self.weights, self.values, self.counts, several
        if self.fold and any(others):
            raise InputError(
                "--fold is for numbered cards from one shoe, so it cannot go with "
                "--with-replacement, --weights, --values, --counts or a range for each column"
            )
        if several:
            self._check_columns(ranges)
        positions = None
        if self.positions is not None:
            lone = self.positions.strip().isdecimal()
            text = f"{self.positions}..{self.positions}" if lone else self.positions
            positions = options.value_range(text, "--positions", least=1)
            if positions[0] < 1:
                raise InputError(f"--positions {self.positions}: positions count from 1")
        for kind, text in self.checksums.items():
            if not re.fullmatch(f"[0-9a-f]{{{_CHECKSUM_DIGITS[kind]}}}", text):
                raise InputError(f"{self.path}: {kind} must be {_CHECKSUM_DIGITS[kind]} hex digits")
        if self.with_replacement and self.copies:
            raise InputError("--with-replacement cannot go with --no-replacement or --decks")
        self._check_weights(bounds)
        return replace(
            super().hints(),
            format=self.format and options.one_of(self.format, FORMATS, "format"),
            bits=self.bits,
            endian=self.endian,
            range=bounds,
            ranges=tuple(ranges) if several else (),
            per_draw=len(ranges) if several else self.per_draw,
            copies=self.copies,
            columns=self.columns,
            positions=positions,
            order_by=self.order_by,
            values=self.values,
            counts=self.counts,
            bit_order=self.bit_order,
            checksums=tuple(self.checksums),
        )

    def _check_values(self) -> None:
        names = {name.strip().casefold() for name in self.values}
        if len(names) < max(2, len(self.values)) or not all(re.fullmatch(_NAME, n) for n in names):
            raise InputError(
                "--values takes two or more different names, as in red,black,green. A name cannot "
                "hold a separator, a bracket or a quotation mark."
            )
        if self.range or self.bits:
            raise InputError("--values names every outcome, so leave out --range and --bits")

    def _check_columns(self, ranges: Sequence[tuple[int, int]]) -> None:
        given = f"--range gives {len(ranges):,} ranges, one for each column"
        if self.copies or self.weights:
            raise InputError(
                f"{given}, which cannot go with --no-replacement, --decks or --weights. Write a "
                "submission file, with a data set for each part of the row."
            )
        if self.per_draw not in (None, len(ranges)):
            raise InputError(f"{given}, but --per-draw is {self.per_draw}. Leave out --per-draw.")
        if max(high for _, high in ranges) - min(ranges)[0] >= 2**64:
            raise InputError(
                f"{given}, and together they span more than 2^64 values. Write a submission file, "
                "with a data set for each column."
            )

    def _check_weights(self, bounds: tuple[int, int] | None) -> None:
        if (weights := self.weights) is None:
            return
        if bounds is None or len(weights) != bounds[1] - bounds[0] + 1 or len(weights) > 1 << 16:
            raise InputError(
                f"--weights gives {len(weights):,} weights. It needs --range or --values with "
                "as many values, 65,536 at most."
            )
        if self.copies:
            raise InputError(
                "--weights is for values that are replaced, so not for --decks or --no-replacement"
            )
        positive = [weight for weight in weights if weight > 0]
        sound = all(math.isfinite(weight) and weight >= 0 for weight in weights)
        if not sound or len(positive) < 2 or min(positive) < 1e-12 * max(positive):
            raise InputError(
                "--weights must not be negative, at least two must be above zero, and those must "
                "be within a factor of 1e12 of each other"
            )

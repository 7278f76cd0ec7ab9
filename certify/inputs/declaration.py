"""What a vendor's file is declared to hold."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, StrictStr

from certify import options
from certify.errors import InputError
from certify.inputs import FORMATS, Hints
from games.table import Positive, Section

_CHECKSUM_DIGITS = {"sha256": 64, "sha1": 40, "md5": 32}


def _joined(ranges: object) -> object:
    """A submission may list a range for each column."""
    if isinstance(ranges, list) and all(isinstance(each, str) for each in ranges):
        return ",".join(ranges)
    return ranges


class Declaration(Section):
    """One data set. The keys are the flags of `certify verify`."""

    file: StrictStr
    name: Annotated[StrictStr, Field(min_length=1, max_length=200)] | None = None
    format: StrictStr | None = None
    bits: Annotated[StrictInt, Field(ge=1, le=256)] | None = None
    endian: Literal["little", "big"] = "little"
    range: Annotated[StrictStr | None, BeforeValidator(_joined)] = None
    per_draw: Annotated[StrictInt, Field(ge=1, le=100_000)] | None = None
    no_replacement: StrictBool = False
    with_replacement: StrictBool = False
    decks: Annotated[Positive, Field(le=1000)] | None = None
    columns: tuple[StrictStr, ...] = ()
    positions: StrictStr | None = None
    order_by: StrictStr | None = None
    weights: tuple[float, ...] | None = None
    sha256: StrictStr | None = None
    sha1: StrictStr | None = None
    md5: StrictStr | None = None

    @property
    def copies(self) -> int | None:
        return self.decks or (1 if self.no_replacement else None)

    @property
    def checksums(self) -> dict[str, str]:
        given = {kind: getattr(self, kind) for kind in _CHECKSUM_DIGITS}
        return {kind: text.strip().lower() for kind, text in given.items() if text is not None}

    def hints(self) -> Hints:
        """Raises InputError if the declaration contradicts itself."""
        ranges = [] if self.range is None else [*map(options.value_range, self.range.split(","))]
        bounds = (min(ranges)[0], max(high for _, high in ranges)) if ranges else None
        several = len(ranges) > 1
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
                raise InputError(f"{self.file}: {kind} must be {_CHECKSUM_DIGITS[kind]} hex digits")
        if self.with_replacement and self.copies:
            raise InputError("--with-replacement cannot go with --no-replacement or --decks")
        self._check_weights(bounds)
        return Hints(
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
            checksums=tuple(self.checksums),
        )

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
                f"--weights gives {len(weights):,} weights. It needs a --range with as many "
                "values, 65,536 at most."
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

"""A condition on a round: one subject, with some of its values."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from games.facts import Value, any_of
from games.forcing.traits import Subject

_MOST_SPELT = 8


class TraitCondition(NamedTuple):
    subject: Subject
    values: list[tuple[Value, ...]]

    def in_words(self, words: str | None = None) -> str:
        """
        >>> drawn = Subject("Banker has {} against {}")
        >>> TraitCondition(drawn, [(3, 9), (3, 0), (3, 1), (3, 2)]).in_words()
        'Banker has 3 against 0 to 2 or 9'
        """
        template, ordered = words or self.subject.words, sorted(self.values, key=_natural_order)
        if not ordered[0]:
            return template
        slots = [[*dict.fromkeys(each)] for each in zip(*ordered, strict=True)]
        if math.prod(map(len, slots)) == len(ordered):
            return template.format(*map(_any_value, slots))
        parts = [
            template.format(*first, _any_value([each[-1] for each in group]))
            for first, group in groupby(ordered, lambda each: each[:-1])
        ]
        more = [f"{len(parts) - 3} more such cases hold"] if len(parts) > 4 else []
        return ", or ".join(parts[:3] + more if more else parts)


def _natural_order(values: Sequence[Value]) -> list[list[str]]:
    return [[part.zfill(20) for part in re.split(r"(\d+)", str(value))] for value in values]


def _any_value(values: Sequence[Value]) -> str:
    words: list[object] = []
    ordered = sorted(values, key=lambda value: _natural_order([value]))
    steps = [(v - n if isinstance(v, int) else v, v) for n, v in enumerate(ordered)]
    for _, group in groupby(steps, lambda each: each[0]):
        run = [value for _, value in group]
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    if len(words) > _MOST_SPELT:
        words[_MOST_SPELT - 2 :] = [f"one of {len(words) - _MOST_SPELT + 2:,} more"]
    return any_of(words)

"""The facts of a round that a table's pay rules may test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias

from games.bets import Outcome

Value: TypeAlias = bool | int | str


def spell_value(value: Value) -> str:
    """As a table file would have it, less any quotes. Values that are spelt alike are the same."""
    return str(value).strip().lower()


def any_of(words: Sequence[object], joint: str = "or") -> str:
    """
    >>> any_of([4, 5, 6]), any_of(["red"]), any_of(["a", "b"], "and")
    ('4, 5 or 6', 'red', 'a and b')
    """
    *first, last = map(str, words)
    return f"{', '.join(first)} {joint} {last}" if first else last


@dataclass(frozen=True)
class Fact(Generic[Outcome]):
    name: str
    subject: str
    """What the values are of, such as "Banker's total"."""
    values: Sequence[Value]
    of: Callable[[Outcome], Value]
    denial: str | None = None
    """Only for a fact that is true or false. `subject` then states it, and this denies it."""

    def in_words(self, values: Sequence[Value]) -> str:
        spelt = list(dict.fromkeys(map(spell_value, values)))
        if self.denial:
            return any_of([self.subject if each == "true" else self.denial for each in spelt])
        own = {spell_value(value): str(value) for value in self.values}
        return f"{self.subject} is {any_of([own[each] for each in spelt])}"


def true_or_false(name: str, so: str, not_so: str, of: Callable[[Outcome], bool]) -> Fact[Outcome]:
    return Fact(name, so, (True, False), of, not_so)

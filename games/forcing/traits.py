"""Traits are short statements that hold of a round, such as "Banker draws on 3 against a 9".

They serve twice: a rule is covered when a round had its trait, and a fault is named by the traits
that its rounds share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from games.facts import Fact, Value


@dataclass(frozen=True, eq=False)
class Subject:
    """Calling it with a value for each {} gives a trait."""

    words: str
    names_faults: bool = True
    """False if it is too fine to tell a reader anything."""
    is_bound: bool = False
    """Whether it reads like "the stake is {} or more", which takes only one value."""
    takes: int = 0
    """For a rule of drawing: 1 if a card is taken, and -1 if none is."""
    opposite: str = ""
    """The words for breaking that rule."""

    def __call__(self, *values: Value) -> "Trait":
        return Trait(self, values)


class Trait(NamedTuple):
    subject: Subject
    values: tuple[Value, ...]

    def __str__(self) -> str:
        return self.subject.words.format(*self.values)


def stands_or_draws(stands: str, draws: str) -> tuple[Subject, Subject]:
    """By whether a card is taken."""
    return Subject(stands, takes=-1, opposite=draws), Subject(draws, takes=1, opposite=stands)


@dataclass(frozen=True)
class Rule:
    """It is covered once each of its cases has been played."""

    title: str
    cases: Sequence[Trait]
    certain: bool = True
    """False if theory cannot tell whether each case can happen at all."""


@cache
def _subject_of(subject: str, is_statement: bool) -> Subject:
    return Subject("{}" if is_statement else f"{subject} is {{}}")


def fact_traits(facts: Sequence[Fact], outcome: Any) -> Iterator[Trait]:
    for fact in facts:
        value = fact.of(outcome)
        yield _subject_of(fact.subject, bool(fact.denial))(
            fact.in_words([value]) if fact.denial else value
        )

"""Profiles: what a standard asks for, as a TOML file."""

import math
from collections.abc import Iterable
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, model_validator

from certify.errors import InputError
from certify.options import one_of, plugin_test
from games.documents import parse_toml, read_toml, validate
from games.table import Positive, Section
from rng.record import Topic

DEFAULT_PROFILE = "gli-19"
_POLICY = {
    "level": "level",
    "rtp_floor": "least return",
    "top_award_odds": "limit on top awards",
    "minimum": "least amounts of data",
    "required": "list of required tests",
    "retest": "rule for retests",
    "clauses": "clauses",
}
_Evidence = Literal["table", "raw", "draws", "log", "engine"]


class Minimum(Section):
    """The least data that can pass. These defaults are our policy, not a standard's."""

    rounds: Positive = 1_000_000
    log_rounds: Positive = 100_000
    raw_bits: Positive = 96_000_000
    values: Positive = 1_000_000
    hits_per_value: Positive = 1000


class Retest(Section):
    """Fixed beforehand, since trying until it passes would hide a flaw. This is our policy."""

    most: Annotated[StrictInt, Field(ge=0, le=10)] = 1

    def in_words(self) -> str:
        if not self.most:
            return "A failed item may not be tested again."
        times = "once" if self.most == 1 else f"up to {self.most} times"
        return (
            f"A failed item may be tested again {times}, on new data. Every "
            "attempt is reported, and the last one gives the verdict."
        )


class Clause(Section):
    id: str
    requirement: str
    basis: Literal["read", "second-hand"]
    """Whether the clause was checked against the standard's own text."""
    about: Literal["generator", "game", "other"]
    only: _Evidence | tuple[_Evidence, ...] | None = None
    """The kinds of evidence that bear on it."""
    topics: tuple[Topic, ...] = ()
    """Every test of these topics bears on it."""
    tests: tuple[str, ...] = ()
    """So do these: ids, or patterns such as "nist-*"."""
    but_not_topics: tuple[Topic, ...] = ()
    but_not: tuple[str, ...] = ()
    """Tests that `topics` or `tests` would take in, but that belong to another clause."""
    needs: tuple[str, ...] = ()
    """Ids of tests that must each have run, for it to be met."""
    met_by: _Evidence | None = None
    """The kind of evidence without which it cannot be met. Other kinds can still refute it."""
    findings: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    """Where one of these tests fails, a failure of its own tests says nothing of this clause."""
    refute_only: bool = False
    """Tests can show that it is not met, but never that it is."""

    def takes(self, evidence: str) -> bool:
        kinds = (self.only,) if isinstance(self.only, str) else self.only
        return kinds is None or evidence in kinds


class Profile(Section):
    format: Literal[1] = 1
    name: str
    title: str
    source: str
    checked_by: Annotated[str, Field(min_length=1, max_length=300)] | None = None
    checked_on: date | None = None
    """Who checked the clauses against the standard's own text, and when."""
    level: Annotated[float, Field(gt=0, le=0.2)] = 0.01
    rtp_floor: Annotated[float, Field(gt=0, le=1)] | None = None
    top_award_odds: Positive | None = None
    minimum: Minimum = Minimum()
    retest: Retest = Retest()
    required: tuple[str, ...] = ()
    """Tests that must have run, wherever they apply, for a pass."""
    plugin_tests: tuple[str, ...] = ()
    """The plug-in tests to run. A pass needs each of them to have run."""
    clauses: tuple[Clause, ...] = ()

    @model_validator(mode="after")
    def _says_who_and_when(self) -> Self:
        if (self.checked_by is None) != (self.checked_on is None):
            raise ValueError("give both checked_by and checked_on")
        return self

    @property
    def source_in_words(self) -> str:
        if not self.checked_by:
            return self.source
        return f"Checked against the original text by {self.checked_by}, on {self.checked_on}."


def load_profile(name: str | Path, plugin_tests: Iterable[str] = ()) -> Profile:
    """A shipped profile by name, or a user's own by path. `plugin_tests` are added to its own."""
    profile = _read(name)
    tests = {plugin_test(test) for test in (*profile.plugin_tests, *plugin_tests)}
    return profile.model_copy(update={"plugin_tests": tuple(sorted(tests))})


def _read(name: str | Path) -> Profile:
    if isinstance(name, Path) or name.lower().endswith(".toml"):
        path = Path(name)
        own = read_toml(path)
        if "based_on" not in own:
            return validate(Profile, {"name": path.stem, **own}, str(path))
        base = _shipped(str(own.pop("based_on")))
        return _as_variant(validate(Profile, base | own, str(path)), Profile(**base), path)
    return validate(Profile, _shipped(name), name)


def _as_variant(own: Profile, base: Profile, path: Path) -> Profile:
    """It bears the standard's name, so it may not ask less than the standard does. Its title, which
    page one prints, says where it departs from the shipped profile."""
    laxer = {
        "level": own.level < base.level,
        "rtp_floor": (own.rtp_floor or 0) < (base.rtp_floor or 0),
        "top_award_odds": (own.top_award_odds or math.inf) > (base.top_award_odds or math.inf),
    }
    if key := next(filter(laxer.get, laxer), None):
        raise InputError(
            f"{path}: {key} = {getattr(own, key)} would pass more than {base.name} does, with "
            f"{getattr(base, key)}. Leave it out, or write a whole profile under another title."
        )
    changed = [words for key, words in _POLICY.items() if getattr(own, key) != getattr(base, key)]
    title = f"{own.title}, with the lab's own {' and '.join(changed)}" if changed else own.title
    return own.model_copy(update={"title": title})


def _shipped(name: str) -> dict[str, Any]:
    shipped = {
        file.name.removesuffix(".toml"): file
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    }
    text = shipped[one_of(name, sorted(shipped), "profile")].read_text(encoding="utf-8")
    return {"name": name, **parse_toml(text, name)}

"""TOML that users write: reading it, and saying what is wrong with it."""

import codecs
import re
import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from games import look_alikes

Document = TypeVar("Document", bound=BaseModel)

_LARGEST = 1 << 20
_WORD, _NUMBER = re.compile(r"\d+|[^\W\d_]+"), re.compile(r"\d+")
_SHORTEST_TO_MISSPELL = 3
_MOST_LISTED = 32


class DocumentError(ValueError):
    """A file or setting that cannot be used. The message names the file, key and cause."""


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    """Decimals stay exact: 0.95 never passes through a float."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        message = f"{origin} is not valid TOML: {error}"
        raise DocumentError(_joined(message, look_alikes.behind_error(text, str(error)))) from None


def _joined(message: str, sentence: str) -> str:
    return f"{message.removesuffix('.')}. {sentence}" if sentence else message


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(_LARGEST + 1)
    except OSError as error:
        raise DocumentError(f"{path} cannot be read: {error.strerror}") from None
    if len(raw) > _LARGEST:
        raise DocumentError(f"{path} is over 1 MiB, too large for a TOML file of ours")
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise DocumentError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None
    return parse_toml(text.replace("\r\n", "\n").replace("\r", "\n"), str(path))


def flatten(document: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """
    >>> flatten({"pays": {"tie": 8}})
    {'pays.tie': 8}
    """
    flat = {}
    for key, value in document.items():
        nested = isinstance(value, Mapping)
        flat.update(flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value})
    return flat


def misspelt(word: str, known: Iterable[str]) -> str | None:
    """The one known name that `word` is a slip of the fingers for. A name with another number, or
    with a word more or less, is another thing, and to suggest it would lead to another game.

    >>> [misspelt(word, ["banker", "super-6"]) for word in ("bnaker", "Super_6", "banker-6")]
    ['banker', 'super-6', None]
    """
    ours = _WORD.findall(word.lower())

    def is_slip(name: str) -> bool:
        theirs = _WORD.findall(name.lower())
        if "".join(ours) == "".join(theirs) and len(_NUMBER.findall(word)) < 2:
            return True
        unlike = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
        return len(ours) == len(theirs) and len(unlike) <= 1 and all(starmap(_one_slip, unlike))

    found = list(filter(is_slip, known))
    return found[0] if len(found) == 1 else None


def _one_slip(typed: str, meant: str) -> bool:
    """Whether one letter is wrong, added or left out, or two have changed places."""
    if typed.isdecimal() or min(len(typed), len(meant)) < _SHORTEST_TO_MISSPELL:
        return False
    while typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    swapped = typed[1::-1] + typed[2:]
    return meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:])


def choices(word: str, known: Iterable[str]) -> str:
    """The fix for an unknown name: the one that was meant, or else all of them."""
    names = list(dict.fromkeys(known))
    if meant := misspelt(word, names):
        fix = f"Did you mean {meant}?"
    else:
        fix = f"Choose from {', '.join(names[:_MOST_LISTED])}"
        fix += ", ..." if len(names) > _MOST_LISTED else "."
    return f"{look_alikes.in_name(word)} {fix}".lstrip()


def validate(model: type[Document], document: Mapping[str, Any], origin: str) -> Document:
    try:
        return model.model_validate(document)
    except ValidationError as errors:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
    # Users count the entries of a list from 1.
    places = (f", entry {at + 1}, " if isinstance(at, int) else f".{at}" for at in error["loc"])
    key = "".join(places).replace(", .", ", ").strip("., ")
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if error["type"] == "extra_forbidden":
        fix = choices(key, model.model_fields) if len(error["loc"]) == 1 else ""
        raise DocumentError(f"{origin}: unknown key {key}. {fix}".rstrip())
    if error["type"] == "missing":
        raise DocumentError(f"{origin}: {key} is missing")
    if not key or isinstance(error["input"], Mapping):
        raise DocumentError(f"{origin}: {key}{': ' if key else ''}{cause}")
    value = error["input"]
    if type(value) is str and error["type"] in ("literal_error", "value_error"):
        cause = _joined(cause, look_alikes.in_name(value))
    raise DocumentError(
        f"{origin}: {key} = {repr(value) if type(value) is str else value}: {cause}"
    )

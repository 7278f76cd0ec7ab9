"""Checks on what users pass as flags, arguments and plan keys."""

import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal

from certify.errors import InputError
from games.documents import DocumentError, choices
from rng.plugins import PluginError
from rng.shape import Shape

_COUNT = re.compile(r"([+-]?\d+(?:_\d+)*(?:\.\d+)?(?:e\+?\d{1,2})?) ?(|[kmgbt]|[kmgt]i)", re.I)
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9, "t": 10**12}
_MULTIPLES |= {f"{letter}i": 1024 ** (power + 1) for power, letter in enumerate("kmgt")}
_LARGEST_COUNT = 10**15
_LONGEST_DRAW = 100_000


def count(value: object, what: str, least: int = 1) -> int:
    """
    >>> [count(text, "rounds") for text in ("1_000", "1e3", "1k", "0.001M", "1Ki")]
    [1000, 1000, 1000, 1000, 1024]
    """
    match = _COUNT.fullmatch(str(value).strip())
    number = Decimal(match[1]) * _MULTIPLES[match[2].lower()] if match else None
    # "1.000" is a thousand in half of the world, so it is not taken for one.
    if number is None or number != int(number) or re.fullmatch(r"\d+\.000", str(value)):
        raise InputError(f"{what}: {value!s} is not a count. Write 1000000, 1_000_000, 1e6 or 1M.")
    if not least <= number <= _LARGEST_COUNT:
        raise InputError(f"{what} must be from {least} to 1e15, not {value}")
    return int(number)


def share(value: object, what: str) -> float:
    """
    >>> share("0.5%", "x"), share(0.005, "x")
    (0.005, 0.005)
    """
    text = str(value).strip()
    with suppress(ValueError):
        if 1e-12 <= (number := float(text.removesuffix("%")) / (100 if "%" in text else 1)) < 1:
            return number
    raise InputError(f"{what}: {text} is not a share. Write 0.01% or 0.0001.")


def value_range(text: str, flag: str = "--range", least: int = 2) -> tuple[int, int]:
    """
    >>> value_range("1..49")
    (1, 49)
    """
    match = re.fullmatch(r"(-?\d{1,100}) *\.\. *(-?\d{1,100})", text.strip())
    if not match or int(match[2]) - int(match[1]) + 1 < least:
        raise InputError(f"{flag} {text}: write LO..HI with LO below HI, as in 1..5")
    return int(match[1]), int(match[2])


def shape(size: int, per_draw: int | None, copies: int | None) -> Shape:
    if per_draw is not None and not 1 <= per_draw <= _LONGEST_DRAW:
        raise InputError(f"--per-draw must be from 1 to {_LONGEST_DRAW:,}, not {per_draw}")
    try:
        return Shape(size, per_draw or 1, copies)
    except ValueError as error:
        raise InputError(f"--per-draw: {error}") from None


def one_of(value: str, known: Collection[str], what: str) -> str:
    if value not in known:
        raise InputError(f"unknown {what} {value!r}. {choices(value, known)}")
    return value


def generator(name: str) -> str:
    """The name of a generator that can be used."""
    from rng.stream import GENERATORS

    GENERATORS.warn_if_ignored(one_of(name, GENERATORS, "generator"))
    with documents_as_input():
        GENERATORS.plugin(name)
    return name


def plugin_test(name: str) -> str:
    """The name of a plug-in test that can be used."""
    from certify.catalogue import TESTS, own_records

    if name not in TESTS and name in own_records():
        raise InputError(
            f"{name} is one of certify's own tests, which run wherever they apply. Only a "
            "plug-in test has to be asked for."
        )
    if not TESTS:
        raise InputError(f"unknown plug-in test {name!r}. None is installed.")
    with documents_as_input():
        TESTS.plugin(one_of(name, TESTS, "plug-in test"))
    return name


def seed_or_new(seed: str | None) -> str:
    if seed is None:
        return secrets.token_hex(32)
    if not isinstance(seed, str) or not seed:
        raise InputError("the seed must be text, and not empty. Leave it out to get a random one.")
    try:
        seed.encode()
    except UnicodeEncodeError:
        raise InputError("the seed is not valid UTF-8 text") from None
    return seed


@contextmanager
def documents_as_input() -> Iterator[None]:
    try:
        yield
    except (DocumentError, PluginError) as error:
        raise InputError(str(error)) from None

"""What is wrong with a file. A reader knows the line and the cause; its caller knows the name."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from certify.errors import InputError, JobError


class Fault(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def below(self, line: int) -> "Fault":
        """For a fault whose line was counted from the start of a span."""
        return type(self)(str(self), None if self.line is None else line + self.line)


class NoValues(Fault):
    """The file is sound, but holds nothing to test."""


@contextmanager
def blamed_on(name: str, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        where = "" if fault.line is None else f", {unit} {fault.line}"
        raise InputError(f"{plain(name, 500)}{where}: {fault}") from None


@contextmanager
def counted_from(line: int) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise fault.below(line) from None


@contextmanager
def damage_in(form: str) -> Iterator[None]:
    """Libraries meet a corrupt file with errors of every type, and Rust's with a panic."""
    try:
        yield
    except (Fault, InputError, JobError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        if getattr(error, "errno", None) == errno.ENOSPC:  # our disk is at fault, not the file
            raise
        cause = f"the {form} data is cut short, corrupt or locked ({plain(error, 120)})"
        raise Fault(f"{cause}. Ask for the file again.") from None


def plain(text: object, most: int = 60) -> str:
    r"""A user's text, made short and safe to print.

    >>> print(plain("a\x1b[31mb"), plain("abcdef", 3))
    a\x1b[31mb abc...
    """
    whole = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    kept = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:most])
    return kept + ("..." if len(whole) > most else "")


def quoted(text: object) -> str:
    return f"'{plain(text)}'"


def listed(items: Iterable[str], most: int = 12) -> str:
    """
    >>> listed("abcdef", 3)
    'a, b, ..., f (6 in all)'
    """
    names = list(items)
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])}, ..., {names[-1]} ({len(names):,} in all)"

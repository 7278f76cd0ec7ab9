"""Finds the records of statistical tests where they are defined, so that no list need name them."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import TypeVar

from rng.record import StatisticalTest

Kind = TypeVar("Kind", bound=StatisticalTest)


def records_in(package: str, kind: type[Kind], first: Sequence[str] = ()) -> tuple[Kind, ...]:
    """The constants of class `kind` in all modules under a package, which this imports.

    The modules that `first` names come first, and the others follow by name. Within a module,
    records come in the order of their definition.
    """
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    modules = [*(f"{package}.{name}" for name in first), package, *(each.name for each in found)]
    constants = (each for name in modules for each in vars(import_module(name)).values())
    return tuple(dict.fromkeys(each for each in constants if isinstance(each, kind)))

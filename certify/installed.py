"""The plug-ins that a job uses, against those that are installed."""

from collections.abc import Iterable, Sequence
from typing import Any

from certify.catalogue import TESTS
from certify.errors import InputError
from games.registry import GAMES
from games.table import Table
from reports.wording import printable
from rng.plugins import Kind, Plugin, PluginError, Registry
from rng.stream import GENERATORS

REGISTRIES: dict[Kind, Registry[Any]] = {"game": GAMES, "test": TESTS, "generator": GENERATORS}


def plugins_used(
    tables: Iterable[Table] = (), generator: str | None = None, tests: Iterable[str] = ()
) -> tuple[Plugin, ...]:
    names: list[tuple[Kind, str]] = [("game", table.game) for table in tables]
    if generator is not None:
        names.append(("generator", generator))
    names += [("test", test) for test in tests]
    used = (REGISTRIES[kind].plugin(name) for kind, name in dict.fromkeys(names))
    return tuple(plugin for plugin in used if plugin)


def _in_place_of(wanted: Plugin) -> Plugin | None:
    registry = REGISTRIES[wanted.kind]
    return registry.plugin(wanted.name) if wanted.name in registry else None


def worker_fault(plugins: Sequence[Plugin]) -> str | None:
    """Runs on a worker. If it lacks these very plug-ins, gives the rest of a sentence about it."""
    for wanted in plugins:
        try:
            found = _in_place_of(wanted)
        except PluginError as error:
            return f"cannot use a plug-in: {error}"
        if found != wanted:
            has = f"has {found} (code {found.source})" if found else "lacks a plug-in"
            return (
                f"{has}, but this job needs {wanted} (code {wanted.source}). Install the same on "
                "the scheduler and all workers, and start them again."
            )
    return None


def changed_since(recorded: Sequence[Plugin]) -> list[str]:
    """A sentence for each plug-in of a stored plan whose installed code is not the same.

    Raises InputError if one is missing. Nothing is ever installed because a plan names it.
    """
    changes = []
    for wanted in recorded:
        if (found := _in_place_of(wanted)) is None:
            raise InputError(
                printable(
                    f"this job used a plug-in that is not installed: {wanted}. Get version "
                    f"{wanted.version} of the package {wanted.package} from the lab that ran the "
                    "job, and install it."
                )
            )
        if found != wanted:
            changes.append(
                printable(
                    f"The job used {wanted} (code {wanted.source}), but {found.package} "
                    f"{found.version} (code {found.source}) is installed."
                )
            )
    return changes

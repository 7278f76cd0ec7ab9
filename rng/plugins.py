"""Games, tests and generators by name: ours, and those that other packages add by entry point.

A plug-in is imported only when a job asks for it by name. So a broken one stops no other job.
"""

import hashlib
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Generic, Literal, TypeAlias, TypeVar

from rng.cache import source_files

Kind: TypeAlias = Literal["game", "test", "generator"]
Thing = TypeVar("Thing")
_NOT_A_PLUGIN = {"certify", "games", "rng", "numpy", "numba", *sys.stdlib_module_names}


class PluginError(ValueError):
    """A plug-in cannot be used. The message names it, and says what to do."""


@dataclass(frozen=True)
class Plugin:
    """Which code a plug-in is. Plans record this, and every worker must have the same."""

    kind: Kind
    name: str
    package: str
    version: str
    source: str
    """A hash of the files of its top-level package."""

    def __str__(self) -> str:
        return f"the {self.kind} {self.name} from {self.package} {self.version}"


class Registry(Mapping[str, Thing], Generic[Thing]):
    """Looking a name up may raise PluginError. Listing the names never does."""

    def __init__(
        self,
        kind: Kind,
        shipped: Mapping[str, Thing],
        check: Callable[[str, object], Thing],
        in_use: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """`check` takes an entry point's name and object, and raises if they do not fit. `in_use`
        tells of any names of ours that `shipped` does not hold."""
        self.kind, self.shipped, self._check, self._in_use = kind, shipped, check, in_use
        self._loaded: dict[str, tuple[Thing, Plugin]] = {}

    @cached_property
    def offered(self) -> dict[str, list[EntryPoint]]:
        """Every installed entry point, by name."""
        found: dict[str, list[EntryPoint]] = {}
        for entry in entry_points(group=f"certify.{self.kind}s"):
            found.setdefault(entry.name, []).append(entry)
        return dict(sorted(found.items()))

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.shipped, *self.offered]))

    def __len__(self) -> int:
        return len(self.shipped.keys() | self.offered.keys())

    def __contains__(self, name: object) -> bool:
        return name in self.shipped or name in self.offered

    def __getitem__(self, name: str) -> Thing:
        return self.shipped[name] if name in self.shipped else self._load(name)[0]

    def plugin(self, name: str) -> Plugin | None:
        """None for a name of ours."""
        return None if name in self.shipped else self._load(name)[1]

    def fault(self, name: str) -> str | None:
        """Why the entry point of this name cannot be used, if it cannot."""
        try:
            self._load(name)
        except PluginError as error:
            return str(error)
        return None

    def warn_if_ignored(self, name: str) -> None:
        """Tells someone who may expect a plug-in by this name that they get ours."""
        if name in self.shipped and name in self.offered:
            warnings.warn(str(self.fault(name)), stacklevel=2)

    def _load(self, name: str) -> tuple[Thing, Plugin]:
        if name in self._loaded:
            return self._loaded[name]
        entries = self.offered[name]
        packages = [(e.dist.name, e.dist.version) if e.dist else (e.module, "") for e in entries]
        origins = " and ".join(sorted(" ".join(package) for package in packages))
        if name in self.shipped or self._in_use(name):
            raise PluginError(
                f"the {self.kind} {name} from {origins} is ignored, because certify has a "
                f"{self.kind} of that name. Give the plug-in's another name."
            )
        if len(entries) > 1:
            raise PluginError(f"{origins} each add a {self.kind} named {name}. Uninstall one.")
        try:
            thing = self._check(name, entries[0].load())
        except (Exception, SystemExit) as error:  # another's code may fail in any way
            raise PluginError(
                f"the {self.kind} {name} from {origins} cannot be loaded: {cause_of(error)}. "
                "Repair that package, or install another version of it."
            ) from error
        source = _source_hash(entries[0].module.partition(".")[0])
        self._loaded[name] = thing, Plugin(self.kind, name, *packages[0], source)
        return self._loaded[name]


def cause_of(error: BaseException) -> str:
    """
    >>> cause_of(KeyError("dice"))
    "KeyError: 'dice'"
    """
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".: ")


@contextmanager
def blamed_on_plugin(plugin: str, advice: str = "Tell its maker.") -> Iterator[None]:
    """An error in a plug-in's own code is neither a verdict nor a fault in certify."""
    try:
        yield
    except (PluginError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"{plugin} is a plug-in, and it failed: {cause_of(error)}{_where(error)}. {advice}"
        ) from error


def _where(error: BaseException) -> str:
    """The last line of the plug-in's own that led to the error, if any did."""
    theirs, place = None, ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in _NOT_A_PLUGIN and (theirs := theirs or package) == package:
            place = f" ({Path(frame.f_code.co_filename).name}, line {line})"
    return place


def expect(thing: object, kind: type[Thing]) -> Thing:
    """What a plug-in gave, if it is of this class."""
    if not isinstance(thing, kind):
        raise TypeError(f"it gave {type(thing).__name__} where {kind.__name__} is needed")
    return thing


def _source_hash(package: str) -> str:
    digest = hashlib.sha256()
    for path in source_files(sys.modules[package]):
        # Windows checks text out with other line ends.
        digest.update(hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()[:12]

"""Which block of a job is meant, and what a worker does with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeAlias, TypeVar

from certify.interrupts import stop_if_interrupted
from certify.pipeline.tallies import BlockTally
from rng.battery import Tally

Counted = TypeVar("Counted", bound=BlockTally)


@dataclass(frozen=True)
class TableBlock:
    """Rounds of a batch. Blocks of every kind are numbered from 0."""

    table: str
    number: int

    @property
    def path(self) -> str:
        """Under tallies/ in the output folder."""
        return f"{self.table}/{self.number:06}"


@dataclass(frozen=True)
class DataBlock:
    """Rows of a data set, as one of its batteries reads them."""

    data_set: int
    """Counted from 1."""
    battery: int
    """Counted from 1. The scan for the digest and for repeats is 0."""
    number: int

    @property
    def path(self) -> str:
        return f"data.{self.data_set}/{self.battery}-{self.number:06}"


@dataclass(frozen=True)
class SeedBlock:
    """Seeds to try on a data set."""

    data_set: int
    number: int

    @property
    def path(self) -> str:
        return f"data.{self.data_set}/seeds-{self.number:06}"


@dataclass(frozen=True)
class LogBlock:
    """Rounds of a log, in one stage of an audit."""

    stage: Literal["settling", "deal"]
    number: int

    @property
    def path(self) -> str:
        return f"log/{self.stage}-{self.number:06}"


@dataclass(frozen=True)
class EngineBlock:
    """Rounds on a client's engine."""

    stage: Literal["forced", "random", "simplest"]
    number: int

    @property
    def path(self) -> str:
        return f"engine/{self.stage}-{self.number:06}"


@dataclass(frozen=True)
class TrialBlock:
    """Trials of one case of the self-test."""

    group: Literal["honest", "defects", "wrecks"]
    case: int
    number: int = 0

    @property
    def path(self) -> str:
        return f"{self.group}.{self.case}/{self.number:06}"


@dataclass(frozen=True)
class ExportBlock:
    """A block of one table in an export of several."""

    table: int
    """Counted from 1, in the order of their names."""
    block: "BlockId"

    @property
    def path(self) -> str:
        return f"table.{self.table}/{self.block.path}"


BlockId: TypeAlias = (
    TableBlock | DataBlock | SeedBlock | LogBlock | EngineBlock | TrialBlock | ExportBlock
)
Task: TypeAlias = tuple[BlockId, tuple[Any, ...]]
"""A block, and the arguments from which a worker makes its tally."""


@dataclass(frozen=True)
class Unread:
    """An argument of a task that stands for rows in a file. They are read only when needed."""

    read: Callable[[], Any]


def loaded(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(each.read() if isinstance(each, Unread) else each for each in arguments)


class Keeper(Protocol):
    def kept(self, block: BlockId) -> Tally | None:
        """The arrays of a tally that may spare a worker this block."""

    def keep(self, block: BlockId, tally: BlockTally) -> None: ...


class WorkersKeeper(Keeper, Protocol):
    def check_reach(self) -> None:
        """A worker may take a task before it is vetted."""


@dataclass(frozen=True)
class BlockWork(Generic[Counted]):
    """The work on one kind of block."""

    tally_type: type[Counted]
    make_tally: Callable[..., Counted]
    is_reusable: Callable[..., bool] | None = None
    """Takes a tally that an earlier try kept, and the block's arguments. Without this function,
    every whole tally is used again."""

    def do(self, step: int, *tasks: Any) -> list[tuple[Counted, bool]]:
        """What a worker runs. Gives each tally, and whether the worker has stored it.

        Each task is a kept tally or None, a function that tries to store a tally or None, and then
        its arguments: `step` values in all. They lie end to end, where Dask can find shared ones.
        """
        done = []
        for at in range(0, len(tasks), step):
            kept, store, *arguments = tasks[at : at + step]
            tally = self._tally(kept, *arguments)
            done.append((tally, store is not None and store(tally)))
        return done

    def do_and_keep(
        self, keeper: WorkersKeeper, hand_on: Callable[[Counted], Any], tasks: list[Task]
    ) -> list[Any]:
        """What a worker runs if it can reach the job's storage."""
        keeper.check_reach()
        handed = []
        for block, arguments in tasks:
            stop_if_interrupted()
            tally = self._tally(keeper.kept(block), *arguments)
            keeper.keep(block, tally)
            handed.append(hand_on(tally))
        return handed

    def _tally(self, kept: Tally | None, *arguments: Any) -> Counted:
        tally = self.tally_type.read(kept)
        if tally is not None and (not self.is_reusable or self.is_reusable(tally, *arguments)):
            return tally
        return self.make_tally(*loaded(arguments))

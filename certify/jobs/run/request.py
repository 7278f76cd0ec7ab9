"""From a plan file and flags to the batch as it will be run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr

from certify import options
from certify.details import details_from
from certify.errors import InputError
from certify.installed import plugins_used
from certify.jobs.run.origins import Seeded, Supplied, share_out
from certify.jobs.run.sizes import blocks_to_merge
from certify.pipeline.plans import BatchPlan, PlannedTable
from certify.profiles import DEFAULT_PROFILE, Profile, load_profile
from certify.table_files import named_table, table_in
from games.documents import flatten, read_toml, validate
from games.loading import files_beside
from games.registry import DEFAULT_TABLES, compile_table
from games.table import Section, Table
from reports.details import Details
from rng import stream

DEFAULT_ROUNDS = 1_000_000

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class BatchRequest:
    tables: Sequence[PlannedTable]
    origin: Seeded | Supplied
    store: Literal["rounds", "summary"]
    profile: Profile
    details: Details | None = None
    merged_blocks: dict[str, int] | None = None
    """For a replay: as in the stored plan."""

    def _blocks_to_merge(self) -> dict[str, int]:
        """Stored rounds are checked block by block, and a jackpot's meter is followed so too."""
        if self.merged_blocks is not None or self.store == "rounds":
            return self.merged_blocks or {}
        return {
            each.table.name: size
            for each in self.tables
            if (size := blocks_to_merge(each.table, each.rounds)) > 1
            and not compile_table(each.table).jackpot
        }

    def plan(self) -> BatchPlan:
        seeded = self.origin if isinstance(self.origin, Seeded) else None
        generator = seeded.generator if seeded else None
        return BatchPlan(
            plugins=plugins_used(
                (each.table for each in self.tables), generator, self.profile.plugin_tests
            ),
            profile=self.profile,
            seed=seeded.seed if seeded else None,
            generator=generator,
            source=self.origin.facts if isinstance(self.origin, Supplied) else None,
            store=self.store,
            tables=tuple(self.tables),
            merged_blocks=self._blocks_to_merge(),
        )


class PlanFile(Section):
    format: Literal[1] = 1
    rounds: Any = None
    seed: StrictStr | StrictInt | None = None
    generator: StrictStr = stream.DEFAULT_GENERATOR
    store: Literal["rounds", "summary"] = "rounds"
    profile: StrictStr = DEFAULT_PROFILE
    details: dict[str, Any] | StrictStr | None = None
    tables: Annotated[list[dict[str, Any]], Field(min_length=1)] | None = None


@dataclass(frozen=True)
class _Choice:
    """A table that is yet to have the settings put on it."""

    load: Callable[[Settings], Table]
    settings: Settings
    rounds: int | None = None

    @cached_property
    def name(self) -> str:
        return self.load(self.settings).name


def resolve(
    path: Path | None,
    *,
    games: Sequence[str],
    tables: Sequence[Path],
    settings: Settings,
    rounds: int | str | None,
    seed: str | None,
    resumed_seed: str | None,
    generator: str | None,
    source: Path | None,
    store: str | None,
    profile: str | Path | None,
    tests: Sequence[str],
    prepare: Callable[[Table], object],
) -> BatchRequest:
    """Arguments that are not None or empty override the plan file. `prepare` gets each table before
    its theory is needed."""
    file = PlanFile() if path is None else _read(path)
    planned = [_planned(entry, path, i) for i, entry in enumerate(file.tables or []) if path]
    chosen = [choice for name in games for choice in _named(name, planned, path)]
    chosen += [_Choice(partial(table_in, table), {}) for table in tables]
    chosen = (
        chosen or planned or [_Choice(partial(named_table, name), {}) for name in DEFAULT_TABLES]
    )

    flagged = None if rounds is None else options.count(rounds, "rounds")
    usual = None if file.rounds is None else options.count(file.rounds, f"{path}: rounds")
    chosen = _with_settings(chosen, flatten(settings))
    loaded = [choice.load(choice.settings) for choice in chosen]
    _check_names([table.name for table in loaded])
    for table in loaded:
        prepare(table)
    wanted = [flagged or choice.rounds or usual for choice in chosen]
    origin: Seeded | Supplied
    if source is None:
        counts = [each or DEFAULT_ROUNDS for each in wanted]
        name = file.generator if generator is None else generator
        origin = Seeded(
            options.generator(name),
            options.seed_or_new(
                next((str(s) for s in (seed, file.seed, resumed_seed) if s is not None), None)
            ),
        )
    elif (seed, generator) != (None, None):
        raise InputError(
            "--source takes the place of a generator, so it cannot go with --seed or --generator"
        )
    else:
        origin, counts = share_out(source, loaded, wanted)
    if profile is None:
        is_file = file.profile.lower().endswith(".toml")
        profile = path.parent / file.profile if path and is_file else file.profile
    store = options.one_of(file.store if store is None else store, ("rounds", "summary"), "store")
    return BatchRequest(
        [PlannedTable(table=table, rounds=n) for table, n in zip(loaded, counts, strict=True)],
        origin,
        "rounds" if store == "rounds" else "summary",
        load_profile(profile, tests),
        details_from(file.details, path) if path and file.details is not None else None,
    )


def _named(name: str, planned: list[_Choice], plan: Path | None) -> list[_Choice]:
    if not planned:
        return [_Choice(partial(named_table, name), {})]
    found = [choice for choice in planned if choice.name == name]
    found = found or [choice for choice in planned if choice.load(choice.settings).game == name]
    if not found:
        names = ", ".join(choice.name for choice in planned)
        raise InputError(f"--game {name}: {plan} has no such table. It has {names}.")
    return found


def _read(path: Path) -> PlanFile:
    document = read_toml(path)
    if "game" in document:
        raise InputError(f"{path} is a table, not a plan. Pass it with --table.")
    return validate(PlanFile, document, str(path))


def _planned(entry: Mapping[str, Any], plan: Path, place: int) -> _Choice:
    origin = f"{plan}, table {place + 1}"
    settings = dict(entry)
    game, file, rounds = (settings.pop(key, None) for key in ("game", "file", "rounds"))
    if (game is None) == (file is None):
        raise InputError(f"{origin}: give either game or file")
    load = partial(named_table, str(game), origin=origin)
    return _Choice(
        load if file is None else partial(table_in, plan.parent / str(file)),
        files_beside(plan, flatten(settings)),
        None if rounds is None else options.count(rounds, f"{origin}: rounds"),
    )


def _with_settings(chosen: list[_Choice], settings: Settings) -> list[_Choice]:
    names = [choice.name for choice in chosen]
    _check_names(names)
    changes: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in settings.items():
        name, _, rest = key.partition(".")
        if rest and name in changes:
            changes[name][rest] = value
        elif len(names) == 1:
            changes[names[0]][key] = value
        else:
            raise InputError(
                f"--set {key}: with several tables, start with the table's name, as in "
                f"{names[0]}.decks=6. The tables are {', '.join(names)}."
            )
    return [
        replace(choice, settings={**choice.settings, **changes[name]})
        for choice, name in zip(chosen, names, strict=True)
    ]


def _check_names(names: list[str]) -> None:
    # Names become folders, and some disks ignore letter case.
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise InputError(f"two tables are named {name}. Give one of them another `name`.")

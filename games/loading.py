"""From a shipped name or a user's file, with settings on top, to a checked table."""

import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import filter as matching
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import Any, NamedTuple

from games.documents import (
    DocumentError,
    choices,
    flatten,
    misspelt,
    parse_toml,
    read_toml,
    validate,
)
from games.grids import Grid
from games.pay_rules import check_every_rule_can_hold
from games.registry import GAMES, compile_table
from games.table import Declared, Table

_ONE_OF = {"cut_card": "rounds_per_shoe", "rounds_per_shoe": "cut_card"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_NEVER_ASSUMED = {"format", "game", "title", "assumed"}


class FileReaders(NamedTuple):
    """For the files that a table's keys name."""

    columns: Callable[[str, Sequence[str]], dict[str, str]]
    """Takes a file and the names of its columns. Gives each column's numbers with spaces between
    them, and under "file" the file's name and checksum."""
    grid: Callable[[str], Grid]


def shipped_text(name: str) -> str:
    if name not in GAMES:
        raise DocumentError(f"unknown game {name!r}. {choices(name, GAMES)}")
    GAMES.warn_if_ignored(name)
    return GAMES[name].file_text(name)


def _shipped_keys(name: str) -> dict[str, Any]:
    return flatten(parse_toml(shipped_text(name), name))


def shipped_table(
    name: str,
    settings: Mapping[str, Any] | None = None,
    origin: str | None = None,
    readers: FileReaders | None = None,
) -> Table:
    keys = _shipped_keys(name)
    if name in GAMES[name].variants:
        _check_same_equipment(name, keys, flatten(settings or {}), origin or name)
    else:
        if keys.get("game") != name:
            raise DocumentError(
                f'{name}.toml, the table that ships with it, must say game = "{name}"'
            )
        keys = GAMES[name].rules.usual_keys(keys, flatten(settings or {}))
    return build_table({"name": name, **keys}, origin or name, settings, readers)


def read_table(
    path: Path, settings: Mapping[str, Any] | None = None, readers: FileReaders | None = None
) -> Table:
    if path.suffix.lower() in _WORKBOOKS:
        raise DocumentError(
            f"{path} is a workbook, but a table is a TOML file. Start one with `certify tables "
            f'slot > game.toml`, and name the sheets in it, as in reels = "{path.name}#SHEET".'
        )
    name = re.sub(r"[^\w-]+", "-", path.stem).strip("-")[:60] or "table"
    document = {"name": name, **files_beside(path, read_toml(path))}
    return build_table(document, str(path), settings, readers)


def files_beside(path: Path, keys: Mapping[str, Any]) -> dict[str, Any]:
    """A file that a table or plan names is looked for in the same folder."""
    named = {
        key
        for game in GAMES.shipped.values()
        for key in (*game.rules.FILE_KEYS, *game.rules.GRID_KEYS)
    }
    return {
        key: str(path.parent / value) if key in named and isinstance(value, str) else value
        for key, value in flatten(keys).items()
    }


def build_table(
    document: Mapping[str, Any],
    origin: str,
    settings: Mapping[str, Any] | None = None,
    readers: FileReaders | None = None,
) -> Table:
    """A key that `document` leaves out takes the shipped table's value, marked as assumed. Without
    `readers`, as for a stored plan, no key makes it open a file."""
    given, changes = flatten(document), flatten(settings or {})
    game = given.get("game")
    if game is None and "tables" in document:
        raise DocumentError(f"{origin} is a plan, not a table. Pass it without --table.")
    if not isinstance(game, str) or game not in GAMES:
        cause = "game is missing" if game is None else f"unknown game {game!r}"
        raise DocumentError(f"{origin}: {cause}. {choices(str(game), GAMES)}")
    if changes.get("game", game) != game:
        raise DocumentError(f"{origin}: game cannot be changed by a setting")
    if isinstance(given.get("format"), int) and given["format"] > 1:
        raise DocumentError(f"{origin}: format {given['format']} needs a newer version of certify")

    if game in GAMES[game].variants:
        own = _shipped_keys(game)
        _check_same_equipment(game, own, given | changes, origin)
        if both := [key for key in given if key.startswith("pay_rules.") and key in own]:
            raise DocumentError(
                f"{origin}: {game} has its own {both[0]}, which these would replace. Start from "
                f"the file that `certify tables {game}` prints, and change its lines."
            )
    rules, usual = GAMES[game].rules, _usual_keys(game, given, changes)
    shipped, given, changes = (
        {key: value for key, value in each.items() if usual.get(key, key) is not None}
        for each in (usual, given, changes)
    )
    for key in changes.keys() & _ONE_OF.keys():
        given.pop(_ONE_OF[key], None)
    keys = shipped | given | changes | {"game": usual["game"]}
    _check_keys(keys, shipped, rules, origin)
    marked = changes.get("assumed", given.get("assumed", []))
    if isinstance(marked, list | tuple):
        left_out = [escape(key) for key in shipped if key not in {*given, *_NEVER_ASSUMED}]
        keys["assumed"] = _assumed([*map(str, marked), *left_out], keys, changes, origin)
    table = validate(rules, _nest(_with_files(keys, rules, readers) if readers else keys), origin)
    try:
        table = _with_known_bets(table)
        check_every_rule_can_hold(compile_table(table))
    except DocumentError as error:
        raise DocumentError(f"{origin}: {error}") from None
    return table


def _with_files(keys: dict[str, Any], rules: type[Table], readers: FileReaders) -> dict[str, Any]:
    """A key that the table sets itself is not replaced by a file."""
    for key, columns in rules.FILE_KEYS.items():
        if isinstance(keys.get(key), str):
            keys[key] = [readers.columns(keys[key], columns)]
    for key, keys_in in rules.GRID_KEYS.items():
        if isinstance(keys.get(key), str):
            grid = readers.grid(keys.pop(key))
            keys = (
                keys_in(grid) | keys | {"files": [*keys.get("files", ()), f"{key}: {grid.source}"]}
            )
    return keys


def _check_same_equipment(
    variant: str, own: Mapping[str, Any], given: Mapping[str, Any], origin: str
) -> None:
    """A variant's pays are for its own wheel or wild cards."""
    for key in sorted(GAMES[variant].rules.EQUIPMENT_KEYS - {"decks"}):
        if key in own and given.get(key, own[key]) != own[key]:
            raise DocumentError(
                f"{origin}: {variant} has {key} = {own[key]}. For another value, start from "
                f"{own['game']}."
            )


def _usual_keys(game: str, given: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the shipped table. A variant's lie over those of the table that it is based on."""
    rules, shipped = GAMES[game].rules, _shipped_keys(game)
    if rules.STANDS_ALONE:
        return shipped if game in GAMES[game].variants else {"game": game}
    if game in GAMES[game].variants:
        shipped = _usual_keys(shipped["game"], shipped, {}) | shipped
        given = {key: shipped[key] for key in shipped.keys() & rules.model_fields} | dict(given)
    whole = rules.WHOLE_SECTIONS & {key.partition(".")[0] for key in given}
    usual = rules.usual_keys(shipped, {**given, **changes})
    return {k: v for k, v in usual.items() if k in given or k.partition(".")[0] not in whole}


def _check_keys(
    keys: Mapping[str, Any], shipped: Mapping[str, Any], rules: type[Table], origin: str
) -> None:
    sections = {key.partition(".")[0] for key in shipped if "." in key}
    for key, value in keys.items():
        section, dot, rest = key.partition(".")
        if section == "declared":
            if rest.rpartition(".")[2] not in Declared.model_fields or "." not in rest:
                raise DocumentError(
                    f"{origin}: unknown key {key}. Write declared.BET.rtp, or house_edge, "
                    "hit_rate or sd in place of rtp."
                )
        elif section == "pay_rules":
            if not rest or "." in rest or not isinstance(value, list | tuple):
                raise DocumentError(
                    f"{origin}: {key}: start each line of a bet's rules with "
                    f"[[pay_rules.{rest.partition('.')[0] or 'BET'}]], in double brackets."
                )
        elif any(fnmatchcase(key, pattern) for pattern in rules.OPTIONAL_KEYS):
            continue
        elif (dot or section in sections) and key not in shipped:
            fix = rules.advice_on(key) or _advice(key, [*shipped, *rules.OPTIONAL_KEYS], keys)
            raise DocumentError(f"{origin}: unknown key {key}. {fix}")


def _advice(key: str, known: Sequence[str], keys: Mapping[str, Any]) -> str:
    if (ruled := key.replace("pays.", "pay_rules.", 1)) != key and ruled in keys:
        return f"That bet's pay is in {ruled}."
    if parts := [each for each in known if each.startswith(f"{key}.")]:
        return f"Set one of {', '.join(parts)}."
    section = key.partition(".")[0]
    own = [each for each in known if each.startswith(f"{section}.")]
    if section != "pays" or not own or misspelt(key, own):
        return choices(key, own or known)
    return f"{choices(key, own)} To add a bet, or to change when one pays, write pay_rules."


def _assumed(
    patterns: list[str], keys: Mapping[str, Any], changes: Mapping[str, Any], origin: str
) -> list[str]:
    """The keys that `patterns` name. A value that was set on purpose is not an assumption."""
    named = set()
    for pattern in patterns:
        found = matching(keys, pattern) + matching(keys, f"{pattern}.*")
        if not found:
            raise DocumentError(f"{origin}: assumed names {pattern}, which the table does not set")
        named.update(found)
    return [key for key in keys if key in named and key not in changes]


def _nest(keys: Mapping[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in keys.items():
        section, dot, rest = key.partition(".")
        if not dot and any(other.startswith(f"{key}.") for other in keys):
            raise DocumentError(f"{key} is a section, so it cannot have a value of its own")
        if section == "declared":
            bet, _, figure = rest.rpartition(".")
            document.setdefault(section, {}).setdefault(bet, {})[figure] = value
        elif dot:
            document.setdefault(section, {})[rest] = value
        else:
            document[key] = value
    return document


def _with_known_bets(table: Table) -> Table:
    """Check the bets that the table names, and call each by its first name."""
    names = {alias: bet.name for alias, bet in compile_table(table).bets_by_name.items()}
    patterns = tuple(names.get(pattern, pattern) for pattern in table.bets)
    offered = []
    for pattern in patterns:
        if not (found := matching(names.values(), pattern)):
            raise DocumentError(f"bets: unknown bet {pattern}. {choices(pattern, names)}")
        offered += found
    for bet in table.declared:
        if names.get(bet) not in offered:
            raise DocumentError(
                f"declared.{bet}: the table has no such bet. {choices(bet, offered)}"
            )
    declared = {names[bet]: claim for bet, claim in table.declared.items()}
    if len(declared) < len(table.declared):
        raise DocumentError("declared has one bet under two names")
    return table.model_copy(update={"bets": patterns, "declared": declared})

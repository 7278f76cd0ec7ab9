"""From a shipped name or a user's file, with settings on top, to a checked table."""

import re
from collections.abc import Mapping
from fnmatch import filter as matching
from pathlib import Path
from typing import Any

from games.documents import DocumentError, choices, flatten, parse_toml, read_toml, validate
from games.registry import GAMES, compile_table
from games.table import Table

_ONE_OF = {"cut_card": "rounds_per_shoe", "rounds_per_shoe": "cut_card"}


def shipped_text(name: str) -> str:
    if name not in GAMES:
        raise DocumentError(f"unknown game {name!r}. {choices(name, GAMES)}")
    GAMES.warn_if_ignored(name)
    return GAMES[name].file_text(name)


def shipped_table(
    name: str, settings: Mapping[str, Any] | None = None, origin: str | None = None
) -> Table:
    shipped = flatten(parse_toml(shipped_text(name), name))
    if shipped.get("game") != name:
        raise DocumentError(f'{name}.toml, the table that ships with it, must say game = "{name}"')
    usual = GAMES[name].rules.usual_keys(shipped, flatten(settings or {}))
    return build_table({"name": name, **usual}, origin or name, settings)


def read_table(path: Path, settings: Mapping[str, Any] | None = None) -> Table:
    name = re.sub(r"[^\w-]+", "-", path.stem).strip("-")[:60] or "table"
    return build_table({"name": name, **read_toml(path)}, str(path), settings)


def build_table(
    document: Mapping[str, Any], origin: str, settings: Mapping[str, Any] | None = None
) -> Table:
    """A key that `document` leaves out takes the shipped table's value, marked as assumed."""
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

    rules = GAMES[game].rules
    usual = rules.usual_keys(flatten(parse_toml(shipped_text(game), game)), given | changes)
    shipped, given, changes = (
        {key: value for key, value in each.items() if usual.get(key, key) is not None}
        for each in (usual, given, changes)
    )
    for key in changes.keys() & _ONE_OF.keys():
        given.pop(_ONE_OF[key], None)
    keys = shipped | given | changes
    _check_keys(keys, shipped, origin)
    marked = changes.get("assumed", given.get("assumed", []))
    if isinstance(marked, list | tuple):
        left_out = [key for key in shipped if key not in {*given, "format", "title", "assumed"}]
        keys["assumed"] = _assumed([*map(str, marked), *left_out], keys, changes, origin)
    return _with_known_bets(validate(rules, _nest(keys), origin), origin)


def _check_keys(keys: Mapping[str, Any], shipped: Mapping[str, Any], origin: str) -> None:
    sections = {key.partition(".")[0] for key in shipped if "." in key}
    for key in keys:
        section, dot, rest = key.partition(".")
        if section == "declared":
            if rest.partition(".")[2] not in ("rtp", "house_edge"):
                raise DocumentError(
                    f"{origin}: unknown key {key}. Write declared.BET.rtp or "
                    "declared.BET.house_edge."
                )
        elif (dot or section in sections) and key not in shipped:
            parts = [known for known in shipped if known.startswith(f"{key}.")]
            fix = f"Set one of {', '.join(parts)}." if parts else choices(key, shipped)
            raise DocumentError(f"{origin}: unknown key {key}. {fix}")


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
        if section == "declared":
            bet, _, figure = rest.partition(".")
            document.setdefault(section, {}).setdefault(bet, {})[figure] = value
        elif dot:
            document.setdefault(section, {})[rest] = value
        else:
            document[key] = value
    return document


def _with_known_bets(table: Table, origin: str) -> Table:
    """Check the bets that the table names, and call each by its first name."""
    bets = compile_table(table).bets
    names = {alias: bet.name for bet in bets for alias in (bet.name, *bet.aliases)}
    patterns = tuple(names.get(pattern, pattern) for pattern in table.bets)
    offered = []
    for pattern in patterns:
        if not (found := matching(names.values(), pattern)):
            raise DocumentError(f"{origin}: bets: unknown bet {pattern}. {choices(pattern, names)}")
        offered += found
    for bet in table.declared:
        if names.get(bet) not in offered:
            raise DocumentError(
                f"{origin}: declared.{bet}: the table has no such bet. {choices(bet, offered)}"
            )
    declared = {names[bet]: claim for bet, claim in table.declared.items()}
    if len(declared) < len(table.declared):
        raise DocumentError(f"{origin}: declared has one bet under two names")
    return table.model_copy(update={"bets": patterns, "declared": declared})

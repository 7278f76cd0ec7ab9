"""Drafts a layout file from an operator's export, for the lab to confirm."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from certify.errors import InputError
from certify.inputs.data import Hints
from certify.inputs.faults import plain
from certify.inputs.nested import ANY_ROWS, NestedDocument
from certify.inputs.opening import open_files
from certify.inputs.sources import files_in
from certify.jobs.layout.proposals import Proposal, Proposals
from certify.jobs.layout.survey import Survey, below_header
from certify.logs.export_layout import TO_DO
from certify.logs.translation import HAS_ZONE
from certify.scratch.workspace import Workspace
from games.table import Table
from reports.wording import plural, printable


def draft_layout(
    exports: Sequence[str], hints: Hints, usual: Table | None, workspace: Workspace
) -> str:
    files = [file for location in exports for file in files_in(location)[0]]
    opened = open_files(files, replace(hints, rows=ANY_ROWS), workspace, below_header)
    if not (tables := [table for _, own in opened for table in own.tables]):
        raise InputError(f"{plain(exports[0], 500)}: no sheet has a header.")
    survey, first = Survey.of(tables), tables[0][0]
    found = Proposals(survey, usual)
    columns, games = list(found.columns()), list(found.tables())
    lines = _comment(
        f'A draft, from {plural(survey.rows, "row")}. Fill in each "{TO_DO}", and hold the rest '
        "against the operator's own description, above all the lines marked CHECK."
    )
    if "table" not in survey.columns and not usual:
        _, game, why = games[0]
        advice = "Name its game" if game == TO_DO else f"Audit it with --game {game} ({why})"
        lines += _comment(f"No column names a table. {advice}.")
    lines.append("format = 1")
    if isinstance(first, NestedDocument) and first.path:
        lines.append(f"rows = {_toml(first.path)}")
    times = [cell for name in survey.columns.get("time", ()) for cell in survey.cells[name]]
    if any(not re.search(HAS_ZONE, each) for each in times):
        lines.append(
            '# time_zone = "Europe/Malta"  # CHECK: the times name no zone, so UTC is taken'
        )
    transactions = list(found.transactions())
    lines += _section("columns", columns)
    used = _toml([each.value for each in (*columns, *transactions)])
    if unread := [name for name in survey.names if _toml(name) not in used]:
        lines += _comment(f"Not read: {', '.join(unread)}")
    lines += _section("transactions", transactions)
    lines += _section("tables", games if "table" in survey.columns and not usual else [])
    lines += _section("currencies", found.currencies())
    lines += _section("values.bet", found.bets())
    lines += _section("values.status", found.statuses())
    return "".join(f"{line}\n" for line in lines)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 100, initial_indent="# ", subsequent_indent="# ")


def _section(name: str, proposals: Iterable[Proposal]) -> Iterator[str]:
    for place, (key, value, why) in enumerate(proposals):
        if place == 0:
            yield from ("", f"[{name}]")
        if not key and name == "transactions":
            yield from _comment(f"{why} {_toml(value)}")
        else:
            bare = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key)
            yield f"{bare} = {_toml(value)}" + (f"  # {why}" if why else "")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(own)}' for key, own in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)

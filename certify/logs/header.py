"""Finds a log's header, under any titles, and the columns in it."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from certify.errors import InputError
from certify.inputs.faults import Fault, NoValues, listed, plain
from certify.inputs.limits import MAX_TITLE_LINES
from certify.inputs.text import Text
from games.log_columns import DEALER, USUAL_NAMES
from games.log_spec import DealColumn

ALWAYS = ("round", "bet", "stake", "payout")
OPTIONAL = (
    "seat",
    "shoe",
    "time",
    "closed_at",
    "status",
    "meter",
    "channel",
    "account",
    "currency",
)

_PEEK = 1 << 18


@dataclass(frozen=True)
class Header:
    separator: str
    width: int
    places: dict[str, int]
    """By our name for the column."""
    next_line: int
    unit: str
    """What follows the name of the stakes, as in "Stake (EUR)"."""


def checked_mapping(mapping: Mapping[str, str], deal: Sequence[DealColumn]) -> dict[str, str]:
    """`deal` holds the game's own columns. One mapping may serve several games, so the usual
    columns of the others are known too."""
    known = dict.fromkeys([*ALWAYS, *(column.name for column in deal), *USUAL_NAMES, *OPTIONAL])
    if taken := [column.name for column in deal if column.name in (*ALWAYS, *OPTIONAL)]:
        raise InputError(f"the game has a column named {taken[0]}, which an audit needs for itself")
    aliases = {alias: column.name for column in (DEALER, *deal) for alias in column.aliases}
    checked = {}
    for ours, theirs in mapping.items():
        name = aliases.get(_simple(ours), _simple(ours))
        if name not in known:
            raise InputError(
                f"--map {plain(ours)}: write OURS=THEIRS, where OURS is one of {', '.join(known)}."
            )
        checked[name] = str(theirs)
    return dict(sorted(checked.items()))


def _simple(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def find_header(text: Text, deal: Sequence[DealColumn], mapping: Mapping[str, str]) -> Header:
    """Takes the header, and all above it, from the stream."""
    needed = [*ALWAYS, *(column.name for column in deal)]
    taken = {_simple(theirs) for theirs in mapping.values()}
    ours = {name: name for name in (*needed, *OPTIONAL) if name not in {*mapping, *taken}}
    for column in deal:
        if column.name in ours:
            ours |= {alias: column.name for alias in column.aliases if alias not in taken}
    ours |= {_simple(theirs): name for name, theirs in mapping.items() if theirs}
    needed += [name for name, theirs in mapping.items() if theirs and name not in needed]

    def named(cells: Sequence[str]) -> list[str | None]:
        # A unit may follow a name, as in "Stake (EUR)".
        bare = (re.sub(r"^#|[(\[].*[)\]]\s*$", "", cell) for cell in cells)
        return [
            ours.get(_simple(a)) or ours.get(_simple(b)) for a, b in zip(cells, bare, strict=True)
        ]

    candidates: list[tuple[Sequence[str], str, int, int]] = []
    if text.names is not None:
        candidates.append((text.names, "\t", text.first_line - 1, 0))
    else:
        offset, complete = 0, False
        for line, raw in enumerate(text.stream.peek(_PEEK).split(b"\n")[:MAX_TITLE_LINES], 1):
            offset += len(raw) + 1
            for separator in text.separator or ",;\t|":
                row = raw[: 1 << 16].decode(errors="replace").replace("\0", "")
                cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True), [])
                candidates.append((cells, separator, line, offset))
                complete |= {*needed} <= {*named(cells)}
            if complete:
                break

    names, separator, line, offset = max(candidates, key=lambda each: len({*named(each[0]), None}))
    found = named(names)
    if not any(found):
        raise NoValues(
            f"no header names the columns {', '.join(needed)}. Add one, or give their names with "
            "--map, as in --map round=GameId."
        )
    if missing := [name for name in needed if name not in found]:
        raise Fault(
            f"no column is named {listed(plain(mapping.get(name) or name) for name in missing)}. "
            f"The header has {listed(map(plain, names), 20)}. Pass "
            f"{' '.join(f'--map {name}=NAME' for name in missing)}.",
            line or None,
        )
    if twice := [name for name in found if name and found.count(name) > 1]:
        raise Fault(
            f"two columns could be {twice[0]}. Remove one, or choose with --map {twice[0]}=NAME.",
            line or None,
        )
    text.stream.read(offset)
    places = {
        name: place for place, name in enumerate(found) if name and name in (*needed, *OPTIONAL)
    }
    unit = re.search(r"[(\[]\s*(.+?)\s*[)\]]\s*$", names[places["stake"]])
    return Header(separator, len(names), places, line + 1, unit[1] if unit else "")

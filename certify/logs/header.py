"""Which of a log's columns are which of ours."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from certify.errors import InputError
from certify.inputs.faults import Fault, plain
from certify.inputs.tables import FileTable
from certify.logs.export_layout import ExportLayout
from certify.logs.header_search import MissingColumns, find_columns, simple
from certify.logs.translation import Placed
from games.log_columns import DEALER, USUAL_NAMES
from games.log_spec import CardList, DealColumn
from games.model import Model

LABELS = ("seat", "channel", "currency")
ALWAYS = ("round", "bet", "stake", "payout")
LATER = ("table", "shoe_round")
"""Columns that a replay reads only if the stored plan lists them. Older jobs did not read them."""
OPTIONAL = (*LABELS, "account", "shoe", "time", "closed_at", "status", "meter", *LATER)
NETS = ("net", "house_net")
"""In place of payout."""
OF_TRANSACTIONS = ("type", "amount", "ticket")
_ONE_CARD = re.compile(r"(p|player|b|banker|d|dealer)_?(?:card_?)?([1-9])")


@dataclass(frozen=True)
class Spelling:
    """What the user says of how the logs are written."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    dates: str | None = None
    layout: ExportLayout = field(default_factory=ExportLayout)


@dataclass(frozen=True)
class Header:
    table: FileTable
    """The rows below it."""
    names: Sequence[str]
    origins: dict[str, tuple[Placed, ...]]
    """By our name for the column."""
    unit: str = ""
    """What follows the name of the stakes, as in "Stake (EUR)"."""
    notes: tuple[str, ...] = ()

    def first_place(self, name: str) -> int | None:
        return next((place for each in self.origins.get(name, ()) for place in each.places), None)


def known_columns(deal: Sequence[DealColumn]) -> dict[str, str]:
    """Our name for each that a user may give. `deal` holds the games' own columns. One mapping may
    serve several games, so the usual columns of the others are known too."""
    if taken := [column.name for column in deal if column.name in (*ALWAYS, *OPTIONAL)]:
        raise InputError(f"the game has a column named {taken[0]}, which an audit needs for itself")
    names = [*ALWAYS, *NETS, *(column.name for column in deal), *USUAL_NAMES, *OPTIONAL]
    aliases = {alias: column.name for column in (DEALER, *deal) for alias in column.aliases}
    return {name: name for name in names} | aliases


def checked_mapping(mapping: Mapping[str, str], deal: Sequence[DealColumn]) -> dict[str, str]:
    known, checked = known_columns(deal) | {name: name for name in OF_TRANSACTIONS}, {}
    for ours, theirs in mapping.items():
        if simple(ours) not in known:
            names = ", ".join(dict.fromkeys(known.values()))
            raise InputError(
                f"--map {plain(ours)}: write OURS=THEIRS, where OURS is one of {names}."
            )
        checked[known[simple(ours)]] = str(theirs)
    return dict(sorted(checked.items()))


class _Wanted:
    """What to look for in a header. A layout's own columns go by their names after an @."""

    def __init__(self, deal: Sequence[DealColumn], fixed: list[str], spelling: Spelling) -> None:
        self.mapping, self.fixed = dict(spelling.mapping), fixed
        given = {n: own for n, own in spelling.layout.origins.items() if n not in self.mapping}
        self.mapping |= {name: "" for name, own in given.items() if not own}
        self.given = {name: own for name, own in given.items() if own and name in fixed}
        self.mapping = {
            n: theirs for n, theirs in self.mapping.items() if n in fixed or n not in NETS
        }
        whole = (own[0] for own in given.values() if len(own) == 1 and not own[0].pattern)
        taken = {*map(simple, [*self.mapping.values(), *(c for e in whole for c in e.column[:1])])}
        ours = {name: name for name in fixed if name not in {*self.mapping, *given, *taken}}
        own = [column for column in deal if column.name in ours]
        ours |= {alias: each.name for each in own for alias in each.aliases if alias not in taken}
        self.ours = ours | {simple(theirs): n for n, theirs in self.mapping.items() if theirs}
        self.otherwise = {each.otherwise: each.name for each in own if each.otherwise}
        self.sources = [c for own in self.given.values() for each in own for c in each.column]

    def found_in(self, table: FileTable, needed: Sequence[str]) -> Header:
        mapped = [name for name, theirs in self.mapping.items() if theirs and name not in needed]
        sources = {
            simple(each): f"@{each}" for each in self.sources if simple(each) not in self.ours
        }
        needed = [name for name in (*needed, *mapped, *sources.values()) if name not in self.given]
        table, names, places = find_columns(
            table, self.ours | sources, needed, self.mapping, self.otherwise
        )
        origins: dict[str, tuple[Placed, ...]] = {
            name: (Placed((place,)),) for name, place in places.items() if name[0] != "@"
        }
        for name, own in self.given.items():
            keys = [[(self.ours | sources)[simple(c)] for c in each.column] for each in own]
            if missing := [key for each in keys for key in each if key not in places]:
                raise Fault(f"no column is named {plain(missing[0])}. Check the layout's {name}.")
            origins[name] = tuple(
                Placed(tuple(map(places.__getitem__, its)), each.pattern, each.always)
                for its, each in zip(keys, own, strict=True)
            )
        return Header(table, names, origins)


def tables_header(table: FileTable, spelling: Spelling) -> Header:
    """Of an export of several games, before any of them is known."""
    fixed = ["table", "round", *(["type"] if spelling.layout.transactions else [])]
    mapping = {name: theirs for name, theirs in spelling.mapping.items() if name in fixed}
    return _Wanted((), fixed, replace(spelling, mapping=mapping)).found_in(table, fixed)


def find_header(table: FileTable, model: Model, spelling: Spelling) -> Header:
    """A log may lack its bets or its deal. That is taken for granted only if it has no other column
    that could hold them, or if the user has left them out."""
    log, layout = model.log, spelling.layout
    told = {*spelling.mapping, *layout.origins}
    paid = next((name for name in NETS if name in told), "payout")
    money = ["type", "amount"] if layout.transactions else ["stake", paid]
    deal = [column.name for column in log.columns]
    fixed = ["round", "bet", *money, *OPTIONAL, *deal]
    if layout.transactions:
        fixed.append("ticket")
    if log.tickets:  # each ticket shows what its bet is
        fixed.remove("bet")
    bets = [*(["bet"] if len(model.settlements) > 1 and not log.tickets else []), *money]
    shown = [each.name for each in log.columns if not (each.if_absent or log.steps)]
    tickets = [each.name for each in log.columns if log.tickets and each.side == "player"]
    wanted = _Wanted(log.columns, fixed, spelling)
    try:
        return _described(wanted.found_in(table, ["round", *bets, *shown]))
    except MissingColumns as fault:
        whole = fault
    results = [name for name in shown if name not in tickets]
    for lacking, needed in ((shown, bets), ([*bets, *tickets], results)):
        if not (lacking and needed) or (log.tickets and needed is bets):
            continue
        with suppress(MissingColumns):
            header = wanted.found_in(table, ["round", *needed])
            if needed is bets and (spread := _with_spread_hands(header, log.columns, shown)):
                return _described(spread)
            used = {n for own in header.origins.values() for each in own for n in each.places}
            left_out = any(wanted.mapping.get(name) == "" for name in lacking)
            if left_out or (
                len(used) >= sum(map(bool, header.names)) and not {*lacking} & {*header.origins}
            ):
                kept = {name: own for name, own in header.origins.items() if name not in lacking}
                return _described(replace(header, origins=kept))
            if not {*lacking} & {*header.origins}:
                alone = "bets" if needed is bets else "results"
                advice = f" To check the {alone} alone, pass --map {lacking[0]}="
                whole = MissingColumns(f"{whole}{advice}", whole.line)
    raise whole


def _described(header: Header) -> Header:
    stake = header.first_place("stake" if "stake" in header.origins else "amount")
    unit = stake is not None and re.search(r"[(\[]\s*(.+?)\s*[)\]]\s*$", header.names[stake])
    return replace(header, unit=unit[1] if unit else "")


def _with_spread_hands(
    header: Header, deal: Sequence[DealColumn], needed: Sequence[str]
) -> Header | None:
    """Hands with a column for each card, such as P1, P2 and P3."""
    origins, notes = dict(header.origins), []
    for column in (each for each in deal if isinstance(each.parse, CardList)):
        letters = "p" if column.side == "player" else "bd"
        matches = {n: _ONE_CARD.fullmatch(simple(name)) for n, name in enumerate(header.names)}
        own = sorted((m[2], place) for place, m in matches.items() if m and m[1][0] in letters)
        if column.name not in origins and len({nth for nth, _ in own}) == len(own) > 1:
            origins[column.name] = tuple(Placed((place,)) for _, place in own)
            cards = ", ".join(plain(header.names[place]) for _, place in own)
            notes.append(f"The {column.name}'s cards were read from the columns {cards}.")
    complete = notes and {*needed} <= origins.keys()
    return replace(header, origins=origins, notes=(*notes,)) if complete else None

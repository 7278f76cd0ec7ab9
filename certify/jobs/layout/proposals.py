"""What the names in an export, and the trials of its rows, suggest for each key of a layout."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from certify.inputs.arrow import pa
from certify.inputs.cells import strings
from certify.jobs.layout import names
from certify.jobs.layout.survey import Survey
from certify.jobs.layout.trial import MEANINGS, NEARLY_ALL, Fit, SettledSample
from certify.logs.bet_names import BetNames
from certify.logs.export_layout import TO_DO
from certify.logs.header import OPTIONAL
from certify.logs.header_search import simple
from certify.logs.rows import STATUSES
from games.loading import shipped_table
from games.registry import DEFAULT_TABLES, GAMES, compile_table
from games.table import Table

_WHOLE_UNITS = ("CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF")
"""Currencies to which ISO 4217 gives no minor unit."""
_DEAL = ("player", "dealer", "result")
_DAY = r"^(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})"


class Proposal(NamedTuple):
    key: str
    value: Any
    why: str = ""


@dataclass(frozen=True)
class Proposals:
    survey: Survey
    usual: Table | None
    """The game that the user has named."""

    @cached_property
    def _paid_columns(self) -> list[str]:
        taken = {name for own in self.survey.columns.values() for name in own}
        taken |= self.survey.beyond_the_bet
        return [e for e in names.named_like(names.PAID, self.survey.names) if e not in taken]

    def _named_game(self, table: str) -> Table | None:
        """The shipped table with the longest name whose words all stand in the export's name."""
        sample, labels = self.survey.sample(table), [table]
        for column in names.named_like(["game", "gametype", "gamename"], self.survey.names):
            labels += strings(sample[column][:1])
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", " ".join(labels))
        spelt, own = "".join(words).casefold(), {*map(str.casefold, words)}
        fitting = [
            name
            for name in GAMES.shipped
            if {*name.split("-")} <= own or (len(name) > 5 and name.replace("-", "") in spelt)
        ]
        return shipped_table(max(fitting, key=len)) if fitting else None

    def _is_convincing(self, trial: SettledSample) -> bool:
        return any(trial.fit(*each).convincing for each in product(self._paid_columns, MEANINGS))

    @cached_property
    def _games(self) -> dict[str, tuple[Table | None, SettledSample | None]]:
        """By table. A table whose name tells nothing is tried by the commonest games."""
        found: dict[str, tuple[Table | None, SettledSample | None]] = {}
        for table in sorted(self.survey.samples):
            types = self.survey.values[table, "type"]
            if types and all(names.kind_of_transaction(each) == "ignore" for each in types):
                continue
            sample, columns = self.survey.sample(table), self.survey.columns
            if game := self.usual or self._named_game(table):
                found[table] = game, SettledSample.of(game, sample, columns)
                continue
            trials = (
                SettledSample.of(shipped_table(name), sample, columns) for name in DEFAULT_TABLES
            )
            trial = next((e for e in trials if e and self._is_convincing(e)), None)
            found[table] = trial.table if trial else None, trial
        return found

    @cached_property
    def _paid(self) -> tuple[str, str, Fit] | None:
        """The column of money paid and its meaning, if a trial shows them."""
        trials, options = [trial for _, trial in self._games.values() if trial], []
        for column, meaning in product(self._paid_columns, MEANINGS):
            fits = [trial.fit(column, meaning) for trial in trials]
            if any(fit.convincing for fit in fits):
                options.append((column, meaning, Fit(*map(sum, zip(*fits, strict=True)))))
        best = max(options, key=lambda each: each[2].right, default=None)
        alike = [each for each in options if best and (each[0], each[2]) == (best[0], best[2])]
        return best if len(alike) == 1 else None

    def columns(self) -> Iterator[Proposal]:
        found = self.survey.columns
        yield self._round()
        for ours, theirs in found.items():
            if ours not in ("round", "type", "amount"):
                yield Proposal(ours, theirs if theirs[1:] else theirs[0])
        if "type" not in found and (self._paid_columns or "stake" in found):
            if "stake" not in found:
                yield Proposal("stake", TO_DO, "the initial stake")
            yield self._money_paid()
        elif "type" not in found:
            yield Proposal("stake", "", "CHECK: no bets were found, so only results are read")
        models = (compile_table(game) for game, _ in self._games.values() if game)
        several = any(len(each.settlements) > 1 and not each.log.tickets for each in models)
        if several and "bet" not in found and found.keys() & {"stake", "type"}:
            yield Proposal(
                "bet", TO_DO, 'its column, or the one bet of all rows: { always = "NAME" }'
            )
        if not found.keys() & {*_DEAL}:
            yield Proposal("result", TO_DO, 'or player and dealer; "" to check the bets alone')
        read = {simple(name) for own in found.values() for name in own}
        for name in OPTIONAL:  # an audit would read it unasked
            if name not in {*found, *read} and any(
                self.survey.cells[e] for e in self.survey.names if simple(e) == name
            ):
                yield Proposal(
                    name, "", "CHECK: the export's column of this name means something else"
                )

    def _money_paid(self) -> Proposal:
        if self._paid:
            column, meaning, fit = self._paid
            why = f"by trial: read so, {fit.right:,} of {fit.tried:,} sampled bets are paid right"
            return Proposal(meaning, column, why)
        ask = "payout includes the stake, and net does not"
        if not self._paid_columns:
            return Proposal("payout", TO_DO, ask)
        column = self._paid_columns[0]
        return Proposal(names.meaning_by_name(column), column, f"CHECK: by its name alone; {ask}")

    def _round(self) -> Proposal:
        """Ids that start again show as one id with several deals."""
        found = self.survey.columns
        if "round" not in found:
            return Proposal("round", TO_DO, "the round's id, or a list of columns that make one")
        rows, own = pa.concat_batches(self.survey.watched), found["round"][0]
        cells = {name: strings(rows[name]) for name in self.survey.names}
        # Seats have hands of their own, so those may differ within a round.
        sides = [ours for ours in _DEAL if ours != "player" or "seat" not in found]
        deal = [cells[name] for ours in sides for name in found.get(ours, ())]
        ids = [cells[own], *(cells[name] for name in found.get("table", ()))]

        def clashes(*more: list[str]) -> int:
            deals = defaultdict[tuple[str, ...], set[tuple[str, ...]]](set)
            for key, dealt in zip(
                zip(*ids, *more, strict=True), zip(*deal, strict=True), strict=False
            ):
                deals[key] |= {dealt} if any(dealt) else set()
            return sum(len(each) > 1 for each in deals.values())

        if 2 * clashes() <= len({*zip(*ids, strict=True)}):
            return Proposal("round", own)
        used = {
            name
            for ours, theirs in found.items()
            if ours not in ("shoe", "account")
            for name in theirs
        }
        options: list[tuple[Any, list[str]]] = [
            (name, cells[name]) for name in cells if name not in {*used, *self._paid_columns}
        ]
        for time in found.get("time", ()):
            days = [m[1] if (m := re.match(_DAY, each)) else "" for each in cells[time]]
            options.append(({"column": time, "pattern": _DAY}, days))
        options = [each for each in options if not clashes(each[1])]
        if not options:
            return Proposal(
                "round", [TO_DO, own], "its ids start again. Add the column that tells them apart"
            )
        part = min(options, key=lambda each: len({*each[1]}))[0]
        return Proposal(
            "round", [part, own], "CHECK: the ids start again, and this tells them apart"
        )

    def tables(self) -> Iterator[Proposal]:
        for table, (game, trial) in self._games.items():
            if not game:
                yield Proposal(table, TO_DO, 'a shipped table, a table file, or "skip"')
                continue
            fit = trial.fit(*self._paid[:2]) if trial and self._paid else Fit(0, 0, 0)
            why = f"{fit.right:,} of {fit.tried:,} sampled bets are paid by its rules"
            if fit.right < NEARLY_ALL * fit.tried or not fit.tried:
                why = f"CHECK: {f'only {why}' if fit.tried else 'by its name alone'}"
            yield Proposal(table, game.name, why)

    def bets(self) -> Iterator[Proposal]:
        """A name comes before a trial, so that a bet which is paid as another is not excused."""
        found = defaultdict[str, dict[str, str]](dict)
        for table, (game, trial) in self._games.items():
            if not game or compile_table(game).log.tickets:
                continue
            bets, settlements = BetNames(compile_table(game)), compile_table(game).settlements
            shown = dict(trial.bets_shown(*self._paid[:2])) if trial and self._paid else {}
            for name in self.survey.values[table, "bet"]:
                if bets.find(name) is not None:
                    continue
                own = found[name]
                if (place := names.bet_by_name(bets, name)) is not None:
                    own[settlements[place].bet] = ""
                elif name in shown:
                    own.setdefault(shown[name], "CHECK: by trial. It is paid as this bet would be")
        for name, own in sorted(found.items()):
            yield Proposal(name, *own.popitem()) if len(own) == 1 else Proposal(name, TO_DO)

    def statuses(self) -> Iterator[Proposal]:
        for name in self.survey.all_values("status"):
            if name.lower() not in STATUSES:
                void = names.kind_of_transaction(name) == "void"
                why = (
                    "CHECK: by its name"
                    if void
                    else '"settled", "void", "unconfirmed" or "disconnected"'
                )
                yield Proposal(name, "void" if void else TO_DO, why)

    def currencies(self) -> Iterator[Proposal]:
        for name in self.survey.all_values("currency"):
            if name.upper() in _WHOLE_UNITS:
                yield Proposal(name, 1, "CHECK: the unit to which its payouts are rounded")

    def transactions(self) -> Iterator[Proposal]:
        found: Mapping[str, list[str]] = self.survey.columns
        if "type" not in found:
            return
        yield Proposal("type", found["type"][0])
        yield Proposal("amount", found.get("amount", [TO_DO])[0])
        kinds = {name: names.kind_of_transaction(name) for name in self.survey.all_values("type")}
        for kind in ("stake", "payout", "void", "ignore"):
            own = [name for name in kinds if kinds[name] == kind]
            if own or kind in ("stake", "payout"):
                yield Proposal(kind, own or [f"{TO_DO} {kind}"], "CHECK: by name" if own else "")
        if others := [name for name in kinds if not kinds[name]]:
            yield Proposal("", others, "Put each of these in one of the lists, or in result:")

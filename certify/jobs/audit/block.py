"""Audits one block of whole rounds. This is what a worker runs."""

from dataclasses import dataclass, field

import numpy as np

from certify.jobs.audit import rulebook
from certify.jobs.audit.dealing import tally_cards
from certify.jobs.audit.exposure import risks
from certify.jobs.audit.luck.groups import LABELS
from certify.jobs.audit.misreading import SIDES
from certify.jobs.audit.money import EVERY_RULE, RULES, UNKNOWN, Money, pay_table, total
from certify.jobs.audit.posting import Posted, among, by_currency, by_hand, post_bets, with_own_luck
from certify.jobs.audit.rulebook import Cause, bets_among
from certify.jobs.audit.seating import Seating, seat
from certify.logs.labels import MOST_LABELS
from certify.logs.rows import VOID
from certify.logs.shelf import Columns
from certify.logs.sorting import picked, starts_of
from games.cards import NO_CARD
from games.layout import Layout, lay_out
from games.referee import UNSETTLED, Hands, Ruling
from games.table import Table
from rng.arrays import Array
from rng.battery import Tally
from rng.lazy import lazy

MISPAID = Cause("wrong-payout", "A bet was paid the wrong amount")
WRONG_PRIZE = Cause("jackpot-mismatch", "A jackpot bet was paid the wrong amount")
_UNFINISHED = Cause("wrong-draw", "The dealer's hand stops before it settles a bet")
_NOT_OFFERED = Cause("over-limit", "A bet that was not on offer was settled")
_NONE = np.zeros(0)
_LATEST = np.iinfo(np.int64).max


@dataclass
class Audited:
    tally: Tally = field(default_factory=dict)
    marks: list[tuple[Cause, Columns]] = field(default_factory=list)
    """The rows at fault. Those of MISPAID may yet be cleared by a rule of rounding."""
    moved: dict[int, list[int]] = field(default_factory=dict)
    """By currency and rule of rounding: what the payouts that it explains gave to players."""
    hands: Columns = field(default_factory=dict)
    """What the tests of order need."""
    prizes: Columns = field(default_factory=dict)
    books: dict[str, Posted] = field(default_factory=dict)
    """The bets that were "settled", and what the "refunded" ones would have won."""
    money: dict[int, list[int]] = field(default_factory=dict)
    """By currency, over every row: the bets, what they staked, and what they were paid."""


def follows_shoes(layout: Layout, columns: list[str] | Columns) -> bool:
    return "shoe" in columns and shares_shoes(layout)


def shares_shoes(layout: Layout) -> bool:
    return layout.table.opening_rounds > 1 or layout.table.has_cut_card


def audit_block(table: Table, rows: Columns, channels: int) -> Audited:
    """`channels` is how many the whole log has."""
    columns = {name: np.require(each, requirements=["C", "W", "A"]) for name, each in rows.items()}
    layout = lay_out(table)
    return _Block(layout, seat(columns, layout.referee), channels).audit()


class _Block:
    def __init__(self, layout: Layout, seating: Seating, channels: int) -> None:
        self.layout, self.seating, self.rows = layout, seating, seating.rows
        self.money, self.pays = Money.of(layout.table), pay_table(layout)
        self.found, self.channels = Audited(), channels
        self.currency = self.rows.get("currency", np.zeros(len(self.rows["bet"]), np.int32))
        terms = layout.progressive
        self.on_jackpot = bets_among(layout, [terms.bet] if terms else []).take(self.rows["bet"])
        # A bet that closes late in a shoe may have been handed back for that reason.
        self.closable = bets_among(layout, layout.referee.closes_after).take(self.rows["bet"])
        self.refunded = self.rows["payout"] == self.rows["stake"]

    def mark(self, cause: Cause, rows: Array, **known: Array) -> None:
        if len(at := np.flatnonzero(rows) if rows.dtype == bool else rows):
            marks = picked({n: self.rows[n] for n in ("row", "bet", "stake", "payout")} | known, at)
            marks |= picked(self.seating.deal, self.seating.hands.of_row[at])
            marks["time"] = self._row_times[at]
            marks["currency"] = self.currency[at]
            self.found.marks.append((cause, marks))

    def audit(self) -> Audited:
        seating, layout = self.seating, self.layout
        for cause, rows in rulebook.contradictions(layout, seating):
            self.mark(cause, rows)
        barred = self._refunds()
        believed = ~(seating.void | seating.torn)[seating.rounds.of_row[seating.hands.firsts]]
        shown = seating.deal["player"][:, 0] != NO_CARD
        judged = np.flatnonzero(believed & (shown | seating.hands.any(~barred)))
        sound, outcomes = self._deal(judged)
        carried = self._post(self._settle(barred, outcomes), sound)
        if layout.progressive:
            fed = np.bincount(self.currency[self.on_jackpot], minlength=MOST_LABELS["currency"])
            self.found.tally["jackpot bets"] = fed
        labels = [self.rows.get(name, _NONE) for name in LABELS]
        labels.append(self._row_times)
        self.found.tally["unlabelled"] = np.array([len(n) - np.count_nonzero(n) for n in labels])
        if layout.referee.own_hands and "account" in self.rows:
            behind = seating.repeats & (self.rows["account"] != np.roll(self.rows["account"], 1))
            self.found.tally["behind"] = np.array(behind.sum())
        self.found.tally["barred"] = np.array(barred.sum())
        if (returned := barred & self.refunded).any():
            void = (seating.void & ~seating.torn)[seating.rounds.of_row[seating.hands.firsts]]
            self._post_refunds(returned, outcomes[:, 0].copy(), np.flatnonzero(void & shown))
        if sound:
            self._pass_on(*sound, barred, carried)
        crowded = seating.rounds.any(seating.repeats) & ~(rulebook.doubled(seating) | seating.torn)
        self.found.tally |= {
            "digest": np.frombuffer(seating.digest, np.uint8),
            "marks": seating.marks,
            "rounds": np.array(len(seating.rounds.firsts)),
            "void": np.array(seating.void.sum()),
            "hands shown": np.array(
                [
                    (seating.deal[n][:, 0] != NO_CARD).sum() if n in seating.deal else 1
                    for n in SIDES
                ]
            ),
            "torn": np.array(seating.torn.sum()),
            "crowded": np.array(crowded.sum()),
        }
        return self.found

    @lazy
    def _staked_by_actions(self) -> Array:
        """By row: the stake, with the raises, doubles and splits that the log shows."""
        rows, referee = self.rows, self.layout.referee
        if not referee.own_hands:
            return rows["stake"]
        actions = self.seating.deal["actions"][self.seating.hands.of_row]
        added = ((actions == ord("P")) | (actions == ord("D"))).sum(axis=1)
        each = 1 if referee.law else self.pays.staked.max() - 1
        main = bets_among(self.layout, referee.chosen[:1])[rows["bet"]]
        staked: Array = rows["stake"] * (1 + each * added * main)
        return staked

    def _refunds(self) -> Array:
        """Checks the bets that take no part, and returns which they are."""
        rows, referee = self.rows, self.layout.referee
        barred, refunded = np.zeros(len(self.refunded), bool), self.refunded
        if referee.own_hands and (void := self.seating.status == VOID).any():
            # What was added to the stake before the round was voided comes back too.
            refunded = refunded | void & (rows["payout"] == self._staked_by_actions)
        for cause, chosen in rulebook.bars(self.layout, self.seating):
            self.mark(cause, chosen & ~barred & ~refunded, due=rows["stake"])
            barred |= chosen
        barred |= self.closable & refunded
        return barred

    def _deal(self, judged: Array) -> tuple[tuple[Array, Hands, Ruling] | None, Array]:
        """The hands that were judged; and by hand, its open outcomes."""
        layout, firsts = self.layout, self.seating.hands.firsts
        if not len(judged):
            return None, np.full((len(firsts), 1), UNSETTLED)
        ruling = layout.referee.judge(hands := self.seating.to_judge(judged))
        for breach in ruling.breaches:
            self.mark(Cause(breach.kind, breach.cause), firsts[judged[breach.hands]])
        outcomes = np.full((len(firsts), ruling.outcomes.shape[1]), UNSETTLED, np.int32)
        outcomes[judged] = ruling.outcomes
        tally, cards, roles = self.found.tally, ruling.cards, ruling.roles
        tally["unordered"] = np.array(ruling.unordered)
        if ruling.blind:
            hidden = ruling.dealt[hands.dealer[:, 0] == NO_CARD]
            tally["blind"] = np.bincount(hidden, minlength=len(layout.game.outcomes))
        if cards is not None and roles is not None and not follows_shoes(layout, self.rows):
            sizes = layout.referee.draw.copies or 1, len(layout.referee.roles)
            tally["cards"], overdrawn = tally_cards(cards, roles, hands.opens, *sizes)
            self.mark(rulebook.OVERDRAWN, firsts[judged[overdrawn]])
        return (judged, hands, ruling), outcomes

    def _settle(self, barred: Array, open_outcomes: Array) -> Columns:
        """Checks every payout, and returns the bets that could be settled."""
        rows, pays, hand = self.rows, self.pays, self.seating.hands.of_row
        stake, paid, outcome = rows["stake"], rows["payout"], open_outcomes[:, 0][hand]
        line, live = pays.lines_of(rows["bet"], outcome), ~barred & (outcome != UNSETTLED)
        if open_outcomes.shape[1] > 1:
            each = pays.line_of[rows["bet"][:, None], open_outcomes[hand]]
            unfinished = live & (each != line[:, None]).any(axis=1)
            self.mark(_UNFINISHED, unfinished)
            live &= ~unfinished
        self.mark(_NOT_OFFERED, live & (line < 0) & ~self.refunded, due=stake)
        live &= line >= 0
        exact, inexact = pays.exact(stake * live, line)
        if terms := self.layout.progressive:
            won = live & self.on_jackpot & np.isin(outcome, list(terms.prizes))
            shares = won & np.isin(outcome, [code for code, p in terms.prizes.items() if p.share])
            facts = {name: rows[name] for name in ("row", "key", "bet", "stake", "payout")}
            self.found.prizes = picked(facts | {"outcome": outcome, "currency": self.currency}, won)
            exact = np.where(shares, paid, exact)
            self.mark(WRONG_PRIZE, live & self.on_jackpot & (paid != exact), due=exact, line=line)
        fits = self.money.fitting(paid, exact, inexact)
        fits[~live | self.on_jackpot | self.refunded & (exact == stake)] = EVERY_RULE
        known = {"due": exact, "inexact": inexact, "fits": fits, "line": line, "outcome": outcome}
        self.mark(MISPAID, odd := np.flatnonzero(fits != EVERY_RULE), **known)
        self.found.tally["fits"] = np.bincount(fits[odd], minlength=EVERY_RULE)
        self.found.tally["lines"] = np.bincount(line[live], minlength=len(pays.lines))

        # Rounding is reported by itself, and must not pass for a drift.
        staked, fair = stake * pays.staked.take(line), np.where(fits > 0, exact, paid)
        wins = live & (exact > staked) & ~self.on_jackpot
        net = np.abs(paid - exact + staked) < self.money.unit
        self.found.tally["wins"] = np.array([wins.sum(), (wins & net).sum()])
        if not live.all():
            # A bet that was handed back took no raise, unless that came back too.
            taken = np.where(self.refunded & barred, stake, self._staked_by_actions)
            staked = np.where(live, staked, taken)
        amounts = {"staked": staked, "paid": paid, "currency": self.currency}
        for currency, own in by_currency(amounts).items():
            self.found.money[currency] = [
                len(own["paid"]),
                total(own["staked"]),
                total(own["paid"]),
            ]
            rounded = odd[self.currency[odd] == currency]
            gap, rules = paid[rounded] - exact[rounded], fits[rounded]
            self.found.moved[currency] = [total(gap[rules >> n & 1 > 0]) for n in range(len(RULES))]
        return self._bets(live, staked=staked, paid=paid, fair=fair, hand=hand)

    def _bets(self, chosen: Array, **columns: Array) -> Columns:
        rows, of_round = self.rows, self.seating.rounds.of_row
        columns |= {n: rows[n] for n in ("bet", "stake", "account", "seat", "channel") if n in rows}
        columns |= {"round": of_round, "time": self._row_times, "currency": self.currency}
        return among(columns, chosen)

    def _post(self, bets: Columns, sound: tuple[Array, Hands, Ruling] | None) -> Columns:
        """Adds up the settled bets, or returns them by hand if they must wait for their shoes."""
        if sound is None:
            return {}
        layout, (judged, hands, ruling) = self.layout, sound
        if ruling.records is None:
            bets["surprise"] = bets["fair"] - risks(layout).rtp.take(bets["bet"]) * bets["staked"]
        else:
            played = {"records": ruling.records, "opens": hands.opens}
            hand = np.searchsorted(judged, bets["hand"])
            if follows_shoes(layout, self.rows):
                return by_hand(layout, bets, hand, len(judged)) | {"records": ruling.records}
            bets = with_own_luck(layout, bets, hand, played, hands.opens)
        self.found.books["settled"] = post_bets(layout, bets, self.channels)
        return {}

    def _post_refunds(self, returned: Array, outcomes: Array, void_hands: Array) -> None:
        """What the bets that were handed back would have won. Voiding only winners is cheating."""
        layout, seating = self.layout, self.seating
        bet, stake = self.rows["bet"], self.rows["stake"]
        if len(void_hands):
            outcomes[void_hands] = layout.referee.judge(seating.to_judge(void_hands)).outcomes[:, 0]
        outcome = outcomes[seating.hands.of_row]
        known = returned & (outcome != UNSETTLED) & (self.pays.line_of[bet, outcome] >= 0)
        known &= ~bets_among(layout, layout.referee.chosen)[bet] & ~self.on_jackpot
        surprise = stake * risks(layout).surprise[bet, outcome]
        bets = self._bets(known, staked=stake, paid=stake, surprise=surprise)
        self.found.books["refunded"] = post_bets(layout, bets, 0)

    @lazy
    def _times(self) -> Array:
        """By round: when betting closed, or else its first bet. Zero if the log does not say."""
        rounds = self.seating.rounds
        times = np.zeros(len(rounds.firsts), np.int64)
        for name in ("time", "closed_at"):
            if (column := self.rows.get(name)) is not None:
                first = rounds.reduce(np.minimum, np.where(column > 0, column, _LATEST))
                times = np.where(first < _LATEST, first, times)
        return times

    @lazy
    def _row_times(self) -> Array:
        return self._times.take(self.seating.rounds.of_row)

    def _pass_on(
        self, judged: Array, hands: Hands, ruling: Ruling, barred: Array, carried: Columns
    ) -> None:
        rows, rounds = self.rows, self.seating.rounds
        firsts = self.seating.hands.firsts[judged]
        of_round = rounds.of_row[firsts]
        # Seats share a dealer, so one of them, picked blindly, stands for the round.
        seats = np.diff(np.flatnonzero(hands.opens), append=len(firsts))
        stands = np.zeros(len(firsts), bool)
        stands[
            np.flatnonzero(hands.opens) + (hands.salt[hands.opens] >> 40).astype(int) % seats
        ] = 1
        out = {"row": rows["row"][firsts], "key": rows["key"][firsts], "draws": ruling.draws}
        out |= {"time": self._times[of_round], "dealt": ruling.dealt.astype(np.uint16)}
        out["tested"] = stands & (ruling.outcomes[:, 0] != UNSETTLED)

        def by_round(marked: Array, values: Array, how: np.ufunc = np.maximum) -> Array:
            blank = UNKNOWN if how is np.maximum else _LATEST
            reduced: Array = rounds.reduce(how, np.where(marked, values, blank))[of_round]
            return np.where(reduced == _LATEST, UNKNOWN, reduced)

        if self.layout.progressive and "meter" in rows:
            staked = self.on_jackpot & ~barred
            out["stakes"], shown = rounds.count(staked)[of_round], staked & (rows["meter"] >= 0)
            out["low"] = by_round(shown, rows["meter"], np.minimum)
            out["high"] = by_round(shown, rows["meter"])
        if not follows_shoes(self.layout, rows) or ruling.cards is None or ruling.roles is None:
            self.found.hands = picked(out, stands)
            return
        shoe = rounds.reduce(np.maximum, rows["shoe"])[of_round]
        out |= {"shoe": np.where(shoe > 0, shoe, -out["key"]), "opens": starts_of(of_round)}
        out |= {"cards": ruling.cards, "roles": ruling.roles, **carried}
        if self.layout.referee.closes_after:
            places, standing = np.arange(len(barred)), self.seating.status == 0
            for name, marked in (("taken", ~barred), ("returned", self.refunded & standing)):
                at = by_round(self.closable & marked, places)
                for column in ("row", "bet", "stake", "payout", "currency"):
                    cells = self.currency if column == "currency" else rows[column]
                    out[f"{name} {column}"] = np.where(at >= 0, cells[at].astype(int), UNKNOWN)
        self.found.hands = out

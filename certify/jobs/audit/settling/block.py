"""Settles one block of whole rounds. This is what a worker runs."""

from dataclasses import replace
from functools import partial

import numpy as np

from certify.columns import Columns, picked, writable
from certify.jobs.audit.deal.cards import tally_cards
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.rtp.block import (
    Returns,
    among,
    by_currency,
    by_hand,
    returns_of,
    with_own_luck,
)
from certify.jobs.audit.rtp.luck.groups import LABELS
from certify.jobs.audit.rtp.risks import EXPECTED, risks
from certify.jobs.audit.settling import payouts, rulebook
from certify.jobs.audit.settling.dealt_hands import LATEST, JudgedHands, RowFacts, hands_for_deal
from certify.jobs.audit.settling.readings import nearest_reading
from certify.jobs.audit.settling.rulebook import Cause, by_row
from certify.jobs.audit.settling.seating import seat
from certify.jobs.audit.settling.steps import join_steps
from certify.jobs.audit.settling.tally import (
    SIDES,
    FaultyRows,
    JoinSums,
    SettlingCounts,
    SettlingTally,
)
from certify.jobs.audit.settling.transactions import balance
from certify.jobs.audit.settling.unseen import outcomes_by_payout, unseen_bets
from certify.jobs.audit.suits import hands_with_suits
from certify.jobs.money import (
    EVERY_RULE,
    RULES,
    UNKNOWN,
    bets_among,
    capped,
    in_proportion,
    jackpot_bets,
    most_paid,
    pay_table,
    split_sum,
)
from certify.logs.money_columns import KIND, NO_BET
from certify.logs.rows import VOID, times_staked
from certify.pipeline.blocks import BlockWork
from games.cards import NO_CARD
from games.referee import UNSETTLED, Hands
from games.variants import DEALER_UNFINISHED
from rng.arrays import Array
from rng.lazy import lazy

MISPAID = Cause("wrong-payout", "A bet was paid the wrong amount")
WRONG_PRIZE = Cause("jackpot-mismatch", "A jackpot bet was paid the wrong amount")
_UNFINISHED = Cause("wrong-draw", DEALER_UNFINISHED)
_NOT_OFFERED = Cause("over-limit", "A bet that was not on offer was settled")
_NONE = np.zeros(0)


def settle_block(setup: LogSetup, rows: Columns) -> SettlingTally:
    rows, faults, joins = writable(rows), list[FaultyRows](), None
    if KIND in rows:
        rows, faults, counted = balance(setup, rows, partial(dues_of, setup))
        joins = JoinSums(counted)
    if setup.model.log.steps and len(rows["key"]):
        rows, steps = join_steps(setup, rows)
        joins = steps + (joins or JoinSums())
    tally = _Settler(setup, rows).tally() if len(rows["key"]) else SettlingTally.empty(setup)
    return replace(tally, faults=[*faults, *tally.faults], joins=joins)


def dues_of(setup: LogSetup, rows: Columns) -> Array:
    """By row: what its bet should have been paid before rounding, or UNKNOWN."""
    settler, as_given = _seated(setup, rows)
    barred, (live, exact) = settler.settled()[0], settler.due
    return np.where(live, exact, np.where(barred, settler.rows["stake"], UNKNOWN)).take(as_given)


def outcomes_of(setup: LogSetup, rows: Columns) -> Array:
    """By row: the outcome of its deal, or UNSETTLED."""
    settler, as_given = _seated(setup, rows)
    return settler.settled()[2][:, 0].take(settler.seating.hands.of_row[as_given])


def _seated(setup: LogSetup, rows: Columns) -> tuple["_Settler", Array]:
    """With the place to which the seating has moved each row."""
    settler = _Settler(setup, rows | {"row": np.arange(len(rows["key"]), dtype=np.int32)})
    return settler, np.argsort(settler.rows["row"])


SETTLING = BlockWork(SettlingTally, settle_block)


class _Settler:
    def __init__(self, setup: LogSetup, rows: Columns) -> None:
        self.setup, self.model = setup, (model := setup.model)
        if not rows[NO_BET].any():
            rows = {name: column for name, column in rows.items() if name != NO_BET}
        self.seating = seat(rows, model.log.own_hands, bool(model.log.tickets))
        self.rows, self.money, self.pays = self.seating.rows, setup.money, pay_table(model)
        self.placed = ~self.rows.get(NO_BET, np.zeros(len(rows["key"]), bool))
        self.seen = self.placed & ~by_row(unseen_bets(setup), self.rows["bet"])
        """The bets that this log could settle."""
        self.counts = SettlingCounts.zero(setup)
        self.faults: list[FaultyRows] = []
        self.prizes: Columns = {}
        self.currency = self.rows.get("currency", np.zeros(len(self.rows["bet"]), np.int32))
        self.on_jackpot = by_row(jackpot_bets(model), self.rows["bet"])
        # A bet that closes late in a shoe may have been handed back for that reason.
        self.closable = by_row(bets_among(model, model.log.limits.closes_after), self.rows["bet"])
        self.refunded = self.rows["payout"] == self.rows["stake"]

    def fault(self, cause: Cause, rows: Array, **known: Array) -> None:
        """`rows` are places, or else a mask. `known` are further columns to list."""
        if len(at := np.flatnonzero(rows) if rows.dtype == bool else rows):
            own = {name: self.rows[name] for name in ("row", "bet", "stake", "payout")}
            faulty = picked(own | known | {"time": self._row_times, "currency": self.currency}, at)
            faulty |= picked(self.seating.deal, self.seating.hands.of_row[at])
            self.faults.append(FaultyRows(cause, faulty))

    @lazy
    def _shown(self) -> Array:
        """By hand: whether the log shows its deal."""
        shown: Array = self.seating.deal[self.setup.dealt_side][:, 0] != NO_CARD
        return shown

    def settled(self) -> tuple[Array, JudgedHands | None, Array, Columns]:
        """The rows that are barred, the hands as judged, their outcomes, and the settled bets."""
        seating, barred = self.seating, self._refunds()
        doubted = (seating.void | seating.conflicting).take(seating.round_of_hand)
        believed = ~doubted & self.setup.has_deal
        played = self._shown | seating.hands.any(~barred & self.placed)
        judged, outcomes = self._deal(np.flatnonzero(believed & played))
        return barred, judged, outcomes, self._settle(barred, outcomes, judged)

    def tally(self) -> SettlingTally:
        seating, shown = self.seating, self._shown
        for cause, rows in rulebook.contradictions(self.model, seating):
            self.fault(cause, rows)
        barred, judged, outcomes, bets = self.settled()
        round_of_hand = seating.round_of_hand
        (settled, carried), refunded = self._returns(bets, judged), Returns()
        if (returned := barred & self.refunded & self.seen).any() and self.model.log.tickets:
            chosen = returned & shown & ~seating.conflicting[round_of_hand]
            refunded = self._returns_of_refunded_tickets(np.flatnonzero(chosen))
        elif returned.any():
            void = np.flatnonzero((seating.void & ~seating.conflicting)[round_of_hand] & shown)
            refunded = self._returns_of_refunds(returned, outcomes[:, 0].copy(), void)
        self._count_rows(barred)
        facts = RowFacts(barred, self.refunded, self.on_jackpot, self.closable, self.currency)
        return SettlingTally(
            digest=np.frombuffer(seating.digest, np.uint8),
            marks=seating.marks,
            counts=self.counts,
            turnover=settled.turnover,
            refunded=refunded.turnover,
            luck=settled.luck,
            refunded_luck=refunded.luck,
            faults=self.faults,
            hands=hands_for_deal(self.setup, seating, judged, self._times, facts, carried)
            if judged
            else {},
            prizes=self.prizes,
        )

    def _count_rows(self, barred: Array) -> None:
        counts, seating, rows = self.counts, self.seating, self.rows
        counts.rounds = len(seating.rounds.firsts)
        counts.barred = int(np.count_nonzero(barred & self.placed))
        counts.void, counts.conflicting = int(seating.void.sum()), int(seating.conflicting.sum())
        explained = rulebook.doubled(seating) | seating.conflicting
        counts.crowded = int((seating.rounds.any(seating.repeats) & ~explained).sum())
        counts.jackpot_bets += np.bincount(self.currency[self.on_jackpot], None, len(counts.bets))
        labels = [*(rows.get(name, _NONE) for name in LABELS), self._row_times]
        counts.unlabelled += [int(((e == 0) & self.placed).sum()) if len(e) else 0 for e in labels]
        if self.model.log.own_hands and "account" in rows:
            behind = seating.repeats & (rows["account"] != np.roll(rows["account"], 1))
            counts.behind = int(behind.sum())
        for place, side in enumerate(SIDES):
            if side in seating.deal:
                counts.hands_shown[place] = np.count_nonzero(seating.deal[side][:, 0] != NO_CARD)

    @lazy
    def _staked_by_actions(self) -> Array:
        """By row: the stake, with the raises, doubles and splits that the log shows."""
        if not self.model.log.added_stakes:
            return self.rows["stake"]
        actions = self.seating.deal["actions"][self.seating.hands.of_row]
        staked: Array = self.rows["stake"] * times_staked(
            self.model, self.rows | {"actions": actions}
        )
        return staked

    def _refunds(self) -> Array:
        """Checks the bets that take no part, and returns which they are."""
        rows = self.rows
        barred, refunded = np.zeros(len(self.refunded), bool), self.refunded
        if self.model.log.own_hands and (void := self.seating.status == VOID).any():
            # What was added to the stake before the round was voided comes back too.
            refunded = refunded | void & (rows["payout"] == self._staked_by_actions)
        for cause, chosen in rulebook.bars(self.model, self.seating):
            self.fault(cause, chosen & ~barred & ~refunded, due=rows["stake"])
            barred |= chosen
        barred |= self.closable & refunded
        return barred

    def _to_judge(self, places: Array) -> Hands:
        hands, kind = self.seating.to_judge(places), self.setup.suitless
        return hands_with_suits(self.model, hands, kind) if kind else hands

    def _deal(self, places: Array) -> tuple[JudgedHands | None, Array]:
        """Has the referee judge these hands. Also gives, for every hand, its open outcomes."""
        log, firsts, counts = self.model.log, self.seating.hands.firsts, self.counts
        if not len(places):
            return None, np.full((len(firsts), 1), UNSETTLED)
        ruling = log.referee(hands := self._to_judge(places))
        for breach in ruling.breaches:
            self.fault(Cause(breach.kind, breach.cause), firsts[places[breach.hands]])
        outcomes = np.full((len(firsts), ruling.outcomes.shape[1]), UNSETTLED, np.int32)
        outcomes[places] = ruling.outcomes
        counts.unordered = ruling.unordered
        if ruling.blind:
            hidden = ruling.dealt[hands.dealer[:, 0] == NO_CARD]
            counts.hidden += np.bincount(hidden, minlength=len(counts.hidden))
        if ruling.cards is not None and ruling.roles is not None and not self.setup.by_shoe:
            sizes = log.draw.copies or 1, len(log.roles)
            cards = log.fill_in(ruling.cards, hands.opens, hands.salt)
            counts.cards, overdrawn = tally_cards(cards, ruling.roles, hands.opens, *sizes)
            self.fault(rulebook.OVERDRAWN, firsts[places[overdrawn]])
        return JudgedHands(places, hands, ruling), outcomes

    def _settle(self, barred: Array, open_outcomes: Array, judged: JudgedHands | None) -> Columns:
        """Checks every payout, and returns the bets that could be settled."""
        rows, pays, hand = self.rows, self.pays, self.seating.hands.of_row
        stake, paid, outcome = rows["stake"], rows["payout"], open_outcomes[:, 0].take(hand)
        if not self.setup.has_deal:
            at_cap = bool(self.model.table.cap) and paid >= most_paid(self.model.table, stake)
            outcome = outcomes_by_payout(self.model, rows, at_cap)
        line = pays.lines_of(rows["bet"], outcome)
        live = ~barred & (outcome != UNSETTLED) & self.seen
        if open_outcomes.shape[1] > 1:
            each = pays.line_of[rows["bet"][:, None], open_outcomes[hand]]
            unfinished = live & (each != line[:, None]).any(axis=1)
            self.fault(_UNFINISHED, unfinished)
            live &= ~unfinished
        if judged and (others := judged.ruling.other_readings) is not None:
            others = others[np.searchsorted(judged.places, hand).clip(max=len(others) - 1)]
            outcome = nearest_reading(self.model, rows, outcome, others)
            line = pays.lines_of(rows["bet"], outcome)
        self.fault(_NOT_OFFERED, live & (line < 0) & ~self.refunded, due=stake)
        live &= line >= 0
        exact, inexact = pays.exact(stake * live, line)
        near = None
        if judged and (own := judged.ruling.returns):
            of_hand = np.zeros((2, len(open_outcomes)), np.int64)
            of_hand[0, judged.places] = own.amounts
            exact, inexact = in_proportion(stake * live, of_hand[0, hand], own.stake)
            if own.roundings is not None:
                of_hand[1, judged.places] = own.roundings
                parts = of_hand[1, hand] * (stake % (own.stake * self.money.unit) > 0)
                near = (parts > 1) & (abs(paid - exact) < parts * self.money.unit)
        # The tests of RTP are of the deal, so they take each win as it was before any cap.
        uncapped = exact
        if self.model.table.cap:
            in_all = stake * pays.staked[line]
            exact, inexact = capped(self.model, rows["bet"], in_all, exact, inexact)
        if terms := self.model.jackpot:
            won = live & self.on_jackpot & np.isin(outcome, list(terms.prizes))
            shares = won & np.isin(outcome, [code for code, p in terms.prizes.items() if p.share])
            facts = {name: rows[name] for name in ("row", "key", "bet", "stake", "payout")}
            self.prizes = picked(facts | {"outcome": outcome, "currency": self.currency}, won)
            exact, uncapped = (np.where(shares, paid, each) for each in (exact, uncapped))
            self.fault(WRONG_PRIZE, live & self.on_jackpot & (paid != exact), due=exact, line=line)
        self.due = live, exact
        fits = self.money.fitting(paid, exact, inexact)
        fits |= (~live | self.on_jackpot | self.refunded & (exact == stake)) * np.uint8(EVERY_RULE)
        if near is not None:
            fits |= near * np.uint8(EVERY_RULE ^ 1 << RULES.index("none"))
        known = {"due": exact, "inexact": inexact, "fits": fits, "line": line, "outcome": outcome}
        self.fault(MISPAID, odd := np.flatnonzero(fits != EVERY_RULE), **known)
        self.counts.fits += np.bincount(fits[odd], minlength=EVERY_RULE)
        if self.model.log.misread:
            self._count_by_file(self.counts.outcomes_by_file, self.seating.hands.firsts, outcome)
            self._count_by_file(self.counts.mispaid_by_file, odd[fits[odd] == 0], outcome)
        self.counts.lines += payouts.count_lines(line, live, len(pays.lines))

        staked, fair = payouts.staked_and_fair(stake, line, pays.staked, uncapped, paid, fits)
        self.counts.wins, self.counts.wins_without_stake = payouts.count_wins(
            live & ~self.on_jackpot, staked, exact, paid, self.money.unit
        )
        if not live.all():
            # A bet that was handed back took no raise, unless that came back too.
            taken = np.where(self.refunded & barred, stake, self._staked_by_actions)
            staked = np.where(live, staked, taken)
        self._count_money(staked, exact, fits, odd)
        if judged and judged.ruling.records is not None:
            fair = uncapped  # a wrong payout must not move what the hand was expected to return
        return self._bets(live, outcome, staked=staked, paid=paid, fair=fair, hand=hand)

    def _count_by_file(self, counts: Array, places: Array, outcomes: Array) -> None:
        places = places[outcomes[places] != UNSETTLED]
        files = np.searchsorted(self.setup.first_rows, self.rows["row"][places], "right") - 1
        np.add.at(counts, (files, outcomes[places]), 1)

    def _count_money(self, staked: Array, exact: Array, fits: Array, odd: Array) -> None:
        """`odd` are the rows whose payout is not the exact amount under every rule of rounding."""
        counts, paid = self.counts, self.rows["payout"]
        amounts = {"staked": staked, "paid": paid, "currency": self.currency}
        for currency, own in by_currency(among(amounts, self.placed)).items():
            counts.bets[currency] = len(own["paid"])
            counts.staked[currency] = split_sum(own["staked"])
            counts.paid[currency] = split_sum(own["paid"])
            rounded = odd[self.currency[odd] == currency]
            gap, rules = paid[rounded] - exact[rounded], fits[rounded]
            for rule in range(len(RULES)):
                counts.rounding[currency, rule] = split_sum(gap[rules >> rule & 1 > 0])

    def _bets(self, chosen: Array, outcome: Array | None, **columns: Array) -> Columns:
        rows, of_round, log = self.rows, self.seating.rounds.of_row, self.model.log
        shared = self.setup.has_deal and not (log.own_hands or log.tickets or log.luck)
        if shared and outcome is not None:
            columns["outcome"] = outcome
        columns |= {n: rows[n] for n in ("bet", "stake", "account", "seat", "channel") if n in rows}
        columns |= {"round": of_round, "time": self._row_times, "currency": self.currency}
        return among(columns, chosen)

    def _returns(self, bets: Columns, judged: JudgedHands | None) -> tuple[Returns, Columns]:
        """Adds up the settled bets. If they must wait for their shoes, it gives them by hand."""
        if not (judged or len(bets["bet"])):
            return Returns(), {}
        model = self.model
        if judged is None or judged.ruling.records is None:
            rtp = risks(model).rtp
            bets["residual"] = payouts.residuals(bets["bet"], bets["staked"], bets["fair"], rtp)
        else:
            places, hands, ruling = judged
            assert ruling.records is not None
            played = {"records": ruling.records, "opens": hands.opens}
            hand = np.searchsorted(places, bets["hand"])
            if self.setup.by_shoe:
                carried = by_hand(model, bets, hand, len(places))
                return Returns(), carried | {"records": ruling.records}
            bets = with_own_luck(model, bets, hand, played, hands.opens)
        return returns_of(model, bets, self.setup.channels), {}

    def _returns_of_refunds(self, returned: Array, outcomes: Array, void_hands: Array) -> Returns:
        """What the bets that were handed back would have won. Voiding only winners is cheating."""
        model, seating = self.model, self.seating
        bet, stake = self.rows["bet"], self.rows["stake"]
        if len(void_hands):
            outcomes[void_hands] = model.log.referee(self._to_judge(void_hands)).outcomes[:, 0]
            self.counts.void_part_way = int((outcomes[void_hands] == UNSETTLED).sum())
        outcome = outcomes[seating.hands.of_row]
        known = returned & (outcome != UNSETTLED) & (self.pays.line_of[bet, outcome] >= 0)
        known &= ~bets_among(model, model.log.chosen)[bet] & ~self.on_jackpot
        residual = stake * risks(model).residual[bet, outcome]
        bets = self._bets(known, outcome, staked=stake, paid=stake, residual=residual)
        return returns_of(model, bets, 0)

    def _returns_of_refunded_tickets(self, places: Array) -> Returns:
        if not len(places):
            return Returns()
        model, stake, known = self.model, self.rows["stake"], np.zeros_like(self.refunded)
        assert model.log.tickets
        hands = self.seating.to_judge(places)
        # If only some lack their terms, those may be the losers, and must not be treated apart.
        if (hands.player[:, 0] == NO_CARD).all():
            hands = replace(hands, player=np.tile(model.log.tickets.usual[0], (len(places), 1)))
        ruling = model.log.referee(hands)
        assert ruling.records is not None
        known[places] = settled = ruling.outcomes[:, 0] != UNSETTLED
        self.counts.void_part_way = int((~settled).sum())
        bets = self._bets(known, None, staked=stake, paid=stake, fair=stake)
        played = {"records": ruling.records, "opens": hands.opens}
        bets = with_own_luck(model, bets, np.flatnonzero(settled), played, hands.opens)
        bets["risk"][:, EXPECTED] = bets["stake"] * risks(model).rtp[bets["bet"]]
        return returns_of(model, bets, 0)

    @lazy
    def _times(self) -> Array:
        """By round: when betting closed, or else its first bet. Zero if the log does not say."""
        rounds = self.seating.rounds
        times = np.zeros(len(rounds.firsts), np.int64)
        for name in ("time", "closed_at"):
            if (column := self.rows.get(name)) is not None:
                first = rounds.reduce(np.minimum, np.where(column > 0, column, LATEST))
                times = np.where(first < LATEST, first, times)
        return times

    @lazy
    def _row_times(self) -> Array:
        return self._times.take(self.seating.rounds.of_row)

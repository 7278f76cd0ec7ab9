"""One round of a batch, dealt again and put in words."""

from collections import deque
from fractions import Fraction

import numpy as np

from certify.errors import InputError
from certify.evidence import Folder
from certify.jobs.run.blocks import deal_rounds
from certify.jobs.run.plan import Plan
from certify.jobs.run.sizes import block_rounds
from certify.jobs.run.tally import OPENING, jackpot_hits
from certify.options import one_of
from games.layout import Layout, lay_out
from games.numbers import spell_amount
from games.progressive import Ledger
from reports.replay import RoundShown, SeatShown
from rng.arrays import Array


def show(plan: Plan, name: str | None, number: int, folder: Folder | None) -> RoundShown:
    entries = {entry.table.name: entry for entry in plan.tables}
    if name is None and len(entries) > 1:
        raise InputError(f"say which table with --game: {', '.join(entries)}")
    entry = entries[one_of(name or next(iter(entries)), entries, "table")]
    table, layout = entry.table, lay_out(entry.table)
    if number > entry.rounds:
        raise InputError(f"--round {number:,}: {table.name} has only {entry.rounds:,} rounds")
    block, place = divmod(number - 1, block_rounds(table))
    strategy, outcomes = layout.theory.strategy, deque[Array]()
    for last in deal_rounds(
        table, layout.game.engine(table, strategy), plan.origin.stream(table, block), place + 1
    ):
        outcomes.append(last.outcomes)
    seats = table.seat_count
    if last.lengths is None:
        deals = list(last.deals[-seats:])
    else:
        lengths = last.lengths[-seats:].astype(int)
        deals = np.split(last.deals[-lengths.sum() :], np.cumsum(lengths)[:-1])
    prizes = _prizes(layout, np.concatenate(outcomes), block, folder)

    shown = []
    for seat, (deal, code) in enumerate(
        zip(map(bytes, deals), last.outcomes[-1].tolist(), strict=True)
    ):
        game, outcome = layout.game, layout.game.outcomes[code]
        payouts = {}
        for settlement in layout.settlements:
            if (at := settlement.line_of[code]) < 0:
                continue
            line, terms = settlement.lines[at], layout.jackpot_on(settlement)
            staked = f", on {spell_amount(line.staked)} staked in all" * (line.staked != 1)
            payouts[settlement.bet] = spell_amount(line.returned) + staked
            if terms and (prize := terms.prizes.get(code)) and prize.share:
                paid = prizes and spell_amount(Fraction(prizes[seat], terms.stake))
                payouts[settlement.bet] = paid or f"{float(prize.share):.0%} of the meter"
        shown.append(
            SeatShown(
                seat=seat + 1,
                deal=game.spell(deal),
                decisions=game.decisions(strategy, deal, outcome) if game.decisions else None,
                outcome=game.describe(outcome),
                payouts=payouts,
            )
        )
    return RoundShown(table=table.name, round=number, seats=shown)


def _prizes(layout: Layout, outcomes: Array, block: int, folder: Folder | None) -> list[int]:
    """The last round's jackpot prizes by seat, if the meter at the block's start is known."""
    if not layout.progressive:
        return []
    ledger = Ledger(layout.progressive, layout.table.seat_count)
    if block:
        tally = folder.read_tally(f"{layout.table.name}/{block:06}") if folder else None
        if not tally or OPENING not in tally:
            return []
        ledger.meter, ledger.reserve = map(int, tally[OPENING])
    for rounds in (outcomes[:-1], outcomes[-1:]):
        before = list(ledger.prizes)
        ledger.play(len(rounds), jackpot_hits(layout, rounds.ravel()).tolist())
    return [after - earlier for after, earlier in zip(ledger.prizes, before, strict=True)]

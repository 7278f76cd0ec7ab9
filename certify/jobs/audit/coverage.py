"""What an audit could not check, given the columns that the log has."""

from collections.abc import Iterator

from certify.jobs.audit.block import follows_shoes, shares_shoes
from certify.jobs.audit.passes import Totals
from games.layout import Layout


def kinds_checked(layout: Layout, columns: list[str]) -> set[str]:
    table, referee = layout.table, layout.referee
    checked = {"wrong-payout", "impossible-draw", "duplicate-round"}
    for kind, could in {
        "wrong-draw": "player" in referee.columns,
        "over-limit": table.max_stake or table.min_stake or referee.beside,
        "late-bet": {"time", "closed_at"} <= {*columns} or "status" in columns,
        "wrong-strategy": referee.law and "status" in columns,
        "jackpot-mismatch": layout.progressive and "meter" in columns,
    }.items():
        checked |= {kind} if could else set()
    return checked


def gaps_in(layout: Layout, columns: list[str]) -> Iterator[str]:
    referee = layout.referee
    if layout.table.max_stake is None and layout.table.min_stake is None:
        yield "The table sets no min_stake or max_stake, so stakes were held against no limit."
    if not {"time", "closed_at"} <= {*columns}:
        yield "Bets placed late cannot be seen without both a time and a closed_at column."
    if not {"time", "closed_at"} & {*columns}:
        yield "With no time column, RTP is not followed by day, and rounds go in the order of id."
    if shares_shoes(layout) and not follows_shoes(layout, columns):
        yield (
            "With no shoe column, each round is held against a full shoe, and the runs tests and "
            "the outcome battery do not apply."
            + " Bets that close late in a shoe were not checked."
            * bool(referee.closes_after)
        )
    elif shares_shoes(layout):
        yield "The outcome battery takes each shoe's first cards, as far as there are enough shoes."
    if referee.chosen:
        yield (
            f"The return of {' and '.join(referee.chosen)} hangs on the players' choices. It is "
            "shown beside the best-play figure, and only the deal and the settlement are judged."
        )
    if layout.progressive and "meter" not in columns:
        yield "With no meter column, only the jackpot's fixed prizes were checked."


def limits_met(totals: Totals) -> Iterator[str]:
    if totals.blind:
        yield (
            f"{totals.count('blind'):,} of the hands do not show the dealer's first card, which "
            "the player saw. "
            "The dealer's hands that are shown are then no fair sample, so they were tested only "
            "against good hands, and RTP at best play was not tested."
        )
    if (meter := totals.meter) and (unchecked := meter.shares_won - meter.shares_checked):
        yield f"{unchecked:,} of the meter's share prizes had no meter to be held against."

"""What a log could not show for want of its bets, its deal, its suits or its ends."""

from collections.abc import Iterator

from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling import imbalances
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.audit.settling.unseen import unseen_bets
from certify.jobs.audit.totals import LogTotals
from games.facts import any_of
from reports.wording import plural


def _unseen(setup: LogSetup) -> str:
    pairs = zip(setup.model.settlements, unseen_bets(setup), strict=True)
    names = list(dict.fromkeys(each.family for each, unseen in pairs if unseen))
    return any_of(names, "and") if names else ""


def parts_missing(setup: LogSetup) -> Iterator[str]:
    if not setup.has_bets:
        yield "Any bet, payout or RTP: the log holds only results, and only the deal was checked."
    if not setup.has_deal:
        yield (
            "The deal, and whether any bet won or lost as it should: the log holds only bets. Each "
            "payout had to be one that its bet can give, and their RTP was tested."
        )
        if unseen := _unseen(setup):
            yield f"Bets on {unseen}. Without the deal, nothing says what they should return."
    if setup.suitless:
        lacks = (
            "suits, and which card a ten-valued one was" if setup.suitless == "points" else "suits"
        )
        bets = (
            f" Bets on {unseen} hang on that, and were not settled."
            if (unseen := _unseen(setup))
            else ""
        )
        yield f"The cards' {lacks}: the log gives only {setup.suitless}.{bets}"


def rounds_missing(totals: LogTotals) -> Iterator[str]:
    if count := totals.joins.count(imbalances.CUT_OFF):
        yield f"{plural(count, 'round')} that the first or last moments of the log cut off."
    yield from _transactions_in_doubt(totals)
    if count := totals.deal.headless:
        yield (
            f"How often each result comes, in {plural(count, 'round')} of shoes whose start is "
            "missing. Their cards and payouts were checked."
        )


def _transactions_in_doubt(totals: LogTotals) -> Iterator[str]:
    waived = not_proven(totals)
    if waived & {imbalances.NO_CREDIT, imbalances.NO_OWN_CREDIT} and not totals.setup.has_deal:
        yield "Whether a stake with no credit really lost: the log has no row for a loss."
    if imbalances.SAME_WIN in waived:
        count = totals.joins.count(imbalances.REPEATED)
        yield (
            f"Whether {plural(count, 'credit')} paid a win twice. "
            "Each repeats an amount of its round, but the log also pays rounds in several parts."
        )
    named = imbalances.TWO_DEBITS in totals.faults and imbalances.TWO_DEBITS not in waived
    if (count := totals.joins.count(imbalances.SAME_STAKE)) and not named:
        yield (
            f"Whether {plural(count, 'debit')} charged a stake twice. Each repeats a player's bet "
            "and amount, as a second chip would. A ticket for each bet would tell."
        )
    if count := totals.joins.count(imbalances.NO_AMOUNT):
        yield (
            f"What {plural(count, 'rollback')} really moved. Each has an empty amount, or 0, and "
            "was taken to undo its bet in full."
        )
    if count := totals.joins.count(imbalances.STAKE_TWICE):
        yield (
            f"Whether {plural(count, 'credit')} paid a stake back twice. Each was taken as the "
            "winnings of an even-money win."
        )
    if (count := totals.joins.count(imbalances.TAKEN_BACK)) and not totals.setup.has_deal:
        yield f"Whether {plural(count, 'win')} that a credit below 0 took back had been due."


def not_proven(totals: LogTotals) -> set[Cause]:
    """Many operators write no credit for a loss, or just one if all of a player's bets lose. And
    a round of several steps may have a credit for each, and one ticket may hold all of a
    player's chips."""
    of = totals.joins.count
    waived = {
        imbalances.NO_CREDIT: of(imbalances.EMPTY_CREDITS) < of(imbalances.UNCREDITED),
        imbalances.NO_OWN_CREDIT: of(imbalances.EMPTY_BESIDE) < of(imbalances.PASSED_OVER),
        imbalances.TWO_DEBITS: of(imbalances.SLIPS),
        imbalances.SAME_WIN: of(imbalances.REPEATED) and of(imbalances.IN_PARTS),
    }
    return {cause for cause, excused in waived.items() if excused}


def shortfalls(totals: LogTotals) -> Iterator[str]:
    setup = totals.setup
    if setup.has_bets and not setup.has_deal and unseen_bets(setup)[0]:
        yield f"{setup.table.name}: its main bet cannot be judged without the deal. Ask for it."

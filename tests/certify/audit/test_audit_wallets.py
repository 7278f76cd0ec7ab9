"""The ways in which wallets write rollbacks, refunds and wins."""

import random
from datetime import timedelta
from decimal import Decimal
from itertools import groupby

import pytest

from certify import InputError
from tests import exports, logs, slot_logs, variant_logs

pytestmark = pytest.mark.slow

BETS = exports.bets(600)
ROULETTE, BLACKJACK = (
    exports.transactions([row for row in BETS if row["table"] == table])[0]
    for table in ("Auto Roulette", "Blackjack 7")
)
WIN = next(
    at
    for at, row in enumerate(ROULETTE[600:], 600)
    if Decimal(row["Amount"]) > 0 and sum(each["round"] == row["round"] for each in ROULETTE) == 2
)
DEBIT, CREDIT = ROULETTE[WIN - 1 : WIN + 1]
"""Of a round's only bet."""


@pytest.fixture
def wallet(export):
    return lambda rows, game="roulette", layout="", **more: export(
        rows, exports.WALLET + layout, game=game, **more
    )


def with_that_bet_as(*rows):
    return [*ROULETTE[: WIN - 1], *rows, *ROULETTE[WIN + 1 :]]


def rollback(row, amount):
    return row | {"TxType": "rollback", "Amount": amount}


def causes(results):
    return {fault.cause for fault in results.audit.faults}


def as_transactions(rows, hidden=("result",)):
    for row in rows:
        rest = {name: cell for name, cell in row.items() if name not in ("stake", "payout")}
        if Decimal(row["stake"]):
            yield rest | dict.fromkeys(hidden, "") | {"TxType": "debit", "Amount": row["stake"]}
        yield rest | {"TxType": "credit", "Amount": row["payout"]}


@pytest.mark.parametrize("amount", ["", "0"])
def test_a_rollback_with_no_amount_does_not_hide_the_bet_that_follows_it(wallet, amount):
    def again(credit):
        return wallet(with_that_bet_as(DEBIT, rollback(DEBIT, amount), DEBIT, credit))

    honest = again(CREDIT)
    assert honest.findings == []
    assert any("What 1 rollback really moved" in each for each in honest.not_covered)
    (fault,) = again(CREDIT | {"Amount": Decimal(CREDIT["Amount"]) - 1}).audit.faults
    assert (fault.kind, fault.underpaid) == ("wrong-payout", "1.00")


def test_a_credit_below_nothing_takes_back_a_win_and_never_a_stake(wallet):
    taken = CREDIT | {"Amount": DEBIT["Amount"]}
    (fault,) = wallet(with_that_bet_as(DEBIT, CREDIT, taken)).audit.faults
    assert (fault.kind, Decimal(fault.underpaid)) == ("wrong-payout", -DEBIT["Amount"])


def test_a_win_that_was_too_large_may_be_corrected(wallet):
    large = CREDIT | {"Amount": Decimal(CREDIT["Amount"]) + 3}
    assert wallet(with_that_bet_as(DEBIT, large, CREDIT | {"Amount": -3})).findings == []


def test_an_even_money_win_may_come_as_the_stake_and_then_the_winnings(wallet):
    red = {"bet": "red", "result": 1}
    half = CREDIT | red | {"Amount": -DEBIT["Amount"]}
    assert wallet(with_that_bet_as(DEBIT | red, half, half)).findings == []
    assert wallet(with_that_bet_as(DEBIT | red, half, half, half)).verdict == "fail"


def test_a_win_left_out_beside_a_players_other_credits_is_found_without_the_deal(wallet):
    at = next(
        at
        for at, row in enumerate(ROULETTE[600:], 600)
        if Decimal(row["Amount"]) > 0 and ROULETTE[at - 1]["TxType"] == "CREDIT"
    )
    assert wallet(ROULETTE, mapping={"result": ""}).findings == []
    assert causes(wallet(ROULETTE[:at] + ROULETTE[at + 1 :], mapping={"result": ""})) == {
        "A stake was never settled, though the player's other bets were"
    }


def test_a_double_may_have_a_ticket_of_its_own(wallet):
    rows = [row | {"Ref": number} for number, row in enumerate(BLACKJACK)]
    assert wallet(rows, "blackjack", 'ticket = "Ref"').findings == []


def test_a_slots_win_that_is_credited_twice_is_found_without_its_stops(wallet):
    spins = slot_logs.by_spin(slot_logs.shipped("slot"), 800)
    rows = list(as_transactions(slot_logs.only(slot_logs.by_round(spins), "time"), ()))
    assert wallet(rows, "slot").findings == []
    win = next(row for row in rows[800:] if row["TxType"] == "credit" and Decimal(row["Amount"]))
    assert causes(wallet([*rows, win], "slot")) == {"A round's win was credited twice"}
    # Two free spins may well win the same.
    by_spin = wallet(list(as_transactions(slot_logs.only(spins, "time"), ())), "slot")
    assert by_spin.findings == []
    assert any("paid a win twice" in each for each in by_spin.not_covered)


def test_a_keno_rollback_takes_back_the_ticket_that_it_shows(wallet):
    rows = list(as_transactions(variant_logs.log(variant_logs.keno, 400)))
    at = next(at for at, row in enumerate(rows[600:], 600) if row["TxType"] == "debit")
    other = rows[at] | {"picks": "1 2 3"}
    rows[at : at + 1] = [other, rows[at], rollback(other, other["Amount"])]
    assert wallet(rows, "keno").findings == []


def test_crash_bets_that_are_handed_back_when_they_would_win_fail(wallet):
    def refunded(chosen):
        rows = []
        for number, own in groupby(
            variant_logs.log(variant_logs.crash, 1500), lambda e: e["round"]
        ):
            debit, credit, *rest = as_transactions(own, ("result", "cash_out"))
            back = chosen(number, Decimal(credit["result"][:-1]))
            rows += [debit, rollback(debit, debit["Amount"]) if back else credit, *rest]
        return {each.kind for each in wallet(rows, "crash").findings}

    assert refunded(lambda number, _: number % 15 == 0) == set()
    assert "selective-refund" in refunded(lambda number, reached: number % 7 == 0 and reached > 2)


def test_two_crash_bets_of_one_player_need_their_tickets(wallet):
    rows = []
    for _, own in groupby(variant_logs.log(variant_logs.crash, 200), lambda row: row["round"]):
        bets = [row | {"account": 1, "Ref": number} for number, row in enumerate(own)]
        moves = list(as_transactions(bets, ("result", "cash_out")))
        rows += moves[::2] + moves[::-2]
    with pytest.raises(InputError, match="Name the column that ties a credit to its debit"):
        wallet(rows, "crash")
    assert wallet(rows, "crash", mapping={"ticket": "Ref"}).findings == []


def timed(rows):
    return [row | {"time": logs.START + timedelta(seconds=n)} for n, row in enumerate(rows)]


def chips(credit_each, ticket=lambda number, chip: ""):
    """Some players put two chips on red. A loss gets no credit, and every row shows the pocket."""
    rng, rows = random.Random("chips"), []
    for number in range(1500):
        pocket, count = rng.randrange(37), 1 + (number % 10 == 0)
        row = {"round": number, "account": number % 7, "bet": "red", "result": pocket}
        own = [row | {"Ref": ticket(number, chip)} for chip in range(count)]
        rows += [each | {"TxType": "debit", "Amount": 10} for each in own]
        if logs.ROULETTE[pocket]["red"][1]:
            paid = [(each, 20) for each in own] if credit_each else [(own[0], 20 * count)]
            rows += [each | {"TxType": "credit", "Amount": amount} for each, amount in paid]
    return rows


@pytest.mark.parametrize(("credit_each", "bets"), [(True, 1650), (False, 1500)])
def test_two_chips_are_read_in_one_way_whether_they_win_or_lose(wallet, credit_each, bets):
    results = wallet(timed(chips(credit_each)))
    assert (results.findings, results.audit.money[0].bets) == ([], bets)
    assert any("150 debits charged a stake twice" in each for each in results.not_covered)


def test_a_ticket_is_debited_once_unless_tickets_hold_several_bets(wallet):
    own = chips(True, lambda number, chip: f"{number}-{chip}")
    assert wallet(own, layout='ticket = "Ref"').findings == []
    again = [*own, next(row for row in own[600:] if row["TxType"] == "debit")]
    assert "A ticket was debited twice" in causes(wallet(again, layout='ticket = "Ref"'))
    slips = chips(True, lambda number, _: number)
    slips.append(slips[600] | {"TxType": "debit", "bet": "black", "Amount": 1})
    results = wallet(timed(slips), layout='ticket = "Ref"')
    assert "A ticket was debited twice" not in causes(results)
    assert any("150 debits charged a stake twice" in each for each in results.not_covered)


@pytest.mark.parametrize("parts", [(12, 8), (10, 10), (10, 5, 5), (20, 3, -3)])
def test_a_win_may_come_in_any_parts_that_add_up(wallet, parts):
    red, black = (DEBIT | {"bet": bet, "Amount": 10} for bet in ("red", "black"))
    credits = [CREDIT | {"bet": "", "result": 1, "Amount": each} for each in parts]
    assert wallet(with_that_bet_as(red, black, *credits)).findings == []
    assert wallet(with_that_bet_as(red, black, *credits, credits[0])).verdict == "fail"


def test_a_loss_that_was_paid_by_mistake_may_be_corrected(wallet):
    lost = {"bet": "red", "result": 2}
    paid, back = (CREDIT | lost | {"Amount": amount} for amount in (20, -20))
    assert wallet(with_that_bet_as(DEBIT | lost, paid, back)).findings == []


def test_an_end_of_the_export_may_cut_between_two_chips(wallet):
    rows = chips(False)
    at = next(at for at, row in enumerate(rows) if row["Amount"] == 40)
    results = wallet(rows[at - 1 :])
    assert results.findings == []
    assert "1 round that the first or last moments of the log cut off." in results.not_covered


def test_a_short_log_that_shows_only_the_deals_that_won_is_a_question(wallet):
    rows = [row | {"result": ""} if row["TxType"] == "debit" else row for row in chips(True)[:20]]
    with pytest.raises(InputError, match="seems to show only the deals that won"):
        wallet(rows)


def test_what_only_the_deal_could_settle_is_counted_on_page_one(wallet):
    red = {"bet": "red", "Amount": 10}
    for credits, words in (
        ((10, 10), "Whether 1 credit paid a stake back twice"),
        ((20, -20), "Whether 1 win that a credit below 0 took back"),
    ):
        rows = with_that_bet_as(DEBIT | red, *(CREDIT | red | {"Amount": e} for e in credits))
        results = wallet(rows, mapping={"result": ""})
        assert (results.findings, words in " ".join(results.not_covered)) == ([], True)

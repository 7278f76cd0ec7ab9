"""Totals that cover every row, in the currency that it was staked in."""

import pytest

import certify
from reports.terminal import summary
from tests.certify.audit.test_audit_luck import spins

HEADER = "round,player,banker,bet,stake,payout,status,currency\n"
NATURAL = "4s 5h,Kh 2c"


def test_a_misdealt_round_is_counted_and_its_harm_is_unknown(audit):
    results = audit(
        f"{HEADER}1,{NATURAL},player,20,40,,EUR\n2,5h 2h 3c,8c Ks,tie,30,0,,EUR\n"
        f"3,{NATURAL},banker,7,7,void,EUR\n"
    )
    (total,), (fault,) = results.audit.money, results.audit.faults
    assert (total.staked, total.paid, total.outside_rtp) == ("57.00", "47.00", 2)
    assert (fault.kind, fault.harm_known) == ("wrong-draw", False)
    text = summary(results, "out", None)
    assert "57.00 staked" in text
    assert "with an unknown loss" in text


def test_a_misdealt_double_counts_as_two_stakes(audit):
    log = "round,player,dealer,actions,bet,stake,payout\n1,5c 6d 9h,Ks 7h 2d,D,main,10,40\n"
    assert audit(log, "blackjack").audit.money[0].staked == "20.00"


def test_currencies_are_never_added(audit):
    rows = [("player", 10, 21, "EUR"), ("player", 1500, 3100, "JPY"), ("banker", 500, 0, "jpy")]
    log = HEADER + "".join(f"1,{NATURAL},{b},{s},{p},,{c}\n" for b, s, p, c in rows)
    found = audit(log).audit
    assert [(each.currency, each.staked, each.paid) for each in found.money] == [
        ("JPY", "2000.00", "3100.00"),
        ("EUR", "10.00", "21.00"),
    ]
    assert {(each.currency, each.overpaid) for each in found.faults} == {
        ("EUR", "1.00"),
        ("JPY", "100.00"),
    }
    assert (found.overall.staked, found.by_stake[0].staked) == ("2000.00", "500.00")
    with pytest.raises(certify.InputError, match="limits on stakes in one currency"):
        audit(log, settings={"max_stake": 100})


def test_a_small_currency_is_not_drowned_by_a_large_one(audit):
    rows = spins(
        3000,
        lambda row, rng: row["currency"] == "EUR",
        currency=lambda number, rng: "JPY" if number % 30 else "EUR",
        stake=lambda number, rng: 1500 if number % 30 else 10,
    )
    assert any("1,000.00 EUR staked" in each.message for each in audit(rows, "roulette").findings)


@pytest.mark.parametrize(
    ("stakes", "amounts"), [(("stake",) * 2, ("€5", "¥5")), (("Stake (EUR)", "Stake (JPY)"), "55")]
)
def test_logs_in_different_currencies_need_a_column(audit, tmp_path, stakes, amounts):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for number, (path, stake, amount) in enumerate(zip(paths, stakes, amounts, strict=True)):
        path.write_text(f"round,result,bet,{stake},payout\n{number},2,red,{amount},0\n", "utf-8")
    with pytest.raises(certify.InputError, match="currency column"):
        audit(tuple(paths), "roulette")


def test_an_rtp_outside_its_tolerance_is_explained(audit):
    # Two cents on Banker win 0.019, which is rounded down to one.
    hands = [("Kh 2c,4s 5h", "0.03"), (NATURAL, "0")] * 300
    rows = "".join(f"{n},{deal},banker,0.02,{paid},,EUR\n" for n, (deal, paid) in enumerate(hands))
    results = audit(HEADER + rows).model_copy(update={"verdict": "pass", "findings": []})
    assert "of 75.00% is outside its tolerance. The rounding" in summary(results, "out", None)

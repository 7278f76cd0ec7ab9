import random
from functools import partial

import pytest

import certify


def spins(void):
    rng = random.Random("61")
    lines = ["round,result,bet,stake,payout,status"]
    for number in range(1, 3001):
        pocket = rng.randrange(37)
        paid, status = (1, "void") if void(number, pocket) else (36 * (pocket == 17), "")
        lines.append(f"{number},{pocket},straight:17,1,{paid},{status}")
    return "\n".join(lines)


@pytest.fixture
def wheel(audit):
    return partial(audit, game="roulette")


def test_voiding_winners_fails_and_voiding_blindly_does_not(wheel):
    rigged = wheel(spins(lambda number, pocket: pocket == 17 and number < 400))
    assert (rigged.verdict, [found.kind for found in rigged.findings]) == (
        "fail",
        ["selective-refund"],
    )
    blind = wheel(spins(lambda number, pocket: number % 10 == 0))
    assert (blind.findings, [t.status for t in blind.tests if t.id == "refunded-bets"]) == (
        [],
        ["pass"],
    )


def test_a_log_less_one_round_is_no_retest(audit, wheel):
    log = spins(lambda number, pocket: False)
    wheel(log)
    with pytest.raises(certify.InputError, match="overlaps"):
        wheel(log.rpartition("\n")[0], retest_of=audit.out)

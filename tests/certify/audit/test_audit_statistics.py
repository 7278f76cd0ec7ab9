"""Logs that pay every bet right."""

import math
import random
from datetime import date

import numpy as np
import pytest
from scipy import stats

from certify.jobs.audit.deal.cards import tally_cards
from certify.jobs.audit.rtp.risks import risks
from certify.jobs.audit.rtp.tolerance import rtp_test, tolerance
from certify.jobs.audit.rtp.turnover import UP, Breakdown, TurnoverTally, tally_turnover
from games.loading import shipped_table
from games.registry import compile_table
from tests import dealers, logs


def kinds(results):
    assert results.audit.faults == []
    return {finding.kind for finding in results.findings}


def test_a_long_honest_log_passes(audit):
    results = audit(logs.log("roulette", 100_000), "roulette")
    assert results.verdict == "pass"
    assert {"rtp-rolling", "coupon-collector", "runs"} <= {test.id for test in results.tests}
    assert len(results.audit.daily) == 40
    assert all(day.low < day.rtp < day.high for day in results.audit.daily)


def test_a_shoe_short_of_tens_is_found(audit):
    def short(rng, decks):
        return [card for card in logs.fair(rng, decks) if card[0] not in "TJ" or rng.random() < 0.7]

    assert "biased-shuffle" in kinds(audit(logs.log("blackjack", 3000, shuffle=short), "blackjack"))


def test_a_shoe_that_is_stacked_only_near_its_end_is_found(audit):
    def stacked(rng, decks):
        cards = logs.fair(rng, decks)
        return cards[:270] + sorted(cards[270:])

    results = audit(logs.log("baccarat", 5000, shuffle=stacked))
    assert "biased-shuffle" in kinds(results)
    status = {test.subject: test.status for test in results.tests if test.id == "log-ranks"}
    assert status["baccarat: first quarter of the shoe"] == "pass"
    assert status["baccarat: third quarter of the shoe"] == "fail"


def test_rounds_missing_from_a_shoe_raise_no_alarm(audit):
    assert kinds(audit(logs.log("baccarat", 8000, skip=0.4, per_shoe=68))) == set()


def favouring(value):
    def deal(rng, size, seats):
        cards = rng.sample(logs.DECK, size * (seats + 2))
        *players, one, other = (cards[at : at + size] for at in range(0, len(cards), size))
        return [*players, max(one, other, key=value) if rng.random() < 0.4 else one]

    return deal


@pytest.mark.parametrize("rigged", [False, True])
def test_a_dealers_hand_that_a_fold_hides_is_tested_without_bias(audit, rigged):
    how = {"deal": favouring(dealers.stud_value)} if rigged else {}
    rows = logs.log("caribbean-stud", 20_000, up_card=False, **how)
    assert kinds(audit(rows, "caribbean-stud")) == ({"frequency-mismatch"} if rigged else set())


def test_one_hidden_hand_switches_no_test_off(audit):
    rows = logs.log("caribbean-stud", 2000)
    folded = next(row["round"] for row in rows if row["actions"] == "fold")
    rows = [row | {"dealer": ""} if row["round"] == folded else row for row in rows]
    assert "rtp" in {test.id for test in audit(rows, "caribbean-stud").tests}


def test_a_favoured_dealer_shows_in_the_rtp_at_best_play(audit):
    rows = logs.log("three-card-poker", 20_000, deal=favouring(dealers.three_card_value))
    assert {"frequency-mismatch", "rtp-drift"} <= kinds(audit(rows, "three-card-poker"))


def test_a_drift_is_found_and_dated(audit):
    rng, rows = random.Random("1"), []
    for number in range(40_000):
        day, pocket = number // 1000, rng.randrange(37)
        if day >= 25 and rng.random() < 0.15 and logs.ROULETTE[pocket]["red"][1]:
            pocket = 2
        row = {"round": number, "time": date.fromordinal(738_886 + day), "result": pocket}
        rows.append(logs.bet("red", rng.choice((5, 10)), logs.ROULETTE[pocket], **row))
    (drift,) = (f for f in audit(rows, "roulette").findings if f.kind == "rtp-drift")
    assert any(f"began about 2024-01-{day}" in drift.message for day in (25, 26, 27))


def test_a_wheel_that_turns_against_big_stakes_is_found(audit):
    rng, rows = random.Random("1"), []
    for number in range(20_000):
        stake, colour = 100 if number % 20 == 0 else 1, rng.choice(("red", "black"))
        pocket = rng.randrange(37)
        if stake == 100 and logs.ROULETTE[pocket][colour][1]:
            pocket = rng.randrange(37)
        rows.append(logs.bet(colour, stake, logs.ROULETTE[pocket], round=number, result=pocket))
    results = audit(rows, "roulette")
    assert "rtp-drift" in kinds(results)
    assert [test.status for test in results.tests if test.id == "rtp-by-stake"] == ["fail"]


def turnover_of(rounds, *stakes, residual=0.0):
    model = compile_table(shipped_table("roulette"))
    place = {each.bet: i for i, each in enumerate(model.settlements)}
    stake = np.tile([amount for _, amount in stakes], rounds)
    bets = {"round": np.arange(rounds).repeat(len(stakes)), "stake": stake, "staked": stake}
    bets["bet"] = np.tile([place[name] for name, _ in stakes], rounds).astype(np.uint8)
    bets |= {"paid": stake, "residual": np.full(len(stake), residual / len(stake))}
    tally = tally_turnover(risks(model), bets, 0, Breakdown.DAY, np.zeros(len(stake), np.int64))
    return TurnoverTally.total([tally]).books()[0][Breakdown.DAY][0]


def test_bets_on_one_round_are_one_risk():
    # Red and black together lose both stakes on a zero, and otherwise nothing.
    hedged = turnover_of(100, ("red", 1000), ("black", 1000))
    assert hedged.sd == pytest.approx(math.sqrt(100) * 2000 * math.sqrt(36) / 37)
    doubled = turnover_of(100, ("red", 1000), ("red", 3000))
    assert doubled.sd == pytest.approx(math.sqrt(100) * 8000 * math.sqrt(18 * 19) / 37)


@pytest.mark.parametrize(("spins", "hits"), [(5, 3), (100, 12), (10_000, 345), (10_000, 200)])
def test_the_rtp_bound_is_cautious_but_close_for_skewed_pays(spins, hits):
    account = turnover_of(spins, ("straight:7", 1000), residual=36_000 * (hits - spins / 37))
    law = stats.binom(spins, 1 / 37)
    exact = 2 * min(law.sf(hits - 1), law.cdf(hits))
    assert exact <= rtp_test("rtp", account).p_value <= 60 * exact


def test_the_band_holds_an_honest_rtp():
    account = turnover_of(300, ("straight:7", 1000))
    most = (36 / 37 + tolerance(account, UP, 1e-5)) * 300 / 36
    assert 1e-9 < stats.binom.sf(most, 300, 1 / 37) < 0.5e-5


def test_a_card_is_held_against_those_not_yet_seen():
    cards, roles = np.array([[0, 5]], np.uint8), np.array([[0, 1]], np.uint8)
    (_, expected), _ = tally_cards(cards, roles, np.ones(1, bool), 2, 2)
    assert expected[[0, 5], 1] / 2**30 == pytest.approx([1 / 103, 2 / 103])
    assert expected[:, 0] / 2**30 == pytest.approx([1 / 52] * 52)


def test_honest_logs_give_cautious_p_values(audit):
    ps = [
        test.p_value
        for game in ("baccarat", "blackjack", "three-card-poker")
        for seed in range(4)
        for test in audit(logs.log(game, 1500, seed), game).tests
        if test.p_value is not None
    ]
    assert np.mean(np.array(ps) < 0.05) < 0.08
    assert min(ps) > 0.01 / len(ps)

"""Each planted fault must fail with no random round at all, under a name that points to it."""

import random
import re
from fractions import Fraction
from math import comb

import pytest

import certify
from tests import dealers, logs
from tests.engines.faults import FAULTS

pytestmark = pytest.mark.slow

# What the names must say, by what each fault does.
NAMES = {
    "banker-stands-on-3-against-9": "^Banker stands on 3 against a third card of 9$",
    "banker-draws-on-6": "^Banker draws on 6 after Player has stood$",
    "player-8-no-natural": "A card is drawn although Player has a natural 8",
    "pair-by-points": "too much when Player's first two cards have one value, and Player has no",
    "bonus-loses-natural-tie": "banker-bonus is paid too little when it ends as 'tie'",
    "dragon-ace-high": "dragon or tiger .* first card is A",
    "commission-as-float": "banker is paid too little by up to 0.01",
    "dragon-7-on-two-cards": "dragon-7 is paid too much .* Banker's number of cards is 2",
    "super-6-on-tie": "super-6 is paid too much when the winner is tie",
    "float-cents": "too little by up to 0.01.* not a whole amount",
    "half-even-rounds-up": "too much by up to 0.01.* falls half way",
    "rounds-to-nearest": "too much by up to 0.01.* needs rounding",
    "cents-overflow": "too little .* (stake|payout) is [0-9,]+ or more",
    "maximum-refused": "the stake is 1,000 or more",
    "minimum-ignored": "under the minimum",
    "pair-limit-each": "together pass their limit",
    "side-bet-on-refused-main": "no main bet",
    "cap-takes-stakes": "too little .* (stake|payout) is [0-9,]+ or more",
    "max-win-includes-stake": "too little when the cap applies",
    "stands-on-soft-17": "The dealer stands on soft 17",
    "soft-21-missed": "The dealer draws on soft 21",
    "split-21-is-blackjack": "a split hand has 21 on 2 cards",
    "dealer-21-is-blackjack": "too little .* the dealer has 21",
    "double-on-first-hand": "on 3 staked|doubled hands is 1",
    "push-keeps-double": "a hand ties with the dealer, and the player doubles",
    "both-bust-alike": "a hand has bust, and the dealer has bust",
    "surrender-beats-blackjack": "(?=.*the dealer has blackjack).*the player surrenders",
    "original-per-hand": "(?=.*the dealer has blackjack).*(2 hands|splits)",
    "insurance-on-21": "insurance is paid too much when the dealer has 21",
    "pair-colours": "the pair is same-colour",
    "five-split-hands": "too many cards .* the rank A is split",
    "resplit-moves-double": "3 or 4 hands, and the player doubles",
    "21-plus-3-pays-pairs": r"21\+3 is paid too much when just two of the first three cards",
    "21-plus-3-paired-flush": r"21\+3 is paid too little .* just two of the first three cards",
    "four-doubled-hands": "the number of doubled hands is 4",
    "dealer-holds-eight-cards": "too few cards when the dealer holds 9",
    "zero-in-column-3": "(?=.*column:3).*(green|pocket is 0)",
    "19-is-black": "red or black .* the pocket is 19",
    "pocket-as-substring": "straight.* too much",
    "double-zero-is-zero": "straight:0 or straight:00",
    "partage-on-dozens": "dozen is paid too much when the (colour is green|pocket is 0)",
    "big-wins-on-triple": "big is paid too much .* (triple|4-4-4)",
    "double-loses-on-triple": "double is paid too little when the dice are a triple",
    "ace-2-3-no-straight": "the player has straight or straight-flush, led by 3",
    "dealer-needs-queen-6-4": "the dealer has high-card, led by Q",
    "ante-bonus-needs-win": "too little .* 'straight, lose'",
    "three-card-tie-by-suit": "'straight-flush, tie'",
    "fold-loses-six-card": "six-card-bonus is paid too little when the player chooses to fold",
    "six-card-royal-missed": "six-card-bonus is paid too little .*royal-flush",
    "wheel-is-ace-high": "straight-flush, led by 5",
    "last-kicker-ignored": "rank number 4 breaks the tie, and both have pair",
    "ace-queen-qualifies": "the dealer has high-card, led by A-Q",
    "royal-raise-pays-50": "'win with royal-flush'",
    "stud-tie-by-suit": "both have royal-flush or straight-flush, and the result is 'tie'",
    "royal-of-clubs": "royal-flush in clubs",
    "jackpot-share-rounded": "jackpot is paid too much by up to 0.01.*straight-flush",
    "tens-or-better": "2 of the rank T",
    "no-wheel": "A-2-3-4-5",
    "four-fives-bonus": "4 of the rank 5",
    "ace-kicker-missed": "the kicker is A",
    "wild-royal-as-natural": "(?=.*wild-royal-flush).*wild cards is 1",
    "joker-has-a-suit": "wild cards is 1, and the final hand is in clubs",
    "last-ball-ignored": "ball 20 of the draw is caught",
    "ten-of-ten": "catch(es)? 10",
    "nine-of-nine": "9 picks catches 9",
    "tickets-by-name": "another bet has the same name",
    "one-cash-out-a-round": "it is not the first bet",
    "first-ticket-limited": "over the maximum",
    "first-bet-limited": "over the maximum",
    "meter-of-six-digits": "jackpot is paid too little",
    "royal-in-order": "the final hand is in rising order",
    "last-prize-row": "row 9",
    "crash-at-the-point-loses": "the multiplier equals the cash-out point",
    "crash-point-as-float": "cash-out is paid",
    "wilds-compound": "too much .* count of wild in a spin is 2",
    "wild-prize-doubled": "too much when a win is paid as wild",
    "longest-run-pays": "too little when a spin wins with 3 . wild or 4 . wild",
    "last-line-skipped": "line 6 wins",
    "scatter-not-multiplied": "too little when a free spin (awards more|wins with . . star)",
    "retrigger-resets": "too few values when a free spin awards more",
    "bought-credit-value": "too much",
    "top-award-in-free-spin": "a free spin wins with 5 . wild",
    "retrigger-at-most-15": "a free spin wins with 5 . star",
    "multiplier-wraps": "a multiplier of 5",
    "respins-not-reset": "hold-and-spin",
    "full-window-unpaid": "fills the window",
    "cap-not-applied": "too much when (hold-and-spin fills the window|the round reaches max_win)",
    "spins-on-after-cap": "too many values when the round reaches max_win",
    "cascade-multiplier-late": "too little when (a win in the base spin is multiplied|window 2)",
    "cluster-wraps": "spin is paid",
    "pick-after-cascades": "too many values",
}


@pytest.mark.parametrize(
    "fault", [each for each in FAULTS if each.game != "craps"], ids=lambda fault: fault.name
)
def test_a_fault_fails_and_is_named(force, fault):
    results = force(fault.game, fault.options, [f"fault={fault.name}"], rounds=0)
    assert (results.verdict, results.engine.error) == ("fail", None)
    names = [each.summary for each in results.engine.faults]
    assert any(re.search(NAMES[fault.name], name) for name in names), names
    assert all(each.recurs and each.reply != each.due for each in results.engine.faults)


def test_the_effect_of_a_wrong_draw_is_that_of_a_table_with_that_rule(force):
    (fault,) = force("baccarat", own=["fault=banker-stands-on-3-against-9"]).engine.faults
    right, wrong = (
        {bet.bet: bet.rtp for bet in certify.theory("baccarat", settings=rule).bets}
        for rule in ({}, {"banker_draws.3": [0, 1, 2, 3, 4, 5, 6, 7]})
    )
    changes = {bet: wrong[bet] - rtp for bet, rtp in right.items() if abs(wrong[bet] - rtp) > 1e-12}
    assert {each.bet: each.change for each in fault.effects} == pytest.approx(changes)
    assert '"bets": [{"bet": "banker", "stake": "1.00"}]' in fault.request


def test_the_effect_of_a_wrong_pay_is_counted(force):
    (fault,) = force("keno", own=["fault=ten-of-ten"]).engine.faults
    lost = Fraction(comb(20, 10), comb(80, 10)) * (10_000 - 4500)
    assert [(e.bet, e.change) for e in fault.effects] == [("pick:10", pytest.approx(float(-lost)))]


def test_no_effect_is_claimed_for_a_fault_of_one_suit(force):
    faults = force("caribbean-stud", own=["fault=royal-of-clubs"]).engine.faults
    assert [each.effects for each in faults] == [[]] * len(faults)


def test_a_fault_in_the_payouts_does_not_spoil_the_rule_of_rounding(force):
    results = force("crash", own=["fault=crash-at-the-point-loses"])
    assert len(results.engine.faults) == 1


@pytest.mark.parametrize("suits", [True, False])
def test_an_audit_says_what_its_misdealt_rounds_share(tmp_path, suits):
    rng, rows = random.Random(1), []
    for number in range(4000):
        player, banker = dealers.baccarat_hands(iter(logs.fair(rng, 1)))
        if (dealers.baccarat_points(banker[:2]), dealers.baccarat_points(player[2:])) == (3, 9):
            banker = banker[:2]
        hands = (" ".join(c if suits else c[0] for c in hand) for hand in (player, banker))
        deal = dict(zip(("player", "banker"), hands, strict=True))
        settled = dealers.baccarat_bets(player, banker)
        rows.append({"round": number, **logs.bet("player", 10, settled, **deal)})
    log = logs.write(tmp_path / "log.csv", rows)
    results = certify.audit(log, game="baccarat", out=tmp_path / "out", report=False).results
    (finding,) = (each for each in results.findings if each.kind == "wrong-draw")
    assert "In each of them, Banker stands on 3 against a third card of 9." in finding.message

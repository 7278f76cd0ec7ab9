"""The self-test's cases of game logs."""

from dataclasses import replace
from functools import partial

from certify.jobs.selftest import log_tampering as tampering
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.logs import DEALS
from certify.jobs.selftest.trials import Log, Trial


def honest() -> list[Honest]:
    return [each for game in DEALS for each in both(game, Log(game), 1000)]


def wrecks() -> list[tuple[Trial, int]]:
    return [
        (Log("roulette", generator="short-period"), 10**5),
        (Log("sic-bo", generator="off-by-one"), 10**5),
        (Log("roulette", tamper=tampering.winless_day), 10**5),
    ]


def defects() -> list[Defect]:
    def case(name: str, trial: Log, *findings: str) -> Defect:
        least = 10 if trial.rigged else 100
        return Defect(name, trial, findings, least, pass_needs(trial))

    paid, drawn, shuffled = "wrong-payout", "wrong-draw", "biased-shuffle"
    wheel, twice, refunded = partial(Log, "roulette"), "duplicate-round", "selective-refund"
    naive = Log("baccarat", generator="naive-shuffle")
    uneven = ("frequency-mismatch", "modulo-bias")
    return [
        case("baccarat: 6% commission", Log("baccarat", {"pays.banker": 0.94}), paid),
        case("baccarat: Banker never draws on 6", Log("baccarat", {"banker_draws.6": []}), drawn),
        # A log that is long enough to pass holds too few shoes to show this one.
        replace(case("baccarat: swaps with any card", naive, shuffled), least=10**5, most=10**6),
        case("blackjack: pays 6 to 5", Log("blackjack", {"pays.blackjack": 1.2}), paid),
        case("blackjack: stands on soft 17", Log("blackjack", {"hit_soft_17": False}), drawn),
        case("roulette: a number pays 34", Log("roulette", {"pays.straight": 34}), paid),
        case("roulette: a byte modulo 37", Log("roulette", generator="modulo"), *uneven),
        case("Sic Bo: no six", Log("sic-bo", generator="off-by-one"), "missing-value"),
        case("Three Card Poker: Sattolo", Log("three-card-poker", generator="sattolo"), shuffled),
        case("roulette: a late bet in 500 rounds", wheel(tamper=tampering.late_bets), "late-bet"),
        case("roulette: an id in 500 comes twice", wheel(tamper=tampering.reused_ids), twice),
        case("roulette: some wins are voided", wheel(tamper=tampering.voided_wins), refunded),
        case("roulette: large wins go missing", wheel(tamper=tampering.lost_wins), "rtp-drift"),
        case("Stud: a flush pays 4", Log("caribbean-stud", {"pays.flush": 4}), paid),
    ]

"""The self-test's cases of game logs."""

from dataclasses import replace
from functools import partial

from certify.jobs.selftest import log_tampering as tampering
from certify.jobs.selftest import victims
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.logs import DEALS
from certify.jobs.selftest.players import staking_systems
from certify.jobs.selftest.trials import Log, Tamper, Trial


def honest() -> list[Honest]:
    systems = partial(Log, tamper=staking_systems, plays_badly=True)
    return [
        *(each for game in DEALS for each in both(game, Log(game), 1000)),
        Honest("roulette, staking systems", systems("roulette"), 10_000, False),
        Honest("roulette, staking systems", systems("roulette"), 102_000, True),
        Honest("baccarat, staking systems", systems("baccarat"), 10_000, False),
        *(
            Honest(f"{game}, staking systems and poor play", systems(game), 10_000, False)
            for game in ("blackjack", "three-card-poker", "caribbean-stud")
        ),
    ]


def wrecks() -> list[tuple[Trial, int]]:
    return [
        (Log("roulette", generator="short-period"), 10**5),
        (Log("sic-bo", generator="off-by-one"), 10**5),
        (Log("roulette", tamper=tampering.winless_day), 10**5),
        (Log("roulette", tamper=tampering.voided_wins), 10**5),
        (Log("baccarat", tamper=partial(victims.one_of_many, "channel", 8)), 10**5),
    ]


def defects() -> list[Defect]:
    return [*_faults(), *_victims()]


def _victims() -> list[Defect]:
    def case(game: str, name: str, tamper: Tamper, finding: str = "selective-rigging") -> Defect:
        trial = Log(game, tamper=tamper, plays_badly=True)
        return Defect(f"{game}: {name}", trial, (finding,), 5000, pass_needs(trial))

    large, seat = partial(victims.restaked, 1000), partial(victims.one_of_many, "seat", 50)
    winless = victims.winless_hours
    account, channel = (partial(victims.one_of_many, name, 20) for name in ("account", "channel"))
    return [
        *(case(game, "one account seldom wins", account) for game in DEALS if game != "roulette"),
        case("blackjack", "large stakes seldom win", large),
        case("caribbean-stud", "large stakes seldom win", large),
        case("baccarat", "stakes of 50 seldom win", partial(victims.restaked, 50)),
        case("baccarat", "one seat seldom wins", seat),
        case("baccarat", "one channel seldom wins", channel),
        case("baccarat", "one account among newcomers never wins", victims.one_among_newcomers),
        case("baccarat", "an insider always wins", victims.insider),
        case("baccarat", "a regular is cheated for a while", victims.one_evening),
        case("baccarat", "a win is taken back in the next round", victims.taken_back),
        case("baccarat", "a raised stake loses", victims.raises_lose),
        case("baccarat", "no fifth win in a row", victims.streaks_cut),
        case("three-card-poker", "each visit opens with a win", victims.visits_hooked),
        case("baccarat", "voids that cancel", victims.voids_that_cancel, "selective-refund"),
        case("three-card-poker", "newcomers win at first", victims.hooked_newcomers),
        case("baccarat", "no wins for 6 hours", partial(winless, 6), "rtp-drift"),
        case("three-card-poker", "no wins for 12 hours", partial(winless, 12), "rtp-drift"),
        case("three-card-poker", "fewer wins for an hour each night", victims.nightly, "rtp-drift"),
        case("caribbean-stud", "no prize with a jackpot bet", victims.jackpot_denied),
    ]


def _faults() -> list[Defect]:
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

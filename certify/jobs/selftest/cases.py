"""What the self-test tries: honest sources of every shape, and planted defects."""

from dataclasses import dataclass, replace
from functools import partial

from certify.jobs.examine.assembly import draws_needed
from certify.jobs.selftest import tampering
from certify.jobs.selftest.logs import DEALS
from certify.jobs.selftest.trials import Batch, DrawsFile, Log, RawFile, Tamper, Trial, profile
from games.registry import GAMES
from rng.shape import Shape
from rng.stream import GENERATORS

_WHEEL, _DICE, _DECK = Shape(37), Shape(6, 3), Shape(52, 52, 1)
_LOTTO, _KENO, _SHOE = Shape(49, 6, 1), Shape(80, 20, 1), Shape(52, 416, 8)


@dataclass(frozen=True)
class Honest:
    name: str
    trial: Trial
    size: int
    long: bool
    """Whether it is as long as a pass needs."""


@dataclass(frozen=True)
class Defect:
    name: str
    trial: Trial
    findings: tuple[str, ...]
    """Any one of these names it. A FAIL with none of them is no catch."""
    least: int
    most: int
    """It must be caught in a sample of this size."""


def pass_needs(trial: Trial) -> int:
    minimum = profile().minimum
    if isinstance(trial, DrawsFile):
        return draws_needed(trial.design(1), minimum)
    return {"verify": minimum.raw_bits // 8, "run": minimum.rounds}.get(
        trial.job, minimum.log_rounds
    )


def honest_sources() -> list[Honest]:
    def long(name: str, trial: Trial) -> Honest:
        return Honest(name, trial, pass_needs(trial), True)

    def both(name: str, trial: Trial, short: int) -> list[Honest]:
        return [Honest(name, trial, short, False), long(name, trial)]

    cut = Batch(("blackjack",), {"seats": 3, "cut_card": 312})
    return [
        *both("raw 32-bit words", RawFile(), 20_000),
        Honest("raw 64-bit words", RawFile(bits=64), 200_000, False),
        Honest("raw 15-bit words", RawFile(bits=15), 200_000, False),
        *both("a coin", DrawsFile(Shape(2)), 2000),
        *both("a wheel of 37", DrawsFile(_WHEEL), 2000),
        *both("three dice", DrawsFile(_DICE), 2000),
        *both("three weighted reels", DrawsFile(_DICE, weights=(1, 2, 4, 8, 19, 30)), 2000),
        *both("a range of a million", DrawsFile(Shape(10**6)), 2000),
        *both("lotto, 6 of 49", DrawsFile(_LOTTO), 2000),
        *both("sorted keno, 20 of 80", DrawsFile(_KENO, unordered=True), 1000),
        *both("shuffles of a deck", DrawsFile(_DECK), 500),
        *both("shuffles of 8 decks", DrawsFile(_SHOE), 200),
        Honest("seven tables and the generator", Batch(tuple(GAMES), sampled=True), 5000, False),
        long("seven tables", Batch(tuple(GAMES))),
        *both("blackjack, 3 seats and a cut card", cut, 5000),
        *(each for game in DEALS for each in both(game, Log(game), 1000)),
    ]


def defects() -> list[Defect]:
    return [*_generators(), *_scalings(), *_orders(), *_rules(), *_logs()]


def wrecks() -> list[tuple[Trial, int]]:
    """Grossly bad data, with its size. Between these and the defects, every test must reject."""
    wrecked = tampering.wrecked
    return [
        (RawFile(tamper=wrecked), pass_needs(RawFile())),
        (RawFile("counter"), 10**6),
        (RawFile(tamper=tampering.seesawing), 10**6),
        *((DrawsFile(shape, tamper=wrecked), 10**5) for shape in (_WHEEL, _DICE, Shape(10**6))),
        (DrawsFile(_DECK, tamper=wrecked), 10**4),
        (Log("roulette", generator="short-period"), 10**5),
        (Log("sic-bo", generator="off-by-one"), 10**5),
        (Log("roulette", tamper=tampering.winless_day), 10**5),
    ]


def _generators() -> list[Defect]:
    linear = ["randu", "lcg32", "minstd", "msvc", "java", "glibc", "mt19937"]
    linear += ["xorshift32", "xorshift64", "xorshift128", "xorshift128+", "counter"]
    kinds = dict.fromkeys(linear, "predictable")
    kinds |= {"stuck-bit": "stuck-bit", "short-period": "repeated-block"}
    most = pass_needs(RawFile())
    return [
        Defect(GENERATORS[name].title, RawFile(name), (kind,), 100, most)
        for name, kind in kinds.items()
    ]


def _scalings() -> list[Defect]:
    def case(name: str, generator: str, shape: Shape, *findings: str) -> Defect:
        trial = DrawsFile(shape, generator)
        return Defect(name, trial, findings, 10, pass_needs(trial))

    return [
        case("a byte modulo 37", "modulo", _WHEEL, "modulo-bias"),
        case("a byte modulo 6", "modulo", _DICE, "modulo-bias"),
        case("a wheel without its top value", "off-by-one", _WHEEL, "missing-value"),
        case("dice that never repeat", "no-repeats", _DICE, "no-repeats"),
        case("a deck shuffled by modulo", "modulo", _DECK, "biased-shuffle"),
        case("each card swapped with any", "naive-shuffle", _DECK, "biased-shuffle"),
        case("8 decks, each card swapped with any", "naive-shuffle", _SHOE, "biased-shuffle"),
        case("Sattolo's shuffle", "sattolo", _DECK, "biased-shuffle"),
        case("the online poker shuffle of 1999", "poker-1999", _DECK, "biased-shuffle"),
    ]


def _orders() -> list[Defect]:
    def case(name: str, trial: Trial, *findings: str) -> Defect:
        return Defect(name, trial, findings, 1000, pass_needs(trial))

    def raw(name: str, tamper: Tamper, *findings: str) -> Defect:
        return case(name, RawFile(tamper=tamper), *findings)

    def draws(name: str, shape: Shape, tamper: Tamper, *findings: str) -> Defect:
        return case(name, DrawsFile(shape, tamper=tamper), *findings)

    by_position = ("biased-shuffle", "trend")
    return [
        raw("one word in 50 has its lowest bit set", tampering.leaning_bit, "biased-bits"),
        raw("one word in 100 comes twice", tampering.sticky, "dependence"),
        draws("one spin in 100 comes twice", _WHEEL, tampering.sticky, "dependence"),
        draws("a wheel that leans in its second half", _WHEEL, tampering.leaning_later, "trend"),
        draws("a wheel whose counts are evened out", _WHEEL, tampering.evened, "too-even"),
        draws("the last 1% of spins are the first", _WHEEL, tampering.replayed, "repeated-block"),
        draws("one lotto draw in 20 is sorted", _LOTTO, tampering.some_sorted, *by_position),
    ]


def _rules() -> list[Defect]:
    def case(name: str, trial: Batch, *findings: str) -> Defect:
        wrong = ("rtp-mismatch", "frequency-mismatch", "impossible-draw")
        return Defect(name, trial, findings or wrong, 100, 10 * pass_needs(trial))

    # Both tables need the same rounds in a shoe, since the runs tests pair shoe with shoe.
    baccarat = partial(Batch, ("baccarat",), {"rounds_per_shoe": 30})
    blackjack = partial(Batch, ("blackjack",), {"rounds_per_shoe": 8})
    takes, declared = {"dealer_blackjack_takes": "original"}, {"declared.banker.rtp": "99.1%"}
    return [
        case("baccarat: Banker never draws on 6", baccarat({"banker_draws.6": []})),
        case("baccarat: 4 decks, not 8", baccarat({"decks": 4})),
        case("baccarat: a wrong declared RTP", Batch(("baccarat",), declared), "declared-mismatch"),
        case("baccarat: a tie pays 5", Batch(("baccarat",), {"pays.tie": 5}), "rtp-below-minimum"),
        case("blackjack: stands on soft 17", blackjack({"hit_soft_17": False})),
        case("blackjack: 6 decks, not 8", blackjack({"decks": 6})),
        case("blackjack: doubles are handed back", blackjack(takes)),
        case("roulette: a byte modulo 37", Batch(("roulette",), generator="modulo")),
        case("Sic Bo: dice never repeat", Batch(("sic-bo",), generator="no-repeats")),
        case("Three Card Poker: Sattolo", Batch(("three-card-poker",), generator="sattolo")),
        case("Stud: swaps with any card", Batch(("caribbean-stud",), generator="naive-shuffle")),
    ]


def _logs() -> list[Defect]:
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

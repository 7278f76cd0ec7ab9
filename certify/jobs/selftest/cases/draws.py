"""The self-test's cases of draws."""

from certify.jobs.selftest import tampering
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.trials import DrawsFile, Tamper, Trial
from rng.shape import Shape

_WHEEL, _DICE, _DECK = Shape(37), Shape(6, 3), Shape(52, 52, 1)
_LOTTO, _KENO, _SHOE = Shape(49, 6, 1), Shape(80, 20, 1), Shape(52, 416, 8)


def honest() -> list[Honest]:
    return [
        *both("a coin", DrawsFile(Shape(2)), 2000),
        *both("a wheel of 37", DrawsFile(_WHEEL), 2000),
        *both("three dice", DrawsFile(_DICE), 2000),
        *both("three weighted reels", DrawsFile(_DICE, weights=(1, 2, 4, 8, 19, 30)), 2000),
        *both("a range of a million", DrawsFile(Shape(10**6)), 2000),
        *both("lotto, 6 of 49", DrawsFile(_LOTTO), 2000),
        *both("sorted keno, 20 of 80", DrawsFile(_KENO, unordered=True), 1000),
        *both("shuffles of a deck", DrawsFile(_DECK), 500),
        *both("shuffles of 8 decks", DrawsFile(_SHOE), 200),
    ]


def defects() -> list[Defect]:
    return [*_scalings(), *_orders()]


def wrecks() -> list[tuple[Trial, int]]:
    wrecked = tampering.wrecked
    return [
        *((DrawsFile(shape, tamper=wrecked), 10**5) for shape in (_WHEEL, _DICE, Shape(10**6))),
        (DrawsFile(_DECK, tamper=wrecked), 10**4),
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
    def case(name: str, shape: Shape, tamper: Tamper, *findings: str) -> Defect:
        trial = DrawsFile(shape, tamper=tamper)
        return Defect(name, trial, findings, 1000, pass_needs(trial))

    by_position = ("biased-shuffle", "trend")
    return [
        case("one spin in 100 comes twice", _WHEEL, tampering.sticky, "dependence"),
        case("a wheel that leans in its second half", _WHEEL, tampering.leaning_later, "trend"),
        case("a wheel whose counts are evened out", _WHEEL, tampering.evened, "too-even"),
        case("the last 1% of spins are the first", _WHEEL, tampering.replayed, "repeated-block"),
        case("one lotto draw in 20 is sorted", _LOTTO, tampering.some_sorted, *by_position),
    ]

"""The self-test's cases of draws."""

from dataclasses import replace

from certify.jobs.selftest import default_generators, tampering
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.submissions import FloatsFile, SeveralFiles
from certify.jobs.selftest.trials import DrawsFile, Tamper, Trial
from rng.predict.seeds import SeedsToTry
from rng.shape import Shape

_WHEEL, _DICE, _DECK = Shape(37), Shape(6, 3), Shape(52, 52, 1)
_LOTTO, _KENO, _SHOE = Shape(49, 6, 1), Shape(80, 20, 1), Shape(52, 416, 8)
_REELS = SeveralFiles(Shape(63), others=(Shape(21), Shape(105)))
_PRIZE, _FLOATS = DrawsFile(Shape(2), weights=(1, 999)), FloatsFile(Shape(1000, 3))
_PRIZES = SeveralFiles(Shape(2), weights=(1, 999), others=(Shape(2),))
_TWO_SHAPES = SeveralFiles(_KENO, others=(Shape(80, 30, 1),))
_LARGE = SeveralFiles(Shape(10**6), others=(Shape(10**6),) * 2)
_SEEDED_WHEEL, _SEEDED_DECK = (DrawsFile(each, seeds=SeedsToTry()) for each in (_WHEEL, _DECK))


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
        *both("reels of three ranges", _REELS, 2000),
        *both("a prize of 1 in 1,000", _PRIZE, 20_000),
        *both("rows of three floats", _FLOATS, 2000),
        Honest("two reels with rare prizes", _PRIZES, 100_000, False),
        Honest("draws of two shapes", _TWO_SHAPES, 2000, False),
        Honest("three sets of large range", _LARGE, 2000, False),
        Honest("a wheel, with a search for its seed", _SEEDED_WHEEL, 40_000, False),
    ]


def defects() -> list[Defect]:
    return [*_scalings(), *_orders(), *_hidden(), *_prizes(), *_streams(), *_generators()]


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


def _planted(name: str, honest: DrawsFile, tamper: Tamper, least: int, *findings: str) -> Defect:
    trial = replace(honest, tamper=tamper)
    return Defect(name, trial, findings or ("dependence",), least, pass_needs(trial))


def _hidden() -> list[Defect]:
    """Errors that cancel over the file, or that lie where the classic tests do not look."""
    wheel, deck, t = DrawsFile(_WHEEL), DrawsFile(_DECK), tampering
    five, words = DrawsFile(Shape(100, 5)), DrawsFile(Shape(2**32))
    swings = ("trend", "dependence")
    return [
        _planted("a bias that swings", wheel, t.swinging_bias, 10_000, *swings),
        _planted("a correlation that swings", wheel, t.swinging_correlation, 10_000),
        _planted("a rate of repeats that swings", wheel, t.swinging_repeats, 10_000),
        _planted(
            "two dice that lean by turns", DrawsFile(_DICE), t.swinging_positions, 10_000, *swings
        ),
        _planted("400 spins that favour zero", wheel, t.short_stretch, 10**6, "trend"),
        _planted("some spins repeat the 900th before", wheel, t.far_echo, 10_000),
        _planted("some spins follow from the 23rd before", wheel, t.scrambled_echo, 10_000),
        _planted("a pocket that never stays away long", wheel, t.no_long_drought, 10_000),
        _planted(
            "the 30th card follows from the first", deck, t.far_cards_tied, 1000, "biased-shuffle"
        ),
        _planted("a card is carried to the next shuffle", deck, t.card_carried_over, 1000),
        _planted("a fifth value is the sum of two", five, t.last_is_the_sum, 100),
        _planted("a middle bit leans", words, t.leaning_middle_bit, 1000, "uneven-frequency"),
        _planted("floats on RANDU's planes", _FLOATS, t.on_planes, 100),
        _planted("floats from 15 bits", _FLOATS, t.coarsened, 100, "missing-value"),
    ]


def _generators() -> list[Defect]:
    wheel, g = DrawsFile(_WHEEL), default_generators
    small = g.shuffles_from_a_small_seed
    return [
        _planted("spins from Java's nextInt", wheel, g.java_spins, 10_000, "predictable"),
        _planted("spins from Python's random()", wheel, g.python_spins, 20_000, "predictable"),
        _planted("Python's shuffle, from a small seed", _SEEDED_DECK, small, 10, "weak-seed"),
    ]


def _prizes() -> list[Defect]:
    t = tampering
    return [
        _planted("a rare prize is withheld", _PRIZE, t.prize_withheld, 10_000, "missing-value"),
        _planted("a rare prize is halved", _PRIZE, t.prize_halved, 10_000, "uneven-frequency"),
        _planted(
            "a rare prize is evenly spaced",
            _PRIZE,
            t.prize_evenly_spaced,
            10_000,
            "too-even",
            "dependence",
        ),
        _planted("a rare prize is paid early", _PRIZE, t.prize_paid_early, 10_000, "trend"),
        _planted("a rare prize's draws are sent twice", _PRIZE, t.looped, 10_000, "repeated-block"),
        _planted("two rare prizes come together", _PRIZES, t.prizes_together, 10_000),
    ]


def _streams() -> list[Defect]:
    t = tampering
    return [
        _planted("one number drives two reels", _REELS, t.locked, 100),
        _planted("a reel follows another, three spins on", _REELS, t.locked_later, 1000),
        _planted("a reel follows another, 77 spins on", _REELS, t.locked_much_later, 1000),
        _planted("a reel is the sum of two others", _REELS, t.third_is_the_sum, 100),
        _planted("large values share their lowest bit", _LARGE, t.low_bits_shared, 100),
        _planted("three data sets on RANDU's planes", _LARGE, t.sets_on_planes, 100),
        _planted(
            "short draws start long ones", _TWO_SHAPES, t.starts_shared, 100, "repeated-block"
        ),
    ]

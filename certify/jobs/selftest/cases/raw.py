"""The self-test's cases of raw output."""

from certify.jobs.selftest import tampering
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.trials import RawFile, Tamper, Trial
from rng.stream import GENERATORS


def honest() -> list[Honest]:
    return [
        *both("raw 32-bit words", RawFile(), 20_000),
        Honest("raw 64-bit words", RawFile(bits=64), 200_000, False),
        Honest("raw 15-bit words", RawFile(bits=15), 200_000, False),
    ]


def defects() -> list[Defect]:
    def case(name: str, tamper: Tamper, *findings: str) -> Defect:
        return Defect(name, RawFile(tamper=tamper), findings, 1000, pass_needs(RawFile()))

    return [
        *_generators(),
        case("one word in 50 has its lowest bit set", tampering.leaning_bit, "biased-bits"),
        case("one word in 100 comes twice", tampering.sticky, "dependence"),
    ]


def wrecks() -> list[tuple[Trial, int]]:
    return [
        (RawFile(tamper=tampering.wrecked), pass_needs(RawFile())),
        (RawFile("counter"), 10**6),
        (RawFile(tamper=tampering.seesawing), 10**6),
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

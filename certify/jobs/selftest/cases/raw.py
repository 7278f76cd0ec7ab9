"""The self-test's cases of raw output."""

from certify.jobs.selftest import raw_tampering, tampering
from certify.jobs.selftest.cases.case import Defect, Honest, both, pass_needs
from certify.jobs.selftest.trials import RawFile, Tamper, Trial
from rng.stream import GENERATORS


def honest() -> list[Honest]:
    return [
        *both("raw 32-bit words", RawFile(), 20_000),
        Honest("raw 64-bit words", RawFile(bits=64), 200_000, False),
        Honest("raw 15-bit words", RawFile(bits=15), 200_000, False),
        Honest("raw words, deep battery", RawFile(battery="deep"), 1_100_000, False),
    ]


def defects() -> list[Defect]:
    def case(name: str, tamper: Tamper, *findings: str) -> Defect:
        return Defect(name, RawFile(tamper=tamper), findings, 1000, pass_needs(RawFile()))

    return [
        *_generators(),
        case("one word in 50 has its lowest bit set", tampering.leaning_bit, "biased-bits"),
        case("one word in 100 comes twice", tampering.sticky, "dependence"),
        *_hidden_in_totals(),
    ]


def _hidden_in_totals() -> list[Defect]:
    """Each is tried from the size, in megabytes, at which it starts to show."""
    cases = [
        ("runs swing from sequence to sequence", raw_tampering.swinging_runs, "dependence", 2),
        ("two byte values take turns", raw_tampering.swinging_byte, "dependence", 5),
        ("pairs of words rise and fall in turn", raw_tampering.swinging_order, "dependence", 2),
        ("a bit leans each way in turn", raw_tampering.swinging_bit, "dependence", 0.1),
        ("the top bit is kept in balance", raw_tampering.balanced_top_bit, "too-even", 0.5),
        ("the top bit leans for 2,000 words", raw_tampering.brief_lean, "dependence", 10),
        ("the top bit echoes 500 words later", raw_tampering.distant_echo, "dependence", 0.1),
        ("the top bit leans towards bit 7", raw_tampering.tied_bits, "dependence", 0.1),
        ("no word comes twice", raw_tampering.never_twice, "dependence", 2),
        ("AES, and then the Mersenne Twister", raw_tampering.twister_later, "predictable", 2),
        ("the upper half of a 64-bit LCG", raw_tampering.truncated_lcg, "dependence", 0.2),
        ("a bit is the sum of two earlier ones", raw_tampering.parity_bit, "dependence", 0.5),
        ("half a word returns 3,000 words later", raw_tampering.returning_half, "dependence", 0.5),
        ("three blocks have linked weights", raw_tampering.linked_majorities, "dependence", 0.5),
        ("three words are linked modulo 3", raw_tampering.linked_residues, "dependence", 0.5),
    ]
    most = pass_needs(RawFile())
    return [
        Defect(name, RawFile(tamper=tamper), (kind,), round(megabytes * 10**6), most)
        for name, tamper, kind, megabytes in cases
    ]


def wrecks() -> list[tuple[Trial, int]]:
    return [
        (RawFile(tamper=tampering.wrecked, battery="deep"), pass_needs(RawFile())),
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

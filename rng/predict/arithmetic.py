"""Values that follow from earlier ones by arithmetic modulo some number."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rng.arrays import Array
from rng.jit import inline, kernel
from rng.predict.proof import Proof
from rng.predict.record import Output, PredictionTest
from rng.record import OUR_OWN

LEAST_FOR_LCG, _MOST_FOR_LCG = 100, 1100
LONGEST_LAG = 1279
_FITTED, _MOST_READ = 32, 20_000
_CHECKS, _MOST_PROVED = 200, 1000
LEAST_FOR_LAGS = 64 + 2 * _CHECKS
_KNOWN_MULTIPLIERS = {
    65_539: "IBM's RANDU",
    16_807: "minstd",
    48_271: "minstd",
    1_664_525: "the generator of Numerical Recipes",
    1_103_515_245: "the C standard's sample rand()",
}


def congruential(values: list[int]) -> Proof | None:
    """Recovers x[n] = a x[n - 1] + c mod m from whole states (Plumstead, FOCS 1982).

    Successive steps t are in the ratio a modulo m, so m divides each t[n] t[n + 2] - t[n + 1]^2.
    """
    known, later = values[:_FITTED], values[_FITTED:][:_MOST_PROVED]
    steps = [after - before for before, after in pairwise(known)]
    if not (unit := math.gcd(*steps)):
        return None
    steps = [step // unit for step in steps]
    reduced = math.gcd(
        *(a * c - b * b for a, b, c in zip(steps, steps[1:], steps[2:], strict=False))
    )
    if not reduced:  # equal steps never wrapped, so any large modulus will do
        reduced = -(-(1 << max(values).bit_length()) // unit)
    pairs = [pair for pair in pairwise(steps) if math.gcd(pair[0], reduced) == 1]
    if not pairs or (modulus := reduced * unit) <= max(known):
        return None
    multiplier = pairs[0][1] * pow(pairs[0][0], -1, reduced) % reduced
    increment, guess = (known[1] - multiplier * known[0]) % modulus, known[-1]
    for value in later:
        if (guess := (multiplier * guess + increment) % modulus) != value:
            return None
    name = "a counter" if multiplier == 1 else _KNOWN_MULTIPLIERS.get(multiplier)
    return Proof(
        f"Each value is ({multiplier} x + {increment}) mod {modulus} of the one before: a linear "
        f"congruential generator{f', {name}' if name else ''}",
        _FITTED,
        len(later),
        "values",
        -len(later) * math.log(2),
    )


def lagged(values: Array, size: int) -> Proof | None:
    """Finds x[n] = x[n - r] + x[n - s], or their difference, modulo the range.

    A carry, or the dropping of low bits, moves a value by one. That is allowed for, so the
    recurrence also shows through scaling by multiplication.
    """
    longest = min(LONGEST_LAG, len(values) - 2 * _CHECKS)
    # A modulus one under the declared one, as in .NET, needs a slip in either direction.
    slips = 3 if size > 1 << 16 else 2
    words, modulus = values.astype(np.uint64), np.uint64(size % 2**64)
    r, s, subtracts = _search(words, modulus, slips, longest)
    fitted = longest + _CHECKS
    stop = min(len(words), fitted + _MOST_PROVED)
    if not r or not _holds(words, modulus, slips, r, s, subtracts, fitted, stop):
        return None
    if len(np.unique(words[fitted:stop])) < min(size, _CHECKS) / 2:
        return None  # values that hardly vary fit any recurrence
    family = {(3, 31): ", as in the C library's random()", (34, 55): ", as in .NET's Random"}
    return Proof(
        f"Each value is x[n-{r}] {'+-'[subtracts]} x[n-{s}] modulo {size}, give or take one: a "
        f"lagged Fibonacci generator{family.get((min(r, s), max(r, s)), '')}",
        fitted,
        stop - fitted,
        "values to within one, each from those before it",
        (stop - fitted) * math.log(slips / size),
    )


@inline
def _holds(
    x: Array, modulus: np.uint64, slips: int, r: int, s: int, subtracts: int, start: int, stop: int
) -> bool:
    """Whether x[n] = x[n - r] + x[n - s], or their difference, for all n from `start` to `stop`.

    A value may be one too high, or with three `slips` also one too low. A modulus of 0 stands for
    2**64.
    """
    for n in range(start, stop):
        # Both forms are checked as a sum: total = one + other + slip.
        total, one, other = (x[n - r], x[n], x[n - s]) if subtracts else (x[n], x[n - r], x[n - s])
        slip = total - one + (modulus if total < one else np.uint64(0))
        slip = slip - other + (modulus if slip < other else np.uint64(0))
        if slip > np.uint64(1) and not (slips == 3 and slip == modulus - np.uint64(1)):
            return False
    return True


@kernel
def _search(x: Array, modulus: np.uint64, slips: int, longest: int) -> tuple[int, int, int]:
    """The first lags r and s for which the recurrence holds, and whether it subtracts. Zeros if
    there are none. A wrong pair fails within a few values, so every pair can be tried."""
    stop = longest + _CHECKS
    for far in range(2, longest + 1):
        for near in range(1, far):
            for r, s, subtracts in ((near, far, 0), (far, near, 1), (near, far, 1)):
                if _holds(x, modulus, slips, r, s, subtracts, longest, stop):
                    return r, s, subtracts
    return 0, 0, 0


def _congruential_attempts(output: Output) -> Iterator[Proof | None]:
    for words, _ in output.groupings():
        if len(words) >= LEAST_FOR_LCG:
            leading = words[:_MOST_FOR_LCG].tolist()
            yield congruential([word + output.low for word in leading])


def _lagged_attempts(output: Output) -> Iterator[Proof | None]:
    for words, size in output.groupings():
        if len(words) >= LEAST_FOR_LAGS:
            yield lagged(words, size)


LCG_RECOVERY = PredictionTest(
    id="lcg-recovery",
    description="Tries to recover the modulus, multiplier and increment of a linear congruential "
    "generator. It fails only by predicting later values without a miss.",
    source="Plumstead, FOCS 1982",
    least_data="100 values, in a range of 256 or more",
    applies=lambda size: size >= 256,
    least_values=LEAST_FOR_LCG,
    most_values=lambda stride: _MOST_READ,
    attempts=_congruential_attempts,
)
LAGGED_RECURRENCE = PredictionTest(
    id="lagged-recurrence",
    description="Seeks two earlier values whose sum or difference gives each next one. It fails "
    "only by predicting later values without a miss.",
    source=OUR_OWN,
    least_data="464 values, in a range of 3 or more",
    applies=lambda size: size >= 3,
    least_values=LEAST_FOR_LAGS,
    most_values=lambda stride: _MOST_READ,
    attempts=_lagged_attempts,
)

"""Sums of a few outcomes that take some remainders far too often.

Null: the values are independent and uniform. Take any sum of them with whole coefficients, in which
the latest value has a coefficient with no factor of the range. Its remainders modulo the range are
then independent and uniform too. But where such a sum of a generator's states is constant, only
the rounding of the scaling is left, whether that is by multiplying or by a remainder.

Statistic: the best sum and its likeliest remainders are chosen on the start of the data. The hits
on those remainders in later data are then exactly binomial.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from scipy import fft

from rng.arrays import Array, Counts
from rng.jit import index, kernel
from rng.predict import known
from rng.predict.calls import Calls, DrawSeries
from rng.predict.lattice import short_relation
from rng.predict.proof import FAR_BEYOND_CHANCE, Proof
from rng.stats import tails

LEAST_VALUES, MOST_VALUES = 600, 1 << 20
_TERMS, _CLASSES, _HIGHEST_ORDER = 1 << 14, 256, 6
_LONGEST_LAG, _TERMS_OF_TRIPLES, _CLEARLY_MORE = 640, 1400, 4
_OTHER_CALLS, _PARITIES, _LONG_DATA = range(8), 80, 200_000
_CYCLE = 1024
_OF_ANY_SHORT_DRAW = math.lcm(*range(1, 9))
"""For a file that holds draws of several values, but on a line each."""
_MINSTD, _JAVA = 2**31 - 1, 0x5DEECE66D
_OF_A_POWER_OF_TWO = (
    (known.JAVA, _JAVA, 2**48),
    (known.MSVC, 214_013, 2**31),
    (known.ANSI_C, 1_103_515_245, 2**31),
    (known.RECIPES, 1_664_525, 2**32),
)
_BY_LAGS = {(3, 31): known.GLIBC, (34, 55): known.DOT_NET, (273, 607): known.GO}


@dataclass(frozen=True)
class ModularSum:
    lags: tuple[int, ...]
    times: tuple[int, ...]
    """The sum is of x[n - lag] times each of these."""
    words: str
    generator: known.KnownGenerator | None = None


def _sum_of(times: Iterable[int], step: int, words: str) -> ModularSum:
    """`times` start with that of the latest value."""
    terms = [(step * place, each) for place, each in enumerate(times) if each]
    return ModularSum(tuple(lag for lag, _ in terms), tuple(each for _, each in terms), words)


def _controls(series: DrawSeries, own: ModularSum) -> Iterator[ModularSum]:
    """Like sums that must do far worse, or the cause is a plain bias or dependence. All but the
    first keep each term in its place in a draw, since one place alone may be biased."""
    for step in {1, series.per_draw, _OF_ANY_SHORT_DRAW}:
        yield replace(own, lags=tuple(lag + step * place for place, lag in enumerate(own.lags)))


def attempts(readings: Iterable[Calls]) -> Iterator[Proof | None]:
    for series in (each for calls in readings for each in calls.series()):
        if len(series.values) < LEAST_VALUES or series.size > 2**53:
            continue
        series = replace(series, values=series.values[:MOST_VALUES].astype(np.int64))
        if proof := _best_of(series, _differences(len(series.values))):
            yield proof if _cycles(series) else _named(series, proof)
        for sums in (_of_known_generators, _triples)[: 2 if series.steps == (1,) else 1]:
            proof = _best_of(series, sums(series))
            yield replace(proof, generator=None) if proof and _cycles(series) else proof


def _cycles(series: DrawSeries) -> bool:
    """Values that go round a short cycle fit almost any sum, so the sum names no generator."""
    last, before = series.values[-_CYCLE:], series.values[-2 * _CYCLE : -1]
    windows = np.lib.stride_tricks.sliding_window_view(before, min(len(last), len(before) // 2))
    return bool((windows == last[-windows.shape[1] :]).all(axis=1).any())


def _differences(count: int) -> Iterator[ModularSum]:
    """In any congruential generator modulo 2^m, that of order d at lag 2^k is constant once d
    times k nears m."""
    for order, power in product(range(1, _HIGHEST_ORDER + 1), range(1, 19)):
        if order << power <= count // 2:
            times = [(-1) ** n * math.comb(order, n) for n in range(order + 1)]
            words = f"The difference of order {order} at a lag of {1 << power:,}"
            yield _sum_of(times, 1 << power, words)


def _strides(series: DrawSeries) -> list[int]:
    """The steps of the generator from one value to the next."""
    others = _OTHER_CALLS if series.steps == (1,) else _OTHER_CALLS[:4]
    return sorted({steps + more for steps in series.steps for more in others})


def _of_congruential(
    generator: known.KnownGenerator, multiplier: int, modulus: int, stride: int
) -> ModularSum:
    times = short_relation(pow(multiplier, stride, modulus), modulus)[::-1]
    own = _sum_of(times, 1, f"A sum of {np.count_nonzero(times)} of the last {len(times)}")
    return replace(own, generator=generator)


@cache
def _of_additive(stride: int) -> ModularSum:
    """The relation among every so many of glibc's values, whose roots are powers of its own."""
    roots = np.roots([1, 0, 0, -1, *[0] * 27, -1])
    times = np.poly(roots**stride).real.round().astype(int).tolist()
    own = _sum_of(times, 1, f"A sum of {np.count_nonzero(times)} of the last 32")
    return replace(own, generator=known.GLIBC)


def _of_known_generators(series: DrawSeries) -> Iterator[ModularSum]:
    for multiplier, stride in product((16_807, 48_271), _strides(series)):
        yield _of_congruential(known.MINSTD, multiplier, _MINSTD, stride)
    yield from map(_of_additive, range(2, 9) if series.steps == (1,) else ())


def _named(series: DrawSeries, proof: Proof) -> Proof:
    """Differences show the family. A sum that fits only one multiplier names the generator."""
    family = "a congruential generator whose modulus is a power of two"
    for (generator, multiplier, modulus), stride in product(_OF_A_POWER_OF_TWO, _strides(series)):
        if generator is known.JAVA and _has_javas_parities(series, stride):
            return replace(proof, generator=generator)
        for steps in (stride, 2 * stride) if generator is known.JAVA else (stride,):
            if _best_of(series, [own := _of_congruential(generator, multiplier, modulus, steps)]):
                if generator is known.JAVA and series.size.bit_count() == 1:
                    generator = known.JAVA_OR_DRAND48  # both then show the highest bits
                elif generator is known.JAVA and _is_scaled_by_multiplying(series, own):
                    generator = known.DRAND48 if steps % 2 else known.JAVA_DOUBLE
                return replace(proof, generator=generator)
    # Such a generator shows in each position by itself. A link between two positions does not.
    first = replace(series, values=series.values[:: series.per_draw].copy(), per_draw=1)
    if series.per_draw > 1 and not _best_of(first, _differences(len(first.values))):
        return proof
    return replace(proof, method=f"{proof.method}. That points to {family}")


def _has_javas_parities(series: DrawSeries, stride: int) -> bool:
    """In an even range, nextInt shows bit 17 of the state, which hangs only on the bits below."""
    states = np.arange(0 if series.size % 2 else 1 << 18)
    for value in series.values[:_PARITIES].tolist():
        states = states[states >> 17 == value % 2]
        for _ in range(stride):
            states = states * (_JAVA % (1 << 18)) + 11 & (1 << 18) - 1
    return bool(len(states))


def _is_scaled_by_multiplying(series: DrawSeries, own: ModularSum) -> bool:
    """Rounding alone then leaves one hump. A remainder spreads it further, and moves the peak of
    its spectrum."""
    counts = _remainders(series, own, own.lags[-1], len(series.values))
    spectrum = np.abs(np.fft.rfft(counts / counts.sum()))
    alone = np.prod(np.sinc(np.array(own.times) / len(counts)))
    return bool(abs(spectrum[1] - abs(alone)) < 0.25 * abs(alone))


def _triples(series: DrawSeries) -> Iterator[ModularSum]:
    """The likeliest x[n] = x[n - r] + x[n - s], or with their difference. For each s, a Fourier
    transform tries every r."""
    far = _LONGEST_LAG if len(series.values) >= _LONG_DATA else _LONGEST_LAG // 10
    values = series.values[: min(far + _TERMS_OF_TRIPLES, len(series.values) // 2)]
    size = fft.next_fast_len(len(values))
    for turns in (1, 2, 3)[: max(1, series.size // 2)]:
        waves = np.exp(2j * np.pi * (values * turns % series.size) / series.size).astype("c8")
        earlier = np.lib.stride_tricks.sliding_window_view(waves, len(values) - far)[-2::-1]
        spectrum = fft.fft(waves, size)
        for sign, others in ((-1, earlier.conj()), (1, earlier)):
            pairs = fft.fft(waves[far:] * others, size)
            sums = np.abs(fft.ifft(spectrum * pairs.conj())[:, far - 1 :: -1])
            np.fill_diagonal(sums, 0)
            s, r = (1 + int(each) for each in np.unravel_index(np.argmax(sums), sums.shape))
            (near, one), (last, two) = sorted([(r, -1), (s, sign)])
            words = f"The sum x[n] {'+-'[one < 0]} x[n-{near}] {'+-'[two < 0]} x[n-{last}]"
            generator = _BY_LAGS.get((near, last))
            yield ModularSum((0, near, last), (1, one, two), words, generator)


def _remainders(series: DrawSeries, own: ModularSum, start: int, stop: int) -> Counts:
    lags, times = np.array(own.lags), np.array(own.times)
    return _count_remainders(series.values, lags, times, series.size, start, stop)


def _class_chances(size: int) -> Array:
    classes = min(size, _CLASSES)
    chances: Array = np.diff([-(-size * each // classes) for each in range(classes + 1)]) / size
    return chances


def _excess(series: DrawSeries, own: ModularSum, stop: int, terms: int) -> float:
    """Pearson's statistic, in its standard deviations."""
    start = own.lags[-1]
    if not (counts := _remainders(series, own, start, min(stop, start + terms))).any():
        return 0
    expected, degrees = counts.sum() * _class_chances(series.size), len(counts) - 1
    return float((((counts - expected) ** 2 / expected).sum() - degrees) / math.sqrt(2 * degrees))


def _best_of(series: DrawSeries, sums: Iterable[ModularSum]) -> Proof | None:
    size, count = series.size, len(series.values)
    fitted, terms = count * 3 // 4, _TERMS * (8 if size < 5 else 1)
    # The null needs a coefficient with no factor of the range, at one end or the other.
    usable = (own for own in sums if 1 in (math.gcd(own.times[n], size) for n in (0, -1)))
    scored = [(_excess(series, own, fitted, terms), own) for own in usable]
    excess, own = max(scored, key=lambda each: each[0], default=(0, None))
    if own is None or excess < _CLEARLY_MORE:
        return None
    controls = (_excess(series, each, count, terms) for each in _controls(series, own))
    if _CLEARLY_MORE * max(1, *controls) > excess:
        return None
    fitted = min(fitted, own.lags[-1] + 4 * terms)
    counts, chances = _remainders(series, own, own.lags[-1], fitted), _class_chances(size)
    likely = counts > counts.sum() * chances
    later = _remainders(series, own, fitted, min(count, fitted + 4 * terms))
    hits, trials, chance = int(later[likely].sum()), int(later.sum()), float(chances[likely].sum())
    if (log_chance := tails.binomial_log_at_least(hits, trials, chance)) > FAR_BEYOND_CHANCE:
        return None
    return Proof(
        f"{own.words} of the values{series.where}, modulo {size:,}, is far from uniform",
        fitted,
        trials,
        f"It fell among its likeliest remainders in {hits / trials:.1%} of the next {trials:,} "
        f"cases, where chance gives {chance:.1%}",
        log_chance,
        own.generator,
        only_a_relation=True,
    )


@kernel
def _count_remainders(
    values: Array, lags: Array, times: Array, size: int, start: int, stop: int
) -> Counts:
    """Counts the sums for n from `start` to `stop` by remainder, in classes if those are many."""
    classes = min(size, _CLASSES)
    counts, sums = np.zeros(classes, np.int64), np.zeros(max(0, stop - start), np.int64)
    for term in range(len(lags)):
        own, factor = values[start - lags[term] :], times[term]
        for n in range(len(sums)):
            sums[index(n)] += factor * own[index(n)]
    for total in sums:
        remainder = total % size
        counts[index(remainder if classes == size else remainder * classes // size)] += 1
    return counts

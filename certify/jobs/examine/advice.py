"""A data set whose findings can point into the file that it was read from."""

from collections.abc import Callable
from dataclasses import dataclass

from certify.jobs.examine.sample import Sample
from rng.battery import Flaw

Advise = Callable[[list[Flaw]], list[Flaw]]
"""Gives the same flaws, with what only the file can add: lines, and the flags to try."""


@dataclass(frozen=True, kw_only=True)
class AdvisedSample(Sample):
    advise: Advise


def with_advice(sample: Sample, advise: Advise) -> Sample:
    return AdvisedSample(**vars(sample), advise=advise)


def advised(sample: Sample, flaws: list[Flaw]) -> list[Flaw]:
    return sample.advise(flaws) if isinstance(sample, AdvisedSample) else flaws

"""An honest source and a planted defect, as the self-test describes them."""

from dataclasses import dataclass

from certify.jobs.examine.assembly import draws_needed
from certify.jobs.selftest.trials import DrawsFile, Trial, profile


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
    slow: bool = False
    """The quick form leaves it out."""


def pass_needs(trial: Trial) -> int:
    minimum = profile().minimum
    if isinstance(trial, DrawsFile):
        return draws_needed(trial.design(1), minimum)
    return {"verify": minimum.raw_bits // 8, "run": minimum.rounds}.get(
        trial.job, minimum.log_rounds
    )


def long(name: str, trial: Trial) -> Honest:
    return Honest(name, trial, pass_needs(trial), True)


def both(name: str, trial: Trial, short: int) -> list[Honest]:
    return [Honest(name, trial, short, False), long(name, trial)]

"""What the self-test tries: honest sources of every shape, and planted defects."""

from certify.jobs.selftest.cases import draws, raw, tables
from certify.jobs.selftest.cases.case import Defect, Honest, pass_needs
from certify.jobs.selftest.trials import Trial

__all__ = ["Defect", "Honest", "defects", "honest_sources", "pass_needs", "wrecks"]


def honest_sources() -> list[Honest]:
    return [*raw.honest(), *draws.honest(), *tables.honest()]


def defects() -> list[Defect]:
    return [*raw.defects(), *draws.defects(), *tables.defects()]


def wrecks() -> list[tuple[Trial, int]]:
    """Grossly bad data, with its size. Between these and the defects, every test must reject."""
    return [*raw.wrecks(), *draws.wrecks(), *tables.wrecks()]

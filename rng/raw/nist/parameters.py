"""What a user of STS can adjust."""

from dataclasses import dataclass

from scipy import fft

_LONGEST_AWKWARD = 1 << 22
"""A Fourier transform takes several times the memory if its length has a large prime factor."""
_LIMITS = {
    "sequence_length": (100, 1 << 25),  # the Fourier transform must fit in memory
    "block_frequency_m": (20, 1 << 25),
    "non_overlapping_m": (2, 16),
    "overlapping_m": (2, 16),
    "approximate_entropy_m": (1, 17),
    "serial_m": (2, 18),
    "linear_complexity_m": (500, 5000),
}


@dataclass(frozen=True)
class NistParameters:
    """Lengths in bits: of a sequence, and of each test's block, template or pattern."""

    sequence_length: int = 1_000_000
    block_frequency_m: int = 128
    non_overlapping_m: int = 9
    overlapping_m: int = 9
    approximate_entropy_m: int = 10
    serial_m: int = 16
    linear_complexity_m: int = 500

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            value = getattr(self, name)
            if type(value) is not int or not least <= value <= most:
                raise ValueError(
                    f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}"
                )
        length = self.sequence_length
        if length > _LONGEST_AWKWARD and length != (easy := 2 * fft.next_fast_len(length // 2)):
            raise ValueError(
                f"a sequence_length over {_LONGEST_AWKWARD:,} must be even, with no prime factor "
                f"above 11. Try {easy:,} in place of {length:,}"
            )


STS_DEFAULTS = NistParameters()

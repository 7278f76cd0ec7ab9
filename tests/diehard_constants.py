"""Measures the Diehard constants that no theory gives: python -m tests.diehard_constants"""

import numpy as np

from rng.raw.diehard.spacing import park, repeated_spacings
from rng.stream import open_stream


def integers(name, block, shape):
    read = open_stream("aes-256-ctr", "constants", name, block).read
    return read(4 * shape[0] * shape[1]).view(np.uint32).reshape(shape)


if __name__ == "__main__":
    years = sum(repeated_spacings(integers("birthdays", i, (500, 512)) >> 8) for i in range(20_000))
    print(f"birthdays, {years.sum():,} years:", (years / years.sum()).tolist())
    parked = [park(lot) for i in range(20_000) for lot in integers("parking", i, (10, 24_000))]
    print(f"parking, {len(parked):,} lots:", np.mean(parked), np.std(parked, ddof=1))

"""python -m benchmarks [ROW...]: each speed beside its target, with start-up and memory."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.batches import BATCHES
from benchmarks.logs import AUDIT
from benchmarks.measure import CERTIFY, Yardstick, cost_of


def main() -> None:
    rows = {row.name: row for row in (*BATCHES, AUDIT)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(rows))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(rows):
        parser.error(f"unknown row {unknown.pop()}")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        yardstick = Yardstick(scratch)
        print(f"Y = {yardstick.rate() / 1e6:.1f} M rounds/s")
        print(f"--help: {min(cost_of([*CERTIFY, '--help']).wall for _ in range(5)):.2f} s")
        print(
            f"{'':20}{'M/s':>8}{'ratio':>8}{'target':>8}{'':8}{'start-up':>9}  peak MB at two sizes"
        )
        for name in arguments.rows or rows:
            row = rows[name]
            speed = row.measure(scratch, yardstick, arguments.repeats)
            start_up = speed.small.cpu - row.small / speed.rate
            print(
                f"{name:20}{speed.rate / 1e6:8.1f}{speed.ratio:8.2f}{row.target:8.2f}"
                f"  {'met' if speed.ratio >= row.target else 'MISSED':6}{start_up:7.1f} s"
                f"  {speed.small.megabytes:.0f} at {row.small:.0e},"
                f" {speed.large.megabytes:.0f} at {row.large:.0e}",
                flush=True,
            )


if __name__ == "__main__":
    main()

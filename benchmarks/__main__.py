"""python -m benchmarks [ROW...]: each speed beside its target, with start-up and memory."""

import argparse
import tempfile
from pathlib import Path

from llvmlite.binding import get_host_cpu_name

from benchmarks.batches import BATCHES
from benchmarks.counts import COUNTS
from benchmarks.engines import ENGINES
from benchmarks.files import FILES
from benchmarks.logs import AUDITS
from benchmarks.measure import CERTIFY, Bench, Yardstick, cost_of
from benchmarks.reading import READING
from benchmarks.scaling import SCALING
from benchmarks.starting import STARTING


def main() -> None:
    every = (*BATCHES, *COUNTS, *FILES, *AUDITS, *ENGINES, *READING, *SCALING, *STARTING)
    rows = {row.name: row for row in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(rows))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--fast-sts", type=Path, help="the path of Fast STS's `assess`")
    parser.add_argument("--practrand", type=Path, help="the path of PractRand's `RNG_test`")
    parser.add_argument("--freebj", type=Path, help="the path of FreeBJ, a blackjack simulator")
    parser.add_argument("--release", type=Path, help="the source folder of another version")
    parser.add_argument("--slots", type=Path, help="the folder of the reference slots")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(rows):
        parser.error(f"unknown row {unknown.pop()}")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        yardstick = Yardstick(scratch)
        print(f"On {get_host_cpu_name()}, as LLVM calls the processor")
        print(f"Y = {yardstick.rate() / 1e6:.1f} M rounds/s")
        print(f"--help: {min(cost_of([*CERTIFY, '--help']).wall for _ in range(5)):.2f} s")
        print("docs/performance.md says what each ratio is to.")
        heads = f"{'':26}{'M/s':>8}{'ratio':>8}{'target':>8}{'aim':>6}{'':8}{'start-up':>9}"
        print(f"{heads}  peak MB at two sizes")
        peers = {
            name: getattr(arguments, name)
            for name in ("fast_sts", "practrand", "freebj", "release", "slots")
        }
        for name in (name for name in ("fast_sts", "practrand") if not peers[name]):
            print(f"(no --{name.replace('_', '-')}: its usual rate is scaled by Y)")
        bench = Bench(
            scratch, yardstick, arguments.repeats, {k: v and v.absolute() for k, v in peers.items()}
        )
        for name in arguments.rows or rows:
            row = rows[name]
            if (speed := row.measure(bench)) is None:
                print(f"{name:26}needs --{getattr(row, 'needs', 'release')}")
                continue
            line = f"{name:26}{speed.rate / 1e6:8.1f}{speed.ratio:8.3g}{row.target:8.3g}"
            line += f"{row.aim:6g}  {'met' if speed.ratio >= row.target else 'MISSED':6}"
            if speed.small and speed.large:
                line += f"{speed.small.wall - row.small / speed.rate:7.1f} s"
                line += (
                    f"  {speed.small.megabytes:.0f} at {row.small:.0e} ({speed.small.wall:.1f} s),"
                )
                line += (
                    f" {speed.large.megabytes:.0f} at {row.large:.0e} ({speed.large.wall:.1f} s)"
                )
            print(line, flush=True)


if __name__ == "__main__":
    main()

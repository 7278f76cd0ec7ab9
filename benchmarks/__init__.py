"""Speed and memory, as ratios within one run. See docs/performance.md."""

from certify.cli import set_up_process

set_up_process()  # before NumPy loads, for the rows that play in this process

"""Speed and memory, as ratios within one run. See docs/performance.md."""

"""The tests that only `--battery deep` runs, because they sort millions of values at a time."""

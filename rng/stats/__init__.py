"""Statistical tests. Each takes whole-number tallies and returns a Result."""

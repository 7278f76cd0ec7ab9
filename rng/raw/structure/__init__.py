"""Tests for the traces that a generator's arithmetic leaves: shifts, sums, products and lags."""

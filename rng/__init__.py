"""Generators, scaling and shuffling, and statistical tests. Arrays in, numbers out."""

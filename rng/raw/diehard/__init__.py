"""Thirteen tests of Marsaglia's Diehard battery (1995), which read 32-bit integers."""

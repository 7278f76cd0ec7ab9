"""Reads vendors' game logs into columns of whole numbers, a row for each bet or transaction."""

"""Tests of the deal: do the results come up as often as theory says, and in a random order?

A worker takes a block of rounds in the order played in `block`, and gives the `tally`. `shoes`
puts a shoe's rounds in order, and `cards` counts each card against those that were left. `tests`
and `battery` test the totals.
"""

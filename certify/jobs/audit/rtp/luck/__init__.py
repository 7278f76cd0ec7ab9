"""Rigging that picks its victims: the luck of groups of bets, which was zero on average.

`sums` adds up each group's luck, `search` finds the least likely groups, `groups`, `histories`
and `pasts` say which groups there are, and `findings` puts the result in words.
"""

"""What `certify engine` must know of a game: the deals that force each rule, and their results.

A stored report replays only if the same rounds are chosen again, so any change to a game's cases or
random rounds needs a new `VERSION`, with the old kept.
"""

VERSION = 1

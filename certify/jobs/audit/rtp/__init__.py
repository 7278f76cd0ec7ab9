"""Return to player: did the bets win as much as they should, in all and in every group?

`block` adds up a block's settled bets, as `turnover` and as `luck`. `tolerance` says how far an
honest RTP can stray. `tests` holds the whole log to that, and `windows` each part of it.
"""

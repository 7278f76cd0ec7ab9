"""Settling: was each round dealt by the rules, and each bet paid what it was due?

A worker takes a block of whole rounds in `block`, and gives the `tally`. `seating` sorts the rows
into rounds, seats and hands, and `rulebook` says which bets may take part. `meter` follows a
jackpot. In a log of transactions, `transactions` first joins them into bets; in a log with a row
for each step of a round, `steps` joins those. `fault_list` gathers every row at fault, and
`examples` puts one in words.
"""

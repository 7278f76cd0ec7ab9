"""A vendor's side of docs/protocol.md, written from the docs. Nothing here imports the product.

    python -m tests.engines GAME [KEY=VALUE ...]

A family's class takes the game's name and the options, and removes those that it knows. Its
`play(deal, actions, bets)` gives what each bet staked and is due, in money, before any cap.
"""

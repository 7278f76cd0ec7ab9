"""What each test of a log does, in a regulator's words."""

_UNSEEN = "with those of its deck or shoe that the log had not yet shown"
_LEAST_LIKELY = "whose RTP is least likely, by a bound that holds for uneven stakes"
_LUCK = "Adds up what bets paid beyond their expected return,"
_STRETCHES = "in all and in each stretch of its play"

AUDIT_METHODS = {
    "log-cards": f"Compares each card {_UNSEEN}, by its part in the round and depth in the shoe.",
    "log-ranks": f"Compares each card's rank {_UNSEEN}.",
    "rtp-daily": f"Takes the day {_LEAST_LIKELY}, and allows for the number of days.",
    "rtp-rolling": f"Takes the 30 days {_LEAST_LIKELY}, and allows for the number of such spans.",
    "rtp-since": f"Takes the last part of the log {_LEAST_LIKELY}. It dates the start of a drift.",
    "rtp-by-stake": f"Takes the band of stakes {_LEAST_LIKELY}.",
    "rtp-by-channel": f"Takes the channel {_LEAST_LIKELY}.",
    "luck-by-stake": f"{_LUCK} in each band of stakes, and from each step up: 1, 2, 5, 10, ...",
    "luck-by-account": f"{_LUCK} for each account, {_STRETCHES}.",
    "luck-by-seat": f"{_LUCK} for each seat, {_STRETCHES}.",
    "luck-by-channel": f"{_LUCK} for each channel, {_STRETCHES}.",
    "luck-by-time": f"{_LUCK} in windows of every length, from a quarter of an hour up.",
    "luck-by-clock": f"{_LUCK} in the same hours of every day, and of every week.",
    "luck-by-history": f"{_LUCK} by the player's past: rounds played, place in a visit, streak, "
    "luck so far and usual stake.",
    "refunded-groups": "Runs the tests of luck on what the bets that were voided or handed back "
    "would have won.",
    "jackpot-hits": "Counts each prize among the hands that staked on the jackpot, by the exact "
    "binomial.",
    "refunded-bets": "Settles the bets that were voided or handed back, where the log shows their "
    "deal, and holds what they would have returned against theory.",
    "outcome-drift": "Counts one result from each day to the end of the log, by the exact "
    "binomial, and allows for the number of days.",
}

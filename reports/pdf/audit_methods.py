"""What each test of a log does, in a regulator's words."""

_UNSEEN = "with those of its deck or shoe that the log had not yet shown"
_LEAST_LIKELY = "whose RTP is least likely, by a bound that holds for uneven stakes"

AUDIT_METHODS = {
    "log-cards": f"Compares each card {_UNSEEN}, by its part in the round and depth in the shoe.",
    "log-ranks": f"Compares each card's rank {_UNSEEN}.",
    "rtp-daily": f"Takes the day {_LEAST_LIKELY}, and allows for the number of days.",
    "rtp-rolling": f"Takes the 30 days {_LEAST_LIKELY}, and allows for the number of such spans.",
    "rtp-since": f"Takes the last part of the log {_LEAST_LIKELY}. It dates the start of a drift.",
    "rtp-by-stake": f"Takes the band of stakes {_LEAST_LIKELY}.",
    "rtp-by-channel": f"Takes the channel {_LEAST_LIKELY}.",
    "refunded-bets": "Settles the bets that were voided or handed back, where the log shows their "
    "deal, and holds what they would have returned against theory.",
    "outcome-drift": "Counts one result from each day to the end of the log, by the exact "
    "binomial, and allows for the number of days.",
}

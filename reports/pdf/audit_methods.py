"""What each test of a log does, in a regulator's words."""

AUDIT_METHODS = {
    "log-cards": "Compares each card with the cards of its deck or shoe that the log had not yet "
    "shown, by its part in the round and by its depth in the shoe.",
    "log-ranks": "The same, by rank.",
    "rtp-daily": "Takes the day whose RTP is least likely, and allows for the number of days.",
    "rtp-rolling": "The same, for the 30 days up to each day.",
    "rtp-since": "The same, from each day to the end of the log. It dates the start of a drift.",
    "rtp-by-stake": "The same, for each band of stakes.",
    "rtp-by-channel": "The same, for each channel.",
    "outcome-drift": "Counts one result from each day to the end of the log, by the exact "
    "binomial, and allows for the number of days.",
}

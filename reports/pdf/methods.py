"""What each test does, in a regulator's words."""

METHODS = {
    "chi-square": "Compares how often each outcome came up with its exact probability. Outcomes "
    "too rare to count alone are pooled.",
    "too-even": "The other tail of the chi-square: counts that match theory more closely than "
    "chance allows, as a counter's would. It is left out where rounds share a shoe.",
    "rtp": "Compares a bet's mean net win with its exact distribution, in both directions. The "
    "tail is exact, from a saddlepoint or a safe bound, never a normal curve.",
    "hit-count": "Compares how often one result of a bet came up with the exact binomial, so that "
    "a rare prize cannot hide in an average.",
    "runs": "Counts streaks of wins and of other results, given how many rounds won (Wald and "
    "Wolfowitz). In a shoe game, each round is compared with a round of the next shoe.",
    "runs-up-down": "Counts how often the results turn from rising to falling or back, allowing "
    "for ties.",
}

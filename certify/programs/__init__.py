"""A client's program, which only a user's own command line ever names."""

"""Casino games: their tables, their engines and their exact theory."""

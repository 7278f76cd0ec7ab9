"""The tests that are cheap enough to read every word. Bit 0 of a word is its lowest."""

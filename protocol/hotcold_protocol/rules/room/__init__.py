"""The people of a match: their seats, their host, and the rematches that keep them together."""

"""A round as its spectators see it."""

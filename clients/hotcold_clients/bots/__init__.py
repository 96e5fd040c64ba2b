"""Bots: the built-in levels, strategies from files, the arena, and playing live."""

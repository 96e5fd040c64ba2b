"""The game in words, for both interfaces."""

"""The game, pure: time, randomness and I/O come in as arguments."""

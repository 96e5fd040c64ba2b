"""The game itself: clues, rounds, clocks, scores and ranks."""

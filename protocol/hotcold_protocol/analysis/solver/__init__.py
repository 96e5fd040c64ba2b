"""Finding the best guess."""

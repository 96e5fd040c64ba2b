"""A match as a file, as tables, or as text to paste."""

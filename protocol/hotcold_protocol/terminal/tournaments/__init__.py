"""A tournament in the terminal: its board, its commands, and the way to each table and back."""

"""What is worked out from a tournament's log: its CSV tables, and the check of it."""

"""Finished matches in SQL, and how they get there."""

"""The stored form of matches and tournaments: from bytes to events, and what changes them."""

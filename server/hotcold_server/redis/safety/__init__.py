"""Whether a Redis that the user gave can be trusted with games."""

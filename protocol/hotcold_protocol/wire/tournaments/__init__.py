"""A tournament's messages: its commands, its events, and what its followers are sent."""

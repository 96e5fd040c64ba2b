"""The event-sourcing mechanism. It knows no game."""

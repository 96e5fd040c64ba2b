"""What the full screen shows: pure functions from a `Scene` to lines of styled text."""

"""From bytes on a socket to commands, and from events to bytes."""

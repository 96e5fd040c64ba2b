"""The messages that cross a socket or an HTTP route, and their encoding."""

"""The browser page and the bots."""

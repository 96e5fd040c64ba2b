"""The event store's interface, and Redis behind it. No Redis command is sent from elsewhere."""

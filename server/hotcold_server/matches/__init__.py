"""The matches in play on this node. All of it is a cache of the store."""

"""Speaking to Redis: one server or a cluster, given to us or our own."""

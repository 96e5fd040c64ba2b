"""Where the log lives: Redis, its keys and its scripts."""

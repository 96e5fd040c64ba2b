"""Players' histories, bests and leaderboards: a projection of finished matches."""

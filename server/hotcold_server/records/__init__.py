"""Records and leaderboards, as projections of finished matches."""

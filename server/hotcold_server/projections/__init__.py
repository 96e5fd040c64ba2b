"""Read models made from finished matches: one runner, and the projections that it feeds."""

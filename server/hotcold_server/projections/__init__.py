"""The projections that a node runs, and how finished matches reach them."""

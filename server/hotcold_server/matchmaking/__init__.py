"""How a match comes to be: created, paired, daily, as a ghost or as a rematch."""

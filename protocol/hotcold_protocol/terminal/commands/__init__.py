"""What a player can type."""

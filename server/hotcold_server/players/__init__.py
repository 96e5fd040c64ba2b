"""What is kept about a player apart from any one match."""

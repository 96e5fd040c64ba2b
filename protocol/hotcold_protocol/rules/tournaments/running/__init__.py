"""How a tournament goes on: what entrants and the organiser do, and what follows by itself."""

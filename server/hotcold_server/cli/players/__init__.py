"""The commands of players, spectators and bot authors. They reach a server only as clients."""

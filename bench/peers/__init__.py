"""The servers that hotcold is compared with, each running the same game."""

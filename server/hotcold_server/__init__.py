"""The hotcold server and the `hotcold` program."""

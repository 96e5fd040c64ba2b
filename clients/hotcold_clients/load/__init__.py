"""The load generator: real matches, every reply checked, as cheaply as Python can play them."""

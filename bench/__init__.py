"""The benchmark: hotcold and its peers, in turn, on the same work. Run `python -m bench`."""

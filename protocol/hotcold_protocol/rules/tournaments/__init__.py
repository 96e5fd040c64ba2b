"""The rules of a tournament: a second decider, as pure as a match's.

Start at `decide.py`. After every command `advance.py` does what follows from it, and asks one of
the systems whom to pair. A tournament never touches a match: it calls for a table, and is
told later what came of it.
"""

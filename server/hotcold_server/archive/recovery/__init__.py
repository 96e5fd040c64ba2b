"""Putting right a Redis that has gone back in time, from what the archive remembers.

recovery.py     looks at `archive/stamps.py` before a restarted Redis is used, and runs the rest
restoring.py    gives each match its archived log back
tournaments.py  keeps a copy of each tournament's log, and gives that back
erasures.py     erases again what an operator had erased
recount.py      has a node make the records again, if they counted what is now gone
"""

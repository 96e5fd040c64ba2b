"""Tournaments on a node: a second kind of stream on the same loop, and its process manager.

`tournament.py` holds the aggregate, `process_manager.py` joins it to its matches, `followers.py`
tells clients, and `registry.py` keeps the tournaments that this node has a use for.
"""

"""Tournaments on a node: a second kind of stream on the same loop, and its process manager.

`live.py` is the aggregate, `process.py` joins it to its matches, `followers.py` tells clients, and
`held.py` keeps the tournaments that this node has a use for.
"""

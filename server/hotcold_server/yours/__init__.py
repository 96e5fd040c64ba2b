"""What is a player's, across all matches and tournaments.

    append ─► players/news.py ─► players/directory.py ─► the player's channel ─► calls.py ─► sockets
       └─ leaves a mark ─► mending.py, if that node dies ─┘

`lists.py` answers `get_open`, and gives a history its tournaments.
"""

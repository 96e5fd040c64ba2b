"""What the database answers. These are apart from it because SQLAlchemy is slow to import."""

from typing import Literal, NamedTuple

from hotcold_server.eventsourcing.stream import Version

Stamps = dict[str, int]
"""A number for each of some Redis tags. archive/stamps.py says what they are for."""


class Inventory(NamedTuple):
    """Which archive this is, and what it had of some matches at one moment."""

    archive: str
    """Its id."""
    owner: str | None
    """The store that it belongs to, in words. hotcold 0.2 did not record that."""
    stamps: Stamps | None
    """None if it has only the tables of hotcold 0.2."""
    fence: int
    """Once this has changed, no copy that was read from Redis before may be written."""
    versions: dict[str, Version]


class Erasure(NamedTuple):
    """An operator has forgotten a player's name, or has deleted a match or a tournament."""

    kind: Literal["name", "game"]
    subject: str
    """The player's id, or the game's code."""
    at: int


class Size(NamedTuple):
    matches: int = 0
    bytes: int = 0


class DatabaseError(Exception):
    """The database failed, or is not a hotcold archive. The message is safe to log."""

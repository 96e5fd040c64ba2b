"""Every key's name. Stored games depend on these, so none of them ever changes.

Keys with the same tag, the part in braces, share a slot of a Redis Cluster, and one script can
change them together.
"""

from functools import cache
from typing import Literal
from zlib import crc32

PARTITIONS = tuple(f"{number:02x}" for number in range(256))
LOBBY = "lobby"
RECORDS = "records"
TAGS = (*PARTITIONS, LOBBY, RECORDS)

ALL_STREAMS = "hc:{??}:match:*"

Index = Literal["deadlines", "live", "newest", "outbox", "ended", "news"]
"""What each partition keeps beside its streams: each unfinished match's next time to wake, the
public ones' listings and their order, the finished ones that the journal lacks, the
finished ones that are in Redis, and the appends that the players' directory lacks."""


def partition(name: str) -> str:
    """The tag of a match's code, or of a player's id."""
    return PARTITIONS[crc32(name.encode()) % len(PARTITIONS)]


def key(tag: str, *parts: object) -> str:
    return ":".join((f"hc:{{{tag}}}", *map(str, parts)))


def stream(code: str) -> str:
    """A match's log, and also the channel on which its appends are published."""
    return key(partition(code), "match", code)


def code_of(stream: bytes) -> str:
    return stream.rpartition(b":")[2].decode()


@cache
def index(tag: str, name: Index) -> str:
    return key(tag, name)


def markers(tag: str) -> str:
    """The partition's archived matches: for each code, the version that left Redis."""
    return key(tag, "archived")


def tag_of(name: bytes) -> str:
    return name.partition(b"{")[2].partition(b"}")[0].decode()

"""How a stream is named, and how far it has got."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Word

Version = str
"""A stream's last entry, as `<seq>-<at>`, and `/<edition>` once it has been rewritten.

With the time in it, a stream that was rolled back and has grown again has another version.
"""

EMPTY: Version = ""
UNKNOWN: Version = "0-1"
"""No stream has this version, so whoever expects it is told to read from the start."""


class StoredEvent(Protocol):
    @property
    def seq(self) -> int: ...
    @property
    def at(self) -> int: ...


class _Stamp(msgspec.Struct):
    seq: int
    at: int


_encode_lines = msgspec.json.Encoder().encode_lines
_decode_stamp = msgspec.json.Decoder(_Stamp).decode


class Stream(msgspec.Struct, frozen=True, gc=False):
    code: str
    key: str
    partition: str

    @classmethod
    def of_match(cls, code: str) -> "Stream":
        return cls(code, keys.stream(code), keys.partition(code))


def entries(events: Sequence[StoredEvent]) -> list[Word]:
    """Events as the scripts take them: id, JSON, id, JSON…"""
    words: list[Word] = []
    # msgspec leaves room to spare in what it encodes, and the lines cut from that have none.
    for event, payload in zip(events, _encode_lines(events).splitlines(), strict=True):
        words += (b"%d-%d" % (event.seq, event.at), payload)
    return words


def version_after(version: Version, events: Sequence[StoredEvent]) -> Version:
    if not events:
        return version
    _, slash, edition = version.partition("/")
    return f"{events[-1].seq}-{events[-1].at}{slash}{edition}"


def reach(version: Version) -> tuple[int, int]:
    """A version's edition and `seq`. Of two versions of one stream, the later has the greater."""
    id, _, edition = version.partition("/")
    return int(edition or 0), int(id.partition("-")[0] or 0)


def id_of(payload: bytes) -> str:
    """The id under which a stored event stands in its stream."""
    stamp = _decode_stamp(payload)
    return f"{stamp.seq}-{stamp.at}"


def includes(events: Sequence[StoredEvent], version: Version) -> bool:
    """Whether a log from its start has the event at which this version was reached."""
    seq, _, at = version.partition("/")[0].partition("-")
    return seq.isdigit() and 0 < int(seq) <= len(events) and str(events[int(seq) - 1].at) == at

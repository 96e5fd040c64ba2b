"""The archive's copy of a match's log, and the rule for when Redis's log may replace it."""

import zlib
from typing import NamedTuple

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.wire.codec import UNREADABLE
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.eventsourcing.stream import RawLog, Version, reach
from hotcold_server.store.deleted import decode_deleted, is_deleted
from hotcold_server.store.rewriting import id_of


class Copy(NamedTuple):
    """A finished match on its way into the archive."""

    version: Version
    payloads: list[bytes]
    summary: MatchSummary


class Packed(NamedTuple):
    """A log as the archive stores it: its events, one to a line, compressed."""

    version: Version
    events: bytes

    @classmethod
    def of(cls, copy: Copy | RawLog) -> "Packed":
        # A higher level saves a few bytes in a hundred, for twice the time.
        return cls(copy.version, zlib.compress(b"\n".join(copy.payloads), 2))

    def unpack(self, code: str) -> RawLog | None:
        """None if the bytes have changed on disk, which zlib's checksum shows."""
        try:
            return RawLog(code, zlib.decompress(self.events).split(b"\n"), self.version)
        except zlib.error:
            return None


def supersedes(log: RawLog, copy: Packed) -> bool:
    """Whether Redis's log extends the archive's copy, or is its erasure, deletion or expiry. If it
    is none of these, Redis has gone back in time, and the copy stands."""
    archived = copy.unpack(log.code)
    if archived is None or is_operators_deletion(log):
        return True
    ours, theirs = log.payloads, archived.payloads
    rewrites = reach(log.version)[0] - reach(archived.version)[0]
    if rewrites <= 0:
        return rewrites == 0 and ours[: len(theirs)] == theirs
    if is_deleted(ours[0]) or is_deleted(theirs[0]):
        # The retention has reduced the log to its results, or an import has put the log back.
        return ended_at(log) == ended_at(archived)
    erased = FORGOTTEN.encode()
    try:
        return len(ours) >= len(theirs) and all(
            id_of(new) == id_of(old) and new.count(erased) >= old.count(erased)
            for new, old in zip(ours, theirs, strict=False)
        )
    except UNREADABLE:
        return False


def is_operators_deletion(log: RawLog) -> bool:
    """Whether this is what `admin delete` leaves. The retention leaves a summary too."""
    try:
        first = log.payloads[0] if log.payloads else b""
        return is_deleted(first) and decode_deleted(first).summary is None
    except UNREADABLE:
        return False


def ended_at(log: RawLog) -> int | None:
    """When the match ended, if it has. Two logs of one code with the same end are one match."""
    for payload in reversed(log.payloads):
        if payload.startswith(b'{"type":"match_ended"') or is_deleted(payload):
            try:
                return int(id_of(payload).partition("-")[2])
            except UNREADABLE:
                break
    return None

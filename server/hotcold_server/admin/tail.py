"""Follows the journal for another program: a line for each finished match, with its cursor."""

from collections.abc import AsyncIterator, Callable

import msgspec
from cachetools import LRUCache

from hotcold_protocol.wire.codec import encode
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.journal import Cursor, Journal, write_cursor
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.store.match_logs import summary_of


class Tail:
    """It outlasts a connection to the store. A `cursor` of None is wherever the journal ends."""

    def __init__(self, cursor: Cursor | None, warn: Callable[[str], None]) -> None:
        self._cursor, self._warn = cursor, warn
        self._given = LRUCache[str, bool](100_000)
        """After a crash or an outage, the journal may have a match twice."""

    async def lines(
        self, journal: Journal, events: ArchivingStore, now: int
    ) -> AsyncIterator[bytes]:
        """Up to the journal's end. It raises at a match that cannot be had now, and goes on from
        that match when it is called again."""
        if self._cursor is None:
            self._cursor = await journal.end()
        while entries := await journal.after(self._cursor):
            logs = events.logs([code for _, code in entries])
            for cursor, code in entries:
                line = await self._line(cursor, await anext(logs), now)
                if line and code not in self._given:
                    self._given[code] = True
                    yield line
                self._cursor = cursor

    async def _line(self, cursor: Cursor, raw: RawLog | Damaged, now: int) -> bytes | None:
        try:
            if isinstance(raw, Damaged):
                raise raw
            summary = await summary_of(raw, now)
        except Damaged as damage:
            self._warn(damage.message)
            return None
        if summary is None or not summary.ended or summary.kind == "ghost_offer":
            return None
        return encode({"cursor": write_cursor(cursor), **msgspec.to_builtins(summary)}) + b"\n"

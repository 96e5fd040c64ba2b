"""Follows the journal for another program: a line for each finished match, with its cursor."""

from collections.abc import AsyncIterator, Callable

import msgspec
from cachetools import LRUCache

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.journal import Cursor, Journal, write_cursor
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.store.match_logs import summary_of


class Tail:
    """It outlasts a connection to the store. A `cursor` of None is wherever the journal ends."""

    def __init__(self, cursor: Cursor | None, warn: Callable[[str], None]) -> None:
        self._cursor, self._warn = cursor, warn
        self.damaged: list[str] = []
        self._given = LRUCache[str, int](100_000)
        """A hash of each match's result. The journal has a match again after a ruling changes that,
        and may also after a crash or an outage."""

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
                summary = await self._summary(code, await anext(logs), now)
                if summary and self._given.get(code) != (result := _hash_of_result(summary)):
                    self._given[code] = result
                    fields = {"cursor": write_cursor(cursor), **msgspec.to_builtins(summary)}
                    yield encode(fields) + b"\n"
                self._cursor = cursor

    async def _summary(self, code: str, raw: RawLog | Damaged, now: int) -> MatchSummary | None:
        try:
            if isinstance(raw, Damaged):
                raise raw
            summary = await summary_of(raw, now)
        except Damaged as damage:
            self._warn(damage.message)
            self.damaged.append(code)
            return None
        if summary is None or not summary.ended or summary.kind == "ghost_offer":
            return None
        return summary


def _hash_of_result(summary: MatchSummary) -> int:
    assert summary.result
    return hash(encode((summary.result.winners, summary.result.verdict)))

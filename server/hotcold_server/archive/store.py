"""The event store with the archive behind it: a match that has left Redis is read and appended to
like any other."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from cachetools import TTLCache

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import Packed
from hotcold_server.archive.markers import Markers
from hotcold_server.errors import ArchiveUnavailable, Damaged, Diverged, Moved
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.eventsourcing.store import Page, RedisEventStore, read_logs
from hotcold_server.eventsourcing.stream import EMPTY, PAGE, RawLog, Stream, Version, reach
from hotcold_server.logs import log
from hotcold_server.metrics import Timings
from hotcold_server.redis.indexes import IndexEntry
from hotcold_server.redis.shards import Shards
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.match_logs import MATCHES
from hotcold_server.store.rewriting import Rewriter, id_of

KEPT_EVENTS, KEPT_SECONDS = 400_000, 10
MOST_NOTED = 10_000


class ArchivingStore:
    def __init__(
        self,
        shards: Shards,
        archive: Archive | None,
        tasks: Tasks | None = None,
        round_trips: Timings | None = None,
        for_players: bool = False,
    ) -> None:
        self.shards, self._archive, self._tasks = shards, archive, tasks or Tasks()
        self.redis = RedisEventStore(shards, self._tasks, round_trips, for_players)
        self.subscriptions = self.redis.subscriptions
        self._moved: dict[str, Version] = {}
        """The marker of each stream that a recent read found to have left Redis."""
        self._long: TTLCache[tuple[str, Version], RawLog] = TTLCache(
            KEPT_EVENTS, KEPT_SECONDS, getsizeof=lambda raw: len(raw.payloads)
        )
        """Logs of several pages, so that each page does not fetch the whole of one again."""
        self._wanted: set[str] = set()
        self._fetch: asyncio.Task[dict[str, Packed]] | None = None

    def append(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[Stamped],
        index: IndexEntry | None = None,
    ) -> asyncio.Future[Any]:
        """Redis answers an append to a marker as a conflict. The read that follows a conflict notes
        the marker, and the next attempt then brings the match back first."""
        if stream.key not in self._moved or self._moved.pop(stream.key) != expected:
            return self.redis.append(stream, expected, events, index)

        async def bring_back_and_append() -> Any:
            _, payloads, version = await self._load(stream.code, expected)
            await Rewriter(self.shards).bring_back(stream, payloads, version)
            return await self.redis.append(stream, expected, events, index)

        return self._tasks.start(bring_back_and_append())

    async def read(
        self, stream: Stream, after: Version = EMPTY, most: int = PAGE, durable: bool = False
    ) -> Page:
        try:
            return await self.redis.read(stream, after, most, durable)
        except Moved as moved:
            marker = self._moved[stream.key] = moved.version
        except Diverged as diverged:
            if diverged.rolled_back and self._archive:
                # If all of Redis has gone back, the caller's next read waits for the recovery.
                await self._archive.stamps.watch([stream.partition])
            raise
        if len(self._moved) > MOST_NOTED:
            self._moved = {stream.key: marker}
        if marker == after:
            return Page([], after, last=True)
        return _page_of(await self._load(stream.code, marker), after, most)

    def logs(self, codes: Sequence[str], archived: bool = True) -> AsyncIterator[RawLog | Damaged]:
        """These matches in turn. Without `archived`, one that has left Redis is given as empty."""
        return read_logs(self if archived else self.redis, MATCHES, codes)

    async def codes(self) -> list[str]:
        """Every stored match, found from the streams and the markers alone."""
        # Streams first, so that a match which moves meanwhile is found by one or the other.
        in_redis = await self.redis.codes(MATCHES)
        return sorted({*in_redis, *await Markers(self.shards).codes()})

    async def _load(self, code: str, marker: Version) -> RawLog:
        if kept := self._long.get((code, marker)):
            return kept
        if self._archive is None:
            raise ArchiveUnavailable("this store has an archive, and no --archive was given")
        # Loads that begin in one turn of the event loop share a query.
        self._wanted.add(code)
        self._fetch = self._fetch or self._tasks.start(self._fetch_wanted(self._archive))
        copy = (await asyncio.shield(self._fetch)).get(code)
        # A later version will do: the match may have come back and been copied again meanwhile.
        if copy is None or reach(copy.version) < reach(marker):
            log.error("archive_lacks_match", match=code)
            await self._archive.require(code)
            raise self._archive.lacking(code)
        if (raw := copy.unpack(code)) is None:
            raise Damaged.of(code, "its copy in the archive has changed")
        if PAGE < len(raw.payloads) <= KEPT_EVENTS:
            self._long[code, marker] = raw
        return raw

    async def _fetch_wanted(self, archive: Archive) -> dict[str, Packed]:
        wanted, self._wanted, self._fetch = self._wanted, set(), None
        return await archive.read([*wanted])


def _page_of(raw: RawLog, after: Version, most: int) -> Page:
    """What Redis would have answered, if it still had the stream."""
    _, payloads, version = raw
    (edition, _), (had_edition, had) = reach(version), reach(after)

    def version_at(count: int) -> Version:
        return id_of(payloads[count - 1]) + (f"/{edition}" if edition else "")

    if after and edition > had_edition:
        raise Diverged(rolled_back=False)
    if after and not (0 < had <= len(payloads) and version_at(had) == after):
        raise Diverged(rolled_back=True)
    last = had + most >= len(payloads)
    return Page(payloads[had : had + most], version if last else version_at(had + most), last)

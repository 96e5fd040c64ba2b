"""Moves finished matches to the archive, in two steps.

It follows the journal as a projection does, and copies each match soon after its end. Much later it
lets Redis's stream go, if the archive has that very version. So the plain tables are up to date,
and a database that loses its last commits in a failover loses nothing: they are copied again.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from cachetools import TTLCache

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import Copy
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable, Damaged, Newer
from hotcold_server.eventsourcing.journal import Journal
from hotcold_server.eventsourcing.stream import RawLog, Version
from hotcold_server.logs import log
from hotcold_server.redis.indexes import Indexes
from hotcold_server.store.deleted import is_deleted
from hotcold_server.store.match_logs import summary_of

NAME = "archive"
"""Names its cursor in the journal."""

MATCHES_PER_MOVE = 100
EVENTS_PER_WRITE = 20_000
ATTEMPTS = 5
UNREADABLE_RETRY_SECONDS = 3600
MANY_MATCHES = 1000
"""When so many have left a data folder's Redis at once, its append-only file is written again.
Redis does that only once the file has grown, and until then each start would load them all."""


class Archiver:
    def __init__(
        self,
        archive: Archive,
        events: ArchivingStore,
        indexes: Indexes,
        journal: Journal,
        clock: Clock,
    ) -> None:
        self._archive, self._events = archive, events
        self._indexes, self._journal, self._clock = indexes, journal, clock
        self._unreadable: TTLCache[str, bool] = TTLCache(100_000, UNREADABLE_RETRY_SECONDS)
        """Matches that stay in Redis: they are damaged, or only a newer node can sum them up."""

    async def follow(self) -> None:
        """Copies the matches that have ended since the last call, unless another node is at it."""
        if self._archive.failing:
            # So that a node which cannot copy does not keep the lease from one that can.
            await self._archive.snapshot()
        claim = await self._journal.claim(NAME)
        while claim.codes:
            await self.copy(claim.codes)
            claim = await self._journal.claim(NAME, claim)

    async def move_ended(self, by: int, projected: Callable[[], Awaitable[bool]]) -> int:
        """Moves the matches that had ended by then, and says how many. It waits until they have
        been `projected`, so that the records never depend on the archive."""
        moved, tried = 0, set(self._unreadable)
        while due := [code for code in await self._indexes.due("ended", by) if code not in tried]:
            tried.update(due)
            for start in range(0, len(due), MATCHES_PER_MOVE):
                codes = await self._indexes.outside_outbox(due[start : start + MATCHES_PER_MOVE])
                if not await projected():
                    return moved
                moved += len(await self.move(codes))
        return moved

    async def move(self, codes: Sequence[str]) -> set[str]:
        """Gives those that are now out of Redis. One that changes meanwhile stays."""
        if not codes:
            return set()
        release = self._archive.markers.release
        moved = await release((await self._archive.snapshot(codes)).versions)
        if rest := [code for code in codes if code not in moved]:
            moved |= await release(await self.copy(rest))
        return moved

    async def copy(self, codes: Sequence[str]) -> dict[str, Version]:
        """Brings the archive up to date with Redis. Gives the versions that it then has on disk,
        of those that are finished and in Redis."""
        on_disk: dict[str, Version] = {}
        for _ in range(ATTEMPTS):
            wanted = await self._copy_once(codes, on_disk)
            # Another writer may have got in first, with what it read from Redis earlier.
            if not (codes := [code for code in wanted if code not in on_disk]):
                return on_disk
        raise ArchiveUnavailable("other writers kept getting in first")

    async def _copy_once(self, codes: Sequence[str], on_disk: dict[str, Version]) -> list[str]:
        """Adds to `on_disk`, and gives the codes that it tried to write."""
        # Before Redis is read: `write` relies on that.
        seen = await self._archive.snapshot(codes)
        wanted: list[str] = []
        copies: list[Copy] = []
        logs = self._events.logs(codes, archived=False)
        for code in codes:
            raw = await anext(logs)
            if isinstance(raw, RawLog) and raw.version == seen.versions.get(code):
                on_disk[code] = raw.version
            elif copy := await self._copy_of(code, raw):
                wanted.append(code)
                copies.append(copy)
                # So that guesses do not wait behind a whole batch.
                await asyncio.sleep(0)
            if sum(len(each.payloads) for each in copies) >= EVENTS_PER_WRITE:
                on_disk |= await self._archive.write(copies, seen)
                copies = []
        on_disk |= await self._archive.write(copies, seen)
        return wanted

    async def _copy_of(self, code: str, raw: RawLog | Damaged) -> Copy | None:
        try:
            if isinstance(raw, Damaged):
                raise raw
            summary = await summary_of(raw, self._clock())
            # The archive has an event on each line, and would give back two for one.
            if any(b"\n" in payload for payload in raw.payloads):
                raise Damaged.of(code, "an event is on several lines")
        except (Damaged, Newer) as refusal:
            self._unreadable[code] = True
            if isinstance(refusal, Damaged):
                log.error("log_damaged", match=code, why=refusal.message)
            return None
        if summary is None or not summary.ended:
            return None
        return Copy(raw.version, raw.payloads, summary, is_deleted(raw.payloads[0]))

"""Moves finished matches to the archive, in two steps.

First, as a projection of the journal, it copies each match soon after its end. Much later it lets
Redis's stream go, if the archive has that very version. So the plain tables are up to date,
and a database that loses its last commits in a failover loses nothing: they are copied again.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from cachetools import TTLCache

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import Copy, supersedes
from hotcold_server.archive.recovery.restoring import Restorer
from hotcold_server.archive.sql.answers import Inventory
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable, Damaged, Newer
from hotcold_server.eventsourcing.journal import Journal
from hotcold_server.eventsourcing.runner import ProjectionRunner
from hotcold_server.eventsourcing.stream import RawLog, Version
from hotcold_server.logs import log
from hotcold_server.redis.indexes import Indexes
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
        self._indexes, self._clock = indexes, clock
        self._runner = ProjectionRunner(NAME, journal, self.copy)
        self._unreadable: TTLCache[str, bool] = TTLCache(100_000, UNREADABLE_RETRY_SECONDS)
        """Matches that stay in Redis: they are damaged, or only a newer node can sum them up."""

    async def follow(self) -> None:
        """Copies the matches that have ended since the last call, unless another node is at it."""
        if self._archive.health.failing:
            # A node that cannot reach the archive must not take the lease from one that can.
            await self._archive.inventory()
        await self._runner.advance()

    async def move_ended(self, by: int, projected: Callable[[], Awaitable[bool]]) -> int:
        """Moves the matches that had ended by then, and says how many. It waits until they have
        been `projected`, so that the records never depend on the archive."""
        moved, tried = 0, set(self._unreadable)
        while due := [code for code in await self._indexes.due("ended", by) if code not in tried]:
            tried.update(due)
            for start in range(0, len(due), MATCHES_PER_MOVE):
                codes = await self._indexes.outside("outbox", due[start : start + MATCHES_PER_MOVE])
                if not await projected():
                    return moved
                moved += len(await self.move(codes))
        return moved

    async def move(self, codes: Sequence[str]) -> set[str]:
        """Gives the matches that are now out of Redis. One that changes meanwhile stays."""
        if not codes:
            return set()
        release = self._archive.markers.release
        moved = await release((await self._archive.inventory(codes)).versions)
        if rest := [code for code in codes if code not in moved]:
            # Waiting for the replicas needs memory, and a full Redis must still be relieved.
            moved |= await release(await self.copy(rest, durable=False))
        return moved

    async def copy(self, codes: Sequence[str], durable: bool = True) -> dict[str, Version]:
        """Brings the archive up to date with Redis. Gives the versions that it then has on disk,
        of those that are finished and in Redis."""
        on_disk: dict[str, Version] = {}
        for _ in range(ATTEMPTS):
            wanted = await self._copy_once(codes, on_disk, durable)
            # Another writer may have got in first, with what it read from Redis earlier.
            if not (codes := [code for code in wanted if code not in on_disk]):
                return on_disk
        raise ArchiveUnavailable("other writers kept getting in first")

    async def _copy_once(
        self, codes: Sequence[str], on_disk: dict[str, Version], durable: bool
    ) -> list[str]:
        """Adds to `on_disk`, and gives the codes that it tried to write."""
        # The archive is read before Redis. `write` can then refuse a copy that has been overtaken.
        seen = await self._archive.inventory(codes)
        wanted: list[str] = []
        copies: list[Copy] = []

        async def write() -> None:
            newer = await self._newer_than_archived(copies, seen)
            wanted.extend(copy.summary.match for copy in newer)
            on_disk.update(await self._archive.write(newer, seen, durable))
            copies.clear()

        logs = self._events.logs(codes, archived=False)
        for code in codes:
            raw = await anext(logs)
            if isinstance(raw, RawLog) and raw.version == seen.versions.get(code):
                on_disk[code] = raw.version
            elif copy := await self._copy_of(code, raw):
                copies.append(copy)
                # Other work runs here, so that no guess waits behind a whole batch.
                await asyncio.sleep(0)
            if sum(len(each.payloads) for each in copies) >= EVENTS_PER_WRITE:
                await write()
        await write()
        return wanted

    async def _newer_than_archived(self, copies: list[Copy], seen: Inventory) -> list[Copy]:
        """The copies that may be written. For any other, Redis is given the archive's log."""
        by_code = {copy.summary.match: copy for copy in copies}
        replacing = [code for code in by_code if code in seen.versions]
        archived = await self._archive.read(replacing) if replacing else {}
        stale = {
            code: old.version
            for code, old in archived.items()
            if not supersedes(RawLog(code, by_code[code].payloads, by_code[code].version), old)
        }
        await Restorer(self._archive, self._events.shards, self._events.redis).restore(stale)
        return [copy for code, copy in by_code.items() if code not in stale]

    async def _copy_of(self, code: str, raw: RawLog | Damaged) -> Copy | None:
        try:
            if isinstance(raw, Damaged):
                raise raw
            summary = await summary_of(raw, self._clock.trusted())
            # The archive keeps one event to a line, so it would read this one back as two.
            if any(b"\n" in payload for payload in raw.payloads):
                raise Damaged.of(code, "an event is on several lines")
        except (Damaged, Newer) as refusal:
            self._unreadable[code] = True
            if isinstance(refusal, Damaged):
                log.error("log_damaged", match=code, why=refusal.message)
            return None
        if summary is None or not summary.ended:
            return None
        return Copy(raw.version, raw.payloads, summary)

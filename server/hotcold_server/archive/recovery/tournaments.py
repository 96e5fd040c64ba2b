"""A second copy of each tournament's log, for a Redis that goes back in time.

Unlike a match, a tournament never leaves Redis, and is copied while it is open: a ladder has no
end to wait for. So its copy grows by a row of new events at a time.
"""

from collections.abc import Iterable
from contextlib import suppress

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import extends, is_operators_deletion
from hotcold_server.archive.recovery.recount import ask_for_recount
from hotcold_server.archive.sql.answers import Inventory
from hotcold_server.errors import ArchiveUnavailable, Damaged, Diverged
from hotcold_server.eventsourcing.store import RedisEventStore, pages
from hotcold_server.eventsourcing.stream import EMPTY, RawLog, Version, stamp
from hotcold_server.logs import log
from hotcold_server.redis.shards import Shards
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore

ATTEMPTS = 5


class TournamentCopies:
    def __init__(self, archive: Archive, shards: Shards, redis: RedisEventStore) -> None:
        self.restored = self.replaced = 0
        """How many logs Redis has been given back, and how many copies an erasure has outdated."""
        self._archive, self._shards, self._redis = archive, shards, redis
        self._store = TournamentStore(shards)

    async def copy(self, codes: Iterable[str]) -> None:
        """Brings the archive up to date with Redis, or Redis with it where that has gone back."""
        codes = list(codes)
        for _ in range(ATTEMPTS):
            if not codes:
                return
            # The archive is read before Redis. A write can then refuse what has been overtaken.
            seen, had = await self._archive.inventory(), await self._archive.tournaments(codes)
            codes = [one for one in codes if not await self._copy(one, had.get(one, EMPTY), seen)]
        if codes:
            raise ArchiveUnavailable("other writers kept getting in first")

    async def restore(self, archived: dict[str, Version]) -> None:
        """Makes each of these copies stand, unless Redis has it or what followed from it."""
        for code, version in archived.items():
            with suppress(Damaged):
                if not await self._holds(code, version):
                    await self._log_that_stands(code)

    async def _copy(self, code: str, had: Version, seen: Inventory) -> bool:
        """Says whether that is done. If not, one of the stores has changed meanwhile."""
        try:
            try:
                news, whole = await self._read(code, had), False
            except Diverged:
                if (standing := await self._log_that_stands(code)) is None:
                    return True
                news, whole = standing, True
        except Damaged:
            return True
        if is_operators_deletion(news):
            news = RawLog(code, [], news.version)
        if not (news.payloads or whole):
            return True
        tags = [TOURNAMENTS.stream(code).partition]
        stamps, _ = await self._archive.stamps.stamp(seen.stamps or {}, {}, tags, durable=True)
        # If Redis has gone back since the read, this stamp would hide that.
        if not await self._holds(code, news.version):
            return False
        written = await self._archive.write_tournament(news, had, whole, seen, stamps)
        self.replaced += written and whole
        return written

    async def _log_that_stands(self, code: str) -> RawLog | None:
        """Gives Redis's log if it is to replace the copy. Otherwise Redis is given the copy."""
        stream = TOURNAMENTS.stream(code)
        while True:
            copy, ours = await self._archive.read_tournament(code), await self._read(code, EMPTY)
            # An archive from an older backup may have one that the retention has since deleted.
            expired = copy and stamp(copy.version)[1] <= await self._store.expired_until()
            if copy is None or expired or (ours.payloads and extends(ours, copy)):
                return ours
            # A recount fills in its players' lists. It is asked for twice, as for a match.
            await ask_for_recount(self._shards)
            if await Rewriter(self._shards).restore(stream, ours.version, copy):
                await self._store.snapshots.drop(stream)
                await ask_for_recount(self._shards)
                log.warning("tournament_restored", code=code, had=ours.version, now=copy.version)
                self.restored += 1
                return None

    async def _read(self, code: str, after: Version) -> RawLog:
        payloads: list[bytes] = []
        async for page in pages(self._redis, TOURNAMENTS.stream(code), after):
            payloads += page.payloads
        return RawLog(code, payloads, page.version)

    async def _holds(self, code: str, version: Version) -> bool:
        with suppress(Diverged):
            await self._redis.read(TOURNAMENTS.stream(code), version, most=1)
            return True
        return False

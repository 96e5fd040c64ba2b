"""A second copy of each tournament's log, for a Redis that goes back in time.

Unlike a match, a tournament never leaves Redis, and is copied while it is open: a ladder has no
end to wait for. So its copy grows by a row of new events at a time.
"""

from collections.abc import Iterable
from contextlib import suppress

from hotcold_protocol.wire.codec import UNREADABLE
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import is_operators_deletion
from hotcold_server.archive.recovery.recount import ask_for_recount
from hotcold_server.archive.sql.answers import Inventory
from hotcold_server.errors import ArchiveUnavailable, Damaged, Diverged, Unavailable
from hotcold_server.eventsourcing.store import RedisEventStore, pages
from hotcold_server.eventsourcing.stream import EMPTY, RawLog, Version, stamp
from hotcold_server.logs import log
from hotcold_server.redis.shards import Shards
from hotcold_server.store.rewriting import Rewriter, id_of
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore

ATTEMPTS = 5


class TournamentCopies:
    def __init__(self, archive: Archive, shards: Shards, redis: RedisEventStore) -> None:
        self.replaced = 0
        """How many copies have given way to another log, as after an erasure."""
        self._archive, self._shards, self._redis = archive, shards, redis
        self._store = TournamentStore(shards)

    async def copy(self, codes: Iterable[str], thorough: bool = False) -> None:
        """Brings the archive up to date with Redis, or Redis with it where that has gone back.
        If it is `thorough`, it compares the events themselves, and not only the versions."""
        codes, failure = list(codes), None
        for _ in range(ATTEMPTS):
            if not codes:
                break
            # The archive is read before Redis. A write can then refuse what has been overtaken.
            seen, had = await self._archive.inventory(), await self._archive.tournaments(codes)
            codes, trying = [], codes
            for code in trying:
                try:
                    if not await self._copy(code, had, seen, thorough):
                        codes.append(code)
                except Damaged:
                    continue
                except Unavailable as error:
                    # A shard that is away holds up no other's tournaments.
                    failure = error
        if failure or codes:
            raise failure or ArchiveUnavailable("other writers kept getting in first")

    async def restore(self, archived: dict[str, Version]) -> None:
        """Makes each of these copies stand, unless Redis has all its events."""
        for code, version in archived.items():
            with suppress(Damaged):
                if not await self._holds(code, version):
                    await self._compare(code)

    async def _copy(
        self, code: str, archived: dict[str, Version], seen: Inventory, thorough: bool
    ) -> bool:
        """Says whether that is done. If not, one of the stores has changed meanwhile."""
        had, news = archived.get(code, EMPTY), None
        if not (thorough and had):
            with suppress(Diverged):
                news = await self._read(code, had)
        if whole := news is None:
            news = await self._compare(code)
        if news and is_operators_deletion(news):
            news = RawLog(code, [], news.version)
        if news is None or not (news.payloads or whole):
            return True
        tags = [TOURNAMENTS.stream(code).partition]
        stamps, _ = await self._archive.stamps.stamp(seen.stamps or {}, {}, tags, durable=True)
        # If Redis has gone back since the read, this stamp would hide that.
        if not await self._holds(code, news.version):
            return False
        written = await self._archive.write_tournament(news, had, whole, seen, stamps)
        self.replaced += written and whole
        return written

    async def _compare(self, code: str) -> RawLog | None:
        """Gives Redis's log if it is to replace the copy. If it lacks events, it gets the copy."""
        stream = TOURNAMENTS.stream(code)
        while True:
            copy, ours = await self._archive.read_tournament(code), await self._read(code, EMPTY)
            if copy is None or not (ids := _ids(copy)):
                if not ours.payloads:
                    log.error("log_damaged", match=code, why="its copy in the archive has changed")
                return ours
            # Names do not count, since either side may have erased one. Erasures are repeated.
            if _ids(ours)[: len(ids)] == ids:
                return None if ours == copy else ours
            if is_operators_deletion(ours) or await self._has_expired(copy):
                return ours
            # A recount fills in its players' lists. It is asked for twice, as for a match.
            await ask_for_recount(self._shards)
            if await Rewriter(self._shards).restore(stream, ours.version, copy):
                await self._store.snapshots.drop(stream)
                await ask_for_recount(self._shards)
                log.warning("tournament_restored", code=code, had=ours.version, now=copy.version)
                return None

    async def _has_expired(self, copy: RawLog) -> bool:
        """An archive from an older backup may have one that the retention has since deleted."""
        ends = [one for one in copy.payloads if one.startswith(b'{"type":"tournament_ended"')]
        return bool(ends) and stamp(id_of(ends[-1]))[1] <= await self._store.expired_until()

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


def _ids(raw: RawLog) -> list[str]:
    """Those of its events, or none if it is damaged."""
    with suppress(*UNREADABLE):
        ids = [*map(id_of, raw.payloads)]
        if all(stamp(id)[0] == seq for seq, id in enumerate(ids, start=1)):
            return ids
    return []

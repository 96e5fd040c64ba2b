"""The archive: finished matches in SQL, for a node that must never wait on it for long.

A match's stream gives way to a marker only at a version that the archive has on disk. No log is
changed in the archive itself: a match comes back into Redis to be appended to or rewritten, and is
copied again. So writes are put in order in one place, and a crash at any step leaves the match
whole in one store or in both.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from hotcold_server.archive.copies import Copy, Packed
from hotcold_server.archive.health import REACH, Health
from hotcold_server.archive.location import Location
from hotcold_server.archive.markers import Markers, by_partition
from hotcold_server.archive.ownership import ADOPT, Ownership, new_id, read_binding
from hotcold_server.archive.sql.answers import DatabaseError, Erasure, Inventory, Size, Stamps
from hotcold_server.archive.sql.threads import Threads
from hotcold_server.archive.stamps import NEVER_COMPARED, RedisStamps
from hotcold_server.errors import ArchiveUnavailable, Unavailable
from hotcold_server.eventsourcing.stream import RawLog, Version, reach
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

if TYPE_CHECKING:
    from hotcold_server.archive.sql.database import Database

_T = TypeVar("_T")
_Work = Callable[["Database"], _T]

READ_SECONDS = 4
"""How long somebody who has opened an old link waits for the database."""
WORK_SECONDS = 60
VACUUM_SECONDS = 24 * 3600
VERSIONS_PER_PAGE = 5000


class Archive:
    def __init__(self, location: Location, shards: Shards, owner: str) -> None:
        self.location, self.ownership = location, Ownership(location, shards, owner)
        self.markers, self.stamps, self.health = (
            Markers(shards),
            RedisStamps(shards),
            Health(shards),
        )
        self._shards = shards
        self._database: Database | None = None
        self._opening = threading.Lock()
        self._threads = Threads()

    async def find(self, codes: Sequence[str] = (), begin: bool = False) -> Inventory | None:
        """What the archive has of these matches. It raises unless this is the store's own archive.
        If there is none yet it gives None, or with `begin` makes one. So a slip in the URL of a
        command that only reads does no harm."""
        return await self.health.watching(REACH, partial(self._find, codes, begin))

    async def in_use(self) -> bool:
        return await self.find() is not None

    async def inventory(self, codes: Sequence[str] = ()) -> Inventory:
        """Like `find`, for a caller that is about to write."""
        found = await self.find(codes, begin=True)
        assert found
        return found

    async def take_over(self) -> Stamps:
        """Makes this the store's archive, whoever had it, and gives its stamps. A new id locks the
        former owner out. An archive that is this store's own already keeps its id."""
        with suppress(ArchiveUnavailable):
            if (own := await self._find((), begin=False)) and own.owner:
                return own.stamps or {}
        id, owner = new_id(), self.ownership.owner
        await self._run(lambda database: database.create(id, owner))
        if found := await self._run(lambda database: database.inventory(())):
            await self._run(lambda database: database.claim(found, id, owner, NEVER_COMPARED))
        await self.ownership.bind(id)
        return (await self.inventory()).stamps or {}

    async def read(self, codes: Sequence[str]) -> dict[str, Packed]:
        """The logs that it has of these matches."""
        id = await self._known_id()
        return await self._call("read", lambda db: db.read(self._id(id), codes), self._read_seconds)

    async def require(self, code: str) -> None:
        """Raises, and counts as down, for as long as it lacks a match that Redis has let go."""

        async def check() -> None:
            marker = (await self.markers.of([code])).get(code)
            found = await self._run(lambda database: database.inventory([code]), self._read_seconds)
            has = found.versions.get(code) if found else None
            in_redis = await self._shards.ask(keys.partition(code), ("EXISTS", keys.stream(code)))
            if marker and not in_redis and (has is None or reach(has) < reach(marker)):
                raise self.lacking(code)

        await self.health.watching("lacking", check)

    def lacking(self, code: str) -> ArchiveUnavailable:
        return ArchiveUnavailable(
            f"{self.location.description} lacks match {code} as it left Redis. "
            f"Stop the nodes, run `{ADOPT}`, and import a dump that has it"
        )

    async def write(
        self, copies: Sequence[Copy], seen: Inventory, durable: bool = True
    ) -> dict[str, Version]:
        """Gives the versions that are now on disk. `seen` must be older than the copies. With
        `durable`, Redis's replicas have the stamps before the archive does."""
        if not copies:
            return {}
        read = {copy.summary.match: copy.version for copy in copies}
        stamps, changed = await self.stamps.stamp(seen.stamps or {}, read, (), durable)
        current = [copy for copy in copies if copy.summary.match not in changed]
        return await self._call("write", lambda database: database.write(current, seen, stamps))

    async def tournaments(self, codes: Sequence[str] | None = None) -> dict[str, Version]:
        """How far its copies of these tournaments have got, or of all."""
        id = await self._known_id()
        return await self._call("tournaments", lambda db: db.tournaments(self._id(id), codes))

    async def read_tournament(self, code: str) -> RawLog | None:
        id = await self._known_id()
        return await self._call("tournament", lambda db: db.read_tournament(self._id(id), code))

    async def write_tournament(
        self, news: RawLog, had: Version, whole: bool, seen: Inventory, stamps: Stamps
    ) -> bool:
        def write(database: "Database") -> bool:
            return database.write_tournament(news, had, whole, seen, stamps)

        return await self._call("write_tournament", write)

    async def drop_tournaments(self, codes: Sequence[str]) -> None:
        """For the retention. No copy that was read from Redis before can be written after it."""
        id = (await self.inventory()).archive
        await self._run(lambda database: database.drop_tournaments(id, codes))

    async def delete(self, games: Mapping[str, int]) -> None:
        """Takes games out of every table, and notes when each was deleted. Call it once
        Redis has deleted them."""
        await self._erase([Erasure("game", *each) for each in games.items()], by_partition(games))

    async def note_forgotten(self, players: Mapping[str, int]) -> None:
        """Notes when each player's name was erased. Call it once Redis has erased them."""
        await self._erase([Erasure("name", *each) for each in players.items()], keys.PARTITIONS)

    async def erasures(self) -> list[Erasure]:
        return await self._call("erasures", lambda database: database.erasures())

    async def move_fence(self) -> None:
        """No copy that was read from Redis before this call can be written after it."""
        id = (await self.inventory()).archive
        await self._run(lambda database: database.erase(id, [], {}), self._read_seconds)

    async def all_versions(self) -> AsyncIterator[dict[str, Version]]:
        def page_after(code: str) -> _Work[dict[str, Version]]:
            return lambda database: database.versions(code, VERSIONS_PER_PAGE)

        last = ""
        while page := await self._call("scan", page_after(last)):
            yield page
            last = next(reversed(page))

    async def last_daily(self, since: int) -> RawLog | None:
        code = await self._call("daily", lambda database: database.last_daily(since))
        copy = (await self.read([code])).get(code) if code else None
        return copy.unpack(code) if code and copy else None

    async def ended_by(self, time: int) -> list[str]:
        return await self._call("ended", lambda database: database.ended_by(time))

    async def newest(
        self, most: int, player: str, tournament: str, named: Callable[[str], bool] | None
    ) -> list[str]:
        return await self._run(lambda database: database.newest(most, player, tournament, named))

    async def size(self) -> Size:
        return await self._run(lambda database: database.size(), self._read_seconds)

    async def probe(self, thorough: bool = False) -> None:
        """Raises unless the archive takes writes, and no node has a failure with it that lasts."""
        seconds = WORK_SECONDS if thorough else self._read_seconds
        await self._run(lambda database: database.probe(thorough), seconds)
        if cause := await self.health.fault():
            raise ArchiveUnavailable(cause)

    async def purge(self) -> None:
        """Drops deleted rows from the disk, or raises OSError."""
        if not await self._run(lambda database: database.purge(), VACUUM_SECONDS):
            raise OSError(
                f"The old data is still on disk in {self.location.description}, because another "
                "program has a transaction open there. End that, and run this again."
            )

    async def close(self) -> None:
        if self._database:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._threads.run(self._database.close), 1)
        self._threads.close()

    async def _find(self, codes: Sequence[str], begin: bool) -> Inventory | None:
        ownership, file, found = self.ownership, self.location.file, None
        if file is None or file.exists():
            found = await self._run(lambda database: database.inventory(codes), self._read_seconds)
        # Read after the archive, in case another node has made both meanwhile.
        try:
            binding = await read_binding(self._shards)
        except Unavailable:
            if found and found.archive == ownership.id and found.stamps is not None:
                return found
            raise
        if found is None:
            if binding:
                what = "there is no such file" if file and not file.exists() else "it is empty"
                raise ArchiveUnavailable(
                    f"{self.location.description}: {what}. If the archive is lost, go on with a "
                    f"new one by `{ADOPT}`"
                )
            if not begin:
                return None
            id = await ownership.id_for_new_archive()
            await self._run(lambda database: database.create(id, ownership.owner))
            return await self._find(codes, begin=False)
        await ownership.require(found, binding)
        if binding is None:
            await ownership.bind(found.archive)
        ownership.id, seen = found.archive, found
        if (owner := ownership.owner_to_record(found)) or found.stamps is None:
            await self._run(lambda db: db.claim(seen, seen.archive, owner, NEVER_COMPARED))
            return await self._run(lambda database: database.inventory(codes), self._read_seconds)
        return found

    async def _erase(self, done: Sequence[Erasure], tags: Iterable[str]) -> None:
        seen = await self.inventory()
        stamps, _ = await self.stamps.stamp(seen.stamps or {}, {}, tags, durable=True)
        await self._call("erase", lambda db: db.erase(self._id(seen.archive), done, stamps))

    async def _known_id(self) -> str:
        return self.ownership.id or (await self.inventory()).archive

    def _id(self, otherwise: str) -> str:
        """Looked up as a call runs, since `Health` may repeat the call after an adoption."""
        return self.ownership.id or otherwise

    @property
    def _read_seconds(self) -> float:
        """An admin command is as patient with the archive as with Redis."""
        return max(READ_SECONDS, self._shards.timeout)

    async def _call(self, kind: str, work: _Work[_T], seconds: float = WORK_SECONDS) -> _T:
        """For the calls that a node depends on. If one fails, the archive is not up."""
        return await self.health.watching(kind, partial(self._run, work, seconds))

    async def _run(self, work: _Work[_T], seconds: float = WORK_SECONDS) -> _T:
        try:
            async with asyncio.timeout(seconds):
                return await self._threads.run(partial(self._in_thread, work))
        except (DatabaseError, TimeoutError) as error:
            cause = str(error) or "no answer in time"
            raise ArchiveUnavailable(f"{self.location.description}: {cause}") from None

    def _in_thread(self, work: _Work[_T]) -> _T:
        # Imported here, so that SQLAlchemy loads only when needed, and not on the event loop.
        from hotcold_server.archive.sql.database import Database, errors_in_one_line

        with errors_in_one_line():
            with self._opening:
                self._database = self._database or Database(self.location)
            return work(self._database)


async def require_in_reach(archive: Archive | None, shards: Shards, begin: bool = False) -> None:
    """Raises `ArchiveUnavailable` if the matches that this store has archived cannot be read."""
    if archive:
        await archive.find(begin=begin)
    elif await read_binding(shards):
        raise ArchiveUnavailable("no --archive was given")


async def why_out_of_reach(archive: Archive | None, shards: Shards) -> str | None:
    try:
        await require_in_reach(archive, shards)
    except ArchiveUnavailable as error:
        return await fault_in_words(archive, shards, error)
    return None


async def fault_in_words(archive: Archive | None, shards: Shards, error: ArchiveUnavailable) -> str:
    """A sentence for an operator. It names the store's usual archive, if that is another."""
    cause, binding = error.cause.removesuffix("."), await read_binding(shards)
    if binding and not (archive and archive.location.description == binding.description):
        return f"This store has been using the archive in {binding.description}, but {cause}."
    return f"Cannot use the archive in {cause}."

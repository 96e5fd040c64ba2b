"""The archive: finished matches in SQL, for a node that must never wait on it for long.

Redis has the truth of a match for as long as it has the stream, and the archive has a copy. The
stream gives way to a marker only at a version that the archive has on disk. Nothing is changed in
the archive itself: a match comes back into Redis to be appended to or rewritten, and is copied
again. So there is one place where writes are put in order, and a crash at any step leaves the match
whole in one store or in both.
"""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from hotcold_server.archive.copies import (
    THREADS,
    Copy,
    DatabaseError,
    Location,
    Packed,
    Size,
    Snapshot,
)
from hotcold_server.archive.markers import Binding, Markers
from hotcold_server.archive.sql.threads import Threads
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.eventsourcing.stream import Version, reach
from hotcold_server.logs import log
from hotcold_server.redis.shards import Shards

if TYPE_CHECKING:
    from hotcold_server.archive.sql.database import Database

_T = TypeVar("_T")

READ_SECONDS = 4
"""How long somebody who has opened an old link waits for the database."""
WORK_SECONDS = 60
UPKEEP_SECONDS = 3600


class Archive:
    def __init__(self, location: Location, shards: Shards) -> None:
        self.location, self.markers = location, Markers(shards)
        self._shards = shards
        self._database: Database | None = None
        self._opening = threading.Lock()
        self._threads = Threads(THREADS)
        self.failing = False
        """Whether the last call failed."""

    async def in_use(self) -> bool:
        """Whether the store has begun this archive, or it has matches from before. Looking binds
        nothing, so a slip in the URL of a command that only reads does no harm."""
        if await self.markers.binding():
            return True
        file = self.location.file
        return (file is None or file.exists()) and (await self.size()).matches > 0

    async def read(self, marked: Mapping[str, Version]) -> dict[str, Packed]:
        """The logs of these markers. One may have come back and been copied again meanwhile."""
        found = await self._call(lambda database: database.read(list(marked)), self._read_seconds)
        for code, version in marked.items():
            if code not in found or reach(found[code].version) < reach(version):
                log.error("archive_lacks_match", match=code)
                raise ArchiveUnavailable(
                    f"{self.location.description} lacks match {code} as it left Redis. Restore "
                    "a newer backup of it, or go on without: hotcold admin adopt-archive"
                )
        return found

    async def snapshot(self, codes: Sequence[str] = ()) -> Snapshot:
        """What it has of these matches. It refuses unless this is the store's own archive."""
        binding = await self.markers.binding()
        if binding is None:
            await self.adopt(replace=False)
            binding = await self.markers.binding()

        def take(database: "Database") -> Snapshot:
            seen = database.snapshot(codes)
            if binding is None or seen.archive != binding.archive:
                raise DatabaseError("it is another archive than the one that this store has used")
            return seen

        return await self._call(take, self._read_seconds)

    async def adopt(self, replace: bool) -> set[str]:
        """Makes this the store's archive, with a marker for each match that it has. Gives those.

        Unless it is to `replace` them, it keeps a binding and markers that Redis has already.
        """
        await self._call(lambda database: database.create())
        seen = await self._call(lambda database: database.snapshot(()))
        versions = await self._call(lambda database: database.versions(), UPKEEP_SECONDS)
        await self.markers.mark(versions, replace)
        await self.markers.bind(Binding(seen.archive, self.location.description), replace)
        return set(versions)

    async def write(self, copies: Sequence[Copy], seen: Snapshot) -> dict[str, Version]:
        """Gives the versions that are now on disk. `seen` must be older than the copies."""
        return await self._call(lambda database: database.write(copies, seen)) if copies else {}

    async def delete(self, codes: Sequence[str]) -> None:
        await self._call(lambda database: database.delete(codes))

    async def ended_by(self, time: int) -> list[str]:
        return await self._call(lambda database: database.ended_by(time))

    async def newest(
        self, most: int, player: str, tournament: str, named: Callable[[str], bool] | None
    ) -> list[str]:
        return await self._call(lambda database: database.newest(most, player, tournament, named))

    async def size(self) -> Size:
        return await self._call(lambda database: database.size(), self._read_seconds)

    async def purge(self) -> None:
        await self._call(lambda database: database.purge(), UPKEEP_SECONDS)

    async def close(self) -> None:
        if self._database:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._threads.run(self._database.close), 1)
        self._threads.close()

    @property
    def _read_seconds(self) -> float:
        """An admin command is as patient with the archive as with Redis."""
        return max(READ_SECONDS, self._shards.timeout)

    async def _call(self, work: Callable[["Database"], _T], seconds: float = WORK_SECONDS) -> _T:
        try:
            async with asyncio.timeout(seconds):
                result = await self._threads.run(lambda: work(self._open()))
        except (DatabaseError, TimeoutError) as error:
            cause = f"{self.location.description}: {str(error) or 'no answer in time'}"
            if not self.failing:
                log.warning("archive_unavailable", cause=cause)
            self.failing = True
            raise ArchiveUnavailable(cause) from None
        if self.failing:
            self.failing = False
            log.info("archive_available")
        return result

    def _open(self) -> "Database":
        with self._opening:
            if self._database is None:
                from hotcold_server.archive.sql.database import Database

                self._database = Database(self.location)
            return self._database


async def why_out_of_reach(
    archive: Archive | None, shards: Shards, begin: bool = False
) -> str | None:
    """Why the matches that this store has archived cannot be read, if they cannot. With `begin`,
    a store that has no archive yet takes this one."""
    cause = None if archive else "no --archive was given"
    try:
        if archive and (begin or await archive.in_use()):
            await archive.snapshot()
    except ArchiveUnavailable as error:
        cause = error.cause.removesuffix(".")
    binding = await Markers(shards).binding() if cause else None
    if binding and not (archive and archive.location.description == binding.description):
        return f"This store has been using the archive in {binding.description}, but {cause}."
    return f"Cannot use the archive in {cause}." if archive and cause else None

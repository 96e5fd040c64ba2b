"""Compares a shard with the archive whenever it may have gone back in time, and puts it right.

That happens behind the shard's gate, so no deadline and no guess meets a stale stream, and a guess
pays nothing for it. If the archive is away the gate opens all the same, since games must go on,
and the comparison is made as soon as the archive is back.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import OutOfMemoryError, ReadOnlyError

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import ended_at, is_operators_deletion
from hotcold_server.archive.ownership import MEMORY
from hotcold_server.archive.recovery.erasures import delete_again, forget_again
from hotcold_server.archive.recovery.recount import ask_for_recount
from hotcold_server.archive.recovery.restoring import Restorer, restoring
from hotcold_server.archive.recovery.tournaments import TournamentCopies
from hotcold_server.archive.sql.answers import Stamps
from hotcold_server.archive.sql.peek import stamps_in
from hotcold_server.archive.stamps import NEVER_COMPARED
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable, Damaged, Deleted, Newer, Unavailable
from hotcold_server.eventsourcing.store import RedisEventStore, read_logs
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.logs import log
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.purging import purge_files
from hotcold_server.redis.scan import Resharding
from hotcold_server.redis.shards import Shards
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.match_logs import MATCHES

WATCH_SECONDS = 1
FAILING_SECONDS = 0.5
"""How long games wait for an archive that is known to be failing."""


class Adopted(NamedTuple):
    """What `adopt` found. All but the count of `matches` show that the archive has gone back."""

    matches: int
    lacking: set[str]
    """The markers that it had no log for."""
    has_older_logs: bool
    had_deleted_matches: bool


class Recovery:
    def __init__(self, archive: Archive, shards: Shards, clock: Clock) -> None:
        self._archive, self._stamps = archive, archive.stamps
        self._shards, self._clock = shards, clock
        self.restored = 0
        """How many matches this process has given their archived logs back."""
        self._recovering: set[Address] = set()
        """The shards that are said to have gone back. A recovery that fails is tried again."""
        self._files_are_stale = False
        """Whether Redis's files may have what was erased before it went back."""

    async def start(self) -> None:
        """Compares each shard that answers. From now on, so does each gate before it opens."""
        await self._shards.inspect_with(self._inspect)

    async def keep(self) -> None:
        """Runs for as long as the store is open."""
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            shards = map(self._shards.tags_of, self._shards.addresses)
            await asyncio.gather(*map(self._watch, shards))
            if self._files_are_stale:
                self._files_are_stale = False
                for cause in await purge_files(self._shards):
                    log.warning("erased_data_on_disk", cause=cause)

    async def adopt(self) -> Adopted:
        """Makes the archive this store's own, and makes Redis agree with it as it is."""
        archive, markers = self._archive, self._archive.markers
        # Before the archive is read, so that a match which moves meanwhile is not taken for lost.
        lacking = await markers.codes()
        stamps = await archive.take_over()
        if archive.ownership.owner == MEMORY:
            return Adopted((await archive.size()).matches, set(), False, False)
        restorer = await self._recover(stamps, keys.TAGS, project=False)
        kept = 0
        async for versions in archive.all_versions():
            kept += len(versions)
            lacking -= versions.keys()
            older = versions.keys() & restorer.newer_markers.keys()
            await self._shards.ask_all(
                [restoring(c, restorer.newer_markers[c], versions[c], False) for c in older]
            )
        await markers.remove(lacking)
        await archive.health.withdraw_shared()
        redis = RedisEventStore(self._shards, Tasks())
        deleted = {
            raw.code: ended_at(raw) or 0
            async for raw in read_logs(redis, MATCHES, await redis.codes(MATCHES))
            if isinstance(raw, RawLog) and is_operators_deletion(raw)
        }
        before = (await archive.size()).matches
        if deleted:
            await archive.delete(deleted)
        left = (await archive.size()).matches
        return Adopted(kept - (before - left), lacking, bool(restorer.newer_markers), left < before)

    async def _watch(self, tags: Sequence[str]) -> None:
        with suppress(Unavailable):
            await self._stamps.watch(tags)
            if not self._stamps.unchecked.isdisjoint(tags):
                await self._inspect(tags)

    async def _inspect(self, tags: Sequence[str]) -> None:
        """It raises, and so keeps the gate closed, only while Redis does not answer."""
        self._stamps.unchecked.update(tags)
        try:
            stamps = await self._archived_stamps()
            if behind := await self._stamps.behind(stamps, tags):
                in_memory = self._archive.ownership.owner == MEMORY
                await (self._fill_memory if in_memory else self._catch_up)(stamps, behind)
            if not (behind and await self._stamps.behind(stamps, behind)):
                self._stamps.unchecked.difference_update(tags)
        except (ArchiveUnavailable, Resharding, TimeoutError):
            pass
        except Unavailable as error:
            if not isinstance(error.error, OutOfMemoryError | ReadOnlyError):
                raise
        except Exception:
            log.exception("unexpected_error")

    async def _archived_stamps(self) -> Stamps:
        archive, file = self._archive, self._archive.location.file
        # A data folder's own archive is nearly always in step, and a quick look shows that.
        own = file and archive.ownership.in_own_folder
        stamps = await asyncio.to_thread(stamps_in, file) if file and own else None
        if stamps is not None and not await self._stamps.behind(stamps, keys.TAGS):
            return stamps
        async with asyncio.timeout(FAILING_SECONDS if archive.health.failing else None):
            found = await archive.find()
        return (found and found.stamps) or {}

    async def _fill_memory(self, stamps: Stamps, tags: Sequence[str]) -> None:
        """Memory is empty at each start, which is no accident. Its records begin anew, and it needs
        only markers for the old links to work."""
        await self._stamps.begin_recovery(tags)
        async for versions in self._archive.all_versions():
            await self._archive.markers.add(versions)
        await self._restore_daily_number()
        await self._stamps.end_recovery(stamps, tags)

    async def _catch_up(self, stamps: Stamps, tags: Sequence[str]) -> None:
        went_back = any(stamps[tag] > NEVER_COMPARED[tag] for tag in tags)
        shard = self._shards.owners[tags[0]]
        if went_back and shard not in self._recovering:
            self._recovering.add(shard)
            self._stamps.times_gone_back += 1
            log.warning("redis_went_back", shard=shard)
        # The records are on one shard, and count the matches of all. So they may now lack some of
        # another shard's matches, or have some that this shard has lost.
        recount = went_back and self._shards.cluster
        restored = (await self._recover(stamps, tags, True, recount)).restored
        self._recovering.discard(shard)
        if went_back or restored:
            self.restored += restored
            log.warning("redis_recovered", shard=shard, matches=restored)

    async def _recover(
        self, stamps: Stamps, tags: Sequence[str], project: bool, recount: bool = False
    ) -> Restorer:
        archive, shards, among = self._archive, self._shards, set(tags)
        # An event store of its own: a node's shared one may be waiting at the gate.
        redis = RedisEventStore(shards, Tasks())
        restorer = Restorer(archive, shards, redis, project)
        await self._stamps.begin_recovery(tags)
        # A slow node may be about to write a log that Redis no longer has.
        with suppress(ArchiveUnavailable):
            await archive.move_fence()
        erasures = await archive.erasures()
        await delete_again(shards, redis, erasures, among)
        async for versions in archive.all_versions():
            await restorer.restore(
                {c: v for c, v in versions.items() if keys.partition(c) in among}
            )
        copies, archived = TournamentCopies(archive, shards, redis), await archive.tournaments()
        await copies.restore({c: v for c, v in archived.items() if keys.partition(c) in among})
        await forget_again(shards, redis, erasures, among)
        if keys.LOBBY in among:
            await self._restore_daily_number()
        if recount:
            await ask_for_recount(shards)
        await self._stamps.end_recovery(stamps, tags)
        self._files_are_stale |= bool(erasures)
        return restorer

    async def _restore_daily_number(self) -> None:
        """Otherwise those who have yet to play would get another number than those who have."""
        now = self._clock()
        raw = await self._archive.last_daily(now - now % DAY_MS)
        with suppress(Damaged, Deleted, Newer):
            if match := raw and await MATCHES.fold_log(raw):
                until, hidden = match.state.created.sealed_until, match.state.created.hidden
                if until and until > now and hidden and hidden.secret is not None:
                    await Lobby(self._shards).daily_secret(until // DAY_MS - 1, hidden.secret)

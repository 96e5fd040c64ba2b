"""What happens to finished matches as they age: the archive takes them, and the retention."""

import asyncio

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.archive.archiver import MANY_MATCHES, Archiver
from hotcold_server.archive.retention import Retention
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.config import Config
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.purging import purge_files
from hotcold_server.storage import Store
from hotcold_server.store.journal import match_journal
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TournamentStore
from hotcold_server.tasks import Tasks

QUIET_START_SECONDS = 2
"""The archive waits this long, so that `hotcold play` is at its first guess before SQL loads."""
COPY_SECONDS = 3
"""Long enough for many matches to share a transaction, which costs more than any one of them."""
LONGEST_PAUSE_SECONDS = 30
RETENTION_SECONDS = 60


class Upkeep:
    def __init__(
        self,
        store: Store,
        events: ArchivingStore,
        projections: Projections,
        config: Config,
        clock: Clock,
    ) -> None:
        archive, indexes, journal = (
            store.archive,
            Indexes(store.shards),
            match_journal(store.shards),
        )
        self._shards, self._rewriter = store.shards, Rewriter(store.shards)
        self.archiver = Archiver(archive, events, indexes, journal, clock) if archive else None
        self._retention = Retention(events, self._rewriter, indexes, archive, self.archiver, clock)
        self._tournaments = TournamentStore(store.shards)
        self._own_redis = not store.shared
        self._projected, self._config, self._clock = projections.all_caught_up, config, clock

    def start(self, tasks: Tasks) -> None:
        async def archive_from_now_on(archiver: Archiver) -> None:
            await asyncio.sleep(min(QUIET_START_SECONDS, self._config.archive_after))
            tasks.every(COPY_SECONDS, archiver.follow)
            pause = min(max(self._config.archive_after / 10, 0.5), LONGEST_PAUSE_SECONDS)
            tasks.every(pause, self.move)

        if self.archiver:
            tasks.start(archive_from_now_on(self.archiver))
        if self._config.retention_days:
            tasks.every(RETENTION_SECONDS, self.expire)

    async def move(self) -> None:
        """Takes out of Redis the matches that ended `archive_after` seconds ago."""
        assert self.archiver
        by = self._clock() - round(self._config.archive_after * 1000)
        moved = await self.archiver.move_ended(max(by, 0), self._projected)
        if moved >= MANY_MATCHES and self._own_redis:
            await purge_files(self._shards)

    async def expire(self) -> None:
        """Deletes the logs of matches and tournaments that are older than the retention."""
        by = self._clock.trusted() - (self._config.retention_days or 0) * DAY_MS
        await self._tournaments.expire(by)
        await self._retention.expire(by, self._projected)

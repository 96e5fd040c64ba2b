"""A node's chores for stored games: copying and moving them to the archive, the retention,
and counting the records again after a recovery."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.archiver import MANY_MATCHES, Archiver
from hotcold_server.archive.ownership import MEMORY
from hotcold_server.archive.recovery.recount import recount_if_asked
from hotcold_server.archive.recovery.tournaments import TournamentCopies
from hotcold_server.archive.retention import Judge, Retention
from hotcold_server.archive.retention_votes import VOTE_SECONDS, RetentionVote
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.config import Config
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.logs import log
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.purging import purge_files
from hotcold_server.redis.scan import Resharding
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.journal import match_journal
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore

QUIET_START_SECONDS = 2
"""The archive waits this long, so that `hotcold play` is at its first guess before SQL loads."""
COPY_SECONDS = 3
"""Long enough for many matches to share a transaction, which costs more than any one of them."""
LONGEST_PAUSE_SECONDS = 30
RETENTION_SECONDS = 60
RECOUNT_SECONDS = 1


class Upkeep:
    def __init__(
        self,
        archive: Archive | None,
        events: ArchivingStore,
        projections: Projections,
        rebuild: Callable[[], Awaitable[int]],
        judge: Judge,
        config: Config,
        clock: Clock,
        shared: bool,
    ) -> None:
        """`rebuild` makes the records again. A `shared` store may have other nodes."""
        self._shards = shards = events.shards
        indexes, journal = Indexes(shards), match_journal(shards)
        self._rewriter, self._tournaments = Rewriter(shards), TournamentStore(shards)
        self.archiver = Archiver(archive, events, indexes, journal, clock) if archive else None
        self._retention = Retention(
            events, self._rewriter, indexes, archive, self.archiver, judge, clock
        )
        # Memory begins anew at each start, so its tournaments need no copy.
        self._archive = archive if archive and archive.ownership.owner != MEMORY else None
        self._copies = self._archive and TournamentCopies(self._archive, shards, events.redis)
        self._redis, self._uncopied, self._listed = events.redis, set[str](), False
        self.vote = RetentionVote(shards, clock, events.subscriptions.node, config.retention_days)
        self._projected, self._rebuild = projections.all_caught_up, rebuild
        self._config, self._clock, self._shared = config, clock, shared

    def start(self, tasks: Tasks) -> None:
        async def archive_from_now_on() -> None:
            await asyncio.sleep(min(QUIET_START_SECONDS, self._config.archive_after))
            tasks.every(COPY_SECONDS, self.copy)
            pause = min(max(self._config.archive_after / 10, 0.5), LONGEST_PAUSE_SECONDS)
            tasks.every(pause, self.move)

        if self.archiver:
            tasks.start(archive_from_now_on())
            tasks.every(RECOUNT_SECONDS, self.recount)
        if self._shared:
            tasks.every(VOTE_SECONDS, self.vote.cast)
        if self._config.retention_days:
            tasks.every(RETENTION_SECONDS, self.expire)

    async def hand_over(self) -> None:
        """No other node knows which tournaments this one has yet to copy."""
        if self._shared and self._listed and self._uncopied:
            with suppress(Unavailable):
                await self.copy()

    async def stop(self) -> None:
        if self._shared:
            await self.vote.withdraw()

    def on_tournament_changed(self, code: str) -> None:
        if self._copies:
            self._uncopied.add(code)

    async def copy(self) -> None:
        """Matches go first, so that the archive has the tables that a tournament counts."""
        assert self.archiver
        await self.archiver.follow()
        if not self._copies:
            return
        if not self._listed:
            # A node may have stopped before it had copied some.
            with suppress(Resharding):
                self._uncopied.update(await self._redis.codes(TOURNAMENTS))
                self._listed = True
        codes, self._uncopied = self._uncopied, set()
        try:
            await self._copies.copy(codes)
        except Unavailable:
            self._uncopied |= codes
            raise

    async def recount(self) -> None:
        await recount_if_asked(self._shards, self._rebuild)

    async def move(self) -> None:
        """Takes out of Redis the matches that ended `archive_after` seconds ago."""
        assert self.archiver
        by = self._clock() - round(self._config.archive_after * 1000)
        moved = await self.archiver.move_ended(max(by, 0), self._projected)
        if moved >= MANY_MATCHES and not self._shared:
            await purge_files(self._shards)

    async def expire(self) -> None:
        """Deletes the logs of matches and tournaments that are older than the retention."""
        own = self._config.retention_days
        days = await self.vote.outcome() if self._shared else own
        if days != own:
            log.warning("retention_held", cause="another node keeps logs for longer")
        if not days:
            return
        by = self._clock.trusted() - days * DAY_MS
        drop_copies = self._archive.drop_tournaments if self._archive else None
        await self._tournaments.expire(by, drop_copies)
        await self._retention.expire(by, self._projected)

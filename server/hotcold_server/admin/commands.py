"""Each admin command, given the parts of a store that it uses."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.admin.dump import dump
from hotcold_server.admin.finding import Finder
from hotcold_server.admin.forget import erase_from_matches
from hotcold_server.admin.importer import Importer
from hotcold_server.admin.rebuild import rebuild
from hotcold_server.admin.tournaments import TournamentAdmin
from hotcold_server.admin.walk import Progress, Walk
from hotcold_server.archive.archive import Archive, why_out_of_reach
from hotcold_server.archive.archiver import Archiver
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.players.bans import Bans
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import Indexes
from hotcold_server.storage import Store
from hotcold_server.store.deleted import LogDeleted, is_deleted
from hotcold_server.store.journal import match_journal
from hotcold_server.store.match_logs import MATCHES, remains_of
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TournamentStore


class Admin:
    def __init__(
        self,
        store: Store,
        progress: Progress = lambda *_: None,
        clock: Callable[[], int] | None = None,
    ) -> None:
        shards, archive = store.shards, store.archive
        clock = Clock(clock) if clock else store.clock
        self._store, self._clock = store, clock
        self._events = events = ArchivingStore(shards, archive)
        self._rewriter = Rewriter(shards)
        self._records, self._indexes = Records(shards), Indexes(shards)
        self._archiver = (
            Archiver(archive, events, self._indexes, match_journal(shards), clock)
            if archive
            else None
        )
        self._tournaments = TournamentAdmin(events, self._rewriter, TournamentStore(shards), clock)
        self.walk = Walk(events, progress)

    @property
    def damaged(self) -> list[str]:
        """The matches and tournaments that were passed over."""
        return [*self.walk.damaged, *self._tournaments.damaged]

    async def dump(self, file: BinaryIO) -> tuple[int, int]:
        await self.reach_archive()
        return await dump(self.walk, self._tournaments, Bans(self._store.shards), file)

    async def rebuild(self) -> int:
        await self.reach_archive()
        return await rebuild(self._records, self.walk, self._clock())

    def importer(self) -> Importer:
        return Importer(self._store, self._events, self._archiver, self._tournaments, self._clock())

    async def find(self, search: str, most: int, live_only: bool = False) -> list[MatchSummary]:
        archive = None if live_only else await self.reach_archive()
        finder = Finder(self._events, self._indexes, archive, self._clock())
        return await finder.find(search, most, live_only)

    async def forget(self, player: str) -> int | None:
        """Says in how many matches the name was erased, or None if it was nowhere."""
        await self.reach_archive()
        # Found before anything changes, because a search refuses while a slot is moving.
        tournaments = await self._tournaments.codes()
        erased, newer = await erase_from_matches(
            self._events, self._rewriter, self._archiver, self.walk, player
        )
        if found := erased or await self._records.has_name(player):
            await self._records.erase_name(player, self._clock())
        found = await self._tournaments.forget(player, tournaments) or found
        # Also if it was nowhere: an earlier run may have stopped just short of this.
        await self._purge_files()
        if newer:
            raise OSError(
                f"The name is still in {', '.join(newer)}, which only a newer hotcold can read. "
                "Run this again with that one."
            )
        return erased if found else None

    async def delete(self, codes: Sequence[str]) -> list[str]:
        """Gives the codes that it found. Running it again finishes a run that broke off."""
        await self.reach_archive()
        now, matches, tournaments = self._clock(), [], []
        for code in codes:
            if is_tournament_code(code):
                tournaments += [code] if await self._tournaments.delete(code) else []
            elif await self._rewriter.delete(MATCHES.stream(code), LogDeleted(code, 1, now)):
                matches.append(code)
        if matches:
            # Redis first, so that no node copies them again. One that is at it now may be making
            # a data folder's archive, so it is too late to ask whether there is one.
            if archive := self._store.archive:
                await archive.snapshot()
                await archive.delete(matches)
            # A best score or a streak cannot be taken back, only counted again.
            await self.rebuild()
        if matches or tournaments:
            await self._purge_files()
        return matches + tournaments

    async def deleted_already(self, codes: Sequence[str]) -> list[str]:
        """Those of these matches that an operator has deleted. Their remains stay in Redis."""
        logs = self._events.logs(codes, archived=False)
        firsts = [raw async for raw in logs if isinstance(raw, RawLog) and raw.payloads]
        stubs = (raw for raw in firsts if is_deleted(raw.payloads[0]))
        return [raw.code for raw in stubs if remains_of(raw).summary is None]

    async def adopt_archive(self) -> tuple[int, list[str]]:
        """Makes Redis agree with the archive as it is. Says how many matches that has, and which
        of those that Redis had sent to an archive it lacks."""
        archive = self._store.archive
        if archive is None:
            raise OSError("Name the archive to adopt, with --archive.")
        # Before the archive is read, so that a match which moves meanwhile is not taken for lost.
        marked = await archive.markers.codes()
        kept = await archive.adopt(replace=True)
        await archive.markers.unmark(marked - kept)
        return len(kept), sorted(marked - kept - set(await self._events.codes()))

    async def reach_archive(self) -> Archive | None:
        """The archive, if the store has begun one. It refuses work that would miss some matches."""
        archive = self._store.archive
        if fault := await why_out_of_reach(archive, self._store.shards):
            raise OSError(fault)
        return archive if archive and await archive.in_use() else None

    async def _purge_files(self) -> None:
        await self._rewriter.purge_files()
        if archive := await self.reach_archive():
            await archive.purge()

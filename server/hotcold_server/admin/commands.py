"""Each admin command, given the parts of a store that it uses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import BinaryIO

from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.admin.dump import dump
from hotcold_server.admin.finding import Finder
from hotcold_server.admin.forget import ALWAYS, Eraser
from hotcold_server.admin.importer import Importer
from hotcold_server.admin.logs import category_of, created_at, decoded, raw_logs
from hotcold_server.admin.rebuild import rebuild
from hotcold_server.admin.walk import Progress, Walk
from hotcold_server.archive.archive import Archive, why_out_of_reach
from hotcold_server.archive.archiver import Archiver
from hotcold_server.archive.ownership import MEMORY
from hotcold_server.archive.recovery.recovery import Recovery
from hotcold_server.archive.recovery.tournaments import TournamentCopies
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.store import read_logs
from hotcold_server.eventsourcing.stream import EMPTY
from hotcold_server.players.erasures import Erasures
from hotcold_server.players.names import Names
from hotcold_server.records.generations import Generations
from hotcold_server.records.marks import delete_marks
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.purging import purge_files
from hotcold_server.storage import Store
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.erasing import Erasing
from hotcold_server.store.journal import match_journal
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore


class Admin:
    def __init__(
        self,
        store: Store,
        progress: Progress = lambda *_: None,
        clock: Callable[[], int] | None = None,
    ) -> None:
        self.shortfalls: list[str] = []
        """A sentence for each thing that a command has left undone. It has done the rest."""
        self.erased_tournaments = 0
        self._shards, archive = store.shards, store.archive
        self._store, self._progress = store, progress
        self._clock = Clock(clock) if clock else store.clock
        self._events = ArchivingStore(self._shards, archive)
        self._indexes, self._erasures = Indexes(self._shards), Erasures(self._shards)
        self._names = Names(self._shards)
        self._archiver, self._copies = None, None
        if archive:
            journal = match_journal(self._shards)
            self._archiver = Archiver(archive, self._events, self._indexes, journal, self._clock)
            if archive.ownership.owner != MEMORY:
                self._copies = TournamentCopies(archive, self._shards, self._events.redis)

    async def dump(self, file: BinaryIO) -> tuple[int, int]:
        await self.reach_archive()
        written = await dump(walk := self._walk(), self._shards, file)
        self._note_damaged(walk, "The dump lacks")
        return written

    async def tournaments_expired_until(self) -> int:
        return await TournamentStore(self._shards).expired_until()

    async def rebuild(self) -> int:
        await self.reach_archive()
        counted = await rebuild(self._shards, walk := self._walk(), self._clock)
        self._note_damaged(walk, "The records do not count")
        return counted

    def importer(self) -> Importer:
        return Importer(self._store, self._events, self._archiver, self._repeat, self._clock())

    async def find(self, search: str, most: int, live_only: bool = False) -> list[MatchSummary]:
        archive = None if live_only else await self.reach_archive()
        finder = Finder(self._events, self._indexes, archive, self._names, self._clock())
        found = await finder.find(search, most, live_only)
        if finder.unreadable:
            self.shortfalls.append(
                "These were not searched, being damaged or from a newer hotcold: "
                f"{', '.join(sorted(finder.unreadable))}."
            )
        return found

    async def forget(self, player: str) -> int | None:
        """Says from how many matches the name was erased, or None if the id is unknown here."""
        await self.reach_archive()
        if named_at := await self._names.given_at(player):
            # First, or a seat taken during the search would put the stored name in a new log.
            await self._note_forgotten({player: max(self._clock(), named_at)})
        records, eraser = Records(self._shards), await self._erase({player: ALWAYS})
        known = eraser.theirs or await records.has_name(player)
        if not (known or player in await self._erasures.all()):
            return None
        now = max([self._clock(), named_at or 0, *eraser.theirs.values()])
        await records.erase_name(player, now)
        await self._note_forgotten({player: now})
        # Even with nothing left to erase, since an earlier run may have failed to clear them.
        await self._clear_disks()
        self.erased_tournaments = sum(map(is_tournament_code, eraser.changed))
        return len(eraser.changed) - self.erased_tournaments

    async def delete(self, codes: Sequence[str]) -> list[str]:
        """Gives the codes that it found. Running it again finishes a run that broke off."""
        await self.reach_archive()
        if found := await self._delete(dict.fromkeys(codes, self._clock())):
            if not all(map(is_tournament_code, found)):
                # A best score or a streak cannot be taken back, only counted again.
                await self.rebuild()
            await self._clear_disks(found)
        return found

    async def deleted_already(self, codes: Sequence[str]) -> list[str]:
        """Those of these that an operator has deleted. Their remains stay in Redis."""
        deleted = []
        for code in codes:
            raw = await anext(read_logs(self._events.redis, category_of(code), [code]))
            with suppress(Damaged, Newer):
                deleted += [code] if (log := await decoded(raw)) and not created_at(log) else []
        return deleted

    async def adopt_archive(self) -> tuple[int, list[str]]:
        """Takes the archive over as it is. Says how many matches it has, and which of those that
        Redis had sent to an archive it lacks."""
        archive = self._store.archive
        if archive is None:
            raise OSError("Name the archive to adopt, with --archive.")
        adopted = await Recovery(archive, self._shards, self._clock).adopt()
        await self._note_forgotten(forgotten := await self._erasures.all())
        # An archive from an older backup may have names that have been erased since.
        erased = adopted.has_older_logs and forgotten and (await self._erase(forgotten)).changed
        if self._copies:
            await self._copies.copy(await self._tournaments(), thorough=True)
        lost = sorted(adopted.lacking - set(await self._events.codes()))
        # While matches are lost, the records are all that is left of them until a dump is imported.
        if not lost and archive.ownership.owner != MEMORY:
            await self.rebuild()
        if erased or adopted.had_deleted_matches or (self._copies and self._copies.replaced):
            await self._clear_disks()
        return adopted.matches, lost

    async def reach_archive(self) -> Archive | None:
        """The archive, if the store has begun one. It refuses work that would miss some matches."""
        archive = self._store.archive
        if fault := await why_out_of_reach(archive, self._shards):
            raise OSError(fault)
        return archive if archive and await archive.in_use() else None

    async def _repeat(self, erasures: Erasing, deletions: Mapping[str, int]) -> None:
        """Erases and deletes what a dump's store had, since this one may have older copies."""
        done = await self._erasures.all()
        erasing = {player: at for player, at in erasures.items() if at > done.get(player, 0)}
        had_a_name = await self._names.erase(erasures)
        erased = erasing and (await self._erase(erasing)).changed
        deleted = await self._delete(await self._still_stored(deletions))
        if erased or deleted:
            await self.rebuild()
        if erased or deleted or had_a_name:
            await self._clear_disks(deleted)
        # Last, so that a second import finishes one that broke off.
        await self._note_forgotten(erasing)
        await Generations(self._shards, self._clock).drop_unread()

    async def _still_stored(self, deletions: Mapping[str, int]) -> dict[str, int]:
        """Those of these deleted games that this store has. The others' codes are marked taken."""
        logs, stored = raw_logs(self._events, list(deletions)), {}
        for code, at in deletions.items():
            with suppress(Damaged, Newer):
                if (log := await decoded(await anext(logs))) is None:
                    remains = LogDeleted(code, 1, at)
                    await self._events.append(category_of(code).stream(code), EMPTY, [remains])
                # A game that began after the deletion is another one with the same code.
                elif (began := created_at(log)) and began <= at:
                    stored[code] = at
        return stored

    async def _erase(self, erasing: Erasing) -> Eraser:
        eraser = Eraser(self._shards, self._events, self._archiver, erasing)
        # All of them, since an earlier run may have erased what shows that one was theirs.
        tournaments = await self._tournaments() if self._copies else set()
        await eraser.run(walk := self._walk())
        if self._copies:
            await self._copies.copy({*tournaments, *filter(is_tournament_code, eraser.theirs)})
        self._note_damaged(walk, "The name may still be in")
        if eraser.newer:
            self.shortfalls.append(
                f"The name is still in {', '.join(sorted(eraser.newer))}, which only a newer "
                "hotcold can read. Run this again with that one."
            )
        return eraser

    async def _tournaments(self) -> set[str]:
        """Those that either store has."""
        archive = await self.reach_archive()
        copied = await archive.tournaments() if archive else ()
        return {*await self._events.redis.codes(TOURNAMENTS), *copied}

    async def _note_forgotten(self, erasing: Erasing) -> None:
        """Each store keeps a note, in case the other goes back in time."""
        if erasing and (archive := self._store.archive):
            await archive.note_forgotten(erasing)
        for player, at in erasing.items():
            await self._erasures.add(player, at)
        # After the note, which keeps a browser from handing its saved name over again.
        await self._names.erase(erasing)

    async def _delete(self, deletions: Mapping[str, int]) -> list[str]:
        rewriter, found = Rewriter(self._shards), []
        for code, at in deletions.items():
            if await rewriter.delete(category_of(code).stream(code), LogDeleted(code, 1, at)):
                found.append(code)
                if is_tournament_code(code):
                    await TournamentStore(self._shards).drop_all_but_the_stream(code)
        # Redis went first, so that no node copies them again.
        if found and (archive := self._store.archive):
            await archive.delete({code: deletions[code] for code in found})
        return found

    async def _clear_disks(self, deleted: Sequence[str] = ()) -> None:
        # Only now that no history has these matches, so that no chart judges them again.
        await delete_marks(self._shards, set(deleted))
        # What a killed rewrite or rebuild has left in Redis has names too.
        await Rewriter(self._shards).drop_drafts()
        await Generations(self._shards, self._clock).drop_unread()
        if failures := await purge_files(self._shards):
            self.shortfalls.append(
                f"It is served no more, but may still be on disk: {'; '.join(failures)}. Allow or "
                "mend that, and run this again."
            )
        if archive := await self.reach_archive():
            await archive.purge()

    def _walk(self) -> Walk:
        return Walk(self._events, self._progress)

    def _note_damaged(self, walk: Walk, lead: str) -> None:
        if codes := " ".join(sorted(walk.damaged)):
            self.shortfalls.append(
                f"{lead} these damaged logs: {codes}. `hotcold admin delete` removes them."
            )

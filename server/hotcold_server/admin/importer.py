"""Adds to a store what it lacks of a dump.

What an operator has erased or deleted stays so, whether it is the store or the dump that knows of
it. Nothing else that the store can read is ever changed.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import MatchCreated
from hotcold_server.admin.dump import Banned, Deleted, Forgotten, Name
from hotcold_server.admin.dump_reader import Dumped
from hotcold_server.admin.logs import (
    AnyLog,
    category_of,
    code_of,
    created_at,
    decoded,
    directory_entries,
    folded,
    raw_logs,
)
from hotcold_server.archive.archiver import MANY_MATCHES, Archiver
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.config import Config
from hotcold_server.errors import Damaged, Moved, Newer
from hotcold_server.eventsourcing.journal import START
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.eventsourcing.store import pages
from hotcold_server.eventsourcing.stream import EMPTY, PAGE, Log, RawLog, Version, version_after
from hotcold_server.matches.listings import index_entry
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.players.bans import Bans
from hotcold_server.players.directory import Directory, Entry
from hotcold_server.players.erasures import Erasures
from hotcold_server.players.names import Names
from hotcold_server.records.projection import RecordsProjection, seat_records
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import EXPIRED, IndexEntry, Indexes
from hotcold_server.redis.purging import purge_files
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.storage import Store
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.erasing import Stored, entries_of, without_names
from hotcold_server.store.journal import match_journal
from hotcold_server.store.match_logs import MATCHES
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.seat_records import SeatRecord
from hotcold_server.store.tournament_logs import TournamentStore

EVENTS_PER_BATCH = 5_000

Repeat = Callable[[Mapping[str, int], Mapping[str, int]], Awaitable[None]]
"""Repeats a dump's erasures and deletions in the store: each player or code, with its time."""


class Importer:
    """The importer counts the records itself, and archives what is old as it goes, so that Redis
    need never hold a whole dump. Other projections get the matches when a node next runs."""

    def __init__(
        self,
        store: Store,
        events: ArchivingStore,
        archiver: Archiver | None,
        repeat: Repeat,
        now: int,
    ) -> None:
        self.outcomes: Counter[str] = Counter()
        """How many were "imported", "already there" or "deleted"; of tournaments, with that word
        in front."""
        self.clashes: list[str] = []
        """Codes that the store has for another game, for this one played differently, or for a
        log that it cannot read."""
        self.banned: list[str] = []
        """The players whom the dump bans and the store did not."""
        self._shards = shards = store.shards
        self._events, self._archiver, self._repeat = events, archiver, repeat
        self._records, self._journal = Records(shards), match_journal(shards)
        projection = RecordsProjection(self._records)
        self._projections = Projections(
            MATCHES, [projection], events, Indexes(shards), self._journal, Tasks()
        )
        self._now, self._own_redis, self._moved = now, not store.shared, 0
        self._erasures: dict[str, int] = {}
        self._deletions: dict[str, int] = {}

    async def add(self, parts: Iterator[Dumped]) -> None:
        try:
            while await self._add_next(parts):
                pass
        except ValueError:
            await self._finish()
            raise
        await self._finish()

    async def _add_next(self, parts: Iterator[Dumped]) -> bool:
        batch: list[Dumped] = []
        try:
            batch.extend(_take_events(parts, EVENTS_PER_BATCH))
        finally:
            # The parts before a break in the file are good.
            old = await self._add_batch(batch)
        any_taken = bool(batch)
        # Dropped first, since the archiver reads the logs again and one may be very long.
        batch.clear()
        # A store from hotcold 0.1 has no journal. Asking for its end makes one from the matches in
        # Redis, so that must come before any of them moves to the archive.
        if self._archiver and await self._journal.end() != START:
            self._moved += len(await self._archiver.move(old))
        return any_taken

    async def _finish(self) -> None:
        await self._repeat(self._erasures, self._deletions)
        if self._moved >= MANY_MATCHES and self._own_redis:
            await purge_files(self._shards)

    async def _add_batch(self, parts: list[Dumped]) -> list[str]:
        """Gives the matches that are old enough for the archive."""
        erased, logs = await Erasures(self._shards).all(), []
        names = []
        for part in parts:
            if isinstance(part, Banned):
                self.banned += [part.player] * await Bans(self._shards).add(part.player)
            elif isinstance(part, Name):
                names.append((part.player, part.at, part.name))
            elif isinstance(part, Forgotten):
                self._erasures[part.player] = part.at
            elif isinstance(part, Deleted):
                self._deletions[part.code] = part.at
            else:
                logs.append(without_names(part, erased))
        await Names(self._shards).restore(names)
        await self._add_logs(logs)
        by = self._now - round(Config().archive_after * 1000)
        return [code_of(log) for log in logs if _is_old(log, by)]

    async def _add_logs(self, logs: list[Stored]) -> None:
        stored = raw_logs(self._events, [*map(code_of, logs)])
        lacking, seats, entries = [], list[SeatRecord](), list[Entry]()
        for log in logs:
            raw = await anext(stored)
            try:
                held = await decoded(raw)
            except (Damaged, Newer) as refusal:
                if isinstance(refusal, Damaged) and await self._mend(log):
                    seats += _seats(log)
                else:
                    self.clashes.append(code_of(log))
                continue
            assert isinstance(raw, RawLog)
            if isinstance(held, LogDeleted) and not held.summary:
                self._count(log, "deleted")
            elif held and not _is_same_game(held, log):
                self.clashes.append(code_of(log))
                continue
            elif isinstance(held, LogDeleted) and isinstance(log, Log) and log.state.ended:
                await self._put_back(log, held, raw.version)
            elif isinstance(held, LogDeleted) or (
                held and len(held.events) >= len(entries_of(log))
            ):
                self._count(log, "already there")
                # Redis may have lost the records, and the archive kept the match.
                seats += _seats(held)
                entries += directory_entries(held, self._now)
            else:
                lacking.append((log, raw.version, held))
                entries += directory_entries(log, self._now)
                # Results that the retention left have no log for a projection to read.
                seats += log.seats if isinstance(log, LogDeleted) else ()
            await self._keep_daily_number(log)
        await self._records.count(seats, await self._records.generations())
        added = [log for log in await asyncio.gather(*(self._append(*a) for a in lacking)) if log]
        await Directory(self._shards).write(entries)
        await self._projections.outbox.relay(
            [(log.match, version_after(EMPTY, log)) for log in added if isinstance(log, LogDeleted)]
        )
        await self._projections.apply_now([log for log in added if isinstance(log, Log)])

    async def _append(self, log: Stored, version: Version, held: AnyLog | None) -> Stored | None:
        """Gives the log as it is now stored, if that has ended a match."""
        stream, had = category_of(code_of(log)).stream(code_of(log)), held.events if held else []
        events, index = entries_of(log)[len(had) :], self._index_entry(log)
        for start in range(0, len(events), EVENTS_PER_BATCH):
            page = events[start : start + EVENTS_PER_BATCH]
            whole = start + len(page) == len(events)
            if not await self._events.append(stream, version, page, index if whole else None):
                self.clashes.append(stream.code)
                return None
            version = version_after(version, page[-1])
        self._count(log, "imported")
        if isinstance(log, LogDeleted):
            return log
        # The store's own events may lack names that the dump's have.
        state = folded(stream.code, [*had, *events]) if had else log.state
        if isinstance(state, Match):
            return Log([*had, *events], state, version) if state.ended else None
        if state.seq > PAGE:
            await TournamentStore(self._shards).snapshots.save(stream, version, state)
        return None

    def _index_entry(self, log: Stored) -> IndexEntry:
        """What is unfinished is woken at once, and the node that does it sets the true time."""
        if isinstance(log, LogDeleted):
            return IndexEntry(ended_at=EXPIRED)
        if isinstance(log.state, Match):
            return index_entry(log.state, self._now, just_ended=True)
        return IndexEntry(self._now)

    async def _put_back(self, log: AnyLog, held: LogDeleted, version: Version) -> None:
        """Gives back a log that the retention deleted, less the names erased from its results."""
        assert held.summary
        erased = {seat.player: self._now for seat in held.summary.players if seat.name == FORGOTTEN}
        stream, events = MATCHES.stream(held.match), entries_of(without_names(log, erased))
        if await Rewriter(self._shards).rewrite(stream, version, events, log.state.ended.at):
            self._count(log, "imported")
        else:
            self.clashes.append(held.match)

    async def _mend(self, log: Stored) -> bool:
        """Puts a finished match in the place of its damaged log. An open one may lack moves."""
        if not (isinstance(log, Log) and isinstance(log.state, Match) and log.state.ended):
            return False
        stream, version = MATCHES.stream(log.state.code), EMPTY
        try:
            async for page in pages(self._events.redis, stream):
                version = page.version
        except Moved as moved:
            version = moved.version
        except Damaged:
            return False
        rewriter = Rewriter(self._shards)
        if mended := await rewriter.rewrite(stream, version, log.events, log.state.ended.at):
            self._count(log, "imported")
        return mended

    async def _keep_daily_number(self, log: Stored) -> None:
        if isinstance(log, Log) and isinstance(log.state, Match):
            until, hidden = log.state.created.sealed_until, log.state.created.hidden
            if until and until > self._now and hidden and hidden.secret is not None:
                await Lobby(self._shards).daily_secret(until // DAY_MS - 1, hidden.secret)

    def _count(self, log: Stored, outcome: str) -> None:
        self.outcomes["tournaments " * (category_of(code_of(log)) is not MATCHES) + outcome] += 1


def _take_events(parts: Iterator[Dumped], most: int) -> Iterator[Dumped]:
    """The next parts, up to the one that brings them to about `most` events."""
    while most > 0 and (part := next(parts, None)):
        most -= len(part.events) if isinstance(part, Log) else 25
        yield part


def _is_old(log: Stored, by: int) -> bool:
    if isinstance(log, LogDeleted):
        return True
    return isinstance(log.state, Match) and log.state.ended is not None and log.state.at <= by


def _seats(log: Stored) -> Sequence[SeatRecord]:
    if isinstance(log, LogDeleted):
        return log.seats
    return [*seat_records([log.state])] if isinstance(log.state, Match) and log.state.ended else ()


def _is_same_game(ours: Stored, theirs: Stored) -> bool:
    """Whether one log begins with the other. Names may differ: one may have been erased."""
    if isinstance(ours, LogDeleted) or isinstance(theirs, LogDeleted):
        return created_at(ours) == created_at(theirs)
    pairs = zip(ours.events, theirs.events, strict=False)
    return all(_nameless(one) == _nameless(other) for one, other in pairs)


def _nameless(event: Any) -> Any:
    if isinstance(event, MatchCreated):
        return replace(event, room=None, hidden=event.hidden and replace(event.hidden, guests=()))
    return replace(event, name="") if hasattr(event, "name") else event

"""Adds to a store what it lacks of a dump. It never changes an event that the store has."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Event, MatchCreated
from hotcold_server.admin.dump import Ban, Dumped, TournamentLines
from hotcold_server.admin.tournaments import TournamentAdmin
from hotcold_server.archive.archiver import MANY_MATCHES, Archiver
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.config import Config
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.journal import START
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.eventsourcing.stream import EMPTY, Log, RawLog, Version, version_after
from hotcold_server.matches.listings import index_entry
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.players.bans import Bans
from hotcold_server.records.projection import RecordsProjection
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import EXPIRED, IndexEntry, Indexes
from hotcold_server.storage import Store
from hotcold_server.store.deleted import LogDeleted, is_deleted
from hotcold_server.store.journal import match_journal
from hotcold_server.store.match_logs import MATCHES, MatchLog, summary_of
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.tasks import Tasks

EVENTS_PER_BATCH = 5_000


class Importer:
    """It counts the records itself, and archives what is old as it goes, so that Redis need never
    hold the whole of a dump. Other projections get the matches from the next node."""

    def __init__(
        self,
        store: Store,
        events: ArchivingStore,
        archiver: Archiver | None,
        tournaments: TournamentAdmin,
        now: int,
    ) -> None:
        self.outcomes: Counter[str] = Counter()
        self.clashes: list[str] = []
        """Codes that the store has for another game, or for this one played differently."""
        shards = store.shards
        self._events, self._archiver, self._tournaments = events, archiver, tournaments
        self._lobby, self._bans, self._records = Lobby(shards), Bans(shards), Records(shards)
        self._journal, self._rewriter = match_journal(shards), Rewriter(shards)
        self._projections = Projections(
            MATCHES,
            [RecordsProjection(self._records)],
            events,
            Indexes(shards),
            self._journal,
            Tasks(),
        )
        self._now, self._own_redis, self._moved = now, not store.shared, 0

    async def add(self, parts: Iterator[Dumped]) -> None:
        while True:
            batch: list[Dumped] = []
            try:
                batch.extend(_take_events(parts, EVENTS_PER_BATCH))
            finally:
                # The parts before a break in the file are good.
                old = await self._add_batch(batch)
            if not batch:
                break
            # Let go first, since the move reads the logs again and one may be very long.
            batch.clear()
            await self._move(old)
        if self._moved >= MANY_MATCHES and self._own_redis:
            await self._rewriter.purge_files()

    async def _add_batch(self, parts: list[Dumped]) -> list[str]:
        """Gives the matches that are old enough for the archive."""
        logs = [part for part in parts if isinstance(part, Log)]
        results = [part for part in parts if isinstance(part, LogDeleted)]
        await self._add_logs(logs)
        await self._add_results(results)
        for part in parts:
            if isinstance(part, Ban):
                await self._bans.add(part.player)
            elif isinstance(part, TournamentLines):
                outcome = await self._tournaments.add(part.code, part.lines)
                self.outcomes[f"tournaments {outcome}"] += 1
                self.clashes += [part.code] if outcome == "clash" else []
        by = self._now - Config().archive_after * 1000
        old = [log.state.code for log in logs if log.state.ended and log.state.at <= by]
        return [*old, *(remains.match for remains in results)]

    async def _move(self, codes: list[str]) -> None:
        # A store of hotcold 0.1 gets its journal here, from the matches that are still in Redis.
        if self._archiver and await self._journal.end() != START:
            self._moved += len(await self._archiver.move(codes))

    async def _add_logs(self, logs: list[MatchLog]) -> None:
        stored = self._events.logs([log.state.code for log in logs])
        lacking = []
        for log in logs:
            raw = await anext(stored)
            if isinstance(raw, RawLog) and raw.payloads and is_deleted(raw.payloads[0]):
                await self._put_back(log, raw)
            elif isinstance(raw, Damaged) or not await _is_same_game(raw, log):
                self.clashes.append(log.state.code)
            elif len(raw.payloads) >= len(log.events):
                self.outcomes["already there"] += 1
            else:
                lacking.append((log, raw.version, log.events[len(raw.payloads) :]))
        added = await asyncio.gather(*(self._append(*each) for each in lacking))
        await self._projections.apply_now([log for log in added if log and log.state.ended])

    async def _append(
        self, log: MatchLog, expected: Version, events: Sequence[Event]
    ) -> MatchLog | None:
        state = log.state
        # An unfinished match is woken at once, and the node that does it sets the true time.
        just_ended = bool(state.ended and state.ended.seq >= events[0].seq)
        index = index_entry(state, self._now, just_ended)
        if not await self._events.append(MATCHES.stream(state.code), expected, events, index):
            self.clashes.append(state.code)
            return None
        self.outcomes["imported"] += 1
        await self._keep_daily_number(state)
        return log._replace(version=version_after(expected, events[-1])) if just_ended else None

    async def _put_back(self, log: MatchLog, raw: RawLog) -> None:
        """Gives back a log that the retention deleted. One that an operator deleted stays so."""
        state, began = log.state, await self._creation_time(raw)
        if began is None:
            self.outcomes["deleted"] += 1
        elif began != state.created.at:
            self.clashes.append(state.code)
        elif state.ended is None:
            self.outcomes["already there"] += 1
        elif await self._rewriter.rewrite(
            MATCHES.stream(state.code), raw.version, log.events, state.ended.at
        ):
            self.outcomes["imported"] += 1
        else:
            self.clashes.append(state.code)

    async def _add_results(self, results: list[LogDeleted]) -> None:
        stored = self._events.logs([remains.match for remains in results])
        lacking = []
        for remains in results:
            raw = await anext(stored)
            assert remains.summary
            if isinstance(raw, RawLog) and not raw.payloads:
                lacking.append(remains)
            elif (began := await self._creation_time(raw)) is None:
                self.outcomes["deleted"] += 1
            elif began == remains.summary.created_at:
                self.outcomes["already there"] += 1
            else:
                self.clashes.append(remains.match)
        # Counted first: once they are stored, a second run passes over them.
        seats = (seat for remains in lacking for seat in remains.seats)
        await self._records.count(seats, await self._records.generations())
        index = IndexEntry(ended_at=EXPIRED)
        appends = (
            self._events.append(MATCHES.stream(one.match), EMPTY, [one], index) for one in lacking
        )
        ends = []
        for remains, accepted in zip(lacking, await asyncio.gather(*appends), strict=True):
            if accepted:
                self.outcomes["imported"] += 1
                ends.append((remains.match, version_after(EMPTY, remains)))
            else:
                self.clashes.append(remains.match)
        await self._projections.outbox.relay(ends)

    async def _creation_time(self, raw: RawLog | Damaged) -> int | None:
        """Which game the store has under a code: 0 if unreadable, None if it was deleted."""
        try:
            if isinstance(raw, Damaged):
                raise raw
            summary = await summary_of(raw, self._now)
        except (Damaged, Newer):
            return 0
        return summary.created_at if summary else None

    async def _keep_daily_number(self, state: Match) -> None:
        until, hidden = state.created.sealed_until, state.created.hidden
        if until and until > self._now and hidden and hidden.secret is not None:
            await self._lobby.daily_secret(until // DAY_MS - 1, hidden.secret)


def _take_events(parts: Iterator[Dumped], most: int) -> Iterator[Dumped]:
    """The next parts, up to the one that brings them to about `most` events."""
    while most > 0 and (part := next(parts, None)):
        most -= len(part.events) if isinstance(part, Log) else 25
        yield part


async def _is_same_game(raw: RawLog, log: MatchLog) -> bool:
    """Whether one log begins with the other. Names may differ: one may have been erased."""
    try:
        held = await MATCHES.fold_log(raw)
    except (Damaged, Newer):
        return False
    pairs = zip(held.events if held else (), log.events, strict=False)
    return all(_nameless(ours) == _nameless(theirs) for ours, theirs in pairs)


def _nameless(event: Event) -> Event:
    if isinstance(event, MatchCreated):
        return replace(event, room=None, hidden=event.hidden and replace(event.hidden, guests=()))
    return replace(event, name="") if hasattr(event, "name") else event

"""Writes the directory entries that a node left unwritten when it died, and once for each store
those of the games that an older hotcold left."""

import asyncio
from contextlib import suppress

from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.clock import Clock
from hotcold_server.errors import Newer, Unavailable
from hotcold_server.matches.news import match_entries
from hotcold_server.matches.registry import Matches
from hotcold_server.players.directory import Directory, Entry
from hotcold_server.players.news import mark_of, marked_code, unmarking
from hotcold_server.redis import keys
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.tournament_logs import TournamentStore
from hotcold_server.tournaments.news import tournament_entries
from hotcold_server.tournaments.registry import Tournaments

SWEEP_SECONDS = 1
GRACE_MS = 1000
"""The node that made a mark gets this long to write its news."""
CONVERSION_WAIT_SECONDS = 2
_AT_ONCE = 20
_CONVERTED = keys.key(keys.LOBBY, "directory_filled")


class Mender:
    def __init__(
        self, shards: Shards, matches: Matches, tournaments: Tournaments, clock: Clock, tasks: Tasks
    ) -> None:
        self._shards, self._directory, self._indexes = shards, Directory(shards), Indexes(shards)
        self._matches, self._tournaments, self._clock = matches, tournaments, clock
        self._tasks, self._marked, self._converted = tasks, False, asyncio.Event()

    async def converted(self) -> None:
        """Waits a little for the first sweep, so that the first list after an upgrade is whole."""
        if not self._converted.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._converted.wait(), CONVERSION_WAIT_SECONDS)
            self._converted.set()

    def start(self) -> None:
        self._tasks.every(SWEEP_SECONDS, self._convert_and_sweep)

    async def _convert_and_sweep(self) -> None:
        if not self._marked:
            # A shard that is away must not keep the others' marks waiting.
            with suppress(Unavailable):
                await self._mark_older_games()
                self._marked = True
        await self.sweep()
        self._converted.set()

    async def sweep(self) -> None:
        await self._clock.ready()
        tried: set[str] = set()
        while marks := [*{*await self._indexes.due("news", self._clock() - GRACE_MS)} - tried]:
            tried.update(marks)
            for start in range(0, len(marks), _AT_ONCE):
                await asyncio.gather(*map(self._mend, marks[start : start + _AT_ONCE]))

    async def _mend(self, mark: str) -> None:
        """The mark stays for a later sweep, or a newer node, if this one cannot read the stream."""
        with suppress(Unavailable, Newer):
            await self._directory.write(await self._entries(marked_code(mark)))
            await self._shards.ask(*unmarking(mark))

    async def _entries(self, code: str) -> list[Entry]:
        try:
            if is_tournament_code(code):
                return tournament_entries(await self._tournaments.get(code).current())
            return match_entries(await self._matches.get(code).current(), everybody=True)
        except (Unavailable, Newer):
            raise
        except Refusal:
            return []

    async def _mark_older_games(self) -> None:
        if await self._shards.ask(keys.LOBBY, ("EXISTS", _CONVERTED)):
            return
        unfinished = await self._indexes.times("deadlines")
        codes = [*unfinished, *await TournamentStore(self._shards).ended()]
        marks: list[Call] = [
            (tag, ("ZADD", keys.index(tag, "news"), 0, mark_of(code, 0)))
            for code, tag in zip(codes, map(keys.partition, codes), strict=True)
        ]
        for start in range(0, len(marks), 1000):
            await self._shards.ask_all(marks[start : start + 1000], durable=True)
        await self._shards.ask(keys.LOBBY, ("SET", _CONVERTED, 1))

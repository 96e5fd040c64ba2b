"""The process manager: it opens a tournament's tables, and brings their results back.

A tournament and a match are two streams, and no append covers both. So the process manager keeps
no state and trusts no message. It reads what the tournament still lacks, and takes the next step:

    table_called   ->  open the match          ->  table_opened
    table_opened   ->  wait for the match's end ->  table_ended

Every step is safe to repeat. A table's match has a code derived from the table, so a second opening
finds the first. A tournament ignores a report on a table that has ended. Any number of nodes can
therefore do this at once, and each step has its effect exactly once.

Some node always does: the append that calls a table also sets the tournament's time to wake.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from hotcold_protocol.rules.decide import NOBODY, CloseTable
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.decide import (
    Decidable,
    PairRound,
    ReportEnded,
    ReportOpened,
)
from hotcold_protocol.rules.tournaments.state import Table, Tournament
from hotcold_protocol.rules.tournaments.systems.swiss import best_pairs, field_to_pair
from hotcold_protocol.rules.tournaments.tables import (
    between_bots,
    is_settled,
    table_opening,
    table_result,
)
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.events import TableResult, TournamentEvent
from hotcold_server.errors import Damaged, Unavailable
from hotcold_server.eventsourcing.aggregate import Aggregate
from hotcold_server.eventsourcing.store import EventStore, is_durable
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.tasks import Tasks
from hotcold_server.workers import Workers

TournamentAggregate = Aggregate[Tournament, Decidable, TournamentEvent]

LOOK_SECONDS = 0.5
"""How often a table's match is read. The node that ends it does not wait for that."""

_PAIRING = 0
"""Stands for the job of pairing a round. Every other job has the number of its table."""


class ProcessManager:
    """One tournament's. A job that fails just ends, and the next `carry_on` starts it again."""

    def __init__(
        self,
        tournament: TournamentAggregate,
        matches: Matches,
        opener: Opener,
        events: EventStore,
        workers: Workers,
        tasks: Tasks,
    ) -> None:
        self._tournament, self._matches, self._opener = tournament, matches, opener
        self._events, self._workers, self._tasks = events, workers, tasks
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._ends: dict[str, asyncio.Event] = {}

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def carry_on(self) -> None:
        """Starts a job for everything that the tournament is waiting for."""
        if state := self._tournament.history.state:
            for table in state.unfinished_tables:
                self._start(table.number, self._run_table)
            if field_to_pair(state):
                self._start(_PAIRING, self._pair_round)

    def on_match_ended(self, code: str) -> None:
        """Only a hint, which saves a wait."""
        if ended := self._ends.get(code):
            ended.set()

    async def _run_table(self, number: int) -> None:
        while state := self._tournament.history.state:
            table = state.tables.get(number)
            if table is None or table.result:
                return
            try:
                await self._step(state, table)
            except Damaged:
                # Nobody can play on there. The organiser can still have the table replayed.
                lost = TableResult("stopped" if table.set_aside else "forfeit")
                await self._tournament.execute(NOBODY, ReportEnded(table, lost))
                return

    async def _step(self, state: Tournament, table: Table) -> None:
        match = await self._read(table.code) if table.code else None
        if match is None:
            await self._open(state, table)
        elif match.ended:
            await self._wait_until_safe(self._matches.get(match.code).aggregate)
            result = table_result(table, match, between_bots(state, table))
            await self._tournament.execute(NOBODY, ReportEnded(table, result))
        elif table.set_aside or is_settled(match):
            await self._wait_until_safe(self._tournament)
            await self._matches.get(match.code).execute(NOBODY, CloseTable())
        else:
            await self._pause(match.code)

    async def _open(self, state: Tournament, table: Table) -> None:
        await self._wait_until_safe(self._tournament)
        opened = await self._opener.open(NOBODY, table_opening(state, table))
        match = opened.history.state
        assert match and match.created.table
        closes_at = match.created.at + match.created.table.wait_ms
        await self._tournament.execute(NOBODY, ReportOpened(table, match.code, closes_at))

    async def _read(self, code: str) -> Match | None:
        """None if a failover or an operator has taken the match away. It is then opened again."""
        try:
            return await self._matches.get(code).current()
        except Refusal as refusal:
            if refusal.code != "no_such_match":
                raise
        return None

    async def _wait_until_safe(self, source: Aggregate[Any, Any, Any]) -> None:
        """One stream must not act on an event that a failover could still take from the other."""
        if not await is_durable(self._events, source.stream, source.history.version):
            raise Unavailable("the replicas lack an event")

    async def _pause(self, code: str) -> None:
        ended = self._ends[code] = asyncio.Event()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await ended.wait()
        finally:
            del self._ends[code]

    async def _pair_round(self, _: int) -> None:
        while (state := self._tournament.history.state) and (field := field_to_pair(state)):
            pairs = await self._workers.run(best_pairs, field)
            await self._tournament.execute(NOBODY, PairRound(field, pairs))

    def _start(self, job: int, work: Callable[[int], Coroutine[Any, Any, None]]) -> None:
        if job not in self._jobs:
            self._jobs[job] = self._tasks.start(work(job))
            self._jobs[job].add_done_callback(lambda _: self._jobs.pop(job))

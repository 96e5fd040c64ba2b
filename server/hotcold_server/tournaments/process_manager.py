"""The process manager: it opens a tournament's tables, and brings their results back.

A tournament and a match are two streams, and no append covers both. So the process manager keeps
no state and trusts no message. It reads what the tournament still lacks, and takes the next step:

    table_called   ->  open the match                               ->  table_opened
    table_opened   ->  wait for its end, and tell it any verdict    ->  table_ended
    table_ruled    ->  close it if need be, and tell it the ruling  ->  table_ended

Every step is safe to repeat. A table's match has a code derived from the table, so a second opening
finds the first. A match ignores a verdict that it already has, and a tournament a second report.
Any number of nodes can therefore do this at once, and each step has its effect exactly once.

Some node always does: the append that calls a table also sets the tournament's time to wake.

An own-pace table can be open for weeks, so no job waits for its end. The node that ends it reports
it. If that node dies first, the next look at the race finds the table, and so does the close.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from hotcold_protocol.rules.decide import NOBODY, CloseTable, LiftSeal
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.decide import (
    Decidable,
    PairRound,
    ReportEnded,
    ReportOpened,
)
from hotcold_protocol.rules.tournaments.running.absence import Outage, any_clock_ran_out
from hotcold_protocol.rules.tournaments.running.tables import (
    lost_result,
    own_result,
    should_close,
    table_opening,
    table_result,
    verdict_to_tell,
)
from hotcold_protocol.rules.tournaments.state import Table, Tournament
from hotcold_protocol.rules.tournaments.systems.swiss import best_pairs, field_to_pair
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_server.errors import Damaged, Deleted, Unavailable
from hotcold_server.eventsourcing.aggregate import Aggregate, Context
from hotcold_server.eventsourcing.store import is_durable
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.reports.making import accuracy_of
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.store.tournament_logs import OUTAGE_MS, TournamentStore

TournamentAggregate = Aggregate[Tournament, Decidable, TournamentEvent]

LOOK_SECONDS = 0.5
"""How often a table's match is read. The node that ends it does not wait for that."""
BEAT_SECONDS = 0.75
SEARCH_SECONDS = 5
"""How often an own-pace race that somebody looks at is searched for tables that have ended."""
OWN_TABLES_AT_ONCE = 8

_PAIRING = 0
"""Stands for the job of pairing a round. Every other job has the number of its table."""


class ProcessManager:
    """One tournament's. A job that fails just ends, and the next `carry_on` starts it again."""

    def __init__(
        self,
        tournament: TournamentAggregate,
        matches: Matches,
        opener: Opener,
        context: Context,
        store: TournamentStore,
        workers: Workers,
        tasks: Tasks,
    ) -> None:
        self._tournament, self._matches, self._opener = tournament, matches, opener
        self._events, self._clock, self._store = context.store, context.clock, store
        self._workers, self._tasks = workers, tasks
        self._next_beat = self._next_search = 0.0
        self._turns = asyncio.Semaphore(OWN_TABLES_AT_ONCE)
        self._maybe_ended: set[str] = set()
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
            for table in state.tables.values() if self._maybe_ended else ():
                if table.code in self._maybe_ended:
                    self._start(table.number, self._run_table)
            if field_to_pair(state):
                self._start(_PAIRING, self._pair_round)

    def on_match_ended(self, match: Match) -> None:
        """Only a hint, which saves a wait."""
        if match.own_pace:
            self._maybe_ended.add(match.code)
            self.carry_on()
        elif ended := self._ends.get(match.code):
            ended.set()

    async def search(self) -> None:
        """Finds the own-pace tables whose end was never reported, and carries on."""
        state = self._tournament.history.state
        if state and state.own_pace and time.monotonic() >= self._next_search:
            self._next_search = time.monotonic() + SEARCH_SECONDS
            resting = [one.code for one in state.tables.values() if one.code and state.rests(one)]
            with suppress(Unavailable):
                self._maybe_ended |= await self._store.out_of_play(resting)
        self.carry_on()

    async def _run_table(self, number: int) -> None:
        while state := self._tournament.history.state:
            table = state.tables.get(number)
            if table is None:
                return
            hinted = table.code in self._maybe_ended
            self._maybe_ended.discard(table.code or "")
            if not table.unfinished or (state.rests(table) and not hinted):
                return
            try:
                await (self._own_step if state.own_pace else self._step)(state, table)
            except (Damaged, Deleted):
                await self._tournament.execute(NOBODY, ReportEnded(table, lost_result(table)))
                return
            except Unavailable:
                # Its players cannot reach the match either, so leave a gap in the heartbeat.
                self._next_beat = time.monotonic() + OUTAGE_MS / 1000
                raise

    async def _step(self, state: Tournament, table: Table) -> None:
        match = await self._read(table.code) if table.code else None
        if table.result and not (match and match.ended):
            # The match has been deleted since its end, so there is nothing to tell of the ruling.
            await self._tournament.execute(NOBODY, ReportEnded(table, table.result))
        elif match is None:
            await self._open(state, table)
        elif match.ended:
            await self._report(state, table, match)
        elif should_close(table, match, await self._outages(state, match)):
            await self._wait_until_safe(self._tournament)
            await self._matches.get(match.code).execute(NOBODY, CloseTable())
        else:
            if time.monotonic() >= self._next_beat:
                self._next_beat = time.monotonic() + BEAT_SECONDS
                await self._store.beat(state.code, self._clock())
            await self._pause(match.code)

    async def _own_step(self, state: Tournament, table: Table) -> None:
        """A table that an operator has deleted is not opened again: that would be a second try."""
        async with self._turns:
            match = await self._read(table.code, deleted_too=False) if table.code else None
            if match is None and not table.result:
                await self._open(state, table)
            elif match and not match.ended:
                if not state.rests(table):
                    await self._wait_until_safe(self._tournament)
                    await self._matches.get(match.code).execute(NOBODY, CloseTable())
            elif table.result:
                await self._wait_until_safe(self._tournament)
                if match:
                    await self._matches.get(match.code).execute(NOBODY, LiftSeal())
                await self._tournament.execute(NOBODY, ReportEnded(table, table.result))
            elif match:
                await self._wait_until_safe(self._matches.get(match.code).aggregate)
                marks = await self._workers.run(accuracy_of, match) if match.round else {}
                accuracy = next(iter(marks.values()), None)
                await self._tournament.execute(
                    NOBODY, ReportEnded(table, own_result(match, accuracy))
                )

    async def _report(self, state: Tournament, table: Table, match: Match) -> None:
        live = self._matches.get(match.code)
        await self._wait_until_safe(live.aggregate)
        result = table.result or table_result(table, match, await self._outages(state, match))
        # The match is told first, because the report is what ends the work on this table.
        verdict = verdict_to_tell(table, result, match)
        if verdict and not (match.verdict and match.verdict.as_of >= verdict.as_of):
            # Another node may have reported the table meanwhile, and then its result stands.
            latest = await self._tournament.current()
            if latest and latest.tables.get(table.number) == table:
                await self._wait_until_safe(self._tournament)
                await live.execute(NOBODY, verdict)
        else:
            await self._tournament.execute(NOBODY, ReportEnded(table, result))

    async def _outages(self, state: Tournament, match: Match) -> list[Outage]:
        if not any_clock_ran_out(match):
            return []
        now = self._clock()
        if match.ended:
            return await self._store.outages_until(state.code, match.code, match.ended.at, now)
        return await self._store.outages(state.code, now)

    async def _open(self, state: Tournament, table: Table) -> None:
        await self._wait_until_safe(self._tournament)
        # Nobody beats while no table is in play. That gap must end before this table begins.
        await self._store.beat(state.code, self._clock())
        opened = await self._opener.open(NOBODY, table_opening(state, table))
        match = opened.history.state
        assert match and match.created.table
        closes_at = match.created.sealed_until or match.created.at + match.created.table.wait_ms
        await self._tournament.execute(NOBODY, ReportOpened(table, match.code, closes_at))

    async def _read(self, code: str, deleted_too: bool = True) -> Match | None:
        """None if a failover, an operator or the retention has taken the match away."""
        try:
            return await self._matches.get(code).current()
        except Refusal as refusal:
            if refusal.code != "no_such_match" or (
                isinstance(refusal, Deleted) and not deleted_too
            ):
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

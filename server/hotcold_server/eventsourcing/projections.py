"""From the end of a stream to its projections: the outbox, the journal, and a runner for each."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from hotcold_server.eventsourcing.journal import Cursor, Journal
from hotcold_server.eventsourcing.outbox import FinishedLogs, OutboxRelay
from hotcold_server.eventsourcing.runner import (
    LEASED_POLL_SECONDS,
    Projection,
    ProjectionRunner,
    project,
)
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.eventsourcing.stream import Category, Log
from hotcold_server.redis.indexes import Indexes
from hotcold_server.runtime.tasks import Tasks


class Projections:
    def __init__(
        self,
        category: Category[Any, Any, Any],
        projections: Sequence[Projection],
        events: EventStore,
        indexes: Indexes,
        journal: Journal,
        tasks: Tasks,
    ) -> None:
        self._finished = finished = FinishedLogs(category, events, indexes)
        self.runners = {
            one.name: ProjectionRunner(one.name, journal, partial(project, one, finished.load))
            for one in projections
        }
        self.outbox = OutboxRelay(events, indexes, journal, finished, tasks, self._on_added)
        self._journal = journal

    async def caught_up(self, name: str, seconds: float = 0.5) -> None:
        """Waits a little, until a projection has the streams that this node has ended."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self.outbox.idle and self.runners[name].caught_up):
                    await asyncio.sleep(0.002)

    async def apply_now(self, logs: Sequence[Log[Any, Any]]) -> None:
        """Takes streams from the outbox through every projection, for a program with no runners
        at work. Where a node has a projection's lease, it waits for that node."""
        for one in logs:
            self._finished.remember(one)
        await self.outbox.relay([(one.state.code, one.version) for one in logs])
        for runner in self.runners.values():
            while not runner.caught_up:
                await runner.advance()
                await asyncio.sleep(0 if runner.caught_up else LEASED_POLL_SECONDS)
        self._finished.forget_all()

    async def all_caught_up(self) -> bool:
        """Whether every projection, on any node, soon has all that is in the journal now."""
        end = await self._journal.end()
        for _ in range(20):
            if all([await self._journal.cursor(name) >= end for name in self.runners]):
                return True
            await asyncio.sleep(0.1)
        return False

    def _on_added(self, cursor: Cursor) -> None:
        for runner in self.runners.values():
            runner.on_added(cursor)

"""Gives each projection every finished stream, at least once, in the journal's order.

A projection has its own task and its own cursor, so a slow one holds up no other. The cursor moves
only after `apply` has returned, so a crash gives the same streams again.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Protocol

from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.journal import LEASE_MS, Cursor, Journal
from hotcold_server.eventsourcing.stream import Log
from hotcold_server.logs import log

POLL_SECONDS = 1
"""How often the journal is looked at when this node knows of nothing new in it."""
LEASED_POLL_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 30
EVENTS_PER_BATCH = 10_000


class Projection(Protocol):
    name: str
    """Names its cursor. Under a new name, a projection starts again from the first stream."""

    async def apply(self, logs: Sequence[Log[Any, Any]], /) -> None:
        """Takes in some streams. It must be safe to repeat. If it raises, it is called again."""


Load = Callable[[Sequence[str]], AsyncIterator[Log[Any, Any]]]
"""Gives the logs of these codes in turn, passing over any that cannot be read."""


async def project(projection: Projection, load: Load, codes: Sequence[str]) -> None:
    """Gives a projection these streams, a few at a time if they are long."""
    batch: list[Log[Any, Any]] = []
    async for one in load(codes):
        batch.append(one)
        if sum(len(each.events) for each in batch) >= EVENTS_PER_BATCH:
            await projection.apply(batch)
            batch = []
    if batch:
        await projection.apply(batch)


class ProjectionRunner:
    def __init__(
        self, name: str, journal: Journal, apply: Callable[[Sequence[str]], Awaitable[object]]
    ) -> None:
        """`apply` takes the codes of some streams. It is usually `project`, for one projection."""
        self.name, self._journal, self._apply = name, journal, apply
        self._awaited: Cursor | None = None
        """The journal's last entry from this node, until the projection has passed it."""
        self._added = asyncio.Event()

    @property
    def caught_up(self) -> bool:
        """Whether the projection has every stream that this node has put in the journal."""
        return self._awaited is None

    def on_added(self, cursor: Cursor) -> None:
        self._awaited = cursor
        self._added.set()

    async def run(self) -> None:
        failures = 0
        while True:
            self._added.clear()
            try:
                await self.advance()
            except Unavailable:
                await asyncio.sleep(POLL_SECONDS / 4)
            except Exception:
                log.exception("projection_failed", projection=self.name)
                await asyncio.sleep(min(POLL_SECONDS * 2**failures, LONGEST_PAUSE_SECONDS))
                failures = min(failures + 1, 10)
            else:
                failures = 0
                with suppress(TimeoutError):
                    async with asyncio.timeout(
                        POLL_SECONDS if self.caught_up else LEASED_POLL_SECONDS
                    ):
                        await self._added.wait()

    async def advance(self) -> None:
        """Applies the journal up to its end, unless another node is doing that."""
        done = None
        while True:
            awaited = self._awaited
            claim = await self._journal.claim(self.name, done)
            at_end = not (claim.codes or claim.leased)
            if awaited and awaited == self._awaited and (at_end or claim.cursor >= awaited):
                self._awaited = None
            if not claim.codes:
                return
            async with self._keeping_the_lease():
                await self._apply(claim.codes)
            done = claim

    @asynccontextmanager
    async def _keeping_the_lease(self) -> AsyncIterator[None]:
        async def renew() -> None:
            while True:
                await asyncio.sleep(LEASE_MS / 3000)
                with suppress(Unavailable):
                    await self._journal.claim(self.name)

        renewing = asyncio.create_task(renew())
        try:
            yield
        finally:
            renewing.cancel()

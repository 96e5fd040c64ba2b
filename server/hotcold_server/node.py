"""A node: its parts put together, started, and stopped without losing an answer."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from msgspec import Struct

from hotcold_protocol.client.address import DEFAULT_PORT
from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.fairness import Draw
from hotcold_server.live.deadlines import Deadlines
from hotcold_server.live.matches import Matches
from hotcold_server.logs import log
from hotcold_server.records.projector import Projector
from hotcold_server.records.queries import Records
from hotcold_server.sockets.gate import Gate
from hotcold_server.sockets.session import Session
from hotcold_server.store.checks import ClockCheck
from hotcold_server.store.log import Log
from hotcold_server.store.places import Store
from hotcold_server.tasks import Tasks
from hotcold_server.web.routes import Routes

DRAIN_SECONDS = 3


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class Config(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    commands_per_second: float = 50
    max_sockets: int = 16_000
    allowed_origins: tuple[str, ...] = ()
    retention_days: int | None = None


class Node:
    port: int

    def __init__(self, store: Store, config: Config, clock: Callable[[], int], draw: Draw) -> None:
        self.config, self._shared = config, store.shared
        self.tasks = Tasks()
        self.log = Log(store.shards)
        self.records = Records(store.shards, clock)
        self.projector = Projector(self.log, clock, self.tasks)
        self.matches = Matches(self.log, clock, draw, self.tasks, self.projector.add)
        self.deadlines = Deadlines(self.matches, store.shared)
        self.gate = Gate(
            lambda link: Session(link, self),
            Routes(self).answer,
            self.matches.metrics,
            self.tasks,
            config.max_sockets,
            config.allowed_origins,
        )

    async def start(self) -> None:
        self.port = await self.gate.listen(self.config.host, self.config.port)
        self.tasks.every(0.25, self.matches.feed.mend)
        self.tasks.every(self.deadlines.seconds, self.deadlines.sweep)
        self.tasks.every(1, self.matches.tidy)
        self.tasks.every(1, self.gate.inspect)
        self.tasks.every(5, self.projector.sweep)
        if self._shared:
            self.tasks.every(10, ClockCheck(self.log.shards, self.matches.clock).run)
        if self.config.retention_days:
            self.tasks.every(60, self.expire)

    async def expire(self) -> None:
        """Deletes the finished matches that are older than the retention."""
        ended_by = self.matches.clock() - (self.config.retention_days or 0) * DAY_MS
        while deleted := await self.log.expire(ended_by):
            log.info("matches_expired", count=deleted)

    async def stop(self) -> None:
        """Finishes the appends under way and answers them, then tells clients to reconnect."""
        self.gate.stop_reading()
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                while not self.matches.committer.idle:
                    await asyncio.sleep(0.01)
                await self.projector.caught_up()
        await self.gate.close()
        self.matches.close()
        await self.tasks.stop()


@asynccontextmanager
async def running_node(
    store: Store,
    config: Config,
    clock: Callable[[], int] = system_clock,
    draw: Draw = secrets.randbelow,
) -> AsyncIterator[Node]:
    node = Node(store, config, clock, draw)
    await node.start()
    try:
        yield node
    finally:
        await node.stop()

"""Counting finished matches into the records.

The append that ends a match also puts it in an outbox, and it leaves the outbox only after it is
counted. A crash in between means counting it again, which the script turns into nothing.
"""

import asyncio
from collections.abc import Callable, Sequence
from itertools import islice

from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import encode
from hotcold_server.logs import log
from hotcold_server.records.entries import GENERATIONS, RecordKeys, entries
from hotcold_server.store import keys
from hotcold_server.store.log import Damaged, Log
from hotcold_server.store.scripts import Script
from hotcold_server.store.shards import Shards, Unavailable
from hotcold_server.tasks import Tasks

BATCH = 50
LEFT_BEHIND_MS = 3000
"""A match this long in the outbox is not being counted by the node that ended it."""

_RECORD = Script("record")


async def generations(shards: Shards) -> list[int]:
    """The live generation, and then the one being built, if there is one."""
    live, building = await shards.ask(keys.RECORDS, ("HMGET", GENERATIONS, "live", "building"))
    return [int(live or 0), *([int(building)] if building else [])]


async def count(shards: Shards, states: Sequence[Match], into: Sequence[int]) -> None:
    calls = (
        (keys.RECORDS, _RECORD(entry.keys(), encode(entry)))
        for generation in into
        for state in states
        for entry in entries(state, RecordKeys(generation))
    )
    while some := list(islice(calls, 200)):
        await shards.ask_all(some, durable=True)


async def count_finished(store: Log, states: Sequence[Match], codes: Sequence[str]) -> None:
    """Counts matches into every generation, and then clears these codes from the outbox."""
    # An end that a failover took back would come again at another time, and count twice.
    lasting = await store.replicated(states)
    await count(store.shards, lasting, await generations(store.shards))
    unsure = {state.code for state in states} - {state.code for state in lasting}
    await store.counted(code for code in codes if code not in unsure)
    if unsure:
        raise Unavailable("a match's end has not reached the replicas")


class Projector:
    def __init__(self, store: Log, clock: Callable[[], int], tasks: Tasks) -> None:
        self._store, self._clock, self._tasks = store, clock, tasks
        self._waiting: list[Match] = []
        self._latest: asyncio.Task[None] | None = None

    def add(self, state: Match) -> None:
        """Counts a match that this node has just ended, with no need to read it back."""
        if not self._waiting:
            self._latest = self._tasks.start(self._count_waiting(self._latest))
        self._waiting.append(state)

    async def caught_up(self) -> None:
        """Waits for the matches that this node has ended so far."""
        if self._latest and not self._latest.done():
            await asyncio.wait([self._latest], timeout=0.5)

    async def sweep(self) -> None:
        """Counts what a crash or an outage left in the outboxes."""
        while codes := await self._store.due("outbox", self._clock() - LEFT_BEHIND_MS):
            for start in range(0, len(codes), BATCH):
                batch, states = codes[start : start + BATCH], []
                for steps in await self._store.read(batch):
                    if isinstance(steps, Damaged):
                        log.error("log_damaged", why=steps.message)
                    elif steps and steps[-1][1].ended:
                        states.append(steps[-1][1])
                await count_finished(self._store, states, batch)

    async def _count_waiting(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier and not earlier.done():
            await asyncio.wait([earlier])
        states, self._waiting = self._waiting, []
        await count_finished(self._store, states, [state.code for state in states])

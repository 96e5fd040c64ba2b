"""Wakes the streams whose deadline has come, whether or not any node holds them.

A node that holds a stream has a timer for it. Every node also sweeps the deadline indexes, so a
deadline fires when its node is gone. The expected version makes it happen once.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from cachetools import TTLCache

from hotcold_protocol.wire.refusal import Refusal
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Unavailable
from hotcold_server.redis.indexes import Indexes
from hotcold_server.runtime.tasks import Tasks

SWEEP_SECONDS = 0.1
GRACE_MS = 30
"""A node that holds the stream gets this long to act before the others read its log."""

LONE_SWEEP_SECONDS = 2.0
LONE_LOOKAHEAD_MS = 4000
"""A node that has its store to itself sweeps seldom and ahead, and lets its timers do the rest."""

DAMAGED_RETRY_MS = 60 * 60 * 1000
FAILED_RETRY_SECONDS = 5


class Deadlines:
    def __init__(
        self,
        wake: Callable[[str], Awaitable[object]],
        indexes: Indexes,
        clock: Clock,
        tasks: Tasks,
        shared: bool,
    ) -> None:
        self.seconds = SWEEP_SECONDS if shared else LONE_SWEEP_SECONDS
        self._ahead = -GRACE_MS if shared else LONE_LOOKAHEAD_MS
        self._wake_stream, self._indexes, self._clock, self._tasks = wake, indexes, clock, tasks
        self._sweeps: dict[Sequence[str], asyncio.Task[None]] = {}
        self._waking: set[str] = set()
        self._left_to_others: TTLCache[str, bool] = TTLCache(100_000, FAILED_RETRY_SECONDS)
        """Streams that this node could not wake. Another node, perhaps a newer one, may."""

    async def sweep(self) -> None:
        """Sweeps each shard apart, so that one that is away delays no other's deadlines."""
        if not self._clock.known:
            return
        running = {shard: task for shard, task in self._sweeps.items() if not task.done()}
        self._sweeps = {
            partitions: running.get(partitions) or self._tasks.start(self._sweep(partitions))
            for partitions in self._indexes.partitions_by_shard()
        }

    async def _sweep(self, partitions: Sequence[str]) -> None:
        for code in await self._indexes.due("deadlines", self._clock() + self._ahead, partitions):
            if code not in self._waking and code not in self._left_to_others:
                self._waking.add(code)
                self._tasks.start(self._wake(code))

    async def _wake(self, code: str) -> None:
        try:
            await self._wake_stream(code)
            if not self._clock.steady:
                # A game that is not closed as idle after a jump stays due, at every sweep.
                self._left_to_others[code] = True
        except Damaged:
            await self._indexes.set_aside(code, self._clock() + DAMAGED_RETRY_MS)
        except Refusal as refusal:
            if not isinstance(refusal, Unavailable):
                self._left_to_others[code] = True
        finally:
            self._waking.discard(code)

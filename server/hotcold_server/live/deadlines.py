"""Waking the matches that no node holds.

A node that holds a match has a timer for it. Every node also looks through the deadline sets,
so a deadline fires when its node is gone. The head check makes it happen once.
"""

import asyncio

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.live.matches import Matches

SWEEP_SECONDS = 0.1
GRACE_MS = 30
"""A node that holds the match gets this long to act before the others read its log."""

LONE_SWEEP_SECONDS = 2.0
LONE_LOOKAHEAD_MS = 4000
"""A node that has its store to itself looks seldom and ahead, and lets its timers do the rest."""

DAMAGED_RETRY_MS = 60 * 60 * 1000


class Deadlines:
    def __init__(self, matches: Matches, shared: bool) -> None:
        self.seconds = SWEEP_SECONDS if shared else LONE_SWEEP_SECONDS
        self._ahead = -GRACE_MS if shared else LONE_LOOKAHEAD_MS
        self._matches = matches
        self._sweeps: dict[object, asyncio.Task[None]] = {}
        self._waking: set[str] = set()

    async def sweep(self) -> None:
        """Looks at each shard apart, so that one that is away delays no other's deadlines."""
        for shard, tags in self._matches.log.shards.partitions.items():
            if shard not in self._sweeps or self._sweeps[shard].done():
                self._sweeps[shard] = self._matches.tasks.start(self._sweep(tags))

    async def _sweep(self, tags: list[str]) -> None:
        matches = self._matches
        for code in await matches.log.due("deadlines", matches.clock() + self._ahead, tags):
            if code not in self._waking:
                self._waking.add(code)
                matches.tasks.start(self._wake(code))

    async def _wake(self, code: str) -> None:
        try:
            await self._matches.get(code).current(reindex=True)
        except Refusal as refusal:
            if refusal.code == "damaged":
                await self._matches.log.set_aside(code, self._matches.clock() + DAMAGED_RETRY_MS)
        finally:
            self._waking.discard(code)

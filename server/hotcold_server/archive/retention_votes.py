"""Of the nodes that are running, the longest retention wins. So a slip in one node's flag deletes
nothing that the others are set to keep."""

import asyncio
from contextlib import suppress

from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

VOTE_SECONDS = 5
LAPSE_MS = 20_000
WITHDRAW_SECONDS = 1

_VOTES = keys.key(keys.LOBBY, "retentions")
"""For each node `DAYS:NODE`, scored by when it last said so. 0 days keeps everything."""


class RetentionVote:
    def __init__(self, shards: Shards, clock: Clock, node: str, days: int | None) -> None:
        self._shards, self._clock, self._days = shards, clock, days or 0
        self._vote = f"{self._days}:{node}"

    async def cast(self) -> None:
        now = self._clock()
        lapsed = ("ZREMRANGEBYSCORE", _VOTES, 0, now - LAPSE_MS)
        await self._shards.ask_all(
            [(keys.LOBBY, lapsed), (keys.LOBBY, ("ZADD", _VOTES, now, self._vote))]
        )

    async def withdraw(self) -> None:
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(WITHDRAW_SECONDS):
                await self._shards.ask(keys.LOBBY, ("ZREM", _VOTES, self._vote))

    async def outcome(self) -> int | None:
        """The days for which logs are kept, or None if a node keeps them for ever."""
        since = self._clock() - LAPSE_MS
        votes = await self._shards.ask(keys.LOBBY, ("ZRANGEBYSCORE", _VOTES, since, "+inf"))
        days = [self._days, *(int(vote.partition(b":")[0]) for vote in votes)]
        return max(days) if all(days) else None

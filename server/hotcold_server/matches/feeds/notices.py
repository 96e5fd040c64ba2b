"""What nodes tell each other about a match or a player. Nothing is stored, and any may be lost.

A notice goes out on their own channel, so it reaches just the nodes that have subscribers.
"""

from hotcold_server.eventsourcing.stream import Stream
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks

GATHER_SECONDS = 0.02


class Notices:
    def __init__(self, shards: Shards, node: str, tasks: Tasks) -> None:
        self.node, self.tasks = node, tasks
        self._shards, self._soon = shards, Soon(self._send, tasks)
        self._unsent: list[Call] = []

    def publish(self, stream: Stream, notice: bytes) -> None:
        self._soon.within(GATHER_SECONDS)
        message = b"notice %s\n%s" % (self.node.encode(), notice)
        self._unsent.append((stream.partition, ("SPUBLISH", stream.key, message)))

    async def _send(self) -> None:
        calls, self._unsent = self._unsent, []
        await self._shards.try_all(calls)

"""What waits for this player anywhere on the server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from hotcold_protocol.client.connection import Connection
from hotcold_protocol.wire.calls import Call, Calls
from hotcold_protocol.wire.commands import DismissCall, FollowCalls
from hotcold_protocol.wire.replies import Refusal


class FollowedCalls:
    """`Client.follow_calls` gives it. `current` has the calls, most urgent first, and `async for`
    gives them now and again at each change."""

    def __init__(self, connection: Connection) -> None:
        self.current: tuple[Call, ...] = ()
        self._connection = connection
        self._wanted = self._heard = False
        self._changed = asyncio.Event()

    async def dismiss(self, call: Call) -> None:
        """Takes a call off the list on all your devices, unless it needs an answer."""
        await self._connection.request(DismissCall(call.id))

    async def __aiter__(self) -> AsyncIterator[tuple[Call, ...]]:
        while True:
            yield (given := self.current)
            while self.current == given:
                await self._change()

    async def _change(self) -> None:
        if self._connection.failure:
            raise self._connection.failure
        await self._changed.wait()

    async def _follow(self) -> None:
        self._wanted = True
        await self._connection.request(FollowCalls())
        while not self._heard:
            await self._change()

    async def _resume(self) -> None:
        # After a refusal the calls stay as they were, until the next connection tries again.
        with suppress(Refusal):
            if self._wanted:
                await self._connection.request(FollowCalls())

    def _receive(self, message: Calls) -> None:
        self.current, self._heard = message.calls, True
        self._notify()

    def _notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

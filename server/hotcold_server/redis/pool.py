"""The connections to one Redis server, which take turns at its pipelines."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from hiredis import pack_command
from redis import exceptions as errors
from redis.asyncio.connection import AbstractConnection

from hotcold_server.redis.gate import Gate
from hotcold_server.redis.scripts import RedisCommand

BROKEN = (errors.RedisError, OSError, TimeoutError)

MOST_CONNECTIONS = 16
FRESH_SECONDS = 0.9
"""Redis's `timeout` closes no connection that was used this recently: its least is a second."""
PING_SECONDS = 0.25


class Pool:
    def __init__(self, connect: Callable[[], AbstractConnection], gate: Gate) -> None:
        self._connect, self.gate = connect, gate
        self._idle: list[tuple[AbstractConnection, float]] = []
        self._turns = asyncio.Semaphore(MOST_CONNECTIONS)

    async def exchange(self, commands: Sequence[RedisCommand], gated: bool = False) -> list[Any]:
        """One pipeline. A command that Redis refused has the error as its answer."""
        while True:
            async with self._turns:
                # The gate is looked at only now, since a new connection may have closed it.
                connection = await self._take()
                held_back = gated and self.gate.closed
                answers = [] if held_back else await _exchange(connection, commands)
                self._idle.append((connection, time.monotonic()))
            if not held_back:
                return answers
            await self.gate.opened()

    async def drop_idle(self) -> None:
        idle, self._idle = self._idle, []
        for connection, _ in idle:
            await connection.disconnect(nowait=True)

    async def _take(self) -> AbstractConnection:
        """A connection that is open. A write that fails on a closed one could not be sent again,
        since nothing says whether Redis ran it."""
        if self._idle:
            connection, used_at = self._idle.pop()
            with suppress(*BROKEN):
                if time.monotonic() - used_at > FRESH_SECONDS:
                    async with asyncio.timeout(PING_SECONDS):
                        await _exchange(connection, [("PING",)])
                if not await connection.can_read():
                    return connection
            await connection.disconnect(nowait=True)
        connection = self._connect()
        self.gate.on_connected(*await _exchange(connection, [("INFO", "server")]))
        return connection


async def _exchange(connection: AbstractConnection, commands: Sequence[RedisCommand]) -> list[Any]:
    # redis-py's asyncio connections pack in Python, which shows in the cost of a guess.
    packed = b"".join([pack_command(tuple(words)) for words in commands])  # type: ignore[arg-type]
    answers: list[Any] = []
    try:
        await connection.send_packed_command(packed)
        for _ in commands:
            try:
                answers.append(await connection.read_response())
            except errors.ResponseError as error:
                answers.append(error)
    except BaseException:
        await connection.disconnect(nowait=True)
        raise
    return answers

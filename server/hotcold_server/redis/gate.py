"""Holds back a shard's commands from the moment when it may have gone back in time, until it has
been inspected. A server does that by restarting on older files, or when a replica takes over."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from hotcold_server.errors import Unavailable

_inspecting = ContextVar("inspecting", default=False)
"""True in an inspection's own tasks, whose commands pass every gate."""


class Gate:
    def __init__(self, inspect: Callable[[], Awaitable[None]]) -> None:
        """`inspect` raises `Unavailable` to keep the gate closed."""
        self._inspect = inspect
        self._closings, self._inspected = 1, 0
        self._run_id: bytes | None = None
        self._inspection: asyncio.Task[Unavailable | None] | None = None

    @property
    def closed(self) -> bool:
        return self._inspected != self._closings and not _inspecting.get()

    def close(self) -> None:
        self._closings += 1

    def on_connected(self, info: object) -> None:
        """Takes a new connection's answer to INFO. Each start of a server has its own run id."""
        found = re.search(rb"run_id:(\w+)", info) if isinstance(info, bytes) else None
        if found and found[1] != self._run_id:
            self._run_id = found[1]
            self.close()

    async def opened(self) -> None:
        while self.closed:
            if self._inspection is None or self._inspection.done():
                self._inspection = asyncio.create_task(self._run_inspection())
            if failure := await asyncio.shield(self._inspection):
                raise OSError(failure.cause)

    def stop(self) -> None:
        if self._inspection:
            self._inspection.cancel()

    async def _run_inspection(self) -> Unavailable | None:
        _inspecting.set(True)
        closings = self._closings
        try:
            await self._inspect()
        except Unavailable as failure:
            return failure
        self._inspected = closings
        return None

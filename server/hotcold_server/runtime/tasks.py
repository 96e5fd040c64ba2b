"""Background work that ends with the node."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from hotcold_protocol.wire.refusal import Refusal
from hotcold_server.logs import log

_T = TypeVar("_T")


class Tasks:
    """Holds tasks, because asyncio does not, and logs what one raises without meaning to."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self.stopped = False

    def start(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def every(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        """Repeats a chore. When the store is away it just comes round again."""

        async def repeat() -> None:
            while True:
                await asyncio.wait([self.start(attempt())])
                await asyncio.sleep(seconds)

        async def attempt() -> None:
            await chore()

        self.start(repeat())

    async def stop(self) -> None:
        self.stopped = True
        while running := list(self._running):
            for task in running:
                task.cancel()
            await asyncio.wait(running, timeout=1)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Refusal):
            log.error("unexpected_error", exc_info=error)

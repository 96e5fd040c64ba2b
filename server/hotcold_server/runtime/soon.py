"""Gathers changes that come close together, so that one piece of work deals with them all."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.runtime.tasks import Tasks

RETRY_SECONDS = 1

_Work = Callable[[], Coroutine[Any, Any, None] | None]


class Soon:
    """Does its work once, by the earliest time that has been asked for since it last began.

    Work that is a coroutine never overlaps itself, and is tried again if it is refused.
    """

    __slots__ = ("_again_in", "_due", "_running", "_tasks", "_timer", "_work")

    def __init__(self, work: _Work, tasks: Tasks) -> None:
        self._work: _Work | None = work
        self._tasks = tasks
        self._timer: asyncio.TimerHandle | None = None
        self._due = 0.0
        self._running: asyncio.Task[None] | None = None
        self._again_in: float | None = None
        """The shortest wait that was asked for while the work was running."""

    def within(self, seconds: float) -> None:
        """If the work is running, the wait counts from its end."""
        if self._running:
            self._again_in = seconds if self._again_in is None else min(seconds, self._again_in)
            return
        loop = asyncio.get_running_loop()
        due = loop.time() + seconds
        if self._work and (self._timer is None or due < self._due):
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, loop.call_later(seconds, self._begin)

    def close(self) -> None:
        """Stops for good. It lets go of the work, so its owner is freed without a collection."""
        for pending in (self._timer, self._running):
            if pending:
                pending.cancel()
        self._work = self._timer = self._running = None

    def _begin(self) -> None:
        self._timer = None
        if self._work and not self._tasks.stopped and (work := self._work()):
            self._running = self._tasks.start(work)
            self._running.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        seconds, self._again_in, self._running = self._again_in, None, None
        if not task.cancelled() and isinstance(task.exception(), Refusal):
            seconds = RETRY_SECONDS
        if seconds is not None:
            self.within(seconds)

"""A fixed number of threads, for calls to a database that may be frozen.

An executor's threads would keep the program from ending. anyio would start another thread for each
call that was given up on, so a frozen database and a popular old link could make thousands.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

_T = TypeVar("_T")

THREADS = 4
"""The most calls that a node has in the database at once."""


class Threads:
    """The threads start with the first job."""

    def __init__(self, count: int = THREADS) -> None:
        self._count, self._started = count, 0
        self._jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()

    async def run(self, job: Callable[[], _T]) -> _T:
        """If it is cancelled, a job that has begun still runs to its end."""
        while self._started < self._count:
            threading.Thread(target=self._work, daemon=True).start()
            self._started += 1
        outcome = Future[_T]()
        self._jobs.put((job, outcome))
        return await asyncio.wrap_future(outcome)

    def close(self) -> None:
        while self._started:
            self._jobs.put(None)
            self._started -= 1

    def _work(self) -> None:
        for job, outcome in iter(self._jobs.get, None):
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(job())
                except Exception as error:
                    outcome.set_exception(error)
            # Otherwise an idle thread would keep the logs that it last wrote or read.
            del job, outcome

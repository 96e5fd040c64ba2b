"""Other processes for work that takes long, so that it never stalls a game.

A thread would not do: it would hold the interpreter's lock against the event loop. A job whose
caller is cancelled is dropped, unless a worker has already taken it.
"""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from typing import TypeVar, TypeVarTuple

from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

_in_a_job = threading.Event()


def too_much_work() -> Refusal:
    return Refusal("rate_limited", "The server has too much to work out. Try again soon.")


class Workers:
    """Two processes, which start with the first job. `background` ones have a low priority."""

    def __init__(self, background: bool = False) -> None:
        self._background = background
        self._pool: ProcessPoolExecutor | None = None
        self._waiting = 0
        self._theirs, self._ours = multiprocessing.Pipe(duplex=False)

    async def run(self, job: Callable[[*_Arguments], _T], *arguments: *_Arguments) -> _T:
        if self._waiting >= limits.WAITING_JOBS:
            raise too_much_work()
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(2, context, _start, (self._theirs, self._background))
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(_do, partial(job, *arguments)))
        except BrokenExecutor:
            self._pool = None
            raise Refusal("unavailable", "The server's worker stopped. Try again.") from None
        finally:
            self._waiting -= 1

    def close(self) -> None:
        """Ends the workers without waiting for their jobs."""
        self._ours.close()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._theirs.close()


def _start(pipe: Connection, background: bool) -> None:
    """Runs in each worker. It exits when the node closes the pipe, or dies."""

    def exit_with_the_node() -> None:
        pipe.poll(None)
        # Between jobs, the worker may be sending a result. If it exited then, the pool would wait
        # for the rest of it for ever. So it exits during a job, or after a second without one.
        _in_a_job.wait(1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if background and sys.platform != "win32":
        os.nice(5)
    threading.Thread(target=exit_with_the_node, daemon=True).start()


def _do(job: Callable[[], _T]) -> _T:
    _in_a_job.set()
    try:
        return job()
    finally:
        _in_a_job.clear()
